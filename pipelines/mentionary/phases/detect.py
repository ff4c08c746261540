"""The phase `detect` takes the mentions that were given, or spots them, and adds those that support them."""

from functools import partial
from typing import NamedTuple

import numpy as np

from mentionary.arrays import NO_ROWS, Array, find_all, offsets_of, pick, spread
from mentionary.core.batch import ASKED, EVIDENCE, SUPPORTING, Batch, SymbolName
from mentionary.core.phase import Phase, columns
from mentionary.deciding.claims import propose_own_sentences
from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.spotting.kernels.short_form_loops import NameFinder
from mentionary.spotting.listed.listed_names import ListedNames
from mentionary.spotting.overlaps import Spotted
from mentionary.spotting.proposers import Spotter
from mentionary.spotting.symbol_names import given_symbol_names, spotted_symbol_names
from mentionary.text.spans import given_spans, overlap_any, overwrite_phrases, token_spans

_MIN_USUAL_SHARE = 0.5


class _Rows(NamedTuple):
    starts: Array
    ends: Array
    is_name: Array
    link_probabilities: Array
    bound_probabilities: Array
    roles: Array
    documents: Array


class Detect(Phase):
    """Every source proposes mentions, and one resolver settles their overlaps."""

    name = "detect"
    reads = columns(tokens="plains text_offsets origins documents as_written analysis letters acronyms")
    writes = columns(
        batch="name_uses",
        mentions="offsets documents spans characters roles is_name link_probabilities bound_probabilities long_forms "
        "symbol_names",
    )

    def __init__(self, kb: KnowledgeBase, finds_antecedents: bool, finds_evidence: bool) -> None:
        self._kb, self._spotter = kb, Spotter(kb, partial(propose_own_sentences, kb))
        self._listed_names = ListedNames(kb) if kb.catalogue or kb.overrides.count_marks else None
        self._finds_antecedents, self._finds_evidence = finds_antecedents, finds_evidence
        # The parents and siblings of a given span support it, whether or not they are given too.
        self._has_parents = bool(kb.catalogue and len(kb.catalogue.hierarchy.parents))

    def run(self, batch: Batch) -> int:
        analysis, mentions = batch.tokens.analysis, batch.mentions
        has_symbols = "!" in analysis.text or "*" in analysis.text
        batch.name_uses = self._listed_names.uses(batch.tokens) if self._listed_names and batch.is_raw else None
        if batch.is_raw:
            rows, others, names = self._spotted(batch, has_symbols)
        else:
            characters, documents = _given_characters(batch)
            given = given_spans(self._kb.analyzer, analysis, characters)
            rows = _rows(given.starts, given.ends, ASKED, documents)._replace(is_name=given.phrases.shapes > 0)
            others = self._spotter.known_phrases(analysis.tokens) if self._finds_antecedents else (NO_ROWS, NO_ROWS)
            names = given_symbol_names(self._kb, analysis.text, characters) if has_symbols else []
        asked = len(rows.starts)
        if self._finds_antecedents and asked:
            rows = self._with_supporting(batch, rows, others)
            if self._listed_names and self._has_parents and not batch.is_raw:
                rows = _joined(batch, rows, *self._listed_names.likely_beside(batch.tokens, *rows[:2]), SUPPORTING)
        if self._finds_evidence and asked and len(others[0]):
            rows = _joined(batch, rows, *self._evidence(batch, rows, *others), EVIDENCE)
        if len(batch.documents) > 1:
            order = rows.documents.argsort(kind="stable")
            rows = _Rows(*[column[order] for column in rows])

        mentions.spans = token_spans(analysis.tokens, rows.starts, rows.ends)
        mentions.is_name, mentions.link_probabilities, mentions.bound_probabilities = rows[2:5]
        mentions.roles, mentions.documents = rows[5:]
        mentions.offsets = rows.documents.searchsorted(np.arange(len(batch.documents) + 1))
        mentions.characters = np.zeros((len(rows.starts), 2), np.int64)
        if len(analysis.starts):
            mentions.characters[:, 0] = analysis.starts.take(rows.starts, mode="clip")
            mentions.characters[:, 1] = analysis.ends[rows.ends - 1]
        if not batch.is_raw:
            mentions.characters[is_given := rows.roles == ASKED] = characters
            overwrite_phrases(mentions.spans.phrases, is_given, given.phrases)
        mentions.symbol_names = _by_mention(batch, names) if names else {}
        mentions.long_forms = _long_forms(batch) if self._finds_antecedents else np.full(len(rows.starts), -1)
        if batch.is_raw and any(each.context for each in batch.documents):
            is_context = mentions.characters[:, 0] < batch.tokens.origins[rows.documents]
            mentions.roles[is_context & (rows.roles < SUPPORTING)] = SUPPORTING
        return len(rows.starts)

    def _spotted(self, batch: Batch, has_symbols: bool) -> tuple[_Rows, tuple[Array, Array], list[SymbolName]]:
        """Returns the mentions that are wanted, the other phrases, and the names that have symbols."""
        table, spotted, others = batch.tokens, self._spotter.spot(batch), (NO_ROWS, NO_ROWS)
        if batch.options.spot == "names":
            others, spotted = spotted.select(~spotted.is_name)[:2], spotted.select(spotted.is_name)
        rows = _Rows(*spotted, np.zeros(len(spotted.starts), np.uint8), table.documents[spotted.starts])
        names = spotted_symbol_names(self._kb, table, *spotted[:2]) if has_symbols else []
        if sure := [name[:2] for name in names if name.is_sure]:
            firsts, lasts = np.array(sure).T
            starts, ends = table.analysis.covering(firsts, lasts)
            is_free = ~overlap_any(starts, ends, *spotted[:2])
            documents = table.text_offsets.searchsorted(firsts[is_free], side="right") - 1
            rows = _concatenated(rows, _rows(starts[is_free], ends[is_free], ASKED, documents))
        return rows, others, names

    def _with_supporting(self, batch: Batch, rows: _Rows, others: tuple[Array, Array]) -> _Rows:
        if len(batch.tokens.acronyms.starts):
            starts, ends = batch.tokens.acronyms[2:]
            ranges = np.setdiff1d((starts << 32 | ends)[ends > starts], rows.starts << 32 | rows.ends)
            rows = _joined(batch, rows, *np.divmod(ranges, 1 << 32), SUPPORTING)
        finder = NameFinder(batch.tokens, rows.starts, rows.ends)
        finder.add_surnames() if batch.is_raw else finder.add_long_names(*others)
        finder.add_people(self._kb.words.given_names)
        return _joined(batch, rows, *finder.found())

    def _evidence(self, batch: Batch, rows: _Rows, starts: Array, ends: Array) -> tuple[Array, Array]:
        """Returns a document's first use of each other phrase that overlaps no mention, and has one usual sense."""
        tokens = batch.tokens
        is_taken = np.zeros(len(tokens.documents), bool)
        is_taken[spread(rows.starts, rows.ends)] = True
        taken, mentions = offsets_of(is_taken), token_spans(tokens.analysis.tokens, starts, ends).phrases.mentions
        aliases = self._kb.wiki.aliases_for(mentions)
        alias_rows = aliases.rows_of(mentions)
        free = ((taken[ends] == taken[starts]) & (alias_rows >= 0) & ~self._kb.users_know(mentions)).nonzero()[0]
        firsts = np.sort(free[np.unique(tokens.documents[starts[free]] << 32 | alias_rows[free], return_index=True)[1]])
        firsts = firsts[aliases.usual_shares(alias_rows[firsts]) >= _MIN_USUAL_SHARE]
        return starts[firsts], ends[firsts]


