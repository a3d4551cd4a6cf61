"""Checking a model."""

from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from logitcourse.checking.choice import Choice, Right, Wrong
from logitcourse.checking.numeric import Value
from logitcourse.checking.problem import Parts, Problem
from logitcourse.exercises import Exercise
from logitcourse.topics.from_fits import ExpectedCount
from logitcourse.topics.model_checks import BrierScore, EmpiricalLogits, LogScore, PearsonResidual
from polylogit import Adjacent, Baseline, Continuation, Cumulative, PolyLogit
from polylogit.datasets import load_adults, load_body_mass
from polylogit.results import PolyLogitResults

FORMULA = "education ~ age + born_abroad"
SPLINE = "education ~ cr(age, df=5) + born_abroad"
ABROAD = "born_abroad[T.yes]"


@cache
def surveyed(year: int) -> pd.DataFrame:
    return load_adults().query(f"year == {year}")


def cumulative(formula: str, data: pd.DataFrame, parallel: bool | list[str] = True) -> PolyLogitResults:
    return PolyLogit.from_formula(formula, data, Cumulative(), parallel=parallel).fit()


def top_band() -> Problem:
    people = surveyed(2016)
    abroad, in_band = people["born_abroad"] == "yes", people["education"] == "over 16"
    p = cumulative(FORMULA, people).predict()["over 16"]
    residual = PearsonResidual(in_band[abroad].sum(), p[abroad])
    return Parts(expected=ExpectedCount(p, in_band, abroad), residual=residual)


def cut_slopes() -> Problem:
    people = surveyed(2016)
    bands, codes = list(people["education"].cat.categories), people["education"].cat.codes

    def binary(is_on_top: pd.Series, terms: str = "age + born_abroad") -> float:
        data = people.assign(on_top=is_on_top.astype(int))
        return PolyLogit.from_formula(f"on_top ~ {terms}", data, Baseline()).fit().coef.loc[ABROAD].iloc[0]

    right = pd.Series([binary(codes <= k) for k in range(4)], Cumulative().labels(bands))
    steps = PolyLogit.from_formula(FORMULA, people, Continuation(), parallel=False).fit()
    return Value(
        right,
        chapter=14,
        opposite_sign_convention=(-right, "You marked those beyond each cut. Mark those up to it."),
        odds_ratio_for_slope=(np.exp(right), "You gave odds ratios. The slopes are their logs."),
        one_against_the_rest=(
            [binary(codes == k) for k in range(4)],
            "You marked one band at a time. A cut has all the lower bands on top, so use `<=`.",
        ),
        predictor_left_out=(
            [binary(codes <= k, "born_abroad") for k in range(4)],
            "You left out age. Keep both predictors in every fit.",
        ),
        risk_sets_for_cuts=(
            -steps.coef.loc[ABROAD].to_numpy(),
            "You dropped the people below each band, as for stages. Everyone is on one side of a cut.",
        ),
        one_fit_for_all=(
            cumulative(FORMULA, people, False).coef.loc[ABROAD],
            "You fitted one cumulative model with free slopes. It is close, but fit each cut on its own.",
        ),
    ).labelled(bands[:-1])


def ratios_beyond(formula: str, data: pd.DataFrame, parallel: list[str], term: str, **wrong: Any) -> Problem:
    """A free term's odds ratios for the higher side of each cut."""
    fit = cumulative(formula, data, parallel)
    slopes = fit.coef.loc[term]
    neighbours = PolyLogit.from_formula(formula, data, Adjacent(), parallel=parallel).fit()
    turned = fit.odds_ratios(towards="higher").loc[term].index
    return Value(
        np.exp(-slopes),
        chapter=14,
        scale="odds",
        opposite_sign_convention=(
            np.exp(slopes),
            "You gave the odds ratios of being up to each cut. For those beyond it, negate the slopes first.",
        ),
        slope_for_odds_ratio=(slopes, "You gave the slopes. Negate them, and finish with np.exp."),
        parallel_misread=(
            np.exp(-cumulative(formula, data).coef.loc[term]),
            "You kept this predictor parallel. `parallel` lists the terms that keep one slope.",
        ),
        every_slope_free=(
            np.exp(-cumulative(formula, data, False).coef.loc[term]),
            "You freed every slope. List the terms that keep one slope in `parallel`.",
        ),
        other_structure=(
            np.exp(-neighbours.coef.loc[term].to_numpy()),
            "You fitted adjacent-category logits. The question is about cuts.",
        ),
        **wrong,
    ).labelled(list(turned), fit.levels[:-1])


