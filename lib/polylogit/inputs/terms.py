"""Have formulaic code the terms of a formula that are more than variables and their plain products."""

import ast
import inspect
import re
import warnings
from functools import cached_property, partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from formulaic import FactorValues, ModelSpec, SimpleFormula
from formulaic.errors import DataMismatchWarning, FormulaicError
from formulaic.materializers import PandasMaterializer
from formulaic.parser.types import Factor, Term
from formulaic.transforms import TRANSFORMS, stateful_transform

from polylogit.inputs.formula import variables_of
from polylogit.inputs.labelled import Array
from polylogit.inputs.predictors import Columns
from polylogit.inputs.variables import Variables

MOST_COPIES = 10_000_000
INTERCEPT = Term([Factor("1", eval_method="literal")])


class Terms(Columns):
    """The predictors of a formula. A variable that stands by itself enters as it would from a table X."""

    def __init__(self, terms: list[Term], data: Variables, counts: Array) -> None:
        super().__init__(data)
        found = partial(variables_of, columns=data.source.columns)
        self.factors = {str(term): {each.expr: found(each) for each in term.factors} for term in terms}
        bare = (self.factors.keys() & data.names) - data.wrapped
        crossed = {term: list(each) for term, each in self.factors.items() if len(each) > 1}
        known = [set(each) for each in self.factors.values()]
        # Beside all its lower terms, as in a * b, an interaction is only the products of their columns.
        if all(name in bare and set(names) - {name} in known for names in crossed.values() for name in names):
            for term, names in crossed.items():
                parts = [each[::-1] for each in product(*(self.terms[name] for name in names[::-1]))]
                self.terms[term] = list(map(":".join, parts))
                self.products |= dict(zip(self.terms[term], parts, strict=True))
            self.plain, done = list(bare), bare.union(crossed)
        else:
            self.plain = list(done := bare.difference(*crossed.values()))
        self._fitted, self._coded = data, dict[str, Array]()
        if computed := [term for term in terms if str(term) not in done]:
            self._learn(computed, counts)
        self.terms = {term: self.terms[term] for term in self.factors}

    def _learn(self, terms: list[Term], counts: Array) -> None:
        data, self._context = self._fitted, _callers_names(" ".join(map(str, terms)))
        self._needed = {name for term in terms for name in self.uses[str(term)]}
        formula = SimpleFormula([INTERCEPT, *terms])
        self._coded, self.spec = self._evaluate(formula, data)
        if (counts != 1).any() and (self.spec.transform_state or self._depends_on_other_rows):
            # center(), scale() and splines learn from the data, and must see each person, not each row.
            if counts.sum() > MOST_COPIES:
                raise ValueError(
                    f"With counts, center(), scale() and splines are limited to {MOST_COPIES:,} people. "
                    "Make the term a column first."
                )
            copies = counts.astype(np.intp)
            coded, self.spec = self._evaluate(formula, data.at(np.arange(len(copies)).repeat(copies)))
            self._coded = {column: values[copies.cumsum() - 1] for column, values in coded.items()}
        self.terms |= {str(each.term): list(each.columns) for each in self.spec.structure[1:]}

    def _values(self, data: Variables, name: Any) -> pd.Series:
        """A variable in the one type that it has in the fit and in all new data, however it is stored."""
        if name in self.categories:
            kind, levels = self._fitted.source[name].dtype, pd.Index(self.categories[name])
            codes = self._codes(data, name)
            if name in self._fitted.wrapped and kind.kind in "biuf":
                return pd.Series(levels[codes])
            # Whether I(g > 'a') has a meaning: text is in the alphabet's order, and a Categorical says.
            return pd.Series(pd.Categorical.from_codes(codes, levels, ordered=getattr(kind, "ordered", True)))
        numbers = data.numbers[:, data.numeric.index(name)]  # floats cannot overflow as small integers do
        is_truth = pd.api.types.infer_dtype(self._fitted.source[name]) == "boolean"
        return pd.Series(numbers.astype(bool) if is_truth and np.isin(numbers, [0, 1]).all() else numbers)

    @np.errstate(all="ignore")  # `matrix` names a column that is not finite
    def _evaluate(self, formula: Any, data: Variables) -> tuple[dict[str, Array], ModelSpec]:
        variables = {name: self._values(data, name) for name in self._needed}
        coder = _Coder(variables, SPLINES | self._context, rows=len(data.source))
        with warnings.catch_warnings():
            # Left as a warning, this would code an unseen level as the reference.
            warnings.simplefilter("error", DataMismatchWarning)
            try:
                coded = coder.get_model_matrix(formula, na_action="ignore", output="numpy")
            except (FormulaicError, DataMismatchWarning) as error:
                raise ValueError(f"The formula cannot be applied to these data. {error}") from error
        return coded.__wrapped__, coded.model_spec

    def _computed(self, data: Variables) -> dict[str, Array]:
        if data is self._fitted or not self._coded:
            return self._coded
        if self._depends_on_other_rows:
            raise ValueError(
                "A term of the formula, such as I(x - x.mean()), depends on the other rows, so it would mean "
                "something else in new data. Use center(x) or scale(x), or make it a column first."
            )
        return self._evaluate(self.spec, data)[0]

    @cached_property
    def _depends_on_other_rows(self) -> bool:
        """Alone, a row is its own mean and median, so such a term cannot reach both of its extremes."""
        computed = [self._coded[each.columns[-1]] for each in self.spec.structure if "(" in str(each.term)]
        for row in {row for values in computed for row in (values.argmin(), values.argmax())}:
            try:
                alone, _ = self._evaluate(self.spec, self.read(self._fitted.table.iloc[[row]]))
            except ValueError:  # as pd.qcut does
                return True
            if not all(np.allclose(alone[name], x[row], 1e-9, 1e-12) for name, x in self._coded.items()):
                return True
        return False


