"""The verdict on a wrong answer, once the learner's model and code have been read."""

import warnings
from contextlib import suppress
from dataclasses import replace
from difflib import SequenceMatcher
from typing import Any

from logitcourse.checking.problem import Parts, Problem, joined
from logitcourse.checking.verdict import Verdict
from logitcourse.study.models import description
from logitcourse.study.models.description import Model, describe
from logitcourse.study.models.differences import (
    RECODINGS,
    Difference,
    differences,
    is_another_route,
    other_cases,
)
from logitcourse.study.models.finding import Origins, Solution, noted_in, origins
from logitcourse.study.repairs import read_the_code
from logitcourse.study.statements import learners_work

MAX_FITS = 8  # more than this is a simulation, whose samples are not ours
NO_DIFFERENCE = Difference("none")

METHODS = {
    description.LOGIT: "a logit model",
    description.LEAST_SQUARES: "a linear regression, fitted by least squares",
    "identity link": "a linear regression, which is what GLM fits if it is given no family",
    description.CONDITIONAL: "a conditional logit, which compares the alternatives within each choice set",
    description.STACKED: "the stacked trinomial logit",
    description.MAXDIFF: "the MaxDiff choice model",
}
_RECODED = "That gives the same probabilities, but other coefficients."
SENTENCES = {
    "none": "The model that you fitted is right, so look at the steps that come after the fit.",
    "other-method": "{model} is {0}. The exercise asks for {1}.",
    "other-levels": "{model} has a response with {0} levels. The exercise asks for one with {1}.",
    "other-response": "{model} has another response than the exercise asks for. Check which column is the "
    "response and, if you made it, which rows get each value.",
    "counts-ignored": "{model} has no weights, so it counts each row once. These data need their weights.",
    "other-weights": "{model} gives its rows other weights or counts than the exercise asks for.",
    "other-rows": "{model} was fitted to {0:,} observations. The exercise asks for {1} observations. Check "
    "which table you gave it, and which rows you kept.",
    "other-values": "{model} has {0}, but its values are not those asked for. Check how you made it.",
    "other-terms": "{model} has no {0}. It has {1}, which the exercise does not ask for.",
    "predictor-left-out": "{model} has no {0}.",
    "extra-predictor": "{model} has {0}, which the exercise does not ask for.",
    "no-constant": "{model} has no constant (intercept). Without a formula, statsmodels does not add one.",
    "extra-constant": "{model} has a constant (intercept), which the exercise does not ask for.",
    "other-structure": "{model} uses {0} logits. The exercise needs another structure.",
    "other-order": "{model} takes the levels in the order {0}. The exercise needs another order.",
    "parallel-misread": "{model} has parallel slopes for {0}. That is not what the exercise asks for. Check "
    "the `parallel` argument, and its default.",
    "other-setting": "{model} was given another `{0}` argument than the exercise needs. Check its default.",
    "no-clusters": "{model} takes its rows as independent. The exercise needs clustered standard errors.",
    "other-clusters": "{model} has standard errors for {0:,} clusters. Check which rows belong together.",
    "equivalent-structure": f"{{model}} uses {{0}} logits, and the exercise uses {{1}} logits. {_RECODED}",
    "other-reference": f"{{model}} has `{{0}}` as its reference, and the exercise has `{{1}}`. {_RECODED}",
    "reversed-response": "{model} takes the response in the opposite direction, which reverses every sign.",
    "other-coding": f"{{model}} codes {{0}} with another first level, order or unit. {_RECODED}",
    "other-case": "You gave the fitted model `{0}` = {1!r}. The exercise needs another value there. Read it "
    "again, and check the value, its sign and its units.",
}


def diagnose(problem: Problem, answer: object, verdict: Verdict, solution: Solution | None) -> Verdict:
    """The verdict, with what is wrong in the caller's model or, if nothing is, in the caller's code."""
    if verdict.status != "incorrect":
        return verdict
    found = {}
    # This only adds to a verdict, so no failure of it may get in the learner's way.
    with suppress(Exception), warnings.catch_warnings(action="ignore"):
        found = _findings(problem, verdict, solution) if solution and problem.is_data else {}
    if all(difference.code in {*RECODINGS, "none"} for difference, _ in found.values()):
        verdict = read_the_code(problem, answer, verdict)
    if None in found:
        return _told(verdict, *found[None])
    parts, first_told = dict(verdict.parts), dict[str, str]()
    for name, part in verdict.parts:
        if name in found and (told := _told(part, *found[name])) is not part:
            same = first_told.setdefault(told.message, name)
            parts[name] = told if same == name else replace(told, message=f"The same as for `{same}`.")
    return joined(parts) if first_told else verdict


