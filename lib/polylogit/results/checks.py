"""Set a fit beside the data: in groups, row by row, and on rows that it has not seen."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from polylogit.fitting.covariance import critical_value
from polylogit.inputs.labelled import Array, Axes, Codes, Column, Mask, Table
from polylogit.inputs.sample import Sample
from polylogit.inputs.tables import column, is_numeric
from polylogit.results import plots
from polylogit.results.paper import Reports


class Forecasts(NamedTuple):
    """What was predicted for some rows, and what happened."""

    eta: Array  # rows × logits
    p: Array  # rows × levels
    y: Codes
    weights: Array

    @property
    def happened(self) -> Mask:
        return self.y[:, None] == np.arange(self.p.shape[1])

    def totals(self, group: Codes, table: Any) -> Array:
        """Columns × groups: the weighted sums of a table that has a row for each of these."""
        return np.array([np.bincount(group, self.weights * each) for each in np.transpose(table)])


class Checks(Reports):
    """The part of a fit's results that compares it with data."""

    def observed_and_fitted(self, by: str, *, bins: int = 10, alpha: float = 0.05) -> pd.DataFrame:
        """Each level's observed share beside its mean fitted probability, in groups of rows.

        Parameters
        ----------
        by : str
            A column of the data, in the model or not. Rows where it is missing are left out.
        bins : int
            A number with more values than this is cut into groups of about equal size, named by their means.
        alpha : float
            0.05 gives 95% intervals.

        Returns
        -------
        DataFrame
            By group and level: `n` people, `observed`, `fitted`, Wilson's `lower` and `upper` limits for the
            observed share, and `residual`, O − E over its standard deviation. That is √Σ p (1 − p), less the
            part that fitting the parameters to these same rows removes. Under a right model, about 1 residual
            in 20 is beyond ±2. A count that the model must fit exactly has 0. The last three columns need
            independent rows.

        Examples
        --------
        >>> from polylogit import Cumulative, PolyLogit, datasets
        >>> miners = datasets.load_miners()
        >>> fit = PolyLogit.from_formula("severity ~ years", miners, Cumulative(), weights="count").fit()
        >>> fit.observed_and_fitted("years").loc[5.8, ["observed", "fitted"]].round(2)
                observed  fitted
        level
        normal       1.0    0.97
        mild         0.0    0.02
        severe       0.0    0.01
        """
        rows, (group, names) = self._forecasts(), _grouped(self._sample, by, bins)
        tables = [self._shares(rows, group, k, alpha) for k in range(len(self.levels))]
        return _group_by_group(tables, names, self.levels, "level")

    def empirical_logits(self, by: str, *, bins: int = 10, alpha: float = 0.05) -> pd.DataFrame:
        """Each logit as observed in groups of rows, log((top + ½) / (bottom + ½)), beside the model's.

        Curves that bend speak against a straight line in `by`; curves that fan out, against parallel slopes.

        Parameters
        ----------
        by, bins, alpha
            As for `observed_and_fitted`.

        Returns
        -------
        DataFrame
            By group and logit: `n` people, `observed`, `fitted` (the logit of the group's mean probabilities)
            and, for independent rows, the observed logit's `se`, `lower` and `upper`.

        Examples
        --------
        >>> from polylogit import Cumulative, PolyLogit, datasets
        >>> miners = datasets.load_miners()
        >>> fit = PolyLogit.from_formula("severity ~ years", miners, Cumulative(), weights="count").fit()
        >>> fit.empirical_logits("years")["observed"].head(2).round(2).tolist()  # log(98.5 / 0.5)
        [5.28, 5.28]
        """
        rows, (group, names) = self._forecasts(), _grouped(self._sample, by, bins)
        observed, expected = rows.totals(group, rows.happened), rows.totals(group, rows.p)
        tables = []
        for numerator, denominator in zip(*self.structure.sets(self.levels), strict=True):
            top, bottom = numerator @ observed + 0.5, denominator @ observed + 0.5  # so that 0 has a logit
            logit, se = np.log(top / bottom), np.sqrt(1 / top + 1 / bottom)
            fitted = np.log((numerator @ expected) / (denominator @ expected))
            table = pd.DataFrame({"n": self._sizes(rows, group), "observed": logit, "fitted": fitted})
            if self._fitted.is_independent:
                half = critical_value(alpha) * se
                table = table.assign(se=se, lower=logit - half, upper=logit + half)
            tables.append(table)
        return _group_by_group(tables, names, self.labels, "logit")

    def calibration(
        self,
        new: Table | None = None,
        *,
        y: Column | None = None,
        weights: str | Column | None = None,
        bins: int = 10,
        alpha: float = 0.05,
    ) -> pd.DataFrame:
        """For each level, how often it happened among the rows that were given about the same probability.

        Parameters
        ----------
        new, y, weights
            As for `log_score`.
        bins, alpha
            As for `observed_and_fitted`, whose columns the table has. Its rows are by level and bin.

        Examples
        --------
        >>> from polylogit import Cumulative, PolyLogit, datasets
        >>> fit = PolyLogit.from_formula("stage ~ albumin", datasets.load_liver(), Cumulative()).fit()
        >>> int(fit.calibration(bins=5).loc["stage 4", "n"].sum())
        399
        """
        rows = self._forecasts(new, y, weights)
        groups = [_binned(p, rows.weights, bins) for p in rows.p.T]
        tables = [self._shares(rows, group, k, alpha, new is not None) for k, group in enumerate(groups)]
        return pd.concat(tables, keys=self.levels, names=["level", "bin"]).rename(lambda k: k + 1, level=1)

    def log_score(
        self, new: Table | None = None, *, y: Column | None = None, weights: str | Column | None = None
    ) -> float:
        """The mean of −log p, where p is the probability given to what happened. Lower is better.

        Parameters
        ----------
        new : DataFrame, dict or array, optional
            Rows that the fit has not seen; incomplete ones are left out. The rows fitted flatter the model.
        y, weights : list, array or Series, optional
            Their responses and weights, unless `new` holds them under the names that the fit used.

        Examples
        --------
        >>> from polylogit import Cumulative, PolyLogit, datasets
        >>> liver = datasets.load_liver()
        >>> fit = PolyLogit.from_formula("stage ~ albumin + oedema", liver[::2], Cumulative()).fit()
        >>> round(fit.log_score(liver[1::2]), 1)
        1.2
        """
        rows = self._forecasts(new, y, weights)
        counts = rows.happened * rows.weights[:, None]
        with np.errstate(divide="ignore"):  # what was ruled out and then happened has an infinite score
            return -self.structure.log_likelihood(rows.eta, counts, self.levels) / float(counts.sum())

    def brier_score(
        self, new: Table | None = None, *, y: Column | None = None, weights: str | Column | None = None
    ) -> float:
        """The mean of Σ_k (p_k − [y = k])², from 0 to 2. Lower is better. Arguments as for `log_score`."""
        rows = self._forecasts(new, y, weights)
        return float(np.average(((rows.p - rows.happened) ** 2).sum(axis=1), weights=rows.weights))

    def residuals(self) -> pd.DataFrame:
        """Pearson's residuals, ([y = k] − p_k) / √(p_k (1 − p_k)), as rows × levels.

        Each is one person's, so in a table of counts each count has a row. For the residual of a group of
        people, see `observed_and_fitted`.

        Examples
        --------
        >>> from polylogit import Cumulative, PolyLogit, datasets
        >>> fit = PolyLogit.from_formula("stage ~ albumin", datasets.load_liver(), Cumulative()).fit()
        >>> fit.residuals().shape
        (399, 4)
        """
        rows = self._forecasts()
        spread = np.sqrt(rows.p * (1 - rows.p)).clip(1e-150)
        return pd.DataFrame((rows.happened - rows.p) / spread, self._sample.index, self.levels)

    def plot_observed_and_fitted(
        self, by: str, *, bins: int = 10, alpha: float = 0.05, ax: Axes | None = None
    ) -> Axes:
        """The table of `observed_and_fitted`: observed shares as points, and the model as lines."""
        table = self.observed_and_fitted(by, bins=bins, alpha=alpha)
        return plots.beside_the_data(table, "Share", alpha, ax)

    def plot_empirical_logits(
        self, by: str, *, bins: int = 10, alpha: float = 0.05, ax: Axes | None = None
    ) -> Axes:
        """The table of `empirical_logits`: observed logits as points, and the model as lines."""
        table = self.empirical_logits(by, bins=bins, alpha=alpha)
        return plots.beside_the_data(table, "Log odds", alpha, ax)

    def plot_calibration(
        self,
        new: Table | None = None,
        *,
        y: Column | None = None,
        weights: str | Column | None = None,
        bins: int = 10,
        alpha: float = 0.05,
        ax: Axes | None = None,
    ) -> Axes:
        """The table of `calibration`. Where the probabilities are right, the points lie on the diagonal."""
        table = self.calibration(new, y=y, weights=weights, bins=bins, alpha=alpha)
        return plots.calibration(table, alpha, ax)

    def _forecasts(self, new: Any = None, y: Any = None, weights: Any = None) -> Forecasts:
        """For the rows fitted, or for the complete rows of new data."""
        if new is None and (y is not None or weights is not None):
            raise ValueError("y= and weights= describe new data. Give those too, as the first argument.")
        sample = self._sample
        fitted = sample.X, sample.index, sample.y, sample.weights
        X, index, y, weights = fitted if new is None else sample.encode_with_responses(new, y, weights)
        eta = self._fitted.logits(X, index)
        return Forecasts(eta, self.structure.inverse(eta, self.levels), y, weights)

    def _shares(
        self, rows: Forecasts, group: Codes, k: int, alpha: float, is_new: bool = False
    ) -> pd.DataFrame:
        """Level k's observed share and mean probability in each group."""
        p, n, z = rows.p[:, k], np.bincount(group, rows.weights), critical_value(alpha)
        count, expected, variance = rows.totals(group, np.c_[rows.y == k, p, p * (1 - p)])
        table = pd.DataFrame({"n": self._sizes(rows, group), "observed": count / n, "fitted": expected / n})
        if not self._fitted.is_independent:  # the rest takes a share to be binomial
            return table
        left = variance if is_new else variance - self._variance_of_expected(p * rows.weights, group, k)
        gap = np.where(left > 1e-6 * variance, (count - expected) / np.sqrt(left.clip(1e-300)), 0)
        # Wilson's interval, which unlike Wald's has a width where the share is 0 or 1.
        centre = (count + z**2 / 2) / (n + z**2)
        half = z * np.sqrt(count * (1 - count / n) + z**2 / 4) / (n + z**2)
        return table.assign(lower=(centre - half).clip(0), upper=(centre + half).clip(0, 1), residual=gap)

    def _variance_of_expected(self, expected: Array, group: Codes, k: int) -> Array:
        """How much each group's E varies with the estimates. E follows O, so O − E varies less by as much."""
        fit, objective = self._fitted, self._fitted.objective
        # The derivative of p is p times that of log p, so E's is the score of rows whose counts are E.
        blocks = objective.blocks_of(np.outer(np.eye(len(self.levels))[k], expected))
        gradients = objective.by_group(objective.row_scores(fit.as_theta_of(objective), blocks), group)
        return (gradients * (fit.expected_covariance(objective) @ gradients)).sum(axis=0)

    def _sizes(self, rows: Forecasts, group: Codes) -> Codes:
        return np.bincount(group, None if self._sample.is_survey else rows.weights).astype(np.int64)


