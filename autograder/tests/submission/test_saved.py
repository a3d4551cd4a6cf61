"""A saved answer counts for as long as the notebook says what the student had run."""

import base64
import json
import os
import random
import re
import subprocess
import sys
import zlib

import nbformat
import pytest
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_output

from logitcourse.assignment import find_assignment
from logitcourse.authoring.build import source_notebook, student_notebook
from logitcourse.checking.plain import show
from logitcourse.classroom.flags import Flag
from logitcourse.classroom.simulation import Kernel, run_all
from logitcourse.notebooks.cells import ID_CELL, named, role, without_markers
from logitcourse.recording.advice import FAULTS
from logitcourse.recording.contents import contents, grown
from logitcourse.recording.lineage import MOST_CALLED_FOR
from logitcourse.recording.records import PREFIX, unpack, words_in
from logitcourse.recording.statements import split
from logitcourse.submission.findings import CannotGrade, Doubt
from polylogit import Baseline, PolyLogit
from polylogit.datasets import load_contraception

ALL = {"double", "pair", "total"}
SLOW_AND_UNUSED = "import sys; sys.modules['rfc3987_syntax'] = None; "


def sitting(work):
    """A student with a helper cell, who has run all but the last cell. `do(*names)` runs those."""
    work.add("setup-1", "factor = 2\ndef scaled(v):\n    return factor * v")
    work.cells[work.cells.index(work["setup-1"]) + 1].id = "helper"
    work.write("double", "half = x\ndouble = scaled(half)")
    work["ready"].id = "last"
    kernel = Kernel()
    kernel.run(*work.cells[:-1])
    return lambda *names: kernel.run(*(work[name] for name in names))


def replace(work, name, old, new):
    assert old in work[name].source
    work.write(name, work[name].source.replace(old, new))


def keep_only(kind):
    def keep(work, do):
        for output in (output for cell in work.cells for output in cell.get("outputs", [])):
            output.data = {kind: output.data[kind].splitlines(keepends=True)}

    return keep


def scratch(below, source, run):
    def added(work, do):
        work.add(below, source)
        cell = work.cells[work.cells.index(work[below]) + 1]
        if run:
            do(cell.id, "double", "double-test", "pair", "pair-test", "total", "total-test")
        if run == "and delete":
            work.cells.remove(cell)

    return added


def try_and_undo(work, do):
    good = work["double"].source
    work.write("double", "half = 1\ndouble = half + 1")
    do("double", "double-test")
    work.write("double", good)


def answer_below_its_test(work, do):
    work.write("pair", "pair = ...")
    work.add("why", "pair = [x, y]")
    do("pair", work.cells[work.cells.index(work["why"]) + 1].id, "pair-test")


def merge_and_run(work, do):
    code = [cell for cell in work.cells if cell.cell_type == "code"]
    code[0].source = "\n".join(cell.source for cell in code)
    work.delete(*(cell.id for cell in code[1:]))
    run_all(work.notebook)


def build_on_the_same_cell(work, do):
    work.write("double", "double = scaled(half)")
    do("double", "double-test")


def change_a_given_and_take_it_back(work, do):
    good = work["total"].source
    for source in (f"y *= 2\n{good}", good):
        work.write("total", source)
        do("total", "total-test")


def share_the_kernel(work, do):
    """Another notebook draws its numbers in this kernel, just before the second set-up."""
    work.cells.append(new_code_cell('draw = homework.Draw("essay", STUDENT_ID)', id="other"))
    do("other", "setup-2", "total", "total-test", "double", "double-test")
    assert "has run another assignment" in said(work.cells.pop())


def helper_below(work, do):
    work.cells.append(work.cells.pop(work.cells.index(work["helper"])))


def answer(name, *versions):
    """The student types each version in turn, and runs it twice."""

    def typed(work, do):
        for source in versions:
            work.write(name, source)
            do(name, name, f"{name}-test")

    return typed


def rework_a_loop(work, do):
    loop = "parts = []\nfor _ in range({}):\n    parts.append(x)\ndouble = sum(parts)"
    answer("double", loop.format(3), loop.format(2))(work, do)


def fill_in_a_given(work, do):
    work.write("helper", work["helper"].source + "\nboth = np.zeros(2)")
    do("helper")
    answer("pair", *(f"both[:] = x, y\npair = {each}" for each in ("-both", "both.tolist()")))(work, do)


def go_back_to_a_name_used_again(work, do):
    answer("total", "half = y\ntotal = x + half")(work, do)
    answer("pair", "pair = [half, y]")(work, do)


def clobber_and_renew(work, do):
    replace(work, "double", "scaled(half)", "scaled(half)\nx = 0")
    do("double", "setup-1", "pair", "pair-test", "total", "total-test")


