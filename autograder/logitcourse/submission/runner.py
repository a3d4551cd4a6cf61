"""Run a submission for the answers that it does not hold as current saved ones."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from nbformat import NotebookNode, from_dict

from logitcourse.cells import form_of, name_of, name_of_test, question_of, role
from logitcourse.checking.forms import Form, WrongForm, read
from logitcourse.checking.plain import Plain, is_blank, show
from logitcourse.recording.lineage import Lineage
from logitcourse.recording.statements import Statement, split
from logitcourse.sandbox.kernels import Kernels
from logitcourse.sandbox.limits import Limits
from logitcourse.sandbox.steps import Step
from logitcourse.sandbox.supervisor import Report, complete
from logitcourse.submission.findings import CannotGrade, Findings
from logitcourse.submission.saved import EDITED
from logitcourse.submission.template import Template

# Much of each library loads on first use, so the sandbox runs this once, before any student's code.
# The first fit of this size looks up numpy's threads in /proc, which a confined kernel cannot read.
WARM_UP = """
import numpy as np, pandas as pd, polylogit, logitcourse.homework
y = np.arange(3000) % 3
data = pd.DataFrame({"x": np.random.default_rng(0).random(3000), "g": ["a", "b"] * 1500, "y": y})
display(data.describe(), data["x"])
polylogit.PolyLogit.from_formula("y ~ x + g", data, polylogit.Cumulative()).fit().summary()
"""
# These happen on every machine. Any other error may come from a package, a version or a path of ours.
THEIR_OWN = re.compile(r"(Syntax|Indentation|Tab|Name|ZeroDivision|Recursion|NotImplemented)Error|SystemExit")
BLANK, UNREADABLE, READABLE = range(3)


class Planned(NamedTuple):
    step: Step
    cell: int
    statement: Statement = Statement("")


class Outcome(NamedTuple):
    """What one pass through the notebook gave for one question."""

    quality: int
    answer: Plain
    errors: list[tuple[Planned, Report]]  # in the code that the answer comes from, the likeliest cause first

    @property
    def may_mend(self) -> bool:
        """Whether the cells, run in another order, might give a readable answer."""
        raised = any(not report.stopped for _, report in self.errors[:1])
        return self.quality == UNREADABLE or (self.quality == BLANK and raised)


Done = list[tuple[Planned, Report]]


class Runner:
    """Runs submissions of one assignment, each in a fresh kernel."""

    def __init__(
        self,
        released: NotebookNode,
        hidden: list[Path] | None = None,
        confined: bool = True,
        limits: Limits = Limits(),  # noqa: B008
        files: Mapping[str, Path] | None = None,
    ) -> None:
        """`files` are put in each kernel's folder, under these names."""
        template = Template(released)
        self._forms = {name: form_of(released.cells[k + 1]) for name, k in template.questions.items()}
        self._limits = limits
        setups = [pieces for k, pieces in enumerate(template.pieces) if template.roles[k] == "setup"]
        imports = [piece.text for pieces in setups for piece in pieces if piece.imports]
        self._kernels = Kernels([*imports, WARM_UP], hidden or [], confined, limits, files or {})

    def close(self) -> None:
        self._kernels.close()

    def run(self, found: Findings) -> None:
        """Settle the pending answers. Those that were saved stay as they are."""
        notebook = found.notebook
        planned, stopped = _plan(notebook, list(found.pending)), dict[Planned, str]()
        done = self._take(planned, stopped)
        setups = [each for each in planned if each.step.kind == "setup"]
        if any(each in setups and report.error and not report.stopped for each, report in done):
            for _, report in self._take(setups, {}):  # does ours also fail without the student's code?
                if report.error:
                    raise CannotGrade(f"The assignment's own set-up failed here: {report.error}")
        outcomes = {name: _outcome(notebook, done, name, self._forms[name]) for name in found.pending}

        # Students run cells in any order. So what failed gets a second pass, with the set-up kept fresh.
        failed = [name for name, each in outcomes.items() if each.may_mend]
        if any(report.overdue for _, report in done):
            found.doubts.append(f"The notebook was stopped unfinished. {done[-1][1].error}")
        elif failed:
            afresh = [step for each in planned for step in _with_set_up(each, setups, notebook)]
            again = self._take(planned + afresh, stopped)[len(planned) :]
            for name in failed:
                if (second := _outcome(notebook, again, name, self._forms[name])).quality == READABLE:
                    outcomes[name] = second
                    found.repairs.append(f"{name} failed from top to bottom, and came in a second pass.")

        for name, outcome in outcomes.items():
            _enter(found, name, outcome)
        _add_outputs(notebook, done)

    def _take(self, planned: list[Planned], stopped: dict[Planned, str]) -> Done:
        """Take the steps in a fresh kernel. What is `stopped` once is not tried again."""
        stops = {k: stopped[each] for k, each in enumerate(planned) if each in stopped}
        reports = complete(self._kernels, [each.step for each in planned], stops, self._limits)
        stopped.update({planned[k]: why for k, why in stops.items()})
        return list(zip(planned, reports, strict=True))


