"""A crash in a notebook: short, with its cause, and still an error."""

import nbformat
import pytest
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError

SETUP = """
import math, numpy as np, pandas as pd
from logitcourse import check
from polylogit import *
from polylogit.datasets import load_liver, load_births
p, liver = pd.Series({"A": 0.5, "B": 0.5}), load_liver()
model = PolyLogit.from_formula("stage ~ age", liver, Cumulative())
fit = model.fit()
def share(label):
    return p[label]
"""
# The cell, its kind of error, and words of its explanation.
CRASHES = {
    'x = p["b"]': ("KeyError", "'A', 'B'"),
    'd = {"low": 1}; x = d["Low"]': ("KeyError", "'low'"),
    'x = p["A", "B"]': ("KeyError", "in a list"),
    'x = liver.groupby("Stage")': ("KeyError", "`stage`"),
    'x = fit.coef["age"]': ("KeyError", ".loc[row]"),
    'x = fit.coef.loc["age", "first"]': ("KeyError", "no label 'first'"),
    "a = np.ones(2); x = a[2]": ("IndexError", "last position is 1"),
    "x = model.coef": ("AttributeError", "not been fitted"),
    "m = model.fit; x = m.coef": ("AttributeError", "`()` after `fit`"),
    "x = fit.parms": ("AttributeError", "`params`"),
    "x = [1, 2] / 3": ("TypeError", "np.array"),
    "x = 0.5 ^ 2": ("TypeError", "**"),
    'x = p("A")': ("TypeError", "square brackets"),
    "x = np.log[2]": ("TypeError", "round brackets"),
    "x = math.log(p)": ("TypeError", "np.log"),
    "x = np.log(0.4, 1.7)": ("TypeError", "in a list"),
    "x = 1 + ...": ("TypeError", "three dots"),
    "x = p > 0 and p < 1": ("ValueError", "&"),
    "a = np.ones(3); b = np.ones(4); x = a * b": ("ValueError", "`a` has 3 values; `b` has 4"),
    'x = PolyLogit.from_formula("grade ~ age", liver, Cumulative())': ("ValueError", "'stage'"),
    "x = births": ("NameError", "load_births()"),
    "x = smf.logit": ("NameError", "import statsmodels.formula.api as smf"),
    "x = (1 + 2": ("SyntaxError", "every bracket"),
}
OTHERS = ['share("<b>")', "%tb"]


def notebook_of(*codes):
    return nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code) for code in codes])


@pytest.fixture(scope="module")
def outputs(tmp_path_factory):
    notebook = notebook_of(SETUP, *CRASHES, *OTHERS)
    NotebookClient(notebook, allow_errors=True).execute(cwd=tmp_path_factory.mktemp("kernel"))
    return {cell.source: cell.outputs for cell in notebook.cells}


@pytest.mark.parametrize("code", CRASHES)
def test_a_crash_is_an_error_that_shows_the_line_and_the_cause(code, outputs):
    error, (kind, words) = outputs[code][0], CRASHES[code]
    text = "\n".join([*error.traceback, outputs[code][-1].data["text/plain"]])
    assert error.ename == kind and words in text
    assert len(text.splitlines()) <= 10
    assert code in text or kind == "SyntaxError"  # IPython colours that line


def test_the_full_traceback_is_folded_and_stays_text(outputs):
    error, fold = outputs['share("<b>")']
    assert "    return p[label]" in error.traceback
    html = fold.data["text/html"]
    assert "<details>" in html and "get_loc" in html and "<b>" not in html
    assert "get_loc" in "".join(outputs["%tb"][0].traceback)


def test_a_crash_still_stops_a_notebook(tmp_path):
    with pytest.raises(CellExecutionError, match="ZeroDivisionError"):
        NotebookClient(notebook_of("from logitcourse import check", "1 / 0")).execute(cwd=tmp_path)
