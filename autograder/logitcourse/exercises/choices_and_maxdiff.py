"""Random utility, the conditional logit and best–worst tasks."""

from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from logitcourse.checking.choice import Choice, Right, Wrong
from logitcourse.checking.numeric import Value
from logitcourse.checking.problem import Parts
from logitcourse.exercises import Exercise
from logitcourse.topics.choices import BestThenWorst, ChoiceShares, WillingnessToPay, choice_probabilities
from polylogit import MaxDiffLogit, best_worst_scores, count_choices
from polylogit.datasets import load_best_worst, simulate_benefits

UTILITY = pd.Series({"car": 1.0, "train": 0.5, "bus": 0.2})
SHOWN = pd.Series({"economy": 0.9, "education": 0.4, "crime": 0.0, "drugs": -0.5})
ATTRIBUTES = ["cost", "travel", "wait"]
TASK = ["respondent", "task"]
CLOSED_FORM = "You used the closed form, which ignores which items were shown together."


@cache
def _trips() -> tuple[pd.DataFrame, pd.DataFrame]:
    """The chapter's trips, and the columns that it fits to them."""
    from statsmodels.datasets import modechoice  # statsmodels is slow to import

    trips = modechoice.load_pandas().data
    modes = trips["mode"].map({1: "air", 2: "train", 3: "bus", 4: "car"})
    dummies = pd.get_dummies(modes, dtype=float).drop(columns="car")
    return trips, dummies.assign(cost=trips["invc"], travel=trips["invt"] / 60, wait=trips["ttme"] / 60)


def _fit_trips(columns: pd.DataFrame) -> Any:
    from statsmodels.discrete.conditional_models import ConditionalLogit

    trips = _trips()[0].loc[columns.index]
    return ConditionalLogit(trips["choice"], columns, groups=trips["individual"]).fit()


@cache
def _all_modes() -> Any:
    return _fit_trips(_trips()[1])


def _attribute_slopes() -> Value:
    from statsmodels.discrete.discrete_model import Logit

    trips, columns = _trips()
    slopes = _all_modes().params[ATTRIBUTES]
    return Value(
        slopes,
        chapter=15,
        choice_sets_ignored=(
            Logit(trips["choice"], columns).fit(disp=False).params[ATTRIBUTES],
            "You fitted an ordinary binary logit, which does not know that a traveller picks just one mode.",
        ),
        constants_left_out=(_fit_trips(columns[ATTRIBUTES]).params, "You left out the modes' dummies."),
        selected_by_position=(
            _all_modes().params.to_numpy()[:3],
            "You gave the modes' constants, which come first. Select the slopes by name.",
        ),
        odds_ratio_for_slope=(np.exp(slopes), "You gave exp(slope). The slopes themselves are asked for."),
    )


def _red_bus() -> Value:
    before, weights = choice_probabilities(UTILITY), UTILITY.map(np.exp)
    return Value(
        weights["car"] / (weights.sum() + weights["bus"]),
        chapter=15,
        scale="probability",
        sense_for_model=(
            before["car"],
            "You left the car's share as it was. That is good sense, but what does the model say?",
        ),
        utility_doubled=(
            choice_probabilities(UTILITY * [1, 1, 2])["car"],
            "You doubled the bus's utility. The red bus adds a term of its own to the sum.",
        ),
        shared_out_equally=(
            before["car"] * 3 / 4,
            "You gave the red bus a quarter of the travellers. Its share depends on its utility.",
        ),
    )


