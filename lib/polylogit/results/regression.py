"""What a fitted model can tell you."""

from __future__ import annotations

from functools import partial

import numpy as np
import pandas as pd

from polylogit.fitting.estimation import Fitted
from polylogit.inputs.labelled import Axes, Level, Seed, Table, Values
from polylogit.inputs.logits import with_labels
from polylogit.results import effects, hypotheses, plots
from polylogit.results.checks import Checks
from polylogit.results.estimates import Summary
from polylogit.results.hypotheses import ParallelTest
from polylogit.results.simulation import draw
from polylogit.results.wald import ChiSquareTest, chi_square


class PolyLogitResults(Checks):
    """A maximum-likelihood fit of logit k = α_k + x'β_k, as `PolyLogit.fit` returns it.

    Attributes
    ----------
    params, bse : Series
        The parameters and their standard errors: "age" for a parallel slope, "age: B vs A" for a free one.
    nobs, n_missing, df_model, df_resid : int
        The people used, the rows left out, the number of slopes, and nobs less the parameters.

    Examples
    --------
    >>> from polylogit import Adjacent, PolyLogit, datasets
    >>> fit = PolyLogit.from_formula("stage ~ age + albumin", datasets.load_liver(), Adjacent()).fit()
    >>> fit.odds_ratios().round(2)
                         odds_ratio  lower  upper
    term    logit
    age     every logit        0.99   0.97   1.00
    albumin every logit        2.60   1.86   3.61
    """

    def __init__(self, fitted: Fitted) -> None:
        super().__init__(fitted)
        self.df_model = len(fitted.theta) - len(self.labels)
        self.df_resid = self.nobs - len(fitted.theta)

    @property
    def llf(self) -> float:
        """The log-likelihood. It has no multinomial constant, so counts give what their rows give."""
        if self._sample.is_survey:
            hypotheses.require_likelihood(self._fitted, "The log-likelihood")
        return self._fitted.loglik

    @property
    def llnull(self) -> float:
        """The log-likelihood of the model with no slopes."""
        if self._sample.is_survey:
            hypotheses.require_likelihood(self._fitted, "The log-likelihood")
        return float(self._sample.totals @ np.log(self._sample.totals / self.nobs))

    @property
    def llr(self) -> float:
        """The likelihood-ratio statistic of all the slopes at once: 2 (llf − llnull)."""
        return 2 * (self.llf - self.llnull)

    @property
    def prsquared(self) -> float:
        """McFadden's pseudo-R²: 1 − llf / llnull."""
        return 1 - self.llf / self.llnull

    @property
    def aic(self) -> float:
        """Akaike's information criterion: 2 × parameters − 2 llf. Lower is better."""
        hypotheses.require_likelihood(self._fitted, "The AIC")
        return 2 * len(self.params) - 2 * self.llf

    @property
    def bic(self) -> float:
        """The Bayesian information criterion: log(nobs) × parameters − 2 llf. Lower is better."""
        hypotheses.require_likelihood(self._fitted, "The BIC")
        return float(np.log(self.nobs)) * len(self.params) - 2 * self.llf

    @property
    def llr_pvalue(self) -> float:
        """The likelihood-ratio test of all the slopes at once."""
        hypotheses.require_likelihood(self._fitted, "A likelihood-ratio test")
        return chi_square(self.llr, self.df_model).pvalue

    def summary(self, alpha: float = 0.05) -> Summary:
        """A report: the model in words, how well it fits, and each coefficient with its test and interval."""
        fit, errors = f"Parameters: {len(self.params)}", "robust"
        if self._fitted.is_independent:
            fit = f"Log-likelihood: {self.llf:.3f}; AIC: {self.aic:.2f}; BIC: {self.bic:.2f}; {fit.lower()}"
            errors = "from the observed information"
        errors += f", {self.n_clusters:,} clusters" if self.n_clusters else ""
        errors += ", with sampling weights" if self._sample.is_survey else ""
        sentences = map("{}: {}".format, self.labels, self.structure.describe(self.levels))
        notes = [fit, *sentences, f"Standard errors: {errors}"]
        title = f"{self.structure.name.capitalize()} logit model for {self._sample.response}"
        return self._summary(title, notes, self._labelled_table(alpha), alpha)

    def predict(self, new: Table | None = None) -> pd.DataFrame:
        """Each level's probability, for new data or the rows fitted. An incomplete row is NaN."""
        X, index = self._sample.encode(new)
        return pd.DataFrame(self._fitted.probabilities(X, index), index=index, columns=self.levels)

    def predict_logits(self, new: Table | None = None) -> pd.DataFrame:
        """Each logit, α_k + x'β_k, for new data or the rows fitted."""
        X, index = self._sample.encode(new)
        return with_labels(self._fitted.logits(X, index), self.labels, index, levels=self.levels)

    def predict_interval(self, new: Table | None = None, alpha: float = 0.05) -> pd.DataFrame:
        """Probabilities with confidence limits: tables ["probability"], ["lower"] and ["upper"]."""
        return effects.probability_intervals(self._fitted, new, alpha)

    def standardised_probabilities(
        self,
        at: Values | None = None,
        *,
        change: Values | None = None,
        by: str | None = None,
        compare: str | None = None,
        across: str | list[str] | None = None,
        alpha: float = 0.05,
    ) -> pd.DataFrame:
        """Give everyone the same value of a variable, keep their other values, and average the probabilities.

        These are also called predictive margins. The average uses the weights, and the interval allows for
        any clusters. It describes people with the same predictors as those in the data.

        Parameters
        ----------
        at : dict or str, optional
            {variable: values}. A name alone means all its levels, or five percentiles of a number.
        change : dict, optional
            {variable: amount}: everyone as they are, and with their own value raised by that amount.
        by : str, optional
            A column of the data, in the model or not. Each of its subgroups is averaged by itself.
        compare : {"difference", "ratio"}, optional
            Set each value against the first.
        across : str or list of str, optional
            Whose values to compare: by default, the first variable that has several. Two names give a
            difference of differences, which is an interaction on the scale of probabilities.
        alpha : float
            0.05 gives 95% intervals.

        Returns
        -------
        DataFrame
            By value, subgroup and level: the estimate, `se`, `lower` and `upper`. A comparison has a test.

        Examples
        --------
        >>> from polylogit import Cumulative, PolyLogit, datasets
        >>> fit = PolyLogit.from_formula("stage ~ age + oedema", datasets.load_liver(), Cumulative()).fit()
        >>> fit.standardised_probabilities("oedema").xs("stage 4", level="level").round(2)
                probability    se  lower  upper
        oedema
        no             0.31  0.02   0.27   0.36
        yes            0.59  0.06   0.46   0.70
        >>> ten_years = fit.standardised_probabilities(change={"age": 10}, compare="difference")
        >>> ten_years.loc[("10 vs 0", "stage 4"), ["difference", "lower", "upper"]].round(2).tolist()
        [0.06, 0.02, 0.1]
        """
        averages, axes = effects.standardised(self._fitted, at, change or {}, by)
        return effects.report(self._fitted, averages, axes, compare, across, alpha)

    def marginal_effects(self, alpha: float = 0.05) -> pd.DataFrame:
        """Average marginal effects on each level's probability, by variable.

        A category's is the difference of its standardised probabilities from those of its reference level,
        and so is that of a number with only two values, such as 0 and 1. Other numbers have a derivative.
        """
        return effects.average_marginal_effects(self._fitted, alpha)

    def simulate(self, new: Table | None = None, *, seed: Seed = None) -> pd.Series:
        """A random response for each new row, or for each person in the data fitted."""
        if new is None:
            people = self._sample.people()
            p = pd.DataFrame(self._forecasts().p[people], self._sample.index[people], self.levels)
        else:
            p = self.predict(new)
        return draw(p, self.structure, seed).rename(self._sample.response)

    def lr_test(self, other: PolyLogitResults) -> ChiSquareTest:
        """The likelihood-ratio test between this fit and another, of which one is a special case."""
        if not isinstance(other, PolyLogitResults):
            raise ValueError(f"lr_test needs a fit, not a {type(other).__name__}. Call .fit() on it first.")
        return hypotheses.likelihood_ratio(self._fitted, other._fitted)

    def lr_test_terms(self) -> pd.DataFrame:
        """For each term, the likelihood-ratio test that it has no effect in any logit.

        The tests are type II: a term is dropped from the model without the interactions that contain it.

        Examples
        --------
        >>> from polylogit import Cumulative, PolyLogit, datasets
        >>> fit = PolyLogit.from_formula("stage ~ age * sex", datasets.load_liver(), Cumulative()).fit()
        >>> fit.lr_test_terms()["df"].to_dict()
        {'age': 1, 'sex': 1, 'age:sex': 1}
        """
        return self._each_term(partial(hypotheses.drop, self._fitted))

    def test_parallel(self, terms: list[str] | str | None = None, *, method: str = "auto") -> ParallelTest:
        """Test parallel slopes, β_k = β, against a slope for each logit.

        Parameters
        ----------
        terms : str or list of str, optional
            The terms to free; by default all that are parallel. The terms beneath them, such as `x` and `g`
            for `x:g`, are free in both models, so that the test does not depend on where x is zero.
        method : {"auto", "lr", "score", "brant"}
            "auto" always answers. It is the likelihood-ratio test, unless the free curves cross or cannot be
            estimated. Then it is the score test, which needs no free fit. With clusters or sampling weights
            it is the score test with Rao and Scott's correction. "brant" compares the binary logits at
            the cuts of a cumulative model.

        Returns
        -------
        ParallelTest
            statistic, df and pvalue. Its `method` says which test was used.

        Examples
        --------
        >>> from polylogit import Cumulative, PolyLogit, datasets
        >>> miners = datasets.load_miners()
        >>> fit = PolyLogit.from_formula("severity ~ years", miners, Cumulative(), weights="count").fit()
        >>> test = fit.test_parallel()
        >>> test.df, test.method
        (1, 'likelihood ratio')
        """
        return hypotheses.parallel_slopes(self._fitted, terms, method)

    def test_parallel_terms(self, *, method: str = "auto") -> pd.DataFrame:
        """`test_parallel` for all the parallel terms at once, then for each, with the method used."""
        parallel = set(np.array(self._sample.columns)[~self.model.free])
        terms = [term for term, columns in self._sample.predictors.terms.items() if parallel & set(columns)]
        tests = [self.test_parallel(term, method=method) for term in [None, *terms]]
        return pd.DataFrame(tests, ["all terms", *terms]).assign(method=[test.method for test in tests])

    def goodness_of_fit(self, by: list[str] | str | None = None) -> pd.DataFrame:
        """Deviance and Pearson tests of a table of counts.

        A cell is a combination of the model's predictors. `by` names further columns that divide the table.
        """
        return hypotheses.goodness_of_fit(self._fitted, [by] if isinstance(by, str) else by or [])

    def plot_probabilities(
        self,
        variable: str,
        *,
        at: dict[str, Level] | None = None,
        alpha: float = 0.05,
        ax: Axes | None = None,
    ) -> Axes:
        """Each level's probability against one variable, with confidence bands.

        The other variables are held at their values in `at`, or else at their mean or commonest category.
        """
        sample, given = self._sample, self._sample.values_given({variable: None} | (at or {}))
        if any(len(given[name]) > 1 for name in at or {}):
            raise ValueError("at holds each variable at one value. Draw a plot for each, with ax=.")
        held = {name: sample.centre(name) for name in sample.data} | {name: given[name][0] for name in given}
        del held[variable]
        known = sample.data[variable]
        x = sample.categories.get(variable) or np.linspace(known.min(), known.max(), 101)
        table = self.predict_interval(grid := pd.DataFrame(held | {variable: x}), alpha)
        return plots.probabilities(grid[variable], held, table, variable in sample.categories, alpha, ax)
