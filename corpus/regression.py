"""Logistic regression on sparse features, for choices among candidates."""

from array import array
from collections.abc import Iterable

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_matrix
from scipy.special import expit

_ITERATIONS = 150


class Choices:
    """Each choice has some candidates, of which any number may be right."""

    def __init__(self) -> None:
        self.columns, self.row_ends = array("i"), array("i", [0])
        self.answers: list[bool] = []
        self.sizes: list[int] = []

    def add(self, candidates: Iterable[tuple[Iterable[int], bool]]) -> None:
        """Each candidate is the numbers of its features, and whether it is right."""
        before = len(self.answers)
        for features, is_right in candidates:
            self.columns.extend(features)
            self.row_ends.append(len(self.columns))
            self.answers.append(is_right)
        self.sizes.append(len(self.answers) - before)

    def fit(self, width: int, penalty: float) -> np.ndarray:
        """Weights under which a right candidate scores above zero, and above the other candidates of its choice."""
        matrix = csr_matrix((np.ones(len(self.columns)), self.columns, self.row_ends), (len(self.answers), width))
        answers, starts = np.array(self.answers, float), np.cumsum([0, *self.sizes[:-1]])

        def spread(of_choices: np.ndarray) -> np.ndarray:
            return np.repeat(of_choices, self.sizes)

        right = spread(np.add.reduceat(answers, starts))
        is_ranked = right == 1  # several right candidates can't all come first

        def loss_and_gradient(weights: np.ndarray) -> tuple[float, np.ndarray]:
            scores = matrix @ weights
            log_shares = scores - spread(np.logaddexp.reduceat(scores, starts))
            loss = np.logaddexp(0, scores).sum() - answers @ (scores + is_ranked * log_shares)
            errors = expit(scores) - answers + is_ranked * (np.exp(log_shares) - answers)
            return loss + penalty * (weights @ weights), matrix.T @ errors + 2 * penalty * weights

        options = {"maxiter": _ITERATIONS}
        weights: np.ndarray = minimize(
            loss_and_gradient, np.zeros(width), jac=True, method="L-BFGS-B", options=options
        ).x
        return weights
