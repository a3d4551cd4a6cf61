"""Intervals and tests: against their definitions, and whether they hold their level."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy import optimize, stats

from polylogit import Adjacent, Baseline, Continuation, CrossingError, Cumulative, PolyLogit, TrinomialLogit


def model(formula, data, structure=Cumulative(), **options):  # noqa: B008
    return PolyLogit.from_formula(formula, data, structure, **options)


def log_probabilities(structure, x):
    """As a function of the intercepts, then one slope or one for each logit."""
    return lambda theta: np.log(structure.probabilities(theta[:2] + np.outer(x, theta[2:])))


def test_the_likelihood_at_a_profile_limit_has_fallen_by_half_of_chi_square(toy, structure):
    few = toy[:25]
    result = model("y ~ x", few, structure, parallel=True).fit()
    log_p, happened = log_probabilities(structure, few["x"]), pd.get_dummies(few["y"]).to_numpy()
    for limit in result.conf_int(0.01, method="profile").loc["x"]:

        def deviance(free, slope=limit):
            intercepts = np.sort(free) if structure == Cumulative() else free
            return -2 * log_p(np.append(intercepts, slope))[happened].sum()

        best = optimize.minimize(deviance, result.params.iloc[:2])
        assert best.fun + 2 * result.llf == pytest.approx(stats.chi2.isf(0.01, 1), abs=1e-4)


def test_the_score_test_follows_its_definition(toy, structure, jacobian):
    result = model("y ~ x", toy, structure, parallel=True).fit()
    log_p, theta = log_probabilities(structure, toy["x"]), result.coef.to_numpy().ravel()
    scores = jacobian(lambda t: log_p(t).ravel(), theta)
    score = scores[pd.get_dummies(toy["y"]).to_numpy().ravel()].sum(axis=0)
    expected_information = scores.T * np.exp(log_p(theta)).ravel() @ scores
    test = result.test_parallel(method="score")
    assert test.statistic == pytest.approx(score @ np.linalg.solve(expected_information, score), rel=1e-5)
    assert (test.df, test.method) == (1, "score")


def test_parallel_slopes_are_tested_where_free_curves_cross(toy):
    scale = toy.assign(y=pd.qcut(toy["x"] + toy["y"] + 2 * toy["z"], 11, labels=False))[:120]
    result = model("y ~ x + group", scale).fit()
    with pytest.raises(CrossingError, match="use method='score'"):
        result.test_parallel(method="lr")
    statistic, df, pvalue = test = result.test_parallel()
    assert (df, test.method, pvalue) == (27, "score", pytest.approx(stats.chi2.sf(statistic, 27)))
    assert "method='score'" in repr(test)


def test_parallel_slopes_are_tested_where_a_stage_has_nobody_of_one_group():
    table = {"early": [0, 1], "a": [20, 10], "b": [20, 60], "c": [20, 0], "d": [20, 0]}
    test = model("a + b + c + d ~ early", table, Continuation()).fit().test_parallel()
    assert (test.method, test.pvalue < 0.001) == ("score", True)


def test_copying_each_row_into_a_cluster_adds_no_evidence_against_parallel_slopes(toy):
    once = model("y ~ x + z", toy).fit(cluster=toy.index).test_parallel()
    copies = pd.concat([toy] * 5)
    again = model("y ~ x + z", copies).fit(cluster=copies.index).test_parallel()
    assert_allclose(again, once)
    assert again.method == "Rao–Scott score"
    assert once.pvalue == pytest.approx(model("y ~ x + z", toy).fit().test_parallel().pvalue, abs=0.05)


def test_a_contrast_is_the_coefficient_under_another_reference(toy):
    contrast = model("y ~ x + group", toy).fit().contrast({"group[T.c]": 1, "group[T.b]": -1}, alpha=0.1)
    other = model("y ~ x + C(group, Treatment('b'))", toy).fit().summary(0.1).table
    assert_allclose(contrast, other.iloc[[-1]], rtol=1e-6)
    assert list(contrast.index) == ["(group[T.c]) − (group[T.b])"]


@pytest.mark.parametrize("parallel", [True, False])
@pytest.mark.parametrize("structure", [Adjacent(), Continuation(), Continuation(backward=True), Cumulative()])
def test_odds_ratios_towards_either_end(toy, structure, parallel):
    result = model("y ~ x", toy, structure, parallel=parallel).fit()  # y rises with x
    higher, lower = result.odds_ratios(towards="higher"), result.odds_ratios(towards="lower")
    assert (higher["lower"] > 1).all()
    assert_allclose(higher, 1 / lower[["odds_ratio", "upper", "lower"]])
    assert result.odds_ratios().equals(higher if structure == Continuation() else lower)


def test_sampling_weights_have_no_scale_and_no_likelihood(toy):
    w = 100 + 1000 * toy["z"].abs()
    result = model("y ~ x", toy, sampling_weights=w).fit()
    pd.testing.assert_frame_equal(
        result.conf_int(), model("y ~ x", toy, sampling_weights=w / 7).fit().conf_int()
    )
    assert "Observations: 300\n" in result.summary().as_text()
    assert "AIC" not in result.summary().as_text()
    assert len(result.simulate()) == 300
    for name in ("llf", "llnull", "llr", "llr_pvalue", "prsquared", "aic", "bic"):
        with pytest.raises(ValueError, match="assumes independent rows"):
            getattr(result, name)
    with pytest.raises(ValueError, match="assumes independent rows"):
        result.conf_int(method="profile")
    with pytest.raises(ValueError, match=r"whole numbers.*sampling_weights="):
        model("y ~ x", toy, weights=w)
    with pytest.raises(ValueError, match="not both"):
        model("y ~ x", toy, weights=w.round(), sampling_weights=w)


def test_equal_clusters_give_the_t_interval_of_a_mean():
    y, clusters = np.random.default_rng(0).integers(2, size=120), np.arange(120) // 10
    result = PolyLogit(y, None, Baseline()).fit(cluster=clusters)
    means = sm.stats.DescrStatsW(y.reshape(12, 10).mean(axis=1))
    half = np.ptp(means.tconfint_mean()) / 2 / (y.mean() * (1 - y.mean()))  # on the logit scale
    assert_allclose(result.conf_int().iloc[0], result.params.iloc[0] + np.array([-half, half]))
    assert result.wald_test([1]).pvalue == pytest.approx(result.pvalues.iloc[0])


@pytest.mark.parametrize("count", [2, 3, 5, 9])
def test_a_handful_of_clusters_is_refused(toy, count):
    for each in (model("y ~ x", toy), TrinomialLogit.from_formula("y ~ x", toy)):
        with pytest.raises(ValueError, match=f"only {count} clusters"):
            each.fit(cluster=toy.index % count)


def test_a_coefficient_that_rests_on_one_cluster_has_no_limits(toy):
    result = model("y ~ x + first", toy.assign(first=toy.index < 15)).fit(cluster=toy.index // 15)
    assert result.conf_int().loc["first"].tolist() == [-np.inf, np.inf]
    assert np.isfinite(result.conf_int().loc["x"]).all()
    assert "single cluster" in result.summary().as_text()


def test_many_clusters_do_not_hide_a_coefficient_that_rests_on_few():
    random, cluster = np.random.default_rng(0), np.arange(8000) // 20
    X = {"x": random.normal(size=8000), "one": cluster == 7, "three": cluster >= 397}
    result = PolyLogit(random.integers(2, size=8000), X, Baseline()).fit(cluster=cluster)
    reach = (result.conf_int()[1] - result.params) / result.bse
    # The sandwich of a mean of G clusters is too small by √((G − 1) / G), and has G − 1 degrees of freedom.
    expected = [stats.t.isf(0.025, G - 1) * np.sqrt(G / (G - 1)) for G in (400, 3)]
    assert_allclose(reach.iloc[1:], [expected[0], np.inf, expected[1]], rtol=0.03)


def survey(rare, name="other"):
    """2,000 people, of whom the first `rare` are of a third gender and have the middle response."""
    random = np.random.default_rng(0)
    data = pd.DataFrame(
        {"gender": random.choice(["female", "male"], 2000), "age": random.integers(18, 80, 2000)}
    )
    data["y"] = np.digitize(
        0.8 * (data["gender"] == "male") + data["age"] / 50 + random.logistic(size=2000), [0.5, 2]
    )
    data.loc[: rare - 1, ["gender", "y"]] = name, 1
    return data.assign(w=random.uniform(0.5, 2, 2000), town=np.arange(2000) % 40, home=np.arange(2000) // 2)


@pytest.mark.filterwarnings("ignore:Only")
@pytest.mark.parametrize("name", ["other", "a rare reference"])
@pytest.mark.parametrize("rare", [1, 2])
@pytest.mark.parametrize("cluster", [None, "town", "home"])
def test_a_rare_category_does_not_spoil_what_the_others_show(cluster, rare, name):
    data, man = survey(rare, name), {"gender": "male", "age": 50}
    whole, without = (
        model("y ~ gender + age", rows, sampling_weights="w").fit(cluster=cluster)
        for rows in (data, data[rare:])
    )
    assert whole.wald_test_terms().loc["gender", "pvalue"] < 1e-8
    assert_allclose(whole.predict_interval(man), without.predict_interval(man), atol=0.002)
    at = {"gender": ["female", "male"]}
    assert_allclose(whole.standardised_probabilities(at), without.standardised_probabilities(at), atol=0.002)


def test_what_rests_on_one_person_is_left_out_of_a_test_and_said_so():
    whole, without = (
        model("y ~ gender + age", rows, sampling_weights="w").fit() for rows in (survey(1), survey(1)[1:])
    )
    with pytest.warns(UserWarning, match="Only 1 of a test's 2"):
        assert_allclose(whole.wald_test_terms().iloc[:, :2], without.wald_test_terms().iloc[:, :2], rtol=0.01)
    with pytest.warns(UserWarning, match="Only 0"):
        assert np.isnan(
            [whole.wald_test({"gender[T.other]": 1}).pvalue, whole.pvalues["gender[T.other]"]]
        ).all()
    limits = whole.predict_interval(survey(1)[:1])
    for each in (limits, whole.standardised_probabilities(by="gender").loc["other"]):
        assert np.all(each["upper"] - each["lower"] == 1)


def test_the_stack_gives_one_person_no_interval_and_the_rest_the_normal_one():
    people = survey(1).assign(old=lambda rows: rows["age"] > 50)
    table = people.value_counts(["y", "gender", "old"]).reset_index()
    for data, weights in [(people, None), (table, "count")]:
        result = TrinomialLogit.from_formula("y ~ gender + old", data, weights=weights).fit()
        reach = (result.conf_int()[1] - result.params) / result.bse
        assert_allclose(reach, np.where(reach.index == "gender[T.other]", np.inf, stats.norm.isf(0.025)))


@pytest.mark.filterwarnings("ignore:Only")
def test_a_rare_cell_of_an_interaction_does_not_spoil_the_tests_of_its_terms():
    data = survey(0).assign(old=lambda rows: rows["age"] > 50)
    data.loc[(data.index > 1900) & ~data["old"], "gender"] = "other"
    data.loc[0, ["gender", "old", "y"]] = "other", True, 1
    assert (
        model("y ~ gender * old", data, sampling_weights="w").fit().wald_test_terms()["pvalue"][:2] < 1e-8
    ).all()


def test_a_model_too_large_for_every_share_still_finds_a_lone_cluster(toy, monkeypatch):
    monkeypatch.setattr("polylogit.fitting.covariance.MOST_SHARES", 1)
    result = model("y ~ x + first", toy.assign(first=toy.index < 15)).fit(cluster=toy.index // 15)
    assert np.isinf(result.conf_int()[1]).tolist() == [False, False, False, True]


@pytest.mark.parametrize("method", ["lr", "score", "brant"])
@pytest.mark.parametrize("right", ["x * group", "x * z", "x + I(x**2)"])
def test_no_test_of_parallel_slopes_depends_on_where_a_number_is_zero(toy, right, method):
    structure = Cumulative() if method == "brant" else Adjacent()
    near, far = (model(f"y ~ {right}", toy.assign(x=toy["x"] + shift), structure).fit() for shift in (0, 7))
    assert_allclose(*(each.test_parallel_terms(method=method).iloc[:, :3] for each in (near, far)), rtol=1e-5)


def test_an_interaction_is_tested_for_parallel_slopes_with_its_lower_terms_free(toy):
    parallel, lower, free = (
        model("y ~ x * group", toy, Adjacent(), parallel=each).fit() for each in (True, ["x:group"], False)
    )
    assert_allclose(parallel.test_parallel("x:group"), lower.lr_test(free), rtol=1e-6)


# Coverage. The slopes are those of x, which varies within clusters, and of a treatment given to whole ones.
TRUTH = np.array([-0.7, 0.8, -0.5, -0.5])
SAMPLES, LEVEL = 400, pytest.approx(0.95, abs=0.033)  # three standard errors of a share of 400


def draw(random, sizes, correlation=0.0):
    """The errors are logistic, and correlated within clusters, so TRUTH is the model of each row alone."""
    cluster = np.arange(len(sizes)).repeat(sizes)
    X = np.column_stack([random.normal(size=len(cluster)), cluster % 2])
    shared, own = random.normal(size=len(sizes))[cluster], random.normal(size=len(cluster))
    error = stats.logistic.ppf(stats.norm.cdf(np.sqrt(correlation) * shared + np.sqrt(1 - correlation) * own))
    return np.digitize(error - X @ TRUTH[2:], TRUTH[:2]), X, cluster


def covers(limits, truth):
    lower, upper = np.asarray(limits).T
    return list(np.atleast_1d((lower < truth) & (truth < upper)))


def assert_level(name, hits):
    print(name, np.mean(hits, axis=0).round(3))
    assert list(np.mean(hits, axis=0)) == [LEVEL] * len(hits[0])


@pytest.mark.slow
def test_intervals_of_a_simple_sample_hold_their_level():
    random, hits = np.random.default_rng(0), []

    def top(X):
        return Cumulative().probabilities(TRUTH[:2] + (X @ TRUTH[2:])[:, None])[:, 2]

    for _ in range(600):  # more samples, as sixteen shares must all keep within the limits
        y, X, _ = draw(random, [1] * 150)
        result, step = PolyLogit(y, X, Cumulative()).fit(), np.array([1e-6, 0])
        effect = ((top(X + step) - top(X)) / 1e-6).mean()
        treated = top(X[X[:, 1] == 1]).mean()
        limits = ["lower", "upper"]
        hits.append(
            covers(result.conf_int(), TRUTH)
            + covers(result.conf_int(method="profile"), TRUTH)
            + covers(result.contrast({"x1": 1, "x2": 1})[limits], -1)
            + covers(result.predict_interval([[1, 1]]).xs(2, axis=1, level=1)[limits], top(np.ones((1, 2))))
            + covers(result.marginal_effects().loc[("x1", 2), limits], effect)
            + covers(result.observed_and_fitted("x2").loc[(1, 2), limits], treated)
            + covers(result.empirical_logits("x2").iloc[-1][limits], np.log((1 - treated) / treated))
            + [result.test_parallel(method=method).pvalue > 0.05 for method in ("auto", "score", "brant")]
        )
    assert_level("simple", hits)


@pytest.mark.slow
@pytest.mark.parametrize(
    "sizes", [[30] * 10, np.geomspace(4, 60, 15).astype(int)], ids=["10 equal", "15 unequal"]
)
def test_intervals_with_few_clusters_hold_their_level(sizes):
    random, hits = np.random.default_rng(0), []
    for _ in range(SAMPLES):
        y, X, cluster = draw(random, sizes, correlation=0.2)
        result = PolyLogit(y, X, Cumulative()).fit(cluster=cluster)
        tests = result.wald_test(np.eye(4)[2:], TRUTH[2:]), result.test_parallel()
        hits.append(covers(result.conf_int(), TRUTH) + [test.pvalue > 0.05 for test in tests])
    assert_level("clusters", hits)


@pytest.mark.slow
def test_intervals_with_sampling_weights_hold_their_level():
    """Who is sampled depends on the response, so an unweighted fit would be biased."""
    random, hits = np.random.default_rng(0), []
    for _ in range(SAMPLES):
        y, X, _ = draw(random, [1] * 1000)
        chance = np.where((y == 0) & (X[:, 0] > 0), 0.9, 0.2)
        seen = random.random(len(y)) < chance
        result = PolyLogit(y[seen], X[seen], Cumulative(), sampling_weights=1 / chance[seen]).fit()
        hits.append([*covers(result.conf_int(), TRUTH), result.test_parallel().pvalue > 0.05])
    assert_level("survey", hits)


@pytest.mark.slow
@pytest.mark.parametrize(("clusters", "rate"), [(12, 0.02), (24, 0.02), (100, 0.05)])
def test_with_few_clusters_and_many_slopes_the_test_of_parallel_slopes_is_too_cautious(clusters, rate):
    """The manual gives the first of these rates, for a test with 12 degrees of freedom."""
    random, cluster, rejected = np.random.default_rng(0), np.arange(1200) % clusters, []
    for _ in range(500):
        X = np.column_stack([cluster % 2, random.normal(size=(1200, 3))])
        noise = np.sqrt(0.2) * random.normal(size=clusters)[cluster] + np.sqrt(0.8) * random.normal(size=1200)
        y = np.digitize(stats.logistic.ppf(stats.norm.cdf(noise)) + 0.4 * X.sum(axis=1), [-1, -0.2, 0.5, 1.3])
        rejected.append(PolyLogit(y, X, Cumulative()).fit(cluster=cluster).test_parallel().pvalue < 0.05)
    print(clusters, np.mean(rejected))
    assert np.mean(rejected) == pytest.approx(rate, abs=0.02)
