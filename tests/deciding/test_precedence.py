"""The mixer agrees with the order of precedence, written out plainly."""

from collections import Counter
from types import SimpleNamespace

import numpy as np
import pytest

from mentionary.core.batch import INHERITED, BestCandidates
from mentionary.core.precedence import ANTECEDENT, BLOCKED_ROW, CATALOGUE, SOURCES, WITHDRAWN
from mentionary.deciding.kernels.mixing_loops import Mixer
from mentionary.kb.entities import NIL_ROW


def plainly_mixed(found, own_share, inherited):
    mixed = Counter()
    for source in range(SOURCES):
        claims = [(found.answers[row], found.probabilities[row]) for row in np.flatnonzero(found.sources == source)]
        claims = [(answer, share) for answer, share in claims if share != WITHDRAWN]
        unblocked = 1 - sum(share for answer, share in claims if answer == BLOCKED_ROW and source <= CATALOGUE)
        claims = [(answer, share / unblocked) for answer, share in claims if answer != BLOCKED_ROW]
        left = own_share if source == ANTECEDENT else 1 - sum(share for _, share in claims)
        mixed = Counter({answer: left * share for answer, share in mixed.items()})
        for answer, share in inherited if source == ANTECEDENT else claims:
            mixed[answer] += share
    return {} if mixed.pop(NIL_ROW, 0) > 0.5 else dict(mixed)


@pytest.mark.parametrize("seed", range(60))
def test_each_source_claims_its_share_of_what_higher_ones_leave(seed):
    random = np.random.default_rng(seed)
    sizes = random.integers(4, size=SOURCES) * (np.arange(SOURCES) != ANTECEDENT) * (random.random(SOURCES) < 0.6)
    entities = np.concatenate([random.permutation(np.arange(NIL_ROW, 5))[:size] for size in sizes])
    shares = np.concatenate([random.dirichlet(np.ones(size + 1))[:size] for size in sizes])
    successors = np.append(random.choice([0, 1, 2, 3, 4, BLOCKED_ROW], 5), NIL_ROW)
    found = SimpleNamespace(
        offsets=np.array([0, len(entities)]),
        entities=entities,
        sources=np.arange(SOURCES, dtype=np.uint8).repeat(sizes),
    )
    found.answers, found.probabilities = (
        successors[entities] if seed % 2 else entities,
        np.where(random.random(len(shares)) < 0.1, WITHDRAWN, shares),
    )
    rows, inherited = np.flatnonzero(found.answers >= 0)[:1], np.full((1, INHERITED), -1)
    inherited[0, : len(rows)] = rows
    mentions = SimpleNamespace(
        own_shares=np.array([0.4]), inherited=inherited, inherited_probabilities=np.full((1, INHERITED), 0.5)
    )

    mixer, expected = Mixer(mentions, found), plainly_mixed(found, 0.4, [(found.answers[row], 0.5) for row in rows])
    assert mixer.answers_of(0) == pytest.approx(expected)
    best, ranked = BestCandidates(*mixer.best_candidates()), [*sorted(expected.values(), reverse=True), 0, 0]
    assert best.answers[0] == max(expected, key=expected.get, default=NIL_ROW)
    assert [best.probabilities[0], best.runners_up[0], best.totals[0]] == pytest.approx([*ranked[:2], sum(ranked)])
