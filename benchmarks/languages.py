"""Wikis in other languages, each measured on the links of articles whose text is left out of its build."""

import shutil
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple
from xml.sax.saxutils import escape, quoteattr

from benchmarks.sample import DATA, MENTIONARY, WORK, Rows, process_options
from mentionary.arrays import text_key
from mentionary.core.options import Options
from mentionary.corpus.titles import ARTICLE, MISSING
from mentionary.evaluation.gold import Gold, GoldDocument
from mentionary.evaluation.judge import Guesses, Judge
from mentionary.linking.opening import open_snapshot
from mentionary.linking.snapshot import Snapshot
from mentionary.registry.queries import Registry
from mentionary.settings import Settings
from mentionary.sources.wikipedia.changes.recent_changes import timestamp_of
from mentionary.sources.wikipedia.dump_files import head_of, read_site
from mentionary.sources.wikipedia.dump_pages import Page, first_pages
from mentionary.sources.wikipedia.wikitext import Scanned, Scanner

_WITHOUT_ENDINGS = """
from mentionary.build import word_rules
from mentionary.cli import main
word_rules.learn_endings = lambda pairs: ()
main()
"""


class Wiki(NamedTuple):
    name: str
    file: str
    is_whole: bool
    one_in: int  # of its articles is left out
    learns_endings: bool = True


WIKIS = (
    Wiki("Cornish", "whole/kwwiki-2022-06-23.xml.gz", True, 10),
    Wiki("Erzya", "whole/myvwiki-2023-01-08.xml.gz", True, 10),
    Wiki("Erzya without endings", "whole/myvwiki-2023-01-08.xml.gz", True, 10, learns_endings=False),
    Wiki("French", "frwiki-sample/frwiki-2015-01-01-p1p975.xml.bz2", False, 10),
    Wiki("Japanese", "dumps/jawiki-2022-head.xml.bz2", False, 4),
)


def measure() -> Rows:
    return [figures(wiki, *built_without_some(wiki)) for wiki in WIKIS]


def built_without_some(wiki: Wiki) -> tuple[Snapshot, Gold]:
    """The pages that are left out keep their titles, as held-out articles do."""
    folder, source = WORK / "languages" / wiki.name, DATA / wiki.file
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    site = read_site(source)
    pages, scanner = list(first_pages(source, site)), Scanner(site)
    scans = {page.title: scanner.scan(page.text) for page in pages if text_key(page.title) % wiki.one_in == 0}
    scans = {title: scan for title, scan in scans.items() if not scan.is_disambiguation}
    write_pages(
        folder / "dump.xml", source, [page._replace(text="") if page.title in scans else page for page in pages]
    )

    command = MENTIONARY if wiki.learns_endings else (sys.executable, "-c", _WITHOUT_ENDINGS)
    variables = {"MENTIONARY_KEEP_MISSING_TARGETS": str(not wiki.is_whole), "MENTIONARY_WORKERS": "1"}
    options = process_options(folder / "home", **variables)
    subprocess.run([*command, "build", folder / "dump.xml"], stdout=subprocess.DEVNULL, check=True, **options)
    registry = Registry.open(Settings(home=folder / "home", database_url=None))
    release = open_snapshot(registry, registry.release())
    return release, gold_of(scans, release, wiki.is_whole)


def gold_of(scans: dict[str, Scanned], release: Snapshot, is_whole: bool) -> Gold:
    """A link that no entity of a whole wiki answers, such as a red one, is neither right nor wrong."""
    gold, scored = Gold(), (ARTICLE,) if is_whole else (ARTICLE, MISSING)
    for title, scan in scans.items():
        spans = zip(scan.starts, scan.ends, scan.targets, strict=True)
        links = {(start, end): [target] for start, end, target in spans if start < end <= scan.prose_end}
        unscored = {span for span, (target,) in links.items() if release.kb.follow_title(target)[1] not in scored}
        if titles := {span: targets for span, targets in links.items() if span not in unscored}:
            gold.documents.append(GoldDocument(title, scan.text[: scan.prose_end], titles, unscored, {}))
    return gold


def figures(wiki: Wiki, release: Snapshot, gold: Gold) -> dict[str, Any]:
    """With spans given it always answers, and on raw text it goes by the release's threshold."""
    judge, documents = Judge(release.kb), gold.documents
    row: dict[str, Any] = {
        "wiki": wiki.name,
        "articles": len(documents),
        "links": sum(len(each.titles) for each in documents),
        "endings": len(release.build.normaliser.endings),
    }
    targets = [judge.entity_of(titles[0]) for each in documents for titles in each.titles.values()]
    row["known targets"] = sum(release.kb.is_of_wiki(key) for key in targets) / len(targets)
    for method in "prior", "full":
        given = judge.outcomes(gold, judge.guesses(gold, release, Options(method), False))
        row[f"{method} accuracy"] = given.headline(str)["accuracy"]
    for method in "prior", "full":
        guesses = judge.guesses(gold, release, Options(method), True)
        firsts = [_without_repeats(judge, *each) for each in zip(documents, guesses, strict=True)]
        for name, kept in ("F1", guesses), ("F1 without repeats", firsts):
            row[f"{method} {name}"] = judge.outcomes(gold, kept, release.threshold).headline(str)["micro_f1"]
    return row


def _without_repeats(judge: Judge, document: GoldDocument, guesses: Guesses) -> Guesses:
    """Editors link an entity once, and never the article's own, so finding those again is no error."""
    linked = {judge.entity_of(title) for titles in ([str(document.id)], *document.titles.values()) for title in titles}
    return {
        span: guess
        for span, guess in guesses.items()
        if span in document.titles or not (guess.title and judge.entity_of(guess.title) in linked)
    }


def write_pages(path: Path, source: Path, pages: Iterable[Page]) -> Path:
    """Under the head of another dump. A user's page is no article."""
    with path.open("w", encoding="utf-8") as file:
        file.write(head_of(source).partition("<page>")[0])
        for page in pages:
            redirect = f"<redirect title={quoteattr(page.redirect)}/>" if page.redirect else ""
            stamp = f"<id>{page.revision}</id><timestamp>{timestamp_of(page.edited)}</timestamp>"
            file.write(
                f"<page><title>{escape(page.title)}</title><ns>{2 * page.title.startswith('User:')}</ns>"
                f"<id>{page.id}</id>{redirect}"
                f"<revision>{stamp}<text>{escape(page.text)}</text></revision></page>\n"
            )
        file.write("</mediawiki>\n")
    return path
