"""How uncertain an estimate is: from the information, or from how the clusters' scores vary.

A variance that is measured from G clusters is itself noisy, and too small on average. Both are worst for a
coefficient that only a few of the clusters inform. So each combination of the parameters is referred to a t
distribution with its own degrees of freedom and scale, as Bell and McCaffrey do for least squares.
The correlation within clusters that this needs is read from the combination's design effect.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import NormalDist

import numpy as np

from polylogit.fitting.objective import Objective
from polylogit.fitting.solver import Maximand, Solution
from polylogit.inputs.labelled import Array, Codes

FEWEST_CLUSTERS, ENDLESS = 10, 10**12  # with so many degrees of freedom, t is the normal curve
# More than MANY_CLUSTERS are dealt into POOLS. That still shows a coefficient that only a few inform; any
# that is spread over the part ENOUGH of the pools is taken to rest on all the clusters alike.
MANY_CLUSTERS, POOLS, ENOUGH = 200, 101, 0.3
MOST_SHARES = 20_000_000  # numbers. To keep within it, a model of many hundreds of parameters has fewer pools
AT_ONCE = 2**18  # numbers to work on at a time
LEAST_SEEN = 0.3  # where the clusters can show less of a variance than this, it rests on one of them


@dataclass(frozen=True, eq=False)
class Shares:
    """Each unit's share of the information, in coordinates where they sum to I. Only intervals need them."""

    objective: Maximand
    theta: Array
    units: Codes | None  # of each row. With None, each person is a unit
    pools: int
    whiten: Array

    @cached_property
    def matrices(self) -> Array:
        objective, units = self.objective, self.units
        if units is None:
            assert isinstance(objective, Objective)
            objective = objective.split(self.pools)
            units = np.arange(len(objective.sample.y))
        pools = units % self.pools
        members = np.split(np.argsort(pools, kind="stable"), np.bincount(pools).cumsum()[:-1])
        return self.whiten.T @ objective.information_of(self.theta, members) @ self.whiten


