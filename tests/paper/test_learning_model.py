import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from mentionary.learning.multinomial import fit_multinomial
from mentionary.learning.probabilities import softmax
from mentionary.paper import learning_model
from support.plain_paper_model import plain_features
from support.training_data import WORDS, random_uses


@pytest.mark.parametrize(("senses", "words", "parts"), [(2, 100, 1), (3, 12, 3), (5, 20, 2)])
def test_the_model_is_the_papers_features_under_scikit_learn(senses, words, parts):
    uses, random = random_uses(senses, senses=senses), np.random.default_rng(0)
    pages = [
        np.append(random.integers(WORDS, size=60), 100 + 20 * s + random.integers(20, size=50)) for s in range(senses)
    ]
    pages[-1] = pages[-1][:0]  # a sense with no page
    model = learning_model.train(uses, [page.astype(np.uint32) for page in pages], words, parts).model

    contexts = uses.contexts.terms.reshape(len(uses.labels), -1).tolist()
    features = plain_features(contexts, [page.tolist() for page in pages], words, parts)
    expected = LogisticRegression(tol=1e-9, max_iter=10_000).fit(features, uses.labels).predict_proba(features)
    np.testing.assert_allclose(softmax(learning_model.score(model, uses.contexts)), expected, atol=2e-3)


@pytest.mark.parametrize("seed", range(8))
def test_coefficients_agree_with_scikit_learn(seed):
    random, classes = np.random.default_rng(seed), 2 + seed % 4
    labels = np.append(np.arange(classes), random.integers(classes, size=10 * seed))
    features = random.exponential(size=(len(labels), 6)) * (1 + (labels[:, None] == np.arange(6)))
    weights = fit_multinomial(features, labels, classes)[:, :-1]
    expected = LogisticRegression(tol=1e-10, max_iter=10_000).fit(features, labels).coef_
    np.testing.assert_allclose(weights[1:] - weights[:1] if classes == 2 else weights, expected, atol=2e-3)