CURRENT = {
    "nothing": lambda work, do: None,
    "only plain text is kept": keep_only("text/plain"),
    "only HTML is kept": keep_only("text/html"),
    "metadata lost": lambda work, do: work.strip(),
    "a comment": lambda work, do: replace(work, "double", "half = x", "# first\nhalf = x  # all of it\n"),
    "a docstring": lambda work, do: replace(work, "helper", "    return", '    "Twice."\n    return'),
    "layout": lambda work, do: replace(work, "pair", "[x, y]", "\n    [x,y,]\n"),
    "a print added": lambda work, do: replace(work, "total", "x + y", "x + y\nprint(total)"),
    "imports tidied": lambda work, do: replace(work, "setup-1", "numpy as np", "math, numpy as np"),
    "id in capitals": lambda work, do: replace(work, "student-id", "ab12", " AB12"),
    "scratch, not run": scratch("helper", "z = np.log(x)\nx.hex()\nsyntax error", run=False),
    "scratch, run": scratch("helper", "z = 1 / 0", run=True),
    "answer cell deleted": lambda work, do: work.delete("pair"),
    "set-up and id deleted": lambda work, do: work.delete("student-id", "setup-1", "setup-2"),
    "cells duplicated": lambda work, do: work.cells.extend(nbformat.from_dict(work.cells)),
    "cells reversed": lambda work, do: work.cells.reverse(),
    "cells merged": merge_and_run,
    "rerun unchanged": lambda work, do: do("setup-1", "helper", "double", "total"),
    "tried, undone and rerun": lambda work, do: (try_and_undo(work, do), do("double", "double-test")),
    "answer below its test": answer_below_its_test,
    "name reused later": lambda work, do: (replace(work, "total", "total", "pair = 0\ntotal"), do("total")),
    "answer corrected without its test": lambda work, do: (
        answer("total", "total = x - y")(work, do),
        edit("total", "x - y", "x + y", "total")(work, do),
    ),
    "test outputs cleared": lambda work, do: [work[f"{name}-test"].outputs.clear() for name in ALL],
    "only the last cell's output left": lambda work, do: (
        [cell.get("outputs", []).clear() for cell in work.cells],
        do("last"),
    ),
    "a crash below it, in a line that changes something else": answer(
        "total", "seen = []\ntotal = x + y\nseen.append(z)"
    ),
    "half an import": lambda work, do: (
        work.write("helper", work["helper"].source + "\nfrom math import fsum, fsumm"),
        do("helper"),
        answer("total", "total = fsum([x, y])")(work, do),
        do("double"),
    ),
    "scratch that fills its own dict, not run": scratch("helper", 'tmp = {}; tmp["a"] = x', run=False),
    "scratch that fills a copy, not run": scratch("pair-test", "tmp = pair.copy()\ntmp[0] = 1", run=False),
    "scratch that loops over an answer, not run": scratch(
        "pair-test", "rows = []\nfor each in pair:\n    rows.append(each)", run=False
    ),
    "scratch that sets an option, not run": scratch("helper", "np.option = 1", run=False),
    "scratch that stops before it changes anything": scratch("setup-2", "print(z)\nx[0] = 1", run=True),
    "scratch that changes nothing of theirs, run": scratch("helper", "z = [x]\nz.append(1)", run=True),
    "scratch, run and deleted": scratch("helper", "z = [x]\nz[0] = 1", run="and delete"),
    "helper below the answer": helper_below,
    "a loop above, edited and run": rework_a_loop,
    "a given filled in, and its cell run again": fill_in_a_given,
    "a stub filled in part by part": answer(
        "pair", "pair = {'x': ...}\npair['x'] = x\npair = [pair['x'], y]"
    ),
    "both branches, run twice": answer("total", "if x > y:\n    total = x + y\nelse:\n    total = y + x"),
}


@pytest.mark.parametrize("name", CURRENT)
def test_what_leaves_saved_answers_current(findings, work, name):
    CURRENT[name](work, sitting(work))
    found = findings(work.notebook)
    assert (found.answers, found.pending, found.doubts) == (work.right, {}, [])


def edit(name, old, new, *rerun):
    return lambda work, do: (replace(work, name, old, new), do(*rerun))


