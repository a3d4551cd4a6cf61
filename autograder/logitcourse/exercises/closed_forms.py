"""Closed forms and best–worst scaling."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from logitcourse.checking.choice import Choice, Right, Wrong
from logitcourse.checking.function import Function
from logitcourse.checking.numeric import Value
from logitcourse.checking.problem import Parts
from logitcourse.exercises import Exercise
from logitcourse.topics.closed_forms import (
    BestWorstError,
    BestWorstEstimate,
    BestWorstShares,
    TrinomialEstimate,
)
from polylogit import Adjacent, Cumulative, PolyLogit, count_choices, fit_cell_logits, trinomial_scores
from polylogit.datasets import load_best_worst, load_housing
from polylogit.structures import Structure

LEVELS = ["low", "medium", "high"]


def _dummy_slopes() -> Value:
    groups = count_choices(load_housing(), "influence", "satisfaction", levels=LEVELS, weights="count")
    counts = groups["total"], groups["best"], groups["worst"]
    low, medium, high = TrinomialEstimate(*counts).value()
    first, *later = BestWorstEstimate(*counts).value()
    return Value(
        pd.Series({"Intercept": low, "influence[T.medium]": medium - low, "influence[T.high]": high - low}),
        chapter=12,
        estimates_for_slopes=(
            [low, medium, high],
            "Those are the groups' own estimates. A dummy's slope is a gap between two groups.",
        ),
        neighbours_for_reference=(
            [low, medium - low, high - medium],
            "You compared high influence with medium. Each dummy compares its level with the first level.",
        ),
        subtracted_backwards=(
            [low, low - medium, low - high],
            "You subtracted the wrong way round. The intercept plus a slope must give that group's estimate.",
        ),
        intercept_added=(
            [low, medium + low, high + low],
            "You added the first group's estimate. The intercept plus a "
            "slope must give that group's estimate.",
        ),
        closed_forms_mixed_up=(
            [first, *np.subtract(later, first)],
            "You used the best–worst formula. These groups' estimates come from the trinomial stack.",
        ),
        odds_ratio_for_slope=(
            np.exp([low, medium - low, high - low]),
            "You gave odds and odds ratios. The coefficients are their logs.",
        ),
        ratio_of_logs=(
            [low, medium / low, high / low],
            "You divided the estimates. On the logit scale, groups are compared by subtracting.",
        ),
    ).labelled(
        LEVELS,
        ["intercept", "medium influence", "high influence"],
        ["low influence", "medium influence", "high influence"],
        ["intercept", "medium vs low", "high vs low"],
    )


def _shares() -> BestWorstShares:
    issues = count_choices(load_best_worst(), "issue", "choice")
    counts, kept = [issues[name] for name in ("total", "best", "worst")], ["economy", "crime", "media bias"]
    left_out = BestWorstEstimate.odds(*counts).drop(kept).sum()
    total, best, worst = (each[kept] for each in counts)
    return BestWorstShares(total, best, worst, left_out)


def _cell(satisfied: int, others: int) -> Parts:
    n = satisfied + others
    p, odds = satisfied / n, satisfied / others
    odds_as_p = "You took p to be the satisfied over the others, which is the odds. Divide by the whole cell."
    logit = Value(
        np.log(odds),
        chapter=1,
        scale="logit",
        odds_used_as_probability=(np.log(odds / (1 - odds)), odds_as_p),
        log_of_probability=(np.log(p), "You took the log of p. The logit is the log of p / (1 − p)."),
    )
    weight = Value(
        n * p * (1 - p),
        chapter=12,
        variance_for_weight=(
            1 / (n * p * (1 - p)),
            "That is the logit's variance. The weight is its reciprocal, so that noisy cells count for less.",
        ),
        size_for_weight=(n, "That is the cell's size. The weight also depends on how near p is to one half."),
        odds_used_as_probability=(n * odds * (1 - odds), odds_as_p),
        others_for_whole_cell=(
            others * odds * (1 - odds),
            "You took the others for the whole cell. Its size n includes the satisfied too.",
        ),
        successes_for_size=(satisfied * p * (1 - p), "You took n to be the satisfied. It is the whole cell."),
        factor_left_out=(n * p, "You gave np. The weight has a factor of 1 − p too."),
        standard_error_for_weight=(
            1 / np.sqrt(n * p * (1 - p)),
            "That is the logit's standard error. The weight is one over its square.",
        ),
        size_left_out=(p * (1 - p), "You left out n. A larger cell deserves more weight."),
        error_for_variance=(
            np.sqrt(n * p * (1 - p)),
            "That is one over the standard error. The weight is one over the variance.",
        ),
    )
    return Parts(logit=logit, weight=weight)


def _terrace_slopes() -> Parts:
    housing, formula = load_housing(), "satisfaction ~ influence + dwelling + contact"

    def from_cells(formula: str, structure: Structure) -> float:
        return fit_cell_logits(formula, housing, structure, weights="count").params["dwelling[T.terrace]"]

    def by_likelihood(formula: str, structure: Structure) -> float:
        fit = PolyLogit.from_formula(formula, housing, structure, weights="count").fit()
        return fit.params["dwelling[T.terrace]"]

    def part(slope: Callable[..., float], other: Callable[..., float]) -> Value:
        return Value(
            slope(formula, Adjacent()),
            chapter=12,
            other_method=(other(formula, Adjacent()), "You used the other method of fitting."),
            other_structure=(
                slope(formula, Cumulative()),
                "You fitted cumulative logits, not adjacent ones.",
            ),
            predictor_left_out=(
                slope("satisfaction ~ influence + dwelling", Adjacent()),
                "You left contact out of the model.",
            ),
            counts_ignored=(0, 'You counted each row of the table as one tenant. Pass weights="count".'),
        )

    return Parts(cells=part(from_cells, by_likelihood), likelihood=part(by_likelihood, from_cells))


def _countries() -> Parts:
    views = pd.DataFrame(
        [[952, 622, 300], [597, 494, 36], [604, 374, 25], [555, 372, 450]],
        index=["Australia", "Norway", "Sweden", "USA"],
        columns=["worst", "middle", "best"],
    )
    N, B, W = views.sum(axis=1), views["best"], views["worst"]
    nordic = trinomial_scores(N, B, W).loc[["Norway", "Sweden"]]
    gap, errors = -np.diff(nordic["estimate"]).item(), nordic["se"]
    plain_variances = (1 / (N - W) + 1 / (N - B))[nordic.index]
    z = Value(
        gap / np.hypot(*errors),
        chapter=12,
        tolerance=0.03,  # for those who work from rounded estimates
        errors_added=(gap / errors.sum(), "You added the two standard errors. It is variances that add."),
        one_error_only=(
            gap / errors["Sweden"],
            "You used Sweden's error alone. Both estimates are uncertain.",
        ),
        variance_for_error=(gap / (errors**2).sum(), "You divided by the variance. Take its square root."),
        not_divided=(gap, "You stopped at the difference. Divide it by its standard error."),
        unclustered_errors=(
            gap / np.sqrt(plain_variances.sum()),
            "You took the stacked rows as independent. The library's errors allow for the copies.",
        ),
    )
    return Parts(estimates=TrinomialEstimate(N, B, W), z=z)


CHAPTER = "12"
EXERCISES = [
    Exercise(
        "intercept-from-counts",
        lambda: TrinomialEstimate(1927, 681, 320),
        [
            "The successes are the positives and the neutrals. The failures "
            "are the negatives and the neutrals.",
            "The fitted logit is the log of successes over failures.",
        ],
        "There are 1,607 successes and 1,246 failures, and the log of their ratio is 0.254. It is above zero "
        "because positives outnumber negatives.",
    ),
    Exercise(
        "write-the-closed-form",
        lambda: Function(
            TrinomialEstimate, (200, 80, 30), (np.array([50, 400]), np.array([5, 150]), np.array([20, 60]))
        ),
        [
            "The successes are everyone who is not worst.",
            "Use `np.log`, not `math.log`, so that it works on arrays.",
        ],
        r"The function is the formula, $\log((N - W) / (N - B))$. Because numpy works entry by entry, the "
        "same line serves one group or a thousand.",
    ),
    Exercise(
        "slopes-from-groups",
        _dummy_slopes,
        [
            "For a tenant with low influence, both dummies are 0. What is that tenant's logit?",
            "Each other group's logit is the intercept plus its own slope.",
        ],
        "The intercept is the low group's estimate, −0.270. Each slope is a group's distance from that: "
        "0.407 for medium influence and 0.914 for high.",
    ),
    Exercise(
        "best-worst-estimate",
        lambda: BestWorstEstimate(1400, 731, 125),
        [
            "Each half of this stack has all 1,400 rows.",
            "The successes are the 731 bests of the first half, and the 1,400 − 125 zeros of the second.",
            "Divide the successes by 2,800, and take the logit.",
        ],
        "There are 2,006 successes among 2,800 stacked rows, so $p$ is 0.716 and its logit is 0.927.",
    ),
    Exercise(
        "best-worst-error",
        lambda: BestWorstError(100, 40, 10),
        ["Find $p = (N - W + B) / (2N)$ first.", "The stack has 200 rows, not 100."],
        "Here $p$ is 0.65, so the estimate is 0.619 and its standard error is 0.148.",
    ),
    Exercise(
        "best-worst-shares",
        _shares,
        [
            'Select the three estimates with `scores.loc[[...], "estimate"]`.',
            "Take `np.exp` of each, and divide by the total of the three.",
        ],
        "Each share is exp(estimate) over the total for the three issues. The shares are larger than in the "
        "table of thirteen, but the ratio of any two is the same. That is IIA, which we assumed: nobody was "
        "shown just these three.",
    ),
    Exercise(
        "which-closed-form",
        lambda: Choice(
            "Last year a firm scored its service with the trinomial formula, and got 0.25. This year a new "
            "analyst uses the best–worst formula, gets 0.38, and announces an improvement. What can you say?",
            Wrong(
                "The service improved, by the difference between the two logits",
                "closed-forms-mixed-up",
                "Subtracting assumes that the two numbers estimate the same thing.",
            ),
            Wrong(
                "The service improved, provided that the standard errors are small",
                "closed-forms-mixed-up",
                "A standard error measures chance. This gap would remain in a sample of any size.",
            ),
            Right("Nothing yet, since the same answers could have given both figures"),
            Wrong(
                "The service worsened, since the new formula always doubles the old",
                "fixed-conversion-assumed",
                "The ratio of the two depends on the share of neutrals. With none, the formulas agree.",
            ),
            chapter=12,
        ),
        [
            "Look at what the two formulas gave for the paper's counts.",
            "Would the two figures agree if nobody had changed their answer?",
        ],
        "The paper's counts give 0.254 by one formula and 0.379 by the other. To compare two years, go "
        "back to the counts and use one formula for both.",
    ),
    Exercise(
        "weigh-a-cell",
        lambda: _cell(satisfied=15, others=45),
        [
            "The cell has $n = 60$ tenants. What share $p$ of them are highly satisfied?",
            "The weight is one over the variance, so it is $np(1 - p)$.",
        ],
        "With $p = 0.25$, the logit is −1.099 and the weight is 11.25. A cell of the same size that was "
        "split evenly would weigh 15, because its logit is measured more precisely.",
    ),
    Exercise(
        "fit-the-cells",
        _terrace_slopes,
        [
            'Both take the formula, `housing`, `Adjacent()` and `weights="count"`.',
            "`PolyLogit.from_formula(...)` needs `.fit()` after it. `fit_cell_logits(...)` does not.",
        ],
        "The cells give 0.672 and maximum likelihood gives 0.706. The lower level is on top, so both say "
        "that tenants of terraces are less satisfied than tenants of towers who are alike in influence "
        "and contact.",
    ),
    Exercise(
        "when-cells-are-exact",
        lambda: Choice(
            "For which model of `high` satisfaction do the cell logits give "
            "exactly the maximum-likelihood fit?",
            Wrong(
                "`influence + contact`, on the six cells of influence and contact",
                "additive-for-saturated",
                "That has four coefficients for six cells, so it cannot pass through them all.",
            ),
            Right("`influence * contact`, on the six cells of influence and contact"),
            Wrong(
                "`influence + contact + dwelling`, on all twenty-four cells",
                "additive-for-saturated",
                "Using every predictor is not enough. Count the coefficients, and count the cells.",
            ),
            Wrong(
                "`influence * contact + dwelling`, on all twenty-four cells",
                "interaction-for-saturated",
                "One interaction is not enough here. Count the coefficients, and count the cells.",
            ),
            chapter=12,
        ),
        [
            "Count each model's coefficients. `influence * contact` adds two to `influence + contact`.",
            "Which model has as many coefficients as it has cells?",
        ],
        "With the interaction there are six coefficients for six cells. The model is saturated: it "
        "reproduces every cell's logit, whatever the weights, and no fit can "
        "have a higher likelihood than that.",
    ),
    Exercise(
        "place-the-countries",
        _countries,
        [
            "Which column is B and which is W? What is N?",
            "`trinomial_scores(total, best, worst)` gives each estimate with its standard error.",
            "The samples are independent, so the variance of a difference is the sum of two variances.",
        ],
        "A reply might read like this.\n\n"
        "> All four countries lean towards *too little*: Sweden most (−0.90), then Norway (−0.72), Australia "
        "(−0.53) and the USA (−0.12). The gap between Norway and Sweden, 0.17 (95% confidence interval "
        "0.07 to 0.28), is more than chance would explain. But please change your sentence. A value near 0 "
        "means that the two ends balance, and not that people are content. Only 27% of Americans say *about "
        "right*, the fewest of the four: 40% say *too little* and 33% *too much*. They are the most divided. "
        "Note too that each country is judging a different government.",
    ),
]
