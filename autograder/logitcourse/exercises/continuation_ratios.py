"""Continuation ratios."""

import numpy as np
import pandas as pd

from logitcourse.checking.choice import Choice, Right, Wrong
from logitcourse.checking.function import Function
from logitcourse.checking.mistakes import mistake
from logitcourse.checking.problem import Parts
from logitcourse.exercises import Exercise
from logitcourse.topics.logits import Logits
from logitcourse.topics.probabilities import Probabilities, StageProbabilities
from logitcourse.topics.stages import Continuing, RiskSets, StageLogits
from polylogit import Continuation

EDUCATION = ["never enrolled", "enrolled without finishing", "undergraduate degree", "graduate study"]
Q = [0.6, 0.5, 0.25]
MEN = {
    "below high school": 281,
    "high school": 683,
    "some college": 549,
    "college": 395,
    "graduate study": 308,
}
COATS = pd.Series({"clearance": 0.10, "half price": 0.15, "reduced": 0.30, "full price": 0.45})


class EasierEntry(Probabilities):
    """The education example, with a new first logit."""


@mistake(
    EasierEntry,
    "You changed only the first stage's probability. More people now reach every later stage too.",
    chapter=4,
)
def later_stages_kept(problem: EasierEntry) -> list[float]:
    return [problem.value().iloc[0], *StageProbabilities(Q).value().iloc[1:]]


CHAPTER = "4"
EXERCISES = [
    Exercise(
        "education-probabilities",
        lambda: StageProbabilities(Q, EDUCATION),
        [
            "Follow 1,000 people down the tree. How many stop at each stage?",
            "To end at a stage, a person goes on at every earlier step, and then stops.",
            "The second probability is `0.6 * (1 - 0.5)`. The last stage has no step left to stop at.",
        ],
        "Of 1,000 people, 400 never enrol. Of the 600 who do, 300 leave. Of the 300 who graduate, 225 stop "
        "there and 75 go on.",
    ),
    Exercise(
        "education-logits",
        lambda: StageLogits(Q, EDUCATION),
        ["Each step is a binary outcome: go on, or stop.", r"Each logit is $\log(q / (1 - q))$."],
        "The odds of going on are 0.6 / 0.4, 0.5 / 0.5 and 0.25 / 0.75.",
    ),
    Exercise(
        "graduates-go-on",
        lambda: Choice(
            "What is wrong with the report?",
            Right("7.5% is a share of everyone, and the claim is about graduates"),
            Wrong(
                "7.5% is a share of those who enrolled, and the claim is about graduates",
                "wrong-risk-set",
                "Look at what was multiplied to get it: the first step, enrolling, is in the product too.",
            ),
            Wrong(
                "7.5% is the chance of stopping, and the claim is about going on",
                "stopping-for-continuing",
                "Those in graduate study went on at every step.",
            ),
            Wrong(
                "Nothing, because everyone in graduate study is a graduate",
                "no-conditioning",
                "That makes the numerator right. A share also has a denominator.",
            ),
            chapter=4,
        ),
        ["7.5% of whom?", "Out of 1,000 people, count those who graduate and those who go on."],
        "75 of 1,000 people reach graduate study, but only 300 graduate. A quarter of graduates go on.",
    ),
    Exercise(
        "men-at-risk",
        lambda: RiskSets(MEN).exactly(),  # that the last stage has no step is the point
        [
            "Everyone faces the first step. Who faces the second?",
            "A stage's risk set is those who ended there, together with all who ended later.",
        ],
        "Start with all 2,216 men, and at each step take away those who stopped at the one before.",
    ),
    Exercise(
        "schooling-going-on",
        lambda: Continuing(MEN),
        ["Divide those who went on by those who faced the step.", "Those who go on are the next risk set."],
        "Each $q$ is a risk set over the one before: 1935 / 2216, 1252 / 1935, 703 / 1252, 308 / 703.",
    ),
    Exercise(
        "write-stages",
        lambda: Function(
            StageProbabilities,
            (np.array([0.8, 0.35, 0.6]),),
            (np.array([0.3]),),
            (np.array([0.9, 0.7, 0.4, 0.15]),),
        ),
        [
            "Find the chance of reaching each stage, then the chance of stopping there once reached.",
            "`np.cumprod(np.append(1, q))` gives the first. At the last stage the second is 1.",
        ],
        "Each probability is the chance of reaching a stage times the chance of stopping there. Everyone "
        "reaches the first stage, and everyone who reaches the last one stops.",
    ),
    Exercise(
        "easier-entry",
        lambda: Parts(
            probabilities=EasierEntry(Continuation(), [1.405, 0, -1.099], EDUCATION),
            dropping_out=Choice(
                "More people now end as enrolled without finishing. Has finishing become harder?",
                Wrong(
                    "Yes: a larger share of all people now drop out",
                    "no-conditioning",
                    "That share also depends on how many enrol. Which number describes the step itself?",
                ),
                Right("No: more face that step, and the same share of them pass it"),
                Wrong(
                    "No: it has become easier, since more people graduate",
                    "no-conditioning",
                    "The number who graduate also depends on how many enrol.",
                ),
                chapter=4,
            ),
        ),
        [
            "Turn each logit into its $q$ with the binary formula, then use result 2.",
            "Which of the three $q$ has changed?",
        ],
        "Only $q_1$ moves, from 0.60 to 0.80. Every later category grows by the same factor, drop-outs and "
        "graduates alike, because more people reach those stages.",
    ),
    Exercise(
        "coats-backward",
        lambda: Logits(Continuation(backward=True), COATS),
        [
            "At each price, set the coats that went on to a lower price against those that sold there.",
            "The half-price logit sets clearance alone against half price. The last has three prices on top.",
        ],
        "The odds of going lower are 0.10 / 0.15 at half price, 0.25 / 0.30 when reduced, and 0.55 / 0.45 at "
        "full price.",
    ),
]
