"""Lipovetsky's trinomial method: three ordered outcomes in one binary logit.

The stack is never built. Negating x turns p into 1 − p, so a success at −x is a failure at x, and each
original row can be given the successes and failures that its stacked rows stand for.
"""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from polylogit.fitting.covariance import Covariance
from polylogit.fitting.estimation import estimate
from polylogit.fitting.likelihood import Binomials
from polylogit.fitting.objective import Layout, Objective
from polylogit.fitting.threads import one_thread
from polylogit.inputs.labelled import Array, Axes, Column, Level, Levels, Table, check_choice
from polylogit.inputs.reading import Reader
from polylogit.inputs.responses import require_three
from polylogit.inputs.sample import Sample
from polylogit.results import plots
from polylogit.results.estimates import Summary, TermEstimates
from polylogit.results.ratios import coefficient
from polylogit.structures import expit
from polylogit.trinomial import classification
from polylogit.trinomial.classification import Cutoffs, find_cutoffs

INTERCEPTS = ("flipped", "separate", "none")
# Columns: negative, neutral, positive. Rows: the positive half of the stack, then the negative half.
SUCCESSES = np.array([[0.0, 0, 1], [0, 1, 0]])
FAILURES = np.array([[0.0, 1, 0], [1, 0, 0]])


class TrinomialLogit:
    """Three ordered outcomes in one binary logit, fitted to the stack that `stack` lays out.

    Positives with X, and negatives with −X, are each set against the neutrals. The fit gives one score::

        score = expit(α + x'β)

    It lies near 0 for negatives and near 1 for positives, and two cut-offs on it classify all three.

    Parameters
    ----------
    y : list, array or Series
        The response of each row.
    X : DataFrame, dict or array
        The predictors, with or without a column of ones.
    levels : list, optional
        The negative, neutral and positive responses, in that order.
    intercept : {"flipped", "separate", "none"}
        Flipped with the predictors, separate for each half of the stack, or left out. With "separate", the
        score uses half their difference. With "none", a category's first level still has no dummy.
    weights : list, array or Series, optional
        How many people each row stands for.
    sampling_weights : list, array or Series, optional
        A survey's weights. They weight the fit, the cut-offs and the hit rate, and `nobs` counts rows.

    Examples
    --------
    >>> from polylogit import TrinomialLogit, datasets
    >>> voters = datasets.load_economy()
    >>> fit = TrinomialLogit(voters["rating"], voters[["household", "blair", "vote"]]).fit()
    >>> round(fit.hit_rate, 2)
    0.54
    """

    def __init__(
        self,
        y: Column,
        X: Table,
        *,
        levels: Levels | None = None,
        intercept: str | None = "flipped",
        weights: str | Column | None = None,
        sampling_weights: Column | None = None,
    ) -> None:
        self._set_up(Reader(levels, weights, sampling_weights, ordered=True).from_arrays(y, X), intercept)

    @classmethod
    def from_formula(
        cls,
        formula: str,
        data: Table,
        *,
        levels: Levels | None = None,
        intercept: str | None = "flipped",
        weights: str | Column | None = None,
        sampling_weights: str | Column | None = None,
    ) -> Self:
        """The model for a formula such as "rating ~ age + vote". Weights may name a column of `data`."""
        sample = Reader(levels, weights, sampling_weights, ordered=True).from_formula(formula, data)
        return cls.from_sample(sample, intercept)

    @classmethod
    def from_sample(cls, sample: Sample, intercept: str | None) -> Self:
        """The model for rows that have been read already, as in a fold of cross-validation."""
        model = cls.__new__(cls)
        model._set_up(sample, intercept)
        return model

    def _set_up(self, sample: Sample, intercept: str | None) -> None:
        require_three(sample.levels)
        self.sample, self.intercept = sample, "none" if intercept is None else intercept
        check_choice(self.intercept, INTERCEPTS, "The intercept")
        if self.intercept == "none":
            self.sample = replace(sample, X=sample.X[:, 1:], has_intercept=False)
        if not self.sample.columns:
            raise ValueError("With no intercept and no predictors there is nothing to fit.")

    def fit(
        self, *, rule: str = "hit-rate", cluster: str | Column | None = None, maxiter: int = 200
    ) -> TrinomialResults:
        """Fit the stack. Errors are clustered by respondent, or by `cluster` if rows belong together.

        `rule` chooses the cut-offs: "hit-rate" or "youden".
        """
        check_choice(rule, classification.RULES, "The rule")
        sample, separate = self.sample, self.intercept == "separate"
        clusters = None if cluster is None else sample.groups(cluster, "cluster")
        halves = np.eye(2) if separate else np.ones((1, 2))  # with one intercept they are one logit
        free = np.arange(len(sample.columns)) == 0
        labels = ["positive half", "negative half"] if separate else ["stack"]
        with one_thread(sample.X):
            objective = Objective(sample, Binomials(halves @ SUCCESSES, halves @ FAILURES), free)
            theta, covariance, _ = estimate(objective, labels, clusters, maxiter, robust=True)
        if separate:  # the negative half was fitted with its sign turned back
            flip = np.diag(np.where(np.arange(len(theta)) == 1, -1.0, 1.0))
            theta, covariance = flip @ theta, covariance.of(flip)
        return TrinomialResults(self, objective.layout, theta, covariance, rule)


