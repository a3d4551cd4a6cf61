"""The capstone on other people's files: the right result, or a message that names the cause."""

import re
import sys
from contextlib import chdir

import matplotlib.pyplot as plt
import nbformat
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from statsmodels.miscmodels.ordinal_model import OrderedModel

from logitcourse.files.paths import COURSE
from logitcourse.study.own_data import EXAMPLE, overview, prepare, read_file
from logitcourse.study.updating import update_copy
from polylogit import Adjacent, Baseline, Continuation, Cumulative, PolyLogit, datasets

PAIN = ["None", "Mild", "Severe"]  # not in the alphabet's order, and pandas would read the first as missing
SETTINGS = {"levels": PAIN, "numbers": {"Dose (mg/kg)": (0, 10)}, "categories": {"class": "Day care"}}


@pytest.fixture(scope="module")
def clean():
    rng = np.random.default_rng(3)
    dose, ward = rng.uniform(1, 9, 150).round(1), rng.choice(["Day care", "Ward, east"], 150)
    hidden = rng.logistic(2 - 0.4 * dose + (ward != "Day care"))
    pain = pd.cut(hidden, [-np.inf, -0.5, 1.5, np.inf], labels=PAIN)
    return pd.DataFrame({"Pain now?": pain, "Dose (mg/kg)": dose, "class": ward})


def saved(tmp_path, text):
    path = tmp_path / "my data.csv"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def csv(table, **options):
    return table.to_csv(index=False, lineterminator="\n", **options)


def changed(table, column, value, rows=(4,)):
    table = table.astype(object)
    table.loc[list(rows), column] = value
    return csv(table)


def slopes(path, **settings):
    study = prepare(read_file(path), "Pain now?", **(SETTINGS | settings))
    return study.fit(study.formula, Cumulative()).params.to_numpy()[2:]


def by_statsmodels(table):
    X = np.column_stack([table["class"] != "Day care", table["Dose (mg/kg)"]])
    fit = OrderedModel(table["Pain now?"].cat.codes.to_numpy(), X, distr="logit").fit(method="newton", disp=0)
    return -fit.params[:2]


HARMLESS = {
    "as it is": csv,
    "from Excel": lambda t: "\ufeff" + csv(t).replace("\n", "\r\n") + ",,\r\n,,\r\n",
    "semicolons and decimal commas": lambda t: csv(t, sep=";", decimal=","),
    "tabs": lambda t: csv(t, sep="\t"),
    "a title": lambda t: "Pain study, spring\n\n" + csv(t),
    "a title in a spreadsheet": lambda t: "Pain study;;\n;;\n" + csv(t, sep=";"),
    "Excel's hint": lambda t: "sep=;\n" + csv(t, sep=";"),
    "row names": lambda t: t.to_csv(),
    "empty columns": lambda t: csv(t).replace("\n", ",,\n"),
    "two files joined": lambda t: csv(t[:70]) + csv(t[70:]),
    "capitals": lambda t: csv(t[:70]).upper() + csv(t[70:], header=False),
    "a full stop": lambda t: csv(t).replace("Day care", "Day care.", 1),
    "stray spaces": lambda t: csv(t).replace("Mild,", " Mild ,").replace("Day care", "Day\xa0care ", 9),
    "a comment of two lines": lambda t: csv(t.assign(comment='said "ow";\nthen, slept')),
}


@pytest.mark.parametrize("form", HARMLESS)
def test_a_file_as_people_save_it_gives_the_clean_result(form, clean, tmp_path):
    assert slopes(saved(tmp_path, HARMLESS[form](clean))) == pytest.approx(by_statsmodels(clean), abs=1e-5)


@pytest.mark.parametrize(
    ("column", "value", "missing"),
    [
        ("Pain now?", "", []),
        ("Pain now?", "Don’t know", ["don't know"]),
        ("class", "NA", "NA"),
        ("Dose (mg/kg)", "-99.0", {"Dose (mg/kg)": [-99]}),
    ],
)
def test_rows_with_a_missing_value_are_left_out_and_counted(column, value, missing, clean, tmp_path):
    path = saved(tmp_path, changed(clean, column, value, rows=[4, 9]))
    assert slopes(path, missing=missing) == pytest.approx(by_statsmodels(clean.drop([4, 9])), abs=1e-5)
    assert "148 of 150" in repr(prepare(read_file(path), "Pain now?", **SETTINGS, missing=missing))


