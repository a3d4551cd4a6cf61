"""What an assignment's own cells call, in the student's kernel.

Each cell that gives or changes an answer saves it in the notebook, and `logitcourse grade` judges what was
saved. The kernel knows only an answer's form. In plain nbgrader, a test cell's hidden line judges it.
"""

import os
from pathlib import Path
from typing import Any

from IPython import get_ipython
from IPython.display import display

from logitcourse.checking.forms import Form, complaint
from logitcourse.checking.plain import Plain, to_plain
from logitcourse.crashes.showing import explain_errors, handlers
from logitcourse.notebooks.cells import unpack_forms
from logitcourse.notebooks.display import panel
from logitcourse.randomising.draw import Numbers, normal_id
from logitcourse.recording.session import HOW_TO_TYPE_THE_ID, Session
from logitcourse.recording.typed_numbers import FILE_NAME, TypedNumbers

session = Session(lambda bundle: display(bundle, raw=True))
_recorded: dict[str, object] = {}
_judged: dict[str, Plain] = {}  # each answer as it was at its test cell, for those that follow from it


class MissingId(ValueError):
    """Shown in a notebook as its message alone, since the lines that led to it are not the student's."""

    def _render_traceback_(self) -> list[str]:
        return [str(self)]


class Draw(Numbers):
    """The numbers of one student for one assignment."""

    def __init__(self, assignment: str, student_id: object) -> None:
        if not normal_id(student_id):
            raise MissingId(f"Your student id is missing. {HOW_TO_TYPE_THE_ID}")
        super().__init__(f"{assignment}\n{normal_id(student_id)}")
        session.draw(assignment, str(student_id).strip())
        if isinstance(student_id, list | tuple | set):
            advice = "For group work, give only the id of the member who will hand it in."
            session.display(panel("incorrect", "STUDENT_ID takes one id", advice))


def expect_answers(packed: str) -> None:
    """Learn what the notebook asks. From now on, each answer is saved as soon as a cell gives it."""
    forms = unpack_forms(packed)
    session.forms.clear()
    session.forms.update({name: form for name, form in forms.items() if form is not None})
    session.written = [name for name, form in forms.items() if form is None]


def record(question: str, answer: object, form: Form | None = None) -> None:
    """Hand in an answer, and say whether the grader can read it. This cannot tell whether it is right.

    A handout from before 0.3.0 gives the `form` here, and does not call `expect_answers`.
    """
    _recorded[question] = answer
    session.test(question, form)
    # nbgrader's Validate button reports success unless a test cell raises.
    known = session.forms[question] if os.environ.get("NBGRADER_EXECUTION") == "validate" else None
    if known is not None and (unreadable := complaint(to_plain(answer), known)):
        raise AssertionError(f"{question}: {unreadable}")


def ready(questions: list[str]) -> None:
    """Say whether the notebook is ready to hand in, what is left to mend, and what will be graded."""
    session.to_report = questions


def judge(assignment: str, question: str) -> float:
    """The points for a recorded answer. nbgrader takes a test cell's final value as its score."""
    from logitcourse.assignment import NO_ID, key_in_reach

    found = key_in_reach(assignment)
    if found is None:
        complaint = "This edition can be judged only below a course's folder, with its notebook in source/."
        if os.environ.get("NBGRADER_EXECUTION"):
            raise FileNotFoundError(complaint)
        print(complaint)
        return 0.0
    _judged[question] = to_plain(_recorded.get(question))
    marked = found.mark(session.student_id or NO_ID, _judged)[question]
    print(marked.verdict.message)
    return float(marked.score)


class _Follower:
    """Tells the session what the kernel runs, and lets it see each error first."""

    def __init__(self, shell: Any) -> None:
        self._shell = shell
        self._explained: BaseException | None = None
        session.typed = TypedNumbers(Path.cwd() / FILE_NAME)
        *earlier, running = shell.history_manager.input_hist_raw
        for source in earlier:  # these ran before this module was imported
            session.history.begin(source, None, shell.user_ns)
            session.end_cell(shell.user_ns)
        session.history.unwatched = len(earlier)
        session.history.begin(running, self._cell_id(), shell.user_ns)
        shell.events.register("pre_run_cell", self._before_cell)
        shell.events.register("post_run_cell", self._after_cell)
        handlers.append(self._deal_with)
        explain_errors()

    def _before_cell(self, info: Any) -> None:
        session.history.begin(info.raw_cell or "", self._cell_id(), self._shell.user_ns)

    def _cell_id(self) -> str | None:
        """JupyterLab and VS Code send it under one name, and Colab under another."""
        sent = getattr(self._shell, "parent_header", {}).get("metadata", {})
        return sent.get("cellId") or sent.get("colab", {}).get("cell_id")

    def _deal_with(self, error: Exception) -> bool:
        self._explained = error if session.explain(error) else None
        return self._explained is not None

    def _after_cell(self, result: Any) -> None:
        if result is None:
            return
        error = result.error_before_exec or result.error_in_exec
        session.end_cell(self._shell.user_ns, error)
        # The error has been shown. In a handout, Run All goes on in any editor, and saves the other answers.
        is_a_handout = session.forms and not os.environ.get("NBGRADER_EXECUTION")
        if isinstance(error, Exception) and session.drawn_for and (is_a_handout or error is self._explained):
            result.error_before_exec = result.error_in_exec = None


if get_ipython() and os.environ.get("NBGRADER_EXECUTION") != "autograde":  # there, nothing is saved
    _Follower(get_ipython())
