"""In a text that marks every mention, each other phrase that could have been spotted is an example of no mention."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from mentionary.arrays import Array
from mentionary.core.batch import ASKED, Batch
from mentionary.core.options import Options, methods_of
from mentionary.io.documents import in_batches
from mentionary.io.example_files import ExampleLine
from mentionary.kb.lexicon import Lexicon, lexicon_in_any_case
from mentionary.linking.snapshot import Snapshot
from mentionary.records import Document
from mentionary.registry.rows import Example
from mentionary.spotting.link_probability import likely_phrases
from mentionary.text.phrases import MAX_MENTION_WORDS
from mentionary.updates.examples import Placed, printable

_POSSIBLE_LOGIT, _POSSIBLE_SCORE = -4.0, 0.02


def unmarked_in(
    lines: Sequence[ExampleLine], release: Snapshot, marked: Mapping[int, Sequence[Placed]]
) -> Iterator[Example]:
    """Yields the unmarked spans of some lines, given their `marked` ones by mention.

    A phrase inside a marked span is left out: it could not have been marked too.
    """
    phrases = [own[0] for own in map(marked.__getitem__, sorted(marked))]
    heads, lengths = np.array([each.head_and_length for each in phrases], np.int64).reshape(-1, 2).T
    lexicon = lexicon_in_any_case(np.array(sorted(marked), np.int64), heads, lengths.astype(np.uint8))
    waiting, options = iter(lines), Options(methods_of(release.build)[-1], threshold=_POSSIBLE_SCORE)
    for documents in in_batches(Document(None, line.labelled.text) for line in lines):
        batch = release.run(documents, options)
        starts, ends = _possible_mentions(batch, lexicon, release.kb.overrides.lexicon)
        analysis, tokens = batch.tokens.analysis, batch.tokens
        for number, (plain, origin) in enumerate(zip(tokens.plains, tokens.origins.tolist(), strict=True)):
            (place, (_, text, labels), _), own = next(waiting), tokens.documents[starts] == number
            ranges = plain.to_given(analysis.starts[starts[own]] - origin, analysis.ends[ends[own] - 1] - origin)
            for start, end in zip(*(each.tolist() for each in ranges), strict=True):
                if not any(label.start <= start and end <= label.end for label in labels):
                    mention = release.kb.mention_key(text[start:end])
                    yield Example(text, start, end, None, None, mention, printable(place), is_unmarked=True)


def _possible_mentions(batch: Batch, *of_examples: Lexicon) -> tuple[Array, Array]:
    """Returns the token ranges that might be linked, or that are spelt like a row's name or an example."""
    mentions = batch.mentions
    linked = mentions.spans.select((mentions.roles == ASKED) & mentions.is_linked)
    found = [linked[:2], *(likely_phrases(batch.tokens.analysis.tokens, each, 0)[:2] for each in of_examples)]
    if batch.name_uses:
        found.append(batch.name_uses.select(batch.name_uses.logits > _POSSIBLE_LOGIT)[:2])
    starts, ends = np.unique(np.hstack(found), axis=1)
    is_fit = (ends > starts) & (ends - starts <= MAX_MENTION_WORDS)
    return starts[is_fit], ends[is_fit]