def test_codes_take_the_order_that_the_learner_states(clean, tmp_path):
    coded = clean.assign(**{"Pain now?": clean["Pain now?"].map({"None": 3.0, "Mild": 1.0, "Severe": 2.0})})
    coded["class"] = np.where(clean["class"] == "Day care", 7, 2)
    found = slopes(saved(tmp_path, csv(coded)), levels=[3, 1, 2], categories={"class": 7})
    assert found == pytest.approx(by_statsmodels(clean), abs=1e-5)


@pytest.mark.parametrize(
    ("make", "settings", "cause"),
    [
        (csv, {"levels": None}, "in their order"),
        (csv, {"levels": set(PAIN)}, "in their order"),
        (csv, {"levels": PAIN[:2]}, "'Severe'.*not among the levels"),
        (csv, {"levels": [*PAIN, "Awful"]}, "Nobody is at the level 'Awful'"),
        (csv, {"missing": ["None"]}, "Nobody is at the level 'None'"),
        (csv, {"numbers": ["dosage"]}, "no column 'dosage'.*'Dose \\(mg/kg\\)'"),
        (csv, {"numbers": ["class"]}, "two parts"),
        (csv, {"categories": {"class": "Home"}}, "has no 'Home'"),
        (csv, {"numbers": [], "categories": ["Dose (mg/kg)"]}, "put it in numbers="),
        (lambda t: changed(t, "Pain now?", "Mlid"), {}, "'Mlid' \\(first on line 6\\)"),
        (lambda t: changed(t, "Dose (mg/kg)", "<0.5"), {}, "'<0.5'.*not a number"),
        (lambda t: changed(t, "Dose (mg/kg)", "2,5"), {}, "'2,5'.*not a number"),
        (lambda t: changed(t, "Dose (mg/kg)", 999), {}, "'999'.*outside its range of 0 to 10"),
        (lambda t: changed(t, "Dose (mg/kg)", -1), {}, "'-1'.*outside its range"),
        (lambda t: changed(t, "Dose (mg/kg)", 88, range(5)), {"missing": [77]}, "'88'.*outside its range"),
        (lambda t: changed(t, "Dose (mg/kg)", 8), {"missing": [8]}, "8 may be real or missing"),
        (csv, {"numbers": {"Dose (mg/kg)": 10}}, "as two numbers"),
        (csv, {"categories": {"class": ["Day care", "Home"]}}, "'Ward, east'.*not among the levels"),
        (lambda t: changed(t, "class", "n/a"), {}, "'n/a'.*missing value"),
        (lambda t: changed(t, "class", "Total"), {}, "row of totals"),
        (lambda t: csv(t.assign(**{"Dose (mg/kg)": "1,250"})), {}, "either decimals or thousands"),
        (lambda t: csv(t.assign(**{"Dose (mg/kg)": "1.250"}), sep=";"), {}, "either decimals or thousands"),
        (lambda t: csv(t.assign(Class=1)), {}, "same name"),
        (lambda t: csv(t) + "Mild,2,5,Day care\n", {}, "Line 152 has 4 cells"),
        (lambda t: csv(t).encode("utf-16"), {}, "CSV UTF-8"),
        (lambda t: csv(t.assign(note="")).replace(",\n", ',"ow\n', 1), {}, "Line 2 .*quotes"),
        (lambda t: csv(t.assign(**{"class": ""})), {}, "'class_' is blank"),
        (lambda t: "", {}, "needs a header"),
    ],
)
def test_what_cannot_be_read_safely_names_its_cause(make, settings, cause, clean, tmp_path):
    with pytest.raises(ValueError, match=cause):
        slopes(saved(tmp_path, make(clean)), **settings)