def _given_characters(batch: Batch) -> tuple[Array, Array]:
    """Returns where the given spans are in the batch's text, and the document of each."""
    pairs = [np.array(each.spans, np.int64).reshape(-1, 2) for each in batch.documents]
    for number, plain in enumerate(batch.tokens.plains):
        if plain.rounds:
            pairs[number] = np.column_stack(plain.from_given(*pairs[number].T))
    documents = np.arange(len(pairs)).repeat(list(map(len, pairs)))
    return np.concatenate(pairs) + batch.tokens.origins[documents, None], documents


def _rows(starts: Array, ends: Array, roles: Array | int, documents: Array) -> _Rows:
    return _Rows(*Spotted.for_certain(starts, ends), np.full(len(starts), roles, np.uint8), documents)


def _concatenated(rows: _Rows, more: _Rows) -> _Rows:
    return _Rows(*map(np.concatenate, zip(rows, more, strict=True)))


def _joined(batch: Batch, rows: _Rows, starts: Array, ends: Array, roles: Array | int) -> _Rows:
    return _concatenated(rows, _rows(starts, ends, roles, batch.tokens.documents[starts])) if len(starts) else rows


def _by_mention(batch: Batch, names: list[SymbolName]) -> dict[int, SymbolName]:
    """A name that is only symbols has no token, so its characters are its own."""
    mentions, tokens = batch.mentions, batch.tokens
    asked = (mentions.roles == ASKED).nonzero()[0]
    if not batch.is_raw:
        by_characters = {name[:2]: name for name in names}
        ranges = zip(asked.tolist(), map(tuple, mentions.characters[asked].tolist()), strict=True)
        return {row: by_characters[own] for row, own in ranges if own in by_characters}
    firsts, lasts = np.array([name[:2] for name in names]).T
    places = tokens.text_offsets.searchsorted(firsts, side="right") - 1, *tokens.analysis.covering(firsts, lasts)
    by_place = dict(zip(zip(*(each.tolist() for each in places), strict=True), names, strict=True))
    own_places = zip(*(each[asked].tolist() for each in (mentions.documents, *mentions.spans[:2])), strict=True)
    found = {row: by_place[own] for row, own in zip(asked.tolist(), own_places, strict=True) if own in by_place}
    for row, name in found.items():
        if name.is_sure:
            mentions.characters[row] = name[:2]
    return found


def _long_forms(batch: Batch) -> Array:
    spans, found = batch.mentions.spans, np.full(len(batch.mentions.roles), -1)
    if len((acronyms := batch.tokens.acronyms).starts) and len(found):
        ranges = spans.starts << 32 | spans.ends
        order, uses = ranges.argsort(kind="stable"), find_all(acronyms.starts << 32 | acronyms.ends, ranges)
        long_ranges = acronyms.long_starts << 32 | acronyms.long_ends
        rows = order.take(ranges.searchsorted(long_ranges, sorter=order), mode="clip")
        rows[(ranges[rows] != long_ranges) | (acronyms.long_ends == acronyms.long_starts)] = -1
        found = np.where(batch.mentions.roles == EVIDENCE, -1, pick(rows, uses, -1))
    return found
