"""The same changed pages, as many as 1% of the sample's, on two made-up wikis that are a factor of ten apart."""

import random
import sys

from benchmarks.catch_up import SHARE, added, changed, cost_of, edited
from benchmarks.languages import write_pages
from benchmarks.sample import WORK, Rows, watch
from benchmarks.synthetic import ARTICLES, write_wiki
from mentionary.sources.wikipedia.dump_files import read_site
from mentionary.sources.wikipedia.dump_pages import first_pages

_SIZES = 0.05, 0.5
# So many pages are a large share of the smaller, whose accuracy alone the gate would then measure.
_WITHOUT_MEASURING = """
from mentionary.build import gate
from mentionary.cli import main
gate._SHARE_TO_MEASURE = 1
main()
"""


def measure() -> Rows:
    dumps, homes = ([WORK / f"made-up-{size}{ending}" for size in _SIZES] for ending in (".xml", ""))
    for size, dump, home in zip(_SIZES, dumps, homes, strict=True):
        if not (home / "registry.sqlite").exists():
            write_wiki(dump, size)
            watch(home, "build", dump, "--until", "train-mentions", workers=1)
    pages, rows = random.Random(0).sample(list(first_pages(dumps[0], read_site(dumps[0]))), round(SHARE * ARTICLES)), []
    cases = {
        "edited or added": [(edited, added)[number % 2](page) for number, page in enumerate(pages)],
        "edited, added or removed": changed(pages),
    }
    for name, own in cases.items():
        file, program = (
            write_pages(WORK / "made-up-changes.xml", dumps[0], own),
            (sys.executable, "-c", _WITHOUT_MEASURING),
        )
        costs = [cost_of(home, "catch-up", file, "--format", "json", program=program) for home in homes]
        for size, cost in zip(_SIZES, costs, strict=True):
            ratio = cost["CPU seconds"] / costs[0]["CPU seconds"]
            rows.append({"pages are": name, "articles": round(size * ARTICLES), **cost, "ratio": ratio})
    return rows