@settings(max_examples=15, derandomize=True, deadline=None)
@given(st.lists(st.integers(-(10**9), 10**9), min_size=2, max_size=5), st.sampled_from([",.", ".,", " ,"]))
def test_numbers_are_read_with_either_decimal_mark(cents, marks):
    text = [f"{each / 100:,.2f}".translate(str.maketrans(",.", marks)) for each in cents]
    table = pd.DataFrame({"y": (["a", "b"] * 3)[: len(text)], "x": text})
    study = prepare(table, "y", levels=["a", "b"], numbers={"x": (-1e7, 1e7)})
    assert study.data["x"].tolist() == pytest.approx([each / 100 for each in cents])


QUESTIONS = ["How is your pain?\nChoose one.", "What dose did you get?", "Where were you treated?"]


def qualtrics(clean, with_ids=True):
    names = ["StartDate", "ResponseId", "Q1", "Q2", "Q3"]
    ids = [f'{{"ImportId":"{name}"}}' for name in ["startDate", "_recordId", "QID1", "QID2_TEXT", "QID3"]]
    rows = [["2026-03-01 09:00:00", f"R_{k}", *row] for k, *row in clean.itertuples()]
    return pd.DataFrame([["Start Date", "Response ID", *QUESTIONS], *[ids] * with_ids, *rows], columns=names)


def surveymonkey(clean):
    """The first row is mostly blank, since a grid's question stands above only the first of its parts."""
    names = ["Respondent ID", "Rate your pain", *[""] * 7, *QUESTIONS[1:]]
    parts = ["", *(f"On day {k}" for k in range(1, 8)), "Now", "Open-Ended Response", "Response"]
    rows = [[1000 + k, *["Mild"] * 7, *row] for k, *row in clean.itertuples()]
    return pd.DataFrame([parts, *rows], columns=names)


def google_forms(clean):
    table = clean.set_axis(["Rate your pain [Now]", *QUESTIONS[1:]], axis=1)
    return table.assign(Timestamp="2026/03/01 9:00:00 AM GMT").iloc[:, [3, 0, 1, 2]]


EXPORTS = {  # each with the name of its response
    "Qualtrics.csv": (qualtrics, "Q1"),
    "Qualtrics, by question.csv": (qualtrics, QUESTIONS[0]),
    "Qualtrics.xlsx": (lambda t: qualtrics(t, with_ids=False), "Q1"),
    "SurveyMonkey.csv": (surveymonkey, "Rate your pain - Now"),
    "SurveyMonkey.XLSX": (surveymonkey, "Now"),
    "Google Forms.csv": (google_forms, "Rate your pain [Now]"),
    "Google Forms.xlsx": (google_forms, "Rate your pain [Now]"),
}


def assert_is_the_clean_study(table, response, clean, levels=PAIN, ward="Day care"):
    _, dose, place = QUESTIONS
    study = prepare(table, response, levels=levels, numbers={dose: (0, 10)}, categories={place: ward})
    assert (len(study.data), study.rows_read, study.labels[study.numbers[0]]) == (150, 150, dose)
    found = study.fit(study.formula, Cumulative()).params.to_numpy()[2:]
    assert found == pytest.approx(by_statsmodels(clean), abs=1e-5)


@pytest.mark.parametrize("name", EXPORTS)
def test_a_surveys_export_gives_the_clean_result(name, clean, tmp_path):
    (make, response), path = EXPORTS[name], tmp_path / name
    if path.suffix == ".csv":
        make(clean).to_csv(path, index=False)
    else:
        make(clean).to_excel(path, index=False, engine="openpyxl")
    assert_is_the_clean_study(read_file(path), response, clean)
    assert overview(read_file(path))["different values"].iloc[-1] == 2


@pytest.mark.parametrize("name", ["Qualtrics.csv", "SurveyMonkey.csv"])
def test_an_export_may_have_a_title_and_an_empty_column(name, clean, tmp_path):
    make, response = EXPORTS[name]
    text = "Pain study\n\n" + csv(pd.concat([make(clean), pd.DataFrame(columns=[""])], axis=1))
    assert_is_the_clean_study(read_file(saved(tmp_path, text)), response, clean)


def test_the_learner_may_still_drop_the_headings_of_an_export(clean, tmp_path):
    table = read_file(saved(tmp_path, csv(qualtrics(clean)).replace("?\nChoose", "? Choose")))
    assert_is_the_clean_study(table.drop([2, 3]), "Q1", clean)
    assert_is_the_clean_study(table.drop([2, 3]).reset_index(drop=True), "Q1", clean)


