"""Regression for alternatives."""

from functools import cache, partial

import numpy as np

from logitcourse.checking.choice import Choice, Right, Wrong
from logitcourse.checking.function import Function
from logitcourse.checking.numeric import Numeric
from logitcourse.checking.problem import Parts, Problem
from logitcourse.exercises import Exercise
from logitcourse.topics.fitting import Slopes
from logitcourse.topics.from_fits import FromFit
from logitcourse.topics.intervals import OddsRatioInterval
from logitcourse.topics.likelihood import LogLikelihood
from logitcourse.topics.predictions import MarginalEffects, Prediction, RiskRatios
from logitcourse.topics.regression import OddsRatio, TableOddsRatios
from polylogit import Baseline, PolyLogit
from polylogit.datasets import load_contraception, load_employment
from polylogit.results import PolyLogitResults

METHODS = ["none", "long-term", "short-term"]


@cache
def fit(predictors: str = "age + children + education") -> PolyLogitResults:
    return PolyLogit.from_formula(f"method ~ {predictors}", load_contraception(), Baseline("none")).fit()


def table_odds_ratios() -> Problem:
    women = load_contraception()
    yes, no = (women["method"][women["muslim"] == each].value_counts(sort=False) for each in ("yes", "no"))
    return TableOddsRatios(Baseline("none"), yes, no)


def five_years() -> Problem:
    where = "age", "short-term vs none"
    return Parts(
        odds_ratio=OddsRatio(fit().coef, *where, change=5),
        interval=OddsRatioInterval.from_fit(fit(), *where, change=5),
    )


def risk_ratios() -> Problem:
    p = fit().predict({"age": 30, "children": 3, "education": ["low", "high"]})
    return RiskRatios(p.iloc[0], p.iloc[1], reference="none")


def employment() -> Problem:
    model = partial(FromFit, Baseline("none"), "work ~ husband_income + children", load_employment())

    def ten_thousand(fit: PolyLogitResults) -> Numeric:
        return OddsRatio(fit.coef, "husband_income", fit.labels[-1], change=10)

    def mother(fit: PolyLogitResults) -> Numeric:
        her = {"husband_income": 15, "children[T.yes]": 1}
        return Prediction(fit.structure, fit.coef, her, fit.levels)

    return Parts(odds_ratio=model("husband_income", read=ten_thousand), mother=model("children", read=mother))


