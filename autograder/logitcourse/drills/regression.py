"""Practice with regression, on invented coefficients and counts."""

from functools import partial

import numpy as np
import pandas as pd

from logitcourse.checking.problem import Parts
from logitcourse.drills.drill import (
    FROM_BASELINE,
    FROM_CUTS,
    FROM_NEIGHBOURS,
    FROM_STEPS,
    GRADES,
    Drill,
    Topic,
    bullets,
    one_of,
    pick,
    steps,
    table_of,
    way_back,
)
from logitcourse.randomising.draw import Numbers
from logitcourse.topics.intervals import OddsRatioInterval
from logitcourse.topics.likelihood import AIC, ParameterCount, nested_test
from logitcourse.topics.predictions import FittedLogits, MarginalEffects, Prediction
from logitcourse.topics.references import RebasedSlopes
from logitcourse.topics.regression import DistantOddsRatio, NewProbability, OddsRatio, TableOddsRatios
from logitcourse.topics.software import from_software
from logitcourse.topics.stages import RiskSets
from polylogit import Adjacent, Baseline, Continuation, Cumulative, Structure

MODES = ["walk", "bus", "car"]
STAGES = ["applied", "interviewed", "offered", "hired"]


def _slopes(draw: Numbers, name: str, size: int) -> list[float]:
    """Of either sign, and no two alike in size."""
    hundredths = draw.distinct(name, range(12, 70, 3), size)
    return [n / 100 * pick(draw, f"{name} sign {k}", [-1, 1]) for k, n in enumerate(hundredths)]


def _model(draw: Numbers, structure: Structure, levels: list[str], terms: list[str]) -> pd.DataFrame:
    """A table of coefficients, with parallel slopes for adjacent-category and cumulative logits."""
    intercepts = structure.logits(draw.distribution("p", levels)).round(2)
    width = 1 if isinstance(structure, Adjacent | Cumulative) else len(intercepts)
    slopes = np.reshape(_slopes(draw, "slopes", len(terms) * width), (len(terms), width))
    rows = [intercepts, *np.broadcast_to(slopes, (len(terms), len(intercepts)))]
    return pd.DataFrame(np.array(rows), ["Intercept", *terms], intercepts.index)


def _shown(structure: Structure, coef: pd.DataFrame, task: str) -> str:
    return (
        f"An invented model with {structure.name} logits has these coefficients. {task}\n\n{table_of(coef)}"
    )


def _larger_change(draw: Numbers) -> Drill:
    coef, change = _model(draw, Baseline(), MODES, ["distance", "income"]), pick(draw, "change", [2, 3, 4])
    term, logit = pick(draw, "term", ["distance", "income"]), pick(draw, "logit", list(coef))
    task = f"Find the odds ratio of {logit} for a rise of {change} in {term}."
    hints = ["How much does that logit change?", f"Multiply the slope by {change}, then take `np.exp`."]
    working = steps({"change in the logit": change * coef.loc[term, logit]})
    return Drill(_shown(Baseline(), coef, task), coef, OddsRatio(coef, term, logit, change), hints, working)


def _two_levels(draw: Numbers) -> Drill:
    terms = ["home[T.town]", "home[T.city]"]
    coef = _model(draw, Baseline(), MODES, terms)
    task = (
        "A home is in the country, a town or a city. In each logit, find the odds ratio of city against town."
    )
    hints = ["Both dummies compare with the country.", "Take town's slope from city's, then take `np.exp`."]
    problem, working = (
        OddsRatio(coef, terms[1], versus=terms[0]),
        steps({"differences": coef.diff().iloc[-1]}),
    )
    return Drill(_shown(Baseline(), coef, task), coef, problem, hints, working)


def _distant_levels(draw: Numbers) -> Drill:
    coef, apart = _model(draw, Adjacent(), GRADES, ["dose"]), pick(draw, "steps", [2, 3])
    task = f"Find the odds ratio of none against {GRADES[apart]} for a rise of 1 in dose."
    hints = ["Write that logit as a sum of adjacent logits.", f"Take `np.exp` of {apart} times the slope."]
    problem = DistantOddsRatio(coef, "dose", coef.columns[0], steps=apart)
    working = steps({"change in that logit": apart * coef.iloc[1, 0]})
    return Drill(_shown(Adjacent(), coef, task), coef, problem, hints, working)


