import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose
from scipy import stats

from polylogit import Adjacent, Baseline, Continuation, Cumulative, PolyLogit, datasets, simulate

HOUSING = "satisfaction ~ influence + dwelling + contact"


def fit(formula, data, structure, **options):
    return PolyLogit.from_formula(formula, data, structure, **options).fit()


@pytest.fixture
def pair(toy):
    """Our baseline fit and statsmodels'."""
    formula = "y ~ x + z + group"
    return fit(formula, toy, Baseline()), sm.MNLogit(toy["y"], design(toy)).fit(disp=False)


def design(toy):
    return sm.add_constant(pd.get_dummies(toy[["x", "z", "group"]], drop_first=True, dtype=float))


def test_intervals_tests_and_odds_ratios_match_statsmodels(pair):
    ours, theirs = pair
    limits = theirs.conf_int(alpha=0.1).to_numpy().reshape(2, 5, 2).swapaxes(0, 1).reshape(10, 2)
    assert_allclose(ours.conf_int(alpha=0.1), limits, atol=1e-6)
    assert_allclose(ours.tvalues, np.ravel(theirs.tvalues), rtol=1e-5)
    assert_allclose(ours.pvalues, np.ravel(theirs.pvalues), rtol=1e-4)
    assert_allclose(
        ours.odds_ratios(0.1), np.exp(np.column_stack([np.ravel(theirs.params), limits]))[2:], rtol=1e-5
    )
    assert ours.llr_pvalue == pytest.approx(theirs.llr_pvalue, rel=1e-3)
    assert ours.params.index[3] == "x: 2 vs 0"
    assert ours.odds_ratios().index[1] == ("x", "2 vs 0")


def test_a_terms_wald_test_covers_all_its_columns_in_every_logit(pair):
    ours, theirs = pair
    expected = theirs.wald_test(np.eye(10)[[3, 4, 8, 9]], scalar=True)
    assert_allclose(ours.wald_test_terms().loc["group"], [expected.statistic, 4, expected.pvalue], rtol=1e-5)
    difference = theirs.wald_test((np.eye(10)[[6]] - np.eye(10)[1], [0.5]), scalar=True)
    test = ours.wald_test({"x: 2 vs 0": 1, "x: 1 vs 0": -1}, 0.5)
    assert_allclose(test, [difference.statistic, 1, difference.pvalue], rtol=1e-5)


def test_cluster_robust_errors_match_statsmodels(toy):
    clusters = toy.index // 5
    ours = PolyLogit.from_formula("y ~ x + z + group", toy.assign(id=clusters), Baseline()).fit(cluster="id")
    options = {"groups": clusters, "use_correction": False}
    theirs = sm.MNLogit(toy["y"], design(toy)).fit(disp=False, cov_type="cluster", cov_kwds=options)
    assert_allclose(ours.coef_se, theirs.bse, rtol=1e-5)
    assert "robust, 60 clusters" in ours.summary().as_text()
    for test in (ours.lr_test_terms, ours.goodness_of_fit, lambda: ours.llr_pvalue, lambda: ours.aic):
        with pytest.raises(ValueError, match="assumes independent rows"):
            test()


def test_marginal_effects_match_statsmodels(toy):
    ours = fit("y ~ x + z", toy, Baseline()).marginal_effects()
    theirs = smf.mnlogit("y ~ x + z", toy).fit(disp=False).get_margeff()
    assert_allclose(ours["effect"], theirs.margeff.ravel(), atol=1e-7)
    assert_allclose(ours["se"], theirs.margeff_se.ravel(), rtol=1e-5)


@pytest.mark.parametrize("parallel", [True, False])
def test_a_plain_column_has_the_effect_that_it_has_inside_a_function(liver, structure, parallel):
    plain, wrapped = (
        fit(f"stage ~ {age} + sex", liver, structure, parallel=parallel).marginal_effects()
        for age in ("age", "I(age / 10)")
    )
    pd.testing.assert_frame_equal(plain[["effect", "se"]], wrapped[["effect", "se"]], rtol=1e-5)


def test_a_step_has_no_marginal_effect(liver):
    with pytest.raises(ValueError, match="jumps as 'age' changes"):
        fit("stage ~ I(age > 50)", liver, Adjacent()).marginal_effects()


