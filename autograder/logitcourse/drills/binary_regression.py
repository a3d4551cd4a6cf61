"""Practice with binary logistic regression, on invented coefficients."""

import numpy as np
import pandas as pd

from logitcourse.drills.drill import Drill, bullets, one_of, pick, steps, widened
from logitcourse.randomising.draw import Numbers
from logitcourse.topics.binary_regression import FittedProbability, GroupOddsRatio, WaldPValue


def _probability(draw: Numbers) -> Drill:
    line = {"intercept": draw.number("intercept", -1.2, -0.4), "slope": draw.number("slope", 0.7, 0.95)}
    given = pd.Series(line | {"dose": pick(draw, "dose", [2, 2.5, 3])})
    question = (
        "In an invented model, the logit of recovery is a line in the dose. Find the probability of recovery "
        f"at this dose.\n\n{bullets(given)}"
    )
    hints = [
        "The logit is the intercept, plus the slope times the dose.",
        "Undo it with 1 / (1 + exp(−logit)).",
    ]
    logit = given["intercept"] + given["slope"] * given["dose"]
    working = steps({"logit": logit, "exp(−logit)": np.exp(-logit)})
    return Drill(question, given, FittedProbability(*given), hints, working)


def _p_value(draw: Numbers) -> Drill:
    se, z = draw.number("se", 0.1, 0.4), draw.number("z", 1.2, 2.2) * pick(draw, "sign", [-1, 1])
    given = pd.Series({"slope": round(z * se, 2), "standard error": se})
    question = f"Find the p-value of the Wald test that this invented slope is zero.\n\n{bullets(given)}"
    hints = [
        "z is the slope divided by its standard error.",
        "With `scipy.stats.norm`, take `2 * norm.sf(abs(z))`.",
    ]
    return Drill(question, given, WaldPValue(*given), hints, steps({"z": given["slope"] / se}))


def _interaction(draw: Numbers) -> Drill:
    given = pd.Series(
        {
            "dose": draw.number("slope", 0.5, 0.9),
            "dose:smoker[T.yes]": draw.number("interaction", 0.15, 0.35) * pick(draw, "sign", [-1, 1]),
            "smoker[T.yes]": draw.number("dummy", -1.6, -1.1),
        }
    )
    question = (
        "An invented model of recovery has these slopes. Among smokers, find the odds ratio for one more "
        f"unit of dose.\n\n{bullets(given)}"
    )
    hints = [
        "Write the logit with the dummy set to 1. What multiplies the dose?",
        "Add those two, then take `np.exp`.",
    ]
    working = steps({"slope among smokers": given["dose"] + given["dose:smoker[T.yes]"]})
    return Drill(question, given, GroupOddsRatio(*given), hints, working)


TOPICS = {"binary-regression": one_of(_probability, _p_value, _interaction)}
ON_PAPER = {"binary-regression": widened(one_of(_probability, _interaction))}
