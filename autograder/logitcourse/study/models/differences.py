"""How the learner's model differs from the wanted one. Columns are compared by value, and not by name."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from logitcourse.study.models.description import (
    ADJACENT,
    BASELINE,
    BINARY,
    CONDITIONAL,
    CUMULATIVE,
    LOGIT,
    MAXDIFF,
    STACKED,
    Model,
)

# These leave the fitted probabilities as they are. They matter only to an answer that reads these attributes.
OF_COEFFICIENTS = {"params", "coef", "bse", "coef_se", "pvalues", "conf_int", "odds_ratios", "table"}
OF_ERRORS = {"bse", "coef_se", "pvalues", "tvalues", "conf_int", "contrast", "wald_test", "wald_test_terms"}
RECODINGS = {"reversed-response", "equivalent-structure", "other-reference", "other-coding"}


class Difference(NamedTuple):
    """`code` names the mistake, and the facts fill in its sentence."""

    code: str
    facts: tuple[Any, ...] = ()

    def matters(self, attributes: set[str]) -> bool:
        if self.code in RECODINGS:
            return bool(attributes & OF_COEFFICIENTS)
        return bool(attributes & OF_ERRORS) if "cluster" in self.code else True


def is_another_route(theirs: Model, wanted: Model) -> bool:
    """Whether it may be the same model built in another way, as stages are from binary fits to risk sets."""
    if not {theirs.method, wanted.method} & {LOGIT, CONDITIONAL}:
        return False
    if wanted.structure == BINARY:
        return theirs.structure != BINARY and theirs.method in (LOGIT, STACKED, MAXDIFF)
    return theirs.structure == BINARY and (theirs.size != wanted.size or not wanted.parallel)


def differences(theirs: Model, wanted: Model) -> Iterator[Difference]:
    """The most basic comes first, since it may be the reason for the others."""
    if theirs.method != wanted.method:
        yield Difference("other-method", (theirs.method, wanted.method))
    if len(theirs.levels) != len(wanted.levels):
        yield Difference("other-levels", (len(theirs.levels), len(wanted.levels)))
    is_aligned = _have_the_same_rows(theirs, wanted)
    yield from _of_rows(theirs, wanted, is_aligned)
    order = _order_of_levels(theirs, wanted, is_aligned)
    if order is None:
        yield Difference("other-response")
    yield from _of_terms(theirs, wanted, is_aligned)
    yield from _of_structure(theirs, wanted, order or [])
    for name in wanted.settings.keys() & theirs.settings.keys():
        if theirs.settings[name] != wanted.settings[name]:
            yield Difference("other-setting", (name,))
    if theirs.clusters != wanted.clusters:
        yield (
            Difference("other-clusters", (theirs.clusters,)) if theirs.clusters else Difference("no-clusters")
        )
    if is_aligned and (recoded := [name for name in wanted.slopes if not _has(theirs, wanted.X[name])]):
        yield Difference("other-coding", (_terms(recoded),))


def _have_the_same_rows(theirs: Model, wanted: Model) -> bool:
    """In the same order, so that they can be compared row by row."""
    if len(theirs.y) != len(wanted.y):
        return False
    return bool((theirs.y == wanted.y).all()) or any(_has(theirs, wanted.X[name]) for name in wanted.slopes)


def _has(model: Model, column: pd.Series) -> bool:
    return bool(np.isclose(model.X.to_numpy(), column.to_numpy()[:, None]).all(axis=0).any())


def _of_rows(theirs: Model, wanted: Model, is_aligned: bool) -> Iterator[Difference]:
    """A table of counts and a row for each person are the same data."""
    if is_aligned:
        is_same = np.allclose(theirs.weights, wanted.weights)
    else:
        shared = [name for name in wanted.slopes if name in theirs.X]
        summaries = [
            [*sorted(np.bincount(each.y, each.weights)), *(each.weights @ each.X[shared])]
            for each in (theirs, wanted)
        ]
        is_same = len(summaries[0]) == len(summaries[1]) and np.allclose(summaries[0], summaries[1])
    if is_same:
        return
    if (theirs.weights == 1).all() and (wanted.weights != 1).any():
        yield Difference("counts-ignored")
    elif is_aligned:
        yield Difference("other-weights")
    else:
        which = "the same number of other" if np.isclose(theirs.size, wanted.size) else ""
        yield Difference(
            "other-rows", (round(theirs.size), which or ("fewer" if theirs.size > wanted.size else "more"))
        )


def _order_of_levels(theirs: Model, wanted: Model, is_aligned: bool) -> list[int] | None:
    """Where each of their levels stands among the wanted ones. None if they are other groups of rows."""
    if is_aligned:
        pairs = np.unique(theirs.y * (len(wanted.levels) + 1) + wanted.y)
        is_one_to_one = len(pairs) == len(np.unique(theirs.y)) == len(np.unique(wanted.y))
        return (pairs % (len(wanted.levels) + 1)).tolist() if is_one_to_one else None
    is_named = sorted(theirs.levels) == sorted(wanted.levels)
    return [wanted.levels.index(level) for level in theirs.levels] if is_named else []


def _of_terms(theirs: Model, wanted: Model, is_aligned: bool) -> Iterator[Difference]:
    missing, extra = _beyond(wanted, theirs, is_aligned), _beyond(theirs, wanted, is_aligned)
    if altered := [term for term in missing if term in _terms(theirs.slopes)]:
        yield Difference("other-values", (altered,))
    elif missing and extra:
        yield Difference("other-terms", (missing, extra))
    elif missing:
        yield Difference("predictor-left-out", (missing,))
    elif extra:
        yield Difference("extra-predictor", (extra,))
    has, needs = (_spans(each.X.to_numpy(), np.ones((len(each.y), 1)))[0] for each in (theirs, wanted))
    if has != needs:
        yield Difference("no-constant" if needs else "extra-constant")


def _beyond(model: Model, other: Model, is_aligned: bool) -> list[str]:
    """The terms of one model that the other cannot make from its own."""
    if not is_aligned:
        return [term for term in _terms(model.slopes) if term not in _terms(other.slopes)]
    columns = np.column_stack([np.ones(len(other.y)), other.X])
    is_made = _spans(columns, model.X[model.slopes].to_numpy())
    return _terms([name for name, made in zip(model.slopes, is_made, strict=True) if not made])


def _spans(columns: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Which of the targets are sums of multiples of these columns."""
    left = targets - columns @ np.linalg.lstsq(columns, targets, rcond=None)[0]
    return abs(left).max(axis=0) <= 1e-6 * abs(targets).max(axis=0)


