"""The document model sees the mentions of a passage in groups, each mention with a few candidates in slots."""

from typing import NamedTuple

from mentionary.arrays import Array

GROUP_SIZE = 64
CONSIDERED, BY_PROBABILITY, BY_CONTEXT = 30, 4, 3
WIDTH = BY_PROBABILITY + BY_CONTEXT
PHRASE_WORDS = 3
SUPPORTERS = 3  # of a candidate, in an explanation
MIN_PRIOR = 1e-3  # to the network

# How the other mentions of a group support a candidate, through the link graph.
JOINED, SURPRISE, IMPLIES, IMPLIED, CLOSENESS, CLOSEST, NEAR_JOINED, NEAR_CLOSENESS, SAME = range(9)
SUPPORTS = SAME + 1
# The reranker's signals. The last two are the network's.
LOGIT, PROBABILITY, PRIOR, POPULARITY, GRAPH_PROBABILITY, GRAPH_LOSS, CONTEXT_FIT, ENTITY_FIT, FIRST_SUPPORT = range(9)
SIGNALS = FIRST_SUPPORT + SUPPORTS + 2
# Its features: a bias and the number of other mentions; each signal; each less its mean over the use's candidates.
FIRST_SIGNAL, FIRST_LEAD = 2, 2 + SIGNALS
FEATURES = FIRST_LEAD + SIGNALS


class GroupedUses(NamedTuple):
    """Uses in the order of the text. Slots go likeliest first; empty ones have probability 0."""

    mentions: Array
    positions: Array
    entities: Array  # by use and slot: its number in the link graph, or -1
    probabilities: Array
    priors: Array  # the paper's p_wiki
    window: Array  # rows of the word vectors, or -1
    phrase: Array  # the same, for the words just before, in and just after the mention

    def select(self, rows: Array | slice) -> "GroupedUses":
        """Returns some of the uses."""
        return GroupedUses(*(column[rows] for column in self))


class GraphEvidence(NamedTuple):
    """What the link graph says within each group. The first two are by use, and the rest by use and slot."""

    sizes: Array  # the number of filled slots
    votes: Array  # a mention has one vote in its group, which its uses share, and none on itself
    popularity: Array
    marginals: Array  # from belief propagation: about minus the unjoined pairs of the best choice with this candidate
    supports: Array  # (uses, slots, SUPPORTS). Another use's candidate counts as much as it is likely


class MentionGroups(NamedTuple):
    """The groups of some passages. Group i has the uses `bounds[i]:bounds[i + 1]`."""

    bounds: Array
    uses: GroupedUses
    asked: Array  # each use's number in the passages, or -1 if it only gives evidence
    slots: Array  # (uses, slots): a row of the passages' shortlist, or -1
    keys: Array  # (uses, slots): the entity
    vectors: Array  # (uses, slots, dimensions)
    graph: GraphEvidence
