"""One practice problem, and the pieces that every topic writes it with."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from logitcourse.checking.choice import Choice, Right, Wrong
from logitcourse.checking.problem import Problem
from logitcourse.checking.tolerance import Array
from logitcourse.randomising.draw import Numbers
from polylogit import Continuation, Cumulative, Structure


class Drill(NamedTuple):
    """The `hints` give the method, and the `working` has its steps on these numbers.

    `given` becomes the practice problem's `.given`, so that the student need not retype it.
    """

    question: str
    given: Any
    problem: Problem
    hints: list[str]
    working: str

    @property
    def explanation(self) -> str:
        return f"{' '.join(self.hints)}\n\n{self.working}"


Topic = Callable[[Numbers], Drill]

# These draws decide what is asked, and all others only give its numbers.
# The versions of a quiz's question share them, so that no student has a longer task than another.
TASK_DRAWS = {"kind", "direction", "levels", "backward", "program", "models", "stop at the logits"}

GRADES = ["none", "mild", "moderate", "severe"]

# The last hint, for the way from each structure's logits back to probabilities.
FROM_BASELINE = "Give the reference a logit of 0, take `np.exp` of them all, and divide by the total."
FROM_NEIGHBOURS = (
    "Give the last level a weight of 1. Work down, multiplying by each logit's odds. Divide by the total."
)
FROM_STEPS = (
    "Turn each logit into a chance $q$ of going on. Multiply along the path: go on, go on, then stop."
)
FROM_CUTS = r"Turn each logit into $P(Y \le k)$, put 0 before and 1 after, and take differences."


def pick(draw: Numbers, name: str, choices: list[Any]) -> Any:
    return choices[draw.distinct(name, range(len(choices)), 1)[0]]


def one_of(*kinds: Topic) -> Topic:
    return lambda draw: pick(draw, "kind", list(kinds))(draw)


class _Wider(Numbers):
    """A range that is all above zero, or all below, reaches five times nearer to zero."""

    def __init__(self, draw: Numbers) -> None:
        self.draw = draw

    def uniform(self, name: str, size: int) -> Array:
        return self.draw.uniform(name, size)

    def number(self, name: str, low: float, high: float, decimals: int = 2) -> float:
        return super().number(name, min(low, low / 5), max(high, high / 5), decimals)


def widened(topic: Topic) -> Topic:
    """For a quiz on a topic whose practice problems all have nearly the same answer, one to memorise."""
    return lambda draw: topic(_Wider(draw))


def shuffled(draw: Numbers, *options: Right | Wrong, chapter: str) -> Choice:
    order = draw.distinct("options", range(len(options)), len(options))
    return Choice("", *(options[k] for k in order), chapter=chapter)


def bullets(values: pd.Series) -> str:
    return "\n".join(f"- {label}: {value:g}" for label, value in values.items())


def table_of(values: pd.DataFrame) -> str:
    rows = [[values.index.name or "", *values.columns], [":--", *["--:"] * values.shape[1]]]
    rows += [[name, *(f"{value:g}" for value in row)] for name, row in values.iterrows()]
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in rows)


def steps(results: dict[str, Any]) -> str:
    """A list of the results on the way to an answer.

    Examples
    --------
    >>> print(steps({"odds": [0.4, 5 / 3]}))
    - odds: 0.4, 1.6667
    """
    listed = {
        name: ", ".join(f"{x:g}" for x in np.round(np.ravel(each), 4)) for name, each in results.items()
    }
    return "\n".join(f"- {name}: {numbers}" for name, numbers in listed.items())


def way_back(structure: Structure, logits: pd.Series, levels: list[str]) -> dict[str, Any]:
    """The steps from logits to probabilities."""
    odds, p = np.exp(logits), structure.probabilities(logits, levels)
    if isinstance(structure, Continuation | Cumulative):
        return {"odds": odds, "odds / (1 + odds)": odds / (1 + odds)}
    weights = p / p[getattr(structure, "reference", levels[-1]) or levels[0]]
    return {"odds": odds, "weights of the levels": weights, "their total": weights.sum()}