def test_effects_and_intervals_follow_the_delta_method(toy, structure, jacobian):
    data = toy.assign(group=np.where(toy["group"] == "a", "a", "b"))
    result = fit("y ~ x + I(x**2) + x:group", data, structure, parallel=True)
    theta, covariance = result.params.to_numpy(), result.cov_params().to_numpy()
    x, is_b = data["x"].to_numpy(), (data["group"] == "b").to_numpy()

    def p(t, x, is_b):
        return structure.probabilities(t[:2] + (t[2] * x + t[3] * x**2 + t[4] * x * is_b)[:, None])

    def effects(t):
        slope = (p(t, x + 1e-4, is_b) - p(t, x - 1e-4, is_b)) / 2e-4
        return np.hstack([slope, p(t, x, 1) - p(t, x, 0)]).mean(axis=0)

    def logit_p(t):
        return stats.logistic.ppf(p(t, x[:1], is_b[:1])[0])

    def errors(f):
        return np.sqrt(np.diag(jacobian(f, theta) @ covariance @ jacobian(f, theta).T))

    table = result.marginal_effects()
    assert list(table.index.unique("variable")) == ["x", "group: b vs a"]
    assert_allclose([table["effect"], table["se"]], [effects(theta), errors(effects)], atol=1e-6)
    limits = logit_p(theta) + np.outer([0, -1, 1], stats.norm.ppf(0.95) * errors(logit_p))
    assert_allclose(result.predict_interval(data[:1], alpha=0.1).iloc[0], stats.logistic.cdf(limits).ravel())


def test_predicted_logits_are_those_of_the_predicted_probabilities(liver, structure):
    result = fit("stage ~ age + sex", liver, structure)
    pd.testing.assert_frame_equal(result.predict_logits(), structure.logits(result.predict()))


def test_another_reference_or_adjacent_logits_leave_the_free_fit_unchanged(liver):
    first = fit("stage ~ age + albumin", liver, Baseline())
    for other in (Baseline("stage 3"), Adjacent()):
        assert_allclose(fit("stage ~ age + albumin", liver, other, parallel=False).predict(), first.predict())


def test_the_test_of_parallel_slopes_is_a_likelihood_ratio_test(housing):
    parallel, partly, free = (
        fit(HOUSING, housing, Cumulative(), weights="count", parallel=shared)
        for shared in (True, ["influence", "contact"], False)
    )
    statistic = 2 * (free.llf - parallel.llf)
    assert_allclose(parallel.test_parallel(), [statistic, 6, stats.chi2.sf(statistic, 6)])
    assert_allclose(free.lr_test(parallel), parallel.test_parallel())
    assert_allclose(parallel.test_parallel("dwelling"), parallel.lr_test(partly))
    assert_allclose(partly.test_parallel(), partly.lr_test(free))
    with pytest.raises(ValueError, match="no parallel slope to test"):
        free.test_parallel()


@pytest.mark.parametrize(
    ("small", "large", "df"),
    [
        (("y ~ x", Adjacent()), ("y ~ x", Baseline(1)), 1),
        (("y ~ 1", Cumulative()), ("y ~ x + group", Continuation()), 3),
        (("y ~ I(x + z)", Cumulative()), ("y ~ x + z", Cumulative()), 1),
        (("y ~ x", Adjacent()), ("y ~ z + group", Adjacent()), None),
        (("y ~ x", Adjacent()), ("y ~ x + z", Cumulative()), None),
        (("y ~ x", Baseline()), ("y ~ x + z + group", Adjacent()), None),
    ],
)
def test_only_nested_models_are_compared(toy, small, large, df):
    small, large = (fit(formula, toy, structure) for formula, structure in (small, large))
    if df is None:
        with pytest.raises(ValueError, match="special case"):
            small.lr_test(large)
    else:
        assert small.lr_test(large)[:2] == pytest.approx((2 * (large.llf - small.llf), df))


def test_fits_to_different_rows_are_not_compared(toy):
    toy.loc[0, "z"] = np.nan
    with pytest.raises(ValueError, match=r"same rows.*300 and 299"):
        fit("y ~ x", toy, Adjacent()).lr_test(fit("y ~ x + z", toy, Adjacent()))


def test_goodness_of_fit_matches_the_equivalent_poisson_model(housing):
    loglinear = "count ~ influence * dwelling * contact + satisfaction * (influence + dwelling + contact)"
    theirs = smf.glm(loglinear, housing, family=sm.families.Poisson()).fit()
    ours = fit(HOUSING, housing, Baseline(), weights="count").goodness_of_fit()
    assert_allclose(ours["statistic"], [theirs.deviance, theirs.pearson_chi2])
    assert (ours["df"] == theirs.df_resid).all()
    smaller = fit("satisfaction ~ influence", housing, Baseline(), weights="count")
    assert smaller.goodness_of_fit().loc["deviance"].tolist() == pytest.approx([0, 0, 1], abs=1e-8)
    assert smaller.goodness_of_fit(by=["dwelling", "contact"]).loc["deviance", "df"] == 24 * 2 - 6