STALE = {
    "answer edited": (edit("total", "x + y", "x - y"), {"total"}),
    "test rerun without its answer": (edit("total", "x + y", "x - y", "total-test"), {"total"}),
    "answer broken": (edit("total", "x + y", "x +"), {"total"}),
    "an error above left the old value": (
        edit("total", "total = x + y", "z\ntotal = y + x", "total", "total-test"),
        {"total"},
    ),
    "scratch, failed": (scratch("helper", "factor = undefined", run=True), {"double"}),
    "scratch, deleted": (scratch("helper", "factor = 1 + 1", run="and delete"), {"double"}),
    "helper deleted": (lambda work, do: work.delete("helper"), {"double"}),
    "a name used again below, and then above": (go_back_to_a_name_used_again, {"pair"}),
    "a cell used twice": (build_on_the_same_cell, {"double"}),
    "set-up clobbered and renewed": (clobber_and_renew, {"pair", "total"}),
    "line added": (edit("pair", "y])", "y])\npair[0] = 1"), {"pair"}),
    "line removed": (edit("double", "half = x\n", ""), {"double"}),
    "function edited": (edit("helper", "factor * v", "factor + v"), {"double"}),
    "what the function reads edited": (edit("helper", "= 2", "= 3"), {"double"}),
    "helper rerun without the answer": (edit("helper", "= 2", "= 3", "helper", "double-test"), {"double"}),
    "helper overridden": (scratch("helper", "factor = 3", run=False), {"double"}),
    "tried and undone": (try_and_undo, {"double"}),
    "set-up edited and run": (
        edit("setup-2", "900", "9", "setup-2", "pair", "pair-test", "total", "total-test"),
        {"pair", "total"},
    ),
    "a given changed by a line since removed": (change_a_given_and_take_it_back, {"total"}),
    "two assignments in one kernel": (share_the_kernel, {"total"}),
    "output cleared": (
        lambda work, do: [work[name].outputs.clear() for name in ("pair", "pair-test")],
        {"pair"},
    ),
}


@pytest.mark.parametrize("stripped", [False, True], ids=["", "no metadata"])
@pytest.mark.parametrize("name", STALE)
def test_what_makes_only_some_answers_stale(findings, work, name, stripped):
    change, stale = STALE[name]
    change(work, sitting(work))
    if stripped:
        work.strip()
    found = findings(work.notebook)
    assert set(found.pending) == stale
    assert found.answers == {name: work.right[name] for name in ALL - stale}


CHANGES = {
    "a function": "def bump(v):\n    v[0] += 1\nbump(base)",
    "a function that reads it": "def bump():\n    base[0] += 1\nbump()",
    "a global": "def bump():\n    global base\n    base = base + 1\nbump()",
    "a second name": "other = base\nother[0] += 1",
    "a view": "view = np.asarray(base)[:1]\nview *= 2",
    "a holder": "held = {'it': base}\nheld['it'][0] += 1",
    "numpy": "np.add(base, 1, out=base)",
    "itself": "base = base + 1",
    "a branch": "if x > 0:\n    base = base + 1",
}


@pytest.mark.parametrize("history", ["once", "twice", "never", "and deleted", "before its helper"])
@pytest.mark.parametrize("way", CHANGES)
def test_a_value_changed_in_any_way_is_current_only_if_a_fresh_run_agrees(findings, work, way, history):
    work.add("setup-2", CHANGES[way])
    work.add("setup-2", "base = np.array([x, y])")
    helper, change = work.cells[work.cells.index(work["setup-2"]) + 1 :][:2]
    work.write("pair", "pair = list(base)")
    runs = {
        "twice": [helper, change, change],
        "never": [helper],
        "before its helper": [helper, change, helper],
    }
    k = work.cells.index(helper)
    Kernel().run(*work.cells[:k], *runs.get(history, [helper, change]), *work.cells[k + 2 :])
    if history == "and deleted":
        work.cells.remove(change)
    found = findings(work.notebook)
    assert ("pair" in found.pending) == (history != "once") and "double" not in found.pending


VERSIONS = {
    "helper": [
        "factor = 2\nbase = np.ones(2)\ndef scaled(v):\n    return factor * v",
        "factor = 3\nbase = np.ones(2)\ndef scaled(v):\n    base[0] += 1\n    return factor * v",
        "factor = 2\nbase = np.zeros(2)\nscaled = lambda v: factor * v\nchance = np.random.default_rng(0)",
    ],
    "double": [
        "half = x\ndouble = scaled(half)",
        "double = factor + x + base[0]",
        "double = undefined",
        "other = base\nother += 1\ndouble = other.sum()",
        "if x < 0:\n    factor = 5\ndouble = factor",
        "base[1] = 7\ndouble = x",
        "double = ...",
    ],
    "pair": [
        "pair = [x, y]",
        "pair = []\nfor v in (double, y):\n    pair.append(v)",
        "pair = base",
        "factor *= 2\npair = [factor, scaled(y)]",
        "pair = [x, y]\nsame = pair\nsame[0] = base[1]",
        "pair = [x y]",
    ],
    "total": ["total = x + y", "total = sum(pair)", "total = base.sum()", "total = chance.random()"],
}


