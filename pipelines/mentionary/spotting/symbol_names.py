"""Some names end in symbols, as `Yahoo!` and `A*` do, or have nothing else, as `!!!`. Tokens hold no symbols."""

import re
from dataclasses import dataclass
from itertools import islice

import numpy as np

from mentionary.arrays import text_keys
from mentionary.corpus.titles import TITLES, follow
from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.steps.mentions import Spotted, SymbolName
from mentionary.steps.state import LinkingState
from mentionary.text.spans import overlap_any, token_spans

_SYMBOLS = re.compile(r"[!*](?<![!*?][!*])[!*?]{0,3}+(?![\w!*?])")
_MOST_TRIED = 1000
_PROBABILITY = 0.95


@dataclass(frozen=True)
class FindSymbolNames:
    """Finds the spans that are a title together with their symbols. In raw text, it spots those that must be one."""

    kb: KnowledgeBase

    def run(self, state: LinkingState) -> None:
        if not ("!" in state.plain.text or "*" in state.plain.text):
            return
        if state.given is not None:
            text, ranges = state.plain.text, enumerate(state.given.tolist())
            ending_so = {
                span: (start, end, True) for span, (start, end) in ranges if text[start:end].endswith(("!", "*"))
            }
            state.symbol_names = self._titles_among(text, ending_so)
        elif names := self._titles_among(state.plain.text, _ranges_with_symbols(state)):
            _spot(state, list(names.values()))

    def _titles_among(self, text: str, ranges: dict[int, tuple[int, int, bool]]) -> dict[int, SymbolName]:
        titles = [text[start].upper() + text[start + 1 : end] for start, end, _ in ranges.values()]
        keys = follow(self.kb.base[TITLES], text_keys(titles))[0]
        keys = np.where(keys == 0, text_keys(titles), keys)  # an entity with no page goes by its title
        known = zip(ranges.items(), keys.tolist(), self.kb.wiki.entities.rows_of(keys) >= 0, strict=True)
        return {number: SymbolName(*own, key) for (number, own), key, is_known in known if is_known}


class ScoreSymbolNames:
    """Gives a span the entity whose title it is, where its symbols cannot be mere punctuation."""

    def run(self, state: LinkingState) -> None:
        for span, name in state.symbol_names.items():
            if name.is_sure:
                state.candidate_scores[span].wiki = {state.known.entities.row_of(name.entity): _PROBABILITY}


def _ranges_with_symbols(state: LinkingState) -> dict[int, tuple[int, int, bool]]:
    """Returns each run of symbols with the span or the word before it, and whether the symbols are surely its own."""
    analysis, ranges = state.analysis, {}
    text, span_starts = analysis.text, dict(zip(state.spans.ends.tolist(), state.spans.starts.tolist(), strict=True))
    for number, run in enumerate(islice(_SYMBOLS.finditer(text), _MOST_TRIED)):
        start, end = run.span()
        token = int(analysis.ends.searchsorted(start))
        goes_on = text[end : end + 1] == " " and text[end + 1 : end + 2].islower()
        if token < len(analysis.ends) and analysis.ends[token] == start:
            start = int(analysis.starts[span_starts.get(token + 1, token)])
            ranges[number] = start, end, text[start].isupper() and (goes_on or run[0] == "*")
        elif goes_on and len(run[0]) > 1 and text != text.lower():  # in careless text, `wow !!! nice` goes on too
            ranges[number] = start, end, True
    return ranges


def _spot(state: LinkingState, names: list[SymbolName]) -> None:
    starts, ends = state.analysis.covering(*np.array([name[:2] for name in names]).T)
    is_new = np.array([name.is_sure for name in names]) & ~overlap_any(starts, ends, *state.spans[:2])
    state.spot_also(Spotted.for_certain(token_spans(state.analysis.tokens, starts[is_new], ends[is_new])))
    by_range = dict(zip(zip(starts.tolist(), ends.tolist(), strict=True), names, strict=True))
    ranges = enumerate(zip(state.spans.starts.tolist(), state.spans.ends.tolist(), strict=True))
    state.symbol_names = {span: by_range[own] for span, own in ranges if own in by_range}
