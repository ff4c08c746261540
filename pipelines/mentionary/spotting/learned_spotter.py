"""The spotter's model says how likely an editor would be to link each proposal, and the best of those are kept."""

from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mentionary.arrays import Array, find_all
from mentionary.artefacts.artefact import Artefact, Base
from mentionary.artefacts.basis import WORD_WEIGHTS
from mentionary.kb.base_segment import BaseSegment
from mentionary.learning.mlp import MLP
from mentionary.learning.probabilities import sigmoid
from mentionary.spotting.kernels import proposal_loops
from mentionary.spotting.link_probability import WikiPhrases, wiki_phrases
from mentionary.spotting.names import Found
from mentionary.spotting.overlaps import best_apart
from mentionary.spotting.proposal_features import FEATURES, Proposals
from mentionary.spotting.word_statistics import MAX_SUFFIXES, WORD_STATISTICS
from mentionary.storage.packs import read_pack
from mentionary.tables import Table
from mentionary.text.analyzer import Tokens
from mentionary.text.codes import SENTENCE

_CHUNK_WORDS = 1 << 14


class SpotterModel(NamedTuple):
    """Two MLPs. Editors leave many names unlinked, so bounds are learnt apart, from just the places with a link."""

    linked: MLP  # whether an editor would link it
    bounded: MLP  # whether a link there has these bounds

    def arrays(self) -> Table:
        """Returns the weights by their stored names."""
        return {
            f"{name}.{part}": values for name, each in self._asdict().items() for part, values in each._asdict().items()
        }


def _load(path: Path) -> SpotterModel | None:
    """Returns None if the wiki was too small to learn a model."""
    if not (stored := read_pack(path)):
        return None
    return SpotterModel(*(MLP(*(stored[f"{name}.{part}"] for part in MLP._fields)) for name in SpotterModel._fields))


SPOTTER_MODEL = Artefact("train-mentions", lambda build: build.basis / "spotter.pack", _load, lambda _: None)


def proposals_in(base: Base, tokens: Tokens, known: WikiPhrases) -> tuple[Proposals, Array, Array]:
    """Returns the phrases that may be mentions, the statistics of each token, and the features by proposal."""
    statistics, lexicon, cases = base[WORD_STATISTICS].of_tokens(tokens), known.lexicon, tokens.cases
    found = Proposals(
        *proposal_loops.propose(tokens, cases, statistics, lexicon.probabilities, known.offsets, known.rows)
    )
    is_given_name = find_all(base[WORD_WEIGHTS].given_names, tokens.terms) >= 0
    x = np.zeros((len(found.starts), FEATURES), np.float32)
    proposal_loops.add_known(x, found.rows, found.shapes, lexicon, known.aliases)
    proposal_loops.add_words(x, found, tokens.gaps, cases, statistics, is_given_name)
    proposal_loops.add_rivals(x, found.starts, found.ends)
    return found, statistics, x


def find_mentions(wiki: BaseSegment, model: SpotterModel, tokens: Tokens, is_one_text: bool) -> Found:
    """Returns the mentions of some texts. A long one, which is always alone, is taken some sentences at a time."""
    size, parts = len(tokens.codes), []
    if size <= _CHUNK_WORDS or not is_one_text:
        return _find(wiki, model, tokens)
    cuts = [
        cut + int(np.argmax(tokens.gaps[cut : cut + _CHUNK_WORDS // 2] >= SENTENCE))
        for cut in range(0, size, _CHUNK_WORDS)
    ]
    for first, end in pairwise([*cuts, size]):
        part = _find(wiki, model, tokens.part(slice(first, end))[0])
        parts.append(part._replace(starts=part.starts + first, ends=part.ends + first))
    return Found(*map(np.concatenate, zip(*parts, strict=True)))


def _find(wiki: BaseSegment, model: SpotterModel, tokens: Tokens) -> Found:
    known = wiki_phrases(wiki, tokens)
    (found, statistics, features), cases = proposals_in(wiki.base, tokens, known), tokens.cases
    linked, bounded = sigmoid(model.linked.logits(features)), sigmoid(model.bounded.logits(features))
    eligible = proposal_loops.eligible(found, cases, statistics, linked, bounded)
    chosen, shares = best_apart(found.starts, found.ends, eligible)
    starts, ends, shapes, are_proper = proposal_loops.describe_chosen(
        found, chosen, cases, statistics, known.lexicon.is_proper
    )
    mentions = Found(starts, ends, shapes, are_proper, linked[chosen], shares)
    is_suffix = proposal_loops.suffix_marks(tokens.gaps, cases, statistics)
    return mentions if is_suffix is None else _with_suffixes(mentions, is_suffix)


def _with_suffixes(found: Found, is_suffix: Array) -> Found:
    """Editors often leave `Inc` out of a link, but it is part of the name, and no name by itself."""
    found = found.select(~(is_suffix[found.starts] & is_suffix[found.ends - 1] & (found.ends - found.starts > 1)))
    following = np.append(found.starts[1:], len(is_suffix) - 1)
    for _ in range(MAX_SUFFIXES):
        found.ends[found.are_proper & is_suffix[found.ends] & (found.ends < following[: len(found.ends)])] += 1
    return found
