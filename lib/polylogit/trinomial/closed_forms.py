"""Estimates that need no iteration. Of N rows, B are best (positive) and W are worst (negative)."""

from __future__ import annotations

import warnings
from typing import Any

import numpy as np
import pandas as pd

from polylogit.fitting.covariance import FEWEST_CLUSTERS, Covariance, square_root
from polylogit.fitting.estimation import Fitted, Parallel, Specification
from polylogit.fitting.solver import invert
from polylogit.inputs.labelled import Array, Codes, Column, Levels, Table, as_numbers, as_pandas, listing
from polylogit.inputs.reading import Reader
from polylogit.inputs.responses import as_counts, code_response, require_three
from polylogit.inputs.tables import column
from polylogit.model import is_ordered
from polylogit.results.estimates import Summary
from polylogit.results.paper import Reports
from polylogit.structures import Structure, softmax
from polylogit.trinomial.maxdiff import check_respondents

CLUSTERED = "covariance of best and worst, clustered by respondent"
BALANCED = 1.1  # in a balanced design, no item or pair is shown over this many times as often as another


def count_choices(
    data: pd.DataFrame,
    item: str,
    choice: str,
    *,
    levels: Levels = ("worst", "neither", "best"),
    weights: str | Column | None = None,
    task: str | list[str] | None = None,
) -> pd.DataFrame:
    """How often each item was shown (N), chosen best (B) and chosen worst (W).

    Parameters
    ----------
    data : DataFrame
        A row for each showing of an item.
    item, choice : str
        The columns that name the item or group, and say how it fared.
    levels : list
        The worst (negative), middle and best (positive) values of `choice`.
    weights : str, list, array or Series, optional
        How many showings each row stands for.
    task : str or list of str, optional
        The columns that identify a best–worst task, the respondent first. The design is then refused unless
        it is balanced, as `best_worst_scores` needs: the counts alone cannot show which items met. And the
        table remembers how the respondents differed, so that the scores' errors are clustered by them.

    Examples
    --------
    >>> from polylogit import count_choices, datasets
    >>> counts = count_choices(datasets.load_best_worst(), "issue", "choice", task=["respondent", "task"])
    >>> counts.loc["healthcare"].to_dict()
    {'total': 1400, 'best': 731, 'worst': 125}
    """
    items, choices = column(item, data, "item"), column(choice, data, "choice")
    counts = as_counts(weights, data)
    if items.isna().any() or choices.isna().any() or np.isnan(counts).any():
        raise ValueError(
            f"Some rows have no {item!r}, {choice!r} or count. Leave them out or, if a blank means that the "
            "item was not chosen, fill in the middle level."
        )
    levels, codes = code_response(choices, levels, ordered=True)
    require_three(levels)
    counts = counts if (counts % 1).any() else counts.astype(np.int64)
    rows = pd.DataFrame({"total": counts, "best": counts * (codes == 2), "worst": counts * (codes == 0)})
    table = rows.groupby(items.reset_index(drop=True), observed=True).sum()
    if task is None:
        return table
    first, *others = [column(name, data, "task") for name in np.atleast_1d(task).tolist()]
    tasks = items.groupby([first, *others], observed=True, dropna=False).ngroup().to_numpy()
    shown = table.index.get_indexer(items)
    _require_balance(tasks, shown, table.index, counts)
    check_respondents(first, tasks, shown)
    if others and first.nunique() >= FEWEST_CLUSTERS:
        # Each respondent's best and worst picks of each item, less what is usual for that item.
        usual = table[["best", "worst"]].div(table["total"], axis=0).to_numpy()
        excess = pd.DataFrame((np.c_[codes == 2, codes == 0] - usual[shown]) * np.sqrt(counts)[:, None])
        by_item = excess.groupby([shown, first.values], observed=True).sum().groupby(level=0)
        known = table.attrs.setdefault(CLUSTERED, {})  # by the counts, since an item may be renamed
        for (name, *numbers), (_, people) in zip(table.itertuples(), by_item, strict=True):
            known.setdefault(_key(*numbers), {})[str(name)] = (people.T @ people).values.tolist()
    elif others and first.nunique() > 1:
        warnings.warn(
            f"Clustered errors need {FEWEST_CLUSTERS} respondents, and there are {first.nunique()}. So the "
            "scores' errors will describe these people alone, and be too small for a population.",
            stacklevel=2,
        )
    return table


def _key(N: float, B: float, W: float) -> str:
    return f"{N:.0f} {B:.0f} {W:.0f}"


