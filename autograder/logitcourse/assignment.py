"""An assignment: a notebook, NAME.md, and its key, keys/NAME.py.

The key defines `questions(given)`. `given` has an attribute for each variable of the notebook's set-up
cells, so a student's numbers are drawn in one place, which the student can read.
"""

import inspect
import re
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from importlib.util import decode_source
from pathlib import Path
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from logitcourse.checking.forms import Form, WrongForm, read_letter, read_parts, read_values
from logitcourse.checking.numeric import as_problem
from logitcourse.checking.plain import Plain
from logitcourse.checking.problem import Problem
from logitcourse.checking.verdict import Verdict
from logitcourse.files.paths import SOLUTIONS
from logitcourse.notebooks.cells import name_of, question_of, role, without_forms
from logitcourse.notebooks.running import new_variables, quietly_in, run_cell
from logitcourse.randomising import editions

if TYPE_CHECKING:
    from nbformat import NotebookNode

NO_ID = "no id"  # stands in wherever any student's numbers will do
OF_A_CLASS = "#class"  # ends the address of a class's edition
# Stands in a source's first model answer, which neither a handout nor nbgrader's feedback ever shows.
SEED_NOTE = "# Keep this line private. The seed of this edition is "


class Question:
    """One question of a key.

    Parameters
    ----------
    points : float
    problem : number, list, dict, Series, DataFrame or Problem, optional
        The right answer, or a problem that also knows its mistakes. With none, the answer is written
        prose, which a person marks.
    tolerance : float, optional
        How far from the right value an answer may be. By default that suits the value's size.
    follow_through : function, optional
        For an answer that builds on earlier ones. Its arguments are named after those questions, and get
        the student's own answers to them, in the form of the right ones. It returns the value or problem
        that then follows, or None if nothing does.
    part_marks : dict, optional
        The points for an answer that makes a named mistake, as in ``{"upside-down": 2}``.

    Examples
    --------
    >>> odds = Question(2, 0.25)
    >>> logit = Question(2, np.log(0.25), follow_through=lambda odds: np.log(odds))
    >>> logit.builds_on
    ['odds']
    """

    def __init__(
        self,
        points: float,
        problem: object = None,
        *,
        tolerance: float | None = None,
        follow_through: Callable[..., object] | None = None,
        part_marks: Mapping[str, float] | None = None,
    ) -> None:
        if isinstance(points, str) or not 0 <= points < float("inf"):
            raise ValueError(f"A Question starts with its points, a number from 0 up; got {points!r}.")
        self.points = points
        self.problem = None if problem is None else as_problem(problem, tolerance)
        self.tolerance = tolerance
        self.follow_through = follow_through
        self.builds_on = list(inspect.signature(follow_through).parameters) if follow_through else []
        self.part_marks = dict(part_marks or {})
        if points and not all(0 <= each <= points for each in self.part_marks.values()):
            raise ValueError(f"Part marks are from 0 to the question's {points} points; got {part_marks}.")

    def with_part_marks(self, verdict: Verdict) -> Verdict:
        """No answer earns less than it would without. A part of an answer gets its share of them."""
        if verdict or not (self.part_marks and self.points):
            return verdict
        if verdict.parts:
            credit = float(np.mean([self.with_part_marks(part).credit for _, part in verdict.parts]))
        else:
            credit = self.part_marks.get(verdict.mistake or verdict.suspected or "", 0) / self.points
        if credit <= verdict.credit:
            return verdict
        return replace(verdict, credit=credit, message=f"{verdict.message}\nThis mistake earns part marks.")

    def following(self, questions: Mapping[str, "Question"], answers: Mapping[str, Plain]) -> Problem | None:
        """The problem that a student's earlier answers pose, if there is still something to work out."""
        assert self.follow_through is not None
        problems = {name: questions[name].problem for name in self.builds_on}
        earlier = {name: _as_value(answers.get(name), each.form()) for name, each in problems.items() if each}
        with np.errstate(all="ignore"):
            posed = self.follow_through(**earlier)
            problem = None if posed is None else as_problem(posed, self.tolerance)
            # An earlier answer such as [1, 0, 0] would otherwise turn a row of zeros into a right answer.
            return None if problem is None or _all_zero(problem.right_answer()) else problem


@dataclass(frozen=True)
class Mark:
    """The verdict on one answer, and the points that its question is worth."""

    verdict: Verdict
    points: float

    @property
    def score(self) -> float:
        return self.points * self.verdict.credit


