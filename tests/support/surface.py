"""The public surface as lines of text, a fact on each. `python -m support.surface` prints today's."""

import inspect
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import spacy
import typer

import mentionary
from mentionary.cli.app import app
from mentionary.settings import Settings
from support.home import labelled, write_lines
from support.needs import EXAMPLE, ROOT
from support.released import EXAMPLE_ARCHIVE, unpacked
from support.service import AUTHORISED, TOKEN, serving

TEXT = "Mercury is the closest planet to the Sun."
# The keys below these are data, or belong to one build's inner workings.
_FREE_FORM = {"stages", "bytes", "flaws", "flaw_places", "dropped", "gold"}
_READ_DAGS = """
import runpy, sys
from pathlib import Path
from airflow.sdk import DAG
dags, enter = [], DAG.__enter__
DAG.__enter__ = lambda dag: dags.append(dag) or enter(dag)
for path in sorted(Path(sys.argv[1]).glob("*.py")):
    runpy.run_path(str(path))
for dag in dags:
    for name in dag.params:
        param = dag.params.get_param(name)
        kinds = param.schema["type"]
        for own in [kinds[:count] for count in range(2, len(kinds) + 1)] if isinstance(kinds, list) else [kinds]:
            print("dag", dag.dag_id, "param", name, own, "=", param.value)  # a field may come to take more kinds
    for task in dag.tasks:
        print("dag", dag.dag_id, "task", task.task_id, *(asset.name for asset in task.outlets))
    for asset in dag.schedule if isinstance(dag.schedule, list) else ():
        print("dag", dag.dag_id, "follows", asset.name)
"""


def python(folder):
    for name in mentionary.__all__:
        kind = getattr(mentionary, name)
        yield f"python {name}"
        if hasattr(kind, "__dataclass_fields__"):
            yield from _parameters(name, kind)
        for member in (member for member in vars(kind) if not member.startswith("_") or member == "__iter__"):
            yield f"python {name}.{member}"
            if inspect.isroutine(getattr(kind, member)):
                yield from _parameters(f"{name}.{member}", getattr(kind, member))
    for name, value in spacy.blank("en").get_factory_meta("mentionary").default_config.items():
        yield f"python spacy config {name} = {value}"


def _parameters(name, function):
    parameters = inspect.signature(function).parameters.values()
    yield f"python {name} needs {[each.name for each in parameters if each.default is each.empty]}"
    for place, each in enumerate(parameters):
        default = "" if each.default is each.empty else f" = {each.default!r}"
        yield f"python {name} takes {each.name} {'by name' if each.kind is each.KEYWORD_ONLY else place}{default}"


def commands(folder):
    for name, command in typer.main.get_command(app).commands.items():
        yield f"command {name} needs {[each.opts[0] for each in command.params if each.required]}"
        for each in command.params:
            repeats = " repeated" if each.multiple or each.nargs == -1 else ""
            kind = " alone" if getattr(each, "is_flag", False) else repeats
            yield f"command {name} takes {each.opts[0]}{kind} = {None if each.required else each.default}"
    for name, field in Settings.model_fields.items():
        yield f"command setting MENTIONARY_{name.upper()} = {field.default}"


def outputs(folder):
    home = unpacked(EXAMPLE_ARCHIVE, folder, workers=1)
    gold = write_lines(folder / "gold.jsonl", [labelled(TEXT, "Mercury", "Mercury (planet)")] * 60)
    yield from _fields("output link", json.loads(home.ok("link", TEXT, "--top-k", 2, "--explain")))
    doubtful = write_lines(folder / "texts.jsonl", [{"text": "We met Zork."}])
    yield from _fields("output suggest", json.loads(home.ok("suggest", doubtful)))
    for arguments in (
        ("show", "Python"),
        ("evaluate", gold),
        ("diff",),
        ("calibrate", gold),
        ("releases",),
        ("cleanup",),
        ("experiment", "senses"),
        ("build", EXAMPLE / "wiki.xml"),
    ):
        yield from _fields(f"output {arguments[0]}", home.json(*arguments))
    next(home.path.glob("graph/*/graph.pack")).unlink()
    yield from _fields("output verify", json.loads(home.run("verify", "--format", "json").out))


def routes(folder):
    with serving(unpacked(EXAMPLE_ARCHIVE, folder, token=TOKEN)) as client:
        document = client.get("/openapi.json").json()
        for path, methods in document["paths"].items():
            for method, route in methods.items():
                yield f"route {method} {path}"
                yield from (f"route {method} {path} takes {each['name']}" for each in route.get("parameters", ()))
                for kind, content in route.get("requestBody", {}).get("content", {}).items():
                    schema = document["components"]["schemas"].get(content["schema"].get("$ref", "").split("/")[-1], {})
                    yield f"route {method} {path} reads {kind} and needs {schema.get('required', [])}"
                    yield from (f"route {method} {path} reads {name}" for name in schema.get("properties", ()))
        asking = [f"/rest/{name}?text={TEXT}" for name in ("annotate", "candidates", "spot")]
        asking.append(f"/rest/candidates?text={TEXT}&confidence=0")  # Several candidates come as a list.
        for path in "/release", "/health", "/ready", "/mentions?text=Java", *asking:
            yield from _fields(f"route {path.partition('?')[0]} gives", client.get(path).json())
        for path, body in {
            "/link": {"text": TEXT, "top_k": 2, "explain": True},
            "/link/batch": [{"text": TEXT}],
            "/examples": labelled(TEXT, "Sun", "Sun"),
        }.items():
            yield from _fields(f"route {path} gives", client.post(path, json=body, headers=AUTHORISED).json())


def dags(folder):
    variables = os.environ | {"AIRFLOW_HOME": str(folder)}
    lines = subprocess.check_output([sys.executable, "-c", _READ_DAGS, ROOT / "dags"], env=variables, text=True)
    return (line for line in lines.splitlines() if line.startswith("dag "))


def _fields(prefix, value, path=""):
    if isinstance(value, list):
        for item in value:
            yield from _fields(prefix, item, f"{path}[]")
    elif isinstance(value, dict):
        for name, item in value.items():
            yield f"{prefix} {path}.{name}"
            if name not in _FREE_FORM:
                yield from _fields(prefix, item, f"{path}.{name}")


# By the first word of their lines.
PARTS = {"python": python, "command": commands, "output": outputs, "route": routes, "dag": dags}

if __name__ == "__main__":
    for part in PARTS.values():
        with tempfile.TemporaryDirectory() as scratch:
            print(*dict.fromkeys(part(Path(scratch))), sep="\n")
