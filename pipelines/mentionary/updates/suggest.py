"""This module finds the frequent mentions that the linker is least sure of in a user's texts, to be corrected."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from mentionary.linking.snapshot import Snapshot
from mentionary.records import Document, Link
from mentionary.steps.options import Options
from mentionary.text.phrases import MAX_MENTION_WORDS

TEXT_CHARACTERS = 100_000
_CONTEXT = 200
_CANDIDATES = 5
_SURE = 0.8


@dataclass
class Doubt:
    """A doubt gathers one mention's unsure uses. The mention counts once a text, by its least sure use there."""

    texts: int = 0
    total: float = 0  # of the probabilities of being wrong
    examples: list[dict[str, Any]] = field(default_factory=list)


def suggest(snapshot: Snapshot, texts: Iterable[str], options: Options, mentions: int, examples: int) -> list[Doubt]:
    """Returns the mentions with the most doubt, each with a few of its uses."""
    doubts, key_of = defaultdict[str, Doubt](Doubt), lru_cache(1 << 16)(snapshot.kb.analyzer.mention_text)
    for text in texts:
        links = snapshot.link(Document(None, text), options._replace(threshold=0, top_k=_CANDIDATES))
        least_sure = {key_of(link.mention): link for link in sorted(links, key=lambda link: -link.score)}
        for key, link in least_sure.items():
            doubt = doubts[key]
            doubt.texts, doubt.total = doubt.texts + 1, doubt.total + max(0, _SURE - link.score)
            if link.score < _SURE and len(doubt.examples) < examples and key.count(" ") < MAX_MENTION_WORDS:
                example = _example(text, link, options.threshold)
                if all(each["text"] != example["text"] for each in doubt.examples):
                    doubt.examples.append(example)
    return sorted((each for each in doubts.values() if each.examples), key=lambda each: -each.total)[:mentions]


def _example(text: str, link: Link, threshold: float) -> dict[str, Any]:
    """Returns a use as a line of examples, whose title is what the linker answers now."""
    first = text.find(" ", link.start - _CONTEXT, link.start) + 1 if link.start > _CONTEXT else 0
    first = max(first, link.start - _CONTEXT)
    end = link.end + _CONTEXT
    end = max(link.end, text.rfind(" ", link.end, end)) if end < len(text) else end
    found = {
        "mention": link.mention,
        "title": link.title if link.score >= threshold else None,
        "candidates": [candidate.title for candidate in link.candidates or ()],
        "score": link.score,
        "start": link.start - first,
        "end": link.end - first,
    }
    return {"links": [found], "text": text[first:end].replace("\0", " ")}
