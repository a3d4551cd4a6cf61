"""Three outcomes in one logit."""

from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from logitcourse.checking.choice import Choice, Right, Wrong
from logitcourse.checking.function import Function
from logitcourse.checking.numeric import Value
from logitcourse.checking.problem import Parts
from logitcourse.exercises import Exercise
from logitcourse.topics.scores import Score, SignFlip
from logitcourse.topics.stacked_fits import StackedSlopes
from logitcourse.topics.stacking import CLASSES, GroupScore, StackedRows, StackSize, stack_columns
from polylogit import Adjacent, PolyLogit, TrinomialLogit
from polylogit.datasets import load_economy

PAPER_COUNTS = [320, 926, 681]
FLIPPED = "You used a flipped intercept. Its slopes are not log odds ratios between classes."
VOTER = [4, 2, 5]  # household, blair, hague


@cache
def voters() -> tuple[pd.Series, pd.DataFrame]:
    """The response and the predictors that chapters 10, 11 and 13 use."""
    economy = load_economy()
    return economy["rating"], economy[["household", "blair", "hague"]]


@cache
def voter_fit(intercept: str = "flipped") -> Any:
    return TrinomialLogit(*voters(), intercept=intercept).fit()


def _score(intercept: str) -> Score:
    params = voter_fit(intercept).params.to_numpy()
    return Score(params[:-3], params[-3:], VOTER)


def _call(codes: list[int], x: list[float]) -> tuple[Any, Any]:
    return np.array(CLASSES)[codes], np.array(x)


def _committed_voters() -> Parts:
    from statsmodels.datasets import anes96  # statsmodels is slow to import

    election = anes96.load_pandas().data
    X, voter = election[["selfLR", "income"]], pd.DataFrame({"selfLR": [6], "income": [20]})
    party = np.digitize(election["PID"], [1, 6])
    fit, flipped = (TrinomialLogit(party, X, intercept=kind).fit() for kind in ("separate", "flipped"))
    wide_ends = TrinomialLogit(np.digitize(election["PID"], [2, 5]), X, intercept="separate").fit()
    adjacent = PolyLogit(party, X, Adjacent()).fit()

    other_classes = "You put the weak supporters at the ends too. Only 0 and 6 belong there."
    odds_ratio = Value(
        np.exp(fit.params["selfLR"]),
        chapter=10,
        scale="odds",
        other_intercept=(np.exp(flipped.params["selfLR"]), FLIPPED),
        other_classes=(np.exp(wide_ends.params["selfLR"]), other_classes),
        steps_miscounted=(
            np.exp(2 * fit.params["selfLR"]),
            "You set one end against the other. Neighbouring classes are asked for.",
        ),
        predictor_left_out=(
            np.exp(TrinomialLogit(party, X[["selfLR"]], intercept="separate").fit().params["selfLR"]),
            "You left income out of the model.",
        ),
    )
    score = Value(
        fit.predict(voter).item(),
        chapter=10,
        scale="probability",
        other_intercept=(flipped.predict(voter).item(), FLIPPED),
        other_classes=(wide_ends.predict(voter).item(), other_classes),
        probability_for_score=(
            adjacent.predict(voter).iloc[0, -1],
            "You gave a probability of being a strong Republican. The stack's score is asked for.",
        ),
    )
    return Parts(odds_ratio=odds_ratio, score=score)