def _no_air() -> Parts:
    trips, columns = _trips()
    flew = trips.loc[(columns["air"] == 1) & (trips["choice"] == 1), "individual"]
    fit = _fit_trips(columns[(columns["air"] == 0) & ~trips["individual"].isin(flew)].drop(columns="air"))
    all_trips, other_term = "You used the fit to all four modes.", "You read the row for wait, not travel."
    slope = Value(
        fit.params["travel"],
        chapter=15,
        alternative_not_struck_out=(_all_modes().params["travel"], all_trips),
        other_term=(fit.params["wait"], other_term),
    )
    error = Value(
        fit.bse["travel"],
        chapter=15,
        alternative_not_struck_out=(_all_modes().bse["travel"], all_trips),
        other_term=(fit.bse["wait"], other_term),
        variance_for_error=(fit.bse["travel"] ** 2, "You gave the variance. Take its square root."),
    )
    return Parts(slope=slope, error=error)


@cache
def _issues(use_worst: bool) -> Any:
    return MaxDiffLogit(load_best_worst(), "issue", "choice", TASK, use_worst=use_worst).fit()


def _closed_form(answers: pd.DataFrame, item: str) -> pd.Series:
    return best_worst_scores(count_choices(answers, item, "choice"))["estimate"]


def _best_only() -> Value:
    asked = ["healthcare", "foreign affairs"]
    return Value(
        _issues(use_worst=False).params[asked],
        chapter=15,
        worst_picks_kept=(_issues(use_worst=True).params[asked], "You fitted the worst picks too."),
        shares_for_utilities=(_issues(use_worst=False).shares[asked], "You gave shares. Read `params`."),
        closed_form_for_model=(_closed_form(load_best_worst(), "issue")[asked], CLOSED_FORM),
    )


def _expected_picks() -> Value:
    fit, survey = _issues(use_worst=True), load_best_worst()
    design = [list(task.unique()) for _, task in survey.groupby("task")["issue"]]
    each_person = sum(fit.predict(task)["foreign affairs"] for task in design if "foreign affairs" in task)
    return Value(
        350 * each_person,
        chapter=15,
        tolerance=1,  # a count may be rounded, or built from rounded probabilities
        one_person_only=(each_person, "You gave the number for one person. There are 350."),
        tasks_averaged=(350 * each_person / 4, "You averaged over the issue's four tasks. Add them up."),
        other_items_included=(
            1400 * fit.shares["foreign affairs"],
            "You used the issue's share among all thirteen. In a task it has only three rivals.",
        ),
    )


def _plan(items: int, tasks: int, size: int) -> Parts:
    appearances = tasks * size / items
    return Parts(
        tasks=Value(
            appearances,
            chapter=15,
            task_size_left_out=(tasks / items, "You gave each task one place. It has several."),
            not_divided=(tasks * size, "You counted all the places. Share them among the items."),
        ),
        meetings=Value(
            appearances * (size - 1) / (items - 1),
            chapter=15,
            item_meets_itself=(
                appearances * size / (items - 1),
                "You counted the item among its own companions in a task.",
            ),
            item_among_its_rivals=(
                appearances * size / items,
                "You counted the item as meeting itself, both in a task and among all the items.",
            ),
            pairs_in_a_task=(
                size * (size - 1) / 2,
                "You counted the pairs in one task. The question is how often one pair meets in all of them.",
            ),
            not_divided=(
                appearances * (size - 1),
                "You counted all its meetings. Share them among the rest.",
            ),
        ),
    )


