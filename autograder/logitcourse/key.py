"""What an assignment's key imports, in one line. autograder/KEYS.md lists the kinds of problem."""

from typing import Any

from logitcourse import topics
from logitcourse.assignment import Question
from logitcourse.checking.choice import Choice, Right, Wrong
from logitcourse.checking.numeric import Value
from logitcourse.checking.problem import Parts
from logitcourse.topics.fitting import Slopes
from logitcourse.topics.intervals import OddsRatioInterval
from logitcourse.topics.logits import Logits
from logitcourse.topics.predictions import Prediction
from logitcourse.topics.probabilities import Probabilities
from logitcourse.topics.regression import OddsRatio
from polylogit import Adjacent, Baseline, Continuation, Cumulative, PolyLogit

__all__ = [
    "Adjacent",
    "Baseline",
    "Choice",
    "Continuation",
    "Cumulative",
    "Logits",
    "OddsRatio",
    "OddsRatioInterval",
    "Parts",
    "PolyLogit",
    "Prediction",
    "Probabilities",
    "Question",
    "Right",
    "Slopes",
    "Value",
    "Wrong",
]


def __getattr__(name: str) -> Any:
    """Every other kind of problem, which is loaded only if a key asks for it."""
    if name[0].isupper() and (kind := topics.everything().get(name)):
        return kind
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
