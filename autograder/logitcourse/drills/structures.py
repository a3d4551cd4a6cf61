"""Practice with odds and logits, and with the four structures."""

import numpy as np

from logitcourse.drills.drill import (
    FROM_BASELINE,
    FROM_CUTS,
    FROM_NEIGHBOURS,
    FROM_STEPS,
    GRADES,
    Drill,
    Topic,
    bullets,
    pick,
    steps,
    way_back,
)
from logitcourse.randomising.draw import Numbers
from logitcourse.topics.binary import Logit, Probability
from logitcourse.topics.logits import Logits
from logitcourse.topics.probabilities import Probabilities
from polylogit import Adjacent, Baseline, Continuation, Cumulative, Structure


def _odds(draw: Numbers) -> Drill:
    p = draw.distribution("p", ["yes", "no"])["yes"]
    if pick(draw, "direction", [True, False]):
        hints = ["Find the odds first.", r"The logit is $\log(p / (1 - p))$."]
        question = f"An event has probability {p:g}. What is its logit?"
        return Drill(question, p, Logit(p, 1 - p), hints, steps({"odds": p / (1 - p)}))
    eta = draw.number("size", 0.2, 2.5) * pick(draw, "sign", [-1, 1])
    hints = ["Undo the log to find the odds.", r"The probability is $e^\eta / (1 + e^\eta)$."]
    question = f"An event has logit {eta:g}. What is its probability?"
    return Drill(question, eta, Probability(eta), hints, steps({"odds": np.exp(eta)}))


def _conversion(draw: Numbers, structure: Structure, levels: list[str], method: str) -> Drill:
    """A distribution to be turned into logits, or logits to be turned into a distribution."""
    p = draw.distribution("p", levels)
    kind = f"{structure.name} logits"
    if isinstance(structure, Baseline):
        kind += f", with {structure.reference} as the reference"
    order = " The levels are listed from lowest to highest." if structure.ordered else ""
    comparisons = " ".join(structure.describe(levels))
    if pick(draw, "direction", [True, False]):
        question = f"From these probabilities, compute the {kind}.{order}\n\n{bullets(p)}"
        hints = ["Say what is above and below the line in each ratio.", f"Take natural logs. {comparisons}"]
        return Drill(question, p, Logits(structure, p), hints, steps({"odds": np.exp(structure.logits(p))}))
    logits = structure.logits(p).round(2)
    hints = [f"Start by undoing the logs, and say what each result compares. {comparisons}", method]
    question = f"These are {kind}. Find the probabilities of {', '.join(levels)}.{order}\n\n{bullets(logits)}"
    working = steps(way_back(structure, logits, levels))
    return Drill(question, logits, Probabilities(structure, logits, levels), hints, working)


def _levels(draw: Numbers, names: list[str]) -> list[str]:
    return names[: pick(draw, "levels", [3, 4, 5])]


def _baseline(draw: Numbers) -> Drill:
    levels = _levels(draw, ["walk", "bus", "car", "train", "cycle"])
    return _conversion(draw, Baseline(pick(draw, "reference", levels)), levels, FROM_BASELINE)


def _adjacent(draw: Numbers) -> Drill:
    return _conversion(draw, Adjacent(), _levels(draw, [*GRADES, "extreme"]), FROM_NEIGHBOURS)


def _continuation(draw: Numbers) -> Drill:
    backward = pick(draw, "backward", [False, False, True])
    levels = _levels(draw, PRICES if backward else ["applied", "screened", "interviewed", "offered", "hired"])
    return _conversion(draw, Continuation(backward), levels, FROM_STEPS)


def _cumulative(draw: Numbers) -> Drill:
    return _conversion(draw, Cumulative(), _levels(draw, [*GRADES, "extreme"]), FROM_CUTS)


PRICES = ["clearance", "half price", "reduced", "list price", "premium"]  # marked down until sold

TOPICS: dict[str, Topic] = {
    "odds": _odds,
    "baseline": _baseline,
    "adjacent": _adjacent,
    "continuation": _continuation,
    "cumulative": _cumulative,
}
