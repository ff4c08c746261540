"""Catalogues alone: accuracy with spans given, always answering, and F1 on raw text at the release's threshold."""

import gzip
import json
from collections.abc import Iterator
from pathlib import Path

from benchmarks.sample import DATA, WORK, Rows, run

CATALOGUES = DATA / "catalogues"
ENCODER = "Xenova/all-MiniLM-L6-v2"


def measure() -> Rows:
    rows, diseases = [], CATALOGUES / "diseases.csv.gz"
    for home, how in (
        (loaded("diseases", diseases), ""),
        (loaded("diseases-encoded", diseases, "--encoder", ENCODER), ", encoder"),
    ):
        rows.append(_figures(home, "diseases-dev", f"alone{how}"))
        run(home, "retrain", "--examples", CATALOGUES / "diseases-train.jsonl.gz")
        rows.append(_figures(home, "diseases-dev", f"taught diseases-train{how}"))
    rows.append(_figures(loaded("places", CATALOGUES / "places.csv.gz"), "places-dev", "alone"))
    occupations = loaded("occupations", CATALOGUES / "occupations-fr.csv.gz", "--language", "fr")
    return [*rows, _figures(occupations, "occupations-fr-dev", "alone")]


def loaded(name: str, table: Path, *options: str) -> Path:
    """A home with a catalogue alone, and no examples. It is kept, since encoding takes minutes."""
    home = WORK / f"catalogue-{name}"
    if len(json.loads(run(home, "releases", "--format", "json"))) > 1:
        run(home, "rollback", "--to", "1")
    run(home, "catalogue", "load", table, *options)
    return home


def gold_documents(name: str) -> Iterator[dict]:
    with gzip.open(CATALOGUES / f"{name}.jsonl.gz", "rt") as lines:
        yield from map(json.loads, lines)


def _figures(home: Path, gold: str, setting: str) -> dict:
    def report(*options: str) -> dict:
        return json.loads(run(home, "evaluate", CATALOGUES / f"{gold}.jsonl.gz", "--format=json", *options))[0]

    given, raw = report("--threshold=0"), report("--spot=all")
    return {
        "gold": gold,
        "catalogue": setting,
        "accuracy": given["accuracy"],
        "ceiling": given["ceiling"],
        "calibration error": given["calibration_error"],
        "at its threshold": report()["accuracy"],
        "raw-text F1": raw["end_to_end"]["exact"]["f1"],
    }
