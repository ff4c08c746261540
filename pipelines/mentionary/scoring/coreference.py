"""Short forms of names take after the longer names in the same text: `Nardelli` after `Bob Nardelli`.

The rules are set by hand, since editors hardly ever link a short form of a name that they have already linked.
"""

from bisect import bisect
from collections import defaultdict
from math import sqrt
from typing import NamedTuple

import numpy as np

from mentionary.arrays import Array, find, find_all, offsets_of
from mentionary.candidates.look_up_forms import Spans
from mentionary.kb.entities import look_like_people
from mentionary.linking.snapshot import Known, Snapshot
from mentionary.steps.candidate_scores import Belief, Chances
from mentionary.tables import items_of
from mentionary.text import phrases as p
from mentionary.text.analyzer import ALL_CAPITALS, CAPITALISED, CASE, LOWER_CASE, Analysis, Tokens
from mentionary.text.tokenizer import OPEN
from mentionary.text.word_weights import MIN_IDF, number_terms

_MAX_NAME_WORDS = 8
_SURNAME_ODDS, _GIVEN_NAME_ODDS = 50.0, 8.0
_TITLED_SHARE = 0.8
_ACRONYM_SHARE = 0.9
_NAMESAKE_BOOST = 8.0
_UNCLAIMED_SHARE = 0.6
_MIN_GUESS = 0.1

ShortForm = tuple[int, ...] | str  # words, or an acronym's letters


class _Name(NamedTuple):
    start: int
    span: int
    is_start: bool  # whether the short form is how the name starts


def resolve(snapshot: Snapshot, known: Known, analysis: Analysis, whole: Spans, beliefs: list[Belief]) -> None:
    """Longer names go first, so that a chain of ever shorter forms agrees."""
    tokens, lengths = analysis.tokens, whole.ends - whole.starts
    rows = np.flatnonzero((lengths > 0) & (lengths <= _MAX_NAME_WORDS) & (whole.phrases.shapes != p.LOWER))
    rows = rows[_may_corefer(analysis, whole.starts[rows], whole.ends[rows])]
    if len(rows) < 2:
        return
    starts, ends, is_unknown = whole.starts[rows], whole.ends[rows], ~snapshot.knows(whole.phrases.mentions[rows])
    is_new_person = is_unknown & look_like_people(tokens, starts, ends, snapshot.words.given_names)
    # `Mr Brown` is as long as `Gordon Brown`, but has to come after it.
    ranks = 2 * (ends - starts) - (is_unknown & ~is_new_person)
    order = np.lexsort((starts, -ranks))
    terms, cases, opens_tail = tokens.terms.tolist(), tokens.cases.tolist(), _tail_starts(snapshot, tokens).tolist()
    names: dict[tuple[ShortForm, bool], list[_Name]] = defaultdict(list)
    found: dict[tuple[ShortForm, bool], list[_Name]] = defaultdict(list)
    last_rank, columns = 0, (rows, starts, ends, ranks, is_unknown, is_new_person)
    for span, start, end, rank, is_new, is_person in zip(*(each[order].tolist() for each in columns), strict=True):
        if rank != last_rank:
            last_rank = rank
            for key, more in found.items():
                names[key] = sorted(names[key] + more)
            found.clear()
        belief, words, length = beliefs[span], tuple(terms[start:end]), end - start
        letters = _acronym_at(analysis, start) if length == 1 else ""
        head = next((at - start for at in range(start + 1, end) if opens_tail[at]), length)
        # `Roald Dahl` is a whole name, even after `Roald Dahl Plass`.
        if (length == 1 or is_new) and (person := _nearest(names.get((words, True)), start)):
            mention, odds = int(whole.phrases.mentions[span]), _GIVEN_NAME_ODDS if person.is_start else _SURNAME_ODDS
            _blend(belief, person.span, beliefs, _person_share(known, mention, beliefs[person.span].chances(), odds))
        elif spelt_out := _nearest(names.get((letters, False)), start):
            share = _ACRONYM_SHARE * sum(beliefs[spelt_out.span].chances().values()) ** 0.5
            _blend(belief, spelt_out.span, beliefs, share)
        elif namesake := _nearest(names.get((words, False)), start):
            _lean(belief, namesake.span, beliefs)
        elif (
            is_new
            and not is_person
            and head == length == 2
            and (titled := _nearest(names.get((words[1:], True)), start))
        ):
            _blend(belief, titled.span, beliefs, _TITLED_SHARE)
            continue
        if length > 1 and cases[start] != LOWER_CASE:
            chances = belief.chances()
            best = max(chances, key=chances.__getitem__, default=-1)
            is_known = best >= 0 and (not is_new or chances[best] > _MIN_GUESS)
            is_person = is_person or bool(is_known and known.entities["is_person"][best])
            # What only looks like a person may be "Victoria Station", and then "Victoria" is something else.
            # And "Senator Kennedy" does not make "Senator" his name.
            has_starts = is_known and (not is_person or words[0] in items_of(known.entities, "words", best))
            for cut in range(1, length if is_person or is_known else 0):
                if cut < head:
                    found[words[cut:], is_person].append(_Name(start, span, False))
                if has_starts:
                    found[words[:cut], is_person].append(_Name(start, span, True))
            if is_known and len(initials := _initials_of(analysis, start, end)) > 1:
                found[initials, False].append(_Name(start, span, False))