def bend_test() -> Problem:
    def test(larger: str, parallel: bool) -> Any:
        small, large = (cumulative(formula, surveyed(2016), parallel) for formula in (FORMULA, larger))
        return small.lr_test(large)

    right, parallel = test(SPLINE, False), test(SPLINE, True)
    both = cumulative(FORMULA, surveyed(2016)).lr_test(cumulative(SPLINE, surveyed(2016), False))
    kept_parallel = "You fitted parallel slopes. Pass `parallel=False` to both models."
    against_first = "You compared the spline with `first`. The straight model must have free slopes too."
    return Parts(
        statistic=Value(
            right.statistic,
            chapter=14,
            not_doubled=(right.statistic / 2, "You gave the gain in log-likelihood. Double it."),
            parallel_misread=(parallel.statistic, kept_parallel),
            two_changes_at_once=(both.statistic, against_first),
        ),
        df=Value(
            right.df,
            chapter=14,
            parallel_misread=(parallel.df, "You counted the extra slopes of one logit. Each has its own."),
            two_changes_at_once=(both.df, against_first),
            line_not_subtracted=(16, "You counted all the spline's slopes. The line already had some."),
        ),
    )


def three_forecasts() -> Problem:
    p = [[0.6, 0.3, 0.1], [0.2, 0.45, 0.35], [0.7, 0.25, 0.05]]
    forecasts, outcomes = pd.DataFrame(p, columns=["low", "middle", "high"]), ["low", "high", "middle"]
    return Parts(log=LogScore(forecasts, outcomes), brier=BrierScore(forecasts, outcomes))


def flexible_scores() -> Problem:
    formula, few, fresh = "education ~ cr(age, df=8) * born_abroad", surveyed(2016).head(200), surveyed(2014)
    fit, added = cumulative(formula, few), cumulative(formula.replace("*", "+"), few)
    whole = cumulative(formula, surveyed(2016))

    def score(data: pd.DataFrame, **wrong: Any) -> Problem:
        return Value(
            fit.log_score(data),
            chapter=14,
            brier_for_log=(fit.brier_score(data), "You gave the Brier score. Use `log_score`."),
            interaction_left_out=(added.log_score(data), "You joined the terms with +. The formula has *."),
            whole_data_set=(whole.log_score(data), "You fitted all the people of 2016. Fit the first 200."),
            **wrong,
        )

    refitted = cumulative(formula, fresh).log_score()
    message = "You fitted the model again to the fresh people. Score them by the fit to the 200."
    return Parts(own=score(few), fresh=score(fresh, refitted_to_new_data=(refitted, message)))


def young_graduates() -> Problem:
    people = surveyed(2016).assign(under_22=lambda table: table["age"] < 22)
    p = cumulative("education ~ under_22", people).predict(people[people["under_22"]])
    graduate = p["16"] + p["over 16"]
    return Value(
        graduate.sum(),
        chapter=14,
        probability_for_count=(graduate.mean(), "You gave a probability. Add them up, to get a count."),
        top_band_left_out=(p["16"].sum(), "You counted exactly 16 years. Add the band above it."),
        only_top_band=(p["over 16"].sum(), "You counted more than 16 years. Add those with exactly 16."),
        other_outcome=((1 - graduate).sum(), "You counted those with fewer than 16 years."),
    )


def body_mass() -> Problem:
    controls = load_body_mass()
    draft, men = cumulative("bmi ~ age + sex", controls), controls[controls["sex"] == "male"]
    brant = draft.test_parallel_terms(method="brant")["statistic"]
    straight = cumulative("bmi ~ age + sex", controls, ["age"]).coef.loc["sex[T.male]"]
    return Parts(
        brant=Value(
            brant["sex"],
            chapter=14,
            all_terms_tested=(brant["all terms"], "You tested both predictors together. Test sex alone."),
            other_term=(brant["age"], "You read the row for age."),
            other_test=(
                draft.test_parallel("sex").statistic,
                'You gave the likelihood-ratio statistic. Ask for `method="brant"`.',
            ),
        ),
        residual=PearsonResidual((men["bmi"] == "25 to 30").sum(), draft.predict(men)["25 to 30"]),
        ratios=ratios_beyond(
            "bmi ~ age + I(age**2) + sex",
            controls,
            ["age", "I(age**2)"],
            "sex[T.male]",
            square_left_out=(np.exp(-straight), "You left out the square of age, `I(age**2)`."),
        ),
    )


