"""The log-likelihood of each structure, and its derivatives with respect to the logits.

Rows of data lie along the last axis here, because numpy is fastest along it:

    eta      logits × rows
    counts   levels × rows: how many people of each row gave each response
"""

from abc import ABC, abstractmethod
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from polylogit.inputs.labelled import Array
from polylogit.structures import Adjacent, Cumulative, Structure

Sides = tuple[tuple[frozenset[int], frozenset[int]], ...]  # the levels on top of each logit, and beneath


class Likelihood(ABC):
    """What the solver and the diagnosis need to know about a model.

    `pairs` lists the logits (j, k) whose second derivative is not zero: the diagonal, then each band above.
    """

    bands: int | None = None  # all of them

    def __init__(self, numerator: Array, denominator: Array) -> None:
        self.numerator, self.denominator = numerator, denominator
        logits = range(len(numerator))
        self.pairs = np.array([(j, j + d) for d in logits[: self.bands] for j in logits[: len(logits) - d]]).T

    @cached_property
    def rough(self) -> "Likelihood":
        """The same in single precision, in which numpy's exp and log are several times as quick."""
        return type(self)(self.numerator.astype(np.float32), self.denominator.astype(np.float32))

    def observed_logits(self, counts: Array) -> Array:
        return np.log((self.numerator @ counts) / (self.denominator @ counts))

    @abstractmethod
    def evaluate(self, eta: Array, counts: Array) -> tuple[Array, Array]:
        """Each row's log-likelihood, and its first derivatives (the score)."""

    @abstractmethod
    def information(self, eta: Array, counts: Array) -> Array:
        """Minus each row's second derivatives: pairs × rows."""

    @abstractmethod
    def gains(self, level: int) -> Array:
        """Combinations of the logits, one a row, that must all be large for `level` to be certain."""

    @cached_property
    def ordering(self) -> Array:
        """Combinations of the logits, one a row, that must never be negative."""
        return np.empty((0, len(self.numerator)))


class Binomials(Likelihood):
    """Each logit is a binary trial: its numerator's categories succeed and its denominator's fail."""

    bands = 1

    def evaluate(self, eta: Array, counts: Array) -> tuple[Array, Array]:
        successes, failures = self.numerator.dot(counts), self.denominator.dot(counts)
        capped = np.minimum(eta, 600.0)  # where p is 1 to every digit, and the odds are still finite
        odds = np.exp(capped)
        total = odds + 1
        log_p = capped - np.log(total)
        loglik = (successes + failures) * log_p - failures * eta  # log (1 − p) = log p − η
        return loglik.sum(axis=0), (successes - failures * odds) / total

    def information(self, eta: Array, counts: Array) -> Array:
        odds = np.exp(-abs(eta))  # p (1 − p) is the same at η and at −η
        return (self.numerator + self.denominator).dot(counts) * odds / (odds + 1) ** 2

    def gains(self, level: int) -> Array:
        each = np.eye(len(self.numerator))
        return np.vstack([each[self.numerator[:, level] > 0], -each[self.denominator[:, level] > 0]])


class Cuts(Likelihood):
    """Cumulative logits, for which p_k = expit(η_k) · expit(−η_{k−1}) · (1 − exp(−gap_k)).

    The first two factors are binary trials between neighbours. The third, with gap_k = η_k − η_{k−1},
    concerns the middle levels and keeps their thresholds apart.
    """

    bands = 2

    def __init__(self, numerator: Array, denominator: Array) -> None:
        super().__init__(numerator, denominator)
        self.neighbours = Binomials(*Adjacent().sets(range(numerator.shape[1])))

    def evaluate(self, eta: Array, counts: Array) -> tuple[Array, Array]:
        loglik, score = self.neighbours.evaluate(eta, counts)
        middle, third = counts[1:-1], self._third_factor(eta, counts)
        push = middle * (1 / third - 1)
        score[1:] += push
        score[:-1] -= push
        return loglik + (middle * np.log(third)).sum(axis=0), score

    def information(self, eta: Array, counts: Array) -> Array:
        third = self._third_factor(eta, counts)
        stiffness = counts[1:-1] * (1 - third) / third**2
        diagonal = self.neighbours.information(eta, counts)
        diagonal[1:] += stiffness
        diagonal[:-1] += stiffness
        return np.concatenate([diagonal, -stiffness])

    @staticmethod
    def _third_factor(eta: Array, counts: Array) -> Array:
        gap = np.where(counts[1:-1] > 0, eta[1:] - eta[:-1], 1)  # any gap will do where nobody is
        return -np.expm1(-gap)

    def gains(self, level: int) -> Array:
        return self.neighbours.gains(level)

    @cached_property
    def ordering(self) -> Array:
        each = np.eye(len(self.numerator))
        return each[1:] - each[:-1]