def _interval(draw: Numbers) -> Drill:
    given = pd.Series({"slope": _slopes(draw, "slope", 1)[0], "standard error": draw.number("se", 0.08, 0.3)})
    question = f"Find the lower and upper 95% limits for the odds ratio of this slope.\n\n{bullets(given)}"
    hints = ["Find the slope's interval first.", "Go 1.96 standard errors to each side, then take `np.exp`."]
    working = steps(
        {"limits of the slope": given["slope"] + np.array([-1.96, 1.96]) * given["standard error"]}
    )
    return Drill(question, given, OddsRatioInterval(*given), hints, working)


def _new_probability(draw: Numbers) -> Drill:
    given = pd.Series(
        {"probability": draw.number("p", 0.55, 0.85), "odds ratio": draw.number("ratio", 1.4, 3.5)}
    )
    question = (
        f"An event's odds are multiplied by an odds ratio. Find its new probability.\n\n{bullets(given)}"
    )
    hints = ["Turn the probability into odds.", "Multiply, then turn back with odds / (1 + odds)."]
    odds = given["probability"] / (1 - given["probability"])
    working = steps({"odds": odds, "new odds": odds * given["odds ratio"]})
    return Drill(question, given, NewProbability(*given), hints, working)


def _person(draw: Numbers, structure: Structure, levels: list[str], method: str) -> Drill:
    coef = _model(draw, structure, levels, ["score", "urban[T.yes]"])
    score, urban = pick(draw, "score", [1.5, 2, 2.5, 3]), pick(draw, "urban", [0, 1])
    x, who = {"score": score, "urban[T.yes]": urban}, f"score = {score} and urban = {['no', 'yes'][urban]}"
    logits = "Each logit is its intercept, plus each slope times the person's value. A dummy is 1 or 0."
    if pick(draw, "stop at the logits", [True, False, False, False]):
        task = f"Find the logits of someone with {who}."
        hints = ["Work down one column at a time.", logits]
        working = steps(
            {f"{term}: slopes times {value}": coef.loc[term] * value for term, value in x.items()}
        )
        return Drill(_shown(structure, coef, task), coef, FittedLogits(coef, x), hints, working)
    task = f"Find the probabilities of {', '.join(levels)} for someone with {who}."
    problem, eta = Prediction(structure, coef, x, levels), FittedLogits(coef, x).value()
    working = steps({"logits": eta} | way_back(structure, eta, levels))
    return Drill(_shown(structure, coef, task), coef, problem, [logits, method], working)


_alternatives = partial(_person, structure=Baseline(), levels=MODES, method=FROM_BASELINE)
_neighbours = partial(_person, structure=Adjacent(), levels=GRADES, method=FROM_NEIGHBOURS)
_cuts = partial(_person, structure=Cumulative(), levels=GRADES, method=FROM_CUTS)
_steps = partial(_person, structure=Continuation(), levels=STAGES, method=FROM_STEPS)


def _marginal_effects(draw: Numbers) -> Drill:
    given = pd.DataFrame(
        {"probability": draw.distribution("p", MODES), "slope": [0, *_slopes(draw, "slopes", 2)]}
    )
    question = (
        "Here are one person's probabilities, and a predictor's slopes against walk. "
        f"Find its marginal effect on each of the three probabilities.\n\n{table_of(given)}"
    )
    hints = [r"Find $\bar\beta = \sum_j p_j \beta_j$.", r"The effect on $p_k$ is $p_k(\beta_k - \bar\beta)$."]
    p, slopes = given["probability"], given["slope"]
    working = steps({"average slope": p @ slopes, "each slope minus that": slopes - p @ slopes})
    return Drill(question, given, MarginalEffects(p, slopes), hints, working)


def _ordered_output(draw: Numbers) -> Drill:
    program = pick(draw, "program", ["polr", "clm", "OrderedModel", "acat"])
    structure = Adjacent() if program == "acat" else Cumulative()
    coef = _model(draw, structure, GRADES, ["age", "dose"])
    intercepts, slopes = coef.loc["Intercept"].set_axis(["first", "second", "third"]), coef.iloc[1:, 0]
    fits, convert = (
        r"It fits $\operatorname{logit} P(Y \le k) = \alpha_k - x'\beta$.",
        "Negate the slopes only.",
    )
    if program == "acat":
        fits, convert = r"It fits $\log(p_{k+1} / p_k)$, our logit upside down.", "Negate every number."
    working = ""
    if program == "OrderedModel":
        intercepts.iloc[1:] = np.log(np.diff(intercepts)).round(2)
        working = steps({"exp of the later values": np.exp(intercepts[1:])})
        convert = "Negate the slopes. Keep the first threshold, and add `np.exp` of each later value in turn."
    question = (
        f"`{program}` prints these values for an invented model with {structure.name} logits. Give the three "
        "intercepts and the two slopes, as this course writes the model."
        f"\n\n{bullets(pd.concat([intercepts, slopes]))}"
    )
    given = {"intercepts": intercepts, "slopes": slopes}
    return Drill(question, given, from_software(program, intercepts, slopes), [fits, convert], working)


