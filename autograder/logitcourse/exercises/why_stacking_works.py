"""Why stacking works, its standard errors, and an analysis from start to finish."""

import numpy as np
import pandas as pd

from logitcourse.checking.choice import Choice, Right, Wrong
from logitcourse.checking.function import Function
from logitcourse.checking.numeric import Value
from logitcourse.checking.problem import Parts
from logitcourse.exercises import Exercise
from logitcourse.exercises.three_outcomes_one_logit import FLIPPED, VOTER, voter_fit, voters
from logitcourse.gym_survey import DONT_KNOW, gym_survey
from logitcourse.topics.scores import AdjacentFromStack, PositiveChance
from logitcourse.topics.stacked_fits import StackedErrors
from logitcourse.topics.stacking import CLASSES, StackObjective
from polylogit import Adjacent, PolyLogit, TrinomialLogit
from polylogit.datasets import load_aggression


def _positive_chance() -> PositiveChance:
    params = voter_fit("separate").params.to_numpy()
    return PositiveChance(params[:2], params[2:], VOTER)


def _class_sizes() -> Value:
    survey = gym_survey()
    known = survey["overall"] != DONT_KNOW
    marks = survey.loc[known, "overall"]

    def sizes(overall: pd.Series, lowest: tuple[int, int] = (6, 8)) -> pd.Series:
        return pd.Series(np.bincount(np.digitize(overall, lowest)), CLASSES)

    boundary = "You put a mark on a boundary in the wrong class. A bin of `pd.cut` includes its upper end."
    return Value(
        sizes(marks),
        chapter=13,
        missing_code_as_mark=(
            sizes(survey["overall"]),
            "You counted the code for 'don't know' as a very high mark. It is no mark at all.",
        ),
        missing_as_neutral=(
            sizes(survey["overall"].where(known, 6)),
            "You counted 'don't know' as neutral. It does not place a member between the two ends.",
        ),
        incomplete_rows_dropped=(
            sizes(survey[known].dropna()["overall"]),
            "You also left out members with a blank predictor. Here, count "
            "everyone who gave an overall mark.",
        ),
        boundaries_too_low=(sizes(marks, (5, 7)), boundary),
        boundaries_too_high=(sizes(marks, (7, 9)), boundary),
        neutral_too_wide=(sizes(marks, (6, 9)), boundary),
        lower_boundary_too_low=(sizes(marks, (5, 8)), boundary),
        upper_boundary_too_low=(sizes(marks, (6, 7)), boundary),
        lowest_mark_lost=(
            sizes(marks[marks > 1]),
            "You lost the marks of 1. A bin of `pd.cut` leaves out its lower end, so start below 1.",
        ),
        highest_mark_lost=(
            sizes(marks[marks < 10]),
            "You lost the marks of 10. With `right=False`, a bin leaves out its upper end.",
        ),
        bins_closed_on_the_left=(
            sizes(marks[marks < 10], (5, 7)),
            "You used `right=False`. A bin then leaves out its upper end, so 5 and 7 move up a class and 10 "
            "is lost.",
        ),
        shares_for_counts=(
            sizes(marks) / len(marks),
            "You gave shares. The numbers of members are asked for.",
        ),
    )


def _wanting_and_doing() -> Parts:
    answers, formula = load_aggression(), "answer ~ anger + behaviour + blame + mode"
    model = TrinomialLogit.from_formula(formula, answers, intercept="separate")
    fit = model.fit(cluster="person")
    flipped = TrinomialLogit.from_formula(formula, answers).fit(cluster="person")
    twin = PolyLogit.from_formula(formula, answers, Adjacent()).fit(cluster="person")
    wanting = fit.params["mode[T.want]"]
    odds_ratio = Value(
        np.exp(wanting),
        chapter=13,
        scale="odds",
        other_intercept=(np.exp(flipped.params["mode[T.want]"]), FLIPPED),
        other_estimator=(
            np.exp(-twin.params["mode[T.want]"]),
            "You fitted the adjacent-category model. That is sound, but both numbers are to be the stack's.",
        ),
        steps_miscounted=(np.exp(2 * wanting), "You set yes against no. Neighbouring answers are asked for."),
    )
    anger_error = Value(
        fit.bse["anger"],
        chapter=13,
        clustered_by_row=(
            model.fit().bse["anger"],
            "You took each row of the data for a different respondent. One person gave 24 of them.",
        ),
        estimates_for_errors=(fit.params["anger"], "You gave the slope. Its standard error is asked for."),
    )
    return Parts(odds_ratio=odds_ratio, anger_error=anger_error)


