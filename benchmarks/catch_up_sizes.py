"""The same changed pages, as many as 1% of the sample's, on two made-up wikis that are a factor of ten apart."""

import sys

from benchmarks.catch_up import SHARE, changed, cost_of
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
    rows, changes = [], WORK / "made-up-changes.xml"
    for size in _SIZES:
        dump, home = WORK / f"made-up-{size}.xml", WORK / f"made-up-{size}"
        if not (home / "registry.sqlite").exists():
            write_wiki(dump, size)
            watch(home, "build", dump, "--until", "train-mentions", workers=1)
        if not rows:
            pages = list(first_pages(dump, read_site(dump)))
            write_pages(changes, dump, changed(pages[:: len(pages) // round(SHARE * ARTICLES)]))
        rows.append(
            {
                "articles": round(size * ARTICLES),
                **cost_of(
                    home, "catch-up", changes, "--format", "json", program=(sys.executable, "-c", _WITHOUT_MEASURING)
                ),
            }
        )
    return [row | {"ratio": row["CPU seconds"] / rows[0]["CPU seconds"]} for row in rows]
