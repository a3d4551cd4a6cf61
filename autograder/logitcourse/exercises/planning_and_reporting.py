"""Planning and reporting."""

from typing import Any

import numpy as np
import pandas as pd

from logitcourse.checking.choice import Choice, Right, Wrong
from logitcourse.checking.numeric import Value
from logitcourse.checking.problem import Parts, Problem
from logitcourse.exercises import Exercise
from logitcourse.topics.planning import SampleSize, TreatedShares
from polylogit import Adjacent, Cumulative, PolyLogit, Structure
from polylogit.datasets import load_births, load_housing
from polylogit.results import PolyLogitResults

USUAL = pd.Series({"none": 0.15, "mild": 0.25, "moderate": 0.35, "severe": 0.25})
SIMULATION_NOISE = 0.08  # over three standard errors of a power that is found from 400 trials


def both_arms(odds_ratio: float) -> pd.Series:
    return (USUAL + TreatedShares(USUAL, odds_ratio).value()) / 2


def funded_power() -> Problem:
    realistic, hoped_for = (SampleSize(both_arms(ratio), ratio) for ratio in (1.6, 2))
    return Value(
        realistic.power(400),
        chapter=16,
        scale="probability",
        tolerance=SIMULATION_NOISE,
        too_large_a_study=(
            (realistic.power(800) + hoped_for.power(400)) / 2,  # too near each other to be told apart
            "You put 400 patients in each arm, or kept the odds ratio at 2.",
        ),
        too_small_a_study=(realistic.power(200), "You had about 200 patients in all. That is one arm."),
    )


def merged_patients() -> Problem:
    shares = both_arms(2)
    return SampleSize(pd.Series([shares["none"], 1 - shares["none"]]), 2, before=shares)


def study_slopes() -> Problem:
    town = pd.DataFrame([[9000, 600, 300, 100], [4000, 500, 300, 200]])
    town.columns = pd.Index(["healthy", "mild", "moderate", "severe"])
    sampled = (town * [1 / 20, 1 / 4, 1 / 2, 1]).round()

    def slopes(table: pd.DataFrame, structure: Structure, parallel: bool = False) -> pd.Series:
        formula, data = f"{' + '.join(table.columns)} ~ exposed", table.assign(exposed=[0, 1])
        return PolyLogit.from_formula(formula, data, structure, parallel=parallel).fit().coef.loc["exposed"]

    def part(structure: Structure, **wrong: Any) -> Problem:
        right = slopes(sampled, structure)
        return Value(
            right,
            chapter=16,
            parallel_misread=(slopes(sampled, structure, True), "You fitted parallel slopes. Free them."),
            odds_ratio_for_slope=(np.exp(right), "You gave odds ratios. The slopes are their logs."),
            **wrong,
        )

    whole = (slopes(town, Cumulative()), "You fitted the whole town. Fit `sampled`.")
    return Parts(adjacent=part(Adjacent()), cumulative=part(Cumulative(), whole_data_set=whole))


def ratio_of_lower(fit: PolyLogitResults, term: str, **wrong: Any) -> Problem:
    slope = fit.params[term]
    return Value(
        np.exp(slope),
        chapter=16,
        scale="odds",
        opposite_sign_convention=(
            np.exp(-slope),
            "You gave the odds ratio of the higher levels. Our cumulative logits have the lower ones on top.",
        ),
        slope_for_odds_ratio=(slope, "You gave the slope. Finish with np.exp."),
        **wrong,
    )


def ward_fit(terms: str, minor: float, major: float) -> PolyLogitResults:
    """To the counts expected when these shares of each kind of patient get the new drug."""
    rows = []
    for surgery, ease, share in [("minor", 5, minor), ("major", 1 / 5, major)]:
        for new, patients in enumerate([10_000 * (1 - share), 10_000 * share]):
            counts = (patients * TreatedShares(USUAL, ease * 3**new).value()).round()
            rows.append({"surgery": surgery, "new": new, **counts})
    formula = f"{' + '.join(USUAL.index)} ~ {terms}"
    return PolyLogit.from_formula(formula, pd.DataFrame(rows), Cumulative()).fit()


def crude_and_adjusted() -> Problem:
    chosen = np.exp(ward_fit("new", 0.2, 0.8).params["new"])
    message = "You fitted the ward where the doctors chose. Make a new table, with both shares at 0.5."
    return Parts(
        crude=ratio_of_lower(ward_fit("new", 0.5, 0.5), "new", other_table=(chosen, message)),
        adjusted=ratio_of_lower(ward_fit("new + surgery", 0.5, 0.5), "new"),
    )