@pytest.mark.parametrize("seed", range(int(os.environ.get("GENERATED_SITTINGS", 40))))
def test_after_any_edits_and_runs_a_current_answer_is_what_the_notebook_gives(findings, work, seed):
    chance, do = random.Random(seed), sitting(work)
    for _ in range(10):
        name = chance.choice(list(VERSIONS))
        work.write(name, chance.choice(VERSIONS[name]))
        do(*(cell.id for cell in work.cells[3:] if chance.random() < 0.7))
    handed_in = nbformat.from_dict(work.notebook)
    saved, afresh = findings(handed_in), findings(run_all(work.notebook))
    records = [unpack(word) for cell in handed_in.cells if "outputs" in cell for word in words_in(said(cell))]
    for name, value in saved.answers.items():
        assert value is None or any((each.question, each.answer) == (name, value) for each in records)
        if "chance" not in work[name].source and name in afresh.answers and not saved.doubts:
            assert value == afresh.answers[name] or saved.evidence[name].may_need_another_order
    assert not afresh.pending or any("Error" in said(work[name]) for name in VERSIONS)


@pytest.mark.parametrize(
    "name", ["a1-structures", "a2-regression", "a3-trinomial", "a4-project", "a5-analysis"]
)
def test_a_student_who_never_restarts_has_current_answers(findings, name):
    """They run it blank, try each answer, look at things, correct the answer, and go back over a few."""
    source = source_notebook(find_assignment(name).notebook_path)
    released, notebook, kernel = student_notebook(source), student_notebook(source), Kernel()
    named(notebook, ID_CELL).source = 'STUDENT_ID = "ab12"'
    kernel.run(*notebook.cells)
    pairs = [(cell, named(notebook, f"{cell.id}-test")) for cell in notebook.cells if role(cell) == "answer"]
    for cell, test in [*pairs, *pairs[1::4]]:
        model = without_markers(named(source, cell.id).source)
        for attempt in (f"{model}\n{cell.id} = [{cell.id}]\n{cell.id}.append(undefined)", model):
            cell.source = attempt
            kernel.run(cell, new_code_cell(f"print({cell.id})"), test)
    kernel.run(notebook.cells[-1])
    found = findings(notebook, handout=released)
    assert (found.pending, found.failures, found.doubts) == ({}, {}, [])
    assert tone(notebook.cells[-1]) == (
        "note" if name in ("a4-project", "a5-analysis") else "correct"
    )  # it has written answers


def test_looking_at_data_or_a_fit_changes_nothing():
    data = load_contraception()
    data["squared"] = data["age"] ** 2
    fit = PolyLogit.from_formula("method ~ age", data, Baseline("none")).fit()
    variables = {"data": data, "fit": fit, "table": fit.coef, "methods": data["method"]}
    before = contents(variables)
    for code in [
        "data.describe(), data.head(), data.to_numpy(), data.T, data.dropna(), repr(data)",
        "data.groupby('method', observed=True)['age'].mean(), data[data['age'] > 30], data.query('age > 30')",
        "methods.value_counts(), methods.cat.codes, table.loc['age'], table.to_numpy(), table.stack()",
        "fit.summary(), fit.predict(data), fit.conf_int(), fit.pvalues, fit.llnull",
    ]:
        eval(code, dict(variables))
        assert grown(before, contents(variables)) == set(variables), code


def test_a_fit_changed_through_its_table_makes_an_answer_stale(findings, work):
    model = "p.PolyLogit([0, 1, 1, 2, 0, 2], np.arange(6.0), p.Cumulative())"
    work.add("setup-2", "slopes = fit.params\nslopes.iloc[0] = 1")
    work.add("setup-2", f"import polylogit as p\nfit = {model}.fit()")
    work.write("total", "total = fit.params.iloc[0]")
    assert findings(run_all(work.notebook)).answers["total"] == 1
    del work.cells[work.cells.index(work["setup-2"]) + 2]
    assert set(findings(work.notebook).pending) == {"total"}


def test_functions_that_call_for_too_much_are_not_followed(findings, work):
    chain = "".join(f"f{k + 1} = lambda: f{k}()\n" for k in range(MOST_CALLED_FOR + 1))
    work.write("total", f"f0 = lambda: x + y\n{chain}total = f{MOST_CALLED_FOR + 1}()")
    assert set(findings(run_all(work.notebook)).pending) == ALL


@pytest.mark.parametrize("tests_are_run", [True, False])
@pytest.mark.parametrize(
    ("code", "error"),
    [
        ("double = 2 * z", "NameError"),
        ("double = 2 x", "SyntaxError"),
        ("half = np.log(x, 1, 1)\ndouble = 2 * half", "TypeError"),
        ("def twice(v)\n    return 2 * v\ndouble = twice(x)", "SyntaxError"),
    ],
)
def test_an_answer_whose_own_code_fails_needs_no_run(findings, work, code, error, tests_are_run):
    work.write("double", code)
    Kernel().run(*(cell for cell in work.cells if tests_are_run or role(cell) not in ("test", "aid")))
    found = findings(work.notebook)
    assert (set(found.answers), found.pending, found.doubts) == ({"pair", "total"}, {}, [])
    assert found.failures["double"].startswith(error)


