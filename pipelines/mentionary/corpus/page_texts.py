"""Ingest turns pages' texts into tokens and links. A refresh copies those for the pages that are unchanged."""

import re
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from mentionary.arrays import Array, find_all, offsets_of, owners, spread, text_keys
from mentionary.corpus.partitions import Corpus
from mentionary.sources.wikipedia.dump_pages import Page
from mentionary.sources.wikipedia.site import Site
from mentionary.sources.wikipedia.wikitext import Scanned
from mentionary.storage.packs import read_pack
from mentionary.storage.parquet import read_matching, read_parquet, read_rows
from mentionary.tables import Table, concatenate, string_column, take
from mentionary.text.analyzer import Analysis, Analyzer
from mentionary.text.codes import FORM, SECTION, SENTENCE
from mentionary.text.term_tables import number_terms

# The columns of a page that follow from its wikitext alone.
PAGE_COLUMNS = [
    "text_hash", "is_disambiguation", "is_person", "outside_links", "templates", "categories", "description", "start",
    "prose_end", "end",
]  # fmt: skip
_DESCRIPTION_CHARACTERS = 300
_IN_BRACKETS = re.compile(r" ?\([^()]*\)")
_SEPARATOR = "\n\n"


class Texts(NamedTuple):
    """The tokens and links of some pages, in the order of the pages."""

    codes: Array
    gaps: Array
    words: Table  # vocabulary and spellings
    pages: Table
    links: Table


def page_headers(pages: Sequence[Page], site: Site) -> Table:
    """Returns the columns of some pages that do not follow from their wikitext."""
    titles, redirects = [page.title for page in pages], [page.redirect or "" for page in pages]
    return {
        "page_id": np.array([page.id for page in pages], np.int64),
        "title": np.array(titles, object),
        "key": text_keys([site.article_title(title) or title for title in titles]),
        "redirect": np.array(redirects, object),
        "redirect_key": text_keys(redirects) * np.array(list(map(bool, redirects)), bool),
        "revision": np.array([page.revision for page in pages], np.int64),
        "edited": np.array([page.edited for page in pages], np.int64),
    }


def tokenised(analyzer: Analyzer, scans: Sequence[Scanned], hashes: Sequence[int]) -> Texts:
    """Returns the texts of some scanned pages, whose wikitexts have the given hashes."""
    analysis = analyzer.analyze(_SEPARATOR.join(scan.text for scan in scans))
    origins = offsets_of([len(scan.text) + len(_SEPARATOR) for scan in scans])
    starts, ends = analysis.covering(origins[:-1], origins[1:])
    prose = np.array([scan.prose_end for scan in scans], np.int64)
    prose_ends = analysis.covering(origins[:-1], origins[:-1] + prose)[1]
    for firsts in starts, prose_ends:
        analysis.tokens.gaps[firsts[firsts < ends]] = SECTION
    pages = {
        "text_hash": np.array(hashes, np.int64),
        "is_disambiguation": np.array([scan.is_disambiguation for scan in scans], bool),
        "is_person": np.array([scan.is_person for scan in scans], bool),
        "outside_links": np.array([scan.outside_links for scan in scans], np.int64),
        "templates": np.array([scan.templates for scan in scans], object),
        "categories": np.array([scan.categories for scan in scans], object),
        "description": np.array(_descriptions(scans, analysis, origins, starts), object),
        "start": starts,
        "prose_end": prose_ends,
        "end": ends,
    }
    targets = list(chain.from_iterable(scan.targets for scan in scans))
    links = {"page": owners(offsets_of([len(scan.targets) for scan in scans]))}
    links["start"], links["end"] = analysis.covering(
        origins[links["page"]] + np.fromiter(chain.from_iterable(scan.starts for scan in scans), np.int64),
        origins[links["page"]] + np.fromiter(chain.from_iterable(scan.ends for scan in scans), np.int64),
    )
    links |= {"target": np.array(targets, object), "target_key": text_keys(targets)}
    codes, gaps, vocabulary = analysis.tokens
    return Texts(codes, gaps, {"vocabulary": vocabulary} | string_column("spellings", analysis.spellings), pages, links)