class Assignment:
    """`edition` matters only to a key with VARIANTS. A class's copy of a key has made its choices."""

    def __init__(self, notebook_path: Path, key_path: Path, edition: str = editions.FIRST) -> None:
        self.name = notebook_path.stem
        self.notebook_path = notebook_path.resolve()
        self.key_path = key_path.resolve()
        self.edition = edition

    def questions(self, student_id: str) -> dict[str, Question]:
        """The questions on this student's numbers, by the name of the answer's variable."""
        ask, chosen = self._key["questions"], self.chosen
        with quietly_in(self.notebook_path.parent):
            variables = new_variables(STUDENT_ID=student_id)
            for source in self.setup:
                run_setup(source, variables)
            questions = ask(SimpleNamespace(**variables | ({"edition": chosen} if chosen else {})))
        for name, asked in questions.items():
            if not isinstance(asked, Question):
                raise ValueError(f"The key's entry for {name} must be Question(points, answer).")
            if chosen and chosen.shuffle and asked.problem:
                asked.problem = editions.shuffled(asked.problem, chosen.shuffle, name)
        return questions

    def mark(self, student_id: str, answers: Mapping[str, Plain]) -> dict[str, Mark]:
        """Judge all of one student's computed answers. One that is missing was not attempted."""
        return mark(self.questions(student_id), answers)

    def cells(self) -> list["NotebookNode"]:
        """The notebook's cells, as this edition words them."""
        if self.notebook_path.suffix == ".ipynb":
            return read_notebook(self.notebook_path).cells
        # jupytext would load all of Jupyter's server, for two optional parts that only a server uses.
        for part in ("sync", "async") if "jupyter_server" not in sys.modules else ():
            sys.modules.setdefault(f"jupytext.{part}_contentsmanager", None)  # type: ignore[arg-type]
        import jupytext

        text = self.notebook_path.read_text(encoding="utf-8-sig").rstrip() + "\n"
        return jupytext.reads(editions.fill_in(text, self.chosen) if self.chosen else text, "md").cells

    @cached_property
    def chosen(self) -> SimpleNamespace | None:
        """The edition's choices; None for an assignment that has no editions."""
        return editions.as_attributes(self._key.get("EDITION"))

    @cached_property
    def key_text(self) -> str:
        """The key, as a class folder keeps it."""
        text = decode_source(self.key_path.read_bytes())
        if not self.variants:
            return text
        return editions.with_edition(text, editions.choose(self.variants, self.name, self.edition))

    @cached_property
    def variants(self) -> dict[str, list[Any]]:
        """The key's VARIANTS, if it has any."""
        text = decode_source(self.key_path.read_bytes())
        return self._run_key(text)["VARIANTS"] if re.search(r"^VARIANTS\b", text, re.MULTILINE) else {}

    @property
    def address(self) -> str:
        """What `key_in_reach` finds this assignment by. Students may see it, so it never holds the seed."""
        where = self.name if is_built_in(self.notebook_path) else str(self.notebook_path)
        return where + OF_A_CLASS if self.chosen and self.chosen.shuffle else where

    @cached_property
    def setup(self) -> list[str]:
        """The code that gives a student their numbers."""
        cells = [cell for cell in self.cells() if role(cell) == "setup" and not is_verify(cell)]
        return [without_forms(cell.source) for cell in cells]

    @cached_property
    def _key(self) -> dict[str, Any]:
        key = self._run_key(self.key_text)
        if "questions" not in key:
            raise ValueError(f"{self.key_path} must define a function, questions(given).")
        return key

    def _run_key(self, text: str) -> dict[str, Any]:
        names: dict[str, Any] = {"__name__": "key", "__file__": str(self.key_path)}
        with quietly_in(self.notebook_path.parent):
            exec(compile(text, self.key_path, "exec"), names)
        return names


def mark(questions: Mapping[str, Question], answers: Mapping[str, Plain]) -> dict[str, Mark]:
    """Each answer is judged by the key and then, if it lost points, by the student's own earlier answers."""
    problems = {name: asked.problem for name, asked in questions.items() if asked.problem}
    by_the_key = {name: problem.judge(answers.get(name)) for name, problem in problems.items()}
    marks: dict[str, Mark] = {}
    for name, verdict in by_the_key.items():
        asked = questions[name]
        if verdict.status == "incorrect" and asked.builds_on:
            try:
                posed = asked.following(questions, answers)
            except (WrongForm, ArithmeticError, ValueError):  # nothing follows from such an answer
                posed = None
            followed = posed.judge(answers[name]) if posed else verdict
            if followed.credit > verdict.credit:
                slips = [earlier for earlier in asked.builds_on if not by_the_key[earlier]]
                # An earlier answer that itself followed through rightly is not where the slip was.
                first = [each for each in slips if each not in marks or not marks[each].verdict]
                verdict = _followed_through(followed, name, first or slips)
        marks[name] = Mark(asked.with_part_marks(verdict), asked.points)
    return marks


def check_the_key(questions: Mapping[str, Question], source: "NotebookNode") -> None:
    """It must have the notebook's questions, with an answer to each computed one and to no written one."""
    asked = {
        question_of(name_of(cell)): role(cell) for cell in source.cells if role(cell) in ("test", "written")
    }
    keyed = {name: "test" if question.problem else "written" for name, question in questions.items()}
    if differing := sorted({name for name, _ in asked.items() ^ keyed.items()}):
        raise ValueError(
            f"The notebook and its key do not agree on what is asked, at {', '.join(differing)}."
        )
    for name, question in questions.items():
        if unknown := [earlier for earlier in question.builds_on if keyed.get(earlier) != "test"]:
            raise ValueError(
                f"The follow_through of {name} takes {unknown[0]}. Its arguments must be computed questions."
            )


