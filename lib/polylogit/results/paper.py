"""Odds ratios as a paper gives them: in a table, in a forest plot and in words."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from polylogit.inputs.labelled import Axes, Values, briefly, listing
from polylogit.results import hypotheses, plots
from polylogit.results.coefficients import Coefficients
from polylogit.results.estimates import as_pvalue
from polylogit.results.ratios import Ratio, sections

LATEX = {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "\\": r"\textbackslash{}"}
LATEX |= {"~": r"\~{}", "^": r"\^{}"} | {sign: "\\" + sign for sign in "&%$#_{}"}
MARKDOWN = {sign: "\\" + sign for sign in "\\|*_$`"}


class Reports(Coefficients):
    """The part of a fit's results that goes into a paper."""

    def table(
        self,
        alpha: float = 0.05,
        *,
        towards: str | None = None,
        method: str = "wald",
        digits: int = 2,
        at: Values | None = None,
        labels: Mapping[str, str] | None = None,
    ) -> pd.DataFrame:
        """The odds ratios for a paper, as text. `to_csv`, `to_latex` and `to_markdown` write what you see.

        A variable in an interaction has its ratios at each level of its partner, or at the partner's median.
        A curve, such as a spline, has ratios between five percentiles. "p for term" is the type II test of
        all of a variable's columns in all logits. `n` counts the people at the row's levels.

        Parameters
        ----------
        alpha, towards, method
            As for `odds_ratios`. With "profile", the p-values come from likelihood-ratio tests.
        digits : int
            Decimal places. A row gets more if its limits would otherwise look equal, or look like 0.
        at : dict, optional
            {variable: values}, to use in place of the percentiles or the median. The first is the reference.
        labels : dict, optional
            Your own words for any variable, term or level of a predictor.

        Examples
        --------
        >>> from polylogit import Cumulative, PolyLogit, datasets
        >>> fit = PolyLogit.from_formula("stage ~ oedema + age", datasets.load_liver(), Cumulative()).fit()
        >>> fit.table(towards="higher", at={"age": [50, 60]}, labels={"oedema": "Oedema", "age": "Age"})
                                               Odds of Odds ratio  95% interval       p p for term    n
        Predictor
        Oedema: no (reference)                               1.00                           <0.001  336
        Oedema: yes vs no       higher vs lower levels       3.23  1.86 to 5.60  <0.001              63
        Age: 50 (reference)                                  1.00                            0.002  399
        Age: 60 vs 50           higher vs lower levels       1.32  1.10 to 1.59   0.002             399
        """
        rows, cells = self._reported(alpha, towards, method, at, labels), []
        for row in rows.itertuples():
            if np.isnan(row.coef):
                cells.append(["", f"{1:.{digits}f}" if row.is_reference else "", "", ""])
            else:
                ratio, lower, upper = _in_decimals(row.coef, row.lower, row.upper, digits)
                cells.append([row.logit, ratio, f"{lower} to {upper}", as_pvalue(row.pvalue)])
        columns = ["Odds of", "Odds ratio", f"{100 * (1 - alpha):g}% interval", "p"]
        table = PaperTable(cells, pd.Index(rows["label"], name="Predictor"), columns)
        table["p for term"] = np.where(rows["term"].duplicated(), "", rows["term_p"].map(as_pvalue))
        return table.assign(n=[f"{n:,}" for n in rows["n"]])

    def plot_odds_ratios(
        self,
        *,
        alpha: float = 0.05,
        towards: str | None = None,
        method: str = "wald",
        at: Values | None = None,
        labels: Mapping[str, str] | None = None,
        ax: Axes | None = None,
    ) -> Axes:
        """A forest plot of the rows of `table`, which explains the arguments."""
        rows = self._reported(alpha, towards, method, at, labels).query("is_reference or coef.notna()")
        return plots.forest(rows, "Odds ratio", alpha, ax, is_ratio=True)

    def _reported(self, alpha: float, towards: str | None, method: str, at: Any, labels: Any) -> pd.DataFrame:
        """The numbers of `table`, as log odds. A reference, or a term with only a test, has none."""
        sample, names, rows, changes = self._sample, labels or {}, [], []
        test = partial(hypotheses.drop, self._fitted) if method == "profile" else self._type_two
        for terms, relatives, ratios in sections(sample, sample.values_given(at)):
            p = test(self._parameters_of(terms), self._parameters_of(relatives)).pvalue
            for ratio in ratios:
                who = ratio.where | {s.variable: s.level for s in ratio.steps if not isinstance(s, str)}
                rows.append((ratio.label(names), ratio.is_reference, sample.people_with(who), terms[0], p))
                changes.append(ratio.change)
        table = pd.DataFrame(rows, columns=["label", "is_reference", "n", "term", "term_p"])
        return table.join(self._log_ratios(changes, alpha, towards, method)).reset_index(drop=True)

    def interpret(
        self, term: str, logit: str | None = None, *, change: float = 1, alpha: float = 0.05
    ) -> str:
        """A term's rows of `table` in words, for one logit or for each. A number rises by `change`."""
        if logit not in [None, *self.labels]:
            raise ValueError(f"{logit!r} is not among the logits {listing(self.labels)}.")
        named = np.isin(self._sample.columns, self._sample.predictors.columns_of(term))
        found = [Ratio([], {}, named.astype(float))] if named[0] else []
        for terms, _, ratios in sections(self._sample, {}):
            if self._parameters_of(terms)[:, self._layout.index[named]].any():
                found += [ratio for ratio in ratios if ratio.change is not None and ratio.change[named].any()]
        logits = [k for k, label in enumerate(self.labels) if logit in (None, label)]
        sentences = [self._sentence(ratio, k, change, alpha) for ratio in found for k in logits]
        return "\n".join(sentences) or f"{term} has no odds ratio of its own. Interpret each variable in it."

    def _sentence(self, ratio: Ratio, k: int, change: float, alpha: float) -> str:
        steps, size = [], 1.0
        for step in ratio.steps:
            if not isinstance(step, str):
                steps.append("{} {} compared with {}".format(*map(briefly, step)))
            elif self._sample.categories.get(step, [None])[0] is False:
                steps.append(f"{step} True compared with False")
            else:
                steps.append(f"a {'rise' if change >= 0 else 'fall'} of {abs(change):g} in {step}")
                size *= change
        multipliers = size * np.bincount(self._layout.index[:, k], ratio.change, len(self._theta))
        logs = self.contrast(multipliers, alpha).iloc[0]
        value, lower, upper = _in_digits(logs["estimate"], logs["lower"], logs["upper"])
        odds = f"the odds of {self.structure.comparisons(self.levels)[k].in_words(self.levels)},"
        interval = f"({100 * (1 - alpha):g}% interval {lower} to {upper})."
        if not steps:
            return f"With every term at zero or at its reference level, {odds} are {value} {interval}"
        where = " and ".join(f"{name} is {briefly(held)}" for name, held in ratio.where.items())
        opening = f"For {steps.pop()}{where and ' where '}{where}, with any other predictors held fixed,"
        effects = "".join(f" the effect of {step} on" for step in reversed(steps))
        verb = "is an odds ratio" if steps else "are"
        return f"{opening}{effects} {odds} {verb} {value} times as high {interval}"


