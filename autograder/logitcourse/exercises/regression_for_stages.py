"""Regression for stages."""

from collections.abc import Callable
from functools import cache

import pandas as pd

from logitcourse.checking.choice import Choice, Right, Wrong
from logitcourse.checking.numeric import Numeric, Value
from logitcourse.checking.problem import Parts, Problem
from logitcourse.exercises import Exercise
from logitcourse.topics.fitting import Slopes
from logitcourse.topics.from_fits import FromFit, ParallelSlopesTest, StatisticFromFits
from logitcourse.topics.likelihood import AIC, ParameterCount
from logitcourse.topics.predictions import Prediction
from logitcourse.topics.regression import NewProbability, OddsRatio, TableOddsRatios
from logitcourse.topics.stages import RiskSets
from polylogit import Continuation, PolyLogit
from polylogit.datasets import load_recidivism, load_schooling
from polylogit.results import PolyLogitResults

FORMULA = "attainment ~ mother_education + library_card"


@cache
def fit() -> PolyLogitResults:
    return PolyLogit.from_formula(FORMULA, load_schooling(), Continuation(), parallel=False).fit()


def ended(men: pd.DataFrame) -> pd.Series:
    return men["attainment"].value_counts(sort=False)


def card_risk_sets() -> Problem:
    men = load_schooling()
    return RiskSets(ended(men[men["library_card"] == "yes"]), everyone=ended(men))


def card_odds_ratios() -> Problem:
    men = load_schooling()
    yes, no = (ended(men[men["library_card"] == each]) for each in ("yes", "no"))
    return TableOddsRatios(Continuation(), yes, no)


def person_steps() -> Problem:
    stages = RiskSets(ended(load_schooling()))
    men, rows, ones = stages.total, stages.value().sum(), stages.passed.sum()
    return Parts(
        rows=Value(
            rows,
            chapter=9,
            everyone_at_risk=(
                4 * men,
                "You gave every man four rows. He has none for a step that he never faced.",
            ),
            people_for_rows=(men, "That is the number of men. A man has a row for each step that he faced."),
            last_level_included=(
                stages.reached.sum(),
                "You counted a step after graduate study. There is none.",
            ),
            row_for_each_stage=(5 * men, "You gave every man five rows. He has one for each step faced."),
            passing_for_reaching=(
                ones,
                "You counted the steps passed. The step at which a man stops has a row too.",
            ),
        ),
        went_on=Value(
            ones,
            chapter=9,
            stopping_for_continuing=(rows - ones, "You counted the rows in which a man stopped."),
            people_for_rows=(
                stages.passed.iloc[0],
                "You counted each man once. He has a 1 for every step passed.",
            ),
            last_level_included=(
                rows - men,
                "You gave every man a stop. Those in graduate study passed every step.",
            ),
            only_last_step=(
                stages.ended.iloc[-1],
                "You counted only the last step. Add those passed before it.",
            ),
        ),
    )


def keen_shares() -> Problem:
    keen, others = pd.Series({"no card": 0.75, "card": 0.9}), pd.Series({"no card": 0.25, "card": 0.5})
    return Value(
        keen / (keen + others),
        chapter=9,
        scale="probability",
        selection_ignored=(
            [0.5, 0.5],
            "Those are the shares at the start. The keen pass the first step more often.",
        ),
        condition_reversed=(
            keen,
            "That is the share of the keen who pass. What share of those who pass are keen?",
        ),
        no_conditioning=(
            keen / 2,
            "That is a share of everyone who started. Divide by the share who passed.",
        ),
        passing_for_share=((keen + others) / 2, "That is the share who pass. How many of them are keen?"),
        stopping_for_continuing=(
            (1 - keen) / (2 - keen - others),
            "You described those who stopped. The second risk set holds those who went on.",
        ),
        steps_miscounted=(
            keen**2 / (keen**2 + others**2),
            "Those are the shares after two steps. To reach the second step, a man passes only the first.",
        ),
        other_group=(keen / keen.sum(), "You divided the keen by card. Work within each row of the table."),
    ).labelled(
        ["no", "yes"], ["without", "with"], ["without a card", "with a card"], ["without card", "with card"]
    )


