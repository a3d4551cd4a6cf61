"""Practice in fitting: a test of parallel slopes on an invented table of counts."""

import numpy as np
import pandas as pd

from logitcourse.checking.problem import Parts
from logitcourse.drills.drill import GRADES, Drill, pick, steps, table_of
from logitcourse.randomising.draw import Numbers
from logitcourse.topics.from_fits import ParallelSlopesTest, StatisticFromFits
from logitcourse.topics.likelihood import DegreesOfFreedom, ParameterCount, nested_test
from polylogit import Adjacent, Continuation, Cumulative, PolyLogit, Structure

GROUPS = ["control", "low", "high"]


def _study(draw: Numbers) -> tuple[Structure, pd.DataFrame, list[ParameterCount]]:
    """A structure, a row for each cell, and the sizes of the models with parallel and with free slopes."""
    structure = pick(draw, "structure", [Adjacent(), Continuation(), Cumulative()])
    grades = GRADES[: pick(draw, "levels", [3, 4])]
    counts = {group: draw.distinct(group, range(12, 60), len(grades)) for group in GROUPS}
    table = pd.DataFrame(
        {
            "grade": pd.Categorical(grades * len(GROUPS), grades, ordered=True),
            "dose": pd.Categorical(np.repeat(GROUPS, len(grades)), GROUPS),
            "count": np.concatenate(list(counts.values())),
        }
    )
    return (
        structure,
        table,
        [ParameterCount(len(grades), {"dose": 2}, parallel) for parallel in (True, False)],
    )


def _table_of_counts(draw: Numbers) -> Drill:
    structure, table, (small, large) = _study(draw)
    counts = table.pivot(index="dose", columns="grade", values="count")
    question = (
        "These invented counts give the patients of each `grade`, at each `dose`. Fit "
        f"{structure.name} logits, with dose as a category. Test parallel slopes against free ones by the "
        f"likelihood ratio. Give the statistic and its degrees of freedom.\n\n{table_of(counts)}"
    )
    hints = [
        "The data have a row for each cell, so the fit needs `weights`. Dose becomes two dummies.",
        f'Fit `grade ~ dose` with `{type(structure).__name__}()` and `weights="count"`, then test it.',
    ]
    statistic = StatisticFromFits(
        structure, "grade ~ dose", table, "dose", parallel=True, weights="count", read=ParallelSlopesTest
    )
    problem = Parts(statistic=statistic, df=DegreesOfFreedom(small, large))
    return Drill(question, table, problem, hints, steps({"parameters": [small.value(), large.value()]}))


def _printed_fits(draw: Numbers) -> Drill:
    structure, table, (small, large) = _study(draw)
    fit = PolyLogit.from_formula("grade ~ dose", table, structure, parallel=True, weights="count").fit()
    free = fit.llf + fit.test_parallel(method="lr").statistic / 2
    llf = pd.Series({"no predictor": fit.llnull, "parallel slopes": fit.llf, "free slopes": free}).round(2)
    output = llf.to_frame("log-likelihood")
    question = (
        f"In an invented study, the response has {table['grade'].nunique()} levels. The one predictor has 3 "
        f"categories. Three models with {structure.name} logits were fitted. Give the statistic and the "
        f"degrees of freedom of the likelihood-ratio test of parallel slopes.\n\n{table_of(output)}"
    )
    hints = [
        "The statistic is twice the gain from parallel slopes to free ones.",
        "Each of the two dummies has one parallel slope, or one free slope for each logit.",
    ]
    working = steps({"gain": llf.diff()["free slopes"], "parameters": [small.value(), large.value()]})
    return Drill(question, llf, Parts(**nested_test(small, large, list(llf[1:]))), hints, working)


TOPICS = {"parallel-slopes": _table_of_counts}
ON_PAPER = {"parallel-slopes": _printed_fits}
