"""First paper, section 5.2: a scrambled set samples and shuffles each context's words, and may add noise."""

import numpy as np

from mentionary.arrays import Array, compiled
from mentionary.text.contexts import SIDE_WORDS, Contexts, windows
from mentionary.text.tokenizer import OPEN, SECTION

# The share of a context's words that is kept, and the noise that is added. F trains the pruners.
SETS = {"B": (0.8, 0.2), "C": (0.6, 0.0), "D": (0.4, 0.0), "E": (0.2, 0.0), "F": (0.8, 0.0)}


def scrambled(contexts: Contexts, name: str, vocabulary: Array, seed: int) -> Contexts:
    """Returns some contexts as the named set has them. Noise is drawn from the vocabulary."""
    return _scramble(contexts, *SETS[name], vocabulary, seed & 0x7FFFFFFF)


@compiled
def _scramble(contexts: Contexts, kept: float, noise: float, vocabulary: Array, seed: int) -> Contexts:
    """The mention stays, in the middle."""
    np.random.seed(seed)
    lefts, rights = windows(contexts.gaps, contexts.starts, contexts.ends, SIDE_WORDS)
    size, position, pool = int((rights - lefts).sum() * (1 + noise)) + len(lefts), 0, vocabulary.copy()
    new = Contexts(np.empty(size, np.uint32), np.full(size, OPEN, np.uint8), lefts.copy(), lefts.copy())
    for use, (start, end) in enumerate(zip(contexts.starts, contexts.ends)):  # noqa: B905
        own = np.concatenate((contexts.terms[lefts[use] : start], contexts.terms[end : rights[use]]))
        words = np.concatenate((_draw(own, round(kept * len(own))), _draw(pool, round(noise * len(own)))))
        _draw(words, len(words))
        context = np.concatenate((words[: len(words) // 2], contexts.terms[start:end], words[len(words) // 2 :]))
        new.terms[position : position + len(context)], new.gaps[position] = context, SECTION
        new.starts[use] = position + len(words) // 2
        new.ends[use] = new.starts[use] + end - start
        position += len(context)
    return Contexts(new.terms[:position], new.gaps[:position], new.starts, new.ends)


@compiled
def _draw(words: Array, count: int) -> Array:
    """Draws words without replacement, by shuffling the front in place."""
    for place in range(min(count, len(words))):
        other = np.random.randint(place, len(words))
        words[place], words[other] = words[other], words[place]
    return words[:count]
