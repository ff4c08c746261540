from collections import Counter
from itertools import combinations, product

import numpy as np
import pytest

from mentionary.arrays import narrow, offsets_of, owners
from mentionary.coherence import groups as g
from mentionary.coherence.graph import Graph, Reach, connect
from mentionary.coherence.kernels.evidence_loops import GraphReader

ENTITIES = 30


def evidence_of(places, sizes, mentions, counts, probabilities=None, popularity=None):
    """Of one group, in a wiki of 500 articles. Candidate `a` of use `i` is the entity `places[i, a]` of a matrix."""
    rows, columns = np.triu(counts).nonzero()
    graph = Graph(
        narrow(offsets_of(np.bincount(rows, minlength=len(counts)))), columns.astype(np.int32), counts[rows, columns]
    )
    padding, is_filled = ((0, 0), (0, g.WIDTH - places.shape[1])), np.arange(places.shape[1]) < sizes[:, None]
    likely = np.pad(is_filled * (0.1 if probabilities is None else probabilities), padding).astype(np.float32)
    uses = g.GroupedUses(mentions, 3 * np.arange(len(sizes)), np.pad(places, padding), likely, likely, None, None)
    popularity = np.zeros(len(counts), np.int32) if popularity is None else popularity
    return g.GraphEvidence(*GraphReader(graph, popularity, uses, np.array([0, len(sizes)])).evidence(500))


def max_marginals(places, sizes, mentions, counts):
    return evidence_of(places, sizes, mentions, counts).marginals[:, : places.shape[1]]


def plain_edges(articles, window):
    return Counter(
        frozenset((first, second))
        for article in articles
        for (left, first), (right, second) in combinations(enumerate(article), 2)
        if left == 0 or right - left <= window
    )


def random_graph(seed, reach):
    random = np.random.default_rng(seed)
    articles = [random.permutation(ENTITIES)[: random.integers(1, 15)].tolist() for _ in range(25)]
    linked = np.concatenate(articles).astype(np.int32)
    popularity = np.bincount(linked, minlength=ENTITIES).astype(np.int32)
    caps = np.full(ENTITIES, reach.cap, np.int32)
    return articles, connect(offsets_of([len(each) for each in articles]), linked, popularity, 0, caps, reach.window)


@pytest.mark.parametrize("seed", range(10))
def test_edges_and_their_counts_agree_with_the_plain_version(seed):
    articles, graph = random_graph(seed, Reach(1 + seed, 1000))
    pairs = map(frozenset, zip(owners(graph.offsets).tolist(), graph.neighbours.tolist(), strict=True))
    edges = plain_edges(articles, 1 + seed)
    assert (dict(zip(pairs, graph.counts.tolist(), strict=True)), len(graph.counts)) == (edges, len(edges))


def test_a_cap_keeps_the_strongest_edges():
    whole, capped = (random_graph(0, Reach(5, cap))[1] for cap in (1000, 3))
    for entity in range(ENTITIES):
        kept, had = (sorted(each.counts[each.offsets[entity] : each.offsets[entity + 1]]) for each in (capped, whole))
        assert kept == had[-3:]


def exhaustive(places, sizes, counts):
    best = np.full(places.shape, -np.inf)
    for slots in product(*map(range, sizes)):
        chosen = places[range(len(sizes)), slots]
        score = -sum(counts[first, second] == 0 for first, second in combinations(chosen, 2))
        best[range(len(sizes)), slots] = np.maximum(best[range(len(sizes)), slots], score)
    return best - best.max()


def random_problem(seed, uses, density):
    random = np.random.default_rng(seed)
    upper = np.triu(random.random((3 * uses, 3 * uses)) < density, 1)
    return np.arange(3 * uses).reshape(uses, 3), random.integers(1, 4, uses), (upper | upper.T).astype(np.uint16)


