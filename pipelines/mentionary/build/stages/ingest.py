"""The stage `ingest` turns dump files into a corpus of tokens, pages and links, and the table of titles."""

import re
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np

from mentionary.arrays import find, find_all, pick, text_key
from mentionary.artefacts.builds import REVISION, Build
from mentionary.artefacts.parts import PartResult, receive_rows, scratch, send_rows
from mentionary.build.executor.stage_steps import StageSteps
from mentionary.build.plan import PLAIN_EXPANSION, Plan, qids_of
from mentionary.build.stages.unchanged import copies, index_last_dump, known_pages
from mentionary.corpus.page_index import PAGE_INDEX, index_pages
from mentionary.corpus.page_texts import joined, page_headers, select, tokenised
from mentionary.corpus.partitions import Corpus
from mentionary.corpus.titles import MISSING, TITLES, follow, page_place, resolve_titles
from mentionary.errors import MentionaryError
from mentionary.sources.wikipedia.disambiguation import TemplateUses, are_marked, uses_of
from mentionary.sources.wikipedia.dump_files import is_compressed, is_splittable, unpack
from mentionary.sources.wikipedia.dump_pages import Page, read_pages, seconds_of
from mentionary.sources.wikipedia.page_props import read_page_props
from mentionary.sources.wikipedia.templates import NestedTooDeep
from mentionary.sources.wikipedia.wikitext import Scanner
from mentionary.storage.layout import numbered
from mentionary.storage.object_store import exists, size_of, store_of, upload
from mentionary.storage.packs import write_pack
from mentionary.storage.parquet import read_parquet, write_parquet
from mentionary.tables import Table, concatenate
from mentionary.text.analyzer import Tokens

_USES = "template-uses"
_DAY = re.compile(r"(?<!\d)(20\d\d)-?(\d\d)-?(\d\d)(?!\d)")


def ingest(plan: Plan, steps: StageSteps) -> None:
    """Writes the corpus: the tokens, pages and links of each partition, and the titles."""
    if (build := plan.build).revision != REVISION:  # its ids would name what this version does not write
        raise MentionaryError("This run was planned by another version of Mentionary. Start the build again.")
    files = [_for_workers(build, file, number) for number, file in enumerate(plan.files)]
    unpacked = {
        file: numbered(scratch(build.corpus), "unpacked", number, "xml")
        for number, file in enumerate(files)
        if not is_splittable(plan.files[number])
    }
    steps.run_each("unpack", _unpack, list(unpacked.items()))
    ranges = [part for file in files for part in _ranges(unpacked.get(file, file), plan.partition_bytes)]
    index_last_dump(plan, steps)
    steps.run_each("scan", _scan, [(build, plan.previous, *part, number) for number, part in enumerate(ranges)])
    page_props = plan.page_props and _for_workers(build, plan.page_props, len(files))
    steps.run("titles", _titles, replace(plan, page_props=page_props), len(ranges))
    steps.run("count links to pages", _count_links_to_pages, build, parts=len(ranges))
    steps.counts["partitions"] = len(ranges)


def _for_workers(build: Build, file: Path, number: int) -> Path:
    """With a store, workers read a copy there, since they may share no folder with this process."""
    copy = scratch(build.corpus) / f"input-{number}" / file.name
    if not store_of(copy):
        return file
    if not exists(copy):
        upload(file, copy)
    return copy


