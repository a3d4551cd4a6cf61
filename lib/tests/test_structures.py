import subprocess
import sys
from math import inf, log

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from polylogit import Adjacent, Baseline, Continuation, Cumulative

TREATMENT = {"A": 0.5, "B": 0.3, "C": 0.2}
DISEASE = [0.2, 0.5, 0.3]
EDUCATION = [0.4, 0.3, 0.225, 0.075]

quick = settings(derandomize=True, deadline=None, max_examples=25)
distributions = st.lists(st.floats(1e-9, 1), min_size=2, max_size=9).map(lambda w: np.divide(w, sum(w)))

DEFINITIONS = {
    "baseline-category": lambda p, k: p[k + 1] / p[0],
    "adjacent-category": lambda p, k: p[k] / p[k + 1],
    "continuation-ratio": lambda p, k: sum(p[k + 1 :]) / p[k],
    "backward continuation-ratio": lambda p, k: sum(p[: k + 1]) / p[k + 1],
    "cumulative": lambda p, k: sum(p[: k + 1]) / sum(p[k + 1 :]),
}


def test_the_treatment_example():
    logits = Baseline(reference="A").logits(TREATMENT)
    assert logits.round(3).to_dict() == {"B vs A": -0.511, "C vs A": -0.916}
    assert_allclose(np.exp(logits), [0.6, 0.4])
    assert Baseline().probabilities(logits).to_dict() == pytest.approx(TREATMENT)


def test_the_disease_example():
    assert Adjacent().logits(DISEASE).round(3).tolist() == [-0.916, 0.511]
    assert np.exp(Adjacent().logits(DISEASE)).round(3).tolist() == [0.4, 1.667]
    assert Baseline(reference=3).logits(DISEASE, levels=[1, 2, 3]).round(3).tolist() == [-0.405, 0.511]
    assert Baseline(reference=-1).logits(DISEASE).round(3).tolist() == [-0.405, 0.511]


def test_the_education_example():
    assert_allclose(Continuation().probabilities([log(q / (1 - q)) for q in (0.6, 0.5, 0.25)]), EDUCATION)
    assert Continuation().logits(EDUCATION).round(3).tolist() == [0.405, 0, -1.099]


@quick
@given(distributions)
def test_logits_follow_the_definition_and_give_the_probabilities_back(structure, p):
    logits = structure.logits(p)
    assert_allclose(logits, [log(DEFINITIONS[structure.name](p, k)) for k in range(len(p) - 1)], atol=1e-12)
    assert_allclose(structure.probabilities(logits), p, rtol=1e-5)


@quick
@given(st.lists(st.floats(-900, 900) | st.sampled_from([-900.0, 900.0]), min_size=1, max_size=8))
def test_any_logits_give_a_distribution(structure, logits):
    with np.errstate(over="raise", invalid="raise", divide="raise"):
        p = structure.probabilities(sorted(logits) if structure == Cumulative() else logits)
    assert (p >= 0).all()
    assert p.sum() == pytest.approx(1, abs=1e-12)


@quick
@given(distributions, st.integers(0, 8))
def test_another_reference_gives_differences_of_logits_and_the_same_probabilities(p, reference):
    reference %= len(p)
    first, other = np.append(0, Baseline().logits(p)), Baseline(reference).logits(p)
    assert_allclose(other, np.delete(first - first[reference], reference), atol=1e-12)
    assert_allclose(Baseline(reference).probabilities(other), p)


def test_many_distributions_are_converted_along_the_last_axis(structure):
    p = np.random.default_rng(0).dirichlet(np.ones(4), size=(5, 7))
    logits = structure.logits(p)
    assert_allclose(logits[3, 2], structure.logits(p[3, 2]))
    assert_allclose(structure.probabilities(logits), p)


def test_a_table_keeps_its_rows_and_levels(structure):
    p = pd.DataFrame([DISEASE, DISEASE[::-1]], index=["north", "south"], columns=["mild", "moderate", "bad"])
    logits = structure.logits(p)
    assert list(logits) == structure.labels(p.columns)
    pd.testing.assert_frame_equal(structure.probabilities(logits), p)


def test_labelled_values_are_matched_by_label(structure):
    levels = list(TREATMENT)
    logits = structure.logits(dict(reversed(TREATMENT.items())), levels)
    assert_allclose(logits, structure.logits(list(TREATMENT.values())))
    assert structure.probabilities(logits[::-1].to_dict(), levels).to_dict() == pytest.approx(TREATMENT)


@pytest.mark.parametrize(
    ("chosen", "logits"),
    [
        (Baseline("A"), {"C": log(0.4), "B": log(0.6)}),
        (Baseline(), {"C vs A": log(0.4), "B vs A": log(0.6)}),
        (Adjacent(), {"B vs C": log(1.5), "A vs B": log(5 / 3)}),
    ],
)
def test_the_levels_are_read_from_labels_that_give_them_all(chosen, logits):
    assert chosen.probabilities(logits).to_dict() == pytest.approx(TREATMENT)


