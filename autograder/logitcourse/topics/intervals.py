"""The 95% interval for an odds ratio."""

from dataclasses import dataclass, field
from statistics import NormalDist
from typing import Any, Self

import numpy as np
import pandas as pd

from logitcourse.checking.mistakes import mistake
from logitcourse.checking.numeric import Numeric
from logitcourse.topics.regression import CHANGE_IGNORED, NOT_EXPONENTIATED, ROUNDED, rounded_first
from polylogit.results import PolyLogitResults

Z = NormalDist().inv_cdf(0.975)


@dataclass
class OddsRatioInterval(Numeric):
    """The 95% Wald interval of the odds ratio for a rise of `change`."""

    slope: float
    se: float
    change: float = 1
    others: dict[str, tuple[float, float]] = field(default_factory=dict)  # the term's other logits
    chapter = "binary-regression"

    @classmethod
    def from_fit(cls, fit: PolyLogitResults, term: str, logit: str, change: float = 1) -> Self:
        slopes, errors = fit.coef.loc[term], fit.coef_se.loc[term]
        others = {label: (slopes[label], errors[label]) for label in slopes.index.drop(logit)}
        return cls(slopes[logit], errors[logit], change, others)

    def value(self) -> pd.Series:
        return np.exp(self.change * self.limits(Z))

    def other_labels(self) -> list[list[str]]:
        return [["low", "high"], ["lo", "hi"], ["left", "right"], ["2.5%", "97.5%"], ["0.025", "0.975"]]

    def limits(self, z: float) -> pd.Series:
        """For the slope itself."""
        return pd.Series([self.slope - z * self.se, self.slope + z * self.se], ["lower", "upper"])


@mistake(OddsRatioInterval, NOT_EXPONENTIATED)
def interval_for_slope(problem: OddsRatioInterval) -> Any:
    return dict(enumerate([np.log(problem.value()), problem.limits(Z)]))


@mistake(
    OddsRatioInterval,
    (
        "You put a margin on each side of the odds ratio.",
        "The standard error belongs to the slope: find the limits there, and take np.exp last.",
    ),
)
def symmetric_interval(problem: OddsRatioInterval) -> Any:
    ratio, se = np.exp(problem.change * problem.slope), problem.change * problem.se
    margins = [Z * se, Z * ratio * se, Z * np.exp(se), np.exp(Z * se)]
    return {k: [ratio - margin, ratio + margin] for k, margin in enumerate(margins)}


@mistake(OddsRatioInterval, ("You went {} to each side.", "A 95% interval goes 1.96."))
def other_multiplier(problem: OddsRatioInterval) -> Any:
    multipliers = {"1 standard error": 1, "1.645 standard errors": 1.645, "2 standard errors": 2}
    multipliers |= {"0.95 standard errors": 0.95, "2.576 standard errors": 2.576}
    return {words: np.exp(problem.change * problem.limits(z)) for words, z in multipliers.items()}


@mistake(OddsRatioInterval, ("You used the variance.", "The margin is a multiple of the standard error."))
def variance_for_error(problem: OddsRatioInterval) -> Any:
    return OddsRatioInterval(problem.slope, problem.se**2, problem.change).value()


@mistake(OddsRatioInterval, CHANGE_IGNORED)
def interval_for_one_unit(problem: OddsRatioInterval) -> Any:
    return np.exp(problem.limits(Z)) if problem.change != 1 else None


@mistake(
    OddsRatioInterval, "You scaled the slope and not its standard error, which grows by the same factor."
)
def error_not_scaled(problem: OddsRatioInterval) -> Any:
    slope, factors = problem.change * problem.slope, [1, np.sqrt(abs(problem.change))]
    ways = {factor: OddsRatioInterval(slope, factor * problem.se).value() for factor in factors}
    return ways if problem.change != 1 else None


@mistake(OddsRatioInterval, "That is the interval for the opposite comparison.")
def upside_down(problem: OddsRatioInterval) -> Any:
    return 1 / problem.value()[::-1]


@mistake(OddsRatioInterval, ("You scaled the limits after taking np.exp.", "Scale them first."))
def limits_scaled_last(problem: OddsRatioInterval) -> Any:
    return problem.change * np.exp(problem.limits(Z)) if problem.change != 1 else None


@mistake(OddsRatioInterval, ROUNDED)
def limits_rounded_on_the_way(problem: OddsRatioInterval) -> Any:
    return rounded_first(problem, problem.change)


@mistake(
    OddsRatioInterval,
    ("That is the interval for {}.", "The question is about another logit."),
    chapter="regression-for-alternatives",
)
def interval_of_other_logit(problem: OddsRatioInterval) -> Any:
    return {label: OddsRatioInterval(*each, problem.change).value() for label, each in problem.others.items()}
