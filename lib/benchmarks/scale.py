"""How time by the clock, and memory, grow with the rows at 20 predictors, as a Markdown table.

python lib/benchmarks/scale.py
"""

import time
import tracemalloc
from collections.abc import Callable

import numpy as np
import pandas as pd

from polylogit import (
    Adjacent,
    Baseline,
    Continuation,
    Cumulative,
    MaxDiffLogit,
    PolyLogit,
    TrinomialLogit,
    find_cutoffs,
    simulate,
    stack,
)

SIZES = (10_000, 1_000_000)


def calls(rows: int) -> dict[str, Callable[[], object]]:
    """What users call, on five levels (three for the trinomial method), or 20 items in tasks of four."""
    random = np.random.default_rng(0)
    X, p = random.normal(size=(rows, 20)), random.dirichlet(np.ones(5), rows)
    y = simulate(Cumulative(), X, [-1.5, -0.5, 0.5, 1.5], random.normal(size=20) / 4, seed=1).to_numpy(int)
    three, eta = np.digitize(y, [1, 3]), Cumulative().logits(p)
    fit = PolyLogit(y, X, Cumulative()).fit()
    tasks = pd.DataFrame({"person": np.arange(rows) // 40, "task": np.arange(rows) // 4})
    tasks["item"] = random.random((rows // 4, 20)).argsort()[:, :4].ravel()
    tasks["choice"] = np.tile(["best", "neither", "neither", "worst"], rows // 4)
    return {
        **{
            f"fit, {structure.name}": lambda structure=structure: PolyLogit(y, X, structure).fit().bse
            for structure in (Baseline(), Adjacent(), Continuation(), Cumulative())
        },
        "fit, trinomial": lambda: TrinomialLogit(three, X).fit().bse,
        "fit, MaxDiff": lambda: MaxDiffLogit(tasks, "item", "choice", ["person", "task"]).fit().bse,
        "`predict`": lambda: fit.predict(X),
        "`predict_interval`": lambda: fit.predict_interval(X),
        "`marginal_effects`": fit.marginal_effects,
        "`standardised_probabilities`, two values": lambda: fit.standardised_probabilities({"x1": [0, 1]}),
        "`find_cutoffs`": lambda: find_cutoffs(three, X[:, 0]),
        "`stack`": lambda: stack(three, X),
        "`Adjacent().logits`": lambda: Adjacent().logits(p),
        "`Adjacent().probabilities`": lambda: Adjacent().probabilities(eta),
    }


def best_time(call: Callable[[], object]) -> float:
    times: list[float] = []
    while len(times) < 5 and sum(times) < 1.5:
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return min(times)


def peak_memory(call: Callable[[], object]) -> int:
    """The most bytes that Python and numpy held at once, beyond what they held before."""
    tracemalloc.start()
    call()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak


def main() -> None:
    by_size = [calls(rows) for rows in SIZES]
    print("| Call |", *(f"{rows:,} rows, ms |" for rows in SIZES), f"Peak at {SIZES[-1]:,}, MB |")
    print("|---|" + "--:|" * (len(SIZES) + 1))
    for name, largest in by_size[-1].items():
        times = (f"{1000 * best_time(each[name]):,.1f} |" for each in by_size)
        print(f"| {name} |", *times, f"{peak_memory(largest) / 1e6:,.0f} |", flush=True)


if __name__ == "__main__":
    main()
