"""A refresh indexes the last dump's pages by the hash of their wikitext, and copies those that are unchanged."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from mentionary.arrays import Array, run_starts
from mentionary.artefacts.builds import Build
from mentionary.artefacts.parts import PartResult, receive_rows, scratch, send_rows
from mentionary.build.executor.stage_steps import StageSteps
from mentionary.build.plan import Plan
from mentionary.corpus.page_texts import Texts, read_texts, select
from mentionary.corpus.partitions import Corpus
from mentionary.corpus.titles import page_place
from mentionary.errors import Damaged
from mentionary.storage.integrity import MANIFEST, faults_of
from mentionary.storage.json_files import read_json
from mentionary.storage.object_store import exists
from mentionary.storage.packs import read_pack, write_pack
from mentionary.storage.parquet import read_parquet
from mentionary.tables import Table, sort_by, where

_NONE: Table = {"text_hash": np.zeros(0, np.int64), "place": np.zeros(0, np.int64)}


def index_last_dump(plan: Plan, steps: StageSteps) -> None:
    """Runs the steps that index the last dump, if its pages were read by the same rules."""
    if not (last := plan.previous) or last.adopted or _rules(last) != _rules(plan.build):
        return
    try:
        corpus, files = Corpus(last.corpus), read_json(last.corpus / MANIFEST)["files"]
    except Damaged:
        return
    jobs = [
        (plan.build, corpus, {path: files[path.name] for path in corpus.paths(partition)}, partition)
        for partition in range(corpus.partitions)
    ]
    # Named, since another release may have become current before a killed run goes on.
    steps.run_each(f"list dump {last.corpus_id}", _list_pages, jobs)
    steps.run(f"index dump {last.corpus_id}", _merge, plan.build, last, len(jobs))


def known_pages(build: Build, last: Build | None) -> Table:
    """Returns the sorted hashes of the last dump's pages, each with the page's place."""
    return read_pack(_index_path(build, last)) if last and exists(_index_path(build, last)) else _NONE


def copies(last: Build, places: Array) -> Iterator[Texts]:
    """Yields the texts at some sorted places of the last corpus, a partition at a time."""
    for partition in np.unique(places >> 32).tolist():
        yield select(read_texts(Corpus(last.corpus), partition), places[places >> 32 == partition] & 0xFFFFFFFF)


def _rules(build: Build) -> tuple[object, ...]:
    return build.site, build.normaliser, build.language_data, build.revision


def _index_path(build: Build, last: Build) -> Path:
    return scratch(build.corpus) / f"dump-{last.corpus_id}.pack"


def _list_pages(build: Build, last: Corpus, checksums: dict[Path, str], partition: int) -> PartResult:
    """The pages of a damaged partition are left out, and so parsed again."""
    known = _NONE
    if not any(any(faults_of(path, value)) for path, value in checksums.items()):
        pages = read_parquet(last.pages_path(partition))
        rows = np.flatnonzero(pages["end"] > pages["start"])
        known = {"text_hash": pages["text_hash"][rows], "place": page_place(partition, rows)}
    return PartResult([send_rows(build.corpus, "last-dump", partition, known, "text_hash")])


def _merge(build: Build, last: Build, partitions: int) -> PartResult:
    known = receive_rows(build.corpus, "last-dump", partitions, "text_hash", 0, 1)
    known = sort_by(known, known["text_hash"])
    write_pack(_index_path(build, last), where(known, run_starts(known["text_hash"])))
    return PartResult([_index_path(build, last)])