@dataclass(frozen=True, eq=False)
class Covariance:
    """A covariance, kept as a square root: root @ root.T.

    The standard error of any combination g'θ is then the length of g' · root, which stays accurate however
    the predictors are scaled.
    """

    root: Array
    n_clusters: int | None = None  # that the user named
    n_units: int | None = None  # whose scores measured it: the clusters, or the rows of a survey
    factor: float = 1  # by which the sandwich has been multiplied
    shares: Shares | None = None
    directions: Array | None = None  # each parameter, in the coordinates of the shares

    def of(self, combinations: Array) -> "Covariance":
        """The covariance of combinations @ θ."""
        directions = None if self.directions is None else combinations @ self.directions
        return replace(self, root=combinations @ self.root, directions=directions)

    @cached_property
    def se(self) -> Array:
        return np.sqrt((self.root**2).sum(axis=1))

    @cached_property
    def reference(self) -> tuple[Array, Array]:
        """For each parameter, df and scale such that scale · estimate / se is about t with that df."""
        assert self.n_units and self.shares and self.directions is not None
        df = np.full(len(self.root), self.n_units - 1.0)
        seen = df / self.n_units  # the part of the true variance that the sandwich shows, on average
        shares, lengths = self.shares.matrices, np.linalg.norm(self.directions, axis=1)
        is_pooled, known = len(shares) < self.n_units, np.flatnonzero(lengths > 0)
        for batch in np.array_split(known, 1 + len(known) * shares[:, 0].size // AT_ONCE):
            directions = self.directions[batch] / lengths[batch, None]
            pulls = np.tensordot(directions, shares, axes=(1, 2))  # combinations × units × coordinates
            sizes = np.einsum("cuk,ck->cu", pulls, directions)
            few = ~(is_pooled & (1 / (sizes**2).sum(axis=1) >= ENOUGH * len(shares)))
            # `lengths` are the errors, were the rows independent. The clusters in one pool are so.
            effects, rows = (self.se[batch] / lengths[batch]) ** 2 * (not is_pooled), batch[few]
            df[rows], seen[rows] = _df_and_seen(shares, pulls[few], sizes[few], effects[few])
        return df, np.sqrt(seen * self.factor)

    def axes(self) -> Array:
        """New combinations of these, which part what many clusters inform from what only a few do."""
        assert self.shares and self.directions is not None
        basis, triangle = np.linalg.qr(self.directions.T)
        pulls = (self.shares.matrices @ basis).reshape(-1, len(triangle))
        return np.linalg.solve(triangle, np.linalg.eigh(pulls.T @ pulls).eigenvectors).T

    def margins(self, alpha: float) -> Array:
        """How far each interval reaches on either side: 1.96 standard errors, or more with few clusters."""
        normal = critical_value(alpha)
        if self.n_units is None:
            return normal * self.se
        from scipy.special import stdtrit  # scipy is slow to import

        df, scale = self.reference
        return np.where(scale > 0, stdtrit(df, 1 - alpha / 2) * self.se / scale.clip(1e-9), np.inf)

    def pvalues(self, z: Array) -> Array:
        """Both tails beyond each estimate / se. An estimate that rests on one cluster has no test: NaN."""
        if self.n_units is None:
            return np.array([math.erfc(abs(each) / math.sqrt(2)) for each in z])
        from scipy.special import stdtr

        df, scale = self.reference
        return np.where(scale > 0, 2 * stdtr(df, -abs(z) * scale), np.nan)


@np.errstate(all="ignore")  # where nothing is seen
def _df_and_seen(shares: Array, pulls: Array, sizes: Array, design_effects: Array) -> tuple[Array, Array]:
    """The degrees of freedom of each combination's sandwich, and the part of its variance that this shows."""
    from scipy.special import chdtri

    def given(design_effects: Array) -> tuple[Array, Array]:
        # Correlation within a unit inflates its variance, and the more so the larger the unit is.
        inflation = 1 + ((design_effects - 1).clip(0) / (sizes**2).sum(axis=1))[:, None] * sizes
        own, total = inflation * sizes, np.tensordot(inflation, shares, axes=1)
        # The units' scores have the covariance diag(own) − (P Q' + Q P'), of which the fit absorbs the second
        # part. Only its trace and its sum of squares are needed, so the matrix itself is never built.
        P, Q = pulls, inflation[:, :, None] * pulls - pulls @ total / 2
        absorbed = 2 * np.einsum("cuk,cuk->cu", P, Q)
        PP, PQ, QP, QQ = (a.swapaxes(1, 2) @ b for a in (P, Q) for b in (P, Q))
        squares = (own**2 - 2 * own * absorbed).sum(axis=1) + 2 * (PP * QQ + PQ * QP).sum(axis=(1, 2))
        trace = (own - absorbed).sum(axis=1)
        return trace**2 / squares, trace / own.sum(axis=1)

    # An error that is too small by chance hides the correlation too. So take a high guess at the design
    # effect: its upper 70% confidence limit.
    df, seen = given(design_effects)
    df, seen = given(design_effects / seen * df / chdtri(df, 0.7))
    is_hidden = 1 - (pulls**2).sum(axis=(1, 2)) < LEAST_SEEN
    return np.where(is_hidden, 1, df), np.where(is_hidden, 0, seen)


def covariance_of(
    objective: Maximand, solution: Solution, clusters: Codes | None, robust: bool
) -> Covariance:
    """information⁻¹ or else the sandwich, information⁻¹ · Σ s s' · information⁻¹, where s is a unit's score.

    The units are the clusters, or the rows of a survey or, if `robust` alone asks for them, people.
    """
    original, inverse = objective.in_original_units, solution.covariance
    is_survey = isinstance(objective, Objective) and objective.sample.is_survey
    units = np.arange(round(objective.size)) if is_survey and clusters is None else clusters
    if units is None and not robust:
        return Covariance(original(square_root(inverse)))
    root = original(inverse @ square_root(objective.score_products(solution.theta, units)))
    whiten, most = square_root(inverse), max(MOST_SHARES // inverse.size, 7)
    if units is None:  # people count as endless, except for a coefficient that only a few of them inform
        shares = Shares(objective, solution.theta, None, min(POOLS, most), whiten)
        return Covariance(root, None, ENDLESS, 1, shares, original(whiten))

    G, what = int(units.max()) + 1, "rows" if clusters is None else "clusters"
    if G < FEWEST_CLUSTERS:
        found = "Every row is in the same cluster" if G == 1 else f"There are only {G} {what}"
        raise ValueError(
            f"{found}. Robust intervals need at least {FEWEST_CLUSTERS} {what}, or they are too narrow. A "
            "few groups can enter the formula as a predictor; the results then describe those groups alone."
        )
    factor = G / (G - 1) if is_survey else 1  # as survey software has it
    named = None if clusters is None else G
    shares = Shares(objective, solution.theta, units, min(POOLS if G > MANY_CLUSTERS else G, most), whiten)
    return Covariance(root * np.sqrt(factor), named, G, factor, shares, original(whiten))


def critical_value(alpha: float) -> float:
    """The normal curve's: 1.96 for alpha = 0.05."""
    if isinstance(alpha, str) or not 0 < alpha < 1:
        raise ValueError(f"alpha must lie between 0 and 1 (0.05 gives a 95% interval); got {alpha!r}.")
    return -NormalDist().inv_cdf(alpha / 2)


def square_root(covariance: Array) -> Array:
    """A matrix R with R R' = covariance."""
    try:
        return np.linalg.cholesky(covariance).astype(float, copy=False)
    except np.linalg.LinAlgError:  # singular, as with fewer clusters than parameters
        values, vectors = np.linalg.eigh(covariance)
        return vectors * np.sqrt(values.clip(0))