def test_a_logit_may_be_labelled_by_its_own_level(structure):
    own = "BC" if structure in (Baseline(), Continuation(backward=True)) else "AB"
    logits = dict(reversed(list(zip(own, structure.logits(TREATMENT), strict=True))))
    assert structure.probabilities(logits, list(TREATMENT)).to_dict() == pytest.approx(TREATMENT)


def test_the_row_numbers_of_pandas_are_not_taken_for_levels(structure):
    assert_allclose(structure.probabilities(pd.Series(structure.logits(DISEASE)), [1, 0, 2]), DISEASE)


def test_value_counts_of_an_ordered_categorical_are_put_back_in_order(liver):
    logits = Adjacent().logits(liver["stage"].value_counts(normalize=True))
    assert_allclose(logits, np.log([19 / 86, 86 / 153, 153 / 141]))


@pytest.mark.parametrize(
    ("chosen", "label", "words"),
    [
        (Baseline("mid"), "top vs mid", "top rather than mid, among those in one of these two categories"),
        (Adjacent(), "mid vs top", "mid rather than top, among those in one of these two categories"),
        (Continuation(), "beyond mid vs mid", "top rather than mid, among those who reached mid"),
        (Continuation(backward=True), "before top vs top", "low or mid rather than top, among everyone"),
        (Cumulative(), "up to mid vs beyond mid", "low or mid rather than top, among everyone"),
    ],
)
def test_each_comparison_has_a_label_and_a_sentence(chosen, label, words):
    assert chosen.labels(["low", "mid", "top"])[1] == label
    assert chosen.describe(["low", "mid", "top"])[1] == f"The log odds of {words}."


def test_a_zero_probability_gives_an_infinite_logit_that_can_be_undone(structure):
    p = [0.5, 0.5, 0]
    logits = structure.logits(p)
    assert np.isinf(logits[1])
    assert_allclose(structure.probabilities(logits), p)


def test_probabilities_rounded_to_three_decimals_are_accepted():
    assert_allclose(Adjacent().logits([0.333, 0.333, 0.333]), 0)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Adjacent().logits([0.7, -0.2, 0.5]), "cannot be negative; got -0.2"),
        (lambda: Adjacent().logits([0.5, np.nan, 0.5]), "missing"),
        (lambda: Adjacent().logits({"a": 0.5, "b": None}), "missing"),
        (lambda: Adjacent().logits([0.2, 0.5]), "sum to 0.7. Include every category"),
        (lambda: Adjacent().logits([DISEASE, [0.2, 0.5, 0.4]]), "sum to 1.1 in row 1"),
        (lambda: Adjacent().logits([20, 50, 30]), "percentages"),
        (lambda: Adjacent().logits([2, 5, 3]), "counts"),
        (lambda: Adjacent().logits(["a", "b"]), "must be numbers"),
        (lambda: Adjacent().logits(0.5), "as a list"),
        (lambda: Adjacent().logits([1]), "at least two"),
        (lambda: Adjacent().logits([1, 0, 0]), "'1 vs 2' is undefined"),
        (lambda: Adjacent().logits(DISEASE, ["a", "b"]), "Expected 2 probabilities"),
        (lambda: Adjacent().logits(DISEASE, ["a", "b", "a"]), "named once"),
        (lambda: Adjacent().logits(DISEASE, {"a", "b", "c"}), "in order"),
        (lambda: Adjacent().logits(TREATMENT, ["A", "B", "D"]), "should be labelled"),
        (lambda: Baseline("D").logits(TREATMENT), "reference 'D' is not among the levels 'A', 'B', 'C'"),
        (lambda: Baseline(3).logits(DISEASE), "numbered from 0"),
        (lambda: Baseline().probabilities({"B": 0, "C": 1}), "Say which category"),
        (lambda: Baseline("B").probabilities({"B": 0, "C": 1}), "no logit of its own"),
        (lambda: Baseline().probabilities([inf, inf]), "do not determine"),
        (lambda: Baseline().probabilities([0, np.nan]), "missing"),
        (lambda: Continuation().probabilities({"first": 0, "second": 1}), r"Add levels=\[...\]"),
        (lambda: Cumulative().probabilities([1, 0], ["a", "b", "c"]), "out of order.*'b' a negative"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_importing_and_a_fit_without_a_formula_load_no_slow_package():
    script = """
import sys
from polylogit import Cumulative, PolyLogit, datasets, style
liver = datasets.load_liver()
PolyLogit(liver["stage"], liver[["age", "sex"]], Cumulative()).fit().summary()
print({"scipy", "formulaic", "statsmodels", "matplotlib", "logitcourse"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
