"""Time estimates plus standard errors beside the peers, by the clock, and print a Markdown table of ratios.

    python lib/benchmarks/peers.py [WORD ...]     # only the rows that contain every word

Use a quiet machine. It needs scikit-learn, and R with ordinal, survival and VGAM. A peer gets the better of
one thread and two, while polylogit always fits on one. Each peer's answer must agree with ours.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from itertools import product
from pathlib import Path

import formulaic
import numpy as np
import pandas as pd
import patsy
import statsmodels.api as sm
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

import polylogit
from polylogit import MaxDiffLogit, PolyLogit, TrinomialLogit

SECONDS = 0.2  # each fit is repeated for this long, and its best time counts
THREADS = (1, 2)
AGREEMENT = 0.001  # how near a peer's slopes must be to ours, in standard errors
STRUCTURES = {
    "baseline": polylogit.Baseline(),
    "cumulative": polylogit.Cumulative(),
    "adjacent": polylogit.Adjacent(),
    "continuation": polylogit.Continuation(),
    "profile": polylogit.Cumulative(),
}
R_PEERS = {"cumulative": "R clm", "adjacent": "R vglm", "profile": "R confint(clm)", "maxdiff": "R clogit"}
EXTRA_TERMS = {"factors": " + group + x0:group", "square": " + I(x0*x0)"}
Peer = Callable[[], np.ndarray]  # a fit, which returns its slopes


@dataclass(frozen=True)
class Case:
    model: str
    rows: int
    columns: int
    levels: int
    interface: str = "arrays"  # or a formula: "formula" for a plain sum, and otherwise a key of EXTRA_TERMS
    correlation: float = 0.3

    @property
    def shape(self) -> str:
        shape = f"{self.rows:,}×{self.columns}, K={self.levels}, {self.interface}"
        return shape if self.correlation else f"{shape}, uncorrelated"


def cases() -> list[Case]:
    shapes = {
        "baseline": [(100_000, 20, 5), (200_000, 2, 3), (3000, 100, 3), (5000, 5, 12), (10_000, 40, 8)],
        "cumulative": [(3000, 2, 3), (60_000, 16, 6), (200_000, 2, 3), (3000, 100, 3), (5000, 5, 12)],
        "adjacent": [(20_000, 20, 5)],
        "continuation": [(100_000, 20, 5)],
        "trinomial": [(100, 2, 3), (100_000, 20, 3), (3000, 100, 3)],
    }
    found = []
    for model, own in shapes.items():
        for shape in [(150, 3, 3), (1927, 24, 3)]:
            found += [Case(model, *shape), Case(model, *shape, "formula")]
        found += [Case(model, 3000, 6, 3, "factors"), *(Case(model, *shape) for shape in own)]
    return [
        *found,
        Case("cumulative", 3000, 6, 3, "formula"),
        Case("cumulative", 3000, 6, 3, "square"),
        Case("baseline", 3000, 6, 3, "square"),
        Case("cumulative", 60_000, 16, 6, "formula"),
        Case("baseline", 1927, 24, 3, correlation=0),
        Case("baseline", 100_000, 20, 2, correlation=0),
        Case("profile", 150, 3, 3, "formula"),
        Case("profile", 3000, 8, 5, "formula"),
        Case("maxdiff", 18_200, 13, 3, "tasks"),  # the course's survey
    ]


def make_data(case: Case) -> tuple[str, pd.DataFrame]:
    """Normal predictors with equal correlations, and a response drawn from the model."""
    if case.model == "maxdiff":
        return "choice ~ issue", polylogit.datasets.load_best_worst()
    random = np.random.default_rng(0)
    own, shared = random.normal(size=(case.rows, case.columns)), random.normal(size=(case.rows, 1))
    X = np.sqrt(1 - case.correlation) * own + np.sqrt(case.correlation) * shared
    X = X.round(4)  # so that R reads it quickly
    structure = STRUCTURES.get(case.model, polylogit.Adjacent())
    n_slopes = case.levels - 1 if case.model == "baseline" else 1
    slopes = random.normal(size=(case.columns, n_slopes)) / np.sqrt(case.columns)
    intercepts = structure.logits(np.full(case.levels, 1 / case.levels))
    data = pd.DataFrame(X).add_prefix("x")
    formula = f"y ~ {' + '.join(data)}{EXTRA_TERMS.get(case.interface, '')}"
    if case.interface == "factors":
        data["group"] = random.choice(list("abcde"), case.rows)
    y = polylogit.simulate(structure, X, intercepts, slopes, seed=random)
    return formula, data.assign(y=y.to_numpy(int))


def best_time(call: Callable[[], object]) -> float:
    """As in peers.R. A slow call is made three times, unless that would take over a second."""
    times: list[float] = []
    while sum(times) < SECONDS or (len(times) < 3 and sum(times) < 1):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return min(times)


def our_fit(case: Case, formula: str, data: pd.DataFrame) -> Callable:
    """From the user's input to a fit, with its labelled estimates and errors."""
    model = TrinomialLogit if case.model == "trinomial" else PolyLogit
    structure = [STRUCTURES[case.model]] if case.model in STRUCTURES else []
    if case.model == "maxdiff":
        build = partial(MaxDiffLogit, data, "issue", "choice", ["respondent", "task"])
    elif case.interface == "arrays":
        build = partial(model, data["y"].to_numpy(), np.ascontiguousarray(data.filter(like="x")), *structure)
    else:
        build = partial(model.from_formula, formula, data, *structure)

    def call() -> tuple:
        fit = build().fit()
        return fit, fit.params, fit.bse

    return call


