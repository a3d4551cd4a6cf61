"""From a wrong answer to a place in the learner's code, and the kind of slip that is there."""

import gc
import warnings
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np

from logitcourse.checking.function import Function
from logitcourse.checking.plain import to_plain
from logitcourse.checking.problem import Parts, Problem, joined
from logitcourse.checking.verdict import Verdict
from logitcourse.study.repairs import purity
from logitcourse.study.repairs.code import Code
from logitcourse.study.repairs.edits import edits
from logitcourse.study.repairs.evidence import Goal, numbers
from logitcourse.study.repairs.kinds import OF_EITHER, OF_THE_FINGERS
from logitcourse.study.repairs.replay import Exhausted, Replay
from logitcourse.study.repairs.wording import told
from logitcourse.study.statements import Step, learners_work, steps_behind

WORK = 250_000  # in the units of replay.py
JUDGING = 40  # the work of setting one repaired answer against the right one
MAX_ANSWER = 200  # values
MAX_GIVENS = 40  # from one variable


def read_the_code(problem: Problem, answer: object, verdict: Verdict) -> Verdict:
    """The verdict, with the slip in the caller's code if a small repair there gives the right value.

    The caller is the first frame outside this package, and the answer is its call's last argument.
    """
    if verdict.status != "incorrect" or verdict.mistake == "labels-misaligned":
        return verdict
    was_collecting = gc.isenabled()
    gc.disable()  # with pandas loaded, one collection can take as long as the whole search
    try:
        with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
            return _diagnosed(problem, answer, verdict)
    except (Exception, Exhausted):  # this only adds to a verdict, so it must never get in the learner's way
        return verdict
    finally:
        if was_collecting:
            gc.enable()


def _diagnosed(problem: Problem, answer: object, verdict: Verdict) -> Verdict:
    past, variables = learners_work()
    parts = dict(verdict.parts) if isinstance(problem, Parts) else {}
    wrong: list[str | None] = [name for name, part in parts.items() if part.status == "incorrect"]
    goals = [Goal(problem, name, answer) for name in (wrong if parts else [None])]
    goals = [goal for goal in goals if not goal.problem.options()]  # a letter is never repaired
    if not goals:
        return verdict

    def is_the_answer(value: Any) -> bool:
        if isinstance(problem, Function):
            said = [each.message.partition("\n")[0] for each in (verdict, problem.check(value))]
            return callable(value) and said[0] == said[1]  # of a call, and what it returned or raised
        return bool(to_plain(value) == to_plain(answer))

    replay = Replay(variables, WORK)
    code = _replayable(past, replay, is_the_answer)
    is_known = all(parts.get(goal.name or "", verdict).kind == "mistake" for goal in goals)
    with suppress(Exhausted):  # the likeliest repairs come first, so what is left untried matters least
        for edit in edits(code, replay, _givens(goals, replay)):
            if all(goal.is_settled(edit.prior) for goal in goals):
                break
            if is_known and edit.kind not in OF_THE_FINGERS | OF_EITHER:
                continue  # it would not be told beside a known mistake
            with suppress(Exception):
                repaired = replay.run(code.changed(edit.changes))
                if purity.size(repaired) > MAX_ANSWER:
                    continue
                for goal in goals:
                    replay.spend(JUDGING * (3 if isinstance(problem, Function) else 1))
                    goal.consider(edit, code, repaired)
    replay.allowance = WORK / 10  # to try several repairs together
    found = {goal.name: slips for goal in goals if (slips := goal.slips(code, replay))}
    if None in found:
        return told(verdict, found[None], code)
    parts |= {name: told(parts[name], slips, code) for name, slips in found.items() if name}
    return joined(parts) if found else verdict


def _replayable(past: list[Step], replay: Replay, is_the_answer: Callable[[Any], bool]) -> Code:
    """As many of the steps behind the answer as are safe to replay and give that very answer again."""
    settled: set[Step] = set()
    while past[0] not in settled:
        code = Code(steps_behind(past, settled))
        try:
            if is_the_answer(replay.run(code.text)):
                return code
            settled.add(code.steps[0])  # something has changed a variable since
        except Exception:
            settled.add(code.steps[replay.steps_done])
    raise LookupError("The answer cannot be replayed.")


def _givens(goals: list[Goal], replay: Replay) -> set[float]:
    """The numbers that the learner has before them: the question's, their variables' and their fits'."""
    ours = ("_", "right", "wrong", "suspects", "chapter", "tolerance")
    fields = [field for goal in goals for field in vars(goal.problem).items()]
    values = [value for name, value in fields if not name.startswith(ours)]
    for name, value in replay.namespace.items():
        with suppress(Exception):
            if not name.startswith("_") and purity.is_ours(value):
                values += [purity.attribute(value, each) for each in ("params", "bse", "llf")]
            elif not name.startswith("_") and purity.size(value) <= MAX_GIVENS:
                values.append(purity.vetted(value))
    small = [each for each in map(numbers, values) if each.size <= MAX_GIVENS]
    return {number for each in small for number in each[np.isfinite(each)].round(10).tolist()}
