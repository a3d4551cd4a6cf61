"""From a score to classes: ROC curves, cut-offs, cross-tables and hit rates. `weights` are counts."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from polylogit.inputs.labelled import Array, Codes, Column, Levels, Table, as_numbers, check_choice
from polylogit.inputs.responses import as_counts, code_response, require_three
from polylogit.inputs.tables import as_table, column

RULES = ("hit-rate", "youden")


class Cutoffs(NamedTuple):
    """Two cut-offs that turn a score into three classes.

    Attributes
    ----------
    lower, upper : float
        A score below `lower` is negative, a score of `upper` or more is positive, and the rest are neutral.

    Examples
    --------
    >>> import numpy as np
    >>> from polylogit import Cutoffs
    >>> Cutoffs(0.3, 0.7).codes(np.array([0.1, 0.3, 0.7])).tolist()
    [0, 1, 2]
    """

    lower: float
    upper: float

    def codes(self, score: Array) -> Codes:
        """0, 1 or 2 for each score, and −1 for a missing one."""
        return np.where(np.isnan(score), -1, np.digitize(score, self))


def roc_curve(is_case: Column, score: Column, weights: Column | None = None) -> pd.DataFrame:
    """The rates of false and true positives when every score at or above a threshold is called a case.

    Parameters
    ----------
    is_case : list, array or Series of bool
        Which rows are cases.
    score : list, array or Series
        Higher for rows that look more like cases.
    weights : list, array or Series, optional
        How many people each row stands for.

    Examples
    --------
    >>> from polylogit import roc_curve
    >>> roc_curve([False, True, True], [0.4, 0.4, 0.9])
       threshold  false_positive_rate  true_positive_rate
    0        inf                  0.0                 0.0
    1        0.9                  0.0                 0.5
    2        0.4                  1.0                 1.0
    """
    _, codes, values, counts = _read(is_case, score, [False, True], weights)
    distinct, table = _tally(codes, values, counts, 2)
    if not table.sum(axis=1).all():
        raise ValueError("An ROC curve needs both cases and non-cases.")
    called = np.insert(table[:, ::-1].cumsum(axis=1), 0, 0, axis=1)
    false, true = called / called[:, -1:]
    threshold = np.append(np.inf, distinct[::-1])
    return pd.DataFrame({"threshold": threshold, "false_positive_rate": false, "true_positive_rate": true})


def roc_area(is_case: Column, score: Column, weights: Column | None = None) -> float:
    """The area under the ROC curve: P(a case outscores a non-case) + P(they tie) / 2.

    The arguments are those of `roc_curve`.

    Examples
    --------
    >>> from polylogit import roc_area
    >>> roc_area([False, True, True], [0.4, 0.4, 0.9])
    0.75
    """
    _, false, true = roc_curve(is_case, score, weights).to_numpy().T
    return float(np.diff(false) @ (true[1:] + true[:-1]) / 2)


def find_cutoffs(
    observed: Column,
    score: Column,
    levels: Levels | None = None,
    *,
    rule: str = "hit-rate",
    weights: Column | None = None,
) -> Cutoffs:
    """The best two cut-offs on a score, in O(n log n) time.

    Each lies midway between two distinct scores, or at ±inf if an outer class is best never predicted.
    Of equally good pairs, the lowest is taken.

    Parameters
    ----------
    observed, score : list, array or Series
        The class and the score of each row.
    levels : list, optional
        The negative, neutral and positive classes, in that order.
    rule : {"hit-rate", "youden"}
        The most hits, or the largest sensitivity + specificity − 1 for each outer class against the rest.
    weights : list, array or Series, optional
        How many people each row stands for.

    Examples
    --------
    >>> from polylogit import find_cutoffs
    >>> find_cutoffs([0, 0, 1, 2], [1, 2, 3, 4])
    Cutoffs(lower=2.5, upper=3.5)
    """
    check_choice(rule, RULES, "The rule")
    levels, codes, values, counts = _read(observed, score, levels, weights)
    require_three(levels)
    distinct, table = _tally(codes, values, counts, 3)
    # How many of each class fall below each place where a cut can go.
    negative, neutral, positive = np.insert(table.cumsum(axis=1), 0, 0, axis=1)
    if rule == "hit-rate":  # the hits, but for a constant
        lower_gain, upper_gain = negative - neutral, neutral - positive
    elif not table.sum(axis=1)[[0, 2]].all():
        raise ValueError(f"Youden's index needs rows of both {levels[0]!r} and {levels[2]!r}.")
    else:  # sensitivity + specificity − 1, for each outer class against the rest
        lower_gain = negative / negative[-1] - (neutral + positive) / (neutral + positive)[-1]
        upper_gain = (negative + neutral) / (negative + neutral)[-1] - positive / positive[-1]
    # The lower cut may not pass the upper, so pair each upper cut with the best lower one so far.
    upper = _first_best(np.maximum.accumulate(lower_gain) + upper_gain)
    lower = _first_best(lower_gain[: upper + 1])
    midway = np.maximum(distinct[:-1] / 2 + distinct[1:] / 2, np.nextafter(distinct[:-1], np.inf))
    cuts = np.concatenate([[-np.inf], midway, [np.inf]])
    return Cutoffs(float(cuts[lower]), float(cuts[upper]))


def cross_table(
    observed: Column, predicted: Column, levels: Levels | None = None, weights: Column | None = None
) -> pd.DataFrame:
    """Counts, with a row for each observed level and a column for each predicted one.

    Parameters
    ----------
    observed, predicted : list, array or Series
        The two classes of each row.
    levels : list, optional
        The classes, in the order wanted.
    weights : list, array or Series, optional
        How many people each row stands for.

    Examples
    --------
    >>> from polylogit import cross_table
    >>> cross_table(["no", "no", "yes"], ["no", "yes", "yes"])
    predicted  no  yes
    observed
    no          1    1
    yes         0    1
    """
    rows = as_table(None, like=observed)
    levels, actual = code_response(column(observed, rows, "observed classes"), levels, ordered=False)
    _, guessed = code_response(column(predicted, rows, "predicted classes"), levels, ordered=False)
    return tabulate(actual, guessed, _known_counts(weights, rows), levels)


def tabulate(actual: Codes, guessed: Codes, weights: Array, levels: list[Any]) -> pd.DataFrame:
    """The cross-table of classes that are coded as positions among the levels."""
    K = len(levels)
    counts = np.bincount(actual * K + guessed, weights, K * K).reshape(K, K)
    counts = counts if (counts % 1).any() else counts.astype(np.int64)
    return pd.DataFrame(counts, levels, levels).rename_axis(index="observed", columns="predicted")


def hit_rate(table: Table) -> float:
    """The share of a cross-table that lies on its diagonal: hits / people.

    Parameters
    ----------
    table : DataFrame or array
        Observed × predicted counts, as from `cross_table` or `pd.crosstab`.

    Examples
    --------
    >>> from polylogit import hit_rate
    >>> hit_rate([[30, 10], [20, 40]])
    0.7
    """
    if isinstance(table, pd.DataFrame):  # pd.crosstab leaves out a class that is never predicted
        if not set(table.columns) <= set(table.index):
            raise ValueError("The columns of a cross-table must be named as its rows are.")
        table = table.reindex(columns=table.index, fill_value=0)
        if table.index[-1] == "All" and np.allclose(table.iloc[-1], table.iloc[:-1].sum()):
            table = table.iloc[:-1, :-1]  # the totals that margins=True adds
    counts = as_numbers(table, "counts")
    if counts.shape != (len(counts), len(counts)):
        raise ValueError(f"A cross-table has a row and a column for each class; got shape {counts.shape}.")
    return float(np.trace(counts) / counts.sum())


def _read(
    observed: Any, score: Any, levels: Levels | None, weights: Any
) -> tuple[list[Any], Codes, Array, Array]:
    """The levels, and the code, score and count of each row that stands for somebody."""
    rows = as_table(None, like=observed)
    levels, codes = code_response(column(observed, rows, "observed classes"), levels, ordered=True)
    values, counts = as_numbers(column(score, rows, "score"), "scores"), _known_counts(weights, rows)
    if np.isinf(values).any():
        raise ValueError("The scores must be finite.")
    return levels, codes[counts > 0], values[counts > 0], counts[counts > 0]


def _known_counts(weights: Any, rows: pd.DataFrame) -> Array:
    counts = as_numbers(as_counts(weights, rows), "weights")
    if not counts.any():
        raise ValueError("There is nobody to classify.")
    return counts


def _tally(codes: Codes, score: Array, weights: Array, n_classes: int) -> tuple[Array, Array]:
    """The distinct scores, rising, and the classes × scores table of counts. Tied scores stay together."""
    distinct, place = np.unique(score, return_inverse=True)
    table = np.bincount(codes * len(distinct) + place, weights, n_classes * len(distinct))
    return distinct, table.reshape(n_classes, -1).astype(float, copy=False)


def _first_best(gain: Array) -> int:
    return int(np.argmax(gain >= gain.max() - 1e-13 * abs(gain).max()))  # rounding must not break a tie
