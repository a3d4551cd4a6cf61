"""`practice`: endless new problems, judged and diagnosed like the chapters' exercises."""

import re
import secrets
import zlib
from collections import Counter
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

from IPython import get_ipython

from logitcourse.chapters.catalogue import chapters
from logitcourse.checking.problem import Parts
from logitcourse.drills import topics
from logitcourse.drills.drill import pick
from logitcourse.notebooks.display import Text, forgiving
from logitcourse.randomising.draw import Numbers
from logitcourse.study import feedback
from logitcourse.study.lookup import drawn

SEEDS = 10**6
_calls: Counter[str] = Counter()


@dataclass(frozen=True, repr=False)
class Practice(Text):
    """A practice problem. `given` holds the numbers that it shows."""

    name: str
    given: Any

    @forgiving
    def check(self, answer: object) -> feedback.ShownVerdict:
        return feedback.check(self.name, answer)

    @forgiving
    def hint(self, level: int | None = None) -> Text:
        return feedback.hint(self.name, level)

    @forgiving
    def solution(self) -> Text:
        return feedback.solution(self.name)


@forgiving
def practice(topic: str | int | None = None, seed: int | None = None, show: bool = True) -> Practice:
    """Show a made-up problem, with the lines that check your answer to it.

    Parameters
    ----------
    topic : str, optional
        Such as "odds" or "adjacent", or a chapter's number. By default, any topic. A topic that does not
        exist lists those that do.
    seed : int, optional
        The problem's number. The same number gives the same problem again. With none, each cell of a
        notebook has a problem of its own and keeps it, so that your answer is still right tomorrow.
    show : bool
        False keeps the problem from being shown again, in the cell where you answer it.

    Returns
    -------
    Practice
        It shows itself in a notebook, and has `given`, `check(answer)`, `hint()` and `solution()`.

    Examples
    --------
    >>> from logitcourse import practice
    >>> problem = practice("adjacent", 1)
    >>> problem.name
    'practice-adjacent-1'
    >>> problem.check([0, 0]).status
    'incorrect'
    """
    seed = _seed_for_this_call() if seed is None else seed
    number = str(seed).removesuffix(".0")
    if not re.fullmatch(r"-?\w+", number):
        raise ValueError('After the topic comes the problem\'s number: `practice("odds", 2)`.')
    topic = pick(Numbers(f"practice {number}"), "topic", topics_meant(topic))
    exercise, drill = drawn(topic, number)
    this, another = (number, int(number) + 1) if number.isdecimal() else (f'"{number}"', 1)
    given, blank = f'given = practice("{topic}", {this}, show=False).given  # the numbers above\n', "..."
    if isinstance(drill.problem, Parts):
        blank = "{" + ", ".join(f'"{part}": ...' for part in drill.problem.parts) + "}"
    elif drill.problem.options():
        given, blank = "", "...  # your letter, in quotes"
    lines = [
        f"**Practice problem.** {drill.question}{drill.problem.options()}",
        "To answer, copy this into a new cell and replace the three dots.",
        f'```python\n{given}answer = {blank}\ncheck("{exercise.name}", answer)\n```',
        f'*For another problem, run `practice("{topic}", {another})`.*',
    ]
    problem = Practice("\n\n".join(lines), exercise.name, deepcopy(drill.given))
    return problem.show() if show else problem


def topics_meant(asked: object) -> list[str]:
    """The topic of that name, however it is spelt, or those of a chapter, or of a range such as 1-6."""
    if asked is None:
        return list(topics())
    if named := [topic for topic in topics() if _letters(topic) == _letters(asked)]:
        return named
    if numbers := re.fullmatch(
        r"(?:chapters?)?[\s_-]*(\d{1,3})(?:[-–](\d{1,3}))?", str(asked).strip().casefold()
    ):
        meant = range(int(numbers[1]), int(numbers[2] or numbers[1]) + 1)
        text = "".join(source.text for source in chapters().values() if int(source.number) in meant)
        if offered := re.findall(r'practice\("([\w-]+)"', text):
            return list(dict.fromkeys(offered))
    raise ValueError(f"There is no topic {asked!r}. Choose from: {', '.join(sorted(topics()))}.")


def _letters(name: object) -> str:
    return re.sub(r"[\W_]", "", str(name).casefold())


def _seed_for_this_call() -> int:
    """In a notebook, one that the same call will get again after a restart."""
    request = getattr(get_ipython(), "parent_header", None)
    if not request:
        return secrets.randbelow(SEEDS)
    # JupyterLab says which cell is running, and calls are counted within that run. Where nothing says,
    # they are counted from the kernel's start.
    cell = request["metadata"].get("cellId", "")
    run = request["header"]["msg_id"] if cell else ""
    _calls[run] += 1
    return zlib.crc32(f"{cell} {_calls[run]}".encode()) % SEEDS