class _Coder(PandasMaterializer):
    """Formulaic's coder, from a dict of variables to a dict of columns, which spares it two tables."""

    INTERFACE_EXPLICIT_OVERRIDES = False

    def _init(self) -> None:
        """The dict stays a dict."""

    @property
    def nrows(self) -> int:
        return self.params["rows"]

    def _evaluate(self, expr: str, metadata: Any, spec: ModelSpec) -> Any:
        # Formulaic spells `% absent` and `# absent` alike, and would give the two one mean in scale().
        code = ast.parse(re.sub("`(.+?)`", self._alias, expr), mode="eval")
        for node in ast.walk(code):  # in numpy True + True is True, but True + 1 * True is 2
            if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Sub):
                node.right = ast.BinOp(ast.Constant(1), ast.Mult(), node.right)
        return super()._evaluate(ast.unparse(code), metadata, spec)

    def _alias(self, quoted: re.Match[str]) -> str:
        if quoted[1] not in self.data:
            return quoted[0]
        self.data[alias := f"_{quoted[1].encode().hex()}"] = self.data[quoted[1]]
        return alias

    def _combine_columns(self, cols: Any, spec: ModelSpec, drop_rows: Any) -> dict[str, Array]:
        return {name: np.asarray(values, dtype=float) for name, values in cols[1:]}


def _callers_names(code: str) -> dict[str, Any]:
    """The user's own functions and settings that a formula mentions. Data come from the table alone."""
    frame = inspect.currentframe()
    while frame and frame.f_globals.get("__name__", "").partition(".")[0] == "polylogit":
        frame = frame.f_back
    scope = {**frame.f_globals, **frame.f_locals} if frame else {}
    found = {word: scope[word] for word in set(re.findall(r"\w+", code)) & set(scope)}
    for word, value in list(found.items()):
        # math's log and patsy's bs mean what formulaic's do, and a number named `scale` cannot be called.
        is_alike = str(getattr(value, "__module__", "")).partition(".")[0] in ("math", "patsy", "formulaic")
        gives_way = word in TRANSFORMS and (is_alike or (f"{word}(" in code and not callable(value)))
        if gives_way or isinstance(value, pd.Series | pd.DataFrame):
            del found[word]
    return found


def _spanning(spline: Any) -> Any:
    """The columns of cr() sum to 1, as a full set of dummies does. Saying so makes formulaic drop one."""

    def columns(x: Any, *arguments: Any, _state: Any = None, **options: Any) -> Any:
        values = spline(x, *arguments, _state=_state, **options)
        return FactorValues(values, spans_intercept=options.get("constraints") is None, drop_field=1)

    return stateful_transform(columns)


SPLINES = {name: _spanning(TRANSFORMS[name]) for name in ("cr", "cs", "cc")}
