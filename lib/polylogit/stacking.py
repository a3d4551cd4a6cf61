"""Stack three outcomes so that one binary logit can fit them."""

from __future__ import annotations

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from polylogit.inputs.labelled import Column, Level, Levels, Numbers, Table, as_numbers, listing
from polylogit.inputs.responses import code_response
from polylogit.inputs.tables import as_table, column

NEGATIVE, NEUTRAL, POSITIVE = range(3)

Blocks = list[tuple[list[int], int, int]]  # in order: whose rows, the sign of their predictors, the outcome
BLOCKS: dict[str, Blocks] = {
    "trinomial": [([POSITIVE], 1, 1), ([NEUTRAL], 1, 0), ([NEGATIVE], -1, 1), ([NEUTRAL], -1, 0)],
    "maxdiff": [
        ([POSITIVE], 1, 1),
        ([NEGATIVE, NEUTRAL], 1, 0),
        ([NEGATIVE], -1, 1),
        ([NEUTRAL, POSITIVE], -1, 0),
    ],
}


def stack(
    y: Column, X: Table, levels: Levels | None = None, *, design: str = "trinomial"
) -> tuple[NDArray[np.int_], Numbers, NDArray[np.intp]]:
    """Lay out three ordered outcomes for one binary logit.

    Negating every predictor turns a logit model's p into 1 − p. So the trinomial design stacks::

        positive rows   X   outcome 1
        neutral rows    X   outcome 0
        negative rows  −X   outcome 1
        neutral rows   −X   outcome 0

    Parameters
    ----------
    y : list, array or Series
        The response of each row.
    X : DataFrame, dict or array
        Numeric predictors. No intercept is added: a column of ones is flipped with the rest.
    levels : list, optional
        The negative, neutral and positive responses, in that order.
    design : {"trinomial", "maxdiff"}
        "maxdiff" sets the positives, then the negatives, against all other rows, not just the neutrals.

    Returns
    -------
    outcome : array of 0 and 1
    stacked : array, or DataFrame if X was labelled
    row : array
        The position in the data of each stacked row.

    Examples
    --------
    >>> from polylogit import stack
    >>> outcome, stacked, row = stack(["bad", "fair", "good"], [[1], [2], [3]], ["bad", "fair", "good"])
    >>> outcome.tolist(), stacked.ravel().tolist(), row.tolist()
    ([1, 0, 1, 0], [3.0, 2.0, -1.0, -2.0], [2, 1, 0, 1])
    """
    if design not in BLOCKS:
        raise ValueError(f"The design must be one of {listing(BLOCKS)}; got {design!r}.")
    table = as_table(X, like=y)
    levels, codes = code_response(column(y, table, "response"), levels, ordered=True)
    require_three(levels)
    values = as_numbers(table, "predictors (pd.get_dummies codes text)")

    row, sign, outcome = stacked_rows(codes, BLOCKS[design])
    stacked = values[row]
    stacked *= sign[:, None]
    stacked += 0.0  # turns −0.0 into 0.0
    if isinstance(X, pd.DataFrame | pd.Series | dict):
        return outcome, pd.DataFrame(stacked, columns=table.columns), row
    return outcome, stacked, row


def stacked_rows(
    codes: NDArray[np.intp], blocks: Blocks
) -> tuple[NDArray[np.intp], NDArray[np.int_], NDArray[np.int_]]:
    """For each stacked row: its position in the data, the sign of its predictors, and its outcome."""
    whose, signs, outcomes = zip(*blocks, strict=True)
    rows = [np.flatnonzero(np.isin(codes, classes)) for classes in whose]
    sizes = [len(each) for each in rows]
    return np.concatenate(rows), np.repeat(signs, sizes), np.repeat(outcomes, sizes)


def require_three(levels: list[Level]) -> None:
    """Refuse a response that is not negative, neutral and positive."""
    if len(levels) != 3:
        raise ValueError(
            f"The response must have three levels (negative, neutral, positive), but has {len(levels)}: "
            f"{listing(levels)}. Merge it into three, or name all three in levels=[...]."
        )
