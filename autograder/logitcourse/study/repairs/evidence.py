"""Weighing the repairs that fit against chance.

Among hundreds of repairs, some land near any value. So the odds on a repair are how common its slip is,
divided by the chance that a repair at random would have come as near.
"""

import re
from collections import defaultdict
from contextlib import suppress
from numbers import Real
from typing import Any

import numpy as np

from logitcourse.checking.function import Function
from logitcourse.checking.plain import to_plain
from logitcourse.checking.tolerance import TOLERANCE, Array, Flags
from logitcourse.study.repairs.code import Code
from logitcourse.study.repairs.kinds import KINDS, Edit, Fits
from logitcourse.study.repairs.purity import TABLES
from logitcourse.study.repairs.replay import Exhausted, Replay

ENOUGH = 2.0  # the odds at which a repair is worth telling
CERTAIN = 20  # the odds at which it ends the search, and can come before a known mistake
RIVAL = 0.2  # a repair with this share of the best odds is another explanation
LEAST_CHANCE = 1e-6
_EDGE = r"[][(){},:=\n]"  # of an entry in a list or dict


class Goal:
    """A wrong answer, or the wrong part of one that has this name, and the repairs found for it."""

    def __init__(self, asked: Any, name: str | None, answer: object) -> None:
        self.asked, self.name = asked, name
        self.problem = asked if name is None else asked.parts[name]
        self.right = np.unique(numbers(self.problem.right_answer()))
        self.given = numbers(self._part(answer))
        self.errors = _gaps(self.right, self.given)
        self.near = max(getattr(self.problem, "tolerance", 0), TOLERANCE) + abs(self.right) / 200
        self.whole: Fits = {}
        self.partial: dict[frozenset[int], Fits] = defaultdict(dict)  # by the entries that they mend

    def consider(self, edit: Edit, code: Code, answer: Any) -> None:
        if isinstance(self.problem, Function):  # it is right on several calls, which chance will not do
            if self.problem.is_right(answer):
                self.whole[edit] = edit.prior / LEAST_CHANCE
            return
        found = numbers(self._part(answer))
        gaps = _gaps(self.right, found)
        hits, wrong = gaps <= self.near, self.errors > self.near
        if not hits.any() or not (hits | wrong).all() or self._would_give_away(edit, code):
            return
        if hits.all() and self._is_met_by(answer):
            resized = 10 if found.size != self.given.size else 1  # to get the count right is evidence too
            self.whole[edit] = resized * edit.prior / self._chance(edit, code, gaps, gaps < self.errors)
        elif (mended := hits & wrong).any() and found.size == self.given.size:
            entries = frozenset(np.flatnonzero(mended).tolist())
            self.partial[entries][edit] = edit.prior / self._chance(edit, code, gaps, mended)

    def is_settled(self, prior: float) -> bool:
        """Whether a repair is found that no slip so rare could rival."""
        return any(odds >= CERTAIN and RIVAL * edit.prior > prior for edit, odds in self.whole.items())

    def slips(self, code: Code, replay: Replay) -> list[Fits]:
        """One slip that explains the wrong value, or else several that each explain some of its entries."""
        if fits := _credible(self.whole):
            return [fits]
        several, mended = [], frozenset[int]()
        for entries, fits in sorted(self.partial.items(), key=lambda item: -sum(item[1].values())):
            if not entries & mended and (best := _credible(fits)):
                several.append(best)
                mended |= entries
        together = code.changed(change for fits in several for change in next(iter(fits)).changes)
        with suppress(Exception, Exhausted):
            if several and self._is_met_by(replay.run(together)):
                return several
        return []

    def _is_met_by(self, answer: Any) -> bool:
        return self.problem.accepts(self._part(answer)) if self.name else self.problem.is_right(answer)

    def _part(self, answer: Any) -> Any:
        return answer if self.name is None else self.asked.split(to_plain(answer))[self.name]

    def _would_give_away(self, edit: Edit, code: Code) -> bool:
        """Whether it types a right value itself. To tell of that would let guesses find its digits."""
        if KINDS[edit.kind].name not in ("miscopied-number", "sign-slip"):
            return False
        if edit.kind == "fumbled" and self.given.size > 1:  # among right values, its digits are no guess
            return False
        for start, _, new in edit.changes:
            if edit.kind == "fumbled" and (abs(abs(self.right) - float(new)) <= TOLERANCE).any():
                return True
            before, after = re.split(_EDGE, code.bare[:start])[-1], re.split(_EDGE, code.bare[start:])[0]
            with suppress(ValueError):  # unless it is a number on its own
                if float(before + after) in self.given:
                    return True
        return False

    def _chance(self, edit: Edit, code: Code, gaps: Array, mended: Flags) -> float:
        """That a repair at random would come as near as this one did."""
        size = np.maximum(abs(self.right), max(abs(self.right).mean(), 0.1))
        # Whole numbers give whole numbers, so to meet one exactly is no feat. To meet 0.41666… is.
        grain = np.array([_last_place(each) for each in self.right])
        is_counting = (grain == 1) & (self.given % 1 == 0).all() & (not re.search(r"\.\d", code.bare))
        grain = np.where(is_counting, 1, grain / KINDS[edit.kind].fineness)
        chances = np.minimum(np.maximum(10 * gaps, grain) / size, 1)
        # Entries share their working, so they are not independent witnesses.
        best, *others = np.sort(chances[mended] if mended.any() else np.maximum(chances, 0.002))
        return float(max(best * np.sqrt(np.prod(others)), LEAST_CHANCE))


def _credible(fits: Fits) -> Fits:
    """The best repair and its rivals, best first; or none, if chance could have done as well."""
    if sum(fits.values()) < ENOUGH:
        return {}
    ranked = sorted(fits.items(), key=lambda item: -item[1])
    return {edit: odds for edit, odds in ranked if odds >= RIVAL * ranked[0][1]}


def numbers(value: Any) -> Array:
    """The numbers in a value, whatever its form."""
    if isinstance(value, Real):
        return np.array([float(value)])
    if type(value) in (np.ndarray, *TABLES):
        with suppress(ValueError, TypeError):
            return np.asarray(value, dtype=float).ravel()
    if isinstance(value, dict | list | tuple | type({}.values())):
        inner = value.values() if isinstance(value, dict) else value
        return np.concatenate([[], *map(numbers, inner)])
    return np.array([])


def _gaps(right: Array, found: Array) -> Array:
    """How far each right number is from the nearest of those found."""
    return np.fmin.reduce(abs(right[:, None] - found), axis=1, initial=np.inf)


def _last_place(number: float) -> float:
    return next((10.0**-k for k in range(7) if abs(round(float(number), k) - number) < 1e-11), 1e-7)
