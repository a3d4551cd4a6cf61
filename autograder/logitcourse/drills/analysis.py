"""Practice with checking a model and planning a study, on invented numbers."""

import numpy as np
import pandas as pd

from logitcourse.checking.problem import Parts
from logitcourse.drills.drill import GRADES, Drill, Topic, bullets, one_of, pick, steps
from logitcourse.randomising.draw import Numbers
from logitcourse.topics.model_checks import BrierScore, EmpiricalLogits, LogScore, PearsonResidual
from logitcourse.topics.planning import SampleSize, TreatedShares


def _residual(draw: Numbers) -> Drill:
    people, p = pick(draw, "people", list(range(60, 200, 10))), draw.number("p", 0.2, 0.45)
    observed = round(people * p) + pick(draw, "gap", [-11, -8, -6, 7, 9, 13])
    given = pd.Series({"people": people, "fitted probability": p, "observed count": observed})
    question = (
        "A model gives everyone in a group the same probability of severe disease. "
        "Find the Pearson residual of the group's count of severe cases, with the binomial variance."
        f"\n\n{bullets(given)}"
    )
    hints = ["The expected count is the sum of the probabilities.", r"Divide $O - E$ by $\sqrt{np(1 - p)}$."]
    working = steps({"expected count": people * p, "standard deviation": np.sqrt(people * p * (1 - p))})
    return Drill(question, given, PearsonResidual(observed, np.full(people, p)), hints, working)


def _empirical_logits(draw: Numbers) -> Drill:
    counts = pd.Series(draw.distinct("counts", range(1, 15), len(GRADES)), GRADES)
    question = (
        "Find this group's three empirical cumulative logits, lowest cut first. "
        f"Add ½ to each side of a cut.\n\n{bullets(counts)}"
    )
    hints = [
        "At each cut, count those up to it and those beyond.",
        "Add ½ to each, divide, and take the log.",
    ]
    up_to = counts.cumsum()[:-1]
    working = steps({"up to each cut": up_to, "beyond it": counts.sum() - up_to})
    return Drill(question, counts, EmpiricalLogits(counts), hints, working)


def _scores(draw: Numbers) -> Drill:
    forecasts = pd.DataFrame([draw.distribution(name, GRADES[:3]) for name in "AB"], index=["A", "B"])
    outcomes = [str(forecasts.loc["A"].idxmax()), str(forecasts.loc["B"].idxmin())]
    shown = [
        f"Patient {name}, whose outcome was **{outcome}**:\n\n{bullets(p)}"
        for (name, p), outcome in zip(forecasts.iterrows(), outcomes, strict=True)
    ]
    question = "\n\n".join(["Find the mean log score and the mean Brier score of these forecasts.", *shown])
    hints = [
        "Score each patient, and then average the two.",
        r"The log score is $-\log p_y$. The Brier score adds $(p_k - o_k)^2$ over all three levels.",
    ]
    problem = Parts(log=LogScore(forecasts, outcomes), brier=BrierScore(forecasts, outcomes))
    patients = [(forecasts.iloc[[k]], [outcome]) for k, outcome in enumerate(outcomes)]
    kinds = {"log scores": LogScore, "Brier scores": BrierScore}
    working = steps({name: [kind(*each).value() for each in patients] for name, kind in kinds.items()})
    return Drill(question, forecasts, problem, hints, working)


def _treated_shares(draw: Numbers) -> Drill:
    control, odds_ratio = draw.distribution("p", GRADES), draw.number("ratio", 1.4, 2.6)
    question = (
        f"A treatment multiplies the odds of being at or below each level by {odds_ratio:g}. "
        f"From these shares without it, find the four shares with it.\n\n{bullets(control)}"
    )
    hints = ["Find the odds at each cut, and multiply them.", "Turn them back into totals, and subtract."]
    odds = control.cumsum()[:-1] / (1 - control.cumsum()[:-1])
    new = odds * odds_ratio
    working = steps({"odds without it": odds, "odds with it": new, "totals with it": new / (1 + new)})
    return Drill(question, control, TreatedShares(control, odds_ratio), hints, working)


def _sample_size(draw: Numbers) -> Drill:
    shares, odds_ratio = draw.distribution("p", GRADES), draw.number("ratio", 1.3, 1.9)
    merged = pd.Series([shares.iloc[0], shares.iloc[1:].sum()])
    question = (
        f"A trial with two equal arms needs 80% power for an odds ratio of {odds_ratio:g}, in a two-sided "
        "test at 5%. The normal quantiles for those are 0.84 and 1.96. These shares are averaged over the "
        "arms. By Whitehead's formula, before rounding up, how many patients does it need in all with the "
        f"four levels, and with only two (none against the rest)?\n\n{bullets(shares)}"
    )
    hints = [
        r"Only the efficiency, $1 - \sum p_k^3$, differs between the two.",
        r"Divide $12 (1.96 + 0.84)^2$ by the efficiency and by $(\log \text{OR})^2$.",
    ]
    problem = Parts(four=SampleSize(shares, odds_ratio), two=SampleSize(merged, odds_ratio))
    working = steps({"efficiencies": [1 - sum(shares**3), 1 - sum(merged**3)], "log OR": np.log(odds_ratio)})
    return Drill(question, shares, problem, hints, working)


TOPICS: dict[str, Topic] = {
    "model-checks": one_of(_residual, _empirical_logits, _scores),
    "planning": one_of(_treated_shares, _sample_size),
}
