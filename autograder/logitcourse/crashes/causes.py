"""Why a line failed, and what to try. It is worked out from the error's kind and the values in the line."""

import ast
import inspect
import re
import sys
from collections.abc import Iterable
from contextlib import suppress
from difflib import get_close_matches
from typing import Any

import logitcourse
from logitcourse.crashes.place import UNKNOWN, Place

RUN_ALL = "choose Run ▸ Run All Cells"
MOST_LISTED = 15
OURS = ("logitcourse", "polylogit")
IMPORTS = {
    "np": "import numpy as np",
    "pd": "import pandas as pd",
    "plt": "import matplotlib.pyplot as plt",
    "sm": "import statsmodels.api as sm",
    "smf": "import statsmodels.formula.api as smf",
    "math": "import math",
    **{name: f"from scipy.special import {name}" for name in ("expit", "logit")},
    **{name: f"from scipy.stats import {name}" for name in ("chi2", "norm")},
}
IN_NUMPY = {"ln": "log", "log": "log", "exp": "exp", "sqrt": "sqrt", "mean": "mean"}


def cause_of(error: BaseException, place: Place) -> str:
    """Empty if the error's own message is the explanation, as it is for the course's own errors."""
    with suppress(Exception):  # the learner must see their error, even if it cannot be explained
        return _cause(error, place)
    return ""


def advice_on_syntax(error: SyntaxError) -> str:
    if isinstance(error, IndentationError):
        return "Start the lines inside a def, for or if with four spaces, and other lines with none."
    return (
        "Python cannot read this code. Look at the marked line and the one above it.\n"
        "Close every bracket and quotation mark, and look for a missing comma, colon or *."
    )


def _cause(error: BaseException, place: Place) -> str:
    if isinstance(error, NameError) and error.name and not place.inside:
        return _unknown_name(error.name, place)
    if isinstance(place.node, ast.Raise | ast.Assert):
        return ""
    if place.inside and _package(place.inside[-1].f_globals) in OURS and isinstance(error, ValueError):
        return ""
    if said := _unfit_operand(place):
        return said
    match error:
        case AttributeError(name=str(name)) if len(place.inside) <= 1:
            return _no_attribute(error.obj, name, place)
        case KeyError() | IndexError() if said := _no_item(error, place):
            return said
        case TypeError() | ValueError() if said := _wrong_operation(error, place):
            return said
        case ZeroDivisionError():
            return "This divides by zero. Print the value that you divide by."
        case FileNotFoundError():
            return "No file has that name. Check its spelling, and put it in the same folder as the notebook."
        case ImportError():
            return "Python cannot find that name. Check its spelling and its capital letters."
    return _in_a_formula(error, place) or _in_general(place)


def _unknown_name(name: str, place: Place) -> str:
    if f"{name}(" in place.line and name not in logitcourse.__all__:
        for tool in get_close_matches(name.casefold(), logitcourse.__all__, 1, 0.75):
            return f"Did you mean `{tool}`?"
    if re.fullmatch("[a-hA-H]", name) and re.search(rf"[=:,\[]\s*{name}\s*([,\]}})#]|$)", place.line):
        return f'If that is the letter of an option, put it in quotes: `"{name}"`.'
    if bare := re.search(rf"\b(check|hint|solution|practice)\(\s*({name}[\w -]*)[,)]", place.line):
        return f'An exercise\'s name or a topic comes first, and needs quotes: `"{bare[2].strip()}"`.'
    line = IMPORTS.get(name)
    for module in ("logitcourse", "polylogit", "polylogit.datasets"):
        line = f"from {module} import {name}" if name in dir(sys.modules.get(module)) else line
    if not any(map(_is_ours, place.variables.values())):
        outside = f" Outside a chapter, run `{line}`." if line else ""
        return f"The cells above have not been run since Python started. To run them, {RUN_ALL}.{outside}"
    if line:
        return f"`{name}` has not been imported. Run `{line}` first."
    if f"load_{name}" in place.variables:
        return f"These data have not been loaded. Run `{name} = load_{name}()` first."
    if name in IN_NUMPY and f"{name}(" in place.line:
        return f"This function is in numpy. Write `np.{IN_NUMPY[name]}`."
    return (
        f"Nothing is stored in `{name}`.{_guess(name, place.variables, 0.8)}\n"
        f"If an earlier cell makes it, {RUN_ALL}. If it is a label or other text, put it in quotes."
    )