CHAPTER = "10"
EXERCISES = [
    Exercise(
        "flip-the-sign",
        lambda: SignFlip(0.8, 1.5),
        [
            "Multiply each x by the slope to get its logit.",
            r"A logit $\eta$ has probability $1 / (1 + e^{-\eta})$.",
        ],
        "The logits are 1.2 and −1.2, which give 0.769 and 0.231. The two probabilities sum to one: "
        "negating $x$ has turned $p$ into $1 - p$.",
    ),
    Exercise(
        "stack-size",
        lambda: StackSize(PAPER_COUNTS),
        [
            "Go down the four blocks, and write the number of rows beside each.",
            "One class is in two blocks. Two classes have outcome 1.",
        ],
        "The blocks have 681, 926, 320 and 926 rows, which makes 2,853. The ones are the positives and the "
        "negatives, 1,001 in all. An outcome of 1 means *not neutral*.",
    ),
    Exercise(
        "stack-by-hand",
        lambda: stack_columns(["neutral", "positive", "negative", "positive", "neutral"], [3, 5, 1, 4, 2]),
        [
            "Two of the five are neutral, so you need seven rows.",
            "Start with the two positives, then the two neutrals. Everything after that is negated.",
        ],
        "The positives (5, 4) and the neutrals (3, 2) keep their $x$. The negative (1) and the neutrals' "
        "copy are negated. Only the neutral rows have outcome 0.",
    ),
    Exercise(
        "write-the-stack",
        lambda: Function(
            StackedRows,
            _call([1, 2, 0, 2], [2, 5, 1, 4]),
            _call([0, 1, 0, 2, 1, 1], [-3, 0.5, 2, 7, -1, 6]),
        ),
        [
            '`x[y == "positive"]` picks out one class.',
            "Put the four blocks in a list. `np.concatenate` joins them.",
            "`np.repeat([1, 0, 1, 0], sizes)` makes the outcome from the blocks' sizes.",
        ],
        "Each block is a selection from `x`, and the last two are negated. Negating is not the same as "
        "making negative: a value of −3 in a negative row becomes 3.",
    ),
    Exercise(
        "fit-the-stack",
        lambda: StackedSlopes(*voters()),
        [
            "`stack(y, X)` returns the outcome, the stacked predictors, and each row's origin.",
            "`X` already has its column of ones, so add nothing after stacking.",
            "`sm.Logit(outcome, stacked).fit().params` holds the estimates. Select `[predictors]` from it.",
        ],
        "Once the rows are stacked, this is an ordinary binary logit. The slopes are 0.371 for the "
        "household's finances, 0.233 for Blair and −0.105 for Hague.",
    ),
    Exercise(
        "score-a-voter",
        lambda: _score("flipped"),
        [
            "Use the voter's values as they are. Nothing is negated when you score.",
            "Add the intercept to the sum of slope × value, then apply `expit`.",
        ],
        "The logit is 0.116, so the score is 0.529. This voter's good finances and dislike of Blair pull in "
        "opposite directions, and leave the score near the middle.",
    ),
    Exercise(
        "score-of-a-group",
        lambda: GroupScore([10, 70, 20]),
        [
            "How many stacked rows do these 100 people have?",
            "The rows that pull the score up are the positives, and one copy of the neutrals.",
        ],
        "There are 170 stacked rows. The 20 positives and one copy of the 70 neutrals pull up, so the "
        "score is 90 / 170 = 0.529. Yet only one in five of these people is positive.",
    ),
    Exercise(
        "score-with-two-intercepts",
        lambda: _score("separate"),
        [
            "The negative half was fitted on −x, so on the original scale its intercept has the other sign.",
            r"The score's logit is $(a_+ - a_-) / 2 + x'b$.",
        ],
        "Half the difference of the intercepts is −1.730. With the three slopes the logit is 0.150, and the "
        "score is 0.537, close to the flipped fit's score for the same voter.",
    ),
    Exercise(
        "find-the-stacking-error",
        lambda: Choice(
            "Which change would mend these slopes?",
            Wrong(
                "The outcome should be −1 in the negative rows",
                "outcome-negated",
                "A binary logit needs outcomes of 0 and 1, and `stack` has supplied them.",
            ),
            Wrong(
                "The standard errors should allow for the copied rows",
                "errors-for-estimates",
                "They should, but that would change no slope. It is the slopes that have gone wrong.",
            ),
            Right("The constant should change sign with the predictors"),
            Wrong(
                "The second copy of the neutrals should be dropped",
                "neutrals-not-doubled",
                "Then the negatives would have nothing to be compared with in their half.",
            ),
            chapter=10,
        ),
        [
            "Compare the order of the steps with exercise 10.5.",
            "What does the constant's column hold in the negative half?",
        ],
        "The constant was added to the finished stack, so it is 1 in both halves. That forces the two "
        "halves to share one intercept, and the slopes bend to make up for it. "
        "Nothing fails and no warning appears.",
    ),
    Exercise(
        "suits-the-stack",
        lambda: Choice(
            "Which response suits the stacked logit?",
            Wrong(
                "Travels by bus, by car or by bicycle",
                "order-assumed",
                "No mode of travel lies between the other two, so there is no middle to compare with.",
            ),
            Right("Disagrees, is undecided or agrees"),
            Wrong(
                "Says no, says yes or was never asked",
                "missing-as-neutral",
                "Not being asked is a missing answer. It does not place someone between no and yes.",
            ),
            Wrong(
                "Votes left, votes right or is too young",
                "missing-as-neutral",
                "Someone too young to vote is outside the question, not midway between its answers.",
            ),
            chapter=10,
        ),
        [
            "Having three categories is not enough.",
            "Could one scale run from one category, through a second, to the third?",
        ],
        "The method needs two opposite ends and a real middle. Being undecided lies between disagreeing and "
        "agreeing. A third category that only means *no answer* does not.",
    ),
    Exercise(
        "committed-voters",
        _committed_voters,
        [
            "You need a response with three ordered classes, and the right kind of intercept.",
            '`pd.cut(election["PID"], [-1, 0, 5, 6])` makes the classes. Give it three labels.',
            'Fit with `intercept="separate"`. Then you need `np.exp` of one slope, and `predict`.',
        ],
        "A conclusion might read like this.\n\n"
        "> Among 944 voters, and at the same income, each point to the right goes with 2.21 times the odds "
        "of the more Republican of two neighbouring classes (95% confidence interval 1.95 to 2.51). "
        "The voter described scores 0.81, well towards the Republican end. That is a position, and not a "
        "probability: fewer than half of such voters are strong Republicans. The stack assumes "
        "one odds ratio for both comparisons, and here that is only a rough summary. An adjacent-category "
        "model that lets them differ gives 1.76 at the Democratic end and 3.12 at the Republican end.",
    ),
]