def _errors(counts: pd.DataFrame, independent: Array, by_best: Array, by_worst: Array) -> Array:
    """Standard errors by the delta method, if `count_choices` measured how B and W vary between people."""
    se, known = independent.copy(), counts.attrs.get(CLUSTERED, {})
    for k, (name, *numbers) in enumerate(counts.itertuples() if known else []):
        gradient, alike = np.array([by_best[k], by_worst[k]]), known.get(_key(*numbers))
        if alike and np.isfinite(gradient).all():
            errors = {each: np.sqrt(gradient @ covariance @ gradient) for each, covariance in alike.items()}
            se[k] = errors.get(str(name), max(errors.values()))  # renamed, with a twin's counts: be cautious
    return se


def _require_balance(tasks: Codes, items: Codes, names: pd.Index, counts: Array) -> None:
    from scipy.sparse import csr_array  # scipy is slow to import

    shown = csr_array((np.sqrt(counts), (tasks, items)))
    first, second = np.triu_indices(len(names), 1)
    met = (shown.T @ shown).toarray()[first, second]
    if met.size and not 0 < met.max() <= BALANCED * met.min():
        rarest = names[[first[met.argmin()], second[met.argmin()]]]
        raise ValueError(
            f"The design is unbalanced: the pair {listing(rarest)} meets {met.min():g} times, and another "
            f"{met.max():g}. An item's counts then depend on the rivals that it met. Use MaxDiffLogit."
        )


def trinomial_scores(total: Table, best: Table | None = None, worst: Table | None = None) -> pd.DataFrame:
    """The flipped stack's estimate for each group, with its standard error clustered by respondent.

    ::

        estimate = log((N − W) / (N − B))

    Parameters
    ----------
    total, best, worst : number, list or Series
        N, B and W for each item or group. Or give only the table from `count_choices`.

    Examples
    --------
    >>> from polylogit import trinomial_scores
    >>> trinomial_scores(1927, 681, 320)["estimate"].round(5).item()
    0.25443
    """
    counts, N, B, W = _read_counts(total, best, worst)
    successes, failures, neutral = N - W, N - B, N - B - W
    with np.errstate(divide="ignore", invalid="ignore"):
        estimate = np.log(successes / failures)
        # The delta method: each person moves the estimate by 1 / successes, by −1 / failures, or by both.
        variance = B / successes**2 + W / failures**2 + neutral * (1 / successes - 1 / failures) ** 2
        se = _errors(counts, np.sqrt(variance), 1 / failures, -1 / successes)
    return counts.assign(estimate=estimate, se=np.where(np.isinf(estimate), np.inf, se))


def best_worst_scores(total: Table, best: Table | None = None, worst: Table | None = None) -> pd.DataFrame:
    """Each item's closed-form MaxDiff estimate, with its standard error and share.

    ::

        p = (N − W + B) / 2N        estimate = logit p        se = 1 / √(2N p (1 − p))

    The shares are the softmax of the estimates. The standard error is Lipovetsky and Conklin's, which takes
    the 2N stacked rows as independent, though one person answers many tasks. If `count_choices` was given
    task=[respondent, task], for 10 or more respondents, it is clustered by respondent instead.

    This approximates `MaxDiffLogit`, and only in a balanced design, where each item meets every other
    equally often; `count_choices(..., task=...)` checks that. Totals that differ by over 10% show that it is
    not, and the shares are then NaN. An item that is always worst has the estimate −inf and no share. One
    that is always best has inf, and makes the shares NaN.

    Parameters
    ----------
    total, best, worst : number, list or Series
        N, B and W for each item or group. Or give only the table from `count_choices`.

    Examples
    --------
    >>> from polylogit import best_worst_scores
    >>> best_worst_scores(100, 40, 10).loc[0, ["estimate", "se"]].round(3).tolist()
    [0.619, 0.148]
    """
    counts, N, B, W = _read_counts(total, best, worst)
    p = (N - W + B) / (2 * N)
    with np.errstate(divide="ignore"):
        estimate, variance = np.log(p / (1 - p)), 1 / (2 * N * p * (1 - p))  # also its derivative by B
    se = _errors(counts, np.sqrt(variance), variance, -variance)
    balanced = N.max() <= BALANCED * N.min()
    if not balanced:
        warnings.warn(
            f"The design is unbalanced: items were shown from {N.min():g} to {N.max():g} times. An item's "
            "estimate depends on the rivals that it met, so gives no rank or share. Use MaxDiffLogit.",
            stacklevel=2,
        )
    has_shares = balanced and np.isfinite(estimate.max())
    return counts.assign(estimate=estimate, se=se, share=softmax(estimate) if has_shares else np.nan)