CHAPTER = "14"
EXERCISES = [
    Exercise(
        "expected-in-top-band",
        top_band,
        [
            'Keep the rows of `people` where `born_abroad` is `"yes"`, and pass them to `first.predict`.',
            'Call its column `"over 16"` `p`. The expected count is `p.sum()`.',
            "Count those people who are in the band, subtract, and divide by `np.sqrt((p * (1 - p)).sum())`.",
        ],
        "Each person adds their own probability to the expected count. There are 46 such people in the "
        "band, which is more than three standard deviations above what the model expects.",
    ),
    Exercise(
        "empirical-logits",
        lambda: EmpiricalLogits(surveyed(2016).query("age < 22")["education"].value_counts(sort=False)),
        [
            "At each cut, the top is the running total, and the bottom is everyone else.",
            "The first is `np.log((11 + 0.5) / (69 + 0.5))`. There is no cut after the last band.",
        ],
        "Nobody is beyond the last two cuts, so without the halves those logits would be infinite. With "
        "them they are large and equal. How large depends only on the size of the group.",
    ),
    Exercise(
        "slope-at-each-cut",
        cut_slopes,
        [
            'Repeat the cell above with each of `bands[:-1]` in place of `"under 12"`.',
            'Every fit uses all the people and both predictors. Read `.params["born_abroad[T.yes]"]`.',
        ],
        "If the odds were proportional, these would be four estimates of one slope. They fall steadily from "
        "positive to negative: people born abroad are more often below the lowest cut, and more often "
        "above the highest.",
    ),
    Exercise(
        "free-the-birthplace",
        lambda: ratios_beyond(FORMULA, surveyed(2016), ["age"], ABROAD),
        [
            "`parallel` takes a list of the terms that keep one slope.",
            "Our cumulative logits have the lower side on top. Negate the row of `coef`, and take `np.exp`.",
        ],
        'With `parallel=["age"]`, birthplace has a slope at each cut. Negating it puts the higher side on '
        'top, as `odds_ratios(towards="higher")` does.',
    ),
    Exercise(
        "size-and-significance",
        lambda: Choice(
            "What should the two teams conclude about reporting one odds ratio?",
            Wrong(
                "It would mislead in the registry, and has been shown to be safe in the trial",
                "significance-for-size",
                "A p-value reflects the size of the sample as well as that of the departure. Look at the "
                "odds ratios themselves.",
            ),
            Wrong(
                "It is a fair summary in both, since the middle odds ratio is the same",
                "average-hides-spread",
                "This chapter's first model also gave a value in the middle. How far from it are the others?",
            ),
            Right("It is a fair summary in the registry; the trial is too small to show whether it is"),
            Wrong(
                "It has been shown to be wrong in the trial, whose odds ratios lie on both sides of 1",
                "noise-for-signal",
                "With so few patients, each cut's estimate is noisy. The test says that chance could well "
                "spread them so far.",
            ),
            chapter=14,
        ),
        [
            "Would any decision change if the odds ratio were 1.9 and not 2.1?",
            "How wide would the trial's intervals be, with 60 patients?",
        ],
        "The answer is **c**. A huge sample detects a departure too small to matter, and a small one can "
        "miss a large departure. Judge by the separate estimates and their intervals.",
    ),
    Exercise(
        "test-a-spline",
        bend_test,
        [
            "Both fits need `parallel=False`. Neither of them is `first`.",
            "Double the gain in `llf`, and count the extra `params`. Or use `straight.lr_test(bent)`.",
        ],
        "The spline has four slopes where the line had one, in each of four logits: 12 more parameters. "
        "Chance alone would give a statistic near 12, so the bend is real.",
    ),
    Exercise(
        "score-three-forecasts",
        three_forecasts,
        [
            "The outcomes were given the probabilities 0.6, 0.35 and 0.25. The log score needs only those.",
            "The first person's Brier score is `(0.6 - 1)**2 + 0.3**2 + 0.1**2`. Average the three.",
        ],
        "The log score looks only at the probability of what happened: it is minus the log-likelihood, for "
        "each person. The Brier score looks at every level. Both charge most for the third forecast, which "
        "was confident and wrong.",
    ),
    Exercise(
        "overfit-a-small-sample",
        flexible_scores,
        [
            "Copy the cell above, and change its formula.",
            "Fit once, to the 200. Then call `log_score()` and `log_score(fresh)` on that one fit.",
        ],
        "Each birthplace gets a wavy curve of its own, and only 53 of the people were born abroad. The "
        "curves follow accidents of the sample, which the fresh people do not share.",
    ),
    Exercise(
        "fill-an-empty-cell",
        young_graduates,
        [
            'Fit to `people.assign(under_22=people["age"] < 22)`, and predict for its marked rows.',
            'Add the columns `"16"` and `"over 16"`, and sum over the people.',
        ],
        "One slope must serve all four cuts. At the lower cuts the young are much like everyone else, so "
        "it is a compromise, and far too small for the cuts that none of them has passed.",
    ),
    Exercise(
        "check-body-mass",
        body_mass,
        [
            "Start as the chapter did: fit the draft's model, and set it against the data by sex and by age.",
            '`test_parallel_terms(method="brant")` and `observed_and_fitted("sex")` give the first two.',
            'For the last, add `I(age**2)`, pass `parallel=["age", "I(age**2)"]`, and mind the direction.',
        ],
        "Men crowd into the middle band, which no shift of the women's distribution can reproduce. So sex "
        "needs a slope at each cut, and the empirical logits by age show a bend.",
    ),
]
