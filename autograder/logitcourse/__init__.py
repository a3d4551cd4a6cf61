"""The course's checker: `check`, `hint`, `solution`, `progress` and `practice`."""

import sys
from importlib import import_module, util
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from logitcourse.study.feedback import check, hint, solution
    from logitcourse.study.practice import practice
    from logitcourse.study.progress import progress

__all__ = ["check", "hint", "practice", "progress", "solution"]

_TOOLS = {
    "check": "study.feedback",
    "hint": "study.feedback",
    "solution": "study.feedback",
    "practice": "study.practice",
    "progress": "study.progress",
}
_MODULES = ["pictures", "sliders"]

# nbformat imports jsonschema, which spends two seconds on these optional formats. No notebook uses them.
for _unused in ("rfc3987_syntax", "rfc3986_validator", "isoduration"):
    sys.modules.setdefault(_unused, None)  # type: ignore[arg-type]


def __getattr__(name: str) -> Any:
    """Import on first use, so that the command line starts without numpy and pandas."""
    if name in _TOOLS:
        return getattr(import_module(f"logitcourse.{_TOOLS[name]}"), name)
    if name in _MODULES:
        return sys.modules.get(f"logitcourse.{name}") or _loaded_when_used(f"logitcourse.{name}")
    raise AttributeError(f"module 'logitcourse' has no attribute {name!r}")


def _loaded_when_used(name: str) -> Any:
    """So that a chapter's first cell need not wait for matplotlib. This is importlib's own recipe."""
    spec: Any = util.find_spec(name)
    spec.loader = util.LazyLoader(spec.loader)
    module = sys.modules[name] = util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def __dir__() -> list[str]:
    """What the Tab key offers."""
    return [*_TOOLS, *_MODULES]
