"""The Cornish Wikipedia of 2021 is caught up day by day for 11 months, and links the pages of the twelfth."""

import gzip
import os
import shutil
import subprocess
import time
from collections import defaultdict
from collections.abc import Callable
from operator import attrgetter
from pathlib import Path
from unittest import mock
from xml.etree import ElementTree

import numpy as np

from benchmarks.languages import Wiki, figures, gold_of, write_pages
from benchmarks.sample import DATA, MENTIONARY, WORK, Rows, process_options
from mentionary import Editor, Linker
from mentionary.linking.opening import open_release
from mentionary.settings import Settings
from mentionary.sources.wikipedia.dump_files import read_site
from mentionary.sources.wikipedia.dump_pages import Page, first_pages, page_in, seconds_of
from mentionary.sources.wikipedia.wikitext import Scanner

_DUMP = DATA / "history" / "kwwiki-2021-06-23.xml.gz"
_CHANGES = DATA / "history" / "kwwiki-changes-2021-06-23-to-2022-06-23.xml.gz"
_LAST_MONTH, _DAY = seconds_of("2022-05-23"), 86_400
_TAUGHT, _ADOPTED = "clean build, with 2,000 taught mentions", "an export, caught up"
_FOLDER, _ROUNDS = WORK / "catch-up-year", 31


def measure() -> Rows:
    shutil.rmtree(_FOLDER, ignore_errors=True)
    _FOLDER.mkdir(parents=True)
    pages, days = {page.id: page for page in first_pages(_DUMP, read_site(_DUMP))}, defaultdict[int, list[Page]](list)
    for revision in _revisions():
        if revision.edited < _LAST_MONTH:
            pages[revision.id] = revision
            days[revision.edited // _DAY].append(revision)
    shutil.copytree(_built("stale", _DUMP), home := _FOLDER / "caught up")
    with mock.patch.dict(os.environ, process_options(home)["env"], clear=True):
        Editor.open(home).export(_FOLDER / "export")
        Editor.open(_FOLDER / _ADOPTED).adopt(_FOLDER / "export")
        for own in home, _FOLDER / _ADOPTED:
            editor, started = Editor.open(own), time.process_time()
            for day in sorted(days):
                editor.catch_up(write_pages(_FOLDER / "day.xml", _DUMP, days[day]))
            print(f"{len(days)} days took {time.process_time() - started:.0f} CPU seconds.")
    _built("clean build", write_pages(_FOLDER / "that-day.xml", _DUMP, pages.values()))
    shutil.copytree(_FOLDER / "clean build", _FOLDER / _TAUGHT)
    with mock.patch.dict(os.environ, process_options(_FOLDER / _TAUGHT)["env"], clear=True):
        editor = Editor.open()
        for first in range(0, 2000, 100):
            editor.teach(*(f"Yma [[Kowethas {number}|Kow{number}]] omma." for number in range(first, first + 100)))
    return compared()


def compared() -> Rows:
    site = read_site(_DUMP)
    old = {page.id for page in first_pages(_FOLDER / "that-day.xml", site)}
    scanner, new = Scanner(site), {page.id: page for page in _revisions() if page.id not in old}
    scans = {page.title: scanner.scan(page.text) for page in new.values() if not page.redirect}
    homes = [_FOLDER / name for name in ("clean build", "caught up", _ADOPTED, "stale", _TAUGHT)]
    opened = [open_release(Settings(home=home, database_url=None), None) for home in homes]
    gold = gold_of({title: scan for title, scan in scans.items() if not scan.is_disambiguation}, opened[0][1], True)
    texts = [each.text for each in gold.documents]
    linkers, short = list(map(Linker.open, homes)), [text[:150] for text in texts]
    tasks: dict[str, Callable[[int], object]] = {
        "batch": lambda number: list(linkers[number].link_many(texts * 2)),
        "one short text": lambda number: list(map(linkers[number].link, short)),
        "open": lambda number: Linker.open(homes[number]),
    }
    times = {name: _relative_times(task, len(homes)) for name, task in tasks.items()}
    rows = []
    for number, (home, (release, snapshot)) in enumerate(zip(homes, opened, strict=True)):
        found = figures(Wiki(home.name, "", True, 1), snapshot, gold)
        state = snapshot.build.caught_up
        row = {"home": home.name, "release": release, "segments": len(state.segments) if state else 0}
        row |= {name: found[name] for name in ("articles", "links", "known targets", "full accuracy", "full F1")}
        rows.append(row | {f"{name}, of the clean build's time": own[number] for name, own in times.items()})
    return rows


def _relative_times(task: Callable[[int], object], homes: int) -> list[float]:
    """Beside the first home's, as the median of many rounds. The homes take turns, so that they meet the same load."""
    seconds = np.zeros((_ROUNDS, homes))
    for place in np.ndindex(seconds.shape):
        started = time.process_time()
        task(place[1])
        seconds[place] = time.process_time() - started
    return np.median(seconds / seconds[:, :1], axis=0).tolist()


def _built(name: str, dump: Path) -> Path:
    options = process_options(_FOLDER / name, MENTIONARY_KEEP_MISSING_TARGETS="false", MENTIONARY_WORKERS="1")
    subprocess.run([*MENTIONARY, "build", dump], stdout=subprocess.DEVNULL, check=True, **options)
    return _FOLDER / name


def _revisions() -> list[Page]:
    """Every revision, the oldest first."""
    site, found = read_site(_CHANGES), []
    with gzip.open(_CHANGES) as file:
        root = ElementTree.parse(file).getroot()
    for node in root.iter():
        node.tag = node.tag.rpartition("}")[2]
    for node in root.findall("page"):
        head = [each for each in node if each.tag not in ("revision", "redirect")]
        for revision in node.findall("revision"):
            (alone := ElementTree.Element("page")).extend([*head, revision])
            found.append(page_in(alone, site))
    return sorted((each for each in found if isinstance(each, Page)), key=attrgetter("edited", "revision"))