class TrinomialResults(TermEstimates):
    """A stacked fit, with score = expit(α + x'β), as `TrinomialLogit.fit` returns it.

    It has no AIC: with the neutrals counted twice, its objective is no likelihood.

    Attributes
    ----------
    params, bse : Series
        The coefficients, and their standard errors clustered by respondent.

    Examples
    --------
    >>> from polylogit import TrinomialLogit, datasets
    >>> fit = TrinomialLogit.from_formula("rating ~ household + blair", datasets.load_economy()).fit()
    >>> fit.classify({"household": [1, 5], "blair": [1, 5]}).tolist()
    ['negative', 'positive']
    """

    def __init__(
        self, model: TrinomialLogit, layout: Layout, theta: Array, covariance: Covariance, rule: str
    ) -> None:
        self.model, self.rule = model, rule
        names, self._scoring = model.sample.columns, theta
        if model.intercept == "separate":
            names = ["Intercept (positive)", "Intercept (negative)", *names[1:]]
            self._scoring = np.append((theta[0] - theta[1]) / 2, theta[2:])
        super().__init__(model.sample, layout, names, theta, covariance)

    def predict(self, new: Table | None = None) -> pd.Series:
        """The score: near 0 for negatives and near 1 for positives. It is not P(positive)."""
        X, index = self._sample.encode(new)
        return pd.Series(self.score_rows(X), index=index, name="score")

    def score_rows(self, X: Array) -> Array:
        """The score of each row of a matrix that has a column for each coefficient."""
        return expit(linear_score(X, self._scoring))

    @cached_property
    def cutoffs(self) -> Cutoffs:
        """The lower and upper cut-off on the score, chosen on the data fitted."""
        y, weights = self._sample.y, self._sample.weights
        return find_cutoffs(y, self.score_rows(self._sample.X), rule=self.rule, weights=weights)

    def classify(self, new: Table | None = None) -> pd.Series:
        """The class that the cut-offs give to each row of new data, or of the data fitted."""
        score = self.predict(new)
        classes = pd.Categorical.from_codes(self.cutoffs.codes(score.to_numpy()), self.levels, ordered=True)
        return pd.Series(classes, index=score.index, name="predicted")

    def cross_table(self) -> pd.DataFrame:
        """Observed × predicted counts, in the data fitted."""
        predicted = self.cutoffs.codes(self.score_rows(self._sample.X))
        return classification.tabulate(self._sample.y, predicted, self._sample.weights, self.levels)

    @property
    def hit_rate(self) -> float:
        """The share classified rightly in the data fitted, which flatters the method."""
        return classification.hit_rate(self.cross_table())

    def roc_curve(self, level: Level) -> pd.DataFrame:
        """One level against the rest.

        Rows are ranked by 1 − score for the negative level, 1 − |2·score − 1| for the neutral, and the score.
        """
        return classification.roc_curve(*self._against_the_rest(level))

    @property
    def roc_areas(self) -> pd.Series:
        """The area under each level's ROC curve."""
        areas = [classification.roc_area(*self._against_the_rest(level)) for level in self.levels]
        return pd.Series(areas, index=self.levels, name="area")

    def _against_the_rest(self, level: Level) -> tuple[Any, Array, Array]:
        check_choice(level, self.levels, "The level")
        k, eta = self.levels.index(level), linear_score(self._sample.X, self._scoring)
        rankings = [expit(-eta), 2 * expit(-abs(eta)), expit(eta)]  # negative, neutral, positive
        return self._sample.y == k, rankings[k], self._sample.weights

    def summary(self, alpha: float = 0.05) -> Summary:
        """A report: the cut-offs, the hit rate, and each coefficient with its test and interval."""
        negative, neutral, positive = self.levels
        never = [level for level, n in self.cross_table().sum().items() if not n]
        notes = [
            f"A positive coefficient moves the score from {negative}, through {neutral}, towards {positive}.",
            f"Intercept: {self.model.intercept}",
            f"Cut-offs ({self.rule}): {self.cutoffs.lower:.3f} and {self.cutoffs.upper:.3f}; "
            f"hit rate in sample: {self.hit_rate:.3f}",
            *(f"These cut-offs classify nobody as {level}." for level in never),
            f"Standard errors: clustered {'as asked' if self.n_clusters else 'by respondent'}",
        ]
        title = f"Trinomial stacked logit for {self._sample.response}"
        return self._summary(title, notes, self._table(alpha), alpha)

    def plot_coefficients(self, *, alpha: float = 0.05, ax: Axes | None = None) -> Axes:
        """Each slope with its interval."""
        slopes = self._table(alpha).loc[self._sample.predictors.columns[1:]]
        labels = [coefficient(self._sample, column).label({}) for column in slopes.index]
        table = slopes.assign(label=labels, logit="higher vs lower levels")
        return plots.forest(table, "Change in the log odds", alpha, ax)

    def plot_roc(self, *, ax: Axes | None = None) -> Axes:
        """The ROC curve of each level against the rest."""
        return plots.roc_curves({level: self.roc_curve(level) for level in self.levels}, self.roc_areas, ax)

    def plot_scores(self, *, ax: Axes | None = None) -> Axes:
        """How the score is spread in each observed class, with the cut-offs."""
        sample = self._sample
        return plots.scores(self.score_rows(sample.X), sample.counts(), self.levels, self.cutoffs, ax)


def linear_score(X: Array, coefficients: Array) -> Array:
    """X @ coefficients, by column: a matrix product can round equal rows differently and break a tie."""
    return sum((x * b for x, b in zip(X.T, coefficients, strict=True)), start=np.zeros(len(X)))
