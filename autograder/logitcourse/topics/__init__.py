"""The kinds of numerical problem in the course, each beside the mistakes that it invites."""

from importlib import import_module
from pkgutil import iter_modules
from typing import Any


def everything() -> dict[str, Any]:
    """All that these modules define, by name."""
    modules = [import_module(f"{__name__}.{each.name}") for each in iter_modules(__path__)]
    return {
        name: value
        for module in modules
        for name, value in vars(module).items()
        if getattr(value, "__module__", "") == module.__name__
    }
