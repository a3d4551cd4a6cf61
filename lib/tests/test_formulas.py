"""Ways of writing a model, each against a plainer way of writing the same one."""

import formulaic
import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from polylogit import Adjacent, Baseline, Cumulative, PolyLogit, TrinomialLogit, datasets

LOW = "C(group, Treatment('b'))"


def fit(formula, data, **options):
    return PolyLogit.from_formula(formula, data, Adjacent(), **options).fit()


@pytest.fixture
def table():
    counts = {"no pain": [9, 5, 2, 1], "mild": [4, 6, 0, 3], "severe": [1, 3, 7, 8]}
    return pd.DataFrame({"dose": [0, 1, 2, 3], **counts}, index=list("wxyz"))


@pytest.mark.parametrize("formula", ["`no pain` + mild + severe ~ dose", "no pain+mild+severe ~ ."])
def test_a_column_of_counts_for_each_level(table, formula):
    long, levels = table.melt("dose", var_name="y"), list(table)[1:]
    wide, melted = fit(formula, table), fit("y ~ dose", long, levels=levels, weights="value")
    pd.testing.assert_frame_equal(wide.summary().table, melted.summary().table)
    pd.testing.assert_frame_equal(wide.predict(), melted.predict(table))
    stacked = TrinomialLogit.from_formula("y ~ dose", long, levels=levels, weights="value").fit()
    assert_allclose(TrinomialLogit.from_formula(formula, table).fit().bse, stacked.bse)


def test_a_number_in_a_formula_is_not_the_column_of_that_name(table):
    numbered = table.set_axis(["dose", "1", "2", "3"], axis=1)
    assert (
        fit("1 + 2 + 3 ~ I(dose**2)", numbered).llf == fit("no pain + mild + severe ~ I(dose**2)", table).llf
    )


def test_a_row_of_counts_with_no_predictor_is_one_missing_row(table):
    result = fit("mild + severe ~ dose", table.assign(dose=[0, 1, np.nan, 3]))
    assert (result.n_missing, result.nobs) == (1, 25)


@pytest.mark.parametrize(
    ("formula", "change", "message"),
    [
        ("pain ~ dose", {}, r"'pain' is not among.*low \+ mid \+ high"),
        ("mild + sever ~ dose", {}, "'sever' is not among"),
        ("mild + severe ~ dose", {"mild": [4, 6, None, 3]}, "'mild' must count the people"),
        ("mild + severe ~ dose", {"mild": ["4", "6", "-", "3"]}, "'mild' must count the people"),
        ("mild + severe ~ dose", {"mild": [0.4, 0.6, 0, 0.3]}, "row 'w' has 0.4"),
        ("mild + severe ~ dose + mild", {}, "cannot also be a predictor"),
    ],
)
def test_a_bad_table_is_named(table, formula, change, message):
    with pytest.raises(ValueError, match=message):
        fit(formula, table.assign(**change))


def test_counts_may_carry_rounding_error(toy):
    assert fit("y ~ x", toy, weights=np.full(300, 0.1 * 3 * 10)).nobs == 900


@pytest.mark.parametrize(
    ("formula", "same"),
    [
        ("C(y) ~ x", "y ~ x"),
        ("y ~ I(group > 'a')", "y ~ I(group != 'a')"),
        ("y ~ cr(x, df=3)", "y ~ cr(x, df=2, constraints='center')"),
        ("y ~ cr(x, df=3) * group", "y ~ cr(x, df=2, constraints='center') * group"),
    ],
)
def test_two_spellings_give_one_fit(toy, formula, same):
    assert_allclose(fit(formula, toy).predict(toy[:5]), fit(same, toy).predict(toy[:5]), rtol=1e-6)


def test_a_formula_sees_the_callers_functions_but_not_their_columns(toy):
    def hinge(x, at):
        return np.maximum(x - at, 0)

    knot, x, w, C = 0.5, "not the column", toy["z"], None  # noqa: F841
    result = PolyLogit.from_formula("y ~ hinge(x, knot) + C(group)", toy, Adjacent()).fit()
    plain = fit("y ~ h + group", toy.assign(h=hinge(toy["x"], 0.5)))
    assert_allclose(result.predict(toy[:5]), plain.predict()[:5])
    with pytest.raises(ValueError, match="cannot be applied"):
        PolyLogit.from_formula("y ~ x + np.exp(w)", toy, Adjacent())


