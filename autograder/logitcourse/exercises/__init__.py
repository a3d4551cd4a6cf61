"""The chapters' exercises: one module a chapter, each with its number, CHAPTER, and its list, EXERCISES."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from importlib import import_module
from pkgutil import iter_modules
from types import ModuleType

from logitcourse.checking.problem import Problem
from logitcourse.paths import chapters


@dataclass
class Exercise:
    """An exercise of a chapter: a problem, with its hints and its explained solution.

    Parameters
    ----------
    name : str
        What its `check` line calls it. Learners' answers and progress are kept under this name.
    pose : callable
        Makes the problem when it is first needed, so that loading the exercises fits no model.
    hints : list of str
        In Markdown, from a nudge to nearly the whole method.
    explanation : str
        The reasoning that `solution` shows, in Markdown.

    Examples
    --------
    >>> from logitcourse.exercises import Exercise
    >>> from logitcourse.topics.binary import Odds
    >>> rain = Exercise("rain", lambda: Odds(0.2, 0.8), ["Set rain against no rain."], "It is 0.2 / 0.8.")
    >>> rain.problem.check(0.25).status
    'correct'
    """

    name: str
    pose: Callable[[], Problem]
    hints: list[str]
    explanation: str

    @cached_property
    def problem(self) -> Problem:
        return self.pose()


@cache
def by_chapter() -> dict[str, list[Exercise]]:
    """The exercises by their chapter's number, such as "7" or "6b", in reading order."""
    found = {module.CHAPTER: module.EXERCISES for module in _modules()}
    return {chapter: found[chapter] for chapter in chapters() if chapter in found}


@cache
def by_name() -> dict[str, Exercise]:
    lists = [*by_chapter().values(), retired().values()]
    return {exercise.name: exercise for exercises in lists for exercise in exercises}


@cache
def retired() -> dict[str, Exercise]:
    """Those that only learners' earlier copies ask, each under the name of the one that took its place."""
    return {name: old for module in _modules() for name, old in getattr(module, "RETIRED", {}).items()}


def _modules() -> list[ModuleType]:
    return [import_module(f"{__name__}.{each.name}") for each in iter_modules(__path__) if not each.ispkg]