def _dental_or_gym() -> Parts:
    benefits, pair = simulate_benefits(), ["dental cover", "gym"]
    model = MaxDiffLogit(benefits, "item", "choice", TASK)
    fit, best_only = model.fit(), MaxDiffLogit(benefits, "item", "choice", TASK, use_worst=False).fit()
    closed_form, worst_ignored = _closed_form(benefits, "item")[pair], "You fitted the best picks alone."

    def difference(fit: Any) -> pd.Series:
        return fit.contrast({"dental cover": 1, "gym": -1}).iloc[0]

    gap = Value(
        difference(fit)["estimate"],
        chapter=15,
        closed_form_for_model=(closed_form["dental cover"] - closed_form["gym"], CLOSED_FORM),
        worst_ignored=(difference(best_only)["estimate"], worst_ignored),
    )
    error = Value(
        difference(fit)["se"],
        chapter=15,
        covariance_ignored=(
            np.hypot(*fit.bse[pair]),
            "You took the two estimates as independent. They come from one fit, so use `contrast`.",
        ),
        unclustered_errors=(
            difference(model.fit(cluster=False))["se"],
            "You took every choice as independent. One employee made many.",
        ),
        worst_ignored=(difference(best_only)["se"], worst_ignored),
    )
    share = Value(
        fit.predict(pair)["dental cover"],
        chapter=15,
        scale="probability",
        closed_form_for_model=(choice_probabilities(closed_form)["dental cover"], CLOSED_FORM),
        other_items_included=(fit.shares["dental cover"], "You gave the share among all ten benefits."),
        worst_ignored=(best_only.predict(pair)["dental cover"], worst_ignored),
    )
    return Parts(gap=gap, error=error, share=share)


