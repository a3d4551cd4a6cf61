"""Practice with the stack, with classifying, and with the closed forms."""

import numpy as np
import pandas as pd

from logitcourse.drills.drill import Drill, Topic, bullets, one_of, pick, steps, widened
from logitcourse.randomising.draw import Numbers
from logitcourse.topics.classifying import CrossTable, HitRate, RocPoint, ShareFound
from logitcourse.topics.closed_forms import BestWorstError, BestWorstEstimate, TrinomialEstimate
from logitcourse.topics.scores import AdjacentFromStack, PositiveChance, Score
from logitcourse.topics.stacking import CLASSES, GroupScore, StackSize, stack_columns

BLOCKS = (
    "The blocks are: positives with 1, neutrals with 0, negatives negated with 1, neutrals negated with 0."
)


def _whole(draw: Numbers, name: str, low: int, high: int) -> int:
    return int(draw.number(name, low, high, decimals=0))


def _table(table: pd.DataFrame) -> str:
    return f"```\n{table.to_string()}\n```"


def _stack_by_hand(draw: Numbers) -> Drill:
    ratings = pd.Series(2 * CLASSES)[draw.distinct("ratings", range(6), 6)]
    people = pd.DataFrame({"rating": list(ratings), "x": draw.distinct("x", range(1, 20), 6)})
    question = (
        "Build the stack: positive, neutral, negative, neutral again, each block in the order below. "
        f"Give its column x and its outcome.\n\n{_table(people)}"
    )
    hints = ["Six people give eight rows.", BLOCKS]
    working = steps({f"x of the {name}s": x for name, x in people.groupby("rating")["x"]})
    return Drill(question, people, stack_columns(people["rating"], people["x"]), hints, working)


def _class_counts(draw: Numbers) -> pd.Series:
    """Two ends of clearly different sizes, so that no estimate is near zero."""
    ends = [_whole(draw, "few", 30, 50), _whole(draw, "many", 80, 100)]
    first, last = ends[:: pick(draw, "direction", [1, -1])]
    return pd.Series([first, _whole(draw, "neutral", 200, 260), last], CLASSES)


def _stack_size(draw: Numbers) -> Drill:
    counts = _class_counts(draw)
    question = "These people are stacked. Give the number of rows, then the number of them with outcome 1."
    hints = ["One class appears twice.", BLOCKS]
    working = steps({"rows in each block": counts[["positive", "neutral", "negative", "neutral"]]})
    return Drill(f"{question}\n\n{bullets(counts)}", counts, StackSize(counts), hints, working)


def _group_score(draw: Numbers) -> Drill:
    counts = _class_counts(draw)
    question = "These people are stacked, with a flipped intercept and no predictors. What is their score?"
    hints = [
        "A positive counts as a success, a negative as a failure, and a neutral as one of each.",
        "Divide the successes by the number of stacked rows.",
    ]
    working = steps(
        {"successes": counts.sum() - counts["negative"], "rows": counts.sum() + counts["neutral"]}
    )
    return Drill(f"{question}\n\n{bullets(counts)}", counts, GroupScore(counts), hints, working)


def _scores(draw: Numbers) -> Drill:
    fit = pd.Series(
        {
            "Intercept (positive)": draw.number("positive", -1.9, -1.5),
            "Intercept (negative)": draw.number("negative", 0.7, 1.0),
            "slope": draw.number("slope", 0.65, 0.85),
        }
    )
    positive, negative, slope = fit
    x = pick(draw, "x", [4, 5])
    halves = r"The halves say $\log(p_+ / p_0) = a_+ + bx$ and $\log(p_- / p_0) = a_- - bx$."
    asked = [
        (
            f"Find the score at x = {x}.",
            Score([positive, negative], slope, x),
            r"The score's logit is $(a_+ - a_-) / 2 + bx$.",
            {"the score's logit": (positive - negative) / 2 + slope * x},
        ),
        (
            f"Find P(positive) at x = {x}.",
            PositiveChance([positive, negative], slope, x),
            "Those are baseline-category logits against neutral: take `np.exp`, add neutral's 1, and divide.",
            {"odds of positive and of negative": np.exp([positive + slope * x, negative - slope * x])},
        ),
        (
            "Give the two intercepts and the slope of the adjacent-category model that it estimates.",
            AdjacentFromStack(positive, negative, slope),
            "That model has negative against neutral first, then neutral against positive.",
            {"first logit's intercept and slope": [negative, -slope], "second logit's": [-positive, -slope]},
        ),
    ]
    task, problem, hint, results = pick(draw, "kind", asked)
    question = f"A stack was fitted with separate intercepts and one predictor. {task}\n\n{bullets(fit)}"
    return Drill(question, fit, problem, [halves, hint], steps(results))


