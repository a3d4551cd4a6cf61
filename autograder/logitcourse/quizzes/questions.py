"""The questions of each version, from the practice topics and from an instructor's own files."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from string import ascii_uppercase
from typing import NamedTuple

import numpy as np

from logitcourse.chapters.source import Source
from logitcourse.checking.tolerance import Array
from logitcourse.drills import topics
from logitcourse.drills.drill import TASK_DRAWS, Drill
from logitcourse.quizzes.options import WRONG, Option, options_of
from logitcourse.quizzes.own import own_questions
from logitcourse.randomising.draw import Numbers
from logitcourse.study.practice import topics_meant

MOST_QUESTIONS = 100
ATTEMPTS = 200
NEIGHBOURS = 3  # a version differs from this many before it, so that no neighbour has the same answer to copy


class Question(NamedTuple):
    """One version of a question, in Markdown."""

    topic: str
    text: str
    options: list[Option]
    working: str

    @property
    def right(self) -> int:
        return next(k for k, option in enumerate(self.options) if not option.mistakes)

    @property
    def letter(self) -> str:
        return ascii_uppercase[self.right]


class Version(Numbers):
    """One version's numbers, for a task that all versions share. A topic's next `turn` has its next task."""

    def __init__(self, seed: str, turn: int, version: str) -> None:
        super().__init__(f"{seed} {turn} {version}")
        self.shared, self.turn = Numbers(seed), turn

    def uniform(self, name: str, size: int) -> Array:
        if name in TASK_DRAWS:
            return np.roll(self.shared.uniform(name, size), self.turn)
        return super().uniform(name, size)


def versions_of(
    asked: list[str], count: int, seed: str, say: Callable[[str], None] = print
) -> list[list[Question]]:
    """The questions of each version. More versions, or more topics, leave the earlier ones as they were.

    Examples
    --------
    >>> first, second = versions_of(["odds", "chapter 3"], 2, "a secret")
    >>> [question.topic for question in first], first[0].text == second[0].text
    (['odds', 'adjacent'], False)
    """
    sources = [source for each in asked for source in _sources(each, say)]
    if len(sources) > MOST_QUESTIONS:
        raise ValueError(f"That makes {len(sources)} questions, and a quiz can have {MOST_QUESTIONS}.")
    papers: list[list[Question]] = [[] for _ in range(count)]
    turns = Counter[str]()
    for topic, source in sources:
        for k, paper in enumerate(papers):
            draws = (Version(f"{seed} {topic}", turns[topic], f"{k} {n}") for n in range(ATTEMPTS))
            if isinstance(source, Drill):
                paper.append(_question(topic, source, next(draws)))
            else:
                taken = [*paper, *(other[-1] for other in papers[max(0, k - NEIGHBOURS) : k])]
                paper.append(_new(topic, source, draws, {each.text for each in taken}))
        turns[topic] += 1
    return papers


def _question(topic: str, drill: Drill, draw: Numbers) -> Question:
    options = [
        each._replace(feedback=_for_a_calculator(each.feedback)) for each in options_of(drill.problem, draw)
    ]
    return Question(topic, drill.question, options, _for_a_calculator(drill.explanation))


def _for_a_calculator(advice: str) -> str:
    """Our advice names numpy's functions, and a student in the room has keys named ln and exp."""
    return re.sub(r"\bnp\.(?=exp|ln|sqrt)", "", re.sub(r"\bnp\.log\b", "ln", advice))


def _new(topic: str, pose: Callable[[Numbers], Drill], draws: Iterator[Numbers], taken: set[str]) -> Question:
    for draw in draws:
        drill = pose(draw)
        # In print, a hyphen is easy to miss. Practice keeps it, for those who copy a number into Python.
        text = re.sub(r"(?<= )-(?=\d)", "−", drill.question)
        question = _question(topic, drill._replace(question=text), draw)
        if len(question.options) > WRONG and question.text not in taken:
            return question
    raise ValueError(f"The topic {topic} has too few different questions to be asked so often.")


def _sources(asked: str, say: Callable[[str], None]) -> list[tuple[str, Drill | Callable[[Numbers], Drill]]]:
    if asked.casefold().endswith(".md"):
        return list(own_questions(Source(Path(asked)), say))
    return [(topic, topics(on_paper=True)[topic]) for topic in topics_meant(asked)]
