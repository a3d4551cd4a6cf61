"""Data that cannot be fitted raise an error that names the cause and the column or level."""

import numpy as np
import pandas as pd
import pytest

from polylogit import (
    Adjacent,
    Baseline,
    CollinearityError,
    Continuation,
    ConvergenceError,
    CrossingError,
    Cumulative,
    FitError,
    PolyLogit,
    SeparationError,
    TrinomialLogit,
)


def fit(data, formula="y ~ x + z", structure=None, **options):
    return PolyLogit.from_formula(formula, data, structure or Adjacent(), **options).fit()


def test_a_failed_fit_is_a_value_error():
    assert issubclass(FitError, ValueError)
    assert all(
        issubclass(error, FitError)
        for error in (CollinearityError, ConvergenceError, CrossingError, SeparationError)
    )


@pytest.mark.parametrize("parallel", [True, False])
def test_complete_separation(toy, structure, parallel):
    parallel &= structure != Baseline()  # one slope against the reference cannot part the other two
    with pytest.raises(SeparationError, match="Complete separation by 'x':"):
        fit(toy.assign(y=np.digitize(toy["x"], [-0.5, 0.5])), structure=structure, parallel=parallel)


def test_separation_by_two_predictors_together(toy):
    with pytest.raises(SeparationError, match="Complete separation by 'x', 'z':"):
        fit(toy.assign(y=np.digitize(toy["x"] + toy["z"], [-0.5, 0.5])), "y ~ x + z + group")


@pytest.mark.parametrize("count", [1, 1e9])
def test_quasi_complete_separation_by_one_person_among_any_number(toy, structure, count):
    alone = toy.index == toy["y"].idxmin()
    data = toy.assign(group=toy["group"].mask(alone, "rare"), n=np.where(alone, 1, count))
    with pytest.raises(SeparationError, match=r"Quasi-complete separation by 'group\[T.rare\]'.*merge"):
        fit(data, "y ~ x + group", structure, weights="n")


def test_an_empty_cell_separates_free_slopes_but_not_parallel_ones(toy):
    data = toy[(toy["group"] != "b") | (toy["y"] != 1)]
    with pytest.raises(SeparationError, match=r"group\[T.b\].*parallel slope"):
        fit(data, "y ~ x + group", parallel=False)
    assert fit(data, "y ~ x + group").bse.max() < 1


@pytest.mark.parametrize("intercept", ["flipped", "separate"])
def test_separation_in_the_stack(toy, intercept):
    data = toy.assign(rare=(toy["y"] == 2) & (toy["z"] > 1))
    with pytest.raises(SeparationError, match="by 'rare'"):
        TrinomialLogit.from_formula("y ~ x + rare", data, intercept=intercept).fit()


def test_a_healthy_fit_never_looks_for_separation(liver, structure, monkeypatch):
    monkeypatch.delattr("polylogit.fitting.diagnosis.Directions")
    assert fit(liver, "stage ~ age + albumin + sex", structure).nobs == 399


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        (lambda d: 2 * d["x"] + 3, "'x', 'extra' are collinear"),
        (lambda d: 1e9 * (d["x"] - d["z"]), "'x', 'z', 'extra' are collinear"),
        (lambda d: d["group"].str.upper(), r"'group\[T.b\]', 'extra\[T.B\]' are collinear"),
        (lambda d: 0.1, "'extra' is constant"),
        (lambda d: 0, "'extra' is constant"),
        (lambda d: (d["x"] + 7) - d["x"], "'extra' is constant"),
        (lambda d: "same", "'extra' is constant"),
    ],
)
def test_collinear_predictors(toy, extra, message):
    with pytest.raises(CollinearityError, match=message):
        fit(toy.assign(extra=extra), "y ~ x + z + group + extra")


def test_a_free_slope_that_one_risk_set_cannot_estimate(toy):
    data = toy.assign(z=toy["z"].where(toy["y"] == 0, 0))
    with pytest.raises(CollinearityError, match=r"logit 'beyond 1 vs 1'.*'z'"):
        fit(data, structure=Continuation(), parallel=False)


def counts_by_x(*counts):
    return pd.DataFrame(
        {"x": np.repeat(range(len(counts)), 3), "y": [0, 1, 2] * len(counts), "n": np.ravel(counts)}
    )


def test_cumulative_curves_that_cross_within_the_data():
    table = counts_by_x([10, 80, 10], [45, 10, 45], [50, 0, 50], [1, 0, 1])
    with pytest.raises(CrossingError, match=r"cross within the data.*free slopes of 'x'"):
        fit(table, "y ~ x", Cumulative(), parallel=False, weights="n")


