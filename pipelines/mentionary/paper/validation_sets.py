"""First paper, section 5.2: a scrambled set samples and shuffles each context's words, and may add noise."""

import numpy as np

from mentionary.arrays import Array
from mentionary.paper.kernels import similarity_loops
from mentionary.text.codes import SIDE_WORDS
from mentionary.text.contexts import Contexts, windows

# The share of a context's words that is kept, and the noise that is added. F trains the pruners.
SETS = {"B": (0.8, 0.2), "C": (0.6, 0.0), "D": (0.4, 0.0), "E": (0.2, 0.0), "F": (0.8, 0.0)}


def seeded(seed: int) -> np.random.BitGenerator:
    """Returns a generator that is seeded as `RandomState` is. NumPy keeps that stream the same in every version."""
    generator = np.random.MT19937(0)
    generator.state = np.random.RandomState(seed & 0x7FFFFFFF).get_state(legacy=False)  # type: ignore[assignment]
    return generator


def scrambled(contexts: Contexts, name: str, vocabulary: Array, seed: int) -> Contexts:
    """Returns some contexts as the named set has them. Noise is drawn from the vocabulary."""
    (kept, noise), (lefts, rights) = SETS[name], windows(*contexts[1:], SIDE_WORDS)
    size, generator = int((rights - lefts).sum() * (1 + noise)) + len(lefts), seeded(seed)
    return Contexts(*similarity_loops.scramble(contexts, kept, noise, vocabulary.copy(), size, generator))