def _read_counts(total: Any, best: Any, worst: Any) -> tuple[pd.DataFrame, Array, Array, Array]:
    names = ["total", "best", "worst"]
    if isinstance(total, pd.DataFrame) and set(names) <= set(total.columns):
        counts = total[names]
    elif best is None or worst is None:
        raise ValueError("Give total, best and worst: as three arguments, or as the columns of one table.")
    else:
        given = dict(zip(names, map(as_pandas, (total, best, worst)), strict=True))
        counts = pd.DataFrame(given, index=None if any(map(np.ndim, given.values())) else [0])
    N, B, W = as_numbers(counts, "counts").T
    impossible = ~np.isfinite(N) | (N <= 0) | (B < 0) | (W < 0) | (B + W > N * (1 + 1e-12))
    if impossible.any():
        raise ValueError(
            f"The counts of {listing(counts.index[impossible])} are impossible. The total comes first and is "
            "above 0; best and worst are not negative, and together do not exceed it."
        )
    if unanimous := listing(counts.index[np.maximum(B, W) == N]):
        warnings.warn(f"{unanimous} is always best or always worst: its estimate is infinite.", stacklevel=3)
    return counts, N, B, W


class CellLogits(Reports):
    """A weighted least-squares fit to the logits of a table's cells, as `fit_cell_logits` returns it.

    Examples
    --------
    >>> from polylogit import Adjacent, datasets, fit_cell_logits
    >>> housing = datasets.load_housing()
    >>> fit = fit_cell_logits("satisfaction ~ contact", housing, Adjacent(), weights="count")
    >>> fit.odds_ratios()["odds_ratio"].round(1).tolist()
    [0.9]
    """

    def summary(self, alpha: float = 0.05) -> Summary:
        """A report: each coefficient with its test and interval."""
        title = f"{self.structure.name.capitalize()} logits of {self._sample.response}"
        return self._summary(f"{title}, by weighted least squares", [], self._labelled_table(alpha), alpha)


def fit_cell_logits(
    formula: str,
    data: Table,
    structure: Structure,
    *,
    levels: Levels | None = None,
    parallel: Parallel = None,
    weights: str | Column | None = None,
    add: float = 0,
) -> CellLogits:
    """A logit model on categorical predictors, in one step.

    ::

        θ = (X'WX)⁻¹ X'W · (the cells' observed logits)

    W is the inverse covariance of a cell's logits: n p (1 − p) for a binary response. This is the
    maximum-likelihood fit if the model is saturated, and near it otherwise.

    Parameters
    ----------
    formula, data, structure, levels, parallel, weights
        As for `PolyLogit.from_formula`.
    add : float
        Added to every count; 0.5 is usual where a cell is empty.

    Returns
    -------
    CellLogits

    Examples
    --------
    >>> from polylogit import Adjacent, datasets, fit_cell_logits
    >>> housing = datasets.load_housing()
    >>> fit = fit_cell_logits("satisfaction ~ contact", housing, Adjacent(), weights="count")
    >>> fit.params.round(2).tolist()
    [0.3, -0.34, -0.11]
    """
    sample = Reader(levels, weights, None, is_ordered(structure)).from_formula(formula, data)
    model = Specification(sample, structure, parallel)
    if not 0 <= add < np.inf:
        raise ValueError(f"add must be 0 or a positive number, such as 0.5; got {add}.")
    first, counts = sample.cells()
    counts = counts + add
    if not counts.all():
        level, cell = np.argwhere(counts == 0)[0]
        raise ValueError(
            f"The cell {sample.data.iloc[first[cell]].to_dict()} has no {sample.levels[level]!r}, so its "
            "logits cannot all be weighted. Pass add=0.5, merge categories, or use PolyLogit."
        )

    objective, likelihood = model.objective(), model.likelihood
    Z, eta = objective.Z[:, first], likelihood.observed_logits(counts)
    W, weighted, (j, k) = likelihood.information(eta, counts), np.zeros_like(eta), likelihood.pairs
    np.add.at(weighted, j, W * eta[k])
    np.add.at(weighted, k, W * eta[j] * (j != k)[:, None])
    covariance = invert(objective.products([(Z, W)], likelihood.pairs))
    theta = covariance @ objective.inner.collect(Z @ weighted.T)
    theta, root = objective.in_original_units(theta), objective.in_original_units(square_root(covariance))
    return CellLogits(Fitted(model, theta, Covariance(root), loglik=np.nan))