def unanswerable(questions: Mapping[str, Question]) -> dict[str, str]:
    """The questions whose right answer cannot be computed, each with the error. Problems put that off."""
    errors = {}
    for name, asked in questions.items():
        try:
            if asked.problem:
                asked.problem.right_answer()
        except Exception as error:
            errors[name] = f"{type(error).__name__}: {error}"
    return errors


def _followed_through(followed: Verdict, name: str, slips: list[str]) -> Verdict:
    if not slips:  # the earlier answers were right, but rounded
        return replace(followed, message=f"{followed.message} It was judged on your own rounded values.")
    if slips == [name]:  # one part of the answer builds on another
        said = (
            f"{followed.message}\nA part that follows rightly from your own slip has been counted as right."
        )
        return replace(followed, message=said)
    where = f"The slip was earlier, in {editions.in_words(slips)}, and costs you points only there."
    if followed:
        return replace(followed, message=f"Your method is right, on your own earlier answer. {where}")
    return replace(followed, message=f"{where} Working from your own answer there: {followed.message}")


def _as_value(answer: Plain, form: Form) -> Any:
    """An answer as a key would write it: a float, Series, DataFrame, letter, or dict of those."""
    if isinstance(form, dict):
        parts = zip(form.items(), read_parts(answer, list(form)), strict=True)
        return {name: _as_value(part, part_form) for (name, part_form), part in parts}
    if isinstance(form, str):
        return read_letter(answer, form)
    numbers = read_values(answer, form)
    if not form:
        return float(numbers)
    return pd.Series(numbers, *form) if len(form) == 1 else pd.DataFrame(numbers, *form)


def _all_zero(value: Any) -> bool:
    if isinstance(value, dict):
        return all(map(_all_zero, value.values()))
    return not isinstance(value, str) and not np.asarray(value).any()


def read_notebook(path: Path) -> "NotebookNode":
    """One of the class's own. Checking it against nbformat's schema would take a tenth of a second."""
    import nbformat  # slow to import, and a key has no need of it

    return nbformat.v4.reads(path.read_text(encoding="utf-8-sig"))


def is_verify(cell: "NotebookNode") -> bool:
    """Whether the cell is the author's own check, which no student sees."""
    return "verify" in cell.metadata.get("tags", [])


def run_setup(source: str, variables: dict[str, Any]) -> None:
    try:
        run_cell(source, variables)
    except Exception as error:
        advice = ""
        if isinstance(error, NameError):
            advice = ' A cell that uses an answer must be tagged "verify", which keeps it from students.'
        elif isinstance(error, FileNotFoundError):
            advice = " A file travels if it is in the notebook's folder, and the notebook names it in quotes."
        first_line = source.strip().partition("\n")[0]
        raise ValueError(f"The set-up cell that starts `{first_line}` failed: {error!r}.{advice}") from error


def key_of(notebook_path: Path) -> Path:
    return notebook_path.parent / "keys" / f"{notebook_path.stem}.py"


def built_in() -> list[str]:
    return sorted(key.stem for key in (SOLUTIONS / "keys").glob("*.py"))


def is_built_in(notebook_path: Path) -> bool:
    return notebook_path.resolve().parent == SOLUTIONS


def find_assignment(name_or_path: str | Path, edition: str = editions.FIRST) -> Assignment:
    """One of the course's assignments by its name, or any other by the path of its .md file."""
    path = SOLUTIONS / f"{name_or_path}.md" if name_or_path in built_in() else Path(name_or_path).resolve()
    if not path.is_file():
        raise ValueError(
            f"There is no assignment {str(name_or_path)!r}. "
            f"Give one of {', '.join(built_in())}, or the path of your own assignment's .md file."
        )
    if not key_of(path).is_file():
        raise ValueError(f"{path.name} has no key: expected {key_of(path)}.")
    return Assignment(path, key_of(path), edition)


def key_in_reach(address: str) -> Assignment | None:
    """For a test cell in a plain nbgrader course, which runs it somewhere below the course's folder.

    The course's own copy of the key counts, if it has one. None if a class's edition cannot be told.
    """
    where = address.removesuffix(OF_A_CLASS)
    name = Path(where).name.removesuffix(".md")
    for root in Path.cwd().parents:
        source, key = root / "source" / name / f"{name}.ipynb", root / "keys" / f"{name}.py"
        if source.is_file() and key.is_file():
            return Assignment(source, key)
        if source.is_file() and (seed := re.search(rf"{SEED_NOTE}(\w+)", source.read_text(encoding="utf-8"))):
            return find_assignment(where, seed[1])
    return find_assignment(where) if where == address else None
