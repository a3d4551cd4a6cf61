"""Endless problems, for practice and for quizzes. A module here offers its topics in a dict named TOPICS.

Its dict ON_PAPER says what a quiz asks instead, for example where a problem needs a computer.
"""

from importlib import import_module
from pkgutil import iter_modules

from logitcourse.drills.drill import Topic


def topics(on_paper: bool = False) -> dict[str, Topic]:
    modules = [import_module(f"{__name__}.{module.name}") for module in iter_modules(__path__)]
    dicts = ["TOPICS", "ON_PAPER"] if on_paper else ["TOPICS"]
    return {
        name: pose for each in dicts for module in modules for name, pose in getattr(module, each, {}).items()
    }
