"""Students made up from a seed do an assignment in a real kernel, each with a few habits.

The true score is what the answers that a student meant earn in a tidy notebook, run by plain `exec`.
The rates of the habits are assumed. A quick run has every habit once. For more, with the figures:

    GENERATED_STUDENTS=1000 pytest -s -m slow autograder/tests/submission/test_generated_students.py
"""

import ast
import csv
import json
import multiprocessing
import os
import random
import re
import sys
from collections import Counter
from contextlib import closing

import pytest
from click.testing import CliRunner
from jupyter_client import BlockingKernelClient
from jupyter_client.connect import write_connection_file
from nbformat.v4 import new_code_cell, output_from_msg

from logitcourse.assignment import Assignment, built_in, read_notebook
from logitcourse.authoring.trial import answers_of
from logitcourse.checking.forms import complaint
from logitcourse.checking.plain import parts_of, to_plain
from logitcourse.classroom.store.folder import ClassFolder
from logitcourse.cli import main
from logitcourse.notebooks.cells import ID_CELL, answer_sources, named, role, with_id, without_markers
from logitcourse.recording.advice import FAULTS

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="its kernels are forked")

STUDENTS = int(os.environ.get("GENERATED_STUDENTS", 0))
FIRST_SEED = int(os.environ.get("GENERATED_SEED", 0))
# A kernel is forked with these loaded, which saves two seconds each time.
LOADED = ["ipykernel.kernelapp", "ipykernel.debugger", "logitcourse.recording.session", "polylogit.model"]
# How each editor tells the kernel which cell it runs.
EDITORS = {
    "jupyterlab": lambda cell: {"cellId": cell.id},
    "colab": lambda cell: {"colab": {"cell_id": cell.id}},
    "one with no ids": lambda cell: {},
}


class Kernel:
    def __init__(self, folder):
        context = multiprocessing.get_context("forkserver")
        context.set_forkserver_preload(LOADED)
        file, _ = write_connection_file(str(folder / "kernel.json"), transport="ipc", ip=str(folder / "k"))
        start = (
            f"import os; os.chdir({str(folder)!r}); os.dup2(os.open(os.devnull, os.O_RDWR), 1); "
            "from ipykernel.kernelapp import IPKernelApp; "
            f"IPKernelApp.launch_instance(['-f', {file!r}, '--HistoryManager.enabled=False'])"
        )
        self.process = context.Process(target=exec, args=(start, {}))
        self.process.start()
        self.client = BlockingKernelClient(connection_file=file)
        self.client.load_connection_file()
        self.client.start_channels(hb=False, stdin=False, control=False)
        self.client.iopub_channel.get_msg(timeout=120)  # so that no output is sent before we listen

    def run(self, cell, metadata):
        """Whether the cell ran without an error."""
        content = {"code": cell.source, "silent": False, "stop_on_error": False}
        request = self.client.session.msg("execute_request", content, metadata=metadata)
        self.client.shell_channel.send(request)
        cell.outputs = []
        while True:
            message = self.client.get_iopub_msg(timeout=120)
            if message["parent_header"].get("msg_id") != request["msg_id"]:
                continue
            if message["content"].get("execution_state") == "idle":
                return self.client.get_shell_msg(timeout=120)["content"]["status"] == "ok"
            if message["msg_type"] in ("stream", "display_data", "execute_result", "error"):
                cell.outputs.append(output_from_msg(message))

    def close(self):
        self.process.kill()
        self.process.join()
        self.client.stop_channels()


def as_typed(answer):
    labels, values = parts_of(answer) or (None, None)
    if values is None:
        return round(answer, 6) if isinstance(answer, float) else answer
    return dict(zip(labels, map(as_typed, values), strict=True)) if labels else list(map(as_typed, values))


