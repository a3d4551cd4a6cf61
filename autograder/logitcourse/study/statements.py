"""Finding the learner's call of `check`, and the statements before it that made its argument."""

import ast
import linecache
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from types import FrameType
from typing import Any

from IPython import get_ipython

from logitcourse.recording.statements import Names, describe

MAX_CELLS, MAX_STEPS = 150, 12
MAX_HISTORY, MAX_STEP = 100_000, 2_000  # characters


@dataclass(frozen=True, eq=False)
class Step:
    """A statement, with the text of its cell and how many cells back that is."""

    statement: ast.stmt
    cell: str
    age: int

    @cached_property
    def text(self) -> str:
        """As it was typed, but moved to the margin, and with no blank line."""
        typed = ast.get_source_segment(self.cell, self.statement) or ""
        return re.sub(rf"(\s*\n) {{0,{self.statement.col_offset}}}", "\n", typed)

    @cached_property
    def made(self) -> Names:
        return describe(self.statement).binds

    @cached_property
    def used(self) -> Names:
        return describe(self.statement).needs


def learners_work() -> tuple[list[Step], dict[str, Any]]:
    """The history and the variables of the first frame outside this package."""
    frame = sys._getframe()
    while frame.f_back and frame.f_globals.get("__name__", "").partition(".")[0] == "logitcourse":
        frame = frame.f_back
    return _history(frame), {**frame.f_globals, **frame.f_locals}


def _history(frame: FrameType) -> list[Step]:
    """The call's answer, then the statements before it, latest first. Empty if there is no source."""
    cell = "".join(linecache.getlines(frame.f_code.co_filename))
    _, line, _, column = list(frame.f_code.co_positions())[frame.f_lasti // 2]  # an instruction has 2 bytes
    tree, end = ast.parse(cell if len(cell) <= MAX_HISTORY else ""), (line, column)
    call = next((n for n in ast.walk(tree) if isinstance(n, ast.Call) and _end(n) == end), None)
    arguments = [*call.args, *(k.value for k in call.keywords if k.arg == "answer")] if call else []
    if not arguments:
        return []
    answer = " ".join((ast.get_source_segment(cell, arguments[-1]) or "").splitlines())
    steps = [Step(ast.parse(answer).body[0], answer, 0)]
    steps += [Step(statement, cell, 0) for statement in _before(tree, end)][::-1]
    room = MAX_HISTORY
    for age, earlier in enumerate(_earlier_cells(cell)[::-1][:MAX_CELLS], start=1):
        if (room := room - len(earlier)) > 0:
            with suppress(SyntaxError):
                steps += [Step(statement, earlier, age) for statement in ast.parse(earlier).body[::-1]]
    return steps


def steps_behind(past: list[Step], settled: set[Step]) -> list[Step]:
    """The answer and the steps that it depends on, in order. What a settled step made is left as it is."""
    found, needed = past[:1], past[0].used
    for step in past[1:]:
        made = step.made & needed
        needed -= made
        if step in settled or len(found) > MAX_STEPS or not (made or _is_astray(step, needed)):
            continue
        if len(step.text) <= MAX_STEP:
            found.append(step)
            needed |= step.used if made else Names()
    return found[::-1]


def final_steps(steps: list[Step]) -> list[Step]:
    """The last step that works something out, and those after it, which only pass on its result."""
    for k, step in reversed(list(enumerate(steps))):
        is_passed_on = isinstance(getattr(step.statement, "value", None), ast.Name)
        if not is_passed_on and (step is steps[-1] or not is_idle(step)):
            return steps[k:]
    return steps


def _is_astray(step: Step, needed: Names) -> bool:
    """Whether it is a recent value that nothing keeps, but that may have been meant to change the answer."""
    if step.age > 1 or not is_idle(step) or step.text.startswith(("print(", "check(")):
        return False
    return bool(step.used & needed) or step.text[0] in "+-"


def is_idle(step: Step) -> bool:
    return isinstance(step.statement, ast.Expr) and not step.made


def _earlier_cells(cell: str) -> list[str]:
    cells = list(shell.history_manager.input_hist_parsed) if (shell := get_ipython()) else []
    return cells[:-1] if cells and cells[-1].strip() == cell.strip() else []


def _end(node: Any) -> tuple[Any, Any]:
    return node.end_lineno, node.end_col_offset


def _before(block: ast.AST, end: tuple[Any, Any]) -> Iterator[ast.stmt]:
    """The statements that end before a position, in this block and in those that enclose the position."""
    for child in ast.iter_child_nodes(block):
        if isinstance(child, ast.stmt):
            if _end(child) >= end:
                yield from _before(child, end)
                return
            yield child
