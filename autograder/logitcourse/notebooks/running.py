"""Runs a cell that we or an instructor wrote, in this process, without the seconds that a kernel takes.

Nothing here confines the code. A student's code runs only in `sandbox/`.
"""

import ast
import asyncio
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, chdir, contextmanager, suppress
from functools import cache
from importlib import import_module
from pathlib import Path
from types import CodeType, SimpleNamespace
from typing import Any

from IPython import get_ipython
from IPython.core.inputtransformer2 import TransformerManager
from IPython.display import display
from IPython.utils.capture import capture_output


def new_variables(**given: object) -> dict[str, Any]:
    """What a notebook starts with. Outside a kernel, %magics and ! commands do nothing."""
    shell = SimpleNamespace(system=_nothing, run_line_magic=_nothing)
    variables = {"display": display, "get_ipython": lambda: shell, **given}
    shell.run_cell_magic = lambda name, _, body: run_cell(body, variables) if name == "time" else None
    return variables


def run_cell(code: str, variables: dict[str, Any], file: str = "<cell>", line: int = 1) -> Any:
    """Run a cell, and give the value of its last line. An error is placed by the cell's file and line.

    Examples
    --------
    >>> run_cell("%matplotlib inline\\nodds = p / (1 - p)\\nodds", new_variables(p=0.75))
    3.0
    """
    steps, last = _compiled(code, file, line)
    exec(steps, variables)
    return eval(last, variables) if last else None


@contextmanager
def quietly_in(folder: Path) -> Iterator[None]:
    """Run a notebook's code beside its files, with nothing printed and no figure shown."""
    with chdir(folder), capture_output(), ExitStack() as afterwards:
        if "MPLBACKEND" not in os.environ:
            os.environ["MPLBACKEND"] = "agg"  # a window would stop the grader until it was closed
            # Formgrader runs this in Jupyter's server, whose later kernels would show no figure.
            afterwards.callback(os.environ.pop, "MPLBACKEND")
        yield
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")


def import_when_idle(module: str) -> None:
    """In a kernel, import it between two cells, while the learner is reading."""
    if get_ipython():
        with suppress(RuntimeError):  # IPython in a terminal has no loop that runs between cells
            asyncio.get_running_loop().call_later(0.3, import_module, module)


def parse_cell(code: str, file: str, line: int) -> list[ast.stmt]:
    """A cell's statements, numbered by their lines in its file."""
    return ast.parse("\n" * (line - 1) + code, file).body


@cache
def _compiled(code: str, file: str, line: int) -> tuple[CodeType, CodeType | None]:
    steps, last = parse_cell(TransformerManager().transform_cell(code), file, line), None
    if steps and isinstance(end := steps[-1], ast.Expr):
        steps, last = steps[:-1], compile(ast.Expression(end.value), file, "eval")
    return compile(ast.Module(steps, []), file, "exec"), last


def _nothing(*_: object) -> None:
    pass
