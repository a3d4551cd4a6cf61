"""Regression for ordered levels."""

from functools import cache, partial

import numpy as np
import pandas as pd

from logitcourse.checking.choice import Choice, Right, Wrong
from logitcourse.checking.numeric import Numeric
from logitcourse.checking.problem import Parts, Problem
from logitcourse.exercises import Exercise
from logitcourse.topics.from_fits import FromFit, HigherOddsRatio
from logitcourse.topics.likelihood import ParameterCount
from logitcourse.topics.predictions import Prediction
from logitcourse.topics.regression import DistantOddsRatio
from logitcourse.topics.software import from_software
from polylogit import Adjacent, Cumulative, PolyLogit, Structure
from polylogit.datasets import load_liver, load_tumours
from polylogit.results import PolyLogitResults

COLUMNS = {"albumin": 1, "oedema": 1}
PARALLEL, FREE = ParameterCount(4, COLUMNS, parallel=True), ParameterCount(4, COLUMNS)


@cache
def fit(
    structure: Structure, predictors: str = "albumin + oedema", parallel: bool = True
) -> PolyLogitResults:
    return PolyLogit.from_formula(f"stage ~ {predictors}", load_liver(), structure, parallel=parallel).fit()


def prediction() -> Problem:
    cumulative = fit(Cumulative())
    return Prediction(Cumulative(), cumulative.coef, {"albumin": 3.2, "oedema[T.yes]": 1}, cumulative.levels)


def ordered_model() -> Problem:
    """What OrderedModel prints, worked back from our own fit, so that a check need not import it."""
    coef = fit(Cumulative(), "age + bilirubin").coef
    alpha = coef.loc["Intercept"].to_numpy()
    cuts = ["stage 1/stage 2", "stage 2/stage 3", "stage 3/stage 4"]
    raw = pd.Series([alpha[0], *np.log(np.diff(alpha))], cuts)
    return from_software("OrderedModel", raw, -coef.iloc[1:, 0])


def ten_years() -> Problem:
    def older(fit: PolyLogitResults) -> Numeric:
        return HigherOddsRatio(fit.coef, "age", fit.labels[0], change=10)

    return FromFit(
        Cumulative(), "stage ~ albumin + oedema + age", load_liver(), "age", parallel=True, read=older
    )


def tumours() -> Problem:
    model = partial(FromFit, Cumulative(), "grade ~ size + receptors", load_tumours(), parallel=True)

    def high_against_low(fit: PolyLogitResults) -> Numeric:
        return HigherOddsRatio(fit.coef, "receptors[T.high]", fit.labels[0])

    def patient(fit: PolyLogitResults) -> Numeric:
        return Prediction(fit.structure, fit.coef, {"size": 25}, fit.levels)

    return Parts(odds_ratio=model("receptors", read=high_against_low), patient=model("size", read=patient))


CHAPTER = "8"
EXERCISES = [
    Exercise(
        "count-parameters",
        lambda: Parts(free=FREE, parallel=PARALLEL),
        [
            "How many logits do four stages have? How many columns do albumin and oedema take?",
            "Every logit keeps its own intercept in both models. Only the slopes are shared.",
        ],
        "Three logits, each with an intercept and two slopes, make 9 parameters. With parallel slopes the "
        "three intercepts remain and the two slopes are shared, which makes 5.",
    ),
    Exercise(
        "first-against-last-stage",
        lambda: DistantOddsRatio(fit(Adjacent()).coef, "albumin", "stage 1 vs stage 2", change=0.5, steps=3),
        [
            r"Write $\log(p_1 / p_4)$ as a sum of adjacent logits. How many are there?",
            "Each of those logits rises by half the slope. Add the rises, then take `np.exp`.",
        ],
        r"The logit of stage 1 against stage 4 is the sum of three adjacent logits, so its slope is "
        r"$3\beta$. For half a unit, the odds ratio is $e^{0.5 \times 3\beta}$.",
    ),
    Exercise(
        "liver-prediction",
        prediction,
        [
            r"Find the three logits $\alpha_k + x'\beta$. Only the intercept differs between them.",
            r"Turn each into $P(Y \le k)$ with $1 / (1 + e^{-\eta})$.",
            "Put 0 before those and 1 after, and take the differences.",
        ],
        "The patient's predictors shift all three logits by the same amount. Each logit gives the "
        "probability of being at or below its cut, and a stage's own probability is the gap between two "
        "cuts.",
    ),
    Exercise(
        "read-oedema",
        lambda: Choice(
            "At the same albumin level, which statement does the fit support?",
            Wrong(
                "With oedema, the odds of being beyond any given stage are 0.41 times as high",
                "opposite-sign-convention",
                "Which side of each cut is on top in our cumulative logits?",
            ),
            Wrong(
                "With oedema, the chance of being beyond any given stage is 2.46 times as high",
                "odds-ratio-as-risk-ratio",
                "Most patients without oedema are beyond stage 1 already. That chance cannot even be "
                "doubled.",
            ),
            Right("With oedema, the odds of being beyond any given stage are 2.46 times as high"),
            Wrong(
                "With oedema, the odds of any given stage against the one below are 2.46 times as high",
                "other-structure",
                "That compares two neighbours, as an adjacent-category logit does. This model pools the "
                "stages.",
            ),
            chapter=8,
        ),
        [
            r"The slope's exponential multiplies $P(Y \le k) / P(Y > k)$. Is it above or below 1?",
            "Turn the odds over, and the odds ratio turns over too.",
        ],
        "The answer is **c**. Oedema multiplies the odds of being *at or below* any stage by 0.41. So it "
        "multiplies the opposite odds by the reciprocal, 2.46. A negative slope here means later stages.",
    ),
    Exercise(
        "ten-years-later-stage",
        ten_years,
        [
            "Add `age` to the formula, and keep `Cumulative()`. Which side of a cut does its slope favour?",
            "The slope is for the odds of an *earlier* stage, and for one year.",
            'Negate `params["age"]`, multiply by 10, and take `np.exp`.',
        ],
        "The slope of age is negative, so it points to later stages. Ten years multiply the odds of being at "
        r"or below a cut by $e^{10\beta}$, and so the odds of being beyond it by $e^{-10\beta}$.",
    ),
    Exercise(
        "translate-ordered-model",
        ordered_model,
        [
            "The slopes need one change, and the later thresholds another. The first threshold needs none.",
            "Negate the slopes. For each later threshold, take `np.exp` of the printed value and add it to "
            "the threshold before.",
        ],
        r"Its logit is $\alpha_k - x'\beta$, so our slopes are minus its slopes and our intercepts are its "
        r"thresholds. It prints the first threshold and then the logs of the steps, which a running sum of "
        r"exponentials undoes.",
    ),
    Exercise(
        "tumour-grade",
        tumours,
        [
            "The question asks for one odds ratio that holds at both cuts of a scale. Which model has that?",
            "Fit both predictors together. Mind the direction: which grades does a positive slope favour?",
            "Fit `grade ~ size + receptors` with `Cumulative()`. Take `np.exp` of minus the slope of "
            "`receptors[T.high]`, and use `predict` for the patient.",
        ],
        "One odds ratio for every cut is the proportional odds model. The slope of high receptors is "
        "positive, which points to lower grades, so the odds ratio for a higher grade is below 1.",
    ),
]