def _unfit_operand(place: Place) -> str:
    """A value that the line could not work with, whatever it tried to do."""
    for code, value in place.operands.items():
        if value is ...:
            return "The three dots, `...`, are still in this value. Put your own value in their place."
        if value is None and code != "None":
            return (
                f"`{code}` is None, which is no value. A function with no `return` gives None, as does print."
            )
        if (
            inspect.isroutine(value)
            and not _is_ours(value)
            and not isinstance(place.node, ast.Call | ast.Subscript)
        ):
            return f"`{code}` is a function that has not been called. Put `()` after `{value.__name__}`."
    return ""


def _no_attribute(owner: Any, name: str, place: Place) -> str:
    code = _code(place.node.value) if isinstance(place.node, ast.Attribute) else "This value"
    offered = getattr(owner, "__all__", None) or [each for each in dir(owner) if not each.startswith("_")]
    if "fit" in offered and not inspect.ismodule(owner):
        return f"{code} is a model that has not been fitted. Call `.fit()`, and use what that returns."
    if inspect.ismodule(owner) and owner.__name__ in ("numpy", "math") and name in IN_NUMPY:
        return f"The function that you want is `np.{IN_NUMPY[name]}`."
    said = f"{code}, {_kind(owner)}, has no `{name}`."
    if _is_ours(owner) and 0 < len(offered) <= MOST_LISTED:
        return f"{said} Choose from: {', '.join(f'`{each}`' for each in offered)}."
    if guess := _guess(name, offered, 0.7):
        return said + guess
    if _is_pandas(owner):
        return f"{said} {_labels(owner)}"
    if isinstance(owner, list | tuple):
        return f"{said} To calculate with its values, first make it an array, with `np.array(...)`."
    return f"{said} To see what it has, type a dot after it and press Tab."


def _no_item(error: BaseException, place: Place) -> str:
    node, owner, key, code = place.node, UNKNOWN, UNKNOWN, "The table"
    if isinstance(node, ast.Subscript):
        owner, key = place.value(node.value), place.value(node.slice)
        code = re.sub(r"\.(i?loc|i?at)`$", "`", _code(node.value))
    # pandas' own frames hold the table, even if a call made it. `.loc` keeps its table in `obj`.
    selves = (frame.f_locals.get("self") for frame in place.inside)
    tables = (each if _is_pandas(each) else getattr(each, "obj", None) for each in selves)
    owner = next(filter(_is_pandas, tables), owner)
    if isinstance(error, IndexError) and hasattr(owner, "__len__"):
        if isinstance(key, str):
            return f"{code}, {_kind(owner)}, has positions and no labels. Pick a value by its number, from 0."
        return f"{code} has {_size(owner)}. Python counts from 0, so the last position is {len(owner) - 1}."
    if not (_is_pandas(owner) or isinstance(owner, dict)):
        return ""
    axes = [list(axis) for axis in getattr(owner, "axes", [owner])]
    keys = list(key) if isinstance(key, list | tuple) else error.args[:1] if key is UNKNOWN else [key]
    missing = [each for each in keys if not any(each in axis for axis in axes)]
    if not missing and len(axes) == 1:
        return "To pick several labels, put them in a list, with a second pair of square brackets."
    if not missing:
        advice = "Square brackets alone pick a column. For a row, use `.loc[row]` or `.loc[row, column]`."
        return f"{advice}\n{_labels(owner)}"
    advice = _guess(
        str(missing[0]), [label for axis in axes for label in axis if isinstance(label, str)], 0.6
    )
    if isinstance(missing[0], int) and _is_pandas(owner):
        advice = " To pick by position, use `.iloc[...]`."
    advice = advice or " Choose one of its labels, and spell it exactly."
    return f"{code} has no label {missing[0]!r}.{advice}\n{_labels(owner)}"


def _wrong_operation(error: BaseException, place: Place) -> str:
    given = place.operands.values()
    match place.node:
        case ast.BinOp(op=ast.BitXor()):
            return "In Python, ^ does not raise to a power. Use **."
        case ast.BinOp() | ast.UnaryOp() if any(isinstance(each, list | tuple) for each in given):
            return "A list cannot do this arithmetic. First make it an array, with `np.array(...)`."
        case ast.BoolOp():
            return "`and` and `or` take single values. For columns, write `(a) & (b)` or `(a) | (b)`."
        case ast.Subscript(value=owner) if not place.inside and callable(place.value(owner)):
            return f"{_code(owner)} is a function. Call it with round brackets, and not square ones."
        case ast.Subscript(value=owner) if not place.inside and isinstance(place.value(owner), list | tuple):
            return f"{_code(owner)} has positions and no labels. Pick one value by its number, from 0."
        case ast.Assign(targets=[ast.Tuple(elts=names)]):
            return (
                f"There are {len(names)} names on the left. Print the right side, to see how many it gives."
            )
        case ast.Call(func=called) if isinstance(error, TypeError):
            return _wrong_call(called, place)
    return ""