def _plan(notebook: NotebookNode, questions: list[str]) -> list[Planned]:
    """Each statement is a step. An answer is taken at its test, and after every cell that names it."""
    planned: list[Planned] = []
    answered: set[str] = set()
    for k, cell in enumerate(notebook.cells):
        if cell.cell_type != "code" or role(cell) == "aid":
            continue
        statements = split(cell.source) if role(cell) != "test" else ()
        if role(cell) in ("id", "setup"):
            binds = frozenset(name for each in statements for name in each.binds)
            planned.append(Planned(Step("setup", cell.source), k, Statement("", sets=binds)))
            statements = ()
        for statement in statements:
            if not (statement.is_stub and statement.binds <= answered):  # left behind below the real answer
                step = Step("show" if statement is statements[-1] else "run", statement.text)
                planned.append(Planned(step, k, statement))
            answered |= set() if statement.is_stub else statement.binds
        planned.append(Planned(Step("end"), k))
        words = {question_of(name_of(cell)), *re.findall(r"\w+", cell.source)}
        planned += [Planned(Step("value", name), k) for name in questions if name in words]
    return planned


def _with_set_up(planned: Planned, setups: list[Planned], notebook: NotebookNode) -> list[Planned]:
    is_tested = planned.step.kind == "end" and role(notebook.cells[planned.cell]) == "test"
    return [planned, *(setup for setup in setups if is_tested and setup.cell < planned.cell)]


def _outcome(notebook: NotebookNode, done: Done, name: str, form: Form) -> Outcome:
    """The choice of a value never looks at the key, so giving several does not give several tries."""
    names = [name_of(cell) for cell in notebook.cells]
    own_cell, test = names.index(name), names.index(name_of_test(name))
    last = test
    for k, cell in enumerate(notebook.cells[test + 1 :], start=test + 1):
        if role(cell) != "own":
            break
        if cell.cell_type == "code" and any(name in each.assigns for each in split(cell.source)):
            last = k  # a new answer, right below the test. Further down, the name may have another use.
    quality, _, end, answer = max(
        (_quality(report.value, form), planned.cell <= last, k, report.value)
        for k, (planned, report) in enumerate(done)
        if planned.step[:2] == ("value", name)
    )
    sources = _sources(name, done[:end])

    def may_have_set_it(each: Planned) -> bool:
        runs_a_file = each.cell <= test and "%run" in each.step.text
        return own_cell <= each.cell <= test or name in each.step.text or runs_a_file

    errors = [
        (each, report)
        for k, (each, report) in enumerate(done)
        if report.error and (each.step.kind not in ("value", "end") or each.step.text == name)
        if k in sources or (quality == BLANK and may_have_set_it(each))
    ]
    errors.sort(key=lambda error: (not own_cell <= error[0].cell <= test, not error[1].stopped))
    return Outcome(quality, answer, errors)


def _sources(name: str, done: Done) -> set[int]:
    """The positions of the steps that the variable owes its value to."""
    lineage = Lineage[int]({})
    for k, (planned, report) in enumerate(done):
        each = planned.statement  # one that failed leaves the old values of its names in place
        lineage.follow(replace(each, reads=each.reads | each.sets) if report.error else each, k)
    return {step.run for step in lineage.origins[name].steps()} if name in lineage.origins else set()


def _quality(answer: Plain, form: Form) -> int:
    try:
        read(answer, form)
    except WrongForm:
        return BLANK if is_blank(answer) else UNREADABLE
    return READABLE


def _enter(found: Findings, name: str, outcome: Outcome) -> None:
    if found.pending.pop(name) == EDITED:
        found.repairs.append(f"{name} was graded on its code, which was edited after its answer was saved.")
    if outcome.quality != BLANK or not outcome.errors:
        found.answers[name] = outcome.answer
    elif name in found.rivals:
        found.answers[name] = found.rivals[name]
        found.doubts.append(f"{name} was graded as saved, but its code fails: {outcome.errors[0][1].error}")
        return
    else:
        found.failures[name] = outcome.errors[0][1].error
    for planned, report in outcome.errors:
        kind = report.error.partition(":")[0]
        saw_it = any(
            o.get("text", "").startswith(f"{kind}:") for o in found.notebook.cells[planned.cell].outputs
        )
        if not (report.stopped or saw_it or THEIR_OWN.fullmatch(kind)):
            doubt = f"The code for {name} failed here, but may have worked for the student: {report.error}"
            found.doubts.append(f"{doubt.rstrip('.')}.")
            return
    saved, rerun = show(found.rivals.get(name)), show(outcome.answer)  # rounded, as machines differ
    if name in found.rivals and saved != rerun:
        found.doubts.append(f"{name} was saved as {saved[:200]}, but graded as {rerun[:200]}, from a rerun.")


def _add_outputs(notebook: NotebookNode, done: Done) -> None:
    outputs: dict[int, list[NotebookNode]] = {planned.cell: [] for planned, _ in done}
    for planned, report in done:
        if report.stopped and planned.step.kind not in ("value", "end"):
            outputs[planned.cell].append(NotebookNode(output_type="stream", name="stderr", text=report.error))
        outputs[planned.cell] += from_dict(report.outputs)
    for k, shown in outputs.items():
        notebook.cells[k].outputs = shown
