"""The same changed pages, as many as 1% of the sample's, on two made-up wikis that are a factor of ten apart."""

from benchmarks.catch_up import SHARE, changed, cost_of
from benchmarks.languages import write_pages
from benchmarks.sample import WORK, Rows, run
from benchmarks.synthetic import ARTICLES, write_wiki
from mentionary.sources.wikipedia.dump_files import read_site
from mentionary.sources.wikipedia.dump_pages import first_pages

# The smaller has to be large enough for the gate, which would measure its accuracy after changes to a twentieth of it.
_SIZES = 0.25, 2.5


def measure() -> Rows:
    rows, changes = [], WORK / "made-up-changes.xml"
    for size in _SIZES:
        dump, home = WORK / f"made-up-{size}.xml", WORK / f"made-up-{size}"
        if not (home / "registry.sqlite").exists():
            write_wiki(dump, size)
            run(home, "build", dump, "--until", "train-mentions")
        if not rows:
            pages = list(first_pages(dump, read_site(dump)))
            write_pages(changes, dump, changed(pages[:: len(pages) // round(SHARE * ARTICLES)]))
        rows.append({"articles": round(size * ARTICLES), **cost_of(home, "catch-up", changes, "--format", "json")})
    return [row | {"ratio": row["CPU seconds"] / rows[0]["CPU seconds"]} for row in rows]
