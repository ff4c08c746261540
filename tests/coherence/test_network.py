import numpy as np
import pytest

from mentionary.coherence import network
from mentionary.coherence.groups import WIDTH, GroupedUses
from mentionary.coherence.kernels.group_loops import cut_to_width, in_groups
from mentionary.coherence.network_training import LabelledGroup, Trainer, backward, margin_losses
from mentionary.coherence.network_weights import DEFAULT_SIZES, HIDDEN, Weights, initial_weights
from mentionary.kb.vectors import unit, word_vectors
from support import plain_coherence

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
    return Trainer(initial_weights(DIMENSIONS)._asdict(), WORDS, DEFAULT_SIZES, seed)


def random_weights(random):
    start = initial_weights(DIMENSIONS)
    return Weights(*(each + random.normal(0, 0.3, each.shape).astype(np.float32) for each in start))


@pytest.mark.parametrize("count", [1, 4, 17])
def test_the_scores_are_the_plain_versions(count):
    (uses, entities, positives), weights = (
        random_group(random := np.random.default_rng(count), count),
        random_weights(random),
    )
    arguments, is_filled = (weights, uses, entities, WORDS, positives, DEFAULT_SIZES.best_words), uses.probabilities > 0
    for ours, plain in zip(network.forward(*arguments)[:2], plain_coherence.scores(*arguments), strict=True):
        np.testing.assert_allclose(ours[is_filled], plain[is_filled], atol=1e-4)


@pytest.mark.parametrize("name", Weights._fields)
@pytest.mark.parametrize("seed", range(3))
def test_each_gradient_is_the_slope_of_the_plain_versions_loss(name, seed):
    (uses, entities, positives), weights = (
        random_group(random := np.random.default_rng(seed), 12),
        random_weights(random),
    )
    kept, is_filled = 2 * random.integers(2, size=(12, HIDDEN)).astype(np.float32), uses.probabilities > 0
    direction, rest = random.normal(size=getattr(weights, name).shape), (positives, DEFAULT_SIZES.best_words, kept)

    def loss(step):
        moved = weights._replace(**{name: getattr(weights, name) + step * direction})
        scores = plain_coherence.scores(moved, uses, entities.astype(float), WORDS.astype(float), *rest)[1]
        return margin_losses(scores, is_filled, positives)[0].sum()

    found = network.forward(weights, uses, entities, WORDS, *rest[:2], kept=kept)
    gradients = backward(
        weights, uses, entities, WORDS, found, margin_losses(found.final_scores, is_filled, positives)[1]
    )
    assert (slope := (loss(1e-7) - loss(-1e-7)) / 2e-7) != 0
    assert np.sum(getattr(gradients, name) * direction) == pytest.approx(slope, rel=0.01, abs=1e-5)


def test_the_margin_loss_sets_the_best_positive_against_the_best_negative():
    scores, is_filled = np.array([[1, 2, 3, 9], [5, 0, 1, 0], [0, 0, 9, 9.0]]), np.arange(4) < [[3], [4], [2]]
    losses, slopes = margin_losses(scores, is_filled, np.array([[0, 1]] * 3))
    assert (losses.tolist(), slopes.tolist()) == ([1 + network.MARGIN, 0], [[0, -1, 1, 0], [0] * 4, [0] * 4])


def test_adams_first_step_moves_each_weight_by_the_rate():
    trainer, start = new_trainer(), initial_weights(DIMENSIONS)
    trainer.update([random_group(np.random.default_rng(0), 20)])
    np.testing.assert_allclose(abs(trainer.state()["word_fit"] - start.word_fit), DEFAULT_SIZES.rate, rtol=0.01)


def test_the_loss_falls():
    groups, trainer = [random_group(np.random.default_rng(0), 20)], new_trainer()
    losses = [trainer.update(groups) for _ in range(60)]
    assert losses[-1] < losses[0] / 2


def test_a_checkpoint_goes_on_as_if_unbroken():
    groups, unbroken = [random_group(np.random.default_rng(0), 9)], new_trainer()
    unbroken.update(groups)
    resumed = Trainer({name: array.copy() for name, array in unbroken.state().items()}, WORDS, DEFAULT_SIZES, 0)
    for trainer in unbroken, resumed:
        trainer._random = np.random.default_rng(5)  # the same dropout for both
        trainer.update(groups)
    np.testing.assert_equal(resumed.state(), unbroken.state())


def test_the_cut_keeps_four_by_probability_and_three_of_the_first_thirty_by_context():
    slots = cut_to_width(
        np.arange(2), np.array([0, 40, 42]), np.append(1 / np.arange(1, 41), [0.1, 0.2]), np.arange(42.0)
    )
    assert slots.tolist() == [[0, 1, 2, 3, 27, 28, 29], [41, 40, -1, -1, -1, -1, -1]]


def test_groups_are_even_stay_in_their_passage_and_have_an_undecided_use():
    uses, certainties = np.arange(140), np.append(np.zeros(136), np.ones(4))
    members, bounds = in_groups(uses, np.array([0, 130, 130, 136, 140]), np.arange(141), uses, certainties)
    assert (members.tolist(), bounds.tolist()) == (list(range(136)), [0, 43, 86, 130, 136])


def test_groups_that_are_scored_together_get_exactly_the_scores_that_they_get_alone():
    random = np.random.default_rng(0)
    groups, weights = [random_group(random, count) for count in (9, 1, 30, 4)], random_weights(random)
    alone = [network.forward(weights, *each[:2], WORDS, each.positives, 15).final_scores for each in groups]
    uses = GroupedUses(*map(np.concatenate, zip(*(each.uses for each in groups), strict=True)))
    entities, positives = (np.concatenate([each[column] for each in groups]) for column in (1, 2))
    together = network.forward(weights, uses, entities, WORDS, positives, 15, np.array([0, 9, 10, 40, 44]))
    np.testing.assert_equal(together.final_scores, np.concatenate(alone))
