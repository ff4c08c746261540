"""Catalogues alone: accuracy with spans given, always answering, and F1 on raw text at the release's threshold."""

import gzip
import json
from collections.abc import Iterator
from pathlib import Path

from benchmarks.sample import DATA, WORK, Rows, run

CATALOGUES = DATA / "catalogues"
ENCODER = "Xenova/all-MiniLM-L6-v2"


def measure() -> Rows:
    diseases, places, training = (
        CATALOGUES / name for name in ("diseases.csv.gz", "places.csv.gz", "diseases-train.jsonl.gz")
    )
    rows = [figures(home := loaded("diseases", diseases), "diseases-dev", "alone")]
    for how, options in ("taught diseases-train", ()), ("taught it as complete", ("--complete",)):
        run(loaded("diseases", diseases), "retrain", "--examples", training, *options)
        rows.append(figures(home, "diseases-dev", how))
    corpus = f"--corpus={training}", f"--corpus={CATALOGUES / 'diseases-dev.jsonl.gz'}"
    rows.append(figures(loaded("diseases", diseases, *corpus), "diseases-dev", "with a corpus"))
    home = loaded("diseases-encoded", diseases, "--encoder", ENCODER)
    rows.append(figures(home, "diseases-dev", "with the encoder"))
    rows.append(figures(home := loaded("places", places), "places-dev", "alone"))
    corpus = f"--corpus={DATA / 'news' / 'bbc-2005.jsonl.gz'}", f"--corpus={CATALOGUES / 'places-dev.jsonl.gz'}"
    run(home, "build", *corpus)
    rows.append(figures(home, "places-dev", "with a corpus"))
    occupations = loaded("occupations", CATALOGUES / "occupations-fr.csv.gz", "--language", "fr")
    return [*rows, figures(occupations, "occupations-fr-dev", "alone")]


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


def figures(home: Path, gold: str, setting: str) -> dict:
    def report(*options: str) -> dict:
        return json.loads(run(home, "evaluate", CATALOGUES / f"{gold}.jsonl.gz", "--format=json", *options))[0]

    given, raw = report("--threshold=0"), report("--spot=all")
    return {
        "gold": gold,
        "catalogue": setting,
        "accuracy": given["accuracy"],
        "ceiling": given["ceiling"],
        "at its threshold": report()["accuracy"],
        "raw-text F1": raw["end_to_end"]["exact"]["f1"],
        "its calibration error": raw["calibration_error"],
    }
