"""From a problem to options that give nothing away to a student who only guesses."""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from logitcourse.chapters.catalogue import number_of
from logitcourse.checking.choice import Choice, Right
from logitcourse.checking.diagnosis import Suspect, matching
from logitcourse.checking.numeric import Numeric
from logitcourse.checking.problem import Parts, Problem
from logitcourse.checking.tolerance import Array, is_whole
from logitcourse.checking.verdict import Chapter
from logitcourse.randomising.draw import Numbers

WRONG = 3  # options beside the right one
# With several parts, these are wrong in each option. Every value then stands in two options of the four,
# so the right one is not the one that has most in common with the others.
WRONG_IN_PART = [(0, 0, 0), (0, 1, 1), (1, 0, 1), (1, 1, 0)]


class Option(NamedTuple):
    """The right option has no `mistakes`. `feedback` is Markdown."""

    text: str
    mistakes: tuple[str, ...] = ()
    feedback: str = ""


def options_of(problem: Problem, draw: Numbers) -> list[Option]:
    """In a random order. There are fewer than four if too few mistakes give values of their own.

    Examples
    --------
    >>> from logitcourse.checking.numeric import Value
    >>> doubled = Value(6.1, not_doubled=(3.05, "You did not double the gain."))
    >>> sorted((each.text, each.mistakes) for each in options_of(doubled, Numbers("1")))
    [('3.05', ('not-doubled',)), ('6.10', ()), ('−6.10', ('wrong-sign',))]
    """
    if isinstance(problem, Choice):
        options = [
            Option(each.text)
            if isinstance(each, Right)
            else _wrong(each.text, each.mistake, each.why, problem.chapter)
            for each in problem.lettered.values()
        ]
    elif isinstance(problem, Parts):
        options = _of_parts(problem, draw)
    else:
        options = _of_numbers(problem, WRONG, draw)
    return [options[k] for k in draw.distinct("letters", range(len(options)), len(options))]


def _wrong(text: str, mistake: str, message: str, chapter: Chapter) -> Option:
    where = f"; see chapter {number_of(chapter)}" if chapter else ""
    return Option(text, (mistake,), f"{message} (Mistake `{mistake}`{where}.)")


def _of_parts(problem: Parts, draw: Numbers) -> list[Option]:
    pairs = {
        name: _of_numbers(part, 1, Numbers(f"{draw.seed} {name}")) for name, part in problem.parts.items()
    }
    if any(len(pair) < 2 for pair in pairs.values()):
        return []
    options = []
    for wrong in WRONG_IN_PART:
        parts = {name.replace("_", " "): pair[wrong[k % 3]] for k, (name, pair) in enumerate(pairs.items())}
        text = "; ".join(f"{name}: {part.text}" for name, part in parts.items())
        feedback = " ".join(f"*{name}:* {part.feedback}" for name, part in parts.items() if part.mistakes)
        options.append(
            Option(text, tuple(name for part in parts.values() for name in part.mistakes), feedback)
        )
    return list(dict.fromkeys(options))


def _of_numbers(problem: Problem, wanted: int, draw: Numbers) -> list[Option]:
    """The right option comes first."""
    if not isinstance(problem, Numeric) or np.ndim(problem.right_answer()) > 1:
        raise ValueError("On paper, an answer must be an option, a number or a list of numbers.")
    right = np.asarray(problem.right_answer(), dtype=float)
    suspects = _with_own_values(problem, right)
    believable = [each for each in suspects if _is_believable(each, right, problem)]
    suspects = believable if len(believable) >= wanted else suspects
    chosen = _hiding(right, suspects, wanted, draw) if len(suspects) > wanted else suspects
    decimals = max(_decimals(value) for value in [right, *(each.value for each in chosen)])
    wrong = [_wrong(_text(s.value, decimals), s.name, matching(s).message, s.chapter) for s in chosen]
    return [Option(_text(right, decimals)), *wrong]


def _with_own_values(problem: Numeric, right: Array) -> list[Suspect]:
    """The mistakes whose values no student could confuse with the right one, or with each other."""
    kept: list[Suspect] = []
    for each in [each for each in problem.suspects if each.value.shape == right.shape]:
        value = each.value.ravel()
        # More than the printing, or rounding on the way, could explain.
        apart = np.maximum(3 * 10.0 ** -max(_decimals(value), 2), 0.03 * np.minimum(abs(value), 10))
        gaps = abs(value - [right.ravel(), *(other.value.ravel() for other in kept)])
        # The right values in another order may be a fair reading of the question.
        is_wrong = (abs(np.sort(value) - np.sort(right, axis=None)) >= apart).any()
        if is_wrong and (gaps >= apart).any(axis=1).all() and not problem.accepts(each.value.tolist()):
            kept.append(each)
    return kept


def _is_believable(mistake: Suspect, right: Array, problem: Numeric) -> bool:
    """An option that nobody would choose, such as a probability of 6 or a negative count, is wasted."""
    value = mistake.value
    lowest, highest = {"probability": (0, 1), "odds": (0, np.inf)}.get(problem.scale, (-np.inf, np.inf))
    size, right_size = abs(value).max(), abs(right).max()
    is_possible = lowest <= value.min() and value.max() <= highest and mistake.name != "wrong-sign"
    return (
        is_possible
        and right_size / 20 < size < 20 * right_size
        and is_whole(value).all() == is_whole(right).all()
    )


def _hiding(right: Array, suspects: list[Suspect], wanted: int, draw: Numbers) -> list[Suspect]:
    """Mistakes drawn so that, by each cue, the right option is as often first as second, third or last."""
    sets = np.array(list(combinations(range(len(suspects)), wanted)))
    names = [each.name for each in suspects]
    weights = np.array([1 / names.count(name) for name in names])[sets].prod(axis=1)
    values = np.array([right.ravel(), *(each.value.ravel() for each in suspects)])
    shown = values[np.insert(sets + 1, 0, 0, axis=1)]  # by set, by option with the right one first, by entry
    for place in 8 * [_places(cue) for cue in _cues(shown)]:  # raking, as for survey weights
        weights *= place @ (1 / np.maximum(weights @ place, 1e-12))
    drawn = np.searchsorted(weights.cumsum(), draw.uniform("mistakes", 1)[0] * weights.sum())
    return [suspects[k] for k in sets[drawn]]


def _cues(shown: Array) -> list[Array]:
    """What a guesser might order the options by."""
    own, others = shown[:, :, None], shown[:, None]
    shared_numbers = (abs(abs(own) - abs(others)) < 0.005).sum(axis=(2, 3))
    distance_from_the_others = abs(own - others).sum(axis=(2, 3))
    length = ((shown < 0) + np.log10(np.maximum(abs(shown), 1)).astype(int)).sum(axis=2)
    return [shared_numbers, length, distance_from_the_others.round(6), shown[:, :, 0].round(6)]


def _places(cue: Array) -> Array:
    """For each set, the chance that the right option has each place in the order of this cue. Ties share."""
    below, level = (cue < cue[:, :1]).sum(axis=1), (cue == cue[:, :1]).sum(axis=1)
    place = np.arange(cue.shape[1]) - below[:, None]
    return ((place >= 0) & (place < level[:, None])) / level[:, None]


def _decimals(value: Array) -> int:
    """None for a count. Otherwise two, or enough to show two significant figures."""
    return 0 if is_whole(value).all() else max(2, 1 - int(np.floor(np.log10(abs(value).max()))))


def _text(value: Array, decimals: int) -> str:
    return ", ".join(f"{x:z.{decimals}f}" for x in value.ravel()).replace("-", "−")
