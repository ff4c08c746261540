"""What is most worth correcting in a user's texts, each with a ready rule or examples."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import combinations, tee
from typing import Any, Literal, NamedTuple

import numpy as np

from mentionary.core.options import Options
from mentionary.deciding.ordinary_words import OrdinaryWords
from mentionary.kb.entities import WEIGHT_SCALE
from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.linking.snapshot import Snapshot
from mentionary.records import Document, Entity, Link, Rule
from mentionary.sources.wikipedia.site import without_qualifier
from mentionary.text.phrases import MAX_MENTION_WORDS
from mentionary.text.spans import given_spans

TEXT_CHARACTERS = 100_000
_CONTEXT = 200
_CANDIDATES = 5
_SURE = 0.8
# A mention that nearly always gets one answer, with a fair score, is taken to be right, however often it is used.
_SETTLED_SHARE, _SETTLED_SCORE = 0.95, 0.6
_UNKNOWN_WEIGHT = 0.5  # many unknown names are rightly NIL
_ACRONYM_WEIGHT = 0.5  # other texts mean other things by one, so a correction carries less far
_ORDINARY_SHARE = 0.5
# A rule is offered for a guess that most uses have, unless nearly all of them are under the threshold.
_STEADY_SHARE, _LINKED_SHARE = 0.8, 0.1
_MIN_SPLIT_USES, _SPLIT_SHARE = 2, 0.25
_MIN_COSINE = 0.44  # of two entities' profiles


class Suggestion(NamedTuple):
    """A suggestion is one mention that is worth a look."""

    kind: Literal["split", "ordinary", "unknown", "doubtful"]
    mention: str
    uses: int
    texts: int
    answers: list[tuple[str | None, int]]  # what its uses get now, the commonest first; None is NIL
    use: dict[str, Any]  # the first, in the form of an example
    rule: Rule | None
    examples: list[dict[str, Any]]
    gain: float  # about the number of errors that it stands for


@dataclass
class _Uses:
    """The uses of one mention in all the texts."""

    texts: int = 0
    first: dict[str, Any] = field(default_factory=dict)
    # By answer: the sum of the probabilities of being wrong.
    doubts: defaultdict[str | None, float] = field(default_factory=lambda: defaultdict(float))
    spellings: Counter[str] = field(default_factory=Counter)
    answers: Counter[str | None] = field(default_factory=Counter)
    guesses: Counter[str | None] = field(default_factory=Counter)  # the best candidates, even under the threshold
    examples: dict[str, dict[str, Any]] = field(default_factory=dict)  # by their texts


def suggest(
    snapshot: Snapshot, texts: Iterable[str], options: Options, mentions: int, examples: int
) -> list[Suggestion]:
    """Returns the suggestions that are likely to mend the most errors, the best first."""
    words = OrdinaryWords(snapshot.build.site.language)
    gathered = _gather(snapshot, texts, options, examples, words)
    found = [
        _suggestion(snapshot.kb, uses, words) for key, uses in gathered.items() if key.count(" ") < MAX_MENTION_WORDS
    ]
    distinct: dict[object, Suggestion] = {}
    for each in sorted(found, key=lambda each: -each.gain):
        if each.gain <= 0 or len(distinct) == mentions:
            break
        if not _has_a_never(snapshot.kb, each.mention):
            distinct.setdefault(each.rule if each.kind == "split" else each.mention, each)
    return list(distinct.values())


def _has_a_never(kb: KnowledgeBase, mention: str) -> bool:
    """Its uses are NIL because the user says so."""
    if not kb.rules:
        return False
    analysis = kb.analyzer.analyze(mention)
    return bool(kb.rules.are_never(analysis, given_spans(kb.analyzer, analysis, [(0, len(mention))]))[0])


def _gather(
    snapshot: Snapshot, texts: Iterable[str], options: Options, examples: int, words: OrdinaryWords
) -> dict[str, _Uses]:
    gathered, key_of = defaultdict[str, _Uses](_Uses), lru_cache(1 << 16)(snapshot.kb.analyzer.mention_text)
    texts, documents = tee(texts)
    linking = options._replace(threshold=0, top_k=_CANDIDATES)
    for text, found in zip(
        texts, snapshot.link_each((Document(None, each) for each in documents), linking), strict=True
    ):
        words.read(text)
        by_mention = defaultdict(list)
        for link in found:
            by_mention[key_of(link.mention)].append(link)
        for key, links in by_mention.items():
            uses, least_sure = gathered[key], min(links, key=lambda link: link.score)
            uses.texts += 1
            uses.first = uses.first or _example(snapshot.kb, text, least_sure, options.threshold)
            for link in links:
                guess = snapshot.kb.name_for(link)
                uses.guesses[guess] += 1
                uses.answers[answer := guess if link.score >= options.threshold else None] += 1
                uses.doubts[answer] += 1 - link.score
                uses.spellings[" ".join(link.mention.split())] += 1
            if least_sure.score < _SURE and len(uses.examples) < examples:
                example = _example(snapshot.kb, text, least_sure, options.threshold)
                uses.examples.setdefault(example["text"], example)
    return gathered


def _suggestion(kb: KnowledgeBase, uses: _Uses, words: OrdinaryWords) -> Suggestion:
    ((mention, _),), ((guess, guessed),) = uses.spellings.most_common(1), uses.guesses.most_common(1)
    count, doubt, examples = uses.answers.total(), sum(uses.doubts.values()), list(uses.examples.values())
    facts, ordinary = (mention, count, uses.texts, uses.answers.most_common(), uses.first), words.share_of(mention)
    if ordinary and (not doubt or kb.overrides.get(kb.mention_key(mention))):  # a rule or examples want it
        ordinary = 0
    if ordinary > _ORDINARY_SHARE:
        # A name that is sure is likely one after all. A common word's score says only that it matches.
        false_links = (count - uses.answers[None]) * _ORDINARY_SHARE if mention.islower() else doubt - uses.doubts[None]
        return Suggestion(
            "ordinary", *facts, Rule("never", mention, exact_case=not mention.islower()), [], ordinary * false_links
        )
    weight = (1 - ordinary) * (_ACRONYM_WEIGHT if mention.isupper() else 1)
    if not any(uses.answers):
        return Suggestion("unknown", *facts, None, examples, weight * _UNKNOWN_WEIGHT * count)
    # A user's texts mostly mean one thing by a name. So a use without the usual answer is an error, whatever its score.
    usual = max(filter(None, uses.answers), key=uses.answers.__getitem__)
    errors = weight * (count - uses.answers[usual] + uses.doubts[usual])
    if (merge := _merge(kb, uses.guesses)) and uses.guesses[merge.title] >= _SPLIT_SHARE * doubt:
        return Suggestion("split", *facts, merge, [], errors)
    leans_one_way = guessed >= _STEADY_SHARE * count and uses.answers[guess] >= _LINKED_SHARE * count
    rule = Rule("always", mention, guess) if guess and leans_one_way else None
    is_settled = uses.answers[usual] >= _SETTLED_SHARE * count and 1 - doubt / count >= _SETTLED_SCORE
    return Suggestion("doubtful", *facts, rule, examples, 0 if is_settled or not examples else errors)


def _merge(kb: KnowledgeBase, guesses: Counter[str | None]) -> Rule | None:
    """Returns the rule that joins two near-identical answers of a mention, under the better known one."""
    keys = [kb.entity_key(title) for title, count in guesses.most_common(_CANDIDATES) if count >= _MIN_SPLIT_USES]
    for pair in combinations(filter(None, kb.entities(keys)), 2):
        lesser, better = sorted(pair, key=lambda each: (each.page_id is not None, each.popularity))
        if _are_near_identical(kb, lesser, better):
            return Rule("merge", title=lesser.title, into_title=better.title)
    return None


def _are_near_identical(kb: KnowledgeBase, lesser: Entity, better: Entity) -> bool:
    """Two pages are two things. A title with no page may be another's plural, its initials, or its old name."""
    if lesser.page_id:
        return False
    words_of = kb.analyzer.mention_text
    for short, long in (lesser, better), (better, lesser):
        initials = "".join(word[0] for word in long.title.split() if word[0].isupper())
        if words_of(short.title) == words_of(without_qualifier(long.title)) or short.title.replace(".", "") == initials:
            return True
    if lesser.type == better.type == "person" and lesser.title[0] != better.title[0]:  # relatives have like profiles
        return False
    entities = kb.wiki_entities(keys := np.array([kb.entity_key(each.title) for each in (lesser, better)]))
    if len(entities.keys) < len(keys):
        return False
    own, other = map(entities.profile, range(len(keys)))
    return sum(weight * other.get(term, 0) for term, weight in own.items()) >= _MIN_COSINE * WEIGHT_SCALE**2


def _example(kb: KnowledgeBase, text: str, link: Link, threshold: float) -> dict[str, Any]:
    """Returns a use as a line of examples, whose title is what the linker answers now."""
    first = text.find(" ", link.start - _CONTEXT, link.start) + 1 if link.start > _CONTEXT else 0
    first = max(first, link.start - _CONTEXT)
    end = link.end + _CONTEXT
    end = max(link.end, text.rfind(" ", link.end, end)) if end < len(text) else end
    found = {
        "mention": link.mention,
        "title": kb.name_for(link) if link.score >= threshold else None,
        "candidates": list(map(kb.name_for, link.candidates or ())),
        "score": link.score,
        "start": link.start - first,
        "end": link.end - first,
    }
    return {"links": [found], "text": text[first:end].replace("\0", " ")}
