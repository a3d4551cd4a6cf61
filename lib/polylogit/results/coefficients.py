"""A structure's coefficients: as tables, as odds ratios and in a plot."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np
import pandas as pd

from polylogit.fitting.covariance import critical_value
from polylogit.fitting.estimation import Fitted
from polylogit.fitting.profile import profile_limits
from polylogit.inputs.labelled import Array, Axes, check_choice
from polylogit.results import hypotheses, plots
from polylogit.results.estimates import TermEstimates, wald_table
from polylogit.results.ratios import coefficient

EVERY_LOGIT = "every logit"


class Coefficients(TermEstimates):
    """Estimates for a structure's logits. A free slope is named like "age: B vs A", a parallel one "age"."""

    def __init__(self, fitted: Fitted) -> None:
        self._fitted, self.model = fitted, fitted.model
        self.structure, self.labels = self.model.structure, self.model.labels
        sample, layout = self.model.sample, self.model.layout
        logits = [self.labels if free else [EVERY_LOGIT] for free in layout.free]
        self._keys = [(column, label) for k, column in enumerate(sample.columns) for label in logits[k]]
        names = [f"{column}: {label}" if label in self.labels else column for column, label in self._keys]
        super().__init__(sample, layout, names, fitted.theta, fitted.covariance)

    @property
    def coef(self) -> pd.DataFrame:
        """Terms × logits. A parallel slope is repeated along its row."""
        return self._by_logit(self._theta)

    @property
    def coef_se(self) -> pd.DataFrame:
        """The standard errors of `coef`, as terms × logits."""
        return self._by_logit(self.bse.to_numpy())

    def _by_logit(self, values: Array) -> pd.DataFrame:
        return pd.DataFrame(values[self._layout.index], index=self._sample.columns, columns=self.labels)

    def _labelled_table(self, alpha: float) -> pd.DataFrame:
        return self._table(alpha).set_axis(pd.MultiIndex.from_tuples(self._keys, names=["term", "logit"]))

    def conf_int(self, alpha: float = 0.05, *, method: str = "wald") -> pd.DataFrame:
        """Confidence intervals. As in statsmodels, column 0 is the lower limit and column 1 the upper.

        Parameters
        ----------
        alpha : float
            0.05 gives 95% intervals.
        method : {"wald", "profile"}
            Wald's is the estimate ± 1.96 standard errors. The profile interval holds every value that a
            likelihood-ratio test would not reject; it is the better one in a small sample.

        Examples
        --------
        >>> from polylogit import Cumulative, PolyLogit, datasets
        >>> fit = PolyLogit.from_formula("stage ~ oedema", datasets.load_liver(), Cumulative()).fit()
        >>> fit.conf_int(method="profile").loc["oedema[T.yes]"].round(2).tolist()
        [-1.85, -0.76]
        """
        if method == "wald":
            return super().conf_int(alpha)
        return pd.DataFrame(self._profile(np.eye(len(self._theta)), alpha, method), self.params.index)

    def _profile(self, combinations: Array, alpha: float, method: str) -> Array:
        check_choice(method, ["wald", "profile"], "The method")
        hypotheses.require_likelihood(self._fitted, "A profile interval")
        return profile_limits(self._fitted.objective, combinations, critical_value(alpha))

    def odds_ratios(
        self, alpha: float = 0.05, *, towards: str | None = None, method: str = "wald"
    ) -> pd.DataFrame:
        """exp(slope) and its interval, by term and logit. With an interaction or a spline, use `table`.

        Parameters
        ----------
        alpha, method
            As for `conf_int`.
        towards : {"higher", "lower"}, optional
            Turn each logit so that a ratio above 1 favours those levels. Most papers go towards the higher.
            By default each logit keeps its own direction.

        Examples
        --------
        >>> from polylogit import Cumulative, PolyLogit, datasets
        >>> fit = PolyLogit.from_formula("stage ~ oedema", datasets.load_liver(), Cumulative()).fit()
        >>> fit.odds_ratios(towards="higher").round(1).to_numpy()
        array([[3.6, 2.1, 6.3]])
        """
        slopes = self._log_ratios(np.eye(len(self._sample.columns))[1:], alpha, towards, method)
        terms = [self._sample.columns[1 + k] for k in slopes.index]
        logits = np.where(slopes["is_parallel"], EVERY_LOGIT, slopes["logit"])
        logs = slopes[["coef", "lower", "upper"]].to_numpy()
        index = pd.MultiIndex.from_arrays([terms, logits], names=["term", "logit"])
        with np.errstate(over="ignore"):
            return pd.DataFrame(np.exp(logs), index, ["odds_ratio", "lower", "upper"])

    def plot_coefficients(
        self, *, alpha: float = 0.05, towards: str | None = None, ax: Axes | None = None
    ) -> Axes:
        """Each slope with its interval. `towards` turns the logits, as for `odds_ratios`."""
        slopes = self._log_ratios(np.eye(len(self._sample.columns))[1:], alpha, towards, "wald")
        labels = [coefficient(self._sample, self._sample.columns[1 + k]).label({}) for k in slopes.index]
        return plots.forest(slopes.assign(label=labels), "Change in the log odds", alpha, ax)

    def _log_ratios(
        self, changes: Iterable[Array | None], alpha: float, towards: str | None, method: str
    ) -> pd.DataFrame:
        """How each change in the columns of X moves each logit, or all alike, by the change's number."""
        directions, keys, rows = self._directions(towards), [], []
        for number, change in ((k, change) for k, change in enumerate(changes) if change is not None):
            for k, logit in enumerate(self.labels if change[self._layout.free].any() else [EVERY_LOGIT]):
                sign, name = directions[logit]
                keys.append((number, name, logit == EVERY_LOGIT))
                rows.append(np.bincount(self._layout.index[:, k], sign * change, len(self._theta)))
        R = np.array(rows, float).reshape(-1, len(self._theta))
        table = wald_table(R @ self._theta, self._covariance.of(R), pd.RangeIndex(len(R)), alpha, "coef")
        if method != "wald":
            table[["lower", "upper"]] = self._profile(R, alpha, method)
            table["pvalue"] = [hypotheses.drop(self._fitted, row[None], R[:0]).pvalue for row in R]
        return table.join(pd.DataFrame(keys, columns=["number", "logit", "is_parallel"])).set_index("number")

    def _directions(self, towards: str | None) -> dict[str, tuple[int, str]]:
        """For each logit, and for a parallel slope: −1 if it must be turned, and whose odds it then gives."""
        check_choice(towards, [None, "higher", "lower"], "towards")
        if towards and not self.structure.ordered:
            raise ValueError("Baseline levels have no order. Choose a direction by Baseline(reference=...).")
        found = {}
        for each in self.structure.comparisons(self.levels):
            side = "higher" if each.top[0] > each.bottom[0] else "lower"
            sign = 1 if towards in (None, side) else -1
            found[each.label] = sign, " vs ".join([each.top_name, each.bottom_name][::sign])
        parallel = "higher vs lower levels" if (towards or side) == "higher" else "lower vs higher levels"
        found[EVERY_LOGIT] = sign, parallel if self.structure.ordered else f"each level vs {each.bottom_name}"
        return found
