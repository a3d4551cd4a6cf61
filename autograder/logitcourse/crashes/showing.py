"""A crash in a notebook. It stays an error, with its own kind and message, and only its text changes."""

import ast
import os
import traceback
from collections.abc import Callable
from html import escape
from types import TracebackType
from typing import Any

from IPython import get_ipython
from IPython.core.error import UsageError
from IPython.display import display

from logitcourse.crashes.causes import advice_on_syntax, cause_of
from logitcourse.crashes.place import Place

MESSAGE_CHARACTERS = 300  # of another library's message. The fold has all of it.
WIDTH = 100  # of a quoted line

# Each is asked first, and returns True if it has dealt with the error. A handout reads a mistyped id so.
handlers: list[Callable[[Exception], bool]] = []


def explain_errors() -> None:
    """From now on, in this notebook. nbgrader's runs keep their tracebacks."""
    if (shell := get_ipython()) and not os.environ.get("NBGRADER_EXECUTION"):
        shell.set_custom_exc((Exception,), _show)


def explanation(error: BaseException, first: TracebackType) -> list[str]:
    """The error, the learner's line and its cause. `first` is the outermost frame of the learner's code."""
    place = Place(first)
    cause, message = cause_of(error, place), str(error).strip()
    if cause:  # without one, the message is the explanation, and is kept whole
        message = message.partition("\n")[0][:MESSAGE_CHARACTERS]
    function = place.frame.f_code.co_name
    within = "" if function.startswith("<") else f", in your function {function}"
    lines = [f"{type(error).__name__}: {message}".removesuffix(": ")]
    if place.line:
        lines += [f"Python stopped at line {place.line_number}{within}:", *_quoted(place)]
    return lines + cause.splitlines()


def _quoted(place: Place) -> list[str]:
    """The line, with marks under the piece that failed. A long line is cut so that the piece stays."""
    line, node = place.line, place.node
    if not (isinstance(node, ast.expr) and node.lineno == node.end_lineno == place.line_number):
        return [f"    {line.strip()}"]
    start, end = (len(line.encode()[:at].decode()) for at in (node.col_offset, node.end_col_offset))
    if end - start > WIDTH:  # marks under so much would point at nothing
        return [f"    {line.strip()}"]
    left = max(len(line) - len(line.lstrip()), min(start, end - WIDTH))
    marks = " " * start + "^" * (end - start)
    return [f"    {text[left : max(end, left + WIDTH)]}" for text in (line, marks)]


def _show(shell: Any, kind: type[Exception], error: Exception, frames: TracebackType, **_: object) -> None:
    if any(handler(error) for handler in handlers):
        return
    first = frames.tb_next  # the one before it is IPython's own
    is_brief = isinstance(error, SyntaxError | UsageError) or hasattr(error, "_render_traceback_")
    if is_brief or first is None:
        shell.showtraceback((kind, error, frames))
        if isinstance(error, SyntaxError):
            display({"text/plain": advice_on_syntax(error)}, raw=True)
        return
    lines = explanation(error, first)
    # IPython shows what this method returns. Without it, %tb gives the usual traceback again.
    vars(error)["_render_traceback_"] = lambda: [f"\x1b[1m{lines[0]}\x1b[0m", *lines[1:]]
    shell.showtraceback((kind, error, frames))
    del vars(error)["_render_traceback_"]
    full = escape("".join(traceback.format_exception(kind, error, first)))
    fold = f'<details><summary style="cursor: pointer">Full traceback</summary><pre>{full}</pre></details>'
    html = f'<div class="logitcourse-traceback tex2jax_ignore mathjax_ignore">{fold}</div>'
    display({"text/plain": "For the full traceback, run %tb.", "text/html": html}, raw=True)
