"""The fits that an answer came from.

A fit often has no name, as in `model.fit().params`. So each `.fit(...)` in a notebook's own code is wrapped
in a call that notes its result and passes it on. Nothing of the learner's is ever run a second time.
"""

import ast
import inspect
import linecache
import sys
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, field
from functools import cached_property
from types import CodeType
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from IPython import get_ipython
from IPython.utils.capture import capture_output

from logitcourse.notebooks.running import new_variables
from logitcourse.recording.statements import Names, describe
from logitcourse.study.models.description import is_fit
from logitcourse.study.statements import Step

MAX_NOTES, MAX_ROWS = 40, 20_000  # a note keeps a fit's data in memory
MAX_CASES = 4  # in a table that describes whom to predict for


class Note(NamedTuple):
    run: CodeType  # IPython compiles a statement anew each time that it runs
    cell: str
    line: int
    value: Any


_notes: deque[Note] = deque(maxlen=MAX_NOTES)


class Noting(ast.NodeTransformer):
    """Passes the result of each `fit`, and the argument of `predict` or `contrast`, through a function."""

    def __init__(self, function: str) -> None:
        self.function = function

    def visit_Call(self, call: ast.Call) -> ast.expr:
        self.generic_visit(call)
        match call:
            case ast.Call(func=ast.Attribute(attr="fit")):
                return self._wrapped(call)
            case ast.Call(
                func=ast.Attribute(attr="predict" | "contrast"),
                args=[ast.Dict() | ast.Name() | ast.Call(), *_],
            ):
                call.args[0] = self._wrapped(call.args[0])
        return call

    def _wrapped(self, value: ast.expr) -> ast.expr:
        call = ast.Call(ast.parse(self.function, mode="eval").body, [], [])
        for node in ast.walk(call):
            ast.copy_location(node, value)
        call.args.append(value)
        return call


def note_fits() -> None:
    """From now on, in this notebook."""
    if shell := get_ipython():
        shell.ast_transformers.append(Noting(f"__import__({__name__!r}, fromlist=['note']).note"))


def note(value: Any) -> Any:
    frame = sys._getframe(1)
    while frame.f_code.co_flags & inspect.CO_NEWLOCALS and frame.f_back:  # out of any function, to the cell
        frame = frame.f_back
    with suppress(Exception):  # this runs within the learner's own line, which it must never break
        if (kept := _worth_keeping(value)) is not None:
            cell = "".join(linecache.getlines(frame.f_code.co_filename))
            _notes.append(Note(frame.f_code, cell.strip(), frame.f_lineno, kept))
    return value


def noted_in(step: Step) -> list[Any]:
    """What was noted when a statement of the learner's last ran."""
    lines = range(step.statement.lineno, (step.statement.end_lineno or 0) + 1)
    notes = [each for each in _notes if each.line in lines and each.cell == step.cell.strip()]
    return [each.value for each in notes if each.run is notes[-1].run]


def _worth_keeping(value: Any) -> Any:
    """A fit, or the values of each predictor in a few cases to predict for. None for anything else."""
    if is_fit(value):
        return value if getattr(value, "nobs", 0) <= MAX_ROWS else None
    if isinstance(value, dict | pd.DataFrame):
        return {name: np.ravel(value[name]).tolist() for name in value if np.size(value[name]) <= MAX_CASES}
    return None


@dataclass
class Origins:
    """What lies behind an answer. `attributes` are those that its code reads, such as "params"."""

    fits: list[Any] = field(default_factory=list)
    cases: list[dict[str, Any]] = field(default_factory=list)
    attributes: set[str] = field(default_factory=set)


def origins(
    past: list[Step], part: str | None, variables: Mapping[str, Any], noted: Callable[[Step], list[Any]]
) -> Origins:
    """Of an answer, or of one of its parts. `past` is the answer, then earlier code, latest first."""
    found, values, names, seen = Origins(), [], set[str](), set[str]()
    for step, code in _behind(past, part):
        values += (made := noted(step))
        if any(map(is_fit, made)):
            seen |= step.made
        names |= describe(code).needs
        found.attributes |= {node.attr for node in ast.walk(code) if isinstance(node, ast.Attribute)}
    # In a script nothing is noted, and a fit is found only by its name.
    values += [variables[name] for name in sorted(names - seen) if is_fit(variables.get(name))]
    found.fits = list({id(each): each for each in values if is_fit(each)}.values())
    found.cases = [each for each in values if isinstance(each, dict)]
    return found


def _behind(past: list[Step], part: str | None = None) -> Iterator[tuple[Step, ast.stmt]]:
    """Each step that the answer depends on, with its code. Of a dict, only this part's entry counts."""
    needed = Names()
    for step in past:
        if step is past[0] or step.made & needed:
            code = step.statement
            if isinstance(entries := getattr(code, "value", None), ast.Dict):
                for key, value in zip(entries.keys, entries.values, strict=True):
                    code = ast.Expr(value) if part and getattr(key, "value", None) == part else code
            needed = needed - step.made | describe(code).needs
            yield step, code


@dataclass
class Solution:
    """A notebook's code, with its solutions, down to the cell that gives `variable` its right value."""

    cells: list[str]
    variable: str
    given: dict[str, object] = field(default_factory=dict)

    @property
    def answer(self) -> Any:
        return self._run[0][self.variable]

    def origins(self, part: str | None) -> Origins:
        variables, noted = self._run
        return origins(self._past, part, variables, lambda step: noted.get(step, []))

    @cached_property
    def _past(self) -> list[Step]:
        cells = [*self.cells, self.variable]
        return [Step(statement, cell, 0) for cell in cells for statement in ast.parse(cell).body][::-1]

    @cached_property
    def _run(self) -> tuple[dict[str, Any], dict[Step, list[Any]]]:
        """The variables, and what each step noted. Only the steps behind the answer are run."""
        noted: dict[Step, list[Any]] = {}

        def keep(value: Any) -> Any:
            noted[step].append(_worth_keeping(value))
            return value

        variables = new_variables(_keep=keep, **self.given)
        for step, _ in reversed(list(_behind(self._past))):
            noted[step] = []
            code = Noting("_keep").visit(ast.Module([deepcopy(step.statement)], []))
            with capture_output():
                exec(compile(code, "<solution>", "exec"), variables)
        return variables, noted