def test_cumulative_curves_that_cross_in_prediction():
    result = fit(counts_by_x([10, 80, 10], [30, 40, 30]), "y ~ x", Cumulative(), parallel=False, weights="n")
    for method in (result.predict, result.predict_interval, result.predict_logits, result.simulate):
        with pytest.raises(CrossingError, match=r"cross at row 'far'.*Keep 'x' nearer"):
            method(pd.DataFrame({"x": [1, 5]}, index=["near", "far"]))


def test_no_convergence(toy):
    with pytest.raises(ConvergenceError, match="Raise maxiter"):
        PolyLogit.from_formula("y ~ x", toy, Adjacent()).fit(maxiter=2)


@pytest.mark.parametrize("code", [9_999_999_999, 1e13, 9.99e37])
def test_a_value_that_dwarfs_its_column(toy, structure, code):
    row = toy["y"].idxmax()
    toy.loc[row, "x"] = code
    with pytest.raises(ConvergenceError, match=f"'x' is .* in row {row}.*code for 'missing'"):
        fit(toy, structure=structure)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda d: fit(d, levels=[0, 1, 2, 3]), "level 3 of 'y' has no rows"),
        (lambda d: fit(d, weights=1 * (d["y"] != 1), levels=[0, 1, 2]), "level 1 of 'y' has no rows"),
        (lambda d: fit(d.astype({"y": pd.CategoricalDtype(range(4), True)})), "level 3 of 'y' has no rows"),
        (lambda d: fit(d, levels=[0, 1]), "value 2 of 'y' is not among the levels 0, 1"),
        (lambda d: fit(d, "group ~ x"), "levels of 'group' .* no stated order"),
        (lambda d: fit(d.astype({"group": "category"}), "group ~ x"), "no stated order"),
        (lambda d: fit(d, "z ~ x"), "300 levels of 'z'; the limit is 200"),
        (lambda d: fit(d.assign(y=1)), "at least two"),
        (lambda d: fit(d, structure=Baseline("none")), "reference 'none' is not among"),
        (lambda d: fit(d, structure=Adjacent), "with the brackets"),
        (lambda d: fit(d, weights="z"), "weights 'z' cannot be negative.*row"),
        (lambda d: fit(d, weights="group"), "weights 'group' must be numbers"),
        (lambda d: fit(d, weights="n"), "no column 'n' for the weights"),
        (lambda d: fit(d, weights=[1, 2]), "one value for each of the 300 rows"),
        (lambda d: fit(d, parallel=["w"]), "'w' is not among the terms"),
        (lambda d: fit(d, "y ~ x + w"), "no column 'w'"),
        (lambda d: fit(d, "y ~ np.log(w)"), "cannot be applied"),
        (lambda d: fit(d, "w ~ x"), "'w' is not among"),
        (lambda d: fit(d, "y ~ x +"), "Cannot read the formula"),
        (lambda d: fit(d, "y ~ x - 1"), "each logit has an intercept"),
        (lambda d: fit(d, "y ~ x + y"), "cannot also be a predictor"),
        (lambda d: fit(d, "y ~ np.log(x)"), r"'np.log\(x\)' is infinite or undefined"),
        (lambda d: fit(d.assign(x=d["x"] * 1e200)), "'x' are too large or small"),
        (lambda d: fit(d.assign(x=d["x"] * 1e-200)), "'x' are too large or small"),
        (lambda d: fit(d.assign(z=np.nan)), "'z' is always missing"),
        (lambda d: fit(d[:0]), "No rows are left"),
        (lambda d: fit(d.assign(z=pd.date_range("2020", periods=300))), "'z' has the type datetime"),
        (
            lambda d: fit(d.assign(z=d["z"].astype(object).where(d.index > 0, "n/a"))),
            "'z' looks like num.*n/a",
        ),
        (lambda d: fit(d.assign(z=d["z"].map("{:.1f}".format).str.replace(".", ","))), "'z' looks like num"),
        (lambda d: fit(d.set_axis(["y", "x", "z", "z"], axis=1)), "Two columns are called 'z'"),
        (lambda d: fit(d.rename(columns={"x": "Intercept"}), "y ~ Intercept"), "share a name"),
        (lambda d: fit(d.assign(n=d.index + 10**6), "y ~ center(x)", weights="n"), "limited to 10,000,000"),
        (lambda d: PolyLogit(d["y"][::-1], d[["x"]], Adjacent()), "different row labels"),
        (lambda d: PolyLogit(d.index % 100, np.eye(300, 60), Baseline()).fit(), "limit is 5,000"),
        (
            lambda d: PolyLogit(np.arange(1001) % 2, [f"p{k}" for k in range(1001)], Baseline()),
            "limit is 1,000",
        ),
        (lambda d: PolyLogit(d["y"], d["x"], Adjacent()).fit(cluster=np.ones(300)), "same cluster"),
        (
            lambda d: PolyLogit(d["y"], d["x"], Adjacent()).fit(cluster=d["group"].shift()),
            "cluster is missing",
        ),
        (lambda d: fit(d).predict({"x": 1}), "new data have no column 'z'"),
        (lambda d: fit(d).predict({"x": 1, "z": "high"}), "'z' must be numbers"),
        (lambda d: fit(d).predict({"x": 1, "z": np.inf}), "'z' is infinite"),
        (lambda d: fit(d).predict([[1, 2, 3, 4]]), "Expected the columns 'x', 'z'"),
        (lambda d: fit(d, "y ~ I(x - x.mean())").predict(d[:5]), "depends on the other rows"),
    ],
)
def test_bad_input_is_named(toy, call, message):
    with pytest.raises(ValueError, match=message):
        call(toy)


