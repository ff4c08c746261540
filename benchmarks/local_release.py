"""From the sample, as one bz2 stream, to a `local` release: on two workers, on one, and beside wikipedia2vec."""

import bz2
import shutil
from pathlib import Path

from benchmarks.peers import wikipedia2vec
from benchmarks.sample import SAMPLE, WORK, Rows, watch, watch_program

_FOLDER = WORK / "local-release"


def measure() -> Rows:
    stream = one_stream()
    costs = {
        f"{what}, {workers} worker{'s' * (workers > 1)}": [_build(dump, stage, workers)]
        for what, dump, stage in (("release", stream, "train-mentions"), ("ingest of six files", SAMPLE, "ingest"))
        for workers in (2, 1)
    }
    costs["wikipedia2vec, 2 workers"] = _peer(stream)
    shutil.rmtree(_FOLDER)
    return [
        {"what": what} | {name: sum(each[name] for each in steps) for name in ("seconds", "CPU seconds")}
        for what, steps in costs.items()
    ]


def one_stream() -> Path:
    if not (path := WORK / "one-stream.xml.bz2").exists():
        with bz2.open(partial := path.with_suffix(".part"), "wb") as stream:
            for number, file in enumerate(sorted(SAMPLE.glob("*.xml.bz2"))):
                xml = bz2.decompress(file.read_bytes())
                stream.write(xml[xml.index(b"  <page>") if number else 0 : xml.rindex(b"</mediawiki>")])
            stream.write(b"</mediawiki>\n")
        partial.rename(path)
    return path


def _build(dump: Path, stage: str, workers: int) -> dict[str, int]:
    shutil.rmtree(_FOLDER, ignore_errors=True)
    return watch(_FOLDER, "build", dump, "--until", stage, workers=workers)


def _peer(dump: Path) -> Rows:
    steps = (
        ["build-dump-db", dump, "dump.db"],
        ["build-dictionary", "dump.db", "dictionary"],
        ["build-link-graph", "dump.db", "dictionary", "graph"],
        ["build-mention-db", "dump.db", "dictionary", "mentions"],
    )
    return [watch_program([wikipedia2vec(), *step, "--pool-size=2"], cwd=_FOLDER) for step in steps]
