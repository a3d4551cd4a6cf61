"""Read a formula, and encode its transformations with formulaic."""

import inspect
import re
import warnings
from functools import cache, cached_property
from typing import Any

import numpy as np
import pandas as pd

from polylogit.inputs.labelled import Array, listing
from polylogit.inputs.predictors import Columns
from polylogit.inputs.tables import is_numeric
from polylogit.inputs.variables import Variables

MOST_COPIES = 10_000_000


class Formula(Columns):
    """Predictors with transformations or nested terms, which formulaic encodes."""

    def __init__(self, data: Variables, formula: Any, weights: Array) -> None:
        super().__init__(data)
        # Whether I(g > 'a') has a meaning: text is in the alphabet's order, and a Categorical says.
        columns = (data.table[name] for name in data.categorical)
        self._text = {
            each.name: getattr(each.dtype, "ordered", True) for each in columns if not is_numeric(each)
        }
        self._context = _callers_names(formula)
        terms = {str(term): term.factors for term in formula if term.degree}
        self.uses = {term: variables_of(factors, data.table) for term, factors in terms.items()}
        self.factors = {
            term: {factor.expr: variables_of([factor], data.table) for factor in factors}
            for term, factors in terms.items()
        }
        matrix = self._evaluate(formula, data)
        if matrix.model_spec.transform_state and (weights != 1).any():
            # center(), scale() and splines learn from the data, and must see each person, not each row.
            copies = weights.astype(np.int64) // np.gcd.reduce(weights.astype(np.int64))
            if copies.sum() > MOST_COPIES:
                raise ValueError(
                    f"With counts, center(), scale() and splines are limited to {MOST_COPIES:,} people. "
                    "Make the term a column first."
                )
            people = data.at(np.arange(len(copies)).repeat(copies))
            matrix = self._evaluate(self._evaluate(formula, people).model_spec, data)
        self.spec = matrix.model_spec
        self.terms = {str(term.term): list(term.columns) for term in self.spec.structure[1:]}
        self._fitted, self._matrix = data, np.asfortranarray(matrix, dtype=float)

    def _plain(self, data: Variables, name: Any) -> Any:
        """The values in a type that formulaic reads rightly. Floats cannot overflow as small integers do."""
        if name not in self.categories:
            numbers = data.numbers[:, data.numeric.index(name)]
            return numbers.astype(bool) if data.source[name].dtype.kind == "b" else numbers
        codes, levels = self._codes(data, name), pd.Index(self.categories[name])
        if name not in self._text:
            return levels[codes]
        return pd.Categorical.from_codes(codes, levels, ordered=self._text[name])

    def _evaluate(self, formula: Any, data: Variables) -> Any:
        from formulaic.errors import DataMismatchWarning, FormulaicError

        with warnings.catch_warnings(), np.errstate(all="ignore"):
            # Left as a warning, this would code an unseen level as the reference.
            warnings.simplefilter("error", DataMismatchWarning)
            columns = {name: self._plain(data, name) for name in self.variables}
            frame = pd.DataFrame(columns, index=range(len(data.source)), copy=False)
            try:
                return formula.get_model_matrix(
                    frame, context=self._context | _splines(), na_action="ignore", output="numpy"
                )
            except (FormulaicError, DataMismatchWarning) as error:
                raise ValueError(f"The formula cannot be applied to these data. {error}") from error

    def _encode(self, data: Variables) -> Array:
        if data is self._fitted:
            return self._matrix
        if self._depends_on_other_rows:
            raise ValueError(
                "A term of the formula, such as I(x - x.mean()), depends on the other rows, so it would mean "
                "something else in new data. Use center(x) or scale(x), or make it a column first."
            )
        return np.asfortranarray(self._evaluate(self.spec, data), dtype=float)

    @cached_property
    def _depends_on_other_rows(self) -> bool:
        """Alone, a row is its own mean and median, so such a term cannot reach both of its extremes."""
        computed = [self.columns.index(each[-1]) for term, each in self.terms.items() if "(" in term]
        rows = list({*self._matrix[:, computed].argmin(axis=0), *self._matrix[:, computed].argmax(axis=0)})
        each_row = (self.read(self._fitted.table.iloc[[row]]) for row in rows)
        alone = [np.asarray(self._evaluate(self.spec, data), float)[0] for data in each_row]
        return bool(rows) and not np.allclose(alone, self._matrix[rows], rtol=1e-9, atol=1e-12)

    def _by_position(self, new: pd.DataFrame) -> pd.DataFrame:
        if not all(str(name) in self.terms for name in self.variables):  # is a column x, or log(x)?
            raise ValueError(f"Give the new data as a DataFrame or dict, with {listing(self.variables)}.")
        return super()._by_position(new)


