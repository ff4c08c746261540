"""Which mention and which entity is each of a user's examples about?"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from mentionary.arrays import Array
from mentionary.errors import MentionaryError
from mentionary.io.documents import naming
from mentionary.io.example_files import ExampleLine
from mentionary.io.labelled import Label
from mentionary.kb.entity_names import EntityNamer
from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.mention_models import correction_model
from mentionary.reading.plain_reader import PlainReader
from mentionary.records import Reference
from mentionary.registry.rows import Example
from mentionary.spotting.listed.neighbours import Neighbours
from mentionary.text.codes import SECTION, SENTENCE, SIDE_WORDS
from mentionary.text.contexts import Contexts, cut_out
from mentionary.text.phrases import MAX_MENTION_WORDS, Phrases, mention_key
from mentionary.text.spans import given_spans

# A labelled corpus has a few flaws. More spans than this that cut a word mean that the offsets are wrong.
_MAX_CUT_SHARE = 0.01


class Accepted(NamedTuple):
    """The examples that a file gives, and what was passed over."""

    examples: list[Example]
    left: int  # the number of spans of other mentions
    refused: list[str]  # a note on each span that cuts a word


class Placed(NamedTuple):
    """An example as one base sees it."""

    example: Example
    entity: int
    context: Contexts
    phrase: Phrases  # of one row
    mention_text: str
    marks: tuple[Array, Array]  # what it shows of spotting

    @property
    def head_and_length(self) -> tuple[int, int]:
        """What a lexicon needs to find its mention in a text."""
        return int(self.phrase.heads[0]), self.mention_text.count(" ") + 1

    @property
    def use(self) -> tuple[int, int]:
        """The keys of its mention and of its sentence. Of two examples that share both, only the newer can hold."""
        return int(self.phrase.mentions[0]), correction_model.sentence_keys(self.context)[0]


class ExampleReader:
    """A reader checks examples against one base, and places them in it."""

    def __init__(self, kb: KnowledgeBase) -> None:
        self._kb, self._reading = kb, PlainReader(kb)

    def accept(self, lines: Sequence[ExampleLine], mentions: set[int] | None, namer: EntityNamer) -> Accepted:
        """Returns the examples of some mentions, or of all."""
        accepted: dict[tuple[str, int, int], Example] = {}
        left, cut = 0, []
        for place, (_, text, labels), _ in lines:
            plain, ranges = self._as_read(text, labels)
            for label, (first, last) in zip(labels, ranges.tolist(), strict=True):
                start, end, words = label.start, label.end, self._kb.analyzer.mention_text(plain[first:last])
                if mentions is not None and mention_key(words) not in mentions:
                    left += 1
                    continue
                with naming(place):
                    if not words or words.count(" ") >= MAX_MENTION_WORDS:
                        raise MentionaryError(
                            f"span [{start}, {end}] is {text[start:end]!r:.80}, but a mention has 1 to "
                            f"{MAX_MENTION_WORDS} words. Check the offsets."
                        )
                    if _cuts_a_word(text, start) or _cuts_a_word(text, end):
                        cut.append(
                            f"{place}: span [{start}, {end}] is {text[start:end]!r:.80}, which cuts through a word."
                        )
                        continue
                    title, page_id, listed = _reference(label, namer)
                    example = Example(
                        text, start, end, title, page_id, mention_key(words), printable(place), None, listed
                    )
                    first = accepted.setdefault((text, start, end), example)
                    if self.entity_of(first) != self.entity_of(example):
                        raise MentionaryError(f"span [{start}, {end}] has another title in {first.source}. Keep one.")
        if len(cut) > _MAX_CUT_SHARE * len(accepted):
            raise MentionaryError(f"{cut[0]} Offsets count code points from 0, and the end is not included.")
        return Accepted(list(accepted.values()), left, [f"{each} It is left out." for each in cut])

    def entity_of(self, example: Example) -> int:
        """Returns the key of the entity that an example means in this base."""
        return self._kb.entity_key(*example.entity)

    def place(self, examples: Sequence[Example]) -> dict[int, list[Placed]]:
        """Returns some examples by mention, in the order given."""
        by_text = defaultdict(list)
        for number, example in enumerate(examples):
            by_text[example.text].append(number)
        placed: dict[int, Placed] = {}
        for text, numbers in by_text.items():
            placed.update(zip(numbers, self._place_in(text, [examples[number] for number in numbers]), strict=True))
        by_mention = defaultdict(list)
        for number in range(len(examples)):
            by_mention[int(placed[number].phrase.mentions[0])].append(placed[number])
        return dict(by_mention)

    def _place_in(self, text: str, examples: list[Example]) -> Iterator[Placed]:
        analyzer = self._kb.analyzer
        text, ranges = self._as_read(text, examples)
        analysis = analyzer.analyze(text)
        spans = given_spans(analyzer, analysis, ranges)
        terms, gaps = analysis.tokens.terms, analysis.tokens.gaps
        neighbours = Neighbours(analysis)
        for row, example in enumerate(examples):
            span = spans.select(np.array([row]))
            context = cut_out(Contexts(terms, gaps, span.starts, span.ends), SIDE_WORDS)
            mention_text = analyzer.mention_text(text[slice(*ranges[row])])
            mention, start, end = (each.item() for each in (span.phrases.mentions, span.starts, span.ends))
            marks = neighbours.shown_by(mention, start, end, not example.is_unmarked)
            yield Placed(
                example, self.entity_of(example), _without_other_uses(context), span.phrases, mention_text, marks
            )

    def _as_read(self, text: str, spans: Sequence[Label] | Sequence[Example]) -> tuple[str, Array]:
        """Returns a text as linking reads it, and where some spans are in that."""
        plain, given = self._reading.read(text), np.array([(each.start, each.end) for each in spans], np.int64)
        return plain.text, np.column_stack(plain.from_given(*given.reshape(-1, 2).T))


def _reference(label: Label, namer: EntityNamer) -> Reference:
    if label.is_only_typed:
        raise MentionaryError('a link needs a "title" or a "catalogue_id". For NIL, the title is null.')
    if label.catalogue_id:
        return namer.listed(f"{label.catalogue}:" * bool(label.catalogue) + label.catalogue_id).reference
    return Reference() if label.title is None else namer.named(label.title).reference


def _without_other_uses(context: Contexts) -> Contexts:
    """Drops the other sentences that use the same mention, since their words may be about another of its senses."""
    terms, gaps, (start,), (end,) = context
    sentences = np.cumsum(gaps >= SENTENCE)
    uses = (sliding_window_view(terms, end - start) == terms[start:end]).all(axis=1)
    is_own = (sentences >= sentences[start]) & (sentences <= sentences[end - 1])
    is_kept = is_own | ~np.isin(sentences, sentences[np.flatnonzero(uses)])
    dropped, kept_gaps = np.count_nonzero(~is_kept[:start]), gaps[is_kept]
    kept_gaps[0] = SECTION
    return Contexts(terms[is_kept], kept_gaps, context.starts - dropped, context.ends - dropped)


def _cuts_a_word(text: str, offset: int) -> bool:
    """That is the sign of offsets that are off by one. A capital starts a word of its own, as in `#visitOslo`."""
    before, after = text[offset - 1 : offset], text[offset : offset + 1]
    return (
        (before.isalpha() and after.islower())
        or (before.isupper() and after.isupper())
        or (before.isdigit() and after.isdigit())
    )


def printable(place: str) -> str:
    """Returns a place in a form that can be stored. A file's name need not be UTF-8."""
    return place.encode(errors="replace").decode()