def test_goodness_of_fit_is_refused_for_ungrouped_rows(toy):
    with pytest.raises(ValueError, match="table of counts"):
        fit("y ~ x", toy, Adjacent()).goodness_of_fit()


def test_simulation_draws_each_person_from_the_fitted_probabilities(structure):
    result = fit("severity ~ years", datasets.load_miners(), structure, weights="count")
    assert len(result.simulate(seed=1)) == 371
    assert result.simulate(seed=1).equals(result.simulate(seed=1))
    shares = result.simulate({"years": np.full(20_000, 40.0)}, seed=2).value_counts(
        normalize=True, sort=False
    )
    assert_allclose(shares, result.predict({"years": 40}).iloc[0], atol=0.012)


@pytest.mark.parametrize("slopes", [[1], 1, None])
def test_simulation_needs_a_slope_for_each_column(slopes):
    with pytest.raises(ValueError, match="Give 2 slopes"):
        simulate(Adjacent(), np.ones((5, 2)), [0, 0], slopes)


@pytest.mark.parametrize("slopes", [["a", "b"], [1, np.nan], [[1, [2]], 1], {"a": 1}])
def test_simulation_refuses_slopes_that_it_cannot_read(slopes):
    with pytest.raises(ValueError, match="slopes"):
        simulate(Adjacent(), np.ones((5, 2)), [0, 0], slopes)


def test_simulation_takes_slopes_by_name():
    """A positive slope favours the lower of two adjacent levels."""
    X = pd.DataFrame({"up": [1, 0], "down": [0, 1]})
    table = pd.DataFrame([[-50, -50], [50, 50]], ["down", "up"])
    for slopes in (table, table[0], {"down": -50, "up": [50, 50]}):
        assert simulate(Adjacent(), X, [0, 0], slopes, seed=1).tolist() == [0, 2]


def test_a_coefficient_is_put_into_words():
    # Odds of 10/20 in one group and 30/10 in the other: a ratio of 6, with Woolf's interval.
    table = pd.DataFrame({"y": ["no", "yes"] * 2, "arm": ["a", "a", "b", "b"], "n": [20, 10, 10, 30]})
    lower, upper = 6 * np.exp(np.array([-1.96, 1.96]) * np.sqrt((1 / table["n"]).sum()))
    assert fit("y ~ arm", table, Baseline(), weights="n").interpret("arm") == (
        "For arm b compared with a, with any other predictors held fixed, the odds of yes rather than no, "
        f"among everyone, are 6.00 times as high (95% interval {lower:.2f} to {upper:.1f})."
    )
    dose = fit("y ~ dose", table.assign(dose=[0, 0, 10, 10]), Baseline(), weights="n")
    assert "For a rise of 10 in dose" in dose.interpret("dose", change=10)
    assert "are 6.00 times" in dose.interpret("dose", change=10)
    assert "are 0.500 (" in dose.interpret("Intercept")


def test_a_sentence_about_a_curve_or_an_interaction_names_values_that_occur(toy):
    data = toy.assign(age=(50 + 10 * toy["x"]).round(), top=toy["y"] == 2)
    curve = fit("top ~ age + I(age**2)", data, Baseline())
    low, high = np.quantile(data["age"], [0.1, 0.9], method="inverted_cdf")
    ratio = np.exp(curve.predict_logits({"age": [low, high]}).diff().iloc[1, 0])
    last = curve.interpret("age").splitlines()[-1]
    assert last.startswith(f"For age {high:g} compared with {low:g},")
    assert f"are {ratio:#.3g} times" in last
    assert f"where age is {data['age'].median():g}," in fit("top ~ group * age", data, Baseline()).interpret(
        "group"
    )