@pytest.mark.parametrize("formula", ["y ~ x + group", "y ~ x * group", "y ~ x + C(group)"])
def test_an_unseen_predictor_level(toy, formula):
    data = toy.astype({"group": pd.CategoricalDtype(list("abcd"))})
    with pytest.raises(ValueError, match="'group' has the value 'd', which the fit never saw"):
        fit(data, formula).predict({"x": 0, "group": "d"})


@pytest.mark.parametrize("term", ["I(x > x.median())", "I(x >= x.median())", "I(x - x.min())"])
@pytest.mark.parametrize("end", ["idxmin", "idxmax"])
def test_a_term_that_depends_on_other_rows_is_found_in_any_row_order(toy, term, end):
    row = getattr(toy["x"], end)()
    result = PolyLogit.from_formula(f"y ~ {term}", toy.loc[[row, *toy.index, row]], Adjacent()).fit()
    with pytest.raises(ValueError, match="depends on the other rows"):
        result.predict({"x": 1})


@pytest.mark.parametrize("slip", ["a ", "A", " ", ""])
@pytest.mark.parametrize("formula", ["y ~ group", "y ~ group * x", "group ~ x"])
def test_a_slip_of_the_keyboard_is_not_a_category(toy, formula, slip):
    data = toy.assign(group=toy["group"].where(toy.index >= 40, slip))
    with pytest.raises(ValueError, match=f"'group' has values that are blank, or differ only.*{slip!r}"):
        PolyLogit.from_formula(formula, data, Baseline())
    assert PolyLogit.from_formula(formula, data.astype({"group": "category"}), Baseline()).fit().nobs == 300
    tidy = data.assign(group=data["group"].str.strip().str.lower().replace("", None))
    assert PolyLogit.from_formula(formula, tidy, Baseline()).fit().nobs == (300 if slip.strip() else 260)


def test_series_in_a_dict_keep_their_row_labels(toy):
    with pytest.raises(ValueError, match="different row labels"):
        PolyLogit(toy["y"].sort_values(), {"x": toy["x"]}, Adjacent())


def test_a_row_of_units_does_not_turn_numbers_into_categories(toy):
    ages = pd.DataFrame({"y": [None, *toy["y"]], "age": ["years", *map(str, 20 + toy.index % 15)]})
    with pytest.raises(ValueError, match="'age' looks like numbers but is text"):
        PolyLogit.from_formula("y ~ age", ages, Adjacent())


@pytest.mark.parametrize(
    "written",
    [
        lambda age: age.astype(str),
        lambda age: age.map("{} %".format),
        lambda age: age.map("${},000".format),
        lambda age: age.astype(object).replace(69, "69 or older"),
        lambda age: pd.Categorical(age.astype(object).replace(69, "69 or older"), ordered=True),  # read_stata
        lambda age: pd.Categorical(age, [*range(20, 70), "refused"], ordered=True),
    ],
)
def test_numbers_left_as_text_do_not_become_dummies(toy, written):
    data = toy.assign(age=written(pd.Series(20 + toy.index % 50)))
    for call in (lambda: fit(data, "y ~ x * age"), lambda: PolyLogit(data["y"], data[["age"]], Adjacent())):
        with pytest.raises(ValueError, match="'age' looks like numbers but is text"):
            call()
    assert len(PolyLogit.from_formula("y ~ C(age)", data, Adjacent()).sample.columns) == 50


def test_codes_with_a_leading_zero_are_categories(toy):
    assert len(fit(toy.assign(state=(toy.index % 12).map("{:02}".format)), "y ~ state").coef) == 12


def test_arguments_in_the_wrong_place_are_named(toy):
    for formula, data in [("y ~ x", "people.csv"), (toy, "y ~ x")]:
        with pytest.raises(ValueError, match="read_csv"):
            PolyLogit.from_formula(formula, data, Cumulative())
    with pytest.raises(ValueError, match=r"alpha must.*'higher'"):
        PolyLogit.from_formula("y ~ x", toy, Cumulative()).fit().odds_ratios("higher")