class Student:
    """`meant` is the tidy notebook. A habit takes a question's name, and does that question."""

    def __init__(self, seed, folder, home, habits=None):
        self.random, self.id, self.home = random.Random(seed), f"s{seed:05}", home
        self.assignment = Assignment(folder.source, folder.key)
        self.questions = self.assignment.questions(self.id)
        self.notebook, self.meant = read_notebook(folder.released), read_notebook(folder.released)
        self.names = [cell.id for cell in self.notebook.cells if role(cell) == "answer"]
        for name, model in answer_sources(read_notebook(folder.source)).items():
            named(self.meant, name).source = re.sub(r"# Keep this line.*\n", "", without_markers(model))
            if name not in self.names:
                self[name].source = "Some words of my own."

        self.editor = self.random.choices(list(EDITORS), [6, 3, 1])[0]
        self.tests_run = self.random.choice([0, 0.5, 1, 1])
        self.ending = self.random.choices(["restart", "run all", "last cell", "none"], [4, 1, 3, 2])[0]
        self.habits = habits or [each for each, rate in RATES.items() if self.random.random() < rate]
        self.afterwards, self.kernel, self.typed_id = [], None, self.id
        self.has_two_values = False

    def __getitem__(self, name):
        return named(self.notebook, name)

    def code(self, name):
        return named(self.meant, name).source

    def wrong(self, name):
        """What a known mistake gives, typed in below the model answer's working."""
        _, value = self.random.choice(list(self.questions[name].problem.wrong_answers()))
        self.last_wrong = as_typed(to_plain(value))
        return f"{self.parts(name)[0]}\n{name} = {self.last_wrong!r}".strip()

    def parts(self, name):
        """The answer's working, and its last statement."""
        lines, last = self.code(name).split("\n"), ast.parse(self.code(name)).body[-1].lineno - 1
        return "\n".join(lines[:last]), "\n".join(lines[last:])

    def add(self, source, beside, below=True):
        cell = new_code_cell(source, id=f"mine-{self.random.getrandbits(32)}")
        self.notebook.cells.insert(self.notebook.cells.index(self[beside]) + below, cell)
        return cell

    def run(self, cell):
        return self.kernel.run(cell, EDITORS[self.editor](cell))

    def test(self, name):
        if self.random.random() < self.tests_run:
            self.run(self[f"{name}-test"])

    def answer(self, name, source=None):
        self[name].source = self.code(name) if source is None else source
        self.run(self[name])
        self.test(name)

    def restart(self):
        if self.kernel:
            self.kernel.close()
        self.kernel = Kernel(self.home)

    def run_all(self, until=None):
        """An editor clears the outputs, and stops at an error. Only JupyterLab heeds a tag to go on."""
        is_running = True
        for cell in self.notebook.cells[: until and self.notebook.cells.index(until)]:
            if cell.cell_type == "code":
                cell.outputs, may_fail = [], self.editor == "jupyterlab" and "tags" in cell.metadata
                is_running = is_running and (self.run(cell) or may_fail)

    def work(self):
        self.home.mkdir(parents=True)
        habit_at = dict(zip(self.random.sample(self.names, len(self.names)), self.habits, strict=False))
        self.habits = list(habit_at.values())
        if {mistypes_the_id, types_numbers_under_a_mistyped_id} & set(self.habits):
            self.typed_id = f"{self.id}x"
        self[ID_CELL].source = with_id(self[ID_CELL].source, self.typed_id)
        self.restart()
        try:
            if self.random.random() < 0.15:
                self.run_all()
            for cell in list(self.notebook.cells):
                if role(cell) in ("id", "setup"):
                    self.run(cell)
                elif role(cell) == "answer":
                    habit_at.get(cell.id, Student.answer)(self, cell.id)
            self.finish()
        finally:
            self.kernel.close()
        for change in self.afterwards:
            change()
        if self.editor == "colab":
            for cell in self.notebook.cells:
                cell.metadata = {"id": cell.pop("id")}
        (self.home.parent / "handed in" / self.id).mkdir(parents=True)
        (self.home.parent / "handed in" / self.id / "work.ipynb").write_text(json.dumps(self.notebook))

    def finish(self):
        if self.typed_id != self.id:
            self[ID_CELL].source = with_id(self[ID_CELL].source, self.id)
            self.ending = self.random.choice(["restart", "restart", "run all"])
        if self.ending == "restart":
            self.restart()
        if self.ending in ("restart", "run all"):
            self.run_all()
        elif self.ending == "last cell":
            self.run(self["ready"])
        shown = "".join(output.get("data", {}).get("text/html", "") for output in self["ready"].outputs)
        self.was_told_ready = self.ending != "none" and "logitcourse-incorrect" not in shown

    def true_score(self):
        answers = answers_of(self.assignment, self.meant, self.id, may_fail=True)
        return sum(mark.score for mark in self.assignment.mark(self.id, answers).values())


def meaning(source):
    """A habit of meaning something other than the model answer."""

    def habit(student, name):
        named(student.meant, name).source = source(student, name)
        student.answer(name)

    habit.__name__ = source.__name__
    return habit


@meaning
def makes_a_mistake(student, name):
    return student.wrong(name)


@meaning
def leaves_it_blank(student, name):
    return student[name].source


@meaning
def leaves_a_crash_in(student, name):
    return f"{student.parts(name)[0]}\n{name} = np.log(no_such_name)"


@meaning
def misspells_the_name(student, name):
    working, last = student.parts(name)
    return f"{working}\n{last.replace(name, name[:-1], 1)}"


def corrects_it(student, name):
    student.answer(name, student.wrong(name))
    student.answer(name)


def corrects_it_without_its_test(student, name):
    student.answer(name, student.wrong(name))
    student[name].source = student.code(name)
    student.run(student[name])


