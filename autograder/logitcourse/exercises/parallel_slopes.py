"""Are the slopes parallel?"""

from collections.abc import Callable

import numpy as np

from logitcourse.checking.numeric import Numeric, Value
from logitcourse.checking.problem import Parts, Problem
from logitcourse.exercises import Exercise
from logitcourse.exercises.regression_for_ordered_levels import FREE, PARALLEL, fit
from logitcourse.topics.fitting import Slopes
from logitcourse.topics.from_fits import FromFit, ParallelSlopesTest, StatisticFromFits
from logitcourse.topics.likelihood import DegreesOfFreedom, ParameterCount, nested_test
from logitcourse.topics.regression import OddsRatio
from polylogit import Adjacent, Cumulative, PolyLogit
from polylogit.datasets import load_graduates, load_liver, load_miners
from polylogit.results import PolyLogitResults


def parallel_test() -> Problem:
    return Parts(**nested_test(PARALLEL, FREE, [fit(Adjacent()).llf, fit(Adjacent(), parallel=False).llf]))


def crossing() -> Problem:
    alpha, beta = fit(Cumulative(), "albumin", parallel=False).coef.to_numpy()
    where = -np.diff(alpha) / np.diff(beta)
    other_pair = "You used two other lines. Stage 3 lies between the second cut and the third."
    one_line = "You found where one line reaches zero. Find where the two lines equal each other."
    return Value(
        where[1],
        chapter="8b",
        other_logit=(where[0], other_pair),
        outer_lines=((alpha[0] - alpha[2]) / (beta[2] - beta[0]), other_pair),
        wrong_sign=(
            -where[1],
            "You lost a sign as you collected the intercepts on one side and the slopes on the other.",
        ),
        upside_down=(
            1 / where[1],
            "You turned the fraction upside down. The gap between the slopes goes below the line.",
        ),
        height_for_position=(
            alpha[1] + beta[1] * where[1],
            "That is the height at which the lines meet. The albumin level is asked for.",
        ),
        lines_added=(
            -(alpha[1] + alpha[2]) / (beta[1] + beta[2]),
            "You added the two lines. Set them equal, so that one is subtracted from the other.",
        ),
        zero_of_lower_line=(-alpha[1] / beta[1], one_line),
        zero_for_crossing=(-alpha[2] / beta[2], one_line),
    )


def miners_fit() -> Problem:
    miners = load_miners()
    model = PolyLogit.from_formula("severity ~ years", miners, Cumulative(), weights="count")
    p = model.fit().predict({"years": 5.8}).iloc[0]
    n = miners.groupby("years")["count"].sum()[5.8]
    return Parts(
        expected=Value(
            n * p,
            chapter="8b",
            probability_for_count=(p, "Those are the probabilities. Multiply by the size of the group."),
            whole_sample=(
                miners["count"].sum() * p,
                "You multiplied by all the miners. Use this group's size.",
            ),
            not_differenced=(
                n * p.cumsum(),
                "You counted everyone up to each level. Give each level's own count.",
            ),
            groups_taken_as_equal=(
                miners["count"].sum() / 8 * p,
                "You shared the miners evenly among the groups. Use this group's own size.",
            ),
            observed_for_expected=([n, 0, 0], "Those are the observed counts. What does the model expect?"),
        ),
        df=Value(
            8 * 2 - 3,
            chapter="8b",
            logit_for_each_category=(
                8 * 3 - 3,
                "You counted three free counts in each group. Given the group's size, two settle the third.",
            ),
            intercepts_not_counted=(
                8 * 2 - 1,
                "You took off only the slope. The intercepts are parameters too.",
            ),
            independence_formula=(
                (8 - 1) * (3 - 1),
                "You used (rows − 1)(columns − 1), which tests independence. This model has a slope too.",
            ),
            cells_for_logits=(8 * 3, "That is the number of cells. Count the logits, less the parameters."),
            one_intercept=(
                8 * 2 - 2,
                "You took off two parameters. Each cut has an intercept, and there is a slope.",
            ),
            parallel_misread=(
                8 * 2 - 4,
                "You took off a slope for each cut. This model's slopes are parallel.",
            ),
            parameters_not_subtracted=(
                8 * 2,
                "That is the table's number of logits. Take off the model's parameters.",
            ),
            one_logit_counted=(
                8 - 3,
                "You counted one logit for each group. Three levels have more than one.",
            ),
            people_for_cells=(371 - 3, "You counted miners. The test compares the table's cells."),
            parameters_for_difference=(
                3,
                "That is the model's number of parameters. The test needs a difference.",
            ),
        ),
    )


def proportional_odds_test() -> Problem:
    formula = "stage ~ albumin + oedema"
    return StatisticFromFits(Cumulative(), formula, load_liver(), "", parallel=True, read=ParallelSlopesTest)