def recidivism() -> Problem:
    formula = "arrested ~ aid + age + convictions"

    def model(kind: type[FromFit], read: Callable[[PolyLogitResults], Numeric]) -> FromFit:
        return kind(Continuation(), formula, load_recidivism(), "aid", parallel=True, read=read)

    def aid(fit: PolyLogitResults) -> Numeric:
        return OddsRatio(fit.coef, "aid[T.yes]", fit.labels[0])

    def whole_year(fit: PolyLogitResults) -> Numeric:
        pair = {"aid": ["no", "yes"], "age": 23, "convictions": 2}
        p = fit.predict(pair).set_axis(pair["aid"])
        free = p["not in the year"]
        return Value(
            free,
            chapter=9,
            scale="probability",
            earlier_stages_dropped=(
                free / (free + p["fourth quarter"]),
                "That is the chance of passing the last quarter, having reached it. All four must be passed.",
            ),
            only_first_step=(
                1 - p["first quarter"],
                "That is the chance of passing the first quarter alone.",
            ),
        )

    return Parts(
        odds_ratio=model(FromFit, read=aid),
        statistic=model(StatisticFromFits, read=ParallelSlopesTest),
        year=model(FromFit, read=whole_year).labelled(
            ["no aid", "aid"], ["without", "with"], ["without aid", "with aid"]
        ),
    )