def mends_a_crash(student, name):
    student.answer(name, student.code(name) + student.random.choice([")", ".nothing", " + undefined"]))
    student.answer(name)


def runs_it_twice(student, name):
    student.answer(name)
    student.answer(name)


def answers_below_the_test(student, name):
    student.run(student.add(student.code(name), f"{name}-test"))
    student.test(name)


def answers_above_the_stub(student, name):
    student.run(student.add(student.code(name), name, below=False))
    student.test(name)


def corrects_a_helper(student, name):
    working, last = student.parts(name)
    helper = student.add(f"{working}\ndef keep(value):\n    return [value]", name, below=False)
    student.run(helper)
    student.answer(name, f"{last}\n{name} = keep({name})")
    helper.source = helper.source.replace("[value]", "value")
    student.run(helper)
    student.answer(name, student[name].source)


def times_it_and_misprints(student, name):
    top = student.random.choice(["%%time\n", "   \n", "\n\n", "%%time\n\n", "%%capture\n"])
    slip = student.random.choice([f"prnt({name})", f"sen.append({name})"])
    student.answer(name, f"{top}{student.code(name)}\n{slip}")


def half_fails_an_import(student, name):
    student.run(student.add("from copy import deepcopy, deeepcopy", name, below=False))
    student.answer(name, f"{student.code(name)}\n{name} = deepcopy({name})")


def looks_at_it(student, name):
    student.answer(name)
    look = student.random.choice(["print({})", "{}", "np.shape([0]), {}", "seen = []\nseen.append({})"])
    student.run(student.add(look.format(name), f"{name}-test"))


def leaves_a_crash_in_a_scratch_cell(student, name):
    crash = student.random.choice(["np.lgo(2)", "print(oops)\nmine = [1]\nmine[0] = 2", "what is this?)"])
    student.run(student.add(crash, name, below=False))
    student.answer(name)


def never_runs_a_scratch_cell(student, name):
    student.answer(name)
    scratch = ['tmp = {}; tmp["a"] = 1', "rows = []\nfor k in range(3):\n    rows.append(k)", "np.pi"]
    student.afterwards.append(lambda: student.add(student.random.choice(scratch), name, below=False))


def tidies_it_afterwards(student, name):
    student.answer(name)
    student.afterwards.append(lambda: student[name].update(source=f"# Done.\n{student.code(name)}\n"))


def takes_a_break(student, name):
    student.restart()
    student.run_all(until=student[name])
    student.answer(name)


def mistypes_the_id(student, name):
    student.answer(name)


# With each of the habits below, an answer was never saved as it now stands, or it has two values.


def clears_the_outputs(student, name):
    student.answer(name)
    student.afterwards.append(lambda: [cell.get("outputs", []).clear() for cell in student.notebook.cells])


def saves_before_the_last_run(student, name):
    student.answer(name, student.wrong(name))
    student.afterwards.append(lambda: student[name].update(source=student.code(name)))


def types_a_stray_character(student, name):
    student.answer(name)
    stray = student.random.choice("]q1")
    student.afterwards.append(lambda: student[name].update(source=student.code(name) + stray))


def deletes_a_scratch_cell(student, name):
    student.run(student.add(student.wrong(name).replace(f"{name} =", "kept =", 1), name, below=False))
    working, last = student.parts(name)
    scratch = student.add(f"{working}\n{last.replace(name, 'kept', 1)}", name, below=False)
    student.run(scratch)
    student.answer(name, f"{name} = kept")
    student.afterwards.append(lambda: student.notebook.cells.remove(scratch))


def leaves_a_wrong_try_above(student, name):
    student.answer(name, student.wrong(name))
    student.run(student.add(student.code(name), f"{name}-test"))
    # A try of the wrong shape is no rival: the second value counts, and the notebook is ready.
    form = student.questions[name].problem.detailed_form()
    student.has_two_values = not complaint(to_plain(student.last_wrong), form)


def misprints_above_the_answer(student, name):
    student.answer(name, f"prnt('Now for {name}')\n{student.code(name)}")


def types_numbers_under_a_mistyped_id(student, name):
    on_the_screen = student.assignment.questions(student.typed_id)[name].problem.right_answer()
    student.answer(name, f"{student.parts(name)[0]}\n{name} = {as_typed(to_plain(on_the_screen))!r}")
    if clears_the_outputs in student.habits:  # nothing is left to show that these are not their own numbers
        named(student.meant, name).source = student[name].source