def standardised() -> Problem:
    tenants = load_housing()
    formula = "satisfaction ~ influence + dwelling + contact"
    fit = PolyLogit.from_formula(formula, tenants, Cumulative(), weights="count").fit()
    p = pd.DataFrame({each: fit.predict(tenants.assign(influence=each))["high"] for each in ("low", "high")})
    people = tenants.pivot_table("count", "influence", "satisfaction", aggfunc="sum", observed=True)
    own_group = (fit.predict(tenants)["high"] * tenants["count"]).groupby(tenants["influence"], observed=True)
    return Value(
        tenants["count"] @ p / tenants["count"].sum(),
        chapter=16,
        scale="probability",
        counts_ignored=(p.mean(), "You averaged over the rows. Weight each by its `count`."),
        not_standardised=(
            (own_group.sum() / people.sum(axis=1))[["low", "high"]].to_numpy(),
            "You averaged within each group of tenants. Set everyone's influence, and average over them all.",
        ),
        observed_for_fitted=(
            (people["high"] / people.sum(axis=1))[["low", "high"]].to_numpy(),
            "You gave the observed shares, which are adjusted for nothing.",
        ),
        reference_person=(p.iloc[0], "You predicted for one kind of tenant. Average over all of them."),
    )


def criticisms() -> Problem:
    return Parts(
        first=Choice(
            "What is wrong with sentence 1?",
            Wrong(
                "It should have used continuation ratios, which an ordered response calls for",
                "stages-assumed",
                "Order alone shows no process of passing through stages.",
            ),
            Wrong(
                "It should have used a linear regression, as three levels are too few for logits",
                "too-few-levels",
                "A logit model needs only two levels.",
            ),
            Right("It does not say which logits were fitted, which way up, or with what held fixed"),
            chapter=16,
        ),
        second=Choice(
            "What is wrong with sentence 2?",
            Right("It reads an odds ratio as a ratio of probabilities, and gives no interval"),
            Wrong(
                "It gives for high satisfaction a ratio that applies only to the lower cut",
                "one-cut-only",
                "Under proportional odds, one ratio holds at every cut.",
            ),
            Wrong(
                "The ratio should be turned over, since our logits have the lower levels on top",
                "turned-twice",
                "The table was already turned towards the higher levels.",
            ),
            chapter=16,
        ),
        third=Choice(
            "What is wrong with sentence 3?",
            Wrong(
                "A p-value above 0.05 means that the assumption fails",
                "null-reversed",
                "The null hypothesis is that the slopes are equal. A small p-value speaks against it.",
            ),
            Right("Finding no clear departure does not show that there is none"),
            Wrong(
                "It should say that the assumption has a 20% chance of being true",
                "p-value-as-chance-of-null",
                "A p-value is computed by supposing that the null hypothesis is true. It is not its chance.",
            ),
            chapter=16,
        ),
        fourth=Choice(
            "What is wrong with sentence 4?",
            Wrong(
                "Nothing, since the probabilities are adjusted for dwelling and contact",
                "adjusted-as-causal",
                "Adjustment deals only with what was measured. What else might differ between these tenants?",
            ),
            Wrong(
                "It quotes probabilities, which cannot be had from a model of odds",
                "odds-only",
                "Every structure's logits can be turned back into probabilities.",
            ),
            Right("It turns an association in a survey into the effect of a policy"),
            chapter=16,
        ),
    )


def smoking() -> Problem:
    births, term = load_births(), "smoked[T.yes]"

    def fit(terms: str, structure: Structure) -> PolyLogitResults:
        return PolyLogit.from_formula(f"weight ~ {terms}", births, structure).fit()

    def difference(fit: PolyLogitResults, mothers: pd.DataFrame = births) -> float:
        no, yes = (fit.predict(mothers.assign(smoked=each))["under 2.5"].mean() for each in ("no", "yes"))
        return yes - no

    terms = "smoked + race + mother_weight"
    alone, full = fit("smoked", Cumulative()), fit(terms, Cumulative())
    limits = full.conf_int(method="profile").loc[term].set_axis(["lower", "upper"])
    race_only, weight_only, neighbours = np.exp(
        [
            fit("smoked + race", Cumulative()).params[term],
            fit("smoked + mother_weight", Cumulative()).params[term],
            fit(terms, Adjacent()).params[term],
        ]
    )
    return Parts(
        crude=ratio_of_lower(alone, term),
        adjusted=ratio_of_lower(
            full,
            term,
            weight_left_out=(race_only, "You left out the mother's weight."),
            race_left_out=(weight_only, "You left out race."),
            other_structure=(neighbours, "You fitted adjacent-category logits. Fit cumulative ones."),
        ),
        interval=Value(
            np.exp(limits),
            chapter=16,
            wald_for_profile=(
                np.exp(full.conf_int().loc[term].to_numpy()),
                'You gave Wald\'s interval. Ask for `method="profile"`.',
            ),
            interval_for_slope=(limits, "You gave the slope's interval. Finish with np.exp."),
            opposite_sign_convention=(
                np.exp(-limits.to_numpy()[::-1]),
                "You gave the interval for a heavier band.",
            ),
        ),
        difference=Value(
            difference(full),
            chapter=16,
            not_adjusted=(difference(alone), "You used the crude model. Standardise the adjusted one."),
            smokers_only=(
                difference(full, births[births["smoked"] == "yes"]),
                "You averaged over the smokers alone. Average over all the mothers.",
            ),
        ),
    )


