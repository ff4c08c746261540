import numpy as np
import pytest

from mentionary.scoring.coherence import network
from mentionary.scoring.coherence.groups import WIDTH, GroupedUses, cut_to_width, in_groups
from mentionary.scoring.coherence.network import DEFAULT_SIZES
from mentionary.scoring.coherence.network_training import LabelledGroup, Trainer
from mentionary.scoring.coherence.vectors import unit, word_vectors

DIMENSIONS = 12
WORDS = word_vectors(np.arange(80), np.random.default_rng(0).normal(size=(80, DIMENSIONS))).vectors


def random_group(random, count):
    is_filled = np.arange(WIDTH) < random.integers(1, WIDTH + 1, (count, 1))
    probabilities = (random.uniform(0.01, 0.14, is_filled.shape) * is_filled).astype(np.float32)
    window, phrase = (random.integers(-1, 80, (count, size), np.int32) for size in (50, 9))
    window[0, 3:] = -1
    uses = GroupedUses(
        random.integers(1, 6, count), np.arange(count), is_filled - 1, probabilities, probabilities, window, phrase
    )
    entities = unit(random.normal(size=(count, WIDTH, DIMENSIONS))) * is_filled[..., None]
    return LabelledGroup(uses, entities.astype(np.float32), network.best_slots(1000 * probabilities, 2))


def new_trainer(seed=0):
    return Trainer(network.initial_weights(DIMENSIONS)._asdict(), WORDS, DEFAULT_SIZES, seed)


@pytest.mark.parametrize("seed", range(3))
def test_numpy_gives_the_scores_that_torch_does_for_a_padded_batch(seed):
    groups, trainer = [random_group(np.random.default_rng(seed), count) for count in (1, 4, 17)], new_trainer()
    for _ in range(10):
        trainer.update(groups)
    weights = network.Weights(*map(trainer.state().get, network.Weights._fields))
    batched = [scores.detach().cpu().numpy() for scores in trainer.scores(trainer.batch(groups))]
    for number, (uses, entities, positives) in enumerate(groups):
        is_filled = uses.probabilities > 0
        for ours, theirs in zip(
            network.scores(weights, uses, entities, WORDS, positives, DEFAULT_SIZES.best_words), batched, strict=True
        ):
            np.testing.assert_allclose(ours[is_filled], theirs[number, : len(ours)][is_filled], atol=1e-4)


def test_the_loss_falls():
    groups, trainer = [random_group(np.random.default_rng(0), 20)], new_trainer()
    losses = [trainer.update(groups) for _ in range(60)]
    assert losses[-1] < losses[0] / 2


def test_a_checkpoint_goes_on_as_if_unbroken():
    groups, unbroken = [random_group(np.random.default_rng(0), 9)], new_trainer()
    unbroken.update(groups)
    resumed = Trainer({name: array.copy() for name, array in unbroken.state().items()}, WORDS, DEFAULT_SIZES, 0)
    for trainer in unbroken, resumed:
        new_trainer(seed=5)  # the same dropout for both
        trainer.update(groups)
    np.testing.assert_equal(resumed.state(), unbroken.state())


def test_the_cut_keeps_four_by_probability_and_three_of_the_first_thirty_by_context():
    slots = cut_to_width(np.array([0, 40, 42]), np.append(-np.arange(40), [1, 2]), np.arange(42.0))
    assert slots.tolist() == [[0, 1, 2, 3, 27, 28, 29], [41, 40, -1, -1, -1, -1, -1]]


def test_groups_are_even_and_cover_everything():
    assert [(each.start, each.stop) for each in in_groups(130)] == [(0, 43), (43, 86), (86, 130)]
    assert list(in_groups(0)) == []
