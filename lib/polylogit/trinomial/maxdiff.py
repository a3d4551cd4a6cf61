"""The choice model for best–worst tasks: the MaxDiff stack, with each half of a task as one choice."""

from __future__ import annotations

import warnings
from typing import Literal

import numpy as np
import pandas as pd

from polylogit.errors import ConvergenceError
from polylogit.fitting.covariance import Covariance, covariance_of
from polylogit.fitting.solver import maximise
from polylogit.inputs.labelled import Array, Axes, Codes, Column, Levels, as_levels, listing
from polylogit.inputs.responses import code_response
from polylogit.inputs.tables import column, refuse_slips
from polylogit.inputs.variables import MOST_CATEGORIES
from polylogit.results import plots
from polylogit.results.estimates import Estimates, Summary
from polylogit.stacking import BLOCKS, NEGATIVE, POSITIVE, stacked_rows
from polylogit.structures import softmax


class MaxDiffLogit:
    """The conditional logit for best–worst tasks, in which each item has a utility u.

    The best item is chosen from those shown. Then the worst is chosen from the rest, with the signs flipped::

        P(i is best) = exp(u_i) / Σ_shown exp(u_j)        P(k is worst) = exp(−u_k) / Σ_rest exp(−u_j)

    The design need not be balanced, and tasks may differ in size.

    Parameters
    ----------
    data : DataFrame
        A row for each item shown in each task.
    item, choice : str
        The columns that name the item, and say how it fared.
    task : str or list of str
        The columns that together identify a task. The first names the respondent.
    levels : list
        The worst, middle and best values of `choice`. Or two values, not chosen and chosen, for tasks that
        ask only for the best.
    use_worst : bool
        If False, only the best picks are fitted: the plain conditional logit.

    Examples
    --------
    >>> from polylogit import MaxDiffLogit, datasets
    >>> tasks = datasets.load_best_worst()
    >>> fit = MaxDiffLogit(tasks, item="issue", choice="choice", task=["respondent", "task"]).fit()
    >>> fit.params.nlargest(2).round(2).to_dict()
    {'healthcare': 1.06, 'economy': 0.9}
    """

    def __init__(
        self,
        data: pd.DataFrame,
        item: str,
        choice: str,
        task: str | list[str],
        *,
        levels: Levels = ("worst", "neither", "best"),
        use_worst: bool = True,
    ) -> None:
        from polylogit.fitting.choices import ChoiceSets  # it needs scipy, which is slow to import

        levels, self.task = as_levels(levels), [task] if isinstance(task, str) else list(task)
        if len(levels) > 3:
            raise ValueError(f"Give the levels as [worst, neither, best]; got {listing(levels)}.")
        self.use_worst = use_worst and len(levels) == 3
        self.data = pd.DataFrame(data).dropna(how="all")
        for name in [item, choice, *self.task]:
            if (blank := column(name, self.data, "tasks").isna()).any():
                raise ValueError(
                    f"{name!r} is missing in row {listing(self.data.index[blank])}. Leave out the task or, "
                    f"if a blank means that an item was not chosen, fill in {levels[-2]!r}."
                )
        self._items, names = pd.factorize(self.data[item], sort=True)
        self.items = pd.Index(names.tolist(), name=item)
        if not 2 <= len(self.items) <= MOST_CATEGORIES:
            raise ValueError(f"{item!r} must name 2 to {MOST_CATEGORIES:,} items; it has {len(names):,}.")
        if self.data[item].dtype != "category":
            refuse_slips(repr(item), list(self.items))
        fared = code_response(self.data[choice], levels, ordered=True)[1] + 3 - len(levels)
        self._tasks = self.data.groupby(self.task, observed=True, sort=False).ngroup().to_numpy()
        self._check_tasks(fared)

        row, sign, chosen = stacked_rows(fared, BLOCKS["maxdiff"])
        # The flipped half is the choice of the worst, for which the best item is no longer on offer.
        offered = np.flatnonzero((sign == 1) | (self.use_worst & (fared[row] != POSITIVE)))
        sets = self._tasks[row] + (self._tasks.max() + 1) * (sign == -1)
        kept = offered[np.argsort(sets[offered], kind="stable")]
        self._rows = row[kept]
        self._choices = ChoiceSets(sets[kept], self._items[self._rows], sign[kept], chosen[kept])

    def _check_tasks(self, fared: Codes) -> None:
        tasks = self._tasks
        repeats = np.bincount(tasks, pd.Index(tasks * len(self.items) + self._items).duplicated())
        n_best, n_worst = (np.bincount(tasks, fared == pick) for pick in (POSITIVE, NEGATIVE))
        faults = {
            "shows an item twice. Give `task` every column needed to tell tasks apart": repeats > 0,
            "has no best item. Leave it out": n_best == 0,
            "has more than one best item. Correct it or leave it out": n_best > 1,
            "has no worst item. Leave it out, or pass use_worst=False": self.use_worst & (n_worst == 0),
            "has more than one worst item. Correct it or leave it out": self.use_worst & (n_worst > 1),
        }
        for fault, wrong in faults.items():
            if wrong.any():
                first = self.data[self.task].iloc[wrong[tasks].argmax()].to_dict()
                raise ValueError(f"The task {first} {fault}. ({wrong.sum():,} of {len(wrong):,} are so.)")

    def fit(
        self, *, cluster: str | Column | Literal[False] | None = None, maxiter: int = 200
    ) -> MaxDiffResults:
        """Find the utilities that maximise the log-likelihood.

        Parameters
        ----------
        cluster : str, list, array, Series or False, optional
            Which tasks belong together: by default, each respondent's. False takes all as independent.
        maxiter : int
            The most steps that the solver may take.

        Raises
        ------
        FitError
            If an item is always best or always worst, or the design does not connect.
        """
        choices = self._choices
        choices.check_maximum(list(self.items))
        solution = maximise(choices, maxiter)
        if not solution.converged:
            raise ConvergenceError("The fit did not converge. Raise maxiter in fit().")
        clusters, errors = None, "every choice taken as independent"
        if cluster is None:
            check_respondents(self.data[self.task[0]], self._tasks, self._items)
        if cluster is not False:
            values = column(self.task[0] if cluster is None else cluster, self.data, "cluster")
            codes = pd.factorize(values)[0][self._rows]
            clusters, errors = codes[choices.chosen], f"clustered by {values.name or 'the values given'}"
            errors += ", which takes each task to be another person's" * int(codes.max() == self._tasks.max())
            if (codes < 0).any() or (codes != clusters[choices.sets]).any():
                raise ValueError("The cluster must have one value, not missing, for all the rows of a task.")
        try:
            covariance = covariance_of(choices, solution, clusters, robust=False)
        except ValueError as error:
            raise ValueError(f"{error} fit(cluster=False) takes every choice as independent.") from error
        utilities, n_tasks = choices.in_original_units(solution.theta), self._tasks.max() + 1
        return MaxDiffResults(self, utilities, covariance, n_tasks, solution.loglik, errors)


