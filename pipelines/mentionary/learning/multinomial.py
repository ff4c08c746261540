"""Multinomial logistic regression by SciPy's L-BFGS, with the objective of scikit-learn's `LogisticRegression()`."""

import numpy as np

from mentionary.arrays import Array
from mentionary.learning.kernels import multinomial_loops

# The loss that may be left to gain, times the examples to the power of 1.5: a millionth for each of 2,500.
_TOLERANCE = 2e-8
_STEPS_WITH_ONE_CURVATURE = 8, 8, 16, 32, 64, 128, 256  # it changes less and less
_NO_DOUBT = 0.1


def fit_multinomial(features: Array, labels: Array, classes: int) -> Array:
    """Returns weights as (classes, features + 1). The last column is the intercept, which is not penalised."""
    problem = _Problem(features, labels, classes)
    for steps in _STEPS_WITH_ONE_CURVATURE:
        if problem.descend(steps):
            break
    return problem.weights


class _Problem:
    """The features are nearly collinear, and a class may have one example or thousands. SciPy takes no preconditioner,
    so it moves in variables in which the Hessian's block of each class is the identity.
    """

    def __init__(self, features: Array, labels: Array, classes: int) -> None:
        self._design, self._labels = np.column_stack([features, np.ones(len(labels))]), labels
        # For two classes scikit-learn fits one vector where this fits two, each half its size: hence twice the penalty.
        self._penalties = np.append(np.full(features.shape[1], 2.0 if classes == 2 else 1.0), 0.0)
        self._errors = np.empty((len(labels), classes))
        self.weights = np.zeros((classes, len(self._penalties)))
        self.weights[:, -1] = np.log(np.bincount(labels, minlength=classes) + 1e-9)

    def descend(self, steps: int) -> bool:
        """Moves the weights, by the curvature where they are now. Tells whether they have reached the least loss."""
        from scipy.optimize import fmin_l_bfgs_b  # linking imports this module, and needs no SciPy

        roots = self._inverse_roots()

        def moved(move: Array) -> Array:
            # Moving all classes alike changes only the penalty, so their sum stays at zero, where that is least.
            change = (roots @ move.reshape(len(roots), -1, 1))[..., 0]
            return self.weights + change - change.sum(axis=0) / len(roots)

        def loss_after(move: Array) -> tuple[float, Array]:
            loss, gradient = self._objective(moved(move))
            return loss, (gradient[:, None] @ roots).ravel()

        slope = (_TOLERANCE * len(self._labels) ** 1.5 / self.weights.size) ** 0.5
        move, _, outcome = fmin_l_bfgs_b(loss_after, np.zeros(self.weights.size), factr=10, pgtol=slope, maxiter=steps)
        self.weights = moved(move)
        return bool(outcome["nit"] < steps)

    def _objective(self, weights: Array) -> tuple[float, Array]:
        """Returns the loss and its gradient. It leaves in `_errors` each probability, less one for the right class."""
        np.dot(self._design, weights.T, self._errors)
        penalised = self._penalties * weights
        loss = np.vdot(penalised, weights) / 2 + multinomial_loops.to_errors(self._errors, self._labels)
        return loss, self._errors.T @ self._design + penalised

    def _inverse_roots(self) -> Array:
        """Each class's block of the Hessian is made from the examples that are in doubt about it."""
        self._objective(self.weights)
        design, scaled, blocks = self._design, np.empty_like(self._design), []
        for errors in self._errors.T:
            doubtful = scaled[: multinomial_loops.scale_doubtful(design, errors, _NO_DOUBT / len(design), scaled)]
            blocks.append(doubtful.T @ doubtful)
        return np.linalg.inv(np.linalg.cholesky(np.array(blocks) + np.diag(self._penalties + 1e-3))).mT