@pytest.mark.parametrize(
    "change",
    [
        edit("total", "total", "print(z)\ntotal", "total", "total-test"),
        edit("total", "total = x", "import absent\ntotal = absent.x", "total", "total-test"),
        edit("total", "x + y", "x + y\ntotal = z", "total", "total-test"),
        edit("total", "total", "y = None\ntotal", "total", "total-test"),
        lambda work, do: (answer("total", "total = z")(work, do), work.add("setup-2", "z = x + y")),
        lambda work, do: (answer("total", "total = z")(work, do), work.add("why", "z = x + y")),
        lambda work, do: (answer("total", "total = e")(work, do), work.add("setup-2", "from math import *")),
        lambda work, do: Kernel().run(work["total"], work["total-test"]),
    ],
    ids=[
        "another line",
        "a package",
        "a second attempt",
        "a spoilt set-up",
        "mended",
        "mended below",
        "imported",
        "no set-up",
    ],
)
def test_an_error_that_a_run_might_get_past_is_never_a_zero(findings, work, change):
    change(work, sitting(work))
    assert set(findings(work.notebook).pending) == {"total"}


def scratch_then_delete(work, do):
    """The rerun takes an earlier `half`."""
    work.add("pair-test", "half = y")
    cell = work.cells[work.cells.index(work["pair-test"]) + 1]
    work.write("total", "total = x + half")
    do(cell.id, "total", "total-test")
    work.cells.remove(cell)


def below_its_test(name, source, *rerun):
    def added(work, do):
        work.add(f"{name}-test", source)
        do(work.cells[work.cells.index(work[f"{name}-test"]) + 1].id, *rerun)

    return added


def wrong_then(source, *rerun):
    return lambda work, do: (
        answer("total", "total = -x - y")(work, do),
        below_its_test("total", source, *rerun)(work, do),
    )


RIGHT_WORK_IN_DOUBT = {
    "a scratch cell deleted": (scratch_then_delete, "saved-more"),
    "a helper deleted": (lambda work, do: work.delete("helper"), "now-fails"),
    "a stray character": (edit("total", "x + y", "x + y]"), "now-fails"),
    "a stray character, run": (edit("total", "x + y", "x + yy", "total"), "now-fails"),
    "a stray digit": (edit("total", "x + y", "x + y * 2"), "saved-more"),
    "the dots put back": (edit("total", "x + y", "...", "total"), "saved-more"),
    "the right one lower down": (wrong_then("total = x + y"), "two-values"),
    "the right one lower down, and tested": (wrong_then("total = x + y", "total-test"), "two-values"),
    "the sign turned below the test": (wrong_then("total = -total"), "two-values"),
    "a wrong one lower down": (below_its_test("pair", "pair[0] = 1"), "two-values"),
}


@pytest.mark.parametrize("name", RIGHT_WORK_IN_DOUBT)
def test_no_value_that_earns_other_marks_is_dropped_in_silence(run, work, name):
    change, code = RIGHT_WORK_IN_DOUBT[name]
    change(work, sitting(work))
    found = run(work)
    (doubt,) = found.doubts
    assert code != "now-fails" or found.answers == work.right
    assert doubt.code == code and show(work.right[doubt.facts["question"]]) in str(Flag.of(doubt))


@pytest.mark.parametrize(
    "change",
    [
        lambda work, do: (answer("total", "total = 1")(work, do), replace(work, "total", "1", "2")),
        lambda work, do: (answer("total", "total = 1")(work, do), replace(work, "total", "1", "x + y")),
        wrong_then("total = 3"),
        below_its_test("total", "total = round(total, 6)"),
        edit("total", "x + y", "x - y", "total"),
    ],
    ids=["both wrong", "the code is better", "two wrong", "two right", "taken back"],
)
def test_another_value_that_changes_nothing_needs_no_look(run, work, change):
    change(work, sitting(work))
    assert run(work).doubts == []


@pytest.mark.parametrize(("code", "other"), [("totl = x + y", "totl"), ("Total = x + y", "Total")])
def test_a_misspelt_name_costs_only_its_answer_and_is_named(findings, work, code, other):
    work.write("total", code)
    found = findings(run_all(work.notebook))
    assert (set(found.answers), found.pending, found.doubts) == ({"double", "pair"}, {}, [])
    assert all(f"`{other}`" in words for words in (found.failures["total"], said(work["ready"])))