def python_peers(case: Case, formula: str, data: pd.DataFrame) -> dict[str, list[Peer]]:
    """For each peer, its calls from the quickest to the most accurate."""
    y, X = data["y"].to_numpy(), np.ascontiguousarray(data.filter(like="x"))

    right = formula.partition("~")[2]
    # A peer's formula is parsed beforehand, since polylogit remembers a formula that it has parsed.
    readers = [partial(formulaic.Formula(right).get_model_matrix, data, output="numpy")]
    if case.interface != "factors":  # there patsy is slower, and has its columns in another order
        readers.append(partial(patsy.dmatrix, patsy.ModelDesc.from_formula(right), data))
    read = None if case.interface == "arrays" else min(readers, key=best_time)

    def matrix() -> np.ndarray:
        return X if read is None else np.asarray(read())[:, 1:]

    def with_errors(model: type, outcome: np.ndarray, design: np.ndarray, **options: object) -> np.ndarray:
        fit = model(outcome, design, check_rank=False).fit(disp=False, **options)
        return np.array([fit.params, fit.bse])[0]

    def multinomial() -> np.ndarray:
        model = sm.Logit if case.levels == 2 else sm.MNLogit
        return with_errors(model, y, np.column_stack([np.ones(len(y)), matrix()]))[1:]

    def scikit_learn(solver: str, tol: float) -> np.ndarray:  # it gives no errors, so it does less than we do
        coef = LogisticRegression(C=np.inf, solver=solver, tol=tol, max_iter=1000).fit(matrix(), y).coef_
        return (coef if len(coef) == 1 else coef[1:] - coef[0]).T

    def stacked() -> np.ndarray:
        blocks = [np.flatnonzero(y == level) for level in (2, 1, 0, 1)]
        row, sizes = np.concatenate(blocks), [len(block) for block in blocks]
        X2 = np.column_stack([np.ones(len(y)), matrix()])[row] * np.repeat([1, 1, -1, -1], sizes)[:, None]
        outcome = np.repeat([1, 0, 1, 0], sizes)
        return with_errors(sm.Logit, outcome, X2, cov_type="cluster", cov_kwds={"groups": row})[1:]

    def risk_sets() -> np.ndarray:
        steps = case.levels - 1
        step, row = np.nonzero(y >= np.arange(steps)[:, None])
        design = np.column_stack([np.eye(steps)[step], matrix()[row]])
        return with_errors(sm.Logit, 1.0 * (y[row] > step), design)[steps:]

    if case.model != "baseline":
        return {"statsmodels Logit": [stacked if case.model == "trinomial" else risk_sets]}
    peers: dict[str, list[Peer]] = {
        f"scikit-learn {solver}": [partial(scikit_learn, solver, 10.0**-digits) for digits in range(4, 11)]
        for solver in ("lbfgs", "newton-cg", "newton-cholesky")
    }
    return peers | {"statsmodels Logit" if case.levels == 2 else "statsmodels MNLogit": [multinomial]}


