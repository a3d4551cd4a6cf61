"""Probability, odds and logit."""

import numpy as np

from logitcourse.checking.choice import Choice, Right, Wrong
from logitcourse.checking.function import Function
from logitcourse.checking.numeric import Value
from logitcourse.checking.problem import Parts
from logitcourse.exercises import Exercise
from logitcourse.topics.binary import Logit, Odds, Probability

CHANCES = np.array([0.2, 0.5, 0.8, 0.99])
BEFORE = np.array([0.1, 0.5, 0.8])
ODDS_BEFORE = BEFORE / (1 - BEFORE)


def _kind(question: str, **why_not: tuple[str, str]) -> Choice:
    """The kind that has no objection is the right one."""
    texts = {"nominal": "Nominal", "ordered": "Ordered, but not sequential", "sequential": "Sequential"}
    options = [Wrong(text, *why_not[k]) if k in why_not else Right(text) for k, text in texts.items()]
    return Choice(question, *options, chapter=1)


CHAPTER = "1"
EXERCISES = [
    Exercise(
        "recovery-odds",
        lambda: Odds(0.8, 0.2),
        ["Out of 100 patients, how many recover, and how many do not?", "Divide $p$ by $1 - p$."],
        "The odds are 0.8 / 0.2 = 4: four patients recover for each one who does not.",
    ),
    Exercise(
        "four-logits",
        lambda: Logit(CHANCES, 1 - CHANCES),
        ["Find the odds first. Arithmetic works on a whole array.", "`np.log` is the natural log."],
        "A probability of one half has a logit of 0. The probabilities 0.2 and 0.8 are each other's "
        "complements, so their logits differ only in sign.",
    ),
    Exercise(
        "write-expit",
        lambda: Function(Probability, (1.2,), (-0.7,), (np.array([-2.0, 0.0, 0.5]),)),
        [
            "Undo the two steps in reverse order: the log first, then the odds.",
            "`np.exp(eta)` gives the odds. Odds of 4 mean 4 out of every 4 + 1.",
        ],
        r"The odds are $e^\eta$. Solving $p / (1 - p) = e^\eta$ for $p$ gives $e^\eta / (1 + e^\eta)$.",
    ),
    Exercise(
        "doubled-odds",
        lambda: Value(
            2 * ODDS_BEFORE / (1 + 2 * ODDS_BEFORE),
            chapter=1,
            scale="probability",
            odds_ratio_as_risk_ratio=(
                2 * BEFORE,
                "You doubled the probabilities, and one of them passed 1. It is the odds that double.",
            ),
            probability_capped=(
                np.minimum(2 * BEFORE, 1),
                "You doubled the probabilities, and stopped them at 1. It is the odds that double.",
            ),
            logit_doubled=(
                ODDS_BEFORE**2 / (1 + ODDS_BEFORE**2),
                "You doubled the logit, which squares the odds. Doubling the odds adds log 2 to the logit.",
            ),
            odds_used_as_logits=(
                1 / (1 + np.exp(-2 * ODDS_BEFORE)),
                "You put odds into expit, which takes a logit. From odds, the way back needs no exponential.",
            ),
            odds_not_converted=(
                2 * BEFORE / (1 + 2 * BEFORE),
                "You doubled the probabilities and then treated them as odds. Turn them into odds first.",
            ),
        ),
        ["Go to the odds, double them, and come back.", "The way back is `odds / (1 + odds)`."],
        "The odds 1/9, 1 and 4 become 2/9, 2 and 8, so the probabilities become 2/11, 2/3 and 8/9.",
    ),
    Exercise(
        "negative-logit",
        lambda: Choice(
            "Which reading is right?",
            Wrong(
                "The chance of relapse is 0.4 below one half",
                "logit-as-probability",
                "A logit is not measured in units of probability. Turn it into odds first.",
            ),
            Right("About two patients relapse for every three who do not"),
            Wrong(
                "About three patients relapse for every two who do not",
                "upside-down",
                "That would make relapse the likelier outcome, and its logit positive.",
            ),
            Wrong(
                "There is an error, because odds cannot be negative",
                "log-for-odds",
                "Odds cannot be negative, but the log of odds below 1 is.",
            ),
            chapter=1,
        ),
        ["What does the sign of a logit say?", "Compute `np.exp(-0.4)`, and read it as odds."],
        "The odds are $e^{-0.4} = 0.67$, or about 2 to 3. A negative logit says that the event is less "
        "likely than not.",
    ),
    Exercise(
        "bus-or-car",
        lambda: Odds(0.25, 0.60),
        ["Those who walk play no part in this comparison.", "Divide one probability by the other."],
        "The odds are 0.25 / 0.60 = 0.417: five take the bus for every twelve who drive.",
    ),
    Exercise(
        "bus-given-wheels",
        lambda: Value(
            0.25 / 0.85,
            chapter=1,
            scale="probability",
            no_conditioning=(0.25, "That is the share of all commuters. Leave out those who walk."),
            denominator_only=(0.85, "That is the size of the group. Now find the bus's share of it."),
        ),
        ["What share of commuters go by bus or by car?", "Divide the bus's share by that."],
        "Bus and car together hold 0.85, and 0.25 / 0.85 = 0.294.",
    ),
    Exercise(
        "how-many-logits",
        lambda: Value(
            4,
            chapter=1,
            one_for_each_category=(
                5,
                "You counted every category. The probabilities sum to one, so the last is not free.",
            ),
            one_for_each_pair=(10, "You counted every pair. Most of them follow from the others."),
        ),
        ["With two categories, how many numbers did you need?", "How many probabilities are free to vary?"],
        "Five probabilities that sum to one hold four free numbers, so four well-chosen logits fix them.",
    ),
    Exercise(
        "kinds-of-response",
        lambda: Parts(
            hiring=_kind(
                "A job application: rejected on paper, rejected after interview, offered the job.",
                nominal=("order-ignored", "Each outcome here is further along than the one before."),
                ordered=("stages-ignored", "Could anyone be offered the job without first passing on paper?"),
            ),
            blood=_kind(
                "Blood group, stored as 1 = A, 2 = B, 3 = AB, 4 = O.",
                ordered=("order-assumed", "The codes have an order, but any other coding would do as well."),
                sequential=("stages-assumed", "Nobody passes through one blood group to reach another."),
            ),
            meal=_kind(
                "A diner's rating of a meal: poor, fair, good, excellent.",
                nominal=("order-ignored", "Good lies between fair and excellent, and not by convention."),
                sequential=("stages-assumed", "An excellent meal was not first poor, then fair, then good."),
            ),
        ),
        [
            "Would anything be lost if you shuffled the categories?",
            "If so, ask whether everyone in a later category has been through the earlier ones.",
        ],
        "Hiring is a series of hurdles. Blood groups have no order, whatever their codes. Ratings have an "
        "order, but a meal gets its rating in one go.",
    ),
]
