"""Make a sample from a formula and a table, or from y and X."""

from typing import Any

import numpy as np
import pandas as pd

from polylogit.inputs.formula import Formula, parse
from polylogit.inputs.labelled import Levels, as_index, listing
from polylogit.inputs.predictors import Columns
from polylogit.inputs.responses import (
    Responses,
    code_response,
    given_responses,
    named_responses,
    whole_counts,
)
from polylogit.inputs.sample import Sample
from polylogit.inputs.tables import as_table, is_numeric, refuse_misread_numbers, without_constant
from polylogit.inputs.variables import Variables


def from_formula(
    formula: str, data: Any, levels: Levels | None, weights: Any, ordered: bool, sampling_weights: Any = None
) -> Sample:
    source = pd.DataFrame(data)  # a new table on the same values
    weights = _one_kind(weights, sampling_weights)
    names, variables, terms = parse(formula, source, weights)
    responses, is_survey = named_responses(source, names, weights), sampling_weights is not None
    return _sample(responses, variables, source, levels, weights, ordered, terms, is_survey)


def from_arrays(
    y: Any, X: Any, levels: Levels | None, weights: Any, ordered: bool, sampling_weights: Any = None
) -> Sample:
    source = as_table(X, like=y)
    weights = _one_kind(weights, sampling_weights)
    is_floats = isinstance(X, np.ndarray) and X.dtype == float
    data = source if is_floats and 1 not in X[:1] else without_constant(source)  # the first is quick to see
    if isinstance(data.columns, pd.RangeIndex) or not isinstance(X, pd.DataFrame | pd.Series | dict):
        data.columns = as_index(f"x{k + 1}" for k in range(data.shape[1]))
        source = data
    names = data.columns.tolist()
    if len(set(names)) < len(names) or (isinstance(weights, str) and weights in names):
        raise ValueError("X must hold each predictor once, under its own name, and not the weights.")
    responses, is_survey = given_responses(source, y, weights), sampling_weights is not None
    variables = Variables(data, names, known=[] if is_floats else None)
    return _sample(responses, variables, source, levels, weights, ordered, [], is_survey)


def _one_kind(counts: Any, sampling_weights: Any) -> Any:
    if counts is not None and sampling_weights is not None:
        raise ValueError("Give weights= for counts or sampling_weights= for a survey's weights, not both.")
    return sampling_weights if counts is None else counts


def _sample(
    responses: Responses,
    data: Variables,
    source: pd.DataFrame,
    levels: Levels | None,
    weights: Any,
    ordered: bool,
    terms: Any,
    is_survey: bool,
) -> Sample:
    y, counts, rows, columns = responses
    missing = pd.isna(y.values) | np.isnan(counts) | data.incomplete().take(rows)
    kept, n_missing = ~missing & (counts > 0), len(set(rows[missing].tolist()))
    if not kept.any():
        blank = [name for name, values in data.table.items() if len(values) and values.isna().all()]
        cause = f" {listing(blank)} is always missing." if blank else ""
        raise ValueError(f"No rows are left without those that have a missing value or a count of 0.{cause}")
    if not kept.all() or len(columns) > 1:
        y, counts, rows = y[kept], counts[kept], rows[kept]
        data = data.at(rows)
    if is_survey:
        counts = counts / counts.mean()
    elif weights is not None or len(columns) > 1:
        counts = whole_counts(counts, data.source.index)

    levels, codes = code_response(y, levels, ordered)
    people = np.ones(1) if is_survey else counts
    predictors = Columns(data, terms) if isinstance(terms, list) else Formula(data, terms, people)
    if len(rows) < len(source):  # a row of units under the header is left out, but it made the numbers text
        for name, found in predictors.categories.items():
            if str(found[0]).isdigit() and source[name].dtype != "category" and not is_numeric(source[name]):
                refuse_misread_numbers(name, source[name].dropna().unique())
    response = "y" if y.name is None else str(y.name)
    weights_column = weights if isinstance(weights, str) else getattr(weights, "name", None)
    if len(set(predictors.columns)) < len(predictors.columns):
        raise ValueError(
            f"Two coefficients would share a name, among {listing(predictors.columns)}. Rename a column."
        )
    X = predictors.matrix(data)
    sample = Sample(
        response,
        levels,
        codes,
        X,
        counts,
        predictors,
        source,
        rows,
        n_missing,
        is_survey,
        columns,
        weights_column,
    )
    if not sample.totals.all():
        raise ValueError(
            f"The level {listing(np.array(levels, dtype=object)[sample.totals == 0])} of {response!r} has no "
            "rows in the data used. Remove it from the levels, or check its spelling."
        )
    return sample
