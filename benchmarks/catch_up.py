"""Catching up on the sample, as whole processes and in CPU seconds, beside `retrain` and a clean build."""

import json
import os
import random
import resource
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from benchmarks.languages import write_pages
from benchmarks.sample import MENTIONARY, SAMPLE, WORK, Rows, built, process_options, watch
from mentionary.build import LOCAL_STAGES
from mentionary.sources.wikipedia.dump_files import read_site
from mentionary.sources.wikipedia.dump_pages import Page, first_pages
from mentionary.storage.object_store import local_sizes_in

SHARE, _RUNS = 0.01, 2
_LATER = {"revision": 10**9, "edited": 2 * 10**9}
_ARTICLE = Page(
    10**9, "Mercury (ferry)", None, "The Mercury is a [[ferry]] that sails from [[Oslo]] to [[Denmark]].", **_LATER
)
_EXAMPLE = '{"text": "The [[Mercury (ferry)|Mercury]] sails from Oslo to Denmark."}'


def measure() -> Rows:
    shutil.rmtree(clean := WORK / "catch-up-clean", ignore_errors=True)
    build = watch(clean, "build", SAMPLE, "--until", LOCAL_STAGES[-1], workers=1)["CPU seconds"]
    shutil.rmtree(clean)
    return costs(build)


def costs(build: float) -> Rows:
    files = sorted(SAMPLE.glob("*.xml.bz2"))
    chance, site = random.Random(0), read_site(files[0])
    pages = [page for file in files for page in first_pages(file, site) if chance.random() < SHARE]
    (example := WORK / "example.jsonl").write_text(_EXAMPLE)
    retrain = cost_of(built(), "retrain", "--examples", example)["CPU seconds"]
    cases = {
        "one new article": ([_ARTICLE], "retrain of one mention", retrain),
        "1% of the pages edited, added or removed": (changed(pages), "clean build", build),
        "1% of the pages edited": (list(map(edited, pages)), "clean build", build),
        "1% of the pages added": (list(map(added, pages)), "clean build", build),
    }
    rows = []
    for name, (own, beside, seconds) in cases.items():
        cost = cost_of(built(), "catch-up", write_pages(WORK / "changes.xml", files[0], own), "--format", "json")
        rows.append(
            {"what": name, **cost, "beside": beside, "its CPU seconds": seconds, "ratio": cost["CPU seconds"] / seconds}
        )
    return rows


def changed(pages: Sequence[Page]) -> list[Page]:
    """As in the `refresh` benchmark, a third each."""
    return [(edited, added, _removed)[number % 3](page) for number, page in enumerate(pages)]


def edited(page: Page) -> Page:
    """An edit takes out a paragraph."""
    paragraphs = page.text.split("\n\n")
    paragraphs.pop(random.Random(page.id).randrange(len(paragraphs)))
    return page._replace(text="\n\n".join(paragraphs), **_LATER)


def added(page: Page) -> Page:
    """A new page is another's paragraphs in reverse, under a new title."""
    text = "\n\n".join(reversed(page.text.split("\n\n")))
    return page._replace(id=page.id + 10**8, title=f"{page.title} (new)", text=text, **_LATER)


def _removed(page: Page) -> Page:
    return page._replace(title=f"User:{page.title}", **_LATER)


def cost_of(home: Path, *arguments: str | Path, program: Sequence[str] = MENTIONARY) -> dict[str, Any]:
    """The least of a few runs. Each is on a copy of the home, and one before them lets its files be checked."""
    seconds, report, copy = [], "", WORK / f"copy-of-{home.name}"
    for _ in range(1 + _RUNS):
        _reset(home, copy, is_first=not seconds)
        started = _cpu_of_children()
        report = subprocess.check_output([*program, *arguments], text=True, **process_options(copy))
        seconds.append(_cpu_of_children() - started)
    done = json.loads(report) if arguments[0] == "catch-up" else {"pages": {"relinked": 0}, "models_trained": 1}
    megabytes, relinked = sum(local_sizes_in(copy / "changes").values()) / 1e6, done["pages"].pop("relinked")
    shutil.rmtree(copy)
    counts = {"pages": sum(done["pages"].values()), "relinked": relinked, "models trained": done["models_trained"]}
    return {"CPU seconds": min(seconds[1:]), **counts, "MB": megabytes}


def _cpu_of_children() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def _reset(home: Path, copy: Path, is_first: bool) -> None:
    """The copy shares the build's files."""
    if is_first:
        shutil.rmtree(copy, ignore_errors=True)
        shutil.copytree(home, copy, copy_function=os.link)
    shutil.rmtree(copy / "changes", ignore_errors=True)
    for file in copy.glob("registry.sqlite*"):
        file.unlink()
    shutil.copy(home / "registry.sqlite", copy)