CHAPTER = "16"
EXERCISES = [
    Exercise(
        "shares-under-treatment",
        lambda: TreatedShares(USUAL, 2),
        [
            "Find the running totals, and the odds at each of the three cuts. Double those odds.",
            "Turn each back with odds / (1 + odds). The shares are the differences, from 0 up to 1.",
        ],
        "The odds ratio acts on the running totals, and not on the single levels. Doubling the odds does "
        "not double the share who are free of pain, which goes from 15% to 26%.",
    ),
    Exercise(
        "power-by-simulation",
        funded_power,
        [
            "Make a table like `arms`, with `shifted(usual, 1.6)` as its second row.",
            "`power` takes the number of patients in *each* arm.",
        ],
        "With 200 patients in each arm, about three trials in four find the effect. The value shown here "
        "comes from Whitehead's formula, and a simulation will differ from it a little.",
    ),
    Exercise(
        "cost-of-merging",
        merged_patients,
        [
            'There are now two shares: `arms["none"].mean()`, and the rest.',
            "Put the sum of their two cubes into the formula. Nothing else changes.",
        ],
        "One level now holds about four fifths of the patients, and its cube is about a half. The trial "
        "needs nearly twice as many patients to learn the same thing.",
    ),
    Exercise(
        "sample-on-the-outcome",
        study_slopes,
        [
            "The function `slopes` takes a table and a structure.",
            "Call it on `sampled`, once with `Adjacent()` and once with `Cumulative()`.",
        ],
        "The adjacent-category slopes are the town's, exactly. The cumulative ones are not, although the "
        "study holds no error of sampling at all. A larger study would not mend them.",
    ),
    Exercise(
        "crude-and-adjusted",
        crude_and_adjusted,
        [
            "Copy the loop above, with the new table in place of `chosen`.",
            'Less pain is on top in our cumulative logits, so each ratio is `np.exp(fit.params["new"])`.',
        ],
        "The adjusted model recovers the 3 that we built in. The crude ratio now points the right way, but "
        "it is nearer 1, although each arm has the same mix of patients.",
    ),
    Exercise(
        "two-trials",
        lambda: Choice(
            "Which is the soundest reading?",
            Wrong(
                "The first trial's estimate is confounded by those three predictors",
                "change-as-confounding",
                "In a large randomised trial, the arms are alike in whatever was measured before treatment.",
            ),
            Right("The drug may work equally well in both: one ratio is marginal and the other conditional"),
            Wrong(
                "The drug worked better in the second trial, since its odds ratio is the larger",
                "ratios-compared-across-models",
                "The two ratios hold different things fixed. What did that do in our own randomised ward?",
            ),
            Wrong(
                "The second trial's estimate is biased, since randomised trials must not be adjusted",
                "adjustment-as-bias",
                "In our ward, the adjusted model gave exactly the odds ratio that we had built in.",
            ),
            chapter=16,
        ),
        [
            "Can something measured before a coin is tossed affect how it lands?",
            "Compare the crude and adjusted ratios of the last exercise, which came from the same patients.",
        ],
        "The answer is **b**. Holding strong predictors fixed moves an odds ratio away from 1, even in a "
        "randomised trial. Compare studies only on ratios that are adjusted alike, or on probabilities.",
    ),
    Exercise(
        "standardised-probabilities",
        standardised,
        [
            '`tenants.assign(influence="low")` is the same people, all with low influence.',
            'Predict for that table, and take `np.average` of the column `"high"`, with the counts as '
            "`weights`. Then do the same for high influence.",
        ],
        "Both figures are averages over the same 1,681 tenants, so they have the same mix of dwellings and "
        "contact. The probability about doubles, which is far less than the odds ratio might suggest.",
    ),
    Exercise(
        "criticise-a-report",
        criticisms,
        [
            "Could you repeat the analysis from sentence 1? For sentence 2, divide 58% by 28%.",
            "What can a large p-value show? And who decided how much influence each tenant had?",
        ],
        "The answers are **c**, **a**, **b** and **c**. Several models go by the name of logistic "
        "regression. The *odds* are 3.63 times as high, and the probability about twice. A test can fail "
        "to find a departure that is there. And contented tenants may simply feel more influential.",
    ),
    Exercise(
        "report-on-smoking",
        smoking,
        [
            "You need two fits, with and without the other predictors. Lighter bands are on top already.",
            '`table(method="profile")` rounds its numbers. `odds_ratios(method="profile")` does not.',
            'For the difference, predict for `births.assign(smoked="yes")` and for `"no"`, and average each.',
        ],
        "The bands cut a scale, and our cumulative logits have the lighter side on top, so the odds ratio "
        "is the exponential of the slope as it stands. With 189 births, a profile interval is safer.",
    ),
]