def parse(formula: str, data: pd.DataFrame, weights: Any) -> tuple[list[Any], Variables, Any]:
    """The response's columns, the variables, and formulaic's terms, or a list of plain interactions."""
    left, tilde, right = (part.strip() for part in formula.partition("~"))
    responses = _responses(left if tilde else formula, data, is_whole=bool(tilde))
    terms = _expanded(right)
    alone = [term[0] for term in terms if len(term) == 1]
    names = [re.sub(r"^C\((\w+)\)$", r"\1", term) for term in alone]
    usable = {
        name for name in names if name.isidentifier() and name in data.columns and name not in responses
    }
    if terms and len(usable) == len(names):
        # The commonest formulas are quicker to fit than formulaic is to load, or even to call.
        return responses, Variables(data, names, _wrapped(alone)), terms[len(names) :]

    import formulaic

    counts = weights if isinstance(weights, str) else None
    others = [name for name in data.columns if name not in (*responses, counts)]  # what "." stands for
    try:
        parsed = formulaic.Formula.from_spec(right, context={"__formulaic_variables_available__": others})
    except (formulaic.errors.FormulaicError, SyntaxError) as error:
        raise ValueError(f"Cannot read the formula {formula!r}. {str(error).splitlines()[0]}") from error
    if not isinstance(parsed, formulaic.SimpleFormula) or all(term.degree for term in parsed):
        raise ValueError(
            f"Write {formula!r} as 'response ~ terms', with no '|', '- 1' or '+ 0': each logit has an "
            "intercept. TrinomialLogit alone can go without, by intercept='none'."
        )
    _refuse_lost_powers(right)
    factors = [factor for term in parsed for factor in term.factors]
    variables = variables_of(factors, data)
    repeated = [name for name in responses if name in variables]
    if repeated:
        raise ValueError(f"The response {listing(repeated)} cannot also be a predictor.")
    return responses, Variables(data, variables, _wrapped([factor.expr for factor in factors])), parsed


def _wrapped(factors: list[str]) -> set[str]:
    """The names that C() makes categories."""
    return {call[1] for factor in factors if (call := re.match(r"C\(`?(.+?)`?[,)]", factor))}


def _expanded(right: str) -> list[tuple[str, ...]]:
    """What each term multiplies, in formulaic's order; nothing if an interaction is without a lower term."""
    terms: dict[frozenset[str], tuple[str, ...]] = {}
    for summand in right.split("+"):
        products: list[tuple[str, ...]] = []
        for factor in summand.split("*"):  # a * b is a + b + a:b
            names = tuple(name.strip() for name in factor.split(":"))
            products += [names, *(earlier + names for earlier in products)]
        for names in products:
            terms.setdefault(frozenset(names), tuple(dict.fromkeys(names)))
    is_complete = all(term - {name} in terms for term in terms if len(term) > 1 for name in term)
    return sorted(terms.values(), key=len) if is_complete else []


def _refuse_lost_powers(right: str) -> None:
    """In a formula, x**2 is x crossed with itself, which is x. Whoever wrote it meant the square."""
    outside, depth = "", 0  # what stands outside all brackets
    for letter in re.sub(r"`.*?`|'.*?'|\".*?\"", "x", right):
        depth += (letter in "({") - (letter in ")}")
        outside += "" if depth or letter in ")}" else letter
    if re.search(r"\w\s*(\*\*|\^)", outside):
        raise ValueError(f"In {right!r}, a power crosses terms and squares nothing. Write it as I(x**2).")


def _responses(left: str, data: pd.DataFrame, is_whole: bool) -> list[Any]:
    """The column that the left-hand side names, or its columns of counts."""
    columns = {str(name): name for name in data.columns.tolist()}
    alone = re.sub(r"^C\((.*)\)$", r"\1", left).strip().strip("`")  # a response is always a category
    several = [name.strip().strip("`") for name in re.findall(r"(?:`.*?`|[^+])+", left)]
    for names in ([left], [alone], several):
        if is_whole and names and set(names) <= set(columns):
            return [columns[name] for name in names]
    raise ValueError(
        "A formula reads 'response ~ x + z', and the response is a column. "
        f"{listing(name for name in several or [left] if name not in columns or not is_whole)} is not among "
        f"{listing(data.columns)}. If each level has a column of counts, write 'low + mid + high ~ x'."
    )


def variables_of(factors: Any, data: pd.DataFrame) -> list[Any]:
    """The columns of the data that these factors of a formula mention."""
    names: list[Any] = []
    for factor in factors:
        if factor.eval_method.value == "lookup":
            if factor.expr not in data.columns:
                raise ValueError(
                    f"The data have no column {factor.expr!r}; they have {listing(data.columns)}."
                )
            names.append(factor.expr)
        else:  # code: `quoted names` and words, but not numbers, strings, attributes, functions or keywords
            words = r"""Q\(['"](.+?)['"]\)|`(.+?)`|'.*?'|".*?"|(?<![.\w])([^\W\d]\w*)\b(?!\(|=[^=])"""
            names += ["".join(found) for found in re.findall(words, factor.expr)]
    return [name for name in dict.fromkeys(names) if name in data.columns]


def _callers_names(formula: Any) -> dict[str, Any]:
    """The user's own functions and settings that a formula mentions. Data come from the table alone."""
    from formulaic.transforms import TRANSFORMS

    frame = inspect.currentframe()
    while frame and frame.f_globals.get("__name__", "").partition(".")[0] == "polylogit":
        frame = frame.f_back
    scope = {**frame.f_globals, **frame.f_locals} if frame else {}
    words = set(re.findall(r"\w+", str(formula))) & set(scope) - set(TRANSFORMS)
    return {word: scope[word] for word in words if not isinstance(scope[word], pd.Series | pd.DataFrame)}


@cache
def _splines() -> dict[str, Any]:
    """The columns of cr() sum to 1, as a full set of dummies does. Saying so makes formulaic drop one."""
    from formulaic import FactorValues
    from formulaic.transforms import TRANSFORMS, stateful_transform

    def spanning(spline: Any) -> Any:
        def columns(x: Any, *arguments: Any, _state: Any = None, **options: Any) -> Any:
            values = spline(x, *arguments, _state=_state, **options)
            return FactorValues(values, spans_intercept=options.get("constraints") is None, drop_field=1)

        return stateful_transform(columns)

    return {name: spanning(TRANSFORMS[name]) for name in ("cr", "cs", "cc")}
