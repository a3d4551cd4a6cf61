"""Draw responses from a model."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from polylogit.inputs.labelled import Column, Levels, Seed, Table, as_numbers, listing
from polylogit.structures import Structure


def simulate(
    structure: Structure,
    X: Table,
    intercepts: Column,
    slopes: Table,
    *,
    levels: Levels | None = None,
    seed: Seed = None,
) -> pd.Series:
    """A random response for each row of X, from the model logit k = α_k + x'β_k.

    Parameters
    ----------
    structure : Structure
        What each logit compares.
    X : DataFrame or array
        Numeric predictors, with no column of ones.
    intercepts : list of float
        α_k, one for each logit.
    slopes : list or dict
        An entry for each column of X, in order or by name: one number if parallel, or one for each logit.
    levels : list, optional
        The categories' names; by default 0, 1, 2, …
    seed : int or Generator, optional
        The same seed gives the same responses.

    Examples
    --------
    >>> from polylogit import Cumulative, simulate
    >>> doses = [[0], [1], [2]]
    >>> simulate(Cumulative(), doses, [25, 75], [-50], levels=["low", "mid", "high"], seed=1).tolist()
    ['low', 'mid', 'high']
    """
    table, alpha = pd.DataFrame(X), as_numbers(intercepts, "intercepts")
    given: Any = slopes
    if isinstance(given, pd.Series | pd.DataFrame):
        is_by_name = isinstance(X, pd.DataFrame)
        given = dict(zip(given.index, given.values, strict=True)) if is_by_name else given.values
    if isinstance(given, dict):
        if missing := [name for name in table if name not in given]:
            raise ValueError(f"slopes has no entry for these columns of X: {listing(missing)}.")
        given = [given[name] for name in table]
    by_column = given if np.iterable(given) else []
    rows = [as_numbers(slope if np.iterable(slope) else [slope], "slopes") for slope in by_column]
    if len(rows) != table.shape[1] or any(row.size not in (1, alpha.size) for row in rows):
        raise ValueError(f"Give {table.shape[1]} slopes, one a column: a number, or a list of {alpha.size}.")
    beta = np.reshape([np.broadcast_to(row, alpha.shape) for row in rows], (-1, alpha.size))
    eta = pd.DataFrame(alpha + as_numbers(table, "predictors") @ beta, index=table.index)
    return draw(structure.probabilities(eta, levels), structure, seed)


def draw(p: pd.DataFrame, structure: Structure, seed: Seed) -> pd.Series:
    """One level for each row of probabilities. A row of NaN gives a missing response."""
    below = p.to_numpy().cumsum(axis=1)[:, :-1]
    codes = (np.random.default_rng(seed).random((len(p), 1)) >= below).sum(axis=1)
    codes[np.isnan(below[:, 0])] = -1
    drawn = pd.Categorical.from_codes(codes, p.columns, ordered=structure.ordered)
    return pd.Series(drawn, index=p.index)
