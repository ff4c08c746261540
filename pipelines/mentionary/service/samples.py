"""The OpenAPI document gets a sample request and reply for each route, as the example wiki answers.

A route may instead give examples in its own definition, but FastAPI drops the nulls from those.
"""

import json
from pathlib import Path
from typing import Any

from fastapi import FastAPI

_SAMPLES = Path(__file__).with_name("samples.json")


class ApiWithSamples(FastAPI):
    def openapi(self) -> dict[str, Any]:
        _add_samples(document := super().openapi())
        return document


def _add_samples(document: dict[str, Any]) -> None:
    """Puts each sample where OpenAPI has an `example`: on the parameters, the body and the reply."""
    for route, sample in json.loads(_SAMPLES.read_bytes()).items():
        method, path = route.split()
        operation = document["paths"][path][method.lower()]
        for parameter in operation.get("parameters", ()):
            if parameter["name"] in sample.get("parameters", ()):
                parameter["example"] = sample["parameters"][parameter["name"]]
        success = next(iter(operation["responses"].values()))
        for part, name in (operation.get("requestBody", {}), "body"), (success, "reply"):
            for content in part.get("content", {}).values() if name in sample else ():
                content["example"] = sample[name]
