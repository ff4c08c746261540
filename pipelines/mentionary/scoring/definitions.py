"""An abbreviation that a text defines means what its long form does: `machine learning (ML)`."""

from dataclasses import dataclass

import numpy as np

from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.steps.mentions import Spotted
from mentionary.steps.state import LinkingState
from mentionary.text import phrases as p
from mentionary.text.abbreviations import defined_abbreviations
from mentionary.text.spans import overlap_any, token_spans
from mentionary.text.word_weights import MIN_IDF

_MOST_DEFINITIONS = 200


@dataclass(frozen=True)
class SpotDefinitions:
    """Finds the abbreviations that the text defines. In raw text, it spots their uses and their known long forms."""

    kb: KnowledgeBase

    def run(self, state: LinkingState) -> None:
        analysis = state.as_written
        # Other brackets hold a word whose letters are before it by chance.
        acronyms = [
            (short, long)
            for short, long in defined_abbreviations(analysis.text).items()
            if 2 * sum(map(str.isupper, short)) >= len(short) and short in analysis.spellings
        ][:_MOST_DEFINITIONS]
        if not acronyms:
            return
        longs = token_spans(state.analysis.tokens, *analysis.covering(*np.array([long for _, long in acronyms]).T))
        state.definitions = {
            analysis.spellings.index(short): (start, end)
            for (short, _), start, end in zip(acronyms, longs.starts.tolist(), longs.ends.tolist(), strict=True)
        }
        if state.spotted:
            longs = longs.select(
                self.kb.knows(longs.phrases.mentions) & (longs.starts >= np.append(0, longs.ends[:-1]))
            )
            is_name = longs.phrases.shapes == p.CAPITAL
            state.spot_also(Spotted.for_certain(longs)._replace(is_name=is_name))
            uses = np.flatnonzero(np.isin(analysis.tokens.codes, list(state.definitions)))
            uses = uses[~overlap_any(uses, uses + 1, *state.spans[:2])]
            state.spot_also(Spotted.for_certain(token_spans(state.analysis.tokens, uses, uses + 1)))


class AddLongForms:
    """Adds the long forms that are not among the spans."""

    def run(self, state: LinkingState) -> None:
        if state.definitions and (missing := sorted(set(state.definitions.values()) - _spans_by_range(state).keys())):
            state.spans = state.spans.followed_by(token_spans(state.analysis.tokens, *np.array(missing).T.copy()))


@dataclass(frozen=True)
class FollowDefinitions:
    """Gives an abbreviation the candidates of its long form. It keeps those of its own that fit those words."""

    kb: KnowledgeBase

    def run(self, state: LinkingState) -> None:
        if not state.definitions:
            return
        spans, by_range, codes = state.spans, _spans_by_range(state), state.as_written.tokens.codes
        terms, entities = state.analysis.tokens.terms, state.known.entities
        for span in np.flatnonzero(spans.ends - spans.starts == 1).tolist():
            if (long := state.definitions.get(codes.item(spans.starts[span]))) is None or by_range[long] == span:
                continue
            own = terms[slice(*long)]
            words = set(own[self.kb.words.idf_of(own) >= MIN_IDF].tolist())
            scores, defined = state.candidate_scores[span], state.candidate_scores[by_range[long]].probabilities()
            mixed, unclaimed = dict(defined), 1 - sum(defined.values())
            for row, probability in scores.wiki.items():
                shared = words & {*entities.title_words(row).tolist(), *entities.profile(row)}
                if 2 * len(shared) > len(words) or row in scores.listed:
                    mixed[row] = mixed.get(row, 0) + unclaimed * probability
            scores.wiki = mixed
            scores.antecedent = by_range[long] if unclaimed < 0.5 else None


def _spans_by_range(state: LinkingState) -> dict[tuple[int, int], int]:
    ranges = zip(state.spans.starts.tolist(), state.spans.ends.tolist(), strict=True)
    return {own: span for span, own in enumerate(ranges)}
