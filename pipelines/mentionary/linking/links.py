"""This step of every method turns the scored spans into links."""

from dataclasses import dataclass, replace
from heapq import nlargest

import numpy as np

from mentionary.arrays import Array
from mentionary.candidates.shortlists import candidates_a_span
from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.linking.name_groups import group_names
from mentionary.records import Candidate, Entity, Link
from mentionary.scoring.types.seeds import PERSON, honorifics_of
from mentionary.scoring.types.type_model import (
    NAMED_TYPES,
    are_ordinary,
    as_in_any_text,
    name_typer,
    type_logits,
    type_model_of,
    use_features,
)
from mentionary.steps.candidate_scores import NIL_ROW
from mentionary.steps.mentions import Spotted
from mentionary.steps.state import LinkingState
from mentionary.text import phrases as p
from mentionary.text.plain.addresses import addresses_in
from mentionary.text.spans import overlap_any

# A phrase that editors seldom link is a mention only if the linker is sure of it.
_MIN_PROBABILITY_OF_BOTH = 0.05
# An unknown name is often of the type of its best candidate, even if it is not that one.
_CANDIDATE_SAY = 3.0
_HONORIFIC_SAY = 6.0


@dataclass(frozen=True)
class MakeLinks:
    """Makes one link for each given span, or else one for each spotted mention that is worth showing."""

    kb: KnowledgeBase

    def run(self, state: LinkingState) -> None:
        maker = _LinkMaker(state, self.kb)
        if state.spotted is None:
            spans, offsets = list(range(state.asked)), list(state.document.spans or ())
        else:
            found = _mentions(state, state.spotted, maker.is_linked)
            starts, ends = _characters(state, found)
            if len((addresses := addresses_in(state.plain.text))[0]):
                is_prose = ~overlap_any(starts, ends, *addresses)
                found, starts, ends = found[is_prose], starts[is_prose], ends[is_prose]
            starts, ends = state.plain.to_given(starts, ends)
            spans, offsets = found.tolist(), list(zip(starts.tolist(), ends.tolist(), strict=True))
        unknown = [span for span in spans if not maker.is_linked[span]]
        groups = dict(zip(unknown, group_names(state, unknown), strict=True)) if unknown else {}
        types = maker.types_of_unknown(groups) if groups else {}
        state.links = tuple(maker.link(span, *own, types.get(span)) for span, own in zip(spans, offsets, strict=True))
        state.subjects = [groups.get(span, state.best.rows.item(span)) for span in spans]


def _mentions(state: LinkingState, spotted: Spotted, is_linked: list[bool]) -> Array:
    """Returns the spans that turned out to be mentions, in the order of the text."""
    probabilities, options = spotted.link_probabilities.tolist(), state.options
    shows_nil, scores = options.spot == "names" or options.entities, state.scores.tolist()
    spans = [
        span
        for span, (is_name, probability) in enumerate(zip(spotted.is_name.tolist(), probabilities, strict=True))
        if (is_linked[span] or (is_name and shows_nil))
        and (is_name or probability == 1 or probability * scores[span] >= _MIN_PROBABILITY_OF_BOTH)
    ]
    surnames = range(state.asked, state.wanted)
    spans += [span for span in surnames if (is_linked[span] or shows_nil) and _is_surname(state, span)]
    return np.array(sorted(spans, key=state.spans.starts.item), np.int64)


def _characters(state: LinkingState, spans: Array) -> tuple[Array, Array]:
    """Returns where some spans are in the plain text. Each has the symbols of its entity's title."""
    starts, ends = state.analysis.starts[state.spans.starts[spans]], state.analysis.ends[state.spans.ends[spans] - 1]
    for place, span in enumerate(spans.tolist()) if state.symbol_names else ():
        name = state.symbol_names.get(span)
        if name and (name.is_sure or state.best.rows[span] == state.known.entities.row_of(name.entity)):
            starts[place], ends[place] = name.start, name.end
    return starts, ends


def _is_surname(state: LinkingState, span: int) -> bool:
    row = state.best.rows[span]
    is_short_form = state.candidate_scores[span].antecedent is not None and row != NIL_ROW
    return is_short_form and bool(state.known.entities.is_person[row])


