"""Standard errors, intervals and Wald tests: what any set of estimates offers."""

from __future__ import annotations

import html
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from polylogit.fitting.covariance import Covariance
from polylogit.fitting.objective import Layout
from polylogit.inputs.labelled import Array, Table, as_index
from polylogit.inputs.logits import only_positions
from polylogit.inputs.sample import Sample
from polylogit.results.wald import ChiSquareTest, adjusted, table_of, wald


def wald_table(
    estimate: Array, covariance: Covariance, index: pd.Index, alpha: float, name: str
) -> pd.DataFrame:
    se, half = covariance.se, covariance.margins(alpha)
    with np.errstate(divide="ignore", invalid="ignore"):
        columns = {name: estimate, "se": se, "z": estimate / se, "pvalue": covariance.pvalues(estimate / se)}
    return pd.DataFrame(columns | {"lower": estimate - half, "upper": estimate + half}, index)


def as_pvalue(p: float) -> str:
    return "none" if np.isnan(p) else "<0.001" if p < 0.001 else f"{p:.3f}"


@dataclass(frozen=True, repr=False)
class Summary:
    """A fit's report, as text or in a notebook."""

    title: str
    notes: list[str]
    table: pd.DataFrame

    def as_text(self) -> str:
        """The report as plain text."""
        return "\n".join([self.title, *self.notes, "", self._formatted().to_string()])

    __repr__ = as_text

    def _repr_html_(self) -> str:
        notes = "<br>".join(map(html.escape, self.notes))
        # The two classes stop Jupyter from reading "$5 to $10" as mathematics.
        return (
            f'<div class="tex2jax_ignore mathjax_ignore"><p><strong>{html.escape(self.title)}</strong><br>'
            f"{notes}</p>{self._formatted().to_html(border=0)}</div>"
        )

    def _formatted(self) -> pd.DataFrame:
        shown = self.table.map(lambda x: f"{x:.4f}" if 1e-3 <= abs(x) < 1e6 or abs(x) == 0 else f"{x:.2e}")
        pvalues = self.table["pvalue"].map(as_pvalue)
        return shown.assign(z=self.table["z"].map("{:.2f}".format), pvalue=pvalues)


