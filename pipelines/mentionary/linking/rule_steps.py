"""These steps apply a user's rules. A release with no rules has none of them."""

from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from mentionary.arrays import find_all, pick
from mentionary.kb.entities import NIL_KEY
from mentionary.kb.rule_table import Rules
from mentionary.spotting import link_probability
from mentionary.spotting.lexicon import Lexicon, extend_reach, new_reach
from mentionary.steps.candidate_scores import NIL_ROW, Probabilities
from mentionary.steps.mentions import Spotted
from mentionary.steps.state import LinkingState
from mentionary.text import phrases as p
from mentionary.text.analyzer import Analysis
from mentionary.text.spans import Spans, token_spans

_CERTAIN = 255  # a link probability of 1, as a byte


class SpotRuledPhrases:
    """Spots each phrase that has a rule, unless it lies inside a longer name.

    A `never` of several words is spotted too, so that its parts are not linked in its place.
    """

    def __init__(self, rules: Rules) -> None:
        self._rules, table = rules, rules.table
        probabilities = np.full((len(table.mentions), p.SHAPES), _CERTAIN, np.uint8)
        probabilities[~table.is_punctuated, p.PUNCTUATED] = 0
        extend_reach(reach := new_reach(len(table.mentions)), table.heads, table.lengths)
        self._lexicon = Lexicon(table.mentions, probabilities, np.ones(len(table.mentions), bool), reach)
        self._no_lexicon = Lexicon(table.mentions[:0], probabilities[:0], np.ones(0, bool), reach)

    def run(self, state: LinkingState) -> None:
        if state.spotted:
            state.spot_also(self._ruled(state))

    def _ruled(self, state: LinkingState) -> Spotted:
        tokens = state.analysis.tokens
        spans = token_spans(tokens, *link_probability.spot(tokens, self._lexicon, self._no_lexicon, _CERTAIN)[:2])
        answers = _phrase_rules(self._rules, state.as_written, spans)
        rows = [
            span for span, (_, key) in answers.items() if key != NIL_KEY or spans.ends[span] - spans.starts[span] > 1
        ]
        is_name = np.array(
            [answers[span][1] != NIL_KEY or spans.phrases.shapes[span] == p.CAPITAL for span in rows], bool
        )
        return Spotted(spans.select(np.array(rows, np.int64)), is_name, np.ones(len(rows)), np.ones(len(rows)))


@dataclass(frozen=True)
class ApplyPhraseRules:
    """Settles each span that has an `always` or a `never`, unless an example in its own sentence has.

    A span that is looked up without a suffix, as `Acme Inc` is, has the rules of what is left. One that lost telling
    words has only the `never` of that part.
    """

    rules: Rules

    def run(self, state: LinkingState) -> None:
        is_cut, of_parts = state.forms.is_cut, _phrase_rules(self.rules, state.as_written, state.forms.spans)
        found = {span: each for span, each in of_parts.items() if each[1] == NIL_KEY or not is_cut[span]}
        for span, (rule, key) in (found | _phrase_rules(self.rules, state.as_written, state.spans)).items():
            if not state.candidate_scores[span].is_settled:
                state.candidate_scores[span].settle(state.known.entities.row_of(key), 1.0, rule)


@dataclass(frozen=True)
class BlockAndPool:
    """Takes blocked candidates out, and pools the probabilities of merged ones on the likeliest of them.

    That one keeps its own row until `NameRules`, so that calibration sees the counts behind it.
    """

    rules: Rules

    def run(self, state: LinkingState) -> None:
        if not (ruled := _entity_rules(self.rules, state)):
            return
        for scores in state.candidate_scores:
            if ruled.keys().isdisjoint(chain(scores.wiki, scores.taught or ())):
                continue
            mixed = scores.probabilities()
            best = max(mixed, key=mixed.__getitem__, default=NIL_ROW)
            if best in ruled and ruled[best][1] == NIL_ROW:
                scores.rule = ruled[best][0]
            leaders: dict[int, int] = {}
            for row in sorted(mixed, key=mixed.__getitem__, reverse=True):
                leaders.setdefault(ruled[row][1] if row in ruled else row, row)
            scores.wiki, blocked = _pooled(scores.wiki, ruled, leaders)
            # The others keep their odds against each other, and against none of them being right.
            scores.wiki = {row: min(1.0, value / max(1 - blocked, 1e-9)) for row, value in scores.wiki.items()}
            scores.taught = scores.taught and _pooled(scores.taught, ruled, leaders)[0]


@dataclass(frozen=True)
class NameRules:
    """Puts each merged entity's replacement in its place, and names the rules in the explanations."""

    rules: Rules

    def run(self, state: LinkingState) -> None:
        ruled, rows = _entity_rules(self.rules, state), state.best.rows
        for span, scores in enumerate(state.candidate_scores if ruled or state.explanations else ()):
            rule, row = ruled.get(rows[span], (scores.rule, rows[span]))
            if not ruled.keys().isdisjoint(chain(scores.wiki, scores.taught or ())):
                scores.wiki, scores.taught = (
                    _pooled(scores.wiki, ruled, {})[0],
                    scores.taught and _pooled(scores.taught, ruled, {})[0],
                )
            rows[span] = row
            if rule is not None and (why := state.explanations.get(span)):
                title = None if row == NIL_ROW else state.known.entities.title(row)
                state.explanations[span] = replace(why, title=title, rule=self.rules.table.description(rule))


def _phrase_rules(rules: Rules, analysis: Analysis, spans: Spans) -> dict[int, tuple[int, int]]:
    """Returns the rule and its answer's key, by span."""
    rows = find_all(rules.table.mentions, spans.phrases.mentions)
    return {
        span: found
        for span in np.flatnonzero(rows >= 0).tolist()
        if (found := rules.phrase_rule(rows[span], analysis, spans.starts[span], spans.ends[span]))
    }


def _entity_rules(rules: Rules, state: LinkingState) -> dict[int, tuple[int, int]]:
    """Returns the rule and the replacement's row, or NIL_ROW, by the row of each blocked or merged candidate."""
    table, entities = rules.table, state.known.entities
    if not len(table.entities):
        return {}
    rows = np.fromiter(
        chain.from_iterable(chain(each.wiki, each.taught or ()) for each in state.candidate_scores), np.int64
    )
    places = find_all(table.entities, pick(entities.keys, rows, NIL_KEY))
    rows, places = rows[places >= 0], places[places >= 0]
    found = zip(table.entity_rules[places].tolist(), entities.rows_of(table.replacements[places]).tolist(), strict=True)
    return dict(zip(rows.tolist(), found, strict=True))


def _pooled(
    probabilities: Probabilities, ruled: dict[int, tuple[int, int]], leaders: dict[int, int]
) -> tuple[Probabilities, float]:
    """Returns the sum for each replacement, under its leader's row if it has one, and the sum of the blocked."""
    pooled, blocked = defaultdict[int, float](float), 0.0
    for row, probability in probabilities.items():
        replacement = ruled[row][1] if row in ruled else row
        if row in ruled and replacement == NIL_ROW:
            blocked += probability
        else:
            pooled[row if row == NIL_ROW else leaders.get(replacement, replacement)] += probability
    return dict(pooled), blocked