def check_respondents(column: pd.Series, tasks: Codes, items: Codes) -> None:
    """The first column of `task` must name people, and not the tasks themselves or the design's sets."""
    first, sizes = pd.factorize(column, use_na_sentinel=False)[0], np.bincount(tasks)
    n_groups, n_items = first.max() + 1, items.max() + 1
    if n_groups == len(sizes):
        warnings.warn(
            f"Each value of {column.name!r} has one task, so the errors take every task to be another "
            "person's. If people did several, the errors are too small: give task=[respondent, task].",
            stacklevel=3,
        )
    set_size = np.zeros(n_groups, dtype=np.intp)
    set_size[first] = sizes[tasks]
    is_fixed = len(pd.unique(first * n_items + items)) == set_size.sum()
    if is_fixed and len(sizes) >= 2 * n_groups and sizes.min() < n_items:
        raise ValueError(
            f"Errors are clustered by the first column of `task`, but each value of {column.name!r} "
            "always shows the same items. Put the respondent first."
        )


class MaxDiffResults(Estimates):
    """The utilities of the items, as `MaxDiffLogit.fit` returns them.

    Attributes
    ----------
    params, bse : Series
        Each item's utility and its standard error. The utilities sum to 0.
    llf : float
        The log-likelihood.
    nobs : int
        The number of tasks.

    Examples
    --------
    >>> from polylogit import MaxDiffLogit, datasets
    >>> fit = MaxDiffLogit(datasets.load_best_worst(), "issue", "choice", ["respondent", "task"]).fit()
    >>> fit.predict(["healthcare", "economy"]).round(2).to_dict()
    {'healthcare': 0.54, 'economy': 0.46}
    """

    def __init__(
        self, model: MaxDiffLogit, theta: Array, covariance: Covariance, nobs: int, llf: float, errors: str
    ) -> None:
        super().__init__(model.items, theta, covariance, nobs)
        self.model, self.llf, self._errors = model, float(llf), errors

    @property
    def shares(self) -> pd.Series:
        """Each item's probability of being chosen best, if all were shown together."""
        return self.predict(self.params.index)

    def predict(self, shown: Levels) -> pd.Series:
        """Each item's probability of being chosen best from those `shown`: exp(u) / Σ exp(u)."""
        shown = as_levels(shown)
        if unknown := [item for item in shown if item not in self.params.index]:
            raise ValueError(f"{listing(unknown)} is not among the items {listing(self.params.index)}.")
        utilities = self.params.loc[shown]
        return pd.Series(softmax(utilities.to_numpy()), index=utilities.index, name="share")

    def summary(self, alpha: float = 0.05) -> Summary:
        """A report: each utility with its interval, its test against the average item, and its share."""
        picks = "the best, then the worst of the rest" if self.model.use_worst else "the best"
        notes = [
            f"Each observation is a task: the choice of {picks}. The utilities sum to 0.",
            f"Log-likelihood: {self.llf:.3f}",
            f"Standard errors: {self._errors}",
        ]
        table = self._table(alpha).assign(share=self.shares)
        return self._summary(f"Conditional logit for {self.params.index.name}", notes, table, alpha)

    def plot_coefficients(self, *, alpha: float = 0.05, ax: Axes | None = None) -> Axes:
        """Each utility with its interval, from the highest down."""
        table = self._table(alpha).sort_values("coef", ascending=False)
        return plots.forest(table.assign(label=table.index.map(str), logit=""), "Utility", alpha, ax)