HARMLESS = {
    **{makes_a_mistake: 0.6, corrects_it: 0.6, mends_a_crash: 0.4, looks_at_it: 0.5, runs_it_twice: 0.3},
    **{leaves_it_blank: 0.15, corrects_it_without_its_test: 0.2, tidies_it_afterwards: 0.2},
    **dict.fromkeys([answers_below_the_test, corrects_a_helper, never_runs_a_scratch_cell], 0.1),
    **dict.fromkeys([leaves_a_crash_in, leaves_a_crash_in_a_scratch_cell, misspells_the_name], 0.05),
    **dict.fromkeys([answers_above_the_stub, times_it_and_misprints, half_fails_an_import], 0.05),
    **dict.fromkeys([takes_a_break, mistypes_the_id], 0.05),
}
DOUBTFUL = {clears_the_outputs: 0.015, saves_before_the_last_run: 0.01, leaves_a_wrong_try_above: 0.005}
DOUBTFUL |= dict.fromkeys([types_a_stray_character, deletes_a_scratch_cell], 0.0025)
DOUBTFUL |= dict.fromkeys([misprints_above_the_answer, types_numbers_under_a_mistyped_id], 0.0025)
TIMES_AS_OFTEN = float(os.environ.get("GENERATED_TROUBLE", 1))
RATES = {habit: rate * TIMES_AS_OFTEN for habit, rate in DOUBTFUL.items()} | HARMLESS


def logitcourse(*arguments):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output


def grade(folder, handed_in, *options):
    logitcourse("grade", folder.name, handed_in, "--class-dir", folder.root, "--regrade", *options)
    with folder.grades.open(encoding="utf-8-sig", newline="") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


def sitting(folder, editor, *cells):
    """Run these cells in a new kernel. Gives what the last of them says."""
    with closing(Kernel(folder)) as kernel:
        for cell in (cell for cell in cells if cell.cell_type == "code"):
            kernel.run(cell, EDITORS[editor](cell))
    return cells[-1].outputs[-1].data["text/plain"]


def test_numbers_typed_under_an_earlier_id_are_known_after_a_restart(findings, work, tmp_path_factory):
    folder = tmp_path_factory.mktemp("s")
    work.write("double", f"double = {work.right_for('ab21')['double']}")
    for typed in ("ab21", "ab12"):
        work.write(ID_CELL, f'STUDENT_ID = "{typed}"')
        said = sitting(folder, "jupyterlab", *work.cells)
    assert "`double`: It was worked out for the id ab21" in said
    assert findings(work.notebook).codes == ["typed-under"]
    work.write("double", f"double = {work.right['double']}")
    assert "Not ready" not in sitting(folder, "jupyterlab", *work.cells)


@pytest.mark.parametrize("editor", ["jupyterlab", "colab"])
def test_the_last_cell_knows_that_a_helper_was_edited(work, tmp_path_factory, editor):
    helper, edited = (new_code_cell(f"factor = {each}", id="helper") for each in (3, 2))
    work.cells.insert(work.cells.index(work["double"]), helper)
    work.write("double", "double = factor * x")
    said = sitting(tmp_path_factory.mktemp("s"), editor, *work.cells, edited, work["ready"])
    assert f"`double`: {FAULTS['edited']}" in said


@pytest.mark.slow
def test_no_grade_is_wrong_in_silence_and_no_flag_is_needless(tmp_path_factory, confinement):
    chosen = [None] * STUDENTS or [[habit] for habit in RATES]
    figures, faults = Counter(), []
    for k, name in enumerate(built_in()):
        home = tmp_path_factory.mktemp("s")  # a socket's path must be short
        logitcourse("release", name, "--class-dir", home / "class")
        folder, students = ClassFolder.at(home / "class", name), []
        for seed, habits in list(enumerate(chosen, FIRST_SEED))[k :: len(built_in())]:
            student = Student(seed, folder, home / str(seed), habits)
            student.work()
            is_misled = student.was_told_ready and (
                student.has_two_values or leaves_it_blank in student.habits
            )
            students.append((student.id, student.habits, student.true_score(), is_misled))
        for way, options in {"--no-run": ["--no-run"], "run": []}.items():
            rows = grade(folder, home / "handed in", *options)
            for student_id, habits, truth, is_misled in students:
                row, doubtful = rows[student_id], [each.__name__ for each in habits if each in DOUBTFUL]
                is_flagged = row["status"] == "attention"
                figures.update([f"{way}: students", *[f"{way}: flagged, {doubtful}"] * is_flagged])
                if not is_flagged and float(row["score"]) != pytest.approx(truth, abs=0.006):
                    faults.append((way, "wrong", name, student_id, [h.__name__ for h in habits], truth, row))
                elif is_flagged and not doubtful:
                    faults.append((way, "needless", name, student_id, [h.__name__ for h in habits], row))
                elif is_misled:
                    faults.append((way, "green", name, student_id, [h.__name__ for h in habits], row))
        print(home, *sorted(figures.items()), *faults, sep="\n", flush=True)
    assert faults == []
