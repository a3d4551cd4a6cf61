"""Practice in saying what a printed slope means."""

import numpy as np
import pandas as pd

from logitcourse.checking.choice import Right, Wrong
from logitcourse.drills.drill import Drill, pick, shuffled, steps, table_of
from logitcourse.randomising.draw import Numbers
from polylogit import Adjacent, Baseline, Continuation, Cumulative

# The two sides of each structure's second logit, for the levels none, mild, moderate and severe.
SIDES = {
    Baseline(): ("moderate", "none"),
    Adjacent(): ("mild", "moderate"),
    Continuation(): ("moderate or severe", "mild"),
    Cumulative(): ("none or mild", "moderate or severe"),
}
UPSIDE_DOWN = "A positive slope raises the odds of the side that is above the line in the logit."


def _sentence(draw: Numbers) -> Drill:
    structure = pick(draw, "kind", list(SIDES))
    other = pick(draw, "other", [each for each in SIDES if each != structure])
    slope = draw.number("slope", 0.25, 0.95) * pick(draw, "sign", [-1, 1])
    errors = [draw.number(f"error {k}", 0.06, 0.12) for k in range(3)]
    estimates = [draw.number("intercept", -0.9, 0.9), draw.number("age", -0.2, 0.2), slope]
    output = pd.DataFrame({"estimate": estimates, "standard error": errors}, ["Intercept", "age", "dose"])

    def says(sides: tuple[str, str], change: float) -> str:
        return f"{np.exp(change):.2f} times the odds of *{sides[0]}* rather than *{sides[1]}*"

    # Both sentences come with both numbers, so that neither wording nor size points to the right one.
    compares = f"Those are the two sides of the second {other.name} logit."
    problem = shuffled(
        draw,
        Right(says(SIDES[structure], slope)),
        Wrong(says(SIDES[structure], -slope), "upside-down", UPSIDE_DOWN),
        Wrong(says(SIDES[other], slope), "other-structure", compares),
        Wrong(says(SIDES[other], -slope), "other-structure", f"{compares} The ratio is also upside down."),
        chapter="choosing-a-structure",
    )
    reference = ", and none is the reference" if structure == Baseline() else ""
    question = (
        f"Pain is none, mild, moderate or severe, in that order{reference}. An invented model has "
        f"{structure.name} logits with free slopes. This is the output for the second of its three logits."
        f"\n\n{table_of(output)}\n\nAt the same age, what is one more unit of dose associated with?"
    )
    hints = ["What is above the line in that logit, and what is below it?", "Take `np.exp` of the slope."]
    working = f"It sets {' against '.join(SIDES[structure])}.\n\n{steps({'odds ratio': np.exp(slope)})}"
    return Drill(question, output, problem, hints, working)


TOPICS = {"reading-a-fit": _sentence}