def test_a_student_who_runs_only_the_answers_sees_and_saves_each(findings, work):
    Kernel().run(*(cell for cell in work.cells if role(cell) not in ("test", "aid")))
    found = findings(work.notebook)
    assert (found.answers, found.to_run, found.doubts) == (work.right, [], [])
    assert all(show(work.right[name]) in said(work[name]) for name in ALL)
    assert not any("form" in work[f"{name}-test"].source for name in ALL)


LEARNER = "class Model:\n    size = 1\n    def fit(self, v):\n        vars(self).update(v=v)"


@pytest.mark.parametrize("is_run", [True, False])
@pytest.mark.parametrize(
    "code",
    [
        f"{LEARNER}\nm = Model()\nm.fit(x - y)\ntotal = m.v",
        "_o = np.zeros(1)\n_o[0] = x - y\ntotal = _o[0]",
        "_o = np.zeros(1)\nsame = _o\nsame[0] = x - y\ntotal = _o[0]",
    ],
)
def test_a_correction_to_a_line_that_changes_an_object_is_seen(findings, work, code, is_run):
    do = sitting(work)
    answer("total", code)(work, do)
    edit("total", "x - y", "x + y", *["total"] * is_run)(work, do)
    found = findings(work.notebook)
    assert (found.answers.get("total"), found.doubts) == (work.right["total"] if is_run else None, [])


@pytest.mark.parametrize("is_mended", [False, True])
def test_an_answer_finished_below_a_line_that_crashed_is_run(findings, work, is_mended):
    work.write("pair", "pair = np.array([0, y])\nprint(z)\npair[0] = x")
    run_all(work.notebook)
    replace(work, "pair", "print(z)", "" if is_mended else "print(z)")
    assert set(findings(work.notebook).pending) == {"pair"}


def test_a_saved_answer_stands_where_the_grader_would_fail(run, work):
    do = sitting(work)
    work.write("double", f"double = 2 * x * len(open({__file__!r}).read(1))")
    do("double", "double-test")
    replace(work, "total", "x + y", "y + x")  # so that the notebook is run
    found = run(work)
    assert len(found.repairs) == 1 and found.repairs[0].startswith("total")
    assert (found.answers, found.doubts) == (work.right, [])


def test_a_new_answer_below_the_test_that_was_not_saved_needs_a_look(findings, work):
    sitting(work)
    work.add("total-test", "total = -1")
    found = findings(work.notebook)
    assert found.answers == work.right and (found.to_run, found.codes) == (["total"], ["one-unsaved"])


@pytest.mark.parametrize(
    "rerun",
    [[], ["student-id", "setup-1"], ["student-id", "setup-1", "total", "total-test"]],
)
def test_answers_saved_under_another_id_are_flagged(findings, work, rerun):
    do = sitting(work)
    replace(work, "student-id", "ab12", "cd34")
    do(*rerun)
    found = findings(work.notebook)
    assert set(found.pending) == ALL  # even `total`, whose y is still the old id's
    assert found.doubts == [Doubt("saved-under", {"id": "cd34", "other": "ab12"})]


def test_a_number_copied_from_the_screen_keeps_its_old_id(findings, work):
    do = sitting(work)
    work.write("double", f"double = {work.right['double']}")
    do("double", "double-test")
    replace(work, "student-id", "ab12", "cd34")
    do(*(cell.id for cell in work.cells))
    assert findings(work.notebook).codes == ["typed-under"]
    assert "id has changed from ab12 to cd34" in said(work["setup-1"])
    assert "`double`: It was worked out for the id ab12" in said(work["last"])
    edit("double", "= ", "= \t", "double", "last")(work, do)  # any edit says that it still holds
    assert tone(work["last"]) == "note"


def test_an_answer_without_numbers_need_not_be_run_again_under_a_new_id(findings, work):
    work.write("student-id", 'STUDENT_ID = "ab21"')
    do = sitting(work)
    answer("pair", "pair = 'b'")(work, do)
    edit("student-id", "ab21", "ab12", "student-id", "setup-1", "helper", "double", "setup-2", "total")(
        work, do
    )
    found = findings(work.notebook)
    assert (found.answers, found.doubts) == (work.right | {"pair": "b"}, [])


def test_another_edition_is_not_scored(findings, work):
    replace(work, "setup-1", '"quiz"', '"quiz practice"')
    for _ in range(2):
        with pytest.raises(CannotGrade, match="the practice edition"):
            findings(work.notebook)
        run_all(work.notebook)
        work["setup-1"].source = work["setup-1"].source.replace(" practice", "")  # its records still tell


def tone(cell):
    return re.search(r'class="logitcourse-(\w+)', cell.outputs[-1].data["text/html"])[1]


