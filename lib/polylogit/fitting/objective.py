"""A likelihood and a sample, as a function of one vector of parameters, theta.

Logit k is x'β_k. A *free* column of x has a parameter for each logit; a *parallel* column has one for all.
The solver sees the columns standardised, as Z.
"""

from collections.abc import Iterable
from copy import copy
from dataclasses import replace
from functools import cached_property, lru_cache, reduce

import numpy as np

from polylogit.fitting.likelihood import Likelihood
from polylogit.fitting.solver import invert
from polylogit.fitting.standardising import standardised, weighted_squares
from polylogit.inputs.labelled import Array, Codes, Mask
from polylogit.inputs.sample import Sample

MOST_PARAMETERS = 5000
WIDE = 4  # columns to each pair of logits, from which it is quicker to go pair by pair than by column
CACHE = 2**17  # numbers to work on at a time: few enough to stay in the processor's cache
SMALL = 10_000  # rows × parameters, below which numpy's overhead is most of any cost
LARGE = 40_000  # rows × coefficients, from which single precision saves more than it costs
HUGE = 10**7  # numbers in Z, from which a copy in single precision would take too much memory
FEW = 8  # parameters, up to which the information costs less than the steps that it saves


class Layout:
    """Which parameter each coefficient is. Parameters run column by column, then logit by logit."""

    def __init__(self, free: tuple[bool, ...], n_logits: int) -> None:
        self.free, self.n_logits = np.array(free), n_logits
        starts_parameter = self.free[:, None] | (np.arange(n_logits) == 0)
        # theta[index] is the table of coefficients, columns × logits.
        self.index = starts_parameter.cumsum().reshape(starts_parameter.shape) - 1
        self.size = int(self.index[-1, -1]) + 1
        self.free_first = np.argsort(~self.free, kind="stable")

    @cached_property
    def owners(self) -> Array:
        """Parameters × coefficients, with a 1 where the coefficient is that parameter."""
        return np.eye(self.size)[:, self.index.ravel()]

    def collect(self, derivatives: Array) -> Array:
        """Derivatives by coefficient become derivatives by parameter: shared ones add up."""
        return np.bincount(self.index.ravel(), derivatives.ravel()).astype(float, copy=False)


layout_of = lru_cache(maxsize=16)(Layout)  # a simulation fits the same model many times