def _last_as_reference(draw: Numbers) -> Drill:
    levels = [*MODES, "train"]
    slopes, new = pd.Series(_slopes(draw, "slopes", 3), MODES), pick(draw, "reference", MODES)
    question = (
        "VGAM's `multinomial` prints these slopes of an invented predictor. "
        f"The levels are {', '.join(levels)}. "
        f"Give the other three levels' slopes against {new}.\n\n{bullets(slopes)}"
    )
    hints = [
        "Its reference is the last level, whose slope is 0.",
        f"Take the slope of {new} from each of the others.",
    ]
    working = steps({"slopes of all four levels": [*slopes, 0], "subtract": slopes[new]})
    return Drill(question, slopes, RebasedSlopes(slopes, levels, "train", new), hints, working)


def _comparison(draw: Numbers) -> Drill:
    n_levels, regions = pick(draw, "levels", [3, 4, 5]), pick(draw, "regions", [3, 4, 5])
    columns = {"age": 1, "income": 1, "region": regions - 1}
    shared = {"age": 1, "income": 1}
    small, large, difference = pick(
        draw,
        "models",
        [
            ((shared, False), (columns, False), "Both have free slopes, and the smaller leaves out region."),
            (
                (shared, True),
                (columns, True),
                "Both have parallel slopes, and the smaller leaves out region.",
            ),
            ((columns, True), (columns, False), "The smaller has parallel slopes, and the larger free ones."),
            (
                (columns, True),
                (columns, list(shared)),
                "All slopes are parallel, except region's in the larger.",
            ),
        ],
    )
    smaller, larger = ParameterCount(n_levels, *small), ParameterCount(n_levels, *large)
    llf = draw.number("llf", -520, -380)
    given = pd.Series({"smaller": llf, "larger": round(llf + draw.number("gain", 1.5, 12), 2)})
    question = (
        f"Two invented models of 500 people have these log-likelihoods. The response has {n_levels} ordered "
        f"levels. The predictors are two numbers, age and income, and region, which has {regions} levels. "
        f"{difference} Give the likelihood-ratio statistic, its degrees of freedom and the larger model's "
        f"AIC.\n\n{bullets(given)}"
    )
    hints = [
        "Count each model's parameters: an intercept for each logit, and for each column one slope if it "
        "is parallel, or one for each logit if it is free.",
        r"The statistic is twice the gain in $\ell$, and the df are the parameters added. AIC is $-2\ell + "
        r"2 \times \text{parameters}$.",
    ]
    problem = Parts(**nested_test(smaller, larger, list(given)), aic=AIC(given["larger"], larger, 500))
    working = steps({"gain": np.diff(given), "parameters": [smaller.value(), larger.value()]})
    return Drill(question, given, problem, hints, working)


def _two_groups(draw: Numbers) -> Drill:
    sizes = {"referred": 200, "not referred": 300}
    table = pd.DataFrame(
        {group: (n * draw.distribution(group, STAGES)).round() for group, n in sizes.items()}
    )
    question = (
        "These invented counts say where applicants for a job ended. For each step, give the size of its "
        f"risk set and the odds ratio of going on, referred against not referred.\n\n{table_of(table)}"
    )
    hints = [
        "A step's risk set holds everyone, in both groups, who ended at its stage or later.",
        "A group's odds at a step are its count at all the later stages, divided by its count at this one.",
    ]
    ratios = TableOddsRatios(Continuation(), table["referred"], table["not referred"])
    problem = Parts(risk_sets=RiskSets(table.sum(axis=1)), odds_ratios=ratios)
    odds = {f"odds, {group}": np.exp(Continuation().logits(n / n.sum())) for group, n in table.items()}
    return Drill(question, table, problem, hints, steps({"ended at each stage": table.sum(axis=1)} | odds))


TOPICS: dict[str, Topic] = {
    "odds-ratios": one_of(_larger_change, _two_levels, _distant_levels, _interval, _new_probability),
    "predictions": one_of(_alternatives, _neighbours, _cuts),
    "marginal-effects": _marginal_effects,
    "software-signs": one_of(_ordered_output, _ordered_output, _last_as_reference),
    "model-comparison": _comparison,
    "stages": one_of(_two_groups, _steps),
}