def _ranges(file: Path, partition_bytes: int) -> list[tuple[Path, int, int]]:
    size = size_of(file)
    count = -(-size // (partition_bytes * (1 if is_compressed(file) else PLAIN_EXPANSION)))
    return [(file, size * part // count, size * (part + 1) // count) for part in range(count)]


def _unpack(file: Path, copy: Path) -> PartResult:
    unpack(file, copy)
    return PartResult([copy])


def _scan(build: Build, last: Build | None, file: Path, start: int, end: int, partition: int) -> PartResult:
    dropped, scanner, known = Counter[str](), Scanner(build.site), known_pages(build, last)
    pages, places, scans, hashes = [], [], [], []
    uses: list[tuple[int, int]] = []

    def on_template(template: Page) -> None:
        uses.extend(uses_of(template, build.site))

    for page in read_pages(file, start, end, build.site, dropped, on_template):
        row = find(known["text_hash"], text_hash := text_key(page.text))
        if row < 0:
            try:
                scans.append(scanner.scan(page.text))
            except NestedTooDeep:
                dropped["page nested past the limit"] += 1
                continue
            hashes.append(text_hash)
        places.append(known["place"][row] if row >= 0 else -1)
        pages.append(page._replace(text=""))

    texts = tokenised(build.analyzer, scans, hashes)
    if last and len(scans) < len(pages):
        order = np.argsort(places, kind="stable")
        texts = select(joined([texts, *copies(last, np.array(places)[order[len(scans) :]])]), np.argsort(order))

    files = Corpus(build.corpus).paths(partition)
    tokens = {"codes": texts.codes, "gaps": texts.gaps} | texts.words
    if store_of(files[0]):  # the terms follow from the codes, but let a context be fetched without the vocabulary
        tokens["terms"] = Tokens(texts.codes, texts.gaps, texts.words["vocabulary"]).terms
    write_pack(files[0], tokens)
    columns = page_headers(pages, build.site) | texts.pages
    write_parquet(files[1], {name: each.tolist() if each.dtype == object else each for name, each in columns.items()})
    write_parquet(files[2], texts.links | {"target": texts.links["target"].tolist()}, "page")
    uses_path = send_rows(build.corpus, _USES, partition, TemplateUses.among(uses)._asdict(), "users")
    dropped["link out of the articles"] = texts.pages["outside_links"].sum()
    counts = {
        "links": len(texts.links["page"]),
        "words of prose": np.sum(texts.pages["prose_end"] - texts.pages["start"]),
        "unchanged pages": len(pages) - len(scans),
    }
    return PartResult([*files, uses_path], counts | {f"dropped: {reason}": count for reason, count in dropped.items()})


def _titles(plan: Plan, partitions: int) -> PartResult:
    marking = TemplateUses(**receive_rows(plan.build.corpus, _USES, partitions, "users", 0, 1)).marking()
    pages = _marked_pages(plan.build, partitions, marking)
    page_ids = qids = np.zeros(0, np.int64)
    if plan.page_props:
        page_ids, qids, disambiguations, newest_page = read_page_props(plan.page_props)
        is_listed = pages["page_id"] <= newest_page
        pages["is_disambiguation"][is_listed] = np.isin(pages["page_id"][is_listed], disambiguations)
    elif plan.inherits_qids and plan.previous:
        page_ids, qids = qids_of(plan.previous)
    order = np.argsort(page_ids)
    pages["qid"] = pick(qids[order], find_all(page_ids[order], pages["page_id"]))
    counts = Counter[str]()
    titles = resolve_titles(pages, counts)
    if not counts["articles"]:
        raise MentionaryError(f"{plan.files[0]} holds no articles. Give a pages-articles dump or a content export.")
    write_pack(TITLES.path(plan.build), titles)
    write_pack(PAGE_INDEX.path(plan.build), index_pages(pages, titles, marking, _day_of(plan)))
    return PartResult([TITLES.path(plan.build), PAGE_INDEX.path(plan.build)], counts)


def _day_of(plan: Plan) -> int:
    """Returns the start of the day on which a dump was begun, if its download or its name says so, or else 0."""
    day = _DAY.search(plan.build.dated or plan.files[0].name)
    return seconds_of("-".join(day.groups())) if day else 0


def _count_links_to_pages(build: Build, partition: int) -> PartResult:
    targets = read_parquet(Corpus(build.corpus).links_path(partition), ["target_key"])["target_key"]
    pages = follow(TITLES.read(build), targets)[1]
    return PartResult([], {"links to a page": int(np.count_nonzero(pages != MISSING))})


def _marked_pages(build: Build, partitions: int, marking: frozenset[int]) -> Table:
    """Returns all the pages, with the marks of their own text and of the dump's templates."""
    columns, parts = ["key", "page_id", "redirect_key", "is_disambiguation", "revision", "edited", "text_hash"], []
    for partition in range(partitions):
        part = read_parquet(Corpus(build.corpus).pages_path(partition), columns + ["templates"] * bool(marking))
        if marking:
            part["is_disambiguation"] |= are_marked(part.pop("templates").tolist(), marking)
        part |= {"redirect": part.pop("redirect_key"), "place": page_place(partition, np.arange(len(part["key"])))}
        parts.append(part)
    return concatenate(parts)