def _count_predictions(draw: Numbers) -> Drill:
    # Each class's scores centre on its own part of the scale, and are whole hundredths.
    ranges = {"negative": (5, 55), "neutral": (25, 80), "positive": (50, 96)}
    people = pd.DataFrame(
        [
            (name, score / 100)
            for (name, ends), size in zip(ranges.items(), (12, 30, 20), strict=True)
            for score in draw.distinct(name, range(*ends), size)
        ],
        columns=["observed", "score"],
    )
    cutoffs = (_whole(draw, "lower", 38, 44) + 0.5) / 100, (_whole(draw, "upper", 70, 75) + 0.5) / 100
    scores = [
        f"- observed {name}: {', '.join(f'{score:g}' for score in sorted(group))}"
        for name, group in people.groupby("observed")["score"]
    ]
    question = (
        f"These are the scores of {len(people)} people. Classify them with cut-offs {cutoffs[0]:g} and "
        f"{cutoffs[1]:g}. Give the 3 × 3 table of counts, observed in the rows and predicted in the columns, "
        "each from negative to positive.\n\n" + "\n".join(scores)
    )
    hints = ["Give everyone a predicted class first.", "Use `pd.cut`, then `pd.crosstab`."]
    return Drill(question, people, CrossTable(people["observed"], people["score"], cutoffs), hints, "")


def _cutoffs(draw: Numbers) -> Drill:
    return pick(draw, "from scores", [_count_predictions, _rates, _rates, _rates])(draw)


def _rates(draw: Numbers) -> Drill:
    ranges = [[(20, 30), (35, 45), (3, 6)], [(12, 18), (150, 190), (45, 55)], [(1, 3), (28, 36), (60, 80)]]
    table = pd.DataFrame(
        [[_whole(draw, str(ends), *ends) for ends in row] for row in ranges],
        index=pd.Index(CLASSES, name="observed"),
        columns=pd.Index(CLASSES, name="predicted"),
    )
    level = pick(draw, "level", ["negative", "positive"])
    asked = [
        ("Find the hit rate.", HitRate(table), "Divide the diagonal's total by the grand total."),
        (
            "Find the share of each observed class that is found, from negative to positive.",
            ShareFound(table),
            "Divide each count on the diagonal by its row's total.",
        ),
        (
            f"Find the true positive rate, then the false positive rate, of {level} against the rest.",
            RocPoint(table, level),
            f"Find the share predicted {level}: first in its own row, then in the other two rows together.",
        ),
    ]
    task, problem, hint = pick(draw, "kind", asked)
    hints, totals = ["The hits lie on the diagonal.", hint], table.sum(axis=1)
    working = steps({"diagonal": np.diag(table), "totals of the rows": totals, "grand total": totals.sum()})
    return Drill(f"{task}\n\n{_table(table)}", table, problem, hints, working)


def _best_worst(draw: Numbers) -> Drill:
    worst, middle, best = _class_counts(draw)
    counts = pd.Series({"total": worst + middle + best, "best": best, "worst": worst})
    p = "Of the best–worst stack's $2N$ rows, a share $p = (N - W + B) / (2N)$ count in the item's favour."
    asked = [
        ("its best–worst (MaxDiff) estimate", BestWorstEstimate, [p, "The estimate is the logit of $p$."]),
        (
            "the standard error of its best–worst (MaxDiff) estimate",
            BestWorstError,
            [p, r"The standard error is $1 / \sqrt{2Np(1 - p)}$."],
        ),
        (
            "its estimate under the flipped trinomial stack",
            TrinomialEstimate,
            ["Only the middle rows count on both sides.", r"The estimate is $\log((N - W) / (N - B))$."],
        ),
    ]
    task, kind, hints = pick(draw, "kind", asked)
    question = f"An item was shown and chosen this often. Find {task}.\n\n{bullets(counts)}"
    sums = {"N − W": middle + best, "N − B": middle + worst}
    if kind is not TrinomialEstimate:
        sums = {"2N": 2 * counts["total"], "p": (middle + 2 * best) / (2 * counts["total"])}
    return Drill(question, counts, kind(*counts), hints, steps(sums))


TOPICS: dict[str, Topic] = {
    "stacking": one_of(_stack_by_hand, _stack_size, _group_score),
    "scores": _scores,
    "cut-offs": _cutoffs,
    "best-worst": _best_worst,
}
ON_PAPER = {name: widened(topic) for name, topic in (TOPICS | {"cut-offs": _rates}).items()}
