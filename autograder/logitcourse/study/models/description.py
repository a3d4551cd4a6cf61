"""A fitted model, described in the same terms whichever library made it."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

LOGIT, PROBIT, LEAST_SQUARES = "logit link", "probit link", "class OLS"
CONDITIONAL, STACKED, MAXDIFF = "conditional", "stacked", "maxdiff"
BINARY, BASELINE, ADJACENT, CUMULATIVE = "binary", "baseline-category", "adjacent-category", "cumulative"


@dataclass
class Model:
    """`y` holds positions in `levels`. `X` has a column of ones if the model has a constant of any kind."""

    method: str  # one of the names above, or such as "probit link" or "class GEE"
    levels: list[str]
    y: np.ndarray
    X: pd.DataFrame
    weights: np.ndarray
    structure: str = ""
    reference: int = 0
    parallel: list[str] = field(default_factory=list)  # columns of X
    clusters: int | None = None
    settings: dict[str, object] = field(default_factory=dict)  # by the name of the argument

    @property
    def size(self) -> float:
        return float(self.weights.sum())

    @property
    def slopes(self) -> list[str]:
        """The columns other than the constant."""
        return [name for name, column in self.X.items() if np.ptp(column.to_numpy()) > 0]


def is_fit(value: object) -> bool:
    return type(value).__module__.startswith(("polylogit.", "statsmodels.")) and hasattr(value, "model")


def describe(fit: Any) -> Model:
    model = _of_polylogit(fit) if type(fit).__module__.startswith("polylogit") else _of_statsmodels(fit)
    if len(model.levels) == 2:  # every structure is then the same logistic regression
        model.structure, model.parallel = BINARY, []
    return model


def _of_polylogit(fit: Any) -> Model:
    model = fit.model
    if hasattr(model, "use_worst"):
        rows = len(model.data)
        found = Model(MAXDIFF, [], np.zeros(rows, int), pd.DataFrame(index=range(rows)), np.ones(rows))
        found.settings, found.clusters = {"use_worst": model.use_worst}, fit.n_clusters
        return found
    sample = model.sample
    X = pd.DataFrame(sample.X, columns=sample.columns)
    found = Model(LOGIT, list(map(str, sample.levels)), sample.y, X, sample.weights, clusters=fit.n_clusters)
    found.settings = {"sampling_weights": sample.is_survey}
    if hasattr(model, "intercept"):
        found.method, found.settings["intercept"] = STACKED, model.intercept
        return found
    found.structure = model.structure.name
    found.parallel = [name for name, is_free in zip(X, model.free, strict=True) if not is_free]
    if found.structure == BASELINE:
        _, bottom = model.structure.sets(sample.levels)
        found.reference = int(bottom[0].argmax())
    return found


def _of_statsmodels(fit: Any) -> Model:
    model, kind = fit.model, type(fit.model).__name__
    values, y = np.unique(model.endog, return_inverse=True)
    X = pd.DataFrame(model.exog, columns=list(map(str, model.exog_names[: model.exog.shape[1]])))
    weights = np.ones(len(y)) * getattr(model, "freq_weights", 1) * getattr(model, "var_weights", 1)
    found = Model(
        {"Logit": LOGIT, "Probit": PROBIT}.get(kind, f"class {kind}"),
        [f"{value:g}" for value in values],
        y,
        X,
        weights,
    )
    found.clusters = getattr(fit, "n_groups", None) if getattr(fit, "cov_type", "") == "cluster" else None
    match kind:
        case "MNLogit":
            found.method, found.structure = LOGIT, BASELINE
            if isinstance(given := model.data.orig_endog, pd.Series):
                found.levels = given.astype(str).groupby(y).first().tolist()
        case "OrderedModel":
            found.method = {"logistic": LOGIT, "norm": PROBIT}.get(model.distr.name, "other link")
            found.structure, found.parallel = CUMULATIVE, list(X)
            found.levels = list(map(str, model.labels))
        case "ConditionalLogit":
            found.method, found.settings = CONDITIONAL, {"groups": len(pd.unique(np.asarray(model.groups)))}
        case "GLM":
            found.method = f"{type(model.family.link).__name__.lower()} link"
    if kind in ("OrderedModel", "ConditionalLogit"):  # the cuts stand for a constant, or it cancels
        X["Intercept"] = 1.0
    return found