def _findings(
    problem: Problem, verdict: Verdict, solution: Solution
) -> dict[str | None, tuple[Difference, str]]:
    """For the answer, or for each wrong part: a difference, and what to call the model that has it."""
    (past, variables), found = learners_work(), {}
    wrong: list[str | None] = [name for name, part in verdict.parts if part.status == "incorrect"]
    for part in wrong if isinstance(problem, Parts) and verdict.parts else [None]:
        theirs = origins(past, part, variables, noted_in)
        is_comparable = 0 < len(theirs.fits) <= MAX_FITS and problem.is_right(solution.answer)
        if is_comparable and (pair := _first_difference(theirs, solution.origins(part))):
            names = [name for name, value in variables.items() if value is pair[1] and name[0] != "_"]
            found[part] = pair[0], f"Your model `{names[0]}`" if names else "Your model"
    return found


def _first_difference(theirs: Origins, wanted: Origins) -> tuple[Difference, Any] | None:
    """With the fit that has it. None if the two pieces of work cannot be compared."""
    models, asked = [describe(fit) for fit in theirs.fits], [describe(fit) for fit in wanted.fits]
    if not 0 < len(asked) <= MAX_FITS or any(is_another_route(a, b) for a in models for b in asked):
        return None
    table = {
        (i, j): [each for each in differences(model, other) if each.matters(wanted.attributes)]
        for i, model in enumerate(models)
        for j, other in enumerate(asked)
    }
    # Set aside the fits that are right. If both sides have some left, the nearest pair was meant to match.
    matched = [pair for pair, found in table.items() if not found]
    left = [(i, j) for i, j in table if all(i != a and j != b for a, b in matched)]
    if left:
        i, j = min(left, key=lambda at: _distance(table[at], models[at[0]], asked[at[1]]))
        return min(table[i, j], key=lambda each: each.code in RECODINGS), theirs.fits[i]
    is_all_right = len({i for i, _ in matched}) == len(models) and len({j for _, j in matched}) == len(asked)
    difference = next(other_cases(theirs.cases, wanted.cases), NO_DIFFERENCE if is_all_right else None)
    return difference and (difference, None)


def _distance(found: list[Difference], theirs: Model, wanted: Model) -> tuple[int, float]:
    likeness = SequenceMatcher(None, " ".join(sorted(theirs.slopes)), " ".join(sorted(wanted.slopes))).ratio()
    return sum(each.code not in RECODINGS for each in found), -likeness


def _told(verdict: Verdict, difference: Difference, model: str) -> Verdict:
    """Right values that are only out of order, or in another form, show that the model did no harm."""
    is_in_another_form = verdict.kind == "form" and verdict.credit > 0
    if is_in_another_form or verdict.mistake in ("wrong-order", "values-missing"):
        return verdict
    code, sentence = difference.code, _in_words(difference, model)
    if difference is NO_DIFFERENCE:
        return (
            replace(verdict, message=f"{verdict.message} {sentence}") if verdict.kind == "none" else verdict
        )
    if verdict.kind != "mistake":
        return Verdict("incorrect", sentence, code, verdict.credit, kind="model", suspected=code)
    if code in RECODINGS:
        return verdict
    # The value matches a known mistake. That may be this very difference, or a second thing to mend.
    return replace(verdict, message=sentence if code == verdict.mistake else f"{sentence} {verdict.message}")


def _in_words(difference: Difference, model: str) -> str:
    facts = difference.facts
    if difference.code == "other-method":
        facts = tuple(METHODS.get(each, f"a fit with the {each}") for each in facts)
    words = [_listed(fact) if isinstance(fact, list) else fact for fact in facts]
    return SENTENCES[difference.code].format(*words, model=model)


def _listed(names: list[str]) -> str:
    return ", ".join(f"`{name}`" for name in names) or "none of its terms"
