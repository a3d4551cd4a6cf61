"""Turn predictors into a matrix of numbers, in the same way for the data fitted and for new data."""

import math
import re
from collections.abc import Mapping
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from polylogit.inputs.labelled import BLOCK, Array, Codes, listing
from polylogit.inputs.tables import without_constant
from polylogit.inputs.variables import Variables


class Dummy(NamedTuple):
    """A column that marks one level of a variable, against its reference level."""

    variable: Any
    level: Any
    reference: Any


class Columns:
    """Predictors that enter as they are: a number is one column, and a category is its dummies.

    `columns` names the matrix's columns, of which the first is the intercept's. `terms` lists the columns
    of each term, `uses` its variables, `factors` the things that it multiplies, each with its own variables,
    and `categories` the levels of each categorical variable.
    """

    def __init__(self, data: Variables) -> None:
        self.variables, self.plain, self.categories = data.names, data.names, data.categories()
        self.terms = {str(name): [str(name)] for name in data.names}
        self.factors = {term: {term: [name]} for term, name in zip(self.terms, data.names, strict=False)}
        self.products: dict[str, tuple[str, ...]] = {}  # the columns that only multiply other columns
        for name, levels in self.categories.items():
            self.terms[str(name)] = [f"{name}[T.{level}]" for level in levels[1:]]

    @cached_property
    def uses(self) -> dict[str, list[Any]]:
        return {term: list(dict.fromkeys(chain(*each.values()))) for term, each in self.factors.items()}

    @cached_property
    def columns(self) -> list[str]:
        return ["Intercept", *(column for columns in self.terms.values() for column in columns)]

    def columns_of(self, name: Any) -> list[str]:
        """The columns of a term or a variable, or one column. Spaces and backticks do not matter."""
        known: dict[str, list[str]] = {}
        for term, used in self.uses.items():  # "g" stands for C(g, Treatment('low')), say
            if len(used) == 1:
                known.setdefault(str(used[0]), []).extend(self.terms[term])
        known |= {column: [column] for column in self.columns} | self.terms
        for spelling in sorted(known, key=lambda each: each != str(name)):
            if re.sub(r"[\s`]", "", spelling) == re.sub(r"[\s`]", "", str(name)):
                return known[spelling]
        raise ValueError(f"{name!r} is not among the terms {listing(self.terms)}, nor their coefficients.")

    def containing(self, term: str) -> list[str]:
        """The interactions of which a term is part."""
        return [other for other, factors in self.factors.items() if set(factors) > set(self.factors[term])]

    def beneath(self, term: str) -> list[str]:
        """The terms into which a term spills if a variable's zero moves: x for x:g, and for I(x**2)."""

        def degree(term: str) -> int:
            powers = sum(int(power) - 1 for power in re.findall(r" \*\* (\d+)", term))
            return len(self.factors[term]) + term.count(" * ") + powers

        within = [other for other, used in self.uses.items() if set(used) <= set(self.uses[term])]
        return [other for other in within if degree(other) < degree(term)]

    @cached_property
    def parts(self) -> dict[str, list[str]]:
        """What each column is the product of. A colon that no factor follows is in a name, as in "9:30"."""
        parts = {}
        for term, factors in self.factors.items():
            between = rf":(?=(?:{'|'.join(map(re.escape, factors))})(?:\[|:|$))"
            for column in self.terms[term]:
                parts[column] = re.split(between, column, maxsplit=len(factors) - 1 or -1)
        return parts

    @cached_property
    def dummies(self) -> dict[str, Dummy]:
        """Those of the parts that are dummies."""
        present = {part for parts in self.parts.values() for part in parts}
        factors = {factor: used for each in self.factors.values() for factor, used in each.items()}
        dummies: dict[str, Dummy] = {}
        for factor, used in factors.items():
            levels = self.categories.get(used[0], []) if len(used) == 1 else []
            names = {f"{factor}[T.{level}]": level for level in levels}
            absent = [level for name, level in names.items() if name not in present]
            if len(absent) == 1:
                dummies |= {name: Dummy(used[0], names[name], absent[0]) for name in present & set(names)}
        return dummies

    @np.errstate(all="ignore")  # a column that is not finite is named below
    def matrix(self, data: Variables) -> Array:
        """Rows × columns, for data with no missing value."""
        place, numbers = {column: k for k, column in enumerate(self.columns)}, data.numbers
        X = np.empty((len(numbers), len(self.columns)), order="F")
        X[:, 0] = 1
        if self.columns[1:] == data.numeric:  # turning rows into columns is quicker a block at a time
            for start in range(0, len(X), BLOCK):
                X[start : start + BLOCK, 1:] = numbers[start : start + BLOCK]
        else:
            for name in set(data.numeric).intersection(self.plain):
                X[:, place[str(name)]] = numbers[:, data.numeric.index(name)]
        for name in self.categories.keys() & self.plain:
            codes = self._codes(data, name)
            for code, dummy in enumerate(self.terms[str(name)], start=1):
                X[:, place[dummy]] = codes == code
        for column, parts in self.products.items():
            X[:, place[column]] = math.prod(X[:, place[part]] for part in parts)
        for column, values in self._computed(data).items():
            X[:, place[column]] = values
        if not np.isfinite(X).all():
            raise ValueError(
                f"{listing(np.array(self.columns)[~np.isfinite(X).all(axis=0)])} is infinite or undefined in "
                "some rows, as the log of zero would be. Correct those rows or leave them out."
            )
        return X

    def _computed(self, data: Variables) -> dict[str, Array]:
        """The columns of the terms that are not `plain` variables. Only a formula has any."""
        return {}

    def _codes(self, data: Variables, name: Any) -> Codes:
        codes, unseen = data.codes[name].among(self.categories[name])
        if unseen:
            raise ValueError(
                f"{name!r} has the value {listing(unseen)}, which the fit never saw. "
                f"Use one of {listing(self.categories[name])}, or leave those rows out."
            )
        return codes

    def as_frame(self, new: Any) -> pd.DataFrame:
        """New data, from a DataFrame, a dict, one row of a table, or an array."""
        if isinstance(new, pd.Series):
            is_row = set(self.variables) <= set(new.index)
            new = new.to_frame().T.infer_objects() if is_row else new.to_frame()
        elif isinstance(new, Mapping):
            new = pd.DataFrame(dict(new), index=None if any(map(np.ndim, new.values())) else [0])
        elif isinstance(new, list) and all(isinstance(row, Mapping) for row in new):
            new = pd.DataFrame(new)
        elif not isinstance(new, pd.DataFrame):
            is_column = np.ndim(new) < 2 and len(self.variables) == 1
            new = pd.DataFrame(np.reshape(new, (-1, 1)) if is_column else np.atleast_2d(new))
        return new

    def read(self, given: Any) -> Variables:
        """The model's variables in new data."""
        new = self.as_frame(given)
        if isinstance(new.columns, pd.RangeIndex) and not set(self.variables) <= set(new.columns):
            new = self._by_position(new)
        absent = [name for name in self.variables if name not in new.columns]
        if absent:
            raise ValueError(f"The new data have no column {listing(absent)}.")
        return Variables(new, self.variables, known=list(self.categories))

    def _by_position(self, new: pd.DataFrame) -> pd.DataFrame:
        if not all(str(name) in self.terms for name in self.variables):  # is a column x, or log(x)?
            raise ValueError(f"Give the new data as a DataFrame or dict, with {listing(self.variables)}.")
        if new.shape[1] == len(self.variables) + 1:
            new = without_constant(new)
        if new.shape[1] != len(self.variables):
            raise ValueError(f"Expected the columns {listing(self.variables)}, not {new.shape[1]} columns.")
        return new.set_axis(self.variables, axis=1)
