"""The uncertainty of fitted probabilities and of changes in them, by the delta method."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from polylogit.fitting.estimation import Fitted
from polylogit.inputs.labelled import BLOCK, Array, listing
from polylogit.inputs.sample import Sample
from polylogit.results.estimates import wald_table
from polylogit.structures import expit


def log_probabilities(
    fit: Fitted, X: Array, index: pd.Index, shift: Array | float = 0
) -> Iterator[tuple[slice, Array, Array]]:
    """For each block of rows, log p (levels × rows) and its derivatives (levels × logits × rows).

    These are the log-likelihood and score of one person with each response in turn.
    """
    eta = (fit.logits(X, index) + shift).T
    for start in range(0, max(len(X), 1), BLOCK):
        rows = slice(start, start + BLOCK)
        people = np.eye(len(fit.sample.levels))[:, :, None].repeat(len(X[rows]), axis=2)
        with np.errstate(all="ignore"):
            log_p, scores = zip(
                *(fit.model.likelihood.evaluate(eta[:, rows], one) for one in people), strict=True
            )
        # Far out, two thresholds can round to the same number; the level between them has probability 0.
        yield rows, np.array(log_p).clip(-1e300), np.nan_to_num(np.array(scores), posinf=0, neginf=0)


@np.errstate(invalid="ignore", over="ignore")  # an incomplete row is NaN; an absurd one has limits 0 and 1
def probability_intervals(fit: Fitted, new: Any, alpha: float) -> pd.DataFrame:
    """Wald intervals for logit(p), turned back into probabilities so that they stay between 0 and 1."""
    X, index = fit.sample.encode(new)
    logit, se = np.empty((2, len(fit.sample.levels), len(X)))
    for rows, log_p, scores in log_probabilities(fit, X, index):
        by_logit = np.stack(
            [X[rows] @ fit.covariance.root[parameters] for parameters in fit.model.layout.index.T], axis=1
        )
        for k in range(len(fit.sample.levels)):
            others = np.arange(len(fit.sample.levels)) != k
            log_rest = np.logaddexp.reduce(log_p[others], axis=0)
            gradient = scores[k] - (np.exp(log_p[others] - log_rest)[:, None] * scores[others]).sum(axis=0)
            logit[k, rows] = log_p[k] - log_rest
            se[k, rows] = np.linalg.norm((gradient.T[:, None] @ by_logit)[:, 0], axis=1)
    half = fit.covariance.critical_values(alpha).max() * se  # with few clusters, the most cautious
    limits = {"probability": logit, "lower": logit - half, "upper": logit + half}
    tables = {name: pd.DataFrame(expit(eta).T, index, fit.sample.levels) for name, eta in limits.items()}
    return pd.concat(tables, axis=1)


def average_marginal_effects(fit: Fitted, alpha: float) -> pd.DataFrame:
    if not fit.sample.predictors.variables:
        raise ValueError("The model has no predictors, so it has no marginal effects.")
    found = dict(_effects(fit))
    table = np.vstack(list(found.values()))
    index = pd.MultiIndex.from_product([list(found), fit.sample.levels], names=["variable", "level"])
    moved, parameters = np.eye(len(fit.theta)), fit.model.layout.index
    moved[parameters[0], parameters[1:]] = fit.sample.X[0, 1:, None]  # as in `_average`
    return wald_table(table[:, 0], fit.covariance.of(moved).of(table[:, 1:]), index, alpha, "effect")


def _average(fit: Fitted, X: Array, per: Array | float = 1, shift: Array | float = 0) -> Array:
    """A row for each level: the mean of its probability / `per`, then its derivatives by parameter.

    The intercepts here are the logits of the first row. With its own intercept, a column that lies far from
    0, as dates do, would magnify the rounding in a difference of these derivatives.
    """
    weights, origin = fit.sample.weights / fit.sample.size / per, np.append(0, fit.sample.X[0, 1:])
    mean, gradient = (
        np.zeros(len(fit.sample.levels)),
        np.zeros((len(fit.sample.levels), *fit.model.layout.index.T.shape)),
    )
    for rows, log_p, scores in log_probabilities(fit, X, fit.sample.index, shift):
        weighted = np.exp(log_p) * weights[rows]
        mean += weighted.sum(axis=1)
        gradient += (weighted[:, None] * scores) @ (X[rows] - origin)
    return np.column_stack([mean, [fit.model.layout.collect(each.T) for each in gradient]])


def _effects(fit: Fitted) -> Iterator[tuple[str, Array]]:
    """Each effect's name, and the change in `_average` that it stands for."""
    sample, predictors = fit.sample, fit.sample.predictors
    data, discrete = sample.data, sample.categories
    references = {dummy.variable: dummy.reference for dummy in predictors.dummies.values()}

    def matrix(variable: Any, values: Any) -> Array:
        """The variable is changed before coding, so that its squares and interactions change with it."""
        changed = data.copy(deep=False)
        changed[variable] = values
        return predictors.matrix(predictors.read(changed))

    @cache
    def by_logit() -> Array:
        """The derivatives of `_average` by each logit. Raising all from k on keeps thresholds in order."""
        shifts = 1e-7 * np.triu(np.ones((len(fit.model.labels) + 1, len(fit.model.labels))))
        return -np.diff([_average(fit, sample.X, shift=shift) for shift in shifts], axis=0) / 1e-7

    for variable in data:
        name, terms = str(variable), [term for term, used in predictors.uses.items() if variable in used]
        if variable in discrete:
            reference = references.get(variable, discrete[variable][0])
            before = _average(fit, matrix(variable, reference))
            for level in (level for level in discrete[variable] if level != reference):
                yield f"{name}: {level} vs {reference}", _average(fit, matrix(variable, level)) - before
        elif terms == [name]:
            # A plain column moves each logit by its slope, so all such columns share one calculation.
            slopes = fit.model.layout.index[sample.columns.index(name)]
            change = np.tensordot(fit.theta[slopes], by_logit(), axes=1)
            np.add.at(change.T, 1 + slopes, by_logit()[:, :, 0])  # the product rule
            yield name, change
        else:
            x = data[variable].to_numpy(dtype=float)
            step = 1e-6 * abs(x).clip(1e-3 * np.ptp(x), np.ptp(x))
            for _ in range(10):
                low, high = (x - step).clip(x.min()), (x + step).clip(None, x.max())  # logs and splines end
                before, after = matrix(variable, low), matrix(variable, high)
                moves = abs(after - before) / np.ptp(sample.X, axis=0).clip(1e-300)
                too_long = (moves.max(axis=1) > 1e-4) & (step > 1e-9 * abs(x))  # as for a log near zero
                if not too_long.any():
                    break
                step[too_long] /= 1000
            moved = pd.Series(moves.max(axis=0), sample.columns)
            # A step such as I(x > 40) leaps if some row is at its edge, and otherwise stands still.
            if not all(0 < moved[predictors.terms[term]].max() < 0.5 for term in terms):
                raise ValueError(
                    f"The model jumps as {name!r} changes, so it has no derivative. Make the groups a column."
                )
            # Where there is a derivative, the steepest slope hardly depends on the length of the step.
            far_low, far_high = (x - 16 * step).clip(x.min()), (x + 16 * step).clip(None, x.max())
            far = abs(matrix(variable, far_high) - matrix(variable, far_low)) / (far_high - far_low)[:, None]
            near = abs(after - before) / (high - low)[:, None]
            steep = near > 1.1 * far.max(axis=0)
            if steep.any():
                row, column = np.argwhere(steep)[0]
                raise ValueError(
                    f"{sample.columns[column]!r} is infinitely steep where {name!r} is {x[row]:g}, so there "
                    "is no average derivative. Compare predict() at two values, or use a term such as "
                    f"np.log1p({name})."
                )
            yield name, _average(fit, after, per=high - low) - _average(fit, before, per=high - low)


def grid(sample: Sample, variable: str, at: dict[str, Any]) -> tuple[pd.DataFrame, bool]:
    """Rows in which one variable covers its range and the others stand still, and whether it is discrete."""
    data, discrete = sample.data, sample.categories
    unknown = [name for name in [variable, *at] if name not in data.columns]
    if unknown:
        raise ValueError(f"{listing(unknown)} is not among the model's variables, {listing(data.columns)}.")
    if any(map(np.ndim, at.values())):
        raise ValueError("at holds each variable at one value. Draw a plot for each, side by side with ax=.")
    typical: dict[Any, Any] = {
        name: pd.Series(sample.weights).groupby(data[name].to_numpy()).sum().idxmax()
        if name in discrete
        else np.average(data[name].to_numpy(dtype=float), weights=sample.weights)
        for name in data
    }
    x = data[variable]
    levels = discrete.get(variable) or (sorted(x.unique()) if x.nunique() == 2 else None)  # such as 0 and 1
    values = levels or np.linspace(x.min(), x.max(), 101)
    return pd.DataFrame(typical | at | {variable: values}), levels is not None