def test_new_rows_by_position_need_every_variable_to_be_a_term(toy):
    row = [[0.5, "b"]]
    assert_allclose(fit("y ~ 1 + x + group", toy).predict(row), fit("y ~ x + group", toy).predict(row))
    with pytest.raises(ValueError, match="DataFrame or dict"):
        fit("y ~ np.exp(x) + group", toy).predict(row)


def test_a_chosen_reference_is_kept_everywhere(toy):
    reordered = toy.astype({"group": pd.CategoricalDtype(list("bac"))})
    chosen, plain = (
        fit(f"y ~ x + {LOW}", toy, parallel=["group"]),
        fit("y ~ x + group", reordered, parallel=["group"]),
    )
    assert chosen.interpret("group") == plain.interpret("group")
    pd.testing.assert_frame_equal(chosen.table(), plain.table())
    pd.testing.assert_frame_equal(chosen.marginal_effects(), plain.marginal_effects(), rtol=1e-4)
    assert list(chosen.marginal_effects().index.unique(0)) == ["x", "group: a vs b", "group: c vs b"]


@pytest.mark.parametrize("formula", ["y ~ group * x", "y ~ x * group", f"y ~ x * {LOW}"])
def test_a_colon_in_a_level_changes_no_sentence(toy, formula):
    def sentences(name):
        result = fit(formula.replace("'b'", repr(name)), toy.replace({"group": {"b": name}}))
        return [result.interpret(column) for column in result.coef.index]

    assert [each.replace("b9:30", "b") for each in sentences("b9:30")] == sentences("b")


def test_the_wald_test_of_a_term_does_not_depend_on_the_zero_of_its_partner(toy):
    plain, shifted = (fit("y ~ group * x", toy.assign(x=toy["x"] + shift)) for shift in (0, 50))
    assert_allclose(shifted.wald_test_terms(), plain.wald_test_terms(), rtol=1e-6)


@pytest.mark.parametrize("term", ["np.sqrt(children)", "I(children ** 0.8)", "np.cbrt(children - 3)"])
def test_an_infinite_derivative_is_refused(term):
    result = PolyLogit.from_formula(f"method ~ {term} + age", datasets.load_contraception(), Baseline()).fit()
    with pytest.raises(ValueError, match="infinitely steep where 'children' is"):
        result.marginal_effects()


def test_a_bend_has_a_marginal_effect(toy):
    result = PolyLogit.from_formula("y ~ np.maximum(x, 0)", toy, Cumulative()).fit()
    slope = (result.predict(toy.assign(x=toy["x"] + 1e-7)) - result.predict()) / 1e-7
    assert_allclose(result.marginal_effects()["effect"], slope.mean(), rtol=1e-4)


def test_a_model_that_is_not_fitted_cannot_be_compared(toy):
    with pytest.raises(ValueError, match=r"Call \.fit\(\)"):
        fit("y ~ x", toy).lr_test(PolyLogit.from_formula("y ~ 1", toy, Adjacent()))


NAMES = st.sampled_from(["x", "group", "shift", "flag", "np.exp(x)"])


@settings(derandomize=True, deadline=None, max_examples=40)
@given(
    st.lists(
        st.tuples(st.sampled_from(":*/"), st.lists(NAMES, min_size=1, max_size=3, unique=True)), min_size=1
    ),
    st.sets(st.sampled_from(["flag", "group", "shift"])),
)
@example([("*", ["group", "x", "shift", "flag"]), ("*", ["np.exp(x)"])], set())
@example([("*", ["shift", "group"]), (":", ["x", "group"])], set())
def test_the_matrix_is_that_of_formulaic(summands, wrapped):
    random = np.random.default_rng(0)
    data = pd.DataFrame({"y": np.arange(30) % 3, "x": random.normal(size=30), "flag": np.arange(30) % 2 == 0})
    data["group"] = random.choice(list("abc"), 30)
    data["shift"] = pd.Categorical(random.choice([9, 5, 1], 30))
    right = " + ".join({frozenset(names): sign.join(names) for sign, names in summands}.values())
    for name in wrapped:
        right = right.replace(name, f"C({name})")
    ours, theirs = (
        PolyLogit.from_formula(f"y ~ {right}", data, Adjacent()),
        formulaic.model_matrix(right, data),
    )
    assert ours.sample.columns == list(theirs)
    assert list(ours.sample.predictors.terms) == [str(term) for term in theirs.model_spec.terms[1:]]
    assert_allclose(ours.sample.X, theirs.astype(float))