def test_a_stata_file_is_read_by_its_labels_or_its_codes(clean, tmp_path):
    table = clean.set_axis(["pain", "dose", "ward"], axis=1).astype({"dose": "float32", "ward": "category"})
    titles = dict(zip(table, QUESTIONS, strict=True))
    table.to_stata(tmp_path / "a.dta", write_index=False, variable_labels=titles)
    assert_is_the_clean_study(read_file(tmp_path / "a.dta"), "pain", clean)
    coded = read_file(tmp_path / "a.dta", codes=True)
    assert_is_the_clean_study(coded, "pain", clean, dict(enumerate(PAIN)), {0: "day", 1: "ward"})


def test_the_learner_chooses_among_several_sheets(clean, tmp_path):
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        clean.head(9).to_excel(book, sheet_name="Pilot")
        google_forms(clean).to_excel(book, sheet_name="Study", startrow=2, startcol=1, index=False)
    with pytest.raises(ValueError, match=r"sheet=.*'Pilot', 'Study'"):
        read_file(tmp_path / "a.xlsx")
    assert_is_the_clean_study(read_file(tmp_path / "a.xlsx", sheet="Study"), "Rate your pain [Now]", clean)


@pytest.mark.parametrize(
    ("name", "advice"),
    [
        ("a.sav", "pip install pyreadstat"),
        ("a.csv.zip", "Unpack"),
        ("a.xls", "as .xlsx"),
        ("a.xlsx", "as .xlsx"),
    ],
)
def test_a_file_that_cannot_be_read_gets_advice_that_suits_it(name, advice, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyreadstat", None)
    (tmp_path / name).write_bytes(b"")
    with pytest.raises(ValueError, match=advice):
        read_file(tmp_path / name)


@pytest.mark.parametrize("code", [999, 99, 88, -1, -9])
def test_a_number_with_no_range_stops_at_a_code_unless_that_is_called_real(clean, tmp_path, code):
    """Copies of the capstone from 0.2.0 give no ranges."""
    path, dose = saved(tmp_path, changed(clean, "Dose (mg/kg)", code)), "Dose (mg/kg)"
    with pytest.raises(ValueError, match=f"holds '{code}' .first on line 6"):
        slopes(path, numbers=[dose])
    with pytest.warns(UserWarning, match="smallest and largest"):
        without = slopes(path, numbers=[dose], missing=[code])
    assert without == pytest.approx(by_statsmodels(clean.drop(4)), abs=1e-4)
    with pytest.warns(UserWarning, match=f"largest values .* {code}[,.]"):
        slopes(path, numbers=[dose], missing={dose: []})


@pytest.mark.parametrize("part", ["counts", "sampling_weights", "cluster"])
def test_a_code_for_every_column_spares_counts_weights_and_clusters(part):
    table = pd.DataFrame({"y": [1, 2, 9, 1, 2, 1], "x": [1, 2, 3, 4, 8, 5], "n": [8, 9, 3, 4, 5, "NA"]})
    with pytest.warns(UserWarning, match="'n', 8, 9 was kept"):
        study = prepare(table, "y", levels=[1, 2], numbers={"x": (1, 5)}, missing=[8, 9, "NA"], **{part: "n"})
    assert study.data["n"].astype(int).tolist() == [8, 9, 4]


def test_codes_for_one_column_add_to_those_for_every_column():
    table = pd.DataFrame({"y": [1, 2, "NA", 1, 2], "age": [30, 9, 40, 999, "NA"]})
    missing = {"every column": ["NA"], "Age": [999]}
    study = prepare(table, "y", levels=[1, 2], numbers={"age": (0, 110)}, missing=missing)
    assert study.data["age"].tolist() == [30, 9]


def run_capstone(path, settings, structure, formula=None):
    """The learner's notebook, with the changes that it tells them to make."""
    cells = [c.source for c in nbformat.read(COURSE / "capstone.ipynb", 4).cells if c.cell_type == "code"]
    code = "\n".join(cells).replace("read_file(EXAMPLE)", "read_file(path)")
    code = re.sub(r"prepare\(\n.*?\n\)", "prepare(table, **settings)", code, flags=re.S)
    names = {"path": path, "settings": settings, "chosen": structure}
    code = re.sub(r"labels = study.labels \| \{.*?\}", "labels = study.labels", code, flags=re.S)
    code = code.replace("final = study.fit(study.formula", f"final = study.fit({formula!r} or study.formula")
    # The options are put back afterwards, as the notebook sets them.
    with chdir(path.parent), pd.option_context("display.max_colwidth", 50, "display.max_rows", 60):
        exec(code.replace("structure = Cumulative()", "structure = chosen"), names)
    plt.close("all")
    return names


STUDIES = {
    "unranked": ("employment", "work ~ children + husband_income", Baseline(), {}),
    "counts": ("miners", "severity ~ years", Adjacent(), {"counts": "count"}),
    "stages": ("recidivism", "arrested ~ aid + age", Continuation(), {}),
    "clusters": ("aggression", "answer ~ blame + anger", Cumulative(), {"cluster": "person"}),
    "weights": ("tumours", "grade ~ receptors + size", Cumulative(), {"sampling_weights": "age"}),
}


@pytest.mark.parametrize(
    "kind", [kind if kind == "unranked" else pytest.param(kind, marks=pytest.mark.slow) for kind in STUDIES]
)
def test_the_notebook_runs_on_each_kind_of_study(kind, tmp_path):
    name, formula, structure, design = STUDIES[kind]
    data = getattr(datasets, f"load_{name}")()
    response, *predictors = re.split(" [~+] ", formula)
    groups = {each: data[each].cat.categories[0] for each in predictors if data[each].dtype == "category"}
    numbers = {each: (0, 200) for each in predictors if each not in groups}
    levels = list(data[response].cat.categories)
    settings = {"response": response, "levels": levels, "numbers": numbers, "categories": groups, **design}
    titled = data.rename(columns=lambda column: column.replace("_", " ").title())
    names = run_capstone(saved(tmp_path, csv(titled, sep=";", decimal=",")), settings, structure)

    weights = {"weights": design.get("counts"), "sampling_weights": design.get("sampling_weights")}
    direct = PolyLogit.from_formula(formula, data, structure, **weights).fit(cluster=design.get("cluster"))
    labels = dict(zip(data, titled, strict=True))
    assert names["results"].equals(
        direct.table(towards="higher" if structure.ordered else None, labels=labels)
    )
    focus, found = names["focus"], names["probabilities"]["probability"]
    value = found.index[-1][0]
    people = data.get(design.get("counts") or design.get("sampling_weights"))
    by_hand = np.average(direct.predict(data.assign(**{focus: value})), axis=0, weights=people)
    assert found.loc[value].tolist() == pytest.approx(by_hand)
    assert f"{100 * by_hand[0]:.1f} (" in (tmp_path / "capstone-results/probabilities.html").read_text(
        "utf-8"
    )
    assert len(list((tmp_path / "capstone-results").iterdir())) == 5


@pytest.mark.slow
@pytest.mark.parametrize("formula", ["rating ~ cr(age, df=4) + vote", "rating ~ vote * age"])
def test_the_notebooks_remedies_give_a_table_of_comparisons(formula, tmp_path):
    levels = ["negative", "neutral", "positive"]
    settings = {"response": "rating", "levels": levels, "numbers": {"age": (18, 98)}, "categories": ["vote"]}
    results = run_capstone(saved(tmp_path, EXAMPLE.read_bytes()), settings, Cumulative(), formula)["results"]
    assert not results.index.str.contains(r"cr\(|\[T\.").any()


def test_a_predictor_is_found_by_either_of_its_names():
    study = prepare(read_file(EXAMPLE), "national", levels=[1, 2, 3, 4, 5], numbers={"age": (18, 98)})
    assert study.predictor(" Age").name == study.predictor("age").name == "age"
    with pytest.raises(ValueError, match=r"not a predictor.*one of 'age'"):
        study.predictor("gender")


def test_the_capstone_reaches_the_learners_copy(tmp_path):
    update_copy(tmp_path)
    assert (tmp_path / "capstone.ipynb").read_bytes() == (COURSE / "capstone.ipynb").read_bytes()