class Softmax(Likelihood):
    """Each logit sets one category against another, so p_k is proportional to exp(Σ_j raises[k, j] η_j)."""

    def __init__(self, numerator: Array, denominator: Array) -> None:
        super().__init__(numerator, denominator)
        against_first = np.vstack([np.zeros(len(numerator)), np.linalg.inv((numerator - denominator)[:, 1:])])
        self.raises = (against_first - against_first.min(axis=0)).astype(numerator.dtype)
        # The information of logits j and k is the covariance of being in the sets that they raise:
        # P(both)·P(neither) − P(only j)·P(only k). One of the two products is always zero.
        j, k = self.raises.T[self.pairs]
        both, neither = j * k, (1 - j) * (1 - k)
        positive = (both.any(axis=1) & neither.any(axis=1))[:, None]
        self.factors = np.where(positive, both, j - both), np.where(positive, neither, both - k)

    def evaluate(self, eta: Array, counts: Array) -> tuple[Array, Array]:
        log_odds, odds, total = self._odds(eta)
        people = counts.sum(axis=0)
        loglik = np.einsum("kr,kr->r", counts, log_odds) - people * np.log(total)
        odds *= people / total  # now the expected counts
        return loglik, self.raises.T @ (counts - odds)

    def information(self, eta: Array, counts: Array) -> Array:
        _, odds, total = self._odds(eta)
        covariances = self.factors[0] @ (odds * (counts.sum(axis=0) / total**2))
        covariances *= self.factors[1] @ odds
        return covariances

    def _odds(self, eta: Array) -> tuple[Array, Array, Array]:
        """Each level's log odds and odds against one level, and the total of the odds."""
        log_odds = self.raises @ eta
        if max(log_odds.max(initial=0), -log_odds.min(initial=0)) > 60:
            log_odds -= log_odds.max(axis=0)  # against each row's likeliest level, they cannot overflow
        odds = np.exp(log_odds)
        return log_odds, odds, odds.sum(axis=0)

    def gains(self, level: int) -> Array:
        return self.raises[level] - np.delete(self.raises, level, axis=0)


def likelihood_of(structure: Structure, levels: list[Any]) -> Likelihood:
    """The likelihood follows from the structure's sets, so a new structure needs no code here."""
    if (likelihood := _of_sets(_sides(structure, levels))) is None:
        raise ValueError(
            f"The {structure.name} logits cannot be fitted. They must compare single categories, split the "
            "categories as a tree does, or be cumulative."
        )
    return likelihood


def _sides(structure: Structure, levels: list[Any]) -> Sides:
    return tuple((frozenset(each.top), frozenset(each.bottom)) for each in structure.comparisons(levels))


@lru_cache(maxsize=8)  # a simulation fits the same model many times
def _of_sets(sides: Sides) -> Likelihood | None:
    levels = list(range(len(sides) + 1))
    numerator = np.array([[k in top for k in levels] for top, _ in sides], float)
    denominator = np.array([[k in bottom for k in levels] for _, bottom in sides], float)
    groups = {side for each in sides for side in each if len(side) > 1}
    if {top | bottom for top, bottom in sides} == groups | {frozenset(levels)}:
        return Binomials(numerator, denominator)  # a tree: each group is split in two in its turn
    if not groups:
        return Softmax(numerator, denominator)
    return Cuts(numerator, denominator) if sides == _sides(Cumulative(), levels) else None