CHAPTER = "7"
EXERCISES = [
    Exercise(
        "contraception-table",
        table_odds_ratios,
        [
            "Work along one row at a time. What are the odds of long-term against none in that row?",
            "In each row, divide the method's count by the count for none. Then divide the `yes` row's "
            "odds by the `no` row's.",
        ],
        "Within a row the total cancels, so odds are a ratio of two counts. An odds ratio then divides one "
        "row's odds by the other's. Both are below 1: Muslim women have lower odds of either method "
        "against none.",
    ),
    Exercise(
        "write-log-likelihood",
        lambda: Function(
            LogLikelihood,
            (np.array([[0.5, 0.3, 0.2], [0.1, 0.6, 0.3], [0.7, 0.05, 0.25]]), np.array([0, 2, 2])),
            (np.array([[0.4, 0.6], [0.9, 0.1], [0.2, 0.8], [0.35, 0.65]]), np.array([1, 1, 0, 1])),
        ),
        [
            "Only one probability in each row matters: that of the category which the person is in.",
            "`p[i, y[i]]` is that probability for person `i`. Take its log, and add over the people.",
            "`p[np.arange(len(y)), y]` picks them all at once.",
        ],
        "Indexing with two arrays picks one entry from each row. The sum of their logs is the log of their "
        "product, which is the chance of the whole sample if people are independent.",
    ),
    Exercise(
        "children-at-the-same-age",
        lambda: Slopes(Baseline("none"), "method ~ children + age", load_contraception(), "children"),
        [
            "Start from the call to `PolyLogit.from_formula` above. Only the formula changes.",
            'Fit `"method ~ children + age"`, and read the row `children` of `coef` with `.loc`.',
        ],
        "With age in the model, each slope of children compares women of the same age. Both are larger than "
        "before, and the slope for short-term methods is more than three times as large.",
    ),
    Exercise(
        "five-years-older",
        five_years,
        [
            "Five years add five slopes to the logit. Stay on the logit scale until the last step.",
            "The standard error of five times the slope is five times the slope's standard error.",
            r"The odds ratio is $e^{5\beta}$, and its limits are $e^{5(\beta \pm 1.96\,\text{SE})}$.",
        ],
        "Each year multiplies the odds by the same factor, so five years multiply them by its fifth power. "
        "The limits are found for the slope, scaled by five, and only then exponentiated.",
    ),
    Exercise(
        "contraception-prediction",
        lambda: Prediction(
            Baseline("none"), fit().coef, {"age": 32, "children": 2, "education[T.mid-high]": 1}, METHODS
        ),
        [
            "Find her two logits first. Of the three education dummies, which is 1 for her?",
            "Each logit is its intercept, plus 32 times its age slope, plus 2 times its children slope, "
            "plus its mid-high slope.",
            "Give none a logit of 0, take `np.exp` of all three, and divide by their total.",
        ],
        "Her row of predictors times the table of coefficients gives both logits. From there it is chapter "
        "2 again: the reference has logit 0, and the three odds are divided by their total.",
    ),
    Exercise(
        "times-as-likely",
        risk_ratios,
        [
            '"Times as likely" is a ratio of probabilities. You need no coefficient for it.',
            "`fit.predict(pair)` has a row for each woman. Divide the second row by the first.",
        ],
        "A risk ratio divides one probability by another. Dividing each method's risk ratio by that of "
        "none would give the odds ratios back. They are so much larger because the probability of none "
        "falls so far.",
    ),
    Exercise(
        "positive-slope",
        lambda: Choice(
            "As $x$ rises without limit, what becomes of the probability of a long-term method?",
            Wrong(
                "It rises towards 1, because its slope is positive",
                "positive-slope-as-rising",
                "Short-term has a positive slope too, and the two probabilities cannot both approach 1.",
            ),
            Wrong(
                "It levels off at a quarter, its share of the two slopes",
                "slopes-as-shares",
                "A constant share needs constant odds between the two methods. What is the slope of that "
                "logit?",
            ),
            Wrong(
                "It levels off at a half, as the two methods share out none",
                "positive-slope-as-rising",
                "None does vanish. But an even split needs the odds between the two methods to settle at 1.",
            ),
            Right("It falls towards 0, although its slope is positive"),
            chapter=7,
        ),
        [
            "Compare the two methods with each other, and leave none out of it.",
            "The logit of long-term against short-term is the difference of the two given logits. What is "
            "its slope?",
        ],
        "The answer is **d**. The logit of long-term against short-term has slope 0.5 − 1.5 = −1. "
        "Long-term gains on none, but short-term gains on both, and in the end it takes everything.",
    ),
    Exercise(
        "write-marginal-effects",
        lambda: Function(
            MarginalEffects,
            (np.array([0.2, 0.3, 0.5]), np.array([0, 0.5, 1.5])),
            (np.array([0.1, 0.4, 0.3, 0.2]), np.array([-0.8, 0, 0.6, 1.1])),
        ),
        [
            r"Find $\bar\beta$ first. It is one number, in which each slope is weighted by its probability.",
            "`p @ slopes` is that average. Take it from each slope, and multiply by `p`.",
        ],
        "A category gains when its slope is above the probability-weighted average, and loses when it is "
        "below. The effects sum to zero, as they must if the probabilities are to keep summing to one.",
    ),
    Exercise(
        "canadian-employment",
        employment,
        [
            "Say the comparison in words. Which structure has it, and with which reference?",
            "One model with both predictors gives both answers. What is the unit of `husband_income`?",
            'Fit `work ~ husband_income + children` with `Baseline("none")`. Take `np.exp` of ten times the '
            "full-time slope of income, and use `predict` for the mother.",
        ],
        "The question sets each kind of work against none, so the logits are baseline-category ones. Income "
        "is in thousands, so the odds ratio is for ten units. The mother's probabilities come from the same "
        "fit.",
    ),
]