def _grouped(sample: Sample, by: str, bins: int) -> tuple[Codes, pd.Index]:
    """The group of each row fitted, and the groups' names. Rows with no value come last, and have no name."""
    values = column(by, sample.source, "groups").iloc[sample.rows]
    group, names = pd.factorize(values, sort=True)
    if not len(names):
        raise ValueError(f"{by!r} is missing in every row that was fitted.")
    if len(names) > bins and is_numeric(values) and by not in sample.categories:
        x, weights = values[group >= 0].to_numpy(dtype=float), sample.weights[group >= 0]
        group[group >= 0] = binned = _binned(x, weights, bins)
        names = np.bincount(binned, weights * x) / np.bincount(binned, weights)
    return np.where(group < 0, len(names), group), pd.Index(names.tolist(), name=values.name)


def _binned(x: Array, weights: Array, bins: int) -> Codes:
    """At most `bins` groups of about equal weight, numbered as x rises. Equal values stay together."""
    if not isinstance(bins, int | np.integer) or bins < 1:
        raise ValueError(f"bins is the number of groups, such as 10; got {bins!r}.")
    _, value = np.unique(x, return_inverse=True)
    sizes = np.bincount(value, weights)
    middles = (sizes.cumsum() - sizes / 2) / sizes.sum()
    return np.unique((middles * bins).astype(int).clip(0, bins - 1), return_inverse=True)[1][value]


def _group_by_group(tables: list[pd.DataFrame], groups: pd.Index, keys: list[Any], name: str) -> pd.DataFrame:
    """Tables of the same groups as one, in which each group's rows stand together."""
    long = pd.concat([each[: len(groups)].set_axis(groups) for each in tables], keys=keys, names=[name])
    return long.swaplevel().iloc[np.arange(len(long)).reshape(len(tables), -1).T.ravel()]