class PaperTable(pd.DataFrame):
    """A table of text, which LaTeX and Markdown must show as it stands."""

    @property
    def _constructor(self) -> type:
        return PaperTable

    def to_latex(self, *arguments: Any, **options: Any) -> Any:
        """As in pandas, but "95%" does not start a comment, nor does "<" print as "¡"."""
        return self._escaped(LATEX).to_latex(*arguments, **options | {"escape": False})

    def to_markdown(self, *arguments: Any, **options: Any) -> Any:
        """As in pandas, but 1.10 does not become 1.1, nor does "|" in a label start a column."""
        return self._escaped(MARKDOWN).to_markdown(*arguments, **{"disable_numparse": True} | options)

    def _escaped(self, signs: dict[str, str]) -> pd.DataFrame:
        def escape(text: Any) -> Any:
            return text.translate(str.maketrans(signs)) if isinstance(text, str) else text

        return pd.DataFrame(self).map(escape).rename(index=escape, columns=escape)


@np.errstate(all="ignore")
def _in_decimals(estimate: float, lower: float, upper: float, digits: int) -> list[str]:
    """A ratio and its limits, from their logs, with more places if the limits would look equal, or like 0."""
    ratios = np.exp([estimate, lower, upper])
    smallest = min(ratios[1], (ratios[2] - ratios[1]) / 2)
    needed = -int(np.floor(np.log10(smallest))) if 0 < smallest < np.inf else 0
    return [f"{each:.{max(digits, min(needed, 8))}f}" for each in ratios]


@np.errstate(all="ignore")
def _in_digits(estimate: float, lower: float, upper: float) -> list[str]:
    """The same for a sentence: to three digits, or enough to show a small departure from 1."""
    reach = max(abs(estimate), upper - estimate)
    digits = 2 - int(np.floor(np.log10(reach))) if 1e-9 < reach <= 0.05 else 3
    return [f"{each:#.{digits}g}".rstrip(".") for each in np.exp([estimate, lower, upper])]
