"""Questions of concept, from concepts.toml. Each option is the right one in as many cases as any other."""

import tomllib
from functools import partial
from importlib.resources import files
from typing import Any

from logitcourse.checking.choice import Right, Wrong
from logitcourse.drills.drill import Drill, Topic, pick, shuffled
from logitcourse.randomising.draw import Numbers


def _case(draw: Numbers, questions: list[dict[str, Any]]) -> Drill:
    asked = pick(draw, "kind", questions)
    right = pick(draw, "right option", asked["options"])
    case, explanation = pick(draw, "case", right["cases"])
    wrong = [Wrong(each["text"], each["mistake"], each["why"]) for each in asked["options"] if each != right]
    problem = shuffled(draw, Right(right["text"]), *wrong, chapter=asked["chapter"])
    working = f"{right['text']}. {explanation}"
    return Drill(f"{case}\n\n{asked['question']}", None, problem, asked["hints"], working)


_BY_TOPIC = tomllib.loads(files("logitcourse.drills").joinpath("concepts.toml").read_text(encoding="utf-8"))
TOPICS: dict[str, Topic] = {name: partial(_case, questions=each) for name, each in _BY_TOPIC.items()}