def _wrong_call(called: ast.expr, place: Place) -> str:
    function, code = place.value(called), ast.unparse(called)
    if getattr(function, "__module__", "") == "math":
        return "The functions in math take one number. Those in numpy, such as `np.log`, take arrays too."
    if function is UNKNOWN or place.inside:
        return ""
    if not callable(function):
        if code in logitcourse.__all__:
            return f"`{code}` is now one of your own variables. Run `from logitcourse import {code}` again."
        if hasattr(function, "__len__"):
            return f"`{code}` is not a function. To pick a value from it, use square brackets."
        return f"`{code}` is not a function. To multiply, write *. If it is a result, leave out the brackets."
    if getattr(function, "nin", 0) == 1 and len(getattr(place.node, "args", [])) > 1:  # such as np.log(a, b)
        return f"`{code}` takes one argument. Put several values in a list, as in `{code}([1, 2])`."
    is_of_a_class = isinstance(called, ast.Attribute) and inspect.isclass(place.value(called.value))
    if is_of_a_class and inspect.isfunction(function):
        return f"Put brackets after the name of the class: `{'().'.join(code.rsplit('.', 1))}(...)`."
    return f"These are not the arguments that `{code}` takes. Click on it and press Shift + Tab to see them."


def _in_a_formula(error: BaseException, place: Place) -> str:
    name = getattr(error.__cause__, "name", None) if isinstance(error.__cause__, NameError) else None
    for code, table in place.operands.items():
        if name and hasattr(table, "columns"):
            guess = _guess(name, map(str, table.columns), 0.6)
            return f"The formula uses `{name}`, and `{code}` has no such column.{guess}\n{_labels(table)}"
    return ""


def _in_general(place: Place) -> str:
    library = _package(place.inside[0].f_globals) if place.inside else ""
    said = f"The error arose inside {library}, from what this line gave it.\n" if library else ""
    values = {code: getattr(value, "exog", value) for code, value in place.operands.items()}  # a model's rows
    sizes = [f"`{code}` has {_size(each)}" for code, each in values.items() if getattr(each, "shape", ())]
    if len(sizes) > 1:
        return f"{said}Check that these sizes fit together: {'; '.join(sizes[:4])}."
    return f"{said}Print each value in this line, and check that it is what you expect."


def _labels(table: Any) -> str:
    if not hasattr(table, "columns"):
        return f"Its labels are {_listed(table.keys())}."
    has_named_rows = any(isinstance(label, str | tuple) for label in table.index[:1])
    return f"Its columns are {_listed(table.columns)}." + has_named_rows * (
        f"\nIts rows are {_listed(table.index)}."
    )


def _listed(labels: Iterable[Any]) -> str:
    every = list(labels)
    more = f" and {len(every) - MOST_LISTED:,} more" if len(every) > MOST_LISTED else ""
    return ", ".join(f"{label!r:.60}" for label in every[:MOST_LISTED]) + more or "none"


def _guess(typed: str, names: Iterable[str], likeness: float) -> str:
    spelt = {name.casefold(): name for name in names}
    near = get_close_matches(typed.casefold(), spelt, 1, likeness)
    return f" Did you mean `{spelt[near[0]]}`?" if near else ""


def _code(node: ast.expr) -> str:
    return f"`{code}`" if len(code := ast.unparse(node)) <= 50 else "This value"


def _kind(value: object) -> str:
    if inspect.ismodule(value):
        return "a module"
    return f"which is of type {type(value).__name__}"


def _size(value: Any) -> str:
    shape = getattr(value, "shape", None) or [len(value)]
    return f"{shape[0]:,} values" if len(shape) == 1 else f"{shape[0]:,} rows and {shape[1]:,} columns"


def _package(source: Any) -> str:
    """Of a module's variables, or of a class or function."""
    name = source.get("__name__") if isinstance(source, dict) else source.__module__
    return str(name).partition(".")[0]


def _is_pandas(value: object) -> bool:
    return _package(type(value)) == "pandas" and hasattr(value, "axes")


def _is_ours(value: object) -> bool:
    source = vars(value) if inspect.ismodule(value) else value if inspect.isfunction(value) else type(value)
    return _package(source) == "logitcourse"