@pytest.mark.parametrize(
    "power",
    [
        "x**2",
        "x ^ 2",
        "np.exp(x) ** 2",
        "`x`**2",
        "(x**2)",
        "(x)**2",
        "group:(z + x**3)",
        "(x - 1)**2",
        "x*x",
        "x:x",
    ],
)
def test_a_power_outside_i_is_not_silently_dropped(toy, power):
    with pytest.raises(ValueError, match=r"I\(x\*\*2\)"):
        fit(f"y ~ x + {power}", toy)


@pytest.mark.parametrize("crossed", ["(x + z)**2", ".**2"])
def test_a_power_of_several_terms_crosses_them(toy, crossed):
    data = toy[["y", "x", "z"]]
    assert fit(f"y ~ {crossed} + {{x**2}}", data).llf == pytest.approx(fit("y ~ x * z + I(x**2)", data).llf)


@pytest.mark.parametrize("kind", [bool, object, "boolean"])
@pytest.mark.parametrize(
    ("term", "meant"),
    [
        ("a + b", "i + j"),
        ("a - b", "i - j"),
        ("a | b", "i + j - i * j"),
        ("~a", "1 - i"),
        ("(x > 0) + b", "i + j"),
    ],
)
def test_true_and_false_have_one_meaning_however_they_are_stored(toy, kind, term, meant):
    numbers = toy.assign(i=1 * (toy["x"] > 0), j=1 * (toy["z"] > 0))
    data = numbers.assign(a=(toy["x"] > 0).astype(kind), b=(toy["z"] > 0).astype(kind))
    result, expected = fit(f"y ~ I({term})", data), fit("y ~ sum", numbers.assign(sum=numbers.eval(meant)))
    assert_allclose(result.params, expected.params)
    assert_allclose(result.predict(numbers.assign(a=numbers["i"], b=numbers["j"])), expected.predict())


@pytest.mark.parametrize("term", ["scale(x)", "poly(x, 2)", "cr(x, df=3)", "I((x - x.mean()) / x.std())"])
def test_a_term_that_learns_from_the_data_sees_every_person(toy, expand, term):
    table = toy[:60].assign(count=10 * (1 + toy.index[:60] % 3))
    assert_allclose(
        fit(f"y ~ {term}", table, weights="count").params, fit(f"y ~ {term}", expand(table)).params
    )


@pytest.mark.parametrize("names", [("% absent", "# absent"), ("a (%)", "a (#)"), ("a.b", "a-b")])
@pytest.mark.parametrize("right", ["scale({}) + scale({})", "I(scale({}) + scale({}))"])
def test_names_that_differ_only_in_signs_are_scaled_apart(toy, names, right):
    data = toy.assign(z=50 + 20 * toy["z"])
    renamed = data.rename(columns=dict(zip("xz", names, strict=True)))
    result = fit("y ~ " + right.format(*(f"`{name}`" for name in names)), renamed)
    by_hand = data.assign(**{name: (data[name] - data[name].mean()) / data[name].std() for name in "xz"})
    expected = fit("y ~ " + right.replace("scale({})", "{}").format("x", "z"), by_hand)
    assert_allclose(result.params, expected.params)
    assert_allclose(result.predict(renamed[:5]), expected.predict()[:5])


def test_the_callers_own_names_come_before_formulaics(toy):
    from math import exp  # noqa: F401

    def scale(x):
        return x / 10

    center = 3  # noqa: F841
    result = PolyLogit.from_formula("y ~ scale(x) + exp(z - center)", toy, Adjacent()).fit()
    expected = fit("y ~ a + b", toy.assign(a=toy["x"] / 10, b=np.exp(toy["z"] - 3)))
    assert_allclose(result.params, expected.params)
