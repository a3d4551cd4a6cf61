"""Mistakes, each written once as a wrong computation, so that it is recognised on any numbers.

A *mistake* belongs to a kind of problem and is computed from the problem's givens. A *slip* belongs
to a scale and is computed from a value, so it can also come on top of a mistake or another slip.
"""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

import numpy as np

from logitcourse.checking.verdict import Chapter

Scale = Literal["logit", "odds", "probability", "number"]
Computation = TypeVar("Computation", bound=Callable[[Any], Any])


@dataclass(frozen=True)
class Mistake:
    """A wrong computation, with its name and what to say of it. `mistake` makes and registers these."""

    name: str
    message: str
    chapter: Chapter | Callable[[Any], Chapter]
    compute: Callable[[Any], Any]
    harmless: bool = False

    def where(self, problem: object = None) -> Chapter:
        """The chapter to read, which may depend on the problem."""
        return self.chapter(problem) if callable(self.chapter) else self.chapter


MISTAKES: dict[type, list[Mistake]] = defaultdict(list)


def mistake(
    kind: type, message: str, chapter: Chapter | Callable[[Any], Chapter] = None, harmless: bool = False
) -> Callable[[Computation], Computation]:
    """Register a wrong computation for every problem of this kind, named after the function.

    The function takes the problem. It returns the wrong value; or None, where the mistake cannot be
    made; or a dict of several wrong values, whose keys fill the {} in the message.

    Parameters
    ----------
    kind : type
        A subclass of Numeric.
    message : str
        Best begun with "You" and the past tense, since it will follow "This is what you would get if".
        Its first sentence names the cause. A learner sees the rest only if they ask.
    chapter : int, str or function, optional
        Where to read about it, or a function of the problem that says where.
    harmless : bool
        True if it gives all the right values and some more. It then passes, unless the problem is
        posed with `exactly()`.

    Examples
    --------
    >>> from logitcourse.checking.numeric import Numeric
    >>> class Mean(Numeric):
    ...     def value(self):
    ...         return 50.5 / 4
    >>> @mistake(Mean, "You did not divide.")
    ... def sum_for_mean(problem):
    ...     return 4 * problem.value()
    >>> Mean().check(50.5).mistake
    'sum-for-mean'
    """

    def register(compute: Computation) -> Computation:
        name = compute.__name__.strip("_").replace("_", "-")
        MISTAKES[kind].append(Mistake(name, message, chapter, compute, harmless))
        return compute

    return register


def _slip(name: str, message: str, compute: Callable[[Any], Any]) -> Mistake:
    return Mistake(name, message, 1, compute)


_UPSIDE_DOWN = (
    "You turned the ratio upside down. Say the comparison in words, and put what you name first on top."
)

SLIPS: dict[Scale, list[Mistake]] = {
    "logit": [
        _slip("upside-down", f"{_UPSIDE_DOWN} Turning a ratio over flips the sign of its log.", np.negative),
        _slip("odds-without-log", "You stopped at the odds. A logit is their natural log.", np.exp),
        _slip(
            "log-base-10", "You took logs to base 10. Use the natural log, np.log.", lambda x: x / np.log(10)
        ),
        _slip("log-base-2", "You took logs to base 2. Use the natural log, np.log.", lambda x: x / np.log(2)),
        _slip(
            "probability-for-logit",
            "You gave the probability of the top of the ratio, given that one side or the other occurs. "
            "A logit is the log of the ratio of the two sides.",
            lambda x: 1 / (1 + np.exp(-x)),
        ),
    ],
    "odds": [
        _slip("upside-down", _UPSIDE_DOWN, np.reciprocal),
        _slip("log-for-odds", "You gave the log of the ratio. The ratio itself is asked for.", np.log),
        _slip(
            "probability-for-odds",
            "You divided one side by both sides together, which gives a probability. "
            "Odds divide one side by the other.",
            lambda x: x / (1 + x),
        ),
    ],
    "probability": [
        _slip(
            "percentages", "You gave percentages. Give probabilities, on the scale 0 to 1.", lambda p: 100 * p
        ),
        _slip(
            "complement", "You gave 1 − p, the probability that the event does not happen.", lambda p: 1 - p
        ),
        _slip(
            "odds-for-probability",
            "You gave odds, which set an event against its opposite. A probability is a share of the whole.",
            lambda p: p / (1 - p),
        ),
    ],
    "number": [
        _slip("wrong-sign", "You reversed the sign. Check the direction of the comparison.", np.negative)
    ],
}