@pytest.mark.parametrize("seed", range(20))
def test_propagation_is_exact_without_loops(seed):
    places, sizes, counts = random_problem(seed, 2, 0.3)
    found = max_marginals(places, sizes, np.arange(2), counts)
    np.testing.assert_allclose(found, exhaustive(places, sizes, counts), atol=0.01)


def every_message(places, sizes, mentions, counts):
    beliefs = [np.zeros(size) for size in sizes]
    messages = {(i, j): np.zeros(sizes[i]) for i, j in np.argwhere(mentions[:, None] != mentions).tolist()}
    for _ in range(10):
        for i, j in messages:
            own, other = places[i, : sizes[i], None], places[j, : sizes[j]]
            fresh = (beliefs[j] - messages[j, i] - ((own != other) & (counts[own, other] == 0))).max(axis=1)
            change = 0.7 * (fresh - fresh.max() - messages[i, j])
            messages[i, j] += change
            beliefs[i] += change
    return [belief - belief.max() for belief in beliefs]


@pytest.mark.parametrize("seed", range(20))
def test_skipping_pairs_that_tell_nothing_changes_no_marginal(seed):
    random, (_, sizes, counts) = np.random.default_rng(seed), random_problem(seed, 6, seed / 20)
    places, mentions = random.integers(0, len(counts), (6, 3)), random.integers(0, 5, 6)
    found = max_marginals(places, sizes, mentions, counts)
    for marginals, expected in zip(found, every_message(places, sizes, mentions, counts), strict=True):
        np.testing.assert_allclose(marginals[: len(expected)], expected, atol=1e-3)


def test_with_loops_propagation_mostly_picks_what_exhaustive_search_does():
    hits = []
    for seed in range(100):
        places, sizes, counts = random_problem(seed, 5, 0.3)
        picks = max_marginals(places, sizes, np.arange(5), counts).argmax(axis=1)
        hits += (exhaustive(places, sizes, counts)[range(5), picks] == 0)[sizes > 1].tolist()
    assert np.mean(hits) > 0.9


@pytest.mark.parametrize("seed", range(5))
def test_supports_sum_the_edges_to_other_mentions_candidates(seed):
    random = np.random.default_rng(seed)
    places, sizes, mentions = random.integers(8, size=(6, 3)), random.integers(1, 4, 6), random.integers(4, size=6)
    upper, articles = (
        np.triu(random.integers(3, size=(8, 8), dtype=np.uint16), 1),
        random.integers(50, size=8, dtype=np.int32),
    )
    counts, popularity, probabilities = upper + upper.T, 1.0 + articles, random.random((6, 3), np.float32)
    expected = np.zeros((6, g.WIDTH, g.SUPPORTS))
    for (i, a), (j, b) in product([(use, slot) for use in range(6) for slot in range(sizes[use])], repeat=2):
        own, other, likely, sums = places[i, a], places[j, b], probabilities[j, b], expected[i, a]
        vote = (mentions[i] != mentions[j]) / np.sum(mentions == mentions[j])
        if vote and own == other:
            sums[g.SAME] = max(sums[g.SAME], likely)
        elif vote and (count := counts[own, other]):
            closeness = count / np.sqrt(popularity[own] * popularity[other])
            surprise = max(0, np.log(500 * count / popularity[own] / popularity[other]))
            sums[: g.CLOSEST] += (
                vote * likely * np.array([1, surprise, count / popularity[own], count / popularity[other], closeness])
            )
            sums[g.CLOSEST] = max(sums[g.CLOSEST], likely * closeness)
            sums[[g.NEAR_JOINED, g.NEAR_CLOSENESS]] += 8 / (8 + 3 * abs(i - j)) * likely * np.array([1, closeness])
    found = evidence_of(places, sizes, mentions, counts, probabilities, articles)
    np.testing.assert_allclose(found.supports, expected, atol=1e-5)
    np.testing.assert_equal(found.sizes, sizes)
