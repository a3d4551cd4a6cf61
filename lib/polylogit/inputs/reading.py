"""Make a sample from a formula and a table, or from y and X."""

from collections.abc import Callable
from functools import partial
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from polylogit.inputs import responses
from polylogit.inputs.labelled import Array, Levels, as_index, listing
from polylogit.inputs.predictors import Columns
from polylogit.inputs.responses import Responses
from polylogit.inputs.sample import Sample
from polylogit.inputs.tables import as_table, without_constant
from polylogit.inputs.variables import Variables

Coder = Callable[[Variables, Array], Columns]  # learns the columns from the rows used and their counts


class Reader:
    """What the user has said of the response and its weights. `ordered` says if the model needs an order."""

    def __init__(self, levels: Levels | None, counts: Any, sampling_weights: Any, ordered: bool) -> None:
        if counts is not None and sampling_weights is not None:
            raise ValueError("Give weights= for counts or sampling_weights= for a survey, not both.")
        self.levels, self.ordered, self.is_survey = levels, ordered, sampling_weights is not None
        self.weights = sampling_weights if self.is_survey else counts

    def from_formula(self, formula: str, data: Any) -> Sample:
        from polylogit.inputs.formula import parse  # formulaic is slow to import
        from polylogit.inputs.terms import Terms

        if not isinstance(formula, str) or isinstance(data, str | PathLike):
            raise ValueError("Give the formula as text, and then a table, such as pd.read_csv(file) returns.")
        source = pd.DataFrame(data)  # a new table on the same values
        names, variables, terms = parse(formula, source, self.weights)
        given = responses.named_responses(source, names, self.weights)
        return self._sample(given, source, variables, partial(Terms, terms))

    def from_arrays(self, y: Any, X: Any) -> Sample:
        source = as_table(X, like=y)
        is_floats = isinstance(X, np.ndarray) and X.dtype == float
        data = source if is_floats and 1 not in X[:1] else without_constant(source)  # the first is quick
        if isinstance(data.columns, pd.RangeIndex) or not isinstance(X, pd.DataFrame | pd.Series | dict):
            data.columns = as_index(f"x{k + 1}" for k in range(data.shape[1]))
            source = data
        names = data.columns.tolist()
        if len(set(names)) < len(names) or (isinstance(self.weights, str) and self.weights in names):
            raise ValueError("X must hold each predictor once, under its own name, and not the weights.")
        given = responses.given_responses(source, y, self.weights)
        variables = Variables(data, names, known=[] if is_floats else None)
        return self._sample(given, source, variables, lambda used, _: Columns(used))

    def _sample(self, given: Responses, source: pd.DataFrame, data: Variables, code: Coder) -> Sample:
        y, counts, rows, is_wide = given.y, given.weights, given.rows, len(given.columns) > 1
        missing = pd.isna(y.values) | np.isnan(counts) | data.incomplete().take(rows)
        kept, n_missing = ~missing & (counts > 0), len(set(rows[missing].tolist()))
        if not kept.any():
            blank = [name for name, values in data.table.items() if len(values) and values.isna().all()]
            cause = f" {listing(blank)} is always missing." if blank else ""
            raise ValueError(f"No rows are left without those with a missing value or a count of 0.{cause}")
        if is_wide or not kept.all():
            y, counts, rows, data = y[kept], counts[kept], rows[kept], data.at(rows[kept])
        if self.is_survey:
            counts = counts / counts.mean()
        elif is_wide or self.weights is not None:
            counts = responses.whole_counts(counts, data.source.index)

        levels, codes = responses.code_response(y, self.levels, self.ordered)
        predictors = code(data, np.ones(1) if self.is_survey else counts)
        if len(set(predictors.columns)) < len(predictors.columns):
            raise ValueError(f"Two of {listing(predictors.columns)} would share a name. Rename a column.")
        X = predictors.matrix(data)
        sample = Sample(levels, codes, X, counts, predictors, given, source, rows, n_missing, self.is_survey)
        if empty := [level for level, total in zip(levels, sample.totals, strict=True) if not total]:
            raise ValueError(
                f"The level {listing(empty)} of {sample.response!r} has no rows in the data used. "
                "Remove it from the levels, or check its spelling."
            )
        return sample