class Objective:
    """The log-likelihood, score and information at any theta, in standardised coordinates."""

    def __init__(self, sample: Sample, likelihood: Likelihood, free: Mask) -> None:
        self.sample, self.likelihood, self.size = sample, likelihood, sample.size
        self.layout = layout_of(tuple(free.tolist()), len(likelihood.numerator))
        if self.layout.size > MOST_PARAMETERS:
            raise ValueError(
                f"The model has {self.layout.size:,} parameters and the limit is {MOST_PARAMETERS:,}. "
                "Merge categories, or use parallel slopes."
            )
        # Free columns go first. Standardising takes from each column only multiples of earlier
        # ones, so a parallel column stays parallel.
        self.order = self.layout.free_first
        self.inner = layout_of(tuple(free[self.order].tolist()), self.layout.n_logits)
        n_pairs, width = likelihood.pairs.shape[1], len(free) + 2 * len(sample.levels)
        self.step = min(max(CACHE // width, 512), 1 + CACHE // n_pairs)  # dozens of levels need room
        self.rows = [slice(start, start + self.step) for start in range(0, len(sample.y), self.step)]
        self.Z, self.mixing = standardised(sample, self.order, self.rows)
        self.blocks = [(self.Z[:, rows], sample.counts(rows)) for rows in self.rows]

    def evaluate(self, theta: Array) -> tuple[float, Array]:
        """The log-likelihood (NaN where a probability is negative) and the score."""
        coefficients = theta[self.inner.index].T.astype(self.likelihood.numerator.dtype, copy=False)
        loglik, score = 0.0, np.zeros(coefficients.shape)
        for Z, counts in self.blocks:
            each, by_logit = self.likelihood.evaluate(coefficients @ Z, counts)
            loglik += float(each.sum())
            score += by_logit @ Z.T
        return loglik, self.inner.collect(score.T)

    def rough(self) -> "Objective | None":
        """A copy in single precision, for the early steps, if there are rows enough to repay it."""
        if self.Z.size * self.layout.n_logits < LARGE or self.Z.size > HUGE:
            return None
        rough = copy(self)
        rough.likelihood = self.likelihood.rough
        rough.blocks = [(Z.astype(np.float32), counts.astype(np.float32)) for Z, counts in self.blocks]
        return rough

    def information(self, theta: Array, blocks: list[tuple[Array, Array]] | None = None) -> Array:
        """Minus the second derivatives of the log-likelihood: the observed information."""
        coefficients, curvature = theta[self.inner.index].T, self.likelihood.information
        weighted = ((Z, curvature(coefficients @ Z, counts)) for Z, counts in blocks or self.blocks)
        return self.products(weighted, self.likelihood.pairs)

    def information_of(self, theta: Array, groups: list[Codes]) -> Array:
        """The information of each group of rows, given by their positions."""

        def blocks(rows: Codes) -> list[tuple[Array, Array]]:
            parts = (rows[start : start + self.step] for start in range(0, len(rows), self.step))
            return [(self.Z.take(part, axis=1), self.sample.counts(part)) for part in parts]

        return np.array([self.information(theta, blocks(rows)) for rows in groups])

    def split(self, most: int) -> "Objective":
        """A copy for `information_of`, with a row for each person, or `most` rows for a larger count."""
        parts, split = np.minimum(self.sample.weights, most).astype(np.intp), copy(self)
        rows, weights = np.arange(len(parts)).repeat(parts), self.sample.weights / parts
        split.Z = self.Z[:, rows]
        split.sample = replace(self.sample, y=self.sample.y[rows], weights=weights[rows])
        return split

    def sketch(self, theta: Array) -> Array | None:
        """The information, or an estimate from some of the rows, if either is cheap and good."""
        n = len(self.sample.y)
        enough = max(n // 10, 25 * len(theta), 1600)
        if 3 * enough > n:  # too few rows to sample
            return self.information(theta) if len(theta) <= FEW or n * len(theta) < SMALL else None
        rows = np.sort(np.random.default_rng(0).integers(n, size=enough))
        sampled = self.information_of(theta, [rows])[0] * (self.size / self.sample.weights[rows].sum())
        W = self._without_slopes[1]  # its information covers what the sample misses
        return 0.98 * sampled + 0.02 * self._column_by_column(W, W.sum())

    def start(self) -> tuple[Array, Array]:
        """The best fit with no slopes, and the inverse of the information expected there."""
        (eta, W), theta = self._without_slopes, np.zeros(self.inner.size)
        theta[self.inner.index[0]] = eta
        return theta, self._column_by_column(invert(W), 1 / W.sum())

    @cached_property
    def _without_slopes(self) -> tuple[Array, Array]:
        """The logits that fit everyone best, and their information, W."""
        totals = self.sample.totals[:, None]
        eta = self.likelihood.observed_logits(totals) * self.sample.has_intercept
        W, (j, k) = np.zeros((len(eta), len(eta))), self.likelihood.pairs
        W[j, k] = W[k, j] = self.likelihood.information(eta, totals)[:, 0]
        return eta[:, 0], W

    def _column_by_column(self, free: Array, parallel: float) -> Array:
        """Where every row has the same W, the columns do not meet one another, as Z Z' is the identity."""
        index, matrix = self.inner.index, np.zeros((self.inner.size, self.inner.size))
        matrix[index[:, :, None], index[:, None]] = np.where(self.inner.free[:, None, None], free, parallel)
        return matrix

    def products(self, blocks: Iterable[tuple[Array, Array]], pairs: Codes) -> Array:
        """Σ_rows W_jk z z', at the parameters of logits j and k. A block is Z, and W as pairs × rows."""
        m, j, k = self.inner.n_logits, pairs[0], pairs[1]
        if m == 1:  # a binary logit: X'WX
            return reduce(np.add, (weighted_squares(Z, W[0]) for Z, W in blocks))
        if self.Z.size * len(j) < SMALL:  # as if every column were free, in the fewest steps
            every = np.zeros((len(self.Z), m, len(self.Z), m))
            every[:, j, :, k] = every[:, k, :, j] = reduce(np.add, (W[:, None] * Z @ Z.T for Z, W in blocks))
            return self.inner.owners.dot(every.reshape(len(self.Z) * m, -1)).dot(self.inner.owners.T)
        n_free = np.count_nonzero(self.inner.free)
        n_parallel = len(self.order) - n_free
        by_pair = np.zeros((len(j), n_free, len(self.order)))  # each free column with every column
        parallel = np.zeros((n_parallel, n_parallel))
        times = 2.0 - (j == k)  # W_jk stands for W_kj too
        for Z, W in blocks:
            if n_free >= WIDE * len(j) and not n_parallel:  # a pair at a time
                by_pair += [weighted_squares(Z, w) for w in W]
            else:  # a column at a time, and since z z' is symmetric, only half of it
                for i in range(n_free):
                    z, later = Z[i], Z[i:]  # z multiplies whichever of the other two factors is smaller
                    by_pair[:, i, i:] += (W * z) @ later.T if len(W) < len(later) else W @ (later * z).T
                    by_pair[:, i:, i] = by_pair[:, i, i:n_free]
            if n_parallel:  # a parallel slope moves every logit, so it meets the whole sum of W
                parallel += weighted_squares(Z[n_free:], times @ W)

        free, size = np.zeros((n_free, m, n_free, m)), n_free * m
        free[:, j, :, k] = free[:, k, :, j] = by_pair[:, :, :n_free]
        total = np.empty((size + n_parallel, size + n_parallel))
        total[:size, :size], total[size:, size:] = free.reshape(size, size), parallel
        if n_parallel:
            touches = (np.arange(m)[:, None] == j) | (np.arange(m)[:, None] == k)  # logits × pairs
            total[:size, size:] = (touches @ by_pair[:, :, n_free:].swapaxes(0, 1)).reshape(size, n_parallel)
            total[size:, :size] = total[:size, size:].T
        return total

    def score_products(self, theta: Array, clusters: Codes | None) -> Array:
        """Σ s s' over clusters, where s is a cluster's score. With None, each person is a cluster."""
        scores = self.row_scores(theta, self.blocks)
        if clusters is not None:
            by_cluster = self.by_group(scores, clusters)
            return by_cluster @ by_cluster.T
        pairs = np.array([(j, k) for j in range(len(scores)) for k in range(j + 1)]).T
        W = scores[pairs].prod(axis=0) / self.sample.weights  # a row's people share its score equally
        return self.products(self.blocks_of(W), pairs)

    def row_scores(self, theta: Array, blocks: list[tuple[Array, Array]]) -> Array:
        """Logits × rows."""
        return np.hstack([self.likelihood.evaluate(theta[self.inner.index].T @ Z, n)[1] for Z, n in blocks])

    def by_group(self, row_scores: Array, groups: Codes) -> Array:
        """Parameters × groups: the score of each group of rows."""
        scores = np.zeros((self.inner.size, groups.max() + 1))
        for z, parameters in zip(self.Z, self.inner.index, strict=True):
            for parameter, score in zip(parameters, row_scores, strict=True):
                scores[parameter] += np.bincount(groups, z * score)
        return scores

    def blocks_of(self, beside: Array) -> list[tuple[Array, Array]]:
        """Z a block at a time, each with its part of an array that has the rows on its last axis."""
        return [(self.Z[:, rows], beside[:, rows]) for rows in self.rows]

    def in_original_units(self, theta: Array) -> Array:
        """The parameters of the user's columns. A matrix is converted column by column."""
        table = theta[self.inner.index]
        original = np.empty_like(theta)
        mixed = self.mixing @ table.reshape(len(table), -1)
        original[self.layout.index[self.order]] = mixed.reshape(table.shape)
        return original