CHAPTER = "9"
REACHED = "A man faces a step if he reached the stage that it starts from, whether or not he went on."
RETIRED = {
    "risk-sets-with-a-card": Exercise(
        "schooling-risk-sets",
        lambda: RiskSets(ended(load_schooling())),
        [REACHED, "The risk set of a step is the count at its stage, plus the counts at all later stages."],
        "The risk set of a step holds everyone who ended at its stage or later. No step follows the last.",
    )
}
EXERCISES = [
    Exercise(
        "risk-sets-with-a-card",
        card_risk_sets,
        [
            REACHED,
            'Keep the men whose `library_card` is `"yes"`. Among them, count `stage >= k` for each `k`.',
        ],
        "The risk set of a step holds everyone who ended at its stage or later, so the filter is `>=`. No "
        "step follows the last stage.",
    ),
    Exercise(
        "card-at-each-step",
        card_odds_ratios,
        [
            "Within one column, the odds at a step are all the men at later stages, divided by the men at "
            "this one.",
            "Find those four odds for `yes` and for `no`. Then divide the first by the second.",
        ],
        "Each step has its own two-by-two table: card or none, against going on or stopping. Men who "
        "stopped earlier are in none of its cells.",
    ),
    Exercise(
        "third-step-slope",
        lambda: Slopes(Continuation(), FORMULA, load_schooling(), "library_card[T.yes]", logit=2),
        [
            "The codes count from 0, so some college is `stage` 2. Who reached it, and who went beyond?",
            "Keep the men with `stage >= 2`, and let `went_on` be 1 if `stage > 2`. Keep both predictors.",
        ],
        "The risk set is the men with some college or more. Going on means reaching college *or* graduate "
        "study. After that, it is an ordinary binary logit.",
    ),
    Exercise(
        "schooling-aic",
        lambda: AIC(
            fit().llf, ParameterCount(5, {"mother_education": 1, "library_card": 1}), int(fit().nobs)
        ),
        [
            "The whole log-likelihood is the sum of the four. How many coefficients are in the table?",
            r"$\text{AIC} = -2\ell + 2 \times \text{parameters}$, and intercepts are parameters.",
        ],
        "The log-likelihoods add, and so do the parameters: four steps with three each make 12. So the AIC "
        "of the whole model is also the sum of the four binary models' AICs.",
    ),
    Exercise(
        "schooling-prediction",
        lambda: Prediction(
            Continuation(), fit().coef, {"mother_education": 12, "library_card[T.yes]": 1}, fit().levels
        ),
        [
            "Find his four logits, and turn each into a chance $q$ of going on.",
            "To end at a stage he must pass every earlier step and then stop. At the last stage there is "
            "no stop.",
            "`np.cumprod([1, *q])` gives his chances of reaching each stage.",
        ],
        "Each logit gives the chance of going on, for a man like him who has come that far. Result 2 "
        "multiplies them along the path: go on, go on, then stop.",
    ),
    Exercise(
        "odds-ratio-at-a-step",
        lambda: NewProbability(0.6, 1.72),
        [
            "An odds ratio multiplies odds. What are the odds when the probability is 0.6?",
            "Multiply those odds by 1.72, then turn the result back with odds / (1 + odds).",
        ],
        "The odds are 0.6 / 0.4, and the card multiplies them by 1.72. Turned back into a probability, "
        "they stay below 1, as they always will.",
    ),
    Exercise(
        "person-step-rows",
        person_steps,
        [
            "Each risk set contributes one row for each of its men.",
            "Those who went on from one step are the next step's risk set. Who went on from the last step?",
        ],
        "The rows are the four risk sets laid end to end. The ones are the men who passed each step: the "
        "last three risk sets, and the men in graduate study.",
    ),
    Exercise(
        "who-is-left",
        keen_shares,
        [
            "Start with 100 keen men and 100 others, all without a card. How many of each pass the first "
            "step?",
            "Divide the keen men who pass by all who pass. Then do the same for men with a card.",
        ],
        "The two kinds start in equal numbers, so those who pass are in proportion to their chances. "
        "Without a card, few but the keen get through. With one, many of the others do too.",
    ),
    Exercise(
        "fading-slopes",
        lambda: Choice(
            "Which is the soundest objection?",
            Right("Later steps compare selected men, so the slopes could fall even if the effect did not"),
            Wrong(
                "Later steps have fewer men, and a smaller sample pulls a slope towards zero",
                "precision-for-size",
                "A smaller sample makes an estimate less certain. It does not pull it towards zero.",
            ),
            Wrong(
                "Each man appears in several steps, so the test of parallel slopes counts him too often",
                "steps-as-copies",
                "His steps are the factors of one probability. The likelihood counts him exactly once.",
            ),
            Wrong(
                "Later steps should be fitted to all the men, so that every slope measures the same thing",
                "everyone-at-risk",
                "Those fits would describe getting that far, with all the earlier steps mixed in, and not "
                "the step itself.",
            ),
            chapter=9,
        ),
        [
            "Are the men with and without a card as alike at the last step as they were at the first?",
            "In the invented population, what was the card's true odds ratio at each step? What did we "
            "observe?",
        ],
        "The answer is **a**. The falling slopes describe the risk sets correctly. But the report speaks "
        "of what a card *does*, and selection on something unmeasured could give a fall with no change in "
        "that.",
    ),
    Exercise(
        "empty-cell",
        lambda: Choice(
            "Which value of the last step's slope has the highest likelihood?",
            Wrong(
                "Zero, because none of these men went on",
                "separation-as-zero",
                "A slope of zero gives these men the same odds of going on as everyone else.",
            ),
            Wrong(
                "The slope of the step before, for want of data",
                "parallel-misread",
                "A free slope borrows nothing from other steps, and this step does have three such men.",
            ),
            Wrong(
                "Any negative value, since they all fit equally well",
                "separation-as-flat",
                "Three stops are more probable when the chance of going on is one in a hundred than one in "
                "three.",
            ),
            Right("None, since a more negative value always fits better"),
            chapter=9,
        ),
        [
            "With one yes-or-no predictor, the slope is the log of the observed odds ratio.",
            "What are the observed odds of going on for these three men? What is the log of that?",
        ],
        "The answer is **d**. The three men's stops are most probable if their chance of going on is zero, "
        "and no finite logit gives zero. The likelihood keeps rising as the slope falls.",
    ),
    Exercise(
        "aid-after-prison",
        recidivism,
        [
            "Nobody faces the second quarter without getting through the first. What is going on, here?",
            "One odds ratio for every quarter means parallel slopes. One fit gives all the numbers.",
            "Fit `arrested ~ aid + age + convictions` with `Continuation()`. Then use `params`, "
            "`test_parallel()` and the last column of `predict`.",
        ],
        "Each quarter is a step, and going on means getting through it with no arrest. So a positive slope "
        "is good news. The chance of a whole year is the product of four chances of going on.",
    ),
]
