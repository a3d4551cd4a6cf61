"""Standardised probabilities: against R's marginaleffects, their definition, and a known truth."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose
from scipy import stats

from polylogit import Baseline, Cumulative, PolyLogit

FOLDER = Path(__file__).parent / "r_answers"
R = pd.read_csv(FOLDER / "standardised.csv", dtype={"key": str, "level": str}, index_col="case")


def fit(formula, data, structure=Cumulative(), cluster=None, **options):  # noqa: B008
    return PolyLogit.from_formula(formula, data, structure, **options).fit(cluster=cluster)


def assert_as_in_r(table, case):
    theirs = R.loc[[case]].set_index(["key", "level"])
    ours = table.set_axis([tuple(map(str, key[-2:])) for key in table.index]).loc[list(theirs.index)]
    assert_allclose(ours.iloc[:, 0], theirs["estimate"], rtol=1e-4)
    assert_allclose(ours["se"], theirs["se"], rtol=2e-3)  # R differentiates numerically


@pytest.mark.parametrize(
    ("case", "arguments"),
    [
        ("ages", {"at": {"age": [40, 60]}}),
        ("subgroups", {"by": "sex"}),
        ("difference by subgroup", {"at": "oedema", "by": "sex", "compare": "difference"}),
        ("ratio", {"at": "oedema", "compare": "ratio"}),
        ("ten years", {"change": {"age": 10}, "compare": "difference"}),
    ],
)
def test_an_interaction_matches_r(liver, case, arguments):
    assert_as_in_r(
        fit("stage ~ age * oedema + albumin + sex", liver).standardised_probabilities(**arguments), case
    )


def test_a_spline_matches_r(liver):
    knots = [liver["age"].median()]  # noqa: F841
    result = PolyLogit.from_formula("stage ~ cr(age, knots=knots) + sex", liver, Baseline()).fit()
    assert_as_in_r(result.standardised_probabilities({"age": [40, 60]}, compare="difference"), "spline")


def test_weights_and_clusters_match_r():
    people = pd.read_csv(FOLDER / "survey.csv").assign(high=lambda rows: rows["y"] >= 2)
    result = fit("high ~ x * g", people, Baseline(), "town", sampling_weights="pw")
    assert_as_in_r(result.standardised_probabilities("g", compare="difference"), "survey")


def test_counts_give_what_their_people_give(housing, structure, expand):
    formula, arguments = "satisfaction ~ influence * contact", {"by": "dwelling", "compare": "ratio"}
    fits = fit(formula, housing, structure, weights="count"), fit(formula, expand(housing), structure)
    pd.testing.assert_frame_equal(
        *(each.standardised_probabilities("influence", **arguments) for each in fits)
    )


def test_subgroups_keep_their_people_when_rows_are_left_out(toy):
    data = toy.assign(count=np.arange(len(toy)) % 3, side=np.where(toy["x"] > 0, "right", "left"))
    result = fit("y ~ x", data, weights="count")  # a count of 0 leaves its row out
    people = data.loc[data.index.repeat(data["count"])]
    means = result.predict(people).groupby(people["side"].to_numpy()).mean()
    assert_allclose(result.standardised_probabilities(by="side")["probability"], means.stack())


def test_one_setting_of_every_variable_is_a_prediction(toy, structure):
    result, person = fit("y ~ x * group", toy, structure), {"x": 2, "group": "b"}
    table = result.standardised_probabilities(person, alpha=0.1)[["probability", "lower", "upper"]]
    assert_allclose(table.T.to_numpy().ravel(), result.predict_interval(person, alpha=0.1).iloc[0])


def test_a_difference_of_differences_in_a_saturated_model_is_that_of_the_shares(toy):
    data = toy.assign(top=toy["y"] == 2, a=toy["x"] > 0, b=toy["z"] > 0)
    result = fit("top ~ a * b", data, Baseline())
    table = result.standardised_probabilities(["a", "b"], compare="difference", across=["a", "b"])
    cells = data.groupby(["a", "b"])["top"]
    p, n = cells.mean(), cells.size()
    assert_allclose(table.iloc[1, :2], [p @ [1, -1, -1, 1], np.sqrt((p * (1 - p) / n).sum())], rtol=1e-6)


@pytest.mark.parametrize(("low", "high", "name"), [(0, 1, "t"), (0.0, 1.0, "t"), (1, 2, "t: 2 vs 1")])
def test_the_marginal_effect_of_a_number_with_two_values_is_a_difference(toy, low, high, name):
    data = toy.assign(t=1 * (toy["x"] > 0))
    theirs = smf.mnlogit("y ~ t + z", data).fit(disp=False)
    treated, untreated = (theirs.predict(data.assign(t=value)).mean() for value in (1, 0))
    ours = fit("y ~ t + z", data.assign(t=np.where(data["t"], high, low)), Baseline()).marginal_effects()
    assert_allclose(ours.loc[name, "effect"], treated - untreated, rtol=1e-6)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"at": "z"}, "'z' is not among the model's variables"),
        ({"at": {"group": "d"}}, "never saw"),
        ({"at": {"x": []}}, "no value"),
        ({"at": {"x": [0, np.nan]}}, "no value"),
        ({"at": {"x": 1}, "compare": "ratio"}, "two or more values"),
        ({"at": "x", "compare": "odds"}, "compare must be one of"),
        ({"at": "x", "compare": "ratio", "across": "group"}, "across must be one of 'x'"),
        ({"at": "group", "by": "group"}, "Either give everyone"),
        ({"change": {"group": 1}}, "for a number"),
        ({"change": "x"}, "for a number"),
        ({"by": "town"}, "no column 'town'"),
    ],
)
def test_a_bad_request_is_named(toy, arguments, message):
    with pytest.raises(ValueError, match=message):
        fit("y ~ x + group", toy).standardised_probabilities(**arguments)


@pytest.mark.slow
@pytest.mark.parametrize(("clusters", "is_weighted"), [(None, False), (None, True), (20, False), (40, True)])
def test_intervals_hold_their_level(clusters, is_weighted):
    """The truth is the average over the people drawn. Whole clusters are treated, and weights follow y."""
    random, hits, rows = np.random.default_rng(0), [], 1600 if is_weighted else 600

    def logits(x, treated):
        return np.array([-0.7, 0.8]) - (0.5 * x + 0.5 * treated + 0.4 * x * treated).to_numpy()[:, None]

    for _ in range(1000):
        cluster = np.arange(rows) % (clusters or rows)
        noise = np.sqrt(0.2) * random.normal(size=rows)[cluster] + np.sqrt(0.8) * random.normal(size=rows)
        data = pd.DataFrame({"x": random.normal(size=rows), "treated": cluster % 2, "cluster": cluster})
        data["y"] = (
            stats.logistic.ppf(stats.norm.cdf(noise))[:, None] > logits(data["x"], data["treated"])
        ).sum(1)
        data["w"] = 1 / np.where((data["y"] == 0) & (data["x"] > 0), 0.8, 0.3) if is_weighted else 1
        data = data[random.random(rows) < 1 / data["w"]]
        result = fit(
            "y ~ x * treated",
            data,
            cluster=clusters and "cluster",
            sampling_weights="w" if is_weighted else None,
        )

        def top(x, treated, data=data):
            return np.average(Cumulative().probabilities(logits(x, treated))[:, 2], weights=data["w"])

        x, treated = data["x"], data["treated"]
        cases = [
            ({"at": {"treated": 1}}, top(x, 1)),
            ({"at": "treated", "compare": "difference"}, top(x, 1) - top(x, 0)),
            ({"at": "treated", "compare": "ratio"}, top(x, 1) / top(x, 0)),
            ({"change": {"x": 1}, "compare": "difference"}, top(x + 1, treated) - top(x, treated)),
        ]
        limits = [(result.standardised_probabilities(**each).iloc[-1], truth) for each, truth in cases]
        hits.append([row["lower"] < truth < row["upper"] for row, truth in limits])
    print(clusters, is_weighted, np.mean(hits, axis=0))
    assert_allclose(np.mean(hits, axis=0), 0.95, atol=0.025)