def said(cell):
    shown = [each.get("data", {}).get("text/plain", "") for each in cell.outputs]
    return "\n".join([*shown, *(line for each in cell.outputs for line in each.get("traceback", []))])


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (edit("total", "y", "y"), ""),
        (edit("total", "x + y", "x - y", "total"), ""),
        (edit("total", "x + y", "...", "total", "total-test"), "`total`: It is blank"),
        (edit("total", "x + y", "'many'", "total"), "`total`: 'many' is text"),
        (edit("total", "x + y", "z", "total"), f"`total`: {FAULTS['failed']}"),
        (edit("helper", "= 2", "= 3", "helper"), f"`double`: {FAULTS['edited']}"),
        (change_a_given_and_take_it_back, f"`total`: {FAULTS['edited']}"),
        (go_back_to_a_name_used_again, "`pair`: It uses a value from the cell of a later question"),
        (answer("total", "y *= 2\ntotal = y"), f"`total`: {FAULTS['repeated']}"),
        (below_its_test("total", "total = -total"), "`total`: Two cells give it"),
    ],
)
def test_the_last_cell_names_what_to_mend_and_lists_the_rest(findings, work, change, words):
    do = sitting(work)
    change(work, do)
    do("last")
    assert words in said(work["last"]) and tone(work["last"]) == ("incorrect" if words else "note")
    listed = dict(re.findall(r"^`(\w+)` = (.*)", said(work["last"]), re.MULTILINE))
    graded = findings(work.notebook).answers
    assert listed == {name: show(graded[name]) for name in ALL if f"`{name}`" not in words}


def test_after_a_restart_nothing_is_called_blank_and_an_answer_without_numbers_counts(findings, work):
    sitting(work)
    work.write("total", "total = 7")
    Kernel().run(work["total"], work["total-test"], work["last"])
    assert "`double`, `pair`: No cell has set" in said(work["last"]) and "is blank" not in said(work["last"])
    found = findings(work.notebook)
    assert (found.answers, found.pending, found.doubts) == (work.right | {"total": 7}, {}, [])


def test_run_all_goes_past_an_unquoted_id_a_bare_letter_and_an_answer_that_fails(findings, work):
    work.write("student-id", "STUDENT_ID = ab12")
    work.write("double", "double = 2 * z")
    work.write("pair", "pair = c")
    work.add("double-test", "a scratch cell )")
    for name in ("double", "pair", "pair-test"):  # as in an editor that stops at any error
        del work[name].metadata["tags"]
    work["ready"].id = "last"
    NotebookClient(work.notebook, kernel_name="python3").execute()  # like JupyterLab, it heeds the tags
    assert "Your id was read as ab12" in said(work["setup-1"])
    assert "double is not saved. Its code stopped with an error" in said(work["double-test"])
    assert 'put it in quotes: `"c"`' in said(work["pair"])
    assert "NameError" not in said(work["double-test"])
    assert "NameError" in said(work["double"]) and "2 of 3" in said(work["last"])
    work.strip()
    found = findings(work.notebook)
    assert (found.answers, set(found.failures)) == ({"total": work.right["total"]}, {"double", "pair"})


def test_the_last_cell_sees_an_edit_to_a_helper_above_the_set_up(work):
    """That cell first ran before any code of ours, which so never learnt its id."""
    work.write("double", "double = scaled(x)")
    helper, last = "k = 1\nk = k + 1\ndef scaled(v):\n    return k * v", work["ready"].source
    again = [helper, last, helper.replace("k * v", "k + v"), last, work["double"].source, last]
    after = [new_code_cell(source) for source in again]
    notebook = nbformat.v4.new_notebook(cells=[new_code_cell(helper), *work.cells, *after])
    NotebookClient(notebook, kernel_name="python3").execute()
    assert [tone(cell) for cell in after[1::2]] == ["note", "incorrect", "note"]
    assert f"`double`: {FAULTS['replaced']}" in said(after[3])


def test_in_a_real_kernel(findings, work):
    """A student fumbles the id, works, breaks an answer, mends it, and then changes the id."""
    work.write("double", "%time double = 2 * x")
    test, last = work["total-test"].source, work["ready"].source
    fumbles = ['STUDENT_ID = ""', work["setup-1"].source, "STUDENT_ID = 12ab", "2 * x"]
    afterwards = [
        "\nz = 1\ntotal = 1 / 0",
        test,
        work["total"].source,
        test,
        last,
        'STUDENT_ID = "cd34"',
        last,
        "choice = c",
    ]
    before, after = ([new_code_cell(source) for source in each] for each in (fumbles, afterwards))
    notebook = nbformat.v4.new_notebook(cells=[*before, *work.cells, *after])
    NotebookClient(notebook, allow_errors=True, kernel_name="python3").execute()

    assert [line[:26] for line in before[1].outputs[-1].traceback] == ["Your student id is missing"]
    assert said(before[2]).startswith("Your id was read as 12ab") and "Error" not in said(before[2])
    assert "The set-up has not run" in said(before[3])
    assert "stopped with an error" in said(after[1])
    assert tone(after[4]) == "note"
    assert "id has changed from ab12 to cd34" in said(after[5])
    assert "Not ready" in said(after[6]) and "`double`, `pair`, `total`: It was worked out" in said(after[6])
    assert 'put it in quotes: `"c"`' in said(after[7])
    found = findings(work.notebook)
    assert (found.answers, found.pending) == (work.right, {})


