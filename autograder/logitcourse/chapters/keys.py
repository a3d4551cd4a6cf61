"""Runs an exercise's key, on the data that its chapter has already typed.

The learner may have changed their variables, so a key never reads those. When it needs a variable, we run
the statement of the source that last assigned it, and whatever that statement needs in turn. So a check
draws no figure, and fits no model that its key does not use.
"""

import ast
import io
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from copy import deepcopy
from dataclasses import dataclass
from functools import cache, cached_property, partial
from importlib import import_module
from typing import Any

from logitcourse import topics
from logitcourse.chapters.source import Block, Source, SourceError
from logitcourse.checking.choice import Choice
from logitcourse.checking.function import Function
from logitcourse.checking.mistakes import mistake
from logitcourse.checking.numeric import Value, as_problem
from logitcourse.checking.problem import Parts, Problem
from logitcourse.notebooks.cells import SOLUTION
from logitcourse.notebooks.running import parse_cell, run_cell
from logitcourse.recording import statements


def problem_of(source: Source, key: Block, options: dict[str, Choice]) -> Problem:
    """The value of the last line of a key's cell."""
    variables = Variables(source, key.line, for_a_key=True)
    variables["options"] = options
    with located(source, key.line), redirect_stdout(io.StringIO()):
        if (problem := run_cell(key.text, variables, str(source.path), key.line)) is None:
            advice = "End the key with its problem, such as `Odds(0.8, 0.2)`, or with the right value."
            raise SourceError(source.path, key.line, advice)
        return as_problem(problem)


def parsed(source: Source, cell: Block) -> list[ast.stmt]:
    with located(source, cell.line):
        return parse_cell(cell.text, str(source.path), cell.line)


@contextmanager
def located(source: Source, line: int) -> Iterator[None]:
    """Give any error the line of the source that was running, or else this one."""
    try:
        yield
    except SourceError:
        raise
    except SyntaxError as error:
        is_here = error.filename == str(source.path) and error.lineno
        raise SourceError(source.path, is_here or line, f"SyntaxError: {error.msg}") from error
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == str(source.path) and frame.lineno]
        raise SourceError(source.path, [line, *lines][-1], f"{type(error).__name__}: {error}") from error


class Variables(dict[str, Any]):
    """A chapter's variables as they stand at one line. Each is worked out when code first reads it."""

    def __init__(self, source: Source, line: int, for_a_key: bool) -> None:
        self.source, self.line, self.for_a_key = source, line, for_a_key

    def __missing__(self, name: str) -> Any:
        for statement in reversed(_statements(self.source)):
            is_in_sight = statement.node.lineno < self.line and (self.for_a_key or not statement.in_a_key)
            if is_in_sight and name in statement.names.binds:
                return statement.variables[name]
        if self.for_a_key:
            return _vocabulary(self.source)[name]
        raise KeyError(name)  # Python then looks among its built-in names


@dataclass
class Statement:
    """One statement of a chapter."""

    source: Source
    node: ast.stmt
    in_a_key: bool

    @cached_property
    def names(self) -> statements.Statement:
        return statements.describe(self.node)

    @cached_property
    def variables(self) -> Variables:
        """As they are once it has run. It changes a copy, since an earlier key may need the original."""
        variables = Variables(self.source, self.node.lineno, self.in_a_key)
        variables.update({name: deepcopy(variables[name]) for name in self.names.changes})
        first = min(node.lineno for node in [self.node, *getattr(self.node, "decorator_list", [])])
        code = "\n".join(self.source.text.split("\n")[first - 1 : self.node.end_lineno])
        run_cell(code, variables, str(self.source.path), first)
        return variables


@cache
def _statements(source: Source) -> list[Statement]:
    """Those that learners are given, and those of the key cells that stand outside any exercise."""
    own_keys = [key for span in source.spans for key in span.having("key")]
    cells = [
        cell for cell in source.blocks if cell.role in ("code", "answer", "key") and cell not in own_keys
    ]
    return [
        Statement(source, node, cell.role == "key")
        for cell in cells
        for node in parsed(source, cell)
        if not _is_in_the_solution(node, cell)
    ]


def _is_in_the_solution(node: ast.stmt, cell: Block) -> bool:
    for solution in SOLUTION.finditer(cell.text):
        first, last = (cell.line + cell.text.count("\n", 0, at) for at in solution.span())
        if node.lineno <= last and first <= (node.end_lineno or node.lineno):
            return True
    return False


@cache
def _vocabulary(source: Source) -> dict[str, Any]:
    """What a key need not import: the kinds of problem in topics/, the library, numpy and pandas."""
    library = import_module("polylogit")
    names = {name: getattr(library, name) for name in library.__all__} | topics.everything()
    here = partial(Value, chapter=source.name if source.number else None)
    names |= {"Value": here, "Parts": Parts, "Function": Function, "mistake": mistake}
    return names | {"np": import_module("numpy"), "pd": import_module("pandas")}
