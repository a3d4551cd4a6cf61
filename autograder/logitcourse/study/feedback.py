"""What a learner calls in a chapter: `check`, `hint` and `solution`."""

from collections import Counter
from dataclasses import dataclass, replace

from logitcourse.chapters.exercise import Exercise
from logitcourse.checking.function import Function
from logitcourse.checking.plain import show, to_plain
from logitcourse.checking.verdict import Verdict
from logitcourse.crashes.showing import explain_errors
from logitcourse.notebooks.display import Shown, Text, forgiving, panel
from logitcourse.notebooks.running import import_when_idle
from logitcourse.study import journal
from logitcourse.study.lookup import find, solution_of
from logitcourse.study.models.finding import note_fits
from logitcourse.study.models.reporting import diagnose

_hints_given: Counter[str] = Counter()

explain_errors()
note_fits()
import_when_idle("matplotlib.pyplot")  # every chapter draws


@dataclass(frozen=True, repr=False)
class ShownVerdict(Shown, Verdict):
    """A verdict that shows itself. Its message names the cause, and its advice is folded away."""

    exercise: str = ""

    def bundle(self) -> dict[str, object]:
        offer = f'\nFor a hint, run `hint("{self.exercise}")`.' if self.status == "incorrect" else ""
        return panel(self.status, self.title, self.message + offer, "\n".join(self.advice))


@forgiving
def check(exercise: str | float, answer: object) -> ShownVerdict:
    """Say whether an answer is right and, if it is not, which mistake it matches.

    A wrong answer costs nothing, and the reply never gives the right value.

    Parameters
    ----------
    exercise : str
        The exercise's name, or its number, such as "3.2".
    answer : object
        A number, a letter in quotes or a function, as the exercise asks. Several values go in one list,
        array, dict or Series.

    Returns
    -------
    ShownVerdict
        It shows itself in a notebook. `status` is "correct", "incorrect" or "unattempted", `mistake` is
        the name of the mistake or None, and `title` and `message` are the reply. How to put a mistake right
        is kept apart, in `advice`, which a notebook shows only if you ask. `suspected` names a mistake that
        chance could explain, and `kind` says what is known of a wrong answer, such as "close" or "model".

    Examples
    --------
    >>> from logitcourse import check
    >>> verdict = check("disease-adjacent", [0.4, 5 / 3])
    >>> verdict.status, verdict.mistake
    ('incorrect', 'odds-without-log')
    >>> check("0.1", 60 / 200).status
    'correct'
    """
    found = find(exercise)
    verdict = diagnose(found.problem, answer, found.problem.check(answer), solution_of(found.name))
    journal.note(found.name, verdict)
    return ShownVerdict(**vars(replace(verdict, message=verdict.cause)), exercise=found.name).show()


@forgiving
def hint(exercise: str | float, level: int | None = None) -> Text:
    """Show a hint. Each call gives the next one, which says more than the last.

    Parameters
    ----------
    exercise : str
        The name in the exercise's `check` line, or its number, such as "3.2".
    level : int, optional
        Which hint to show, counting from 1.

    Returns
    -------
    Text
        The hint, which shows itself in a notebook. Its `markdown` is the text.

    Examples
    --------
    >>> from logitcourse import hint
    >>> first = hint("0.2", 1)
    >>> first == hint("all-shares", 1)
    True
    """
    return hint_on(find(exercise), level)


def hint_on(found: Exercise, level: int | None, owner: str = "") -> Text:
    """`owner` is what stands before a tool's name in this notebook, such as "marker."."""
    count = len(found.hints)
    if level is None:
        _hints_given[found.name] += 1
        level = min(_hints_given[found.name], count)
    elif str(level).removesuffix(".0") not in map(str, range(1, count + 1)):
        raise ValueError(f"The hints for {found.name!r} are numbered 1 to {count}.")
    level = int(float(level))
    more = (
        f'For the next hint, run `{owner}hint("{found.name}", {level + 1})`.'
        if level < count
        else f'Still stuck? Run `{owner}solution("{found.name}")`.'
    )
    return Text(f"**Hint {level} of {count}{_for(found)}.** {found.hints[level - 1]}\n\n*{more}*").show()


@forgiving
def solution(exercise: str | float) -> Text:
    """Show an exercise's reasoning, its code and its answer.

    Parameters
    ----------
    exercise : str
        The name in the exercise's `check` line, or its number, such as "3.2".

    Returns
    -------
    Text
        The solution, which shows itself in a notebook. Its `markdown` is the text.

    Examples
    --------
    >>> from logitcourse import solution
    >>> worked = solution("0.1")
    >>> worked.markdown.splitlines()[-1]
    'The answer is `0.3`.'
    """
    found = find(exercise)
    return Text(f"**Solution{_for(found)}.** {worked_solution(found)}").show()


def worked_solution(exercise: Exercise) -> str:
    paragraphs = [exercise.explanation]
    if exercise.code:
        paragraphs.append(f"```python\n{exercise.code}\n```")
    if not isinstance(exercise.problem, Function) and not exercise.problem.options():
        paragraphs.append(f"The answer is `{show(to_plain(exercise.problem.right_answer()))}`.")
    return "\n\n".join(paragraphs)


def _for(exercise: Exercise) -> str:
    """Say which exercise was found, since an old copy of a chapter may number them otherwise."""
    return f" for exercise {exercise.number} (`{exercise.name}`)" if exercise.number else ""
