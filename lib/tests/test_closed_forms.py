import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from polylogit import (
    Baseline,
    PolyLogit,
    TrinomialLogit,
    best_worst_scores,
    count_choices,
    datasets,
    fit_cell_logits,
    stack,
    trinomial_scores,
)


def test_the_two_estimators_differ_on_the_papers_counts():
    assert trinomial_scores(1927, 681, 320)["estimate"].round(5).item() == 0.25443
    assert best_worst_scores(1927, 681, 320)["estimate"].round(5).item() == 0.37915


@pytest.mark.parametrize(
    ("counts", "published", "decimals"),
    [
        ((7145, 1733, 1324), [0.115, 0.017], 3),
        ((100, 40, 10), [0.619, 0.148], 3),
        ((1400, 302, 352), [-0.071459, 0.037821], 6),
    ],
)
def test_published_best_worst_scores(counts, published, decimals):
    assert best_worst_scores(*counts).loc[0, ["estimate", "se"]].round(decimals).tolist() == published


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.lists(st.integers(1, 5000), min_size=3, max_size=3))
def test_the_trinomial_closed_form_equals_iteration(counts):
    fit = TrinomialLogit([0, 1, 2], None, weights=counts).fit()
    closed = trinomial_scores(sum(counts), best=counts[2], worst=counts[0])
    assert_allclose(
        closed.loc[0, ["estimate", "se"]], [fit.params.item(), fit.bse.item()], rtol=1e-5, atol=1e-9
    )


def test_the_trinomial_closed_form_by_group_equals_iteration(housing):
    counts = count_choices(
        housing, "dwelling", "satisfaction", levels=["low", "medium", "high"], weights="count"
    )
    closed = trinomial_scores(counts)
    fit = TrinomialLogit.from_formula("satisfaction ~ dwelling", housing, weights="count").fit()
    assert_allclose(1 / (1 + np.exp(-closed["estimate"])), fit.predict({"dwelling": closed.index}))
    assert closed["se"].iloc[0] == pytest.approx(fit.bse["Intercept"], rel=1e-6)


@pytest.mark.parametrize(
    ("design", "closed_form"), [("maxdiff", best_worst_scores), ("trinomial", trinomial_scores)]
)
def test_a_long_table_of_tasks_gives_what_the_logit_on_its_stack_gives(design, closed_form):
    tasks = datasets.load_best_worst()
    closed = closed_form(count_choices(tasks, "issue", "choice"))
    y2, X2, _ = stack(tasks["choice"], pd.get_dummies(tasks["issue"]), design=design)
    theirs = sm.Logit(y2, X2).fit(disp=False)
    assert closed.loc["abortion", ["total", "best", "worst"]].tolist() == [1400, 302, 352]
    assert_allclose(closed["estimate"], theirs.params, atol=1e-8)
    if design == "maxdiff":
        assert_allclose(closed["se"], theirs.bse)
        assert_allclose(closed["share"], np.exp(theirs.params) / np.exp(theirs.params).sum())


@pytest.mark.parametrize(
    ("design", "closed_form"), [("maxdiff", best_worst_scores), ("trinomial", trinomial_scores)]
)
def test_errors_are_clustered_by_the_respondents_if_they_are_named(design, closed_form):
    tasks = datasets.load_best_worst()
    counts = count_choices(tasks, "issue", "choice", task=["respondent", "task"])
    y2, X2, row = stack(tasks["choice"], pd.get_dummies(tasks["issue"]), design=design)
    options = {"groups": tasks["respondent"].to_numpy()[row], "use_correction": False}
    theirs = sm.Logit(y2, X2).fit(disp=False, cov_type="cluster", cov_kwds=options)
    assert_allclose(closed_form(counts)["se"], theirs.bse)
    assert_allclose(closed_form(counts[::-2])["se"], theirs.bse[::-2])
    assert_allclose(closed_form(counts.rename(index=str.upper))["se"], theirs.bse)
    assert_allclose(closed_form(counts.reset_index())["se"], theirs.bse)
    with pytest.warns(UserWarning, match="there are 6"):
        count_choices(tasks[: 6 * 52], "issue", "choice", task=["respondent", "task"])
    with pytest.raises(ValueError, match="Put the respondent first"):
        count_choices(tasks, "issue", "choice", task=["task", "respondent"])


def test_counts_are_matched_by_item():
    scores = best_worst_scores(100, best={"tea": 40, "milk": 5}, worst={"milk": 30, "tea": 10})
    assert scores.loc["tea", "estimate"].round(3) == 0.619