def _descriptions(scans: Sequence[Scanned], analysis: Analysis, origins: Array, starts: Array) -> list[str]:
    """Returns each page's short description, or else its first sentence without what that has in brackets."""
    openings = np.append(np.flatnonzero(analysis.tokens.gaps >= SENTENCE), len(analysis.starts))
    seconds = openings[np.minimum(np.searchsorted(openings, starts, side="right"), len(openings) - 1)]
    lengths = np.append(analysis.starts, origins[-1])[seconds] - origins[:-1]
    descriptions = []
    for scan, length in zip(scans, lengths.tolist(), strict=True):
        sentence = scan.text[: min(length, scan.prose_end, 4 * _DESCRIPTION_CHARACTERS)].partition("\n")[0]
        text = scan.short_description or _IN_BRACKETS.sub("", _IN_BRACKETS.sub("", sentence)).rstrip(' "“(')
        text = " ".join(text.split())
        descriptions.append(text if len(text) <= _DESCRIPTION_CHARACTERS else text[: _DESCRIPTION_CHARACTERS - 1] + "…")
    return descriptions


def read_texts(corpus: Corpus, partition: int) -> Texts:
    """Loads a partition's tokens, pages and links, as `ingest` stored them."""
    words = read_pack(corpus.tokens_path(partition))
    pages, links = read_parquet(corpus.pages_path(partition), PAGE_COLUMNS), read_parquet(corpus.links_path(partition))
    words.pop("terms", None)
    return Texts(words.pop("codes"), words.pop("gaps"), words, pages, links)


def read_some_texts(corpus: Corpus, partition: int, rows: Array) -> Texts:
    """Loads some sorted rows of a partition's pages, with all their columns, and reads few of the others' links."""
    words, links = read_pack(corpus.tokens_path(partition)), read_matching(corpus.links_path(partition), "page", rows)
    words.pop("terms", None)
    pages, links["page"] = read_rows(corpus.pages_path(partition), rows), find_all(rows, links["page"])
    return select(Texts(words.pop("codes"), words.pop("gaps"), words, pages, links), np.arange(len(rows)))


def select(texts: Texts, rows: Array) -> Texts:
    """Returns some pages in the order given, with just their words, numbered as they first appear."""
    pages, bounds = take(texts.pages, rows), np.searchsorted(texts.links["page"], [rows, rows + 1])
    links, tokens = take(texts.links, spread(*bounds)), spread(pages["start"], pages["end"])
    links["page"] = owners(offsets_of(bounds[1] - bounds[0]))
    shifts = offsets_of(pages["end"] - pages["start"])[:-1] - pages["start"]
    codes, used = number_terms(texts.codes[tokens].view(np.uint32))
    words = take(texts.words, used.astype(np.int64))
    return Texts(codes, texts.gaps[tokens], words, _shifted(pages, shifts), _shifted(links, shifts[links["page"]]))


def joined(parts: Sequence[Texts]) -> Texts:
    """Returns the pages of several texts, one after another, with one vocabulary."""
    words = concatenate([part.words for part in parts])
    forms, firsts = np.unique(words["vocabulary"][:, FORM], return_index=True)
    codes = [find_all(forms, part.words["vocabulary"][:, FORM]).astype(np.int32)[part.codes] for part in parts]
    pages, links, token, page = [], [], 0, 0
    for part in parts:
        pages.append(_shifted(part.pages, token))
        links.append(_shifted(part.links, token) | {"page": part.links["page"] + page})
        token, page = token + len(part.codes), page + len(part.pages["start"])
    gaps = np.concatenate([part.gaps for part in parts])
    return Texts(np.concatenate(codes), gaps, take(words, firsts), concatenate(pages), concatenate(links))


def _shifted(table: Table, tokens: Array | int) -> Table:
    return table | {name: table[name] + tokens for name in table.keys() & {"start", "prose_end", "end"}}
