"""What the pictures share: reading their arguments, writing numbers, and drawing boxes and arrows."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import FancyArrowPatch, FancyBboxPatch

from polylogit.inputs.labelled import Array, Levels, as_levels, as_numbers, as_pandas
from polylogit.structures import Baseline, Cumulative, Structure
from polylogit.style import BLUE, GREY, INK, ORANGE, as_label, new_axes

NUMERATOR, DENOMINATOR = BLUE, ORANGE
MARGIN = 0.15
LETTER, LINE = 0.078, 0.17  # a generous width and height of the pictures' type, in inches


def as_distribution(given: Any, levels: Levels | None = None) -> pd.Series:
    """Probabilities or counts, checked, as probabilities labelled and ordered by level."""
    given = as_pandas(given)
    values = as_numbers(given, "probabilities")
    if values.ndim > 1:
        raise ValueError("A picture shows one distribution: give one number for each category.")
    if not isinstance(given, pd.Series):
        given = values
        levels = [f"level {k + 1}" for k in range(len(values))] if levels is None else levels
    p = given / (head_count(given) or 1)
    # The library checks the probabilities and settles the order of their levels.
    names = Cumulative().probabilities(Cumulative().logits(p, levels)).index
    labelled = isinstance(p, pd.Series) and set(p.index) == set(names)
    return pd.Series([p.loc[name] for name in names] if labelled else list(p), index=names, dtype=float)


def positive(p: pd.Series) -> pd.Series:
    """The distribution, if all of its logits are finite."""
    if (p == 0).any():
        raise ValueError(
            f"The probability of {p.idxmin()!r} is 0, so a logit is infinite and cannot be drawn."
        )
    return p


def head_count(given: Any) -> int | None:
    """The total, if these numbers are counts and not probabilities."""
    values = as_numbers(as_pandas(given), "probabilities")
    return int(values.sum()) if (values % 1 == 0).all() and values.sum() > 1 else None


def levels_and_distribution(given: Any, levels: Levels | None) -> tuple[list[Any], pd.Series | None]:
    """Read an argument that may hold names alone, or a distribution. A list of whole numbers is names."""
    numbers = levels is not None or isinstance(given, Mapping | pd.Series)
    if not numbers and not (np.asarray(given).dtype.kind == "f" and np.any(np.asarray(given) % 1)):
        return as_levels(given), None
    p = as_distribution(given, levels)
    return list(p.index), p


def for_names(structure: Structure, names: list[Any]) -> Structure:
    """The structure, checked, with a reference that was given by position now given by name."""
    if not isinstance(structure, Structure):
        raise ValueError(f"Give a structure, such as Adjacent(), with its brackets; got {structure!r}.")
    if isinstance(structure, Baseline) and names == [f"level {k + 1}" for k in range(len(names))]:
        by_position = isinstance(structure.reference, int)
        return Baseline(names[structure.position(list(range(len(names))))]) if by_position else structure
    return structure


def number(value: float) -> str:
    """Three decimals at most, with a true minus sign."""
    if np.isnan(value):
        return "undefined"
    if 0 < abs(value) < 0.0005 and abs(value) > 1e-12:  # too small to show, yet not rounding error
        return f"{value:.1g}".replace("-", "−")
    return f"{round(value, 3) + 0.0:g}".replace("-", "−").replace("inf", "∞")


def read_aloud(values: pd.Series) -> str:
    """Labelled numbers, for alt text."""
    return ", ".join(f"{name} {number(value)}" for name, value in values.items())


def fitted(names: Iterable[Any], inches: float) -> tuple[list[str], float, float]:
    """Names wrapped to about this width, then the width and height in inches that hold any of them."""
    labels = [as_label(name, int(inches / LETTER)) for name in names]
    lines = [label.split("\n") for label in labels]
    return labels, LETTER * max(len(line) for each in lines for line in each), LINE * max(map(len, lines))


def spread(wanted: Any, gap: float, low: float, high: float) -> Array:
    """Places for labels, as near as can be to the rising places wanted, but `gap` apart and within bounds."""
    from scipy.optimize import isotonic_regression  # slow to load, and few pictures need it

    steps = gap * np.arange(len(wanted))
    return np.clip(isotonic_regression(wanted - steps).x, low + gap / 2, high - gap / 2 - steps[-1]) + steps


def place(ax: Axes, left: float, top: float, width: float, height: float) -> None:
    """Fix a panel, in inches. Automatic layout draws a figure twice, and shifts it as a slider moves."""
    figure = ax.figure
    assert isinstance(figure, Figure)
    figure.set_layout_engine(None)
    wide, high = figure.get_size_inches()
    ax.set_position((left / wide, 1 - (top + height) / high, width / wide, height / high))


def new_sheet(alt: str, width: float, height: float) -> Axes:
    """A blank figure for a diagram, measured in inches from its top left corner."""
    ax = new_axes(alt, size=(width, height), xlim=(0, width), ylim=(height, 0))
    place(ax, 0, 0, width, height)
    ax.set_axis_off()
    return ax


def write(ax: Axes, x: float, y: float, text: str, **style: Any) -> None:
    ax.text(x, y, text, **{"ha": "center", "va": "center", "fontsize": 10, "color": INK, **style})


def box(ax: Axes, x: float, y: float, width: float, height: float, fill: Any, **style: Any) -> None:
    """A rounded box whose left edge is at x and whose middle is at height y."""
    shape = "round,pad=0,rounding_size=0.04"
    style = {"edgecolor": "none", **style}
    ax.add_artist(FancyBboxPatch((x, y - height / 2), width, height, boxstyle=shape, facecolor=fill, **style))


def arrow(ax: Axes, start: Sequence[float], end: Sequence[float], colour: str = GREY, **style: Any) -> None:
    style = {"arrowstyle": "-|>", "mutation_scale": 13, "linewidth": 1.8, "shrinkA": 0, "shrinkB": 1, **style}
    ax.add_artist(FancyArrowPatch((start[0], start[1]), (end[0], end[1]), color=colour, **style))