CHAPTER = "15"
EXERCISES = [
    Exercise(
        "rail-strike",
        lambda: ChoiceShares(UTILITY, ["car", "bus"]),
        [
            "The utilities stay as they are. Only the choice set changes.",
            "Take `np.exp` of the car's and the bus's, and divide by the total of those two.",
        ],
        "The car gets 0.690 and the bus 0.310. The odds of car rather than bus are 2.23, just as they were "
        "before the strike: the train's passengers are shared out in proportion.",
    ),
    Exercise(
        "fit-the-trips",
        _attribute_slopes,
        [
            "One traveller's four rows are one choice set, so the travellers are the groups.",
            '`ConditionalLogit(trips["chosen"], columns, groups=trips["traveller"]).fit()` has `params`.',
        ],
        "The slopes are −0.0139 for a dollar, −0.240 for an hour of travel and −5.81 for an hour of waiting. "
        "Each is a change in the utility of whichever mode became dearer or slower.",
    ),
    Exercise(
        "value-of-time",
        lambda: WillingnessToPay(*_all_modes().params[["travel", "cost"]]),
        [
            "How much utility does the saved hour add? How much does each dollar take away?",
            "Divide the slope of travel by the slope of cost.",
        ],
        "The hour adds 0.240 and each dollar takes away 0.0139, so they balance at about 17 dollars. The "
        "unit of utility cancels from the ratio.",
    ),
    Exercise(
        "red-bus",
        _red_bus,
        [
            "The choice set now has four members, and two have the same utility.",
            "Divide the car's exp(utility) by a sum in which the bus's term appears twice.",
        ],
        "The sum gains a term, so the car falls to 0.399. In reality the two buses would split the old bus "
        "passengers, and no driver would change.",
    ),
    Exercise(
        "where-iia-fails",
        lambda: Choice(
            "A café sells coffee, tea and cola. A conditional logit, with price and a constant for each "
            "drink, fits its sales well. Which of its claims most needs IIA, and deserves least trust?",
            Wrong(
                "At today's prices, coffee sells about twice as well as tea does",
                "description-as-prediction",
                "That describes the present choice set. The constants fit it whether or not IIA holds.",
            ),
            Wrong(
                "A drink sells less well on the days when its own price is higher",
                "slope-as-substitution",
                "That is the sign of a slope. It says nothing of where the lost customers go.",
            ),
            Right("A second brand of cola would take a tenth of each drink's sales"),
            Wrong(
                "Adding one to the utility of all three drinks would change nothing",
                "level-of-utility-matters",
                "That holds in every random utility model, since the same drink stays on top.",
            ),
            chapter=15,
        ),
        [
            "Which claim is about a different choice set?",
            "Which two drinks would share much that the model does not see?",
        ],
        "Two colas are close substitutes, so the new one would draw mostly on the old. The logit must take "
        "the same fraction from every drink, however well it fits today's sales.",
    ),
    Exercise(
        "strike-out-air",
        _no_air,
        [
            "Fit as in exercise 15.2, with `overland` and `overland_columns`.",
            'Read `params["travel"]` and `bse["travel"]`.',
        ],
        "Without air the slope is −0.984, with a standard error of 0.152. With air it was −0.240. If the "
        "model held for all four modes, these would be two estimates of one number.",
    ),
    Exercise(
        "best-then-worst",
        lambda: BestThenWorst(SHOWN, "economy", "drugs"),
        [
            "Find the probability of each pick, and multiply.",
            "The second pick is a softmax of the other three utilities, each negated.",
        ],
        "The economy is best with probability 0.443. Of the three that remain, drugs is worst with "
        "probability 0.497. The product, 0.220, makes this the likeliest of the twelve possible answers.",
    ),
    Exercise(
        "best-picks-alone",
        _best_only,
        [
            "Make the same model as `issues`, with one more argument.",
            "`MaxDiffLogit(survey, **layout, use_worst=False).fit().params` holds every utility.",
        ],
        "The best picks alone give 1.180 and −1.059, where both picks gave 1.063 and −0.700. Best picks say "
        "little about the items at the bottom, which is why surveys ask for the worst too.",
    ),
    Exercise(
        "expected-best-picks",
        _expected_picks,
        [
            "An expected count is a sum of probabilities. Foreign affairs is in four of the tasks.",
            '`fitted.xs("foreign affairs", level="issue")` gives its four probabilities, for one person.',
        ],
        "Add the four probabilities, and multiply by 350. The model expects about 171 best picks, and there "
        "were 121.",
    ),
    Exercise(
        "plan-a-design",
        lambda: _plan(items=9, tasks=18, size=4),
        [
            "How many places do the tasks have in all? The items share them equally.",
            "In each of its tasks an item meets three others. The other eight share those meetings equally.",
        ],
        "There are 72 places, so each item has 8. That gives it 24 meetings, or 3 with each of the 8 others.",
    ),
    Exercise(
        "longer-tasks",
        lambda: Choice(
            "Last year's survey showed three items to a task, and this year's shows six. Both designs are "
            "balanced. The top item's closed form has fallen from 1.0 to 0.7. What can you say?",
            Wrong(
                "The item has lost favour, since both of the designs are balanced",
                "task-size-ignored",
                "Balance protects the order within one survey. It does not fix the scale.",
            ),
            Right("Longer tasks alone could do that, so fit the choice model to both"),
            Wrong(
                "The item has lost favour, if its share of the softmax has fallen too",
                "shares-as-scale-free",
                "Shares are made from the estimates, so they flatten when the estimates shrink.",
            ),
            Wrong(
                "The gap is sampling noise, and larger samples would make it vanish",
                "bias-as-noise",
                "The simulation had thousands of tasks, and its gap was about this large.",
            ),
            chapter=15,
        ),
        [
            "Look at healthcare's estimates in the simulation.",
            "Did those simulated people change their minds between the designs?",
        ],
        "The same utilities give a smaller closed form in longer tasks. The conditional logit allows for the "
        "number on show, so its estimates can be compared, provided that people answer with the same care.",
    ),
    Exercise(
        "dental-or-gym",
        _dental_or_gym,
        [
            "Before you trust any counts, find out which benefits each of the two was shown with.",
            "Fit `MaxDiffLogit`. Its `contrast` gives a gap with its error, and `predict` takes a set.",
        ],
        "Advice might read like this.\n\n"
        "> Choose dental cover. The counts favour the gym, with a closed form of 0.58 against −0.12, but the "
        "design is unbalanced. The gym was mostly shown with the four least popular benefits, and dental "
        "cover with the four most popular. A sequential best–worst logit allows for that. It puts dental "
        "cover ahead by 0.53 (95% confidence interval 0.30 to 0.76, clustered by employee), so about 63% "
        "would pick it over the gym. The two were never shown together, so this rests on the model, and on "
        "IIA in particular. A direct question would settle it. The data are simulated.",
    ),
]