def graduates() -> Problem:
    def model(kind: type[FromFit], read: Callable[[PolyLogitResults], Numeric]) -> FromFit:
        return kind(
            Cumulative(),
            "rank ~ sex + father",
            load_graduates(),
            "sex",
            parallel=True,
            weights="count",
            read=read,
        )

    def boys_against_girls(fit: PolyLogitResults) -> Numeric:
        return OddsRatio(fit.coef, "sex[T.male]", fit.labels[0])

    def deviance(fit: PolyLogitResults) -> Numeric:
        statistic = fit.goodness_of_fit()["statistic"]["deviance"]
        return Value(
            statistic,
            chapter="8b",
            not_doubled=(statistic / 2, "You left out the deviance's factor of 2."),
            one_model_only=(
                -2 * fit.llf,
                "You gave −2 × log-likelihood. Compare it with the saturated model's.",
            ),
        )

    columns = {"sex": 1, "father": 6}
    return Parts(
        odds_ratio=model(FromFit, read=boys_against_girls),
        statistic=model(StatisticFromFits, read=ParallelSlopesTest),
        df=DegreesOfFreedom(ParameterCount(3, columns, parallel=True), ParameterCount(3, columns)),
        deviance=model(FromFit, read=deviance),
    )


CHAPTER = "8b"
EXERCISES = [
    Exercise(
        "test-parallel-slopes",
        parallel_test,
        [
            "The parallel model is the free model with some slopes made equal, so the two are nested.",
            "Double the gain in log-likelihood. For the degrees of freedom, look back at exercise 8.1.",
        ],
        "Freeing a predictor turns its one slope into three, which adds two parameters. Two predictors add "
        "four. The statistic is twice the gain in log-likelihood.",
    ),
    Exercise(
        "partly-parallel",
        lambda: Slopes(Adjacent(), "stage ~ albumin + oedema", load_liver(), "albumin", parallel=["oedema"]),
        [
            "`parallel` takes a list of the terms that keep one slope. All the others are free.",
            'Pass `parallel=["oedema"]`, fit, and read the row `albumin` of `coef`.',
        ],
        "The list names the terms that stay parallel. Oedema keeps one slope, and albumin gets three, of "
        "which the last is much the largest.",
    ),
    Exercise(
        "test-proportional-odds",
        proportional_odds_test,
        [
            "The null hypothesis is the proportional odds model. What is the larger model?",
            "Fit `formula` with `Cumulative()` twice, once with `parallel=False`. Double the gain in "
            "log-likelihood.",
        ],
        "The test is the same as for adjacent categories, with the same 4 degrees of freedom. The statistic "
        "differs, because parallel slopes make a different claim under each structure.",
    ),
    Exercise(
        "crossing-point",
        crossing,
        [
            r"$p_3 = P(Y \le 3) - P(Y \le 2)$. Which two logits are equal when that is zero?",
            r"Solve $\alpha_2 + \beta_2 x = \alpha_3 + \beta_3 x$ for $x$.",
        ],
        r"Stage 3 lies between the second and third cuts, so its probability vanishes where their lines "
        r"meet: at $x = (\alpha_2 - \alpha_3) / (\beta_3 - \beta_2)$. Below that level of albumin it would "
        r"be negative.",
    ),
    Exercise(
        "miners-slope",
        lambda: Slopes(
            Adjacent(), "severity ~ years", load_miners(), "years", parallel=True, weights="count"
        ),
        [
            "Each row stands for many miners, or for none. The fit must be told how many.",
            'Pass `weights="count"` to `from_formula`, and read `params["years"]`.',
        ],
        "With the counts as weights, the 24 rows give the fit that 371 separate rows would. Without them, "
        "every group seems to hold one miner at each level, and the slope is zero.",
    ),
    Exercise(
        "miners-expected",
        miners_fit,
        [
            "An expected count is the size of the group times a fitted probability. `predict` gives those.",
            "A model that matched the table exactly would need all of each group's logits. How many is "
            "that in all?",
            "From that number, subtract the parameters of `by_years`.",
        ],
        "The group has 98 miners, so we multiply its fitted probabilities by 98. Eight groups with two "
        "logits each make 16, and the model uses two intercepts and a slope, which leaves 13 degrees of "
        "freedom.",
    ),
    Exercise(
        "school-rank",
        graduates,
        [
            "Each row of the table stands for many graduates. The thirds cut one scale of marks.",
            "One fit gives all four numbers. This time the odds asked for have the lower side on top.",
            'Fit `rank ~ sex + father` with `Cumulative()` and `weights="count"`. Then use `params`, '
            "`test_parallel()` and `goodness_of_fit()`.",
        ],
        "Sex has one dummy and the father's level six, and freeing them gives each a second slope: 7 degrees "
        "of freedom. The deviance asks more, since the saturated model also lets the gap between the sexes "
        "differ with the father's level.",
    ),
]
