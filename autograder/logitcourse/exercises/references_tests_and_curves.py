"""References, tests and curves."""

from collections.abc import Callable
from functools import partial

from logitcourse.checking.choice import Choice, Right, Wrong
from logitcourse.checking.numeric import Numeric
from logitcourse.checking.problem import Parts, Problem
from logitcourse.exercises import Exercise
from logitcourse.exercises.regression_for_alternatives import METHODS, fit
from logitcourse.topics.from_fits import ExpectedCount, FromFit, StatisticFromFits, TermTest
from logitcourse.topics.likelihood import AIC, DegreesOfFreedom, ParameterCount, nested_test
from logitcourse.topics.references import RebasedSlopes
from polylogit import Baseline
from polylogit.datasets import load_contraception, load_marriage
from polylogit.results import PolyLogitResults

COLUMNS = {"age": 1, "children": 1, "education": 3}


def from_fit(predictors: str, term: str, read: Callable[[PolyLogitResults], Numeric]) -> Problem:
    return FromFit(Baseline("none"), f"method ~ {predictors}", load_contraception(), term, read=read)


def living_standard_test() -> Problem:
    small, large = ParameterCount(3, COLUMNS), ParameterCount(3, COLUMNS | {"living_standard": 3})
    test = nested_test(small, large, [fit().llf, fit(" + ".join(large.columns)).llf])
    return Parts(parameters=large, df=test["df"], statistic=test["statistic"])


def media_test() -> Problem:
    term = "media_exposure"
    formula, test = f"method ~ age + children + education + {term}", partial(TermTest, term=term)
    return Parts(
        statistic=StatisticFromFits(Baseline("none"), formula, load_contraception(), term, read=test),
        df=DegreesOfFreedom(ParameterCount(3, COLUMNS), ParameterCount(3, COLUMNS | {term: 1})),
    )


def childless_users(fit: PolyLogitResults) -> Numeric:
    women = load_contraception()
    return ExpectedCount(1 - fit.predict()["none"], women["method"] != "none", women["children"] == 0)


def aic_with(shape: str) -> Problem:
    def aic(fit: PolyLogitResults) -> Numeric:
        return AIC(fit.llf, ParameterCount(3, COLUMNS), int(fit.nobs))

    return from_fit(f"age + {shape} + education", shape, aic)


def marriage() -> Problem:
    men, square = load_marriage(), "I(age ** 2)"

    def old_and_single(fit: PolyLogitResults) -> Numeric:
        return ExpectedCount(fit.predict()["single"], men["status"] == "single", men["age"] >= 65)

    curved = f"status ~ age + {square}"
    return Parts(
        straight=FromFit(Baseline(), "status ~ age", men, "age", read=old_and_single),
        curved=FromFit(Baseline(), curved, men, square, read=old_and_single),
        statistic=StatisticFromFits(Baseline(), curved, men, square, read=partial(TermTest, term=square)),
    )


CHAPTER = "7b"
EXERCISES = [
    Exercise(
        "age-against-short-term",
        lambda: RebasedSlopes(fit().coef.loc["age"], METHODS, old="none", new="short-term"),
        [
            "Write down three slopes, one for each method. The present reference has a slope of 0.",
            "Subtract the slope of short-term from each of the other two.",
        ],
        "A new reference subtracts its own logit from all the others, so it subtracts its intercept from "
        "their intercepts and its slopes from their slopes. Both new slopes are positive: with age, "
        "everything gains on short-term methods.",
    ),
    Exercise(
        "one-p-value",
        lambda: Choice(
            "What is wrong with this conclusion?",
            Wrong(
                "The model fits worse with short-term as the reference, so its slopes are unreliable",
                "reference-changes-fit",
                "Any reference gives the same fit, and this slope is as valid as any other.",
            ),
            Right("That slope compares long-term with short-term, and both can rise together"),
            Wrong(
                "The slope is negative, so more children mean less long-term use",
                "positive-slope-as-rising",
                "A slope's sign does not give the direction of a probability, and this one is well within "
                "its error.",
            ),
            Wrong(
                "The p-value belongs to the slope, but the odds ratio needs its own",
                "odds-ratio-tested-apart",
                "A slope of 0 is an odds ratio of 1. The same test serves both.",
            ),
            chapter="7b",
        ),
        [
            "Say the comparison in words. Which women does that logit concern?",
            "Look back at the two slopes of `children` against none. Are they small, or only alike?",
        ],
        "The answer is **b**. The two methods have nearly the same slope against none, so their difference "
        "is nearly zero. The number of children tells us little about *which* method a woman uses, and a "
        "great deal about *whether* she uses one.",
    ),
    Exercise(
        "living-standard-test",
        living_standard_test,
        [
            "A variable with four levels becomes three dummies, and every column has a coefficient in each "
            "logit.",
            "The degrees of freedom are the parameters that the larger model adds. Remember the intercepts "
            "in the total.",
            "The statistic is twice the difference between `larger.llf` and `fit.llf`.",
        ],
        "Each of two logits has an intercept and 1 + 1 + 3 + 3 slopes, which makes 18 parameters. Six of "
        "them are new. The statistic is twice the gain in log-likelihood.",
    ),
    Exercise(
        "media-test",
        media_test,
        [
            "You have the smaller model, `fit`. What is the formula of the larger one?",
            "Add `media_exposure` to the three predictors, and fit. It has two levels, so one dummy.",
            "`fit.lr_test(your_fit)` gives the statistic and its degrees of freedom.",
        ],
        "One dummy has a slope in each of two logits, so the test has 2 degrees of freedom. The statistic's "
        "p-value is 0.016: some evidence that exposure to the media goes with the method used, at the same "
        "age, family size and education.",
    ),
    Exercise(
        "childless-users",
        lambda: from_fit("age + children + I(children**2) + education", "children", childless_users),
        [
            "`predict()` with no argument gives a row of probabilities for each woman in the data.",
            "A woman's chance of using some method is 1 minus her probability of none.",
            'Keep the rows where `women["children"] == 0`, and add up those chances.',
        ],
        "Each woman adds her own probability to the expected count. The parabola expects about ten times as "
        "many users as there are, although it beats the straight line by a wide margin.",
    ),
    Exercise(
        "two-more-shapes",
        lambda: Parts(log=aic_with("np.log(children + 0.5)"), reciprocal=aic_with("I(1 / (children + 1))")),
        [
            "Each shape takes the place of `children` in the formula. Age and education stay.",
            'One formula is `"method ~ age + np.log(children + 0.5) + education"`. A fit has an `aic`.',
        ],
        "Each model has as many parameters as the straight one, and is no special case of it. So we compare "
        "them by AIC. Both beat the parabola, and the reciprocal has the lowest.",
    ),
    Exercise(
        "old-and-single",
        marriage,
        [
            "The statuses are unranked. Does the choice of reference change any of these three numbers?",
            "Fit one model with `age`, and one with `age + I(age**2)`. An expected count is a sum of "
            "probabilities.",
            'Add up `predict()["single"]` over the men with `age >= 65`, in each fit. Then use `lr_test`.',
        ],
        "The straight model is the curved one with three slopes set to zero, so the two are nested. "
        "The test says that the straight model is wrong, and the expected counts say where and by how much.",
    ),
]