CHAPTER = "13"
EXERCISES = [
    Exercise(
        "stack-to-adjacent",
        lambda: AdjacentFromStack(positive=-0.6, negative=-1.4, slope=0.9),
        [
            "One half of the stack is already an adjacent-category logit. Which has the lower level on top?",
            "Turning a ratio over negates its whole logit, intercept and slope alike.",
        ],
        r"The negative half is the first adjacent-category logit as it stands, so $\alpha_1 = a_-$ and "
        r"$\beta = -b$. The positive half is the second one upside down, so $\alpha_2 = -a_+$, and again "
        r"$\beta = -b$.",
    ),
    Exercise(
        "probability-from-the-stack",
        _positive_chance,
        [
            r"Compute $x'b$ once. The two logits are $a_+ + x'b$ and $a_- - x'b$.",
            "Take `np.exp` of both. Neutral's odds against itself are 1.",
            "Divide positive's odds by the sum of all three.",
        ],
        "The two halves are baseline-category logits against neutral, so their odds and a 1 are divided by "
        "their total. The voter's chance of being positive is 0.309, far below the score of 0.537.",
    ),
    Exercise(
        "read-a-flipped-slope",
        lambda: Choice(
            "A stack with a flipped intercept gives slopes of 0.6 for price and 0.3 for speed, both marked "
            "out of ten. Which statement is safest?",
            Wrong(
                "A point on price multiplies the odds of positive to neutral by exp(0.6)",
                "flipped-slope-as-odds-ratio",
                "That reading needs separate intercepts. A flipped fit's slopes are on another scale.",
            ),
            Wrong(
                "A point on price raises the probability of being positive by about 0.6",
                "slope-as-probability",
                "A slope is on the scale of a logit, and the score is not that probability anyway.",
            ),
            Wrong(
                "A point on price multiplies the odds of positive to negative by exp(0.6)",
                "flipped-slope-as-odds-ratio",
                "Those classes are not neighbours, and a flipped slope is no log odds ratio for any pair.",
            ),
            Right("A point on price counts for about as much as two points on speed"),
            chapter=13,
        ),
        [
            "In the simulation, what did the flipped fit get right, and what did it not?",
            "Which statement would survive if both slopes were multiplied by the same unknown factor?",
        ],
        "The flipped slopes are all rescaled by nearly the same factor, so their signs and ratios carry "
        "over. Their sizes do not give odds ratios between classes.",
    ),
    Exercise(
        "write-the-objective",
        lambda: Function(
            StackObjective,
            (np.array(CLASSES)[[2, 1, 0, 2]], np.array([0.9, 0.6, 0.3, 0.55])),
            (np.array(CLASSES)[[0, 0, 1, 2, 1]], np.array([0.2, 0.65, 0.35, 0.7, 0.8])),
        ),
        [
            r"Each success adds $\log s$, and each failure adds $\log(1 - s)$.",
            '`y != "negative"` marks those with a success, and `y != "positive"` those with a failure.',
        ],
        r"A positive adds $\log s$, a negative adds $\log(1 - s)$, and a neutral adds both. A neutral's "
        "term is largest at a score of one half, which is how the fit draws the neutrals to the middle.",
    ),
    Exercise(
        "what-plain-errors-assume",
        lambda: Choice(
            "Why can the standard errors that `sm.Logit` prints for a stack not be trusted?",
            Wrong(
                "They assume that no predictor ever takes a value below zero",
                "negation-blamed",
                "A logit model accepts predictors of either sign.",
            ),
            Right("They assume that each row is a separate, independent response"),
            Wrong(
                "They assume that the ones and the zeros are equally common",
                "balance-assumed",
                "They allow for any share of ones, through the factor p(1 − p).",
            ),
            Wrong(
                "They assume that the predictors follow a normal distribution",
                "normality-assumed",
                "A logit model takes the predictors as given, whatever their distribution.",
            ),
            chapter=13,
        ),
        [
            "The voters' stack has 2,132 rows. How many voters are there?",
            "If you know one neutral row, what do you know about its copy?",
        ],
        "A neutral's second row is fixed by the first, so the two are anything but independent. The "
        "estimates survive this. The usual formula for their errors does not.",
    ),
    Exercise(
        "cluster-the-errors",
        lambda: StackedErrors(*voters()),
        [
            "`stack` returns the respondent that each stacked row came from.",
            'Pass `cov_type="cluster"` and `cov_kwds={"groups": row}` to `fit`, and read `.bse`.',
        ],
        "The clusters are the respondents, so `row` labels them. The errors are 0.037, 0.026 and 0.024, "
        "where the plain ones were 0.052, 0.040 and 0.038.",
    ),
    Exercise(
        "cut-the-scale",
        _class_sizes,
        [
            "A value outside every bin of `pd.cut` becomes missing, which is what 99 should be.",
            "The bins `[0, 5, 7, 10]` mean 1 to 5, 6 to 7 and 8 to 10.",
            "`value_counts(sort=False)` keeps the classes in order.",
        ],
        "Ending the last bin at 10 leaves the code 99 out. A test such as `overall >= 8` would have counted "
        "every *don't know* as delighted, with no warning.",
    ),
    Exercise(
        "slopes-not-parallel",
        lambda: Choice(
            "In another gym's survey the test rejects clearly. With free slopes, a dirty changing room makes "
            "members negative, but a spotless one does nothing to make them positive. What should you do?",
            Right("Report an adjacent-category model with free slopes for cleanliness"),
            Wrong(
                "Keep the stack, and give each of its halves a separate intercept",
                "intercepts-for-slopes",
                "Two intercepts let the halves start from different places. They still share every slope.",
            ),
            Wrong(
                "Keep the stack, and cluster its standard errors by gym member",
                "errors-for-estimates",
                "Clustering mends the errors of a slope. It cannot make one slope describe two effects.",
            ),
            Wrong(
                "Keep the stack, and choose its two cut-offs by Youden's index",
                "cutoffs-for-slopes",
                "Cut-offs come after the score. They cannot change how cleanliness enters it.",
            ),
            chapter=13,
        ),
        [
            "How many slopes does the stack have for cleanliness?",
            "Which choice can show one slope between negative and neutral, and another above that?",
        ],
        "The stack would blend a strong effect and an absent one into a single middling slope, and hide "
        "the most useful finding. `PolyLogit` takes a list of the terms to "
        "keep `parallel`, and frees the others.",
    ),
    Exercise(
        "report-the-slope",
        lambda: Choice(
            "Among members with the same wait, plan and mark for equipment, what can you report of `staff`?",
            Wrong(
                "A point more goes with 1.47 times the chance of being in the highest of the three classes",
                "odds-ratio-as-risk-ratio",
                "The slope gives a ratio of odds. A chance of four in five cannot grow by half.",
            ),
            Wrong(
                "Earning a point will give 1.47 times the odds of the higher of two neighbouring classes",
                "association-as-cause",
                "A survey like this shows what goes with what. It does not show what a change would do.",
            ),
            Right("A point more goes with 1.47 times the odds of the higher of two neighbouring classes"),
            Wrong(
                "A point more goes with 1.47 times the odds of the highest class rather than the lowest",
                "steps-miscounted",
                "Those two classes are not neighbours, so the odds ratio would apply twice.",
            ),
            chapter=13,
        ),
        [
            "With separate intercepts, exp(slope) is an odds ratio. Between which classes?",
            "Check each sentence for three things: odds or chances, which classes, association or cause.",
        ],
        "exp(slope) multiplies the odds of neutral rather than negative, and of positive rather than "
        "neutral. It compares members who differ in their mark for staff. It "
        "does not say what training would do.",
    ),
    Exercise(
        "wanting-and-doing",
        _wanting_and_doing,
        [
            "Which intercept gives odds ratios? And how many independent respondents are there?",
            'Use `intercept="separate"`, and `fit(cluster="person")`.',
            "The adjacent-category model's `test_parallel_terms()` checks each slope. Cluster that fit too.",
        ],
        "A report might read like this.\n\n"
        "> We fitted a stacked logit with separate intercepts to 7,584 answers, with errors clustered by "
        "person, which more than doubles the error for anger. For the same behaviour, blame and anger, "
        "asking about wanting rather than doing goes with 1.43 times the odds of the higher of two "
        "neighbouring answers (95% confidence interval 1.33 to 1.55). A test finds no fault with one slope "
        "for mode (p = 0.16), but does for the other predictors. The stack's 1.04 for a point of anger "
        "blends two different ratios. With free slopes, it is 1.01 (0.98 to 1.03) for *perhaps* rather than "
        "*no*, and 1.08 (1.05 to 1.11) for *yes* rather than *perhaps*. These are reports of imagined "
        "behaviour.",
    ),
]