class Estimates:
    """Parameters and their covariance, under the names that statsmodels uses."""

    def __init__(
        self, names: pd.Index, theta: Array, covariance: Covariance, nobs: float, n_missing: int = 0
    ) -> None:
        self._names, self._theta, self._covariance = names, theta, covariance
        self.nobs = int(nobs) if float(nobs).is_integer() else nobs
        self.n_missing, self.n_clusters = n_missing, covariance.n_clusters

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {len(self.params)} parameters, {self.nobs} observations>"

    @cached_property
    def params(self) -> pd.Series:
        """The estimate of each parameter."""
        return pd.Series(self._theta.copy(), index=self._names, copy=False)

    @cached_property
    def bse(self) -> pd.Series:
        """The standard error of each parameter."""
        return pd.Series(self._covariance.se.copy(), index=self._names, copy=False)

    @property
    def tvalues(self) -> pd.Series:
        """Each parameter divided by its standard error: its z statistic."""
        return self.params / self.bse

    @property
    def pvalues(self) -> pd.Series:
        """For each parameter, the two-sided p-value of the Wald test that it is zero."""
        return self._table()["pvalue"]

    def cov_params(self) -> pd.DataFrame:
        """The covariance matrix of the parameters. Its diagonal holds the squares of `bse`."""
        root = self._covariance.root
        return pd.DataFrame(root @ root.T, index=self.params.index, columns=self.params.index)

    def conf_int(self, alpha: float = 0.05) -> pd.DataFrame:
        """Wald intervals. As in statsmodels, column 0 is the lower limit and column 1 the upper."""
        return self._table(alpha)[["lower", "upper"]].set_axis([0, 1], axis=1)

    def wald_test(self, combinations: Table, values: Table = 0) -> ChiSquareTest:
        """Test that combinations @ params = values. A combination may be a dict, {parameter: multiplier}."""
        R = self._combinations(combinations)
        return wald(R @ self._theta - np.asarray(values), self._covariance.of(R))

    def contrast(self, combinations: Table, alpha: float = 0.05) -> pd.DataFrame:
        """Σ multiplier × parameter, with its standard error, test and interval, on the scale of log odds.

        Parameters
        ----------
        combinations : dict or list of dict
            {parameter: multiplier}, with the names in `params`.
        alpha : float
            0.05 gives a 95% interval.

        Examples
        --------
        >>> from polylogit import Baseline, PolyLogit, datasets
        >>> fit = PolyLogit.from_formula("method ~ age", datasets.load_contraception(), Baseline()).fit()
        >>> long_against_short = fit.contrast({"age: long-term vs none": 1, "age: short-term vs none": -1})
        >>> long_against_short[["estimate", "lower", "upper"]].round(3).to_numpy()
        array([[0.064, 0.046, 0.081]])
        """
        R = self._combinations(combinations)
        index = pd.Index([self._written_out(row) for row in R])
        return wald_table(R @ self._theta, self._covariance.of(R), index, alpha, "estimate")

    def _written_out(self, multipliers: Array) -> str:
        sizes = ["" if abs(m) == 1 else f"{abs(m):g} × " for m in multipliers]
        terms = zip(multipliers, sizes, self._names, strict=True)
        words = [f"{'+' if m > 0 else '−'} {size}({name})" for m, size, name in terms if m]
        return " ".join(sorted(words, key=lambda word: word[0])).removeprefix("+ ")

    def _combinations(self, given: Any) -> Array:
        """One combination of the parameters or several, as a matrix with a row for each."""
        if isinstance(given, pd.DataFrame):
            given = [row for _, row in given.iterrows()]
        elif isinstance(given, dict | pd.Series) or np.isscalar(given[0]):
            given = [given]
        return np.array([self._combination(row) for row in given])

    def _combination(self, row: Any) -> Array:
        names = self.params.index
        if isinstance(row, pd.Series) and not only_positions(row.index):
            row = row.to_dict()
        if isinstance(row, dict) and set(row) <= set(names):
            return np.array([row.get(name, 0.0) for name in names])
        if np.shape(row) != names.shape:
            raise ValueError(f"Give a number for each parameter, or a dict with keys among {list(names)}.")
        return np.asarray(row, dtype=float)

    def _table(self, alpha: float = 0.05) -> pd.DataFrame:
        return wald_table(self._theta, self._covariance, self.params.index, alpha, "coef")

    def _summary(self, title: str, notes: list[str], table: pd.DataFrame, alpha: float) -> Summary:
        n = self.n_missing
        rows = "1 row with a missing value was" if n == 1 else f"{n:,} rows with missing values were"
        used = f"Observations: {self.nobs:,}" + (f" ({rows} left out)" if n else "")
        intervals = f"Intervals: {100 * (1 - alpha):g}%"
        if self._covariance.n_units and (reference := self._covariance.reference)[0].min() < self.nobs:
            df, scale = reference[0].clip(1, self.nobs - 1), reference[1]
            span = " to ".join(dict.fromkeys(f"{each:,.0f}" for each in (df.min(), df.max())))
            intervals += f", from t with {span} degrees of freedom"
            if not scale.all():
                intervals += ". An infinite one rests on a single cluster or row, which hides its error"
        return Summary(title, [used, *notes, intervals], table)


class TermEstimates(Estimates):
    """The estimates of a regression, whose parameters belong to the terms of a formula."""

    def __init__(
        self, sample: Sample, layout: Layout, names: list[str], theta: Array, covariance: Covariance
    ) -> None:
        super().__init__(as_index(names), theta, covariance, sample.size, sample.n_missing)
        self._sample, self._layout, self.levels = sample, layout, sample.levels

    def wald_test_terms(self) -> pd.DataFrame:
        """For each term, the Wald test that it has no effect in any logit.

        The tests are type II: a term is tested as if the interactions that contain it were absent. So in
        `a * x` the test of `a` does not depend on where x is zero.
        """
        return self._each_term(self._type_two)

    def _each_term(self, test: Callable[[Array, Array], ChiSquareTest]) -> pd.DataFrame:
        pick, above = self._parameters_of, self._sample.predictors.containing
        return table_of(
            {term: test(pick([term]), pick(above(term))) for term in self._sample.predictors.terms}
        )

    def _type_two(self, own: Array, relatives: Array) -> ChiSquareTest:
        return self.wald_test(adjusted(own, relatives, self._covariance))

    def _parameters_of(self, terms: list[str]) -> Array:
        """A matrix that picks out the parameters of these terms."""
        sample = self._sample
        rows = [sample.columns.index(column) for term in terms for column in sample.predictors.terms[term]]
        return np.eye(len(self._theta))[np.unique(self._layout.index[rows])]
