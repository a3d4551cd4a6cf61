"""What a replay may touch: plain values, and a list of operations that change nothing and end soon.

Every value enters through `vetted` or `attribute`, and every operation through `call`.
"""

import re
import sys
from collections.abc import Iterator
from fractions import Fraction
from functools import cache
from types import BuiltinFunctionType, MethodType, ModuleType
from typing import Any

import numpy as np
import pandas as pd

MAX_SIZE = 100_000  # values in one array or table
MAX_COUNT = 1_000  # items in a list, or passes of a loop


class Refused(Exception):
    """The replay cannot be sure that this is harmless."""


def _words(text: str) -> set[str]:
    return set(text.split())


MODULES = {
    "builtins": "abs bool dict enumerate float int len list max min range reversed round sorted sum "
    "tuple zip",
    "math": "e exp log log10 log2 pi pow prod sqrt",
    "numpy": "abs add append arange argmax argmin array asarray average column_stack concatenate cumprod "
    "cumsum diag diff divide dot e exp expm1 flip hstack inf insert log log10 log1p log2 max mean median "
    "min multiply ones outer pi power prod r_ repeat round sort sqrt square std subtract sum trace var "
    "where zeros",
    "pandas": "DataFrame Series concat",
    "scipy": "special",
    "scipy.special": "expit logit softmax",
    "scipy.stats": "chi2 norm",
    "fractions": "Fraction",
    "polylogit": "Adjacent Baseline Continuation Cumulative hit_rate",
}
METHODS = _words(
    "abs add all any argmax argmin assign astype between cdf classify conf_int copy count cov_params "
    "cumprod cumsum diff div divide dot drop dropna flatten goodness_of_fit head idxmax idxmin isin item "
    "items keys logits lr_test max mean median min mul odds_ratios outer predict probabilities prod "
    "ravel reindex reset_index round sf shift sort_index sort_values squeeze std sub sum tail to_dict "
    "to_list to_numpy tolist trace transpose value_counts values var xs"
)
ATTRIBUTES = _words(
    "T aic at bic bse cat codes coef coef_se columns df df_model df_resid given iat iloc index llf llnull "
    "loc nobs params pvalue pvalues shape size statistic tvalues values"
)
KEYWORDS = _words(
    "append ascending axis base columns data ddof decimals df drop dtype index keepdims labels level levels "
    "name ndigits normalize prepend reference reverse sort start subset weights"
)
COUNTING = _words("arange ones range repeat zeros")  # their arguments say how much to make
SQUARING = _words("diag outer")  # n values in, n × n out
MANY_ARGUMENTS = _words("arange between cdf insert logits probabilities range sf where")
SCALARS = {bool, int, float, str, type(None), Fraction, np.bool_, np.int32, np.int64, np.float32, np.float64}
SCALARS |= {np.int8, np.str_}
TABLES = (pd.Series, pd.DataFrame)
PACKAGES = _words("builtins fractions math numpy pandas polylogit scipy statsmodels")


def _is_original(function: Any) -> bool:
    """False if the learner has put something of their own in a library's place."""
    return (getattr(function, "__module__", None) or "builtins").partition(".")[0] in PACKAGES


def _is_allowed(value: Any) -> bool:
    # A module that the learner has not loaded is not in their code, and scipy is slow to load.
    return id(value) in _members(tuple(name for name in MODULES if name in sys.modules))


@cache
def _members(loaded: tuple[str, ...]) -> dict[int, Any]:
    """The listed modules and their listed contents, by id."""
    modules = [sys.modules[name] for name in loaded]
    contents = [vars(module).get(name) for module in modules for name in MODULES[module.__name__].split()]
    return {id(each): each for each in [*modules, *filter(_is_original, contents)]}


def vetted(value: Any) -> Any:
    """The value, if using it can run none of the learner's code and can use nothing up."""
    kind = type(value)
    if size(value) > MAX_SIZE:
        raise Refused
    if kind in SCALARS or _is_allowed(value) or kind is range:
        return value
    if kind in (list, tuple, dict) and len(value) <= MAX_COUNT:
        for each in [*value, *value.values()] if kind is dict else value:
            vetted(each)
        return value
    if kind in (np.ndarray, *TABLES) or (kind.__module__.startswith("pandas") and issubclass(kind, pd.Index)):
        columns = [column for _, column in value.items()] if kind is pd.DataFrame else [value]
        for each in [*columns, *(value.axes if kind in TABLES else [])]:
            if each.dtype == object and not set(map(type, np.ravel(each))) <= SCALARS | {tuple}:
                raise Refused
        return value
    if is_ours(value) and not callable(value) and not hasattr(kind, "__next__"):
        return value
    raise Refused


def is_ours(value: Any) -> bool:
    """A fit, a structure or a practice problem."""
    return type(value).__module__.partition(".")[0] in ("polylogit", "statsmodels", "logitcourse")


