"""Practice in testing a categorical predictor in all the logits of a baseline-category model."""

import numpy as np
import pandas as pd

from logitcourse.checking.problem import Parts
from logitcourse.drills.drill import Drill, bullets, pick, steps
from logitcourse.randomising.draw import Numbers
from logitcourse.topics.likelihood import ParameterCount, nested_test


def _region(draw: Numbers) -> Drill:
    brands, regions = pick(draw, "brands", [3, 4, 5]), pick(draw, "regions", [3, 4, 5, 6])
    llf = draw.number("llf", -940, -610)
    given = pd.Series({"without region": llf, "with region": round(llf + draw.number("gain", 2, 18), 2)})
    question = (
        f"In an invented survey, shoppers choose one of {brands} brands. A baseline-category model has age "
        f"as a predictor, and a second adds region, which has {regions} levels. From their log-likelihoods, "
        f"give the statistic and the degrees of freedom of the test of region.\n\n{bullets(given)}"
    )
    hints = [
        "How many dummies does region need? In how many logits does each have a slope?",
        "The degrees of freedom are the product of those two. The statistic is twice the gain.",
    ]
    small, large = (ParameterCount(brands, each) for each in ({"age": 1}, {"age": 1, "region": regions - 1}))
    working = steps({"gain": np.diff(given), "dummies": regions - 1, "logits": brands - 1})
    return Drill(question, given, Parts(**nested_test(small, large, list(given))), hints, working)


TOPICS = {"testing-a-predictor": _region}
