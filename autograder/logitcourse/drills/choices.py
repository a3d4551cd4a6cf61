"""Practice with the conditional logit and best–worst tasks."""

import numpy as np
import pandas as pd

from logitcourse.drills.drill import Drill, Topic, bullets, one_of, pick, steps, widened
from logitcourse.randomising.draw import Numbers
from logitcourse.topics.choices import BestThenWorst, ChoiceShares, WillingnessToPay


def _utilities(draw: Numbers) -> pd.Series:
    """Four utilities, well apart, so that each mistake gives a value of its own."""
    ranges = [(1.3, 1.6), (0.7, 1.0), (0.1, 0.4), (-0.8, -0.5)]
    values = [draw.number(f"utility {k}", *ranges[k]) for k in draw.distinct("order", range(4), 4)]
    return pd.Series(values, ["tea", "coffee", "juice", "water"])


def _withdrawn(draw: Numbers) -> Drill:
    utilities = _utilities(draw)
    gone = utilities.nlargest(2).index[pick(draw, "gone", [0, 1])]
    offered = list(utilities.index.drop(gone))
    question = (
        f"A café's drinks have these utilities, and it has run out of {gone}. By the conditional logit, "
        f"what are the probabilities of {offered[0]}, {offered[1]} and {offered[2]}?"
    )
    hints = [
        "Only what is on offer enters the sum.",
        "Take `np.exp` of the three, and divide by their total.",
    ]
    problem, weights = ChoiceShares(utilities, offered), np.exp(utilities[offered])
    working = steps({"exp of the utilities": weights, "their total": weights.sum()})
    return Drill(f"{question}\n\n{bullets(utilities)}", utilities, problem, hints, working)


def _best_then_worst(draw: Numbers) -> Drill:
    utilities = _utilities(draw)
    best, worst = str(utilities.idxmax()), str(utilities.idxmin())
    question = (
        f"A task shows four drinks with these utilities. Find the probability that {best} is picked as "
        f"best, and then {worst} as the worst of the rest."
    )
    hints = [
        "Multiply the probabilities of two choices.",
        "For the second, take the best away and negate the other three utilities.",
    ]
    problem = BestThenWorst(utilities, best, worst)
    first = np.exp(utilities[best]) / np.exp(utilities).sum()
    working = steps({f"P({best} is best)": first, f"P({worst} is then worst)": problem.value() / first})
    return Drill(f"{question}\n\n{bullets(utilities)}", utilities, problem, hints, working)


def _worth(draw: Numbers) -> Drill:
    slopes = pd.Series(
        {"price": draw.number("price", -0.09, -0.03, decimals=3), "days": draw.number("days", -0.9, -0.3)}
    )
    question = (
        "A conditional logit for the choice of a courier has these slopes, for the price in pounds and the "
        "days that delivery takes. How many pounds would people pay to save one day?"
    )
    hints = ["Saving a day adds utility. Each pound takes some away.", "Divide one slope by the other."]
    problem = WillingnessToPay(slopes["days"], slopes["price"])
    working = steps({"utility of a day saved": -slopes["days"], "utility of a pound kept": -slopes["price"]})
    return Drill(f"{question}\n\n{bullets(slopes)}", slopes, problem, hints, working)


TOPICS: dict[str, Topic] = {"choices": one_of(_withdrawn, _best_then_worst, _worth)}
ON_PAPER = {"choices": widened(TOPICS["choices"])}
