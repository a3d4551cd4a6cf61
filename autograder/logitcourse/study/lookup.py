"""From what a learner typed to the exercise that they meant, or to a message that says what to type."""

import re
from collections.abc import Callable
from difflib import get_close_matches
from functools import lru_cache
from numbers import Real

from logitcourse.chapters.catalogue import asked, chapters, exercises
from logitcourse.chapters.exercise import Exercise
from logitcourse.drills import topics
from logitcourse.drills.drill import Drill
from logitcourse.randomising.draw import Numbers
from logitcourse.study.copies import practice_notebook
from logitcourse.study.models.finding import Solution

NAME_FIRST = 'The exercise\'s name comes first, in quotes, or its number, such as "3.2".'
_NUMBER = re.compile(r"(?:ex(?:ercise)?\.?\s*)?0?(\d+[a-z]?\.\d+)\.?")

# Those of the practice edition that this kernel is running. Each is made when it is asked for.
open_questions: dict[str, Callable[[], Exercise]] = {}


@lru_cache
def solution_of(name: str) -> Solution | None:
    """The chapter's code down to this exercise's solution. A practice problem has none."""
    if name not in exercises():
        return None
    source = chapters()[exercises()[name].chapter]
    (span,) = (each for each in source.spans if each.name == name)
    for answer in span.having("answer"):
        cells = sorted({*source.shown, *span.blocks}, key=lambda cell: cell.line)  # it may be retired
        code = [cell.text for cell in cells if cell.role in ("code", "answer") and cell.line <= answer.line]
        return Solution(code, answer.variable)
    return None


@lru_cache
def drawn(topic: str, seed: str) -> tuple[Exercise, Drill]:
    """A practice problem. Its name is all that is needed to make it again, in any kernel."""
    drill = topics()[topic](Numbers(f"practice {seed}"))
    return Exercise(f"practice-{topic}-{seed}", lambda: drill.problem, drill.hints, drill.explanation), drill


def find(typed: object) -> Exercise:
    """An exercise by its name or its number, or a practice problem by its name."""
    if isinstance(typed, Real):
        typed = _in_quotes(typed)
    if not isinstance(typed, str):
        raise TypeError(NAME_FIRST)
    name = typed.strip()
    if name in exercises():
        return exercises()[name]
    if name in open_questions:
        return open_questions[name]()
    if number := _NUMBER.fullmatch(name.casefold()):
        return _numbered(number[1])
    for topic in sorted(topics(), key=len, reverse=True):  # "odds-ratios" before "odds"
        if name.startswith(prefix := f"practice-{topic}-"):
            return drawn(topic, name.removeprefix(prefix))[0]
    raise ValueError(_no_such_exercise(name))


def _numbers() -> dict[str, str]:
    return {exercise.number: name for name, exercise in asked().items()}


def _in_quotes(number: Real) -> str:
    if f"{number}" not in _numbers():
        raise TypeError(f"{NAME_FIRST} No exercise has the number {number}.")
    if f"{number}0" in _numbers():
        raise ValueError(
            f'To Python, {number} and {number}0 are one number. Use quotes: "{number}" or "{number}0".'
        )
    return f"{number}"


def _numbered(number: str) -> Exercise:
    if number in _numbers():
        return exercises()[_numbers()[number]]
    chapter = number.partition(".")[0]
    there = [each for each in _numbers() if each.startswith(f"{chapter}.")]
    has = f"Chapter {chapter} has {there[0]} to {there[-1]}." if there else f"There is no chapter {chapter}."
    raise ValueError(f"There is no exercise {number}. {has}")


def _no_such_exercise(name: str) -> str:
    if notebook := practice_notebook(name):
        return (
            f"{name!r} is a question of an assignment, and this tool is for the chapters' exercises. "
            f"For hints and to see a score, work in `{notebook}`, beside the chapters. "
            "Homework for a class is marked after you hand it in."
        )
    by_variable = [p.name for p in asked().values() if re.search(rf"^{re.escape(name)} =", p.code, re.M)]
    guesses = by_variable if len(by_variable) == 1 else get_close_matches(name.casefold(), asked(), n=1)
    advice = 'Give the name in its `check` line, or its number, such as "3.2".'
    if guesses:
        advice = f"Did you mean {guesses[0]!r}, exercise {asked()[guesses[0]].number}?"
    return f"There is no exercise {name!r}. {advice}"
