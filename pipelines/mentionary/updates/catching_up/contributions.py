"""What some pages count for, before or after a change, and how the two differ. A build's own functions say so."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from mentionary.arrays import Array, find_all, lengths_of, pair_keys, run_offsets, scramble, sum_runs
from mentionary.artefacts.builds import Build
from mentionary.corpus.articles import articles_of
from mentionary.corpus.kernels.extension_loops import range_digests
from mentionary.corpus.page_rows import PageRows
from mentionary.corpus.page_texts import Texts
from mentionary.kb import profiles
from mentionary.kb.base_segment import BaseSegment
from mentionary.kb.compiling.annotating import annotate, page_names
from mentionary.kb.compiling.entity_compiler import entities_named_in, first_links
from mentionary.storage.stacks import Layer, Stack, layers_in
from mentionary.tables import Table, prefixed, where
from mentionary.text.codes import SIDE_WORDS
from mentionary.text.contexts import windows
from mentionary.updates.catching_up.page_store import PageStore, tokens_of

# A model or a profile is made anew once a tenth of its articles have changed, so that an edit costs about what it
# changes, however popular a mention is. One with few articles always is.
_ARTICLES_A_CHANGE, _FEW_ARTICLES = 10, 30


class Contribution:
    """Some pages, read through the titles of a wiki."""

    def __init__(self, build: Build, wiki: BaseSegment, texts: Texts, changed: Array) -> None:
        """`changed` are the keys of the pages that are not there just for their links."""
        self._is_changed = find_all(changed, texts.pages["key"]) >= 0
        self.texts, pages = texts, texts.pages | {"key": texts.pages["title_key"], "is_live": ~texts.pages["is_gone"]}
        titles = wiki.titles_for(np.append(pages["key"], texts.links["target_key"]))
        self.articles = articles_of(build, titles, tokens_of(texts), pages, texts.links)
        self.names, self.inlinks = page_names(build.analyzer, self.articles), first_links(self.articles)
        self.named = entities_named_in(self.articles)
        self.annotations: Table = {}

    def annotate(self, wiki: BaseSegment) -> None:
        """Sets `annotations`, once a wiki has all the entities that the pages link."""
        own = self.articles.pages["entity"][self.articles.pages["is_article"]]
        self.annotations = annotate(self.articles, wiki.entities_for(np.append(own, self.inlinks["entity"])))

    def stored_rows(self, kind: PageRows, rows: Table) -> Table:
        """Returns some rows as a source has them, with tokens that count from their page's start."""
        if "start" in rows:
            firsts = self.texts.pages["start"][find_all(self.texts.pages["key"], rows["article"])]
            rows = rows | {"start": (rows["start"] - firsts).astype(np.int32)}
        return prefixed(kind.name, kind.as_stored(rows))

    def context_digests(self, rows: Table, side_words: int) -> Array:
        """Returns a key for the words in and around each of some rows' token ranges."""
        pages, gaps = find_all(self.texts.pages["key"], rows["article"]), self.texts.gaps
        # In a text that is the same on both sides, the place will do.
        digests = (rows["start"] - self.texts.pages["start"][pages]) << 32 | rows["length"]
        own = np.flatnonzero(self._is_changed[pages])
        starts = rows["start"][own].astype(np.int64)
        lefts, rights = windows(gaps, starts, starts + rows["length"][own], side_words)
        digests[own] = range_digests(self._terms, gaps, lefts, rights) + (starts - lefts)
        return digests

    @cached_property
    def _terms(self) -> Array:
        return self.articles.tokens.terms


class Delta(NamedTuple):
    """The rows of some table that a change takes back, and those that it adds."""

    lost: Table
    gained: Table

    def both(self, column: str) -> Array:
        return np.append(self.lost[column], self.gained[column])

    def articles_by(self, column: str) -> tuple[Array, Array]:
        """Returns the sorted values of a column, and for each the number of articles whose rows have changed."""
        values = self.both(column)
        return np.unique(
            values[np.unique(pair_keys(values, self.both("article")), return_index=True)[1]], return_counts=True
        )


def annotation_delta(before: Contribution, after: Contribution) -> Delta:
    """An article's annotations of one mention go and come together, if a model could tell them from the old ones."""

    def described(side: Contribution) -> tuple[Table, Array, Array]:
        rows = side.annotations
        digests = (
            side.context_digests(rows, SIDE_WORDS) ^ rows["entity"] ^ rows["form"].astype(np.int64) << 2 ^ rows["flag"]
        )
        return rows, pair_keys(rows["mention"], rows["article"]), digests

    return _delta(described(before), described(after))


def inlink_delta(before: Contribution, after: Contribution) -> Delta:
    """A link whose context has changed both goes and comes."""

    def described(side: Contribution) -> tuple[Table, Array, Array]:
        rows = side.inlinks
        return rows, pair_keys(rows["entity"], rows["article"]), side.context_digests(rows, profiles.LINK_SIDE_WORDS)

    return _delta(described(before), described(after))


def name_delta(before: Table, after: Table) -> Delta:
    """Returns the rows of the senses that are no longer named in just the same ways."""
    return _delta(*((rows, pair_keys(rows["mention"], rows["entity"]), rows["names"]) for rows in (before, after)))


def _delta(before: tuple[Table, Array, Array], after: tuple[Table, Array, Array]) -> Delta:
    """Each side is some rows, the group of each, and its digest. A group has changed if its digests have."""
    groups, digests = np.append(before[1], after[1]), np.append(-scramble(before[2]), scramble(after[2]))
    order = np.argsort(groups)
    offsets, is_changed = run_offsets(groups[order]), np.empty(len(groups), bool)
    is_changed[order] = np.repeat(sum_runs(digests[order], offsets) != 0, lengths_of(offsets))
    return Delta(where(before[0], is_changed[: len(before[1])]), where(after[0], is_changed[len(before[1]) :]))


def drifted(
    store: PageStore, name: str, keys: Array, changes: Array, sizes: Array, is_forced: Array
) -> tuple[Array, Table]:
    """Adds to the changes that some keys have had since they were made. Marks those that are due to be made anew, and
    returns the arrays that a source keeps of the rest.
    """
    layers = layers_in(store.corpus.sources, name)
    earlier = Stack(layers).values("changes", keys) if layers else np.zeros(len(keys), np.int64)
    is_due = is_forced | (sizes <= _FEW_ARTICLES) | ((earlier + changes) * _ARTICLES_A_CHANGE >= sizes)
    waiting = where({"key": keys, "changes": earlier + changes}, ~is_due)
    return is_due, Layer(waiting, keys[is_due & (earlier > 0)]).arrays(name)
