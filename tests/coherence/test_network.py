import numpy as np
import pytest
import torch

from mentionary.coherence import network
from mentionary.coherence.groups import WIDTH, GroupedUses
from mentionary.coherence.kernels.group_loops import cut_to_width, in_groups
from mentionary.coherence.network import LabelledGroup
from mentionary.coherence.network_module import NetworkModule, PaddedGroups, margin_losses
from mentionary.coherence.network_training import Trainer
from mentionary.coherence.network_weights import DEFAULT_SIZES, Weights, initial_weights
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
    for ours, plain in zip(network.forward(*arguments), plain_coherence.scores(*arguments), strict=True):
        np.testing.assert_allclose(ours[is_filled], plain[is_filled], atol=1e-4)


@pytest.mark.parametrize("counts", [[1], [17], [9, 1, 30, 4]])
def test_the_compiled_scores_are_torchs_however_groups_are_padded(counts):
    random = np.random.default_rng(len(counts))
    groups, weights = [random_group(random, count) for count in counts], random_weights(random)
    groups[0].uses.window[-1] = -1
    module = NetworkModule(weights, WORDS, DEFAULT_SIZES.best_words).eval()
    theirs = torch.stack(module(PaddedGroups.of(groups, torch.device("cpu"))), dim=1).numpy(force=True)
    for (uses, entities, positives), padded in zip(groups, theirs, strict=True):
        ours = np.array(network.forward(weights, uses, entities, WORDS, positives, DEFAULT_SIZES.best_words))
        is_filled = uses.probabilities > 0
        np.testing.assert_allclose(ours[:, is_filled], padded[:, : len(entities)][:, is_filled], atol=1e-4)


def test_the_module_makes_no_tensor_off_its_device():
    """`meta` stands in for a GPU: it too refuses a tensor of the CPU."""
    device, group = torch.device("meta"), random_group(np.random.default_rng(0), 5)
    module = NetworkModule(initial_weights(DIMENSIONS), WORDS, DEFAULT_SIZES.best_words).to(device)
    module(PaddedGroups.of([group], device))[1].sum().backward()
    assert {each.grad.device for each in module.parameters()} == {device}


@pytest.mark.parametrize("without", [None, "word_fit"])
def test_training_moves_all_weights_but_those_that_are_ablated(without):
    trainer = Trainer((start := initial_weights(DIMENSIONS))._asdict(), WORDS, DEFAULT_SIZES, 0, without)
    trainer.update([random_group(np.random.default_rng(0), 20)])
    state = trainer.state()
    unmoved = [name for name, first in start._asdict().items() if (state[name] == first).all()]
    assert unmoved == (["word_attention"] if without else [])  # which acts only through `word_fit`
    assert state["word_fit"].any() == (not without)


def test_the_margin_loss_sets_the_best_positive_against_the_best_negative():
    scores, is_filled = [[1, 2, 3, 9], [5, 0, 1, 0], [0, 0, 9, 9.0]], np.arange(4) < [[3], [4], [2]]
    losses = margin_losses(*map(torch.tensor, (scores, is_filled, [[0, 1]] * 3)))
    assert losses.tolist() == pytest.approx([1 + network.MARGIN, 0])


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
        trainer.module._dropout.manual_seed(5)  # the same dropout for both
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
    alone = [network.forward(weights, *each[:2], WORDS, each.positives, 15)[1] for each in groups]
    uses = GroupedUses(*map(np.concatenate, zip(*(each.uses for each in groups), strict=True)))
    entities, positives = (np.concatenate([each[column] for each in groups]) for column in (1, 2))
    together = network.forward(weights, uses, entities, WORDS, positives, 15, np.array([0, 9, 10, 40, 44]))
    np.testing.assert_equal(together[1], np.concatenate(alone))
