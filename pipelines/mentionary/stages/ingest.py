"""Ingest: dump files to a corpus of tokens, pages and links, and the table of titles."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from mentionary.arrays import Array, find_all, offsets_of, owners, pick, text_keys
from mentionary.artefacts.build import Build, numbered
from mentionary.artefacts.corpus import Corpus
from mentionary.artefacts.titles import page_place, resolve_titles
from mentionary.errors import MentionaryError
from mentionary.parquet import read_parquet, write_parquet
from mentionary.stages.plan import PLAIN_EXPANSION, Plan
from mentionary.stages.steps import Outcome, Steps, scratch
from mentionary.storage import write_pack
from mentionary.tables import concatenate, string_column
from mentionary.text.analyzer import analyzer_for
from mentionary.text.tokenizer import SECTION
from mentionary.wiki.dump_files import is_compressed, is_splittable, unpack
from mentionary.wiki.page_props import read_page_props
from mentionary.wiki.pages import Page, read_pages
from mentionary.wiki.templates import NestedTooDeep
from mentionary.wiki.wikitext import Scanned, Scanner

_SEPARATOR = "\n\n"


def ingest(plan: Plan, steps: Steps) -> None:
    build = plan.build
    copies = {
        file: numbered(scratch(build.corpus), "unpacked", number, "xml")
        for number, file in enumerate(plan.files)
        if not is_splittable(file)
    }
    steps.run_each("unpack", _unpack, list(copies.items()))
    ranges = [part for file in plan.files for part in _ranges(copies.get(file, file), plan.partition_bytes)]
    steps.run_each("scan", _scan, [(build, *part, number) for number, part in enumerate(ranges)])
    steps.run("titles", _titles, plan, len(ranges))
    steps.counts["partitions"] = len(ranges)


def _ranges(file: Path, partition_bytes: int) -> list[tuple[Path, int, int]]:
    size = file.stat().st_size
    count = -(-size // (partition_bytes * (1 if is_compressed(file) else PLAIN_EXPANSION)))
    return [(file, size * part // count, size * (part + 1) // count) for part in range(count)]


def _unpack(file: Path, copy: Path) -> Outcome:
    unpack(file, copy)
    return Outcome([copy])


def _scan(build: Build, file: Path, start: int, end: int, partition: int) -> Outcome:
    dropped = Counter[str]()
    scanner = Scanner(build.site, dropped)
    pages: list[Page] = []
    scans: list[Scanned] = []
    hashes = []
    for page in read_pages(file, start, end, build.site, dropped):
        try:
            scans.append(scanner.scan(page.text))
        except NestedTooDeep:
            dropped["page nested past the limit"] += 1
            continue
        hashes.append(text_keys([page.text])[0])
        pages.append(page._replace(text=""))

    analysis = analyzer_for(build.site.language).analyze(_SEPARATOR.join(scan.text for scan in scans))
    origins = offsets_of([len(scan.text) + len(_SEPARATOR) for scan in scans])
    page_starts, page_ends = analysis.covering(origins[:-1], origins[1:])
    prose_ends = analysis.covering(origins[:-1], origins[:-1] + _numbers(scan.prose_end for scan in scans))[1]
    for starts in page_starts, prose_ends:
        analysis.tokens.gaps[starts[starts < page_ends]] = SECTION
    link_pages = owners(offsets_of([len(scan.targets) for scan in scans]))
    link_starts, link_ends = analysis.covering(
        origins[link_pages] + _numbers(start for scan in scans for start in scan.starts),
        origins[link_pages] + _numbers(end for scan in scans for end in scan.ends),
    )
    titles, targets = [page.title for page in pages], [target for scan in scans for target in scan.targets]
    redirects = [page.redirect or "" for page in pages]

    corpus = Corpus(build.corpus)
    files = corpus.tokens_path(partition), corpus.pages_path(partition), corpus.links_path(partition)
    write_pack(files[0], analysis.tokens._asdict() | string_column("spellings", analysis.spellings))
    write_parquet(
        files[1],
        {
            "page_id": _numbers(page.id for page in pages),
            "title": titles,
            "key": text_keys([build.site.article_title(title) or title for title in titles]),
            "redirect": redirects,
            "redirect_key": text_keys(redirects) * _numbers(map(bool, redirects)),
            "text_hash": _numbers(hashes),
            "is_disambiguation": _numbers(scan.is_disambiguation for scan in scans).astype(bool),
            "is_person": _numbers(scan.is_person for scan in scans).astype(bool),
            "start": page_starts,
            "prose_end": prose_ends,
            "end": page_ends,
        },
    )
    write_parquet(
        files[2],
        {
            "page": link_pages,
            "start": link_starts,
            "end": link_ends,
            "target": targets,
            "target_key": text_keys(targets),
        },
    )
    counts = {"links": len(targets), "words of prose": int(np.sum(prose_ends - page_starts))}
    return Outcome(files, counts | {f"dropped: {reason}": count for reason, count in dropped.items()})


def _numbers(values: Iterable[int]) -> Array:
    return np.fromiter(values, np.int64)


def _titles(plan: Plan, partitions: int) -> Outcome:
    corpus, parts = Corpus(plan.build.corpus), []
    for partition in range(partitions):
        part = read_parquet(corpus.pages_path(partition), ["key", "page_id", "redirect_key", "is_disambiguation"])
        parts.append(part | {"place": page_place(partition, np.arange(len(part["key"])))})
    pages = concatenate(parts)
    parts.clear()
    pages |= {"redirect": pages.pop("redirect_key"), "qid": np.zeros(len(pages["key"]), np.int64)}
    if plan.page_props:
        props = read_page_props(plan.page_props)
        order = np.argsort(props.pages)
        pages["qid"] = pick(props.qids[order], find_all(props.pages[order], pages["page_id"]))
        pages["is_disambiguation"] |= np.isin(pages["page_id"], props.disambiguations)
    counts = Counter[str]()
    titles = resolve_titles(pages, counts)
    if not counts["articles"]:
        raise MentionaryError(f"{plan.files[0]} holds no articles. Give a pages-articles dump or a content export.")
    write_pack(corpus.titles_path, titles)
    return Outcome([corpus.titles_path], counts)