def attribute(owner: Any, name: str) -> Any:
    if type(owner) is ModuleType:
        return vetted(getattr(owner, name) if name in MODULES[owner.__name__].split() else object())
    if type(owner) in TABLES and not hasattr(type(owner), name):
        return owner[name]  # table.age
    if name not in METHODS | ATTRIBUTES or isinstance(owner, type):
        raise Refused
    if name in ("predict", "classify") and not _has_plain_formula(owner):
        raise Refused
    found = getattr(owner, name)
    if type(found) in (MethodType, BuiltinFunctionType):
        if found.__self__ is not owner or found.__name__ not in METHODS or not _is_original(found):
            raise Refused
        return found
    return found if type(owner) in TABLES and name in ("loc", "iloc", "at", "iat", "cat") else vetted(found)


def _has_plain_formula(fit: Any) -> bool:
    """Predicting evaluates the formula again, and a formula can call anything."""
    calls = re.findall(r"([\w.]+)\s*\(", " ".join(map(str, fit.params.index)))
    return type(fit).__module__.startswith("polylogit") and set(calls) <= {"C", "I", "np.log"}


def call(function: Any, /, *arguments: Any, **keywords: Any) -> Any:
    name, owner = getattr(function, "__name__", ""), getattr(function, "__self__", None)
    is_method = owner is not None and type(owner) is not ModuleType
    operands = [*([owner] if is_method else []), *arguments, *keywords.values()]
    has_odd_keywords = name not in ("dict", "assign") and not KEYWORDS.issuperset(keywords)
    has_too_many = len(arguments) > _most_arguments(function, name, is_method)
    if has_odd_keywords or has_too_many or _might_be_huge(name, operands):
        raise Refused
    result = function(*arguments, **keywords)
    result = list(result) if isinstance(result, Iterator) else result
    if size(result) > MAX_SIZE:
        raise Refused
    return result


def _most_arguments(function: Any, name: str, is_method: bool) -> int:
    """numpy takes one more positional argument as the array to write its result into."""
    if isinstance(function, np.ufunc):
        return function.nin
    if function in (max, min, zip) or name in MANY_ARGUMENTS:
        return MAX_COUNT
    return 1 if is_method else 2


def _might_be_huge(name: str, operands: list[Any]) -> bool:
    whole = [abs(each) for each in operands if type(each) in (int, Fraction, np.int64)]
    if name in COUNTING:
        counts = [np.abs(each).sum() for each in operands[name == "repeat" :] if not callable(each)]
        return sum(counts) > MAX_COUNT or any(0 < count < 0.01 for count in counts) or size(operands[0]) > 300
    if name in SQUARING:
        return any(size(each) > 300 for each in operands)
    if name in ("pow", "round", "diff"):
        return any(type(each) in (int, Fraction, np.int64) and abs(each) > 100 for each in operands[1:])
    if name == "mul" and {list, tuple, str} & set(map(type, operands)):
        return any(each > MAX_COUNT for each in whole)
    if name == "mod" and type(operands[0]) is str:
        return True
    if name == "getitem":  # np.r_ makes a range of a slice
        keys = operands[1] if type(operands[1]) is tuple else operands[1:]
        return operands[0] is np.r_ and slice in map(type, keys)
    return name != "assign" and _might_broadcast(sorted(operands, key=size)[-2:])


def _might_broadcast(largest: list[Any]) -> bool:
    """Whether two large operands are out of line, so that each value of one might meet each of the other."""
    if len(largest) < 2 or size(largest[0]) * size(largest[1]) <= 3 * MAX_SIZE:
        return False
    a, b = largest
    are_tables = type(a) in TABLES and type(b) in TABLES
    return np.shape(a) != np.shape(b) or (are_tables and not a.index.equals(b.index))


def size(value: Any) -> int:
    """About how many values it holds. A very long whole number counts as many."""
    kind = type(value)
    if kind in (int, Fraction):
        bits = value.numerator.bit_length() + value.denominator.bit_length()
        return 1 if bits <= 128 else 100 * bits
    if kind in (list, tuple):
        return len(value) * size(value[0]) if value else 0
    if kind in (np.ndarray, *TABLES):
        return int(value.size)
    if kind is dict and len(value) <= MAX_COUNT:
        return sum(map(size, value.values()))
    return len(value) if kind in (str, dict, range) else 1


def sort_of(value: Any) -> str | None:
    """Values of one sort can be mistaken for each other. Only the type is read, so that nothing runs."""
    kind = type(value)
    if kind in SCALARS:
        return None if kind in (str, bool, type(None)) else "number"
    if kind in (list, tuple, dict, np.ndarray, *TABLES):
        return "numbers"
    return "fit" if is_ours(value) else None