def fastest_in_python(peers: dict[str, list[Peer]], slopes: np.ndarray, se: np.ndarray) -> tuple[float, str]:
    """Two threads can at best halve a time, so a peer that is far behind on one is not tried further."""
    best = (np.inf, "")
    for name, calls in peers.items():
        with threadpool_limits(1):
            for call in calls:
                start = time.perf_counter()
                if (abs(call().ravel() - slopes) < AGREEMENT * se).all():
                    break
            else:
                raise AssertionError(f"{name} does not reach our answer.")
        if time.perf_counter() - start < 3 * best[0] + SECONDS:
            for threads in THREADS:
                with threadpool_limits(threads):
                    best = min(best, (best_time(call), name))
    return best


def start_r(threads: int) -> subprocess.Popen:
    command, pipe = ["Rscript", str(Path(__file__).with_suffix(".R"))], subprocess.PIPE
    environment = os.environ | {"OPENBLAS_NUM_THREADS": str(threads), "OMP_NUM_THREADS": str(threads)}
    return subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, env=environment)


def fastest_in_r(sessions: list, case: Case, formula: str, data: pd.DataFrame, expected: float) -> float:
    """R's best time, which leaves out starting R and reading the data."""
    times, interfaces = [], {case.interface}
    if case.model == "cumulative":
        interfaces.add("formula")  # on some shapes `clm` is quicker than `clm.fit`
    with tempfile.TemporaryDirectory() as folder:
        data.to_csv(file := Path(folder, "data.csv"), index=False)
        for session, interface in product(sessions, interfaces):
            print(file, case.model, interface, SECONDS, formula, sep="\t", file=session.stdin, flush=True)
            seconds, answer = map(float, session.stdout.readline().split())
            np.testing.assert_allclose(answer, expected, rtol=1e-4 if case.model == "profile" else 1e-7)
            times.append(seconds)
    return min(times)


def race(case: Case, sessions: list) -> tuple[float, str, float]:
    """Our time, the fastest peer, and its time."""
    formula, data = make_data(case)
    ours = our_fit(case, formula, data)
    fit, _, _ = ours()
    if case.model == "profile":
        ours = partial(fit.conf_int, method="profile")
    before = best_time(ours)
    if case.model in R_PEERS:
        expected = abs(ours().to_numpy()[case.levels - 1 :]).sum() if case.model == "profile" else fit.llf
        theirs, peer = fastest_in_r(sessions, case, formula, data, expected), R_PEERS[case.model]
    else:
        is_slope = ~fit.params.index.str.startswith("Intercept")
        slopes, se = fit.params[is_slope].to_numpy(), fit.bse[is_slope].to_numpy()
        theirs, peer = fastest_in_python(python_peers(case, formula, data), slopes, se)
    return min(before, best_time(ours)), peer, theirs  # two turns, as each peer has


def main(words: list[str]) -> None:
    ratios: dict[str, dict[str, str]] = {}
    with ExitStack() as running:
        sessions = [running.enter_context(start_r(threads)) for threads in THREADS]
        for case in cases():
            label = f"{case.model}, {case.shape}"
            if all(word in label for word in words):
                ours, peer, theirs = race(case, sessions)
                print(f"{label}: {1000 * ours:,.2f} ms; {peer}: {1000 * theirs:,.2f} ms", flush=True)
                ratio = round(theirs / ours, 1)
                ratios.setdefault(case.shape, {})[case.model] = f"**{ratio}**" if ratio < 2 else f"{ratio}"
    table = pd.DataFrame(ratios).T.fillna("")
    for row in [["Data", *table], ["---"] * (1 + table.shape[1]), *table.itertuples()]:
        print("", *row, "", sep="|")


if __name__ == "__main__":
    main(sys.argv[1:])
