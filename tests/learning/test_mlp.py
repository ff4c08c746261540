import numpy as np

from mentionary.learning import mlp
from mentionary.learning.probabilities import softmax_or_none
from mentionary.ranking import ranker_features as f
from mentionary.ranking.ranker import built_in_ranker


def examples(seed, size):
    """The right candidate has a page and is a person, or neither: no linear ranker can learn that."""
    random = np.random.default_rng(seed)
    features = np.zeros((size, 2, f.FEATURES), np.float32)
    features[..., f.BIAS] = 1
    features[..., f.HAS_PAGE] = pages = random.integers(2, size=(size, 2))
    is_right = np.eye(2, dtype=bool)[random.integers(2, size=size)]
    features[..., f.IS_PERSON] = pages == is_right
    return mlp.Examples(features.reshape(-1, f.FEATURES), np.arange(size + 1) * 2, is_right.ravel())


def test_gradients_agree_with_differences():
    random, batch = np.random.default_rng(0), examples(0, 20)
    batch = batch._replace(features=random.normal(size=batch.features.shape))
    weights = mlp.MLP(*(random.normal(0, 0.1, shape) for shape in [f.FEATURES, (f.FEATURES, 4), 4]))

    def loss():
        logits = batch.features @ weights.direct + np.maximum(batch.features @ weights.hidden, 0) @ weights.output
        narrow = mlp.MLP(*(each.astype(np.float32) for each in weights))
        np.testing.assert_allclose(narrow.logits(batch.features), logits, atol=1e-5)
        return -np.log(softmax_or_none(logits, batch.offsets)[batch.is_right]).mean()

    for part, gradient in zip(weights, mlp.gradients(weights, batch, np.zeros(40)), strict=True):
        before = loss()
        part.flat[2] += 1e-6
        np.testing.assert_allclose((loss() - before) / 1e-6, gradient.flat[2], atol=1e-4)


def test_fitting_learns_an_interaction():
    fitted, unseen = mlp.fit(examples(0, 2000), built_in_ranker()), examples(1, 200)
    assert softmax_or_none(fitted.logits(unseen.features), unseen.offsets)[unseen.is_right].min() > 0.8


def test_too_few_examples_leave_the_built_in_weights():
    np.testing.assert_equal(mlp.fit(examples(0, 20), built_in_ranker()), built_in_ranker())
