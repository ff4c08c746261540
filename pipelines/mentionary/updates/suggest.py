"""What is most worth correcting in a user's texts, each with a ready rule or examples."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import combinations, tee
from typing import Any, Literal, NamedTuple

import numpy as np

from mentionary.core.options import Options
from mentionary.kb.entities import WEIGHT_SCALE
from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.linking.snapshot import Snapshot
from mentionary.records import Document, Entity, Link, Rule
from mentionary.sources.wikipedia.site import without_qualifier
from mentionary.text.phrases import MAX_MENTION_WORDS

TEXT_CHARACTERS = 100_000
_CONTEXT = 200
_CANDIDATES = 5
_SURE = 0.8
# A mention that nearly always gets one answer, with a fair score, is taken to be right, however often it is used.
_SETTLED_SHARE, _SETTLED_SCORE = 0.95, 0.6
_UNKNOWN_WEIGHT = 0.5  # many unknown names are rightly NIL
_STEADY_SHARE = 0.8
_MIN_SPLIT_USES, _SPLIT_SHARE = 2, 0.25
_MIN_COSINE = 0.44  # of two entities' profiles


class Suggestion(NamedTuple):
    """A suggestion is one mention that is worth a look."""

    kind: Literal["split", "unknown", "doubtful"]
    mention: str
    uses: int
    texts: int
    answers: list[tuple[str | None, int]]  # what its uses get now, the commonest first; None is NIL
    rule: Rule | None
    examples: list[dict[str, Any]]
    gain: float  # about the number of errors that it stands for


@dataclass
class _Uses:
    """The uses of one mention in all the texts."""

    texts: int = 0
    doubt: float = 0  # the sum of their probabilities of being wrong
    spellings: Counter[str] = field(default_factory=Counter)
    answers: Counter[str | None] = field(default_factory=Counter)
    guesses: Counter[str | None] = field(default_factory=Counter)  # the best candidates, even under the threshold
    examples: dict[str, dict[str, Any]] = field(default_factory=dict)  # by their texts


def suggest(
    snapshot: Snapshot, texts: Iterable[str], options: Options, mentions: int, examples: int
) -> list[Suggestion]:
    """Returns the suggestions that are likely to mend the most errors, the best first."""
    gathered = _gather(snapshot, texts, options, examples)
    found = [_suggestion(snapshot.kb, uses) for key, uses in gathered.items() if key.count(" ") < MAX_MENTION_WORDS]
    distinct: dict[object, Suggestion] = {}
    for each in sorted(found, key=lambda each: -each.gain):
        if each.gain > 0:
            distinct.setdefault(each.rule if each.kind == "split" else each.mention, each)
    return list(distinct.values())[:mentions]


def _gather(snapshot: Snapshot, texts: Iterable[str], options: Options, examples: int) -> dict[str, _Uses]:
    gathered, key_of = defaultdict[str, _Uses](_Uses), lru_cache(1 << 16)(snapshot.kb.analyzer.mention_text)
    texts, documents = tee(texts)
    linking = options._replace(threshold=0, top_k=_CANDIDATES)
    for text, found in zip(
        texts, snapshot.link_each((Document(None, each) for each in documents), linking), strict=True
    ):
        by_mention = defaultdict(list)
        for link in found:
            by_mention[key_of(link.mention)].append(link)
        for key, links in by_mention.items():
            uses, least_sure = gathered[key], min(links, key=lambda link: link.score)
            uses.texts += 1
            uses.doubt += sum(1 - link.score for link in links)
            uses.spellings.update(" ".join(link.mention.split()) for link in links)
            uses.answers.update(
                (link.catalogue_id or link.title) if link.score >= options.threshold else None for link in links
            )
            uses.guesses.update(link.catalogue_id or link.title for link in links)
            if least_sure.score < _SURE and len(uses.examples) < examples:
                example = _example(text, least_sure, options.threshold)
                uses.examples.setdefault(example["text"], example)
    return gathered


def _suggestion(kb: KnowledgeBase, uses: _Uses) -> Suggestion:
    ((mention, _),), ((guess, guessed),) = uses.spellings.most_common(1), uses.guesses.most_common(1)
    facts = mention, uses.answers.total(), uses.texts, uses.answers.most_common()
    if (merge := _merge(kb, uses.guesses)) and (moved := uses.guesses[merge.title]) >= _SPLIT_SHARE * uses.doubt:
        return Suggestion("split", *facts, merge, [], max(moved, uses.doubt))
    is_steady = guess is not None and uses.answers[guess] and guessed >= _STEADY_SHARE * uses.guesses.total()
    rule = Rule("always", mention, guess) if is_steady else None
    examples, count = list(uses.examples.values()), uses.answers.total()
    if not any(uses.answers):
        return Suggestion("unknown", *facts, None, examples, _UNKNOWN_WEIGHT * uses.doubt)
    is_settled = uses.answers[guess] >= _SETTLED_SHARE * count and 1 - uses.doubt / count >= _SETTLED_SCORE
    return Suggestion("doubtful", *facts, rule, examples, 0 if is_settled or not examples else uses.doubt)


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
    entities = kb.wiki_entities(keys := np.array([kb.entity_key(each.title) for each in (lesser, better)]))
    if len(entities.keys) < len(keys):
        return False
    own, other = map(entities.profile, range(len(keys)))
    return sum(weight * other.get(term, 0) for term, weight in own.items()) >= _MIN_COSINE * WEIGHT_SCALE**2


def _example(text: str, link: Link, threshold: float) -> dict[str, Any]:
    """Returns a use as a line of examples, whose title is what the linker answers now."""
    first = text.find(" ", link.start - _CONTEXT, link.start) + 1 if link.start > _CONTEXT else 0
    first = max(first, link.start - _CONTEXT)
    end = link.end + _CONTEXT
    end = max(link.end, text.rfind(" ", link.end, end)) if end < len(text) else end
    found = {
        "mention": link.mention,
        "title": (link.catalogue_id or link.title) if link.score >= threshold else None,
        "candidates": [candidate.catalogue_id or candidate.title for candidate in link.candidates or ()],
        "score": link.score,
        "start": link.start - first,
        "end": link.end - first,
    }
    return {"links": [found], "text": text[first:end].replace("\0", " ")}