class _LinkMaker:
    def __init__(self, state: LinkingState, kb: KnowledgeBase) -> None:
        self._state, self._kb, scores = state, kb, state.scores.round(4)
        self._rows, self._rounded = state.best.rows.tolist(), scores.tolist()
        threshold = state.options.threshold
        self.is_linked = [
            row != NIL_ROW and score >= threshold for row, score in zip(self._rows, self._rounded, strict=True)
        ]
        self._entities: dict[int, Entity] = {}

    def link(self, span: int, start: int, end: int, type_if_unknown: str | None) -> Link:
        state = self._state
        mention, explanation = state.document.text[start:end], state.explanations.get(span)
        candidates = self._candidates(span) if state.options.top_k else None
        if not self.is_linked[span]:
            return Link(start, end, mention, candidates=candidates, explanation=explanation, type=type_if_unknown)
        entity = self._entity(self._rows[span])
        known_as = entity.title, entity.page_id, entity.qid, entity.url
        return Link(
            start,
            end,
            mention,
            *known_as,
            self._rounded[span],
            candidates,
            explanation,
            entity.type,
            entity.catalogue_id,
        )

    def types_of_unknown(self, groups: dict[int, int]) -> dict[int, str]:
        """Returns a type for each span that has no entity. The spans of one group share their evidence."""
        state, every = self._state, self._state.spans
        spans = np.array([span for span in groups if every.ends[span] > every.starts[span]], np.int64)
        if (model := type_model_of(self._kb.base)) is None:
            by_case = {span: "concept" if every.phrases.shapes[span] == p.LOWER else "other" for span in groups}
            return by_case if self._kb.build.is_blank else {}
        analysis, starts, ends = state.analysis, every.starts[spans], every.ends[spans]
        last_words = [analysis.spellings[code] for code in analysis.tokens.codes[ends - 1].tolist()]
        features = as_in_any_text(use_features(self._kb.base, analysis.tokens, starts, ends, last_words))
        logits, honorifics = type_logits(model, features), honorifics_of(self._kb.build.site.language)
        for places in starts, np.maximum(starts - 1, 0):
            words = [analysis.spellings[code].lower().rstrip(".") for code in analysis.tokens.codes[places].tolist()]
            logits[[word in honorifics for word in words], PERSON] += _HONORIFIC_SAY
        is_name = ~are_ordinary(self._kb.base, analysis.tokens, starts, ends)
        sums = dict[int, Array]()
        for span, own in zip(spans[is_name].tolist(), logits[is_name], strict=True):
            if (row := self._rows[span]) != NIL_ROW and (kind := self._entity(row).type) in NAMED_TYPES:
                own[NAMED_TYPES.index(kind)] += _CANDIDATE_SAY * state.best.probabilities[span] ** 0.5
            sums[groups[span]] = sums.get(groups[span], 0) + own
        return {
            span: NAMED_TYPES[sums[leader].argmax()] if leader in sums else "concept" for span, leader in groups.items()
        }

    def _candidates(self, span: int) -> tuple[Candidate, ...]:
        """The others keep their order and proportions, below the best one's score and within what it leaves."""
        state, candidates = self._state, list[Candidate]()
        probabilities = state.candidate_scores[span].probabilities()
        best, score = state.best.probabilities[span], state.scores[span]
        scale = float(min(score / max(best, 1e-9), (1 - score) / max(1 - best, 1e-9)))
        for row in nlargest(
            min(state.options.top_k, candidates_a_span(state)), probabilities, key=probabilities.__getitem__
        ):
            each, own = self._entity(row), round(probabilities[row] * scale, 4) if candidates else self._rounded[span]
            candidates.append(
                Candidate(each.title, each.page_id, each.qid, each.url, own, each.type, each.catalogue_id)
            )
        return tuple(candidates)

    def _entity(self, row: int) -> Entity:
        if row not in self._entities:
            entity = self._kb.entity_at(self._state.known.entities, row)
            if entity.type is None and (typer := name_typer(self._kb.base)):  # one that an example made
                entity = replace(entity, type=typer([entity.title])[0])
            self._entities[row] = entity
        return self._entities[row]