def _may_corefer(analysis: Analysis, starts: Array, ends: Array) -> Array:
    """Most names have at neither end a word that is at an end of another, and have no acronym in the text."""
    tokens, is_word = analysis.tokens, ends - starts == 1
    words = number_terms(tokens.terms[np.append(starts, ends - 1)])[0]
    names_with = np.bincount(words, np.append(np.ones(len(starts)), ~is_word))
    is_acronym = is_word & (tokens.cases[starts] == ALL_CAPITALS)
    shares_a_word = (names_with[words] > 1).reshape(2, -1).any(axis=0)
    return shares_a_word | is_acronym | are_spelt_out(analysis, starts, ends, starts[is_word])


def are_spelt_out(analysis: Analysis, starts: Array, ends: Array, words: Array) -> Array:
    """Whether each name has the initials of an acronym among the tokens `words`."""
    cases, is_found = analysis.tokens.cases, np.zeros(len(starts), bool)
    if acronyms := {_acronym_at(analysis, token) for token in words[cases[words] == ALL_CAPITALS].tolist()}:
        capitals = offsets_of(cases == CAPITALISED)
        lengths = set(map(len, acronyms))
        for name, length in enumerate((capitals[ends] - capitals[starts]).tolist()):
            if length in lengths:
                is_found[name] = _initials_of(analysis, starts[name], ends[name]) in acronyms
    return is_found


def as_full_names(snapshot: Snapshot, tokens: Tokens, spans: Spans) -> Spans:
    """The spans, with each word of a person's name standing for the whole name. All are the base's own phrases."""
    dictionary, entities, terms = snapshot.dictionary, snapshot.entities, tokens.terms.tolist()
    usual = dictionary["senses"][dictionary["senses_offsets"][find_all(dictionary["key"], spans.phrases.mentions)]]
    lengths, sources = spans.ends - spans.starts, np.arange(len(usual))
    people = np.flatnonzero(entities["is_person"][find_all(entities["key"], usual)] & (lengths > 1))
    names = {term: span for span in people for term in terms[spans.starts[span] : spans.ends[span]]}
    for span in np.flatnonzero(lengths == 1):
        sources[span] = names.get(terms[spans.starts[span]], span)
    return spans._replace(phrases=spans.select(sources).phrases)


def _acronym_at(analysis: Analysis, token: int) -> str:
    """Empty unless the word is all in capitals."""
    code = analysis.tokens.codes[token]
    return analysis.spellings[code].replace(".", "") if analysis.tokens.vocabulary[code, CASE] == ALL_CAPITALS else ""


def _initials_of(analysis: Analysis, start: int, end: int) -> str:
    codes, vocabulary = analysis.tokens.codes[start:end].tolist(), analysis.tokens.vocabulary
    return "".join(analysis.spellings[code][0] for code in codes if vocabulary[code, CASE] == CAPITALISED)


def _tail_starts(snapshot: Snapshot, tokens: Tokens) -> Array:
    """What follows a comma or a word like `of` names something else: `Dallas, Texas`, `Henry I of England`."""
    idf = snapshot.words.idf[tokens.terms & (len(snapshot.words.idf) - 1)]
    return (tokens.gaps != OPEN) | np.roll((tokens.cases == LOWER_CASE) & (idf < MIN_IDF), 1)


def _nearest(names: list[_Name] | None, start: int) -> _Name | None:
    """The last one before, or else the first one after."""
    return names[max(0, bisect(names, start, key=lambda name: name.start) - 1)] if names else None


def _person_share(known: Known, mention: int, person: Chances, odds: float) -> float:
    """`Nardelli` is nearly sure to be the person. `France`, after `Anatole France`, is not."""
    entry = find(known.entries["key"], mention)
    if entry < 0:
        return 1.0
    rows = find_all(known.entities["key"], items_of(known.entries, "senses", entry)[:1])
    is_other = len(rows) and not known.entities["is_person"][rows[0]] and person.get(int(rows[0]), 0) < 0.1
    odds /= 1 + (sqrt(items_of(known.entries, "senses.votes", entry)[0]) if is_other else 0)
    return odds / (1 + odds)


def _blend(belief: Belief, antecedent: int, beliefs: list[Belief], share: float) -> None:
    mixed = {row: (1 - share) * chance for row, chance in belief.wiki.items()}
    for row, chance in beliefs[antecedent].chances().items():
        mixed[row] = mixed.get(row, 0) + share * chance
    belief.wiki, belief.antecedent = mixed, antecedent if share > 0.5 else None


def _lean(belief: Belief, antecedent: int, beliefs: list[Belief]) -> None:
    """`Red Sox` is likely the `Boston Red Sox`, but `New York` is not the `New York Times`: its own senses decide."""
    if not (longer := beliefs[antecedent].chances()):
        return
    best, before = max(longer, key=longer.__getitem__), max(belief.wiki, key=belief.wiki.__getitem__, default=None)
    own, unclaimed = belief.wiki.get(best, 0), 1 - sum(belief.wiki.values())
    gain = longer[best] * (_NAMESAKE_BOOST - 1) * own
    mixed = belief.wiki | {best: own + gain + longer[best] * _UNCLAIMED_SHARE * unclaimed}
    belief.wiki = {row: chance / (1 + gain) for row, chance in mixed.items()}
    if before != best == max(mixed, key=mixed.__getitem__):
        belief.antecedent = antecedent