def test_a_statements_key_is_the_same_under_every_python():
    code = "def f(a, *, b=1.5):\n    return [f'{a:.2f} {k!r}' for k in (b, 'é', 10**30)]\n"
    assert [each.key for each in split(code + "x = f(1)[0:2]")] == ["d364cc7014", "08f3da88bc"]


def test_reading_saved_answers_needs_no_nbgrader_and_no_sandbox():
    code = "import sys, logitcourse.submission.saved, logitcourse.submission.reading; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", SLOW_AND_UNUSED + code], text=True).split()
    assert not {"nbgrader", "logitcourse.sandbox.kernels"} & set(loaded)


def packed(content):
    return base64.b64encode(zlib.compress(content)).decode()


SOUND = {"question": "q", "answer": 1.0, "assignment": "a", "student_id": "s", "lineage": ""}
SOUND |= {"used": [], "effects": {}}
DAMAGE = [{"answer": float("nan")}, {"answer": {"labels": 1}}, {"used": [1]}, {"student_id": 7}, {"more": 1}]
DAMAGE += [{"effects": []}, {"effects": {"a": [[]]}}, {"error": 1}]


def test_a_record_is_read_as_bounded_plain_data(findings, work):
    assert unpack(packed(json.dumps(SOUND).encode())).answer == 1
    payloads = [b"[" * 10**5, b" " * 10**7, b"7", *(json.dumps(SOUND | each).encode() for each in DAMAGE)]
    words = ["A", "AAAA", *map(packed, payloads)]
    assert [unpack(word) for word in words] == [None] * len(words)
    work["pair-test"].outputs = [new_output("display_data", {"text/plain": PREFIX + word}) for word in words]
    assert set(findings(work.notebook).pending) == ALL


PROMPT = "**Question 4.** Say why the sum is the largest.\n\nOne sentence is enough."
REWORDINGS = [
    "**Question 4.** Say why the sum is the greatest.\n\nOne sentence is enough.",
    "**Question 4.** Say why the sum is the largest.",
    "**Question 4.** Explain your finding, briefly.",
    f"{PROMPT}\n\nGive no formula.",
    "Why does adding them give more than either?",
]


@pytest.mark.parametrize(
    ("answer", "lost"),
    [
        *(
            (answer, lost)
            for answer in ("Both are positive.", "YOUR ANSWER HERE")
            for lost in ("", "the ids")
        ),
        ("Both are positive.", "the earlier handout"),
    ],
)
@pytest.mark.parametrize("theirs_is_newer", [False, True])
@pytest.mark.parametrize("wording", REWORDINGS)
def test_no_wording_of_a_question_ends_up_in_its_answer(
    findings, released, work, wording, theirs_is_newer, lost, answer
):
    other = nbformat.from_dict(released)
    for notebook in [other, *[work.notebook] * theirs_is_newer]:
        *_, prompt, _, ending = (cell for cell in notebook.cells if cell.cell_type == "markdown")
        prompt.source, ending.source = wording, "That is all for this quiz."
    handout, earlier = (released, other) if theirs_is_newer else (other, released)
    work.write("why", answer)
    if lost == "the ids":
        work.strip()
    found = findings(work.notebook, handout=handout, earlier=[earlier] * (lost != "the earlier handout"))
    assert found.written == {"why": answer.replace("YOUR ANSWER HERE", "")}


def test_an_answer_typed_under_a_question_survives_its_rewording(findings, released, work):
    work.cells[work.cells.index(work["why"]) - 1].source += "\n\nBoth are positive."
    work.write("why", "YOUR ANSWER HERE")
    for wording in REWORDINGS:
        handout = nbformat.from_dict(released)
        next(cell for cell in handout.cells if cell.source == PROMPT).source = wording
        found = findings(work.notebook, handout=handout, earlier=[released])
        assert found.written == {"why": "Both are positive."}


@pytest.mark.parametrize(
    "code", ['"""Both are positive."""', 'why = "Both are positive."', 'print(f"{B} are positive.")']
)
@pytest.mark.parametrize("in_its_cell", [False, True])
def test_an_essay_in_a_code_cell_is_offered_for_marking(findings, work, code, in_its_cell):
    work.write("why", "YOUR ANSWER HERE")
    work.add("total-test", "B = 'Both'")
    work.add("why", code)
    if in_its_cell:
        work.delete("why")
    assert "Both are positive." in findings(run_all(work.notebook)).written["why"]