def test_cell_logits_equal_the_saturated_fit(housing, structure):
    given = "satisfaction ~ influence * contact", housing, structure
    closed = fit_cell_logits(*given, parallel=False, weights="count")
    iterated = PolyLogit.from_formula(*given, parallel=False, weights="count").fit()
    assert_allclose([closed.params, closed.bse], [iterated.params, iterated.bse], rtol=1e-5)


def test_cell_logits_are_close_to_an_unsaturated_fit(housing, structure):
    given = "satisfaction ~ influence + dwelling + contact", housing, structure
    closed = fit_cell_logits(*given, weights="count")
    iterated = PolyLogit.from_formula(*given, weights="count").fit()
    assert 0 < (abs(closed.params - iterated.params) / iterated.bse).max() < 0.5
    assert "weighted least squares" in closed.summary().as_text()


def test_binary_cell_logits_are_weighted_least_squares(housing):
    data = housing.assign(high=housing["satisfaction"] == "high")
    cells = data.groupby(["influence", "contact", "high"], observed=True)["count"].sum().unstack() + 0.5
    no, yes = cells.to_numpy().T
    X = sm.add_constant(pd.get_dummies(cells.index.to_frame(), drop_first=True, dtype=float).to_numpy())
    theirs = sm.WLS(np.log(yes / no), X, yes * no / (yes + no)).fit(cov_type="fixed scale")
    ours = fit_cell_logits("high ~ influence + contact", data, Baseline(), weights="count", add=0.5)
    assert_allclose([ours.params, ours.bse], [theirs.params, theirs.bse])


def test_an_empty_cell_is_named():
    with pytest.raises(ValueError, match=r"cell \{'years': 5.8\} has no 'mild'.*add=0.5"):
        fit_cell_logits("severity ~ years", datasets.load_miners(), Baseline(), weights="count")


@pytest.mark.parametrize("closed_form", [best_worst_scores, trinomial_scores])
def test_a_unanimous_item_is_named_and_leaves_the_others_alone(closed_form):
    counts = pd.DataFrame({"total": 10, "best": [6, 4, 0], "worst": [0, 1, 10]}, ["tea", "milk", "gruel"])
    with pytest.warns(UserWarning, match="'gruel' is always best or always worst"):
        scores = closed_form(counts)
    pd.testing.assert_frame_equal(scores.drop("gruel"), closed_form(counts.drop("gruel")))
    assert scores.loc["gruel", ["estimate", "se"]].tolist() == [-np.inf, np.inf]


def test_an_item_that_is_always_best_leaves_no_shares():
    with pytest.warns(UserWarning, match="'tea' is always best"):
        scores = best_worst_scores(10, {"tea": 10, "milk": 1}, 0)
    assert scores.loc["tea", "estimate"] == np.inf
    assert scores["share"].isna().all()


def test_an_unbalanced_design_has_no_closed_form_shares():
    counts = count_choices(datasets.load_best_worst().query("task <= 8"), "issue", "choice")
    with pytest.warns(UserWarning, match="unbalanced.*MaxDiffLogit"):
        assert best_worst_scores(counts)["share"].isna().all()


@pytest.mark.parametrize("closed_form", [best_worst_scores, trinomial_scores])
def test_impossible_counts_are_named(closed_form):
    for counts in [(40, 100, 10), (10, -1, 2), (0, 0, 0)]:
        with pytest.raises(ValueError, match="impossible"):
            closed_form(*counts)
    with pytest.raises(ValueError, match="Give total, best and worst"):
        closed_form(100)


def test_a_blank_choice_is_not_guessed():
    with pytest.raises(ValueError, match="fill in the middle level"):
        count_choices(pd.DataFrame({"item": ["a", "b"], "choice": ["best", None]}), "item", "choice")


def test_the_tasks_show_an_unbalanced_design_whose_totals_are_equal():
    survey, task = datasets.load_best_worst(), ["respondent", "task"]
    assert count_choices(survey, "issue", "choice", task=task).equals(
        count_choices(survey, "issue", "choice")
    )
    ring = pd.DataFrame({"task": np.arange(5).repeat(3), "item": list("abcbcdcdedeaeab")})
    with pytest.raises(ValueError, match=r"'a', 'c' meets 1 times, and another 2.*MaxDiffLogit"):
        count_choices(ring.assign(choice=5 * ["best", "neither", "worst"]), "item", "choice", task="task")