def _terms(columns: list[str]) -> list[str]:
    """Those of the formula that gave these columns, as distance:school gave distance:school[T.primary]."""
    return list(dict.fromkeys(re.sub(r"\[[^\]]*\]", "", column) for column in columns))


def _of_structure(theirs: Model, wanted: Model, order: list[int]) -> Iterator[Difference]:
    structures = {theirs.structure, wanted.structure}
    # With free slopes, these two give the same probabilities, in whatever order the levels stand.
    is_unordered = structures <= {BASELINE, ADJACENT} and not theirs.parallel and not wanted.parallel
    if theirs.structure != wanted.structure:
        code = "equivalent-structure" if is_unordered else "other-structure"
        yield Difference(code, (theirs.structure, wanted.structure))
    if structures == {BASELINE}:
        if order and order[theirs.reference] != wanted.reference:
            name = wanted.levels[order[theirs.reference]]
            yield Difference("other-reference", (name, wanted.levels[wanted.reference]))
    elif order != sorted(order):
        is_mirrored = order == sorted(order, reverse=True) and structures <= {BINARY, ADJACENT, CUMULATIVE}
        code = "reversed-response" if is_mirrored else "other-coding" if is_unordered else "other-order"
        yield Difference(code, (theirs.levels,))
    # Where the columns have other names, only their number can be compared.
    is_named = set(theirs.slopes) == set(wanted.slopes)
    shared, to_share = (set(each.parallel) if is_named else len(each.parallel) for each in (theirs, wanted))
    if shared != to_share:
        yield Difference("parallel-misread", (_terms(theirs.parallel),))


def other_cases(theirs: list[dict[str, Any]], wanted: list[dict[str, Any]]) -> Iterator[Difference]:
    """A predictor that they set to a value that is not asked about, in place of one that is."""
    for name in dict.fromkeys(name for case in wanted for name in case):
        given, asked = (
            {value for case in cases if name in case for value in case[name]} for cases in (theirs, wanted)
        )
        if given - asked and asked - given:
            yield Difference("other-case", (name, sorted(given - asked, key=str)[0]))
