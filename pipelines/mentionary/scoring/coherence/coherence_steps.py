"""The document-level methods, `graph` and `full`: they revise a passage's beliefs so that its choices agree."""

from collections.abc import Callable

import numpy as np

from mentionary.arrays import Array, find, owners
from mentionary.candidates.shortlists import Passage
from mentionary.linking.snapshot import Known, Snapshot
from mentionary.scoring.coherence import evidence, network, reranker
from mentionary.scoring.coherence.mention_groups import Group
from mentionary.scoring.coherence.propagation import to_chances
from mentionary.steps.candidate_scores import NIL, Belief
from mentionary.tables import string_at

# The paper's weights for spelling, prior and graph in s_c.
ALONE, WITH_NETWORK = (0.1, 1.0, 0.95), (0.2, 0.2, 0.05)
_SUPPORTERS_SHOWN = 3
_MIN_SUPPORT = 0.01


def taught_entities(known: Known, beliefs: list[Belief]) -> dict[int, int]:
    """The uses that a user's examples decide. The document has no vote on those."""
    if not known.overrides:
        return {}
    return {
        use: 0 if row == NIL else int(known.entities["key"][row])
        for use, belief in enumerate(beliefs)
        for row, chance in (belief.taught or {}).items()
        if chance > 0.5
    }


def full_features(snapshot: Snapshot, group: Group) -> Array:
    words = snapshot.coherence.words.vectors
    return reranker.features(group.uses, group.subgraph, group.marginals, group.vectors, words, snapshot.basis.articles)


def full_chances(snapshot: Snapshot, group: Group) -> Array:
    model, x = snapshot.coherence, full_features(snapshot, group)
    if model.network:
        reranker.add_network(x, group.uses, _network_scores(snapshot, model.network, group))
    return reranker.rescore(model.join, x, group.uses.chances > 0)


def graph_chances(group: Group, spelling: Array) -> Array:
    """The paper's s_c, as shares of its sum."""
    scores = candidate_scores(group, spelling, ALONE)
    return scores / scores.sum(axis=1, keepdims=True)


def paper_chances(snapshot: Snapshot, group: Group, spelling: Array) -> Array:
    """The paper's final score, ŝ + s_c, as a softmax over E+."""
    if not (weights := snapshot.coherence.network):
        return graph_chances(group, spelling)
    scores = _network_scores(snapshot, weights, group)[1] + candidate_scores(group, spelling, WITH_NETWORK)
    scores = network.only(network.best_slots(group.marginals, network.POSITIVES_IN_LINKING), scores / network.MARGIN)
    return network.softmax(np.where(group.uses.chances > 0, scores, network.MASKED))


def spelling_of(known: Known, passage: Passage, group: Group, text_of: Callable[[int], str]) -> Array:
    """By use and slot: how alike the mention and the title are."""
    from rapidfuzz.distance import Levenshtein

    likeness = np.zeros(group.slots.shape)
    for use in np.flatnonzero((group.spans >= 0) & (group.subgraph.sizes > 1)).tolist():
        text = text_of(int(passage.rows[group.spans[use]])).lower()
        for slot, row in enumerate(passage.shortlist.entities[group.slots[use, : group.subgraph.sizes[use]]].tolist()):
            likeness[use, slot] = Levenshtein.normalized_similarity(
                text, string_at(known.entities, "title", row).lower()
            )
    return likeness


def candidate_scores(group: Group, spelling: Array, weights: tuple[float, float, float]) -> Array:
    return weights[0] * spelling + weights[1] * group.uses.priors + weights[2] * to_chances(group.marginals)


def _network_scores(snapshot: Snapshot, weights: network.Weights, group: Group) -> tuple[Array, Array]:
    positives = network.best_slots(group.marginals, network.POSITIVES_IN_LINKING)
    return snapshot.coherence.scores(weights, group.uses, group.vectors, positives)


def revised(passage: Passage, chances: Array, outcomes: list[tuple[Group, Array]]) -> Array:
    """The shortlist's chances. Candidates that were cut keep their share of whatever the others leave."""
    new, is_kept, uses = chances.copy(), np.zeros(len(chances), bool), owners(passage.shortlist.offsets)
    for group, values in outcomes:
        rows = group.slots[group.slots >= 0]
        new[rows], is_kept[rows] = values[group.slots >= 0], True
    left_before, left_now = (np.maximum(1 - np.bincount(uses, each * is_kept), 0) for each in (chances, new))
    return np.where(is_kept, new, chances * (left_now / (left_before + 1e-9))[uses])


def supporters(snapshot: Snapshot, group: Group, chances: Array) -> dict[int, dict[int, tuple[str, ...]]]:
    """By use and candidate's key: the entities chosen for other mentions that the graph ties it to most closely."""
    rows, chosen = np.arange(len(chances)), chances.argmax(axis=1)
    weights = (evidence.say_of(group.uses) > 0) * chances[rows, chosen]
    found: dict[int, dict[int, tuple[str, ...]]] = {}
    for use, slot in np.argwhere(group.slots >= 0).tolist():
        strengths = weights[use] * evidence.closeness_to(group.subgraph, use, slot)[rows, chosen]
        order = np.argsort(-strengths, kind="stable")[: np.count_nonzero(strengths >= _MIN_SUPPORT)]
        keys = list(dict.fromkeys(group.keys[order, chosen[order]].tolist()))[:_SUPPORTERS_SHOWN]
        titles = (string_at(snapshot.entities, "title", find(snapshot.entities["key"], key)) for key in keys)
        found.setdefault(int(group.spans[use]), {})[int(group.keys[use, slot])] = tuple(titles)
    return found