def test_sentences_about_an_interaction_say_whom_they_compare():
    # The odds of yes are 1 and 3 (untreated, treated) in arm a, and 2 and 24 in arm b.
    cells = pd.MultiIndex.from_product(
        [["a", "b"], [False, True], ["no", "yes"]], names=["arm", "treated", "y"]
    )
    table = cells.to_frame(index=False).assign(n=[10, 10, 10, 30, 10, 20, 10, 240])
    result = fit("y ~ treated * arm", table, Baseline(), weights="n")
    for term, opening, ratio in [
        ("treated", "For treated True compared with False where arm is a,", "are 3.00 times"),
        ("arm", "For arm b compared with a where treated is False,", "are 2.00 times"),
        ("treated:arm", "For arm b compared with a,", "is an odds ratio 4.00 times"),
    ]:
        assert result.interpret(term).startswith(opening)
        assert ratio in result.interpret(term)


def test_a_ratio_near_1_and_its_limits_have_the_same_digits(toy):
    result = fit("y ~ z", toy, Adjacent())
    ratio, lower, upper = result.odds_ratios().iloc[0] ** 0.1
    words = f"{ratio:#.4g} times as high (95% interval {lower:#.4g} to {upper:#.4g})"
    assert words in result.interpret("z", change=0.1)


def test_a_term_may_be_spelt_as_in_the_formula(toy):
    data = toy.rename(columns={"z": "my z"})
    result = fit("y ~ x + I(x**2) + `my z`", data, Adjacent(), parallel=["I(x**2)", "`my z`"])
    assert list(result.params.index[2:]) == ["x: 0 vs 1", "x: 1 vs 2", "I(x ** 2)", "my z"]
    assert result.interpret("I(x**2)") == result.interpret("I(x ** 2)")
    assert result.test_parallel("I(x**2)").df == 1


def test_labelled_hypotheses_are_matched_by_label(toy):
    result = fit("y ~ x + z", toy, Adjacent())
    backwards = pd.Series([0, 1, 0, 0], index=result.params.index[::-1])
    for hypothesis in (backwards, [backwards], backwards.to_frame().T, pd.Series({"x": 1})):
        assert result.wald_test(hypothesis).statistic == pytest.approx(result.tvalues["x"] ** 2)


def test_a_step_between_the_rows_has_no_marginal_effect(toy):
    with pytest.raises(ValueError, match="jumps as 'x' changes"):
        fit("y ~ I(x > 0.5)", toy.round(), Adjacent()).marginal_effects()


def test_a_gap_does_not_turn_true_and_false_into_a_number(toy):
    data = toy.assign(high=toy["x"] > 0)
    with_gap = data.assign(high=data["high"].astype(object).where(data.index > 0))
    effects = [fit("y ~ high", rows, Adjacent()).marginal_effects() for rows in (with_gap, data[1:])]
    pd.testing.assert_frame_equal(*effects)


def test_the_summary_labels_each_row_and_keeps_text_as_text(toy):
    levels = ["<b>low", "$5 to $10", "high"]
    summary = fit("y ~ x", toy.assign(y=np.array(levels)[toy["y"]]), Adjacent(), levels=levels).summary()
    assert "<b>low vs $5 to $10" in str(summary)
    assert "every logit" in str(summary)
    assert "&lt;b&gt;low" in summary._repr_html_()
    assert "<b>" not in summary._repr_html_()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda r: r.conf_int(95), "alpha must lie between"),
        (lambda r: r.interpret("w"), "'w' is not among the terms"),
        (lambda r: r.interpret("x", "2 vs 0"), "not among the logits"),
        (lambda r: r.wald_test({"w": 1}), "a dict with keys among"),
        (lambda r: r.wald_test([{"x": 1}, {"x": 2}]), "repeat one another"),
        (lambda r: r.plot_probabilities("x", at={"x": [0, 1]}), "at one value"),
        (lambda r: r.test_parallel("Intercept"), "intercept cannot be parallel"),
        (lambda r: r.plot_probabilities("w"), "not among the model's variables"),
    ],
)
def test_a_bad_request_is_named(toy, call, message):
    with pytest.raises(ValueError, match=message):
        call(fit("y ~ x", toy, Adjacent()))


def test_the_marginal_effect_of_a_log_holds_over_many_orders_of_magnitude():
    random = np.random.default_rng(0)
    data = pd.DataFrame({"x": 10 ** random.uniform(-8, 8, 400)})
    data["y"] = (random.logistic(size=400) < 0.1 * np.log(data["x"])).astype(int)
    fit = PolyLogit.from_formula("y ~ np.log(x)", data, Baseline()).fit()
    p, slope = fit.predict()[1], fit.coef.iloc[1, 0]
    by_definition = (p * (1 - p) * slope / data["x"]).mean()
    assert fit.marginal_effects().loc[("x", 1), "effect"] == pytest.approx(by_definition, rel=1e-3)
