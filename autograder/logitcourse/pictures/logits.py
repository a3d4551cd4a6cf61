"""Logits beside the probabilities that they describe."""

from collections.abc import Sequence
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from logitcourse.pictures.distributions import bars_size, draw_bars
from logitcourse.pictures.parts import (
    DENOMINATOR,
    LINE,
    NUMERATOR,
    as_distribution,
    fitted,
    for_names,
    number,
    place,
    positive,
    read_aloud,
    write,
)
from polylogit.structures import Baseline, Structure
from polylogit.style import COLOURS, GREY, INK, LINES, as_label, new_panels

DASHES = [*LINES, (0, (7, 2)), (0, (4, 1, 1, 1, 1, 1)), (0, (1, 3))]  # enough for seven levels


def all_logits(p: Any, structures: Sequence[Structure]) -> Axes:
    """One distribution, and its logits under each structure."""
    p = positive(as_distribution(p))
    logits = [(each.name.capitalize(), for_names(each, list(p.index)).logits(p)) for each in structures]
    alt = f"Probabilities: {read_aloud(p)}." + "".join(
        f" {name} logits: {read_aloud(eta)}." for name, eta in logits
    )
    values = pd.concat([eta for _, eta in logits])
    labels, label_width, label_height = fitted([*p.index, *values.index], 4.8)

    # Each structure takes a row for its heading, then a row for each logit.
    rows, row = np.arange(len(structures) * len(p)).reshape(len(structures), len(p)), label_height + 0.05
    left, second = max(label_width, 1.0) + 0.15, 0.75 + row * len(p)
    above, below = new_panels(alt, 2, size=(left + 4.6, second + row * rows.size + 0.6))
    place(above, left, 0.12, 4.4, row * len(p))
    place(below, left, second, 4.4, row * rows.size)
    _draw_rows(above, np.arange(len(p)), p, labels[: len(p)], GREY)
    above.set(xlim=(0, 1.14), ylim=(len(p) - 0.4, -0.5), xlabel="Probability")
    above.spines["bottom"].set_bounds(0, 1)

    colours = np.where(values > 0, NUMERATOR, DENOMINATOR)
    _draw_rows(below, rows[:, 1:].ravel(), values, labels[len(p) :], colours)
    below.vlines([0] * len(rows), rows[:, 1] - 0.5, rows[:, -1] + 0.5, color=INK, linewidth=0.8)
    for (name, _), y in zip(logits, rows[:, 0], strict=True):
        write(below, 0, y + 0.05, name, weight="bold", fontsize=9.5)
    reach = 4 * max(1, np.ceil(abs(values).max() / 2.8))  # in large steps, to stay still while a slider moves
    below.set(xlim=(-reach, reach), ylim=(rows.size - 0.3, -0.5), xlabel="Logit")
    return above


def _draw_rows(ax: Axes, places: Any, values: pd.Series, labels: list[str], colours: Any) -> None:
    bars = ax.barh(places, values, height=0.66, color=colours)
    ax.bar_label(bars, [number(value) for value in values], padding=3, color=INK, fontsize=9.5)
    ax.set_yticks(places, labels)
    ax.tick_params(axis="y", length=0)
    ax.grid(True, axis="y", linestyle="dotted")
    ax.spines["left"].set_visible(False)


def reference_logits(p: pd.Series, reference: Any) -> Axes:
    """The probabilities, and each category's logit against the reference, whose own is 0."""
    structure, names = Baseline(reference), list(positive(p).index)
    position = structure.position(names)
    logits = pd.Series(np.insert(structure.logits(p).to_numpy(), position, 0), names)
    alt = f"Probabilities: {read_aloud(p)}. Logits against {reference}: {read_aloud(logits)}."
    width, height = bars_size(p)
    left, right = _side_by_side(alt, max(width, 3.7), height + 0.3)
    colours = [DENOMINATOR if k == position else NUMERATOR for k in range(len(p))]
    draw_bars(left, p, top=min(p.max() * 1.15, 1.08), colours=colours)
    left.set_title("The probabilities stay", fontsize=11, color=INK)

    places = np.arange(len(p))
    right.axhline(0, color=DENOMINATOR, linewidth=1.5, zorder=1)
    right.vlines(places, 0, logits, color=NUMERATOR, linewidth=2)
    right.scatter(places, logits, 60, colours, zorder=3)
    for x, logit in zip(places, logits, strict=True):
        text = "reference" if x == position else number(logit)
        offset = (0, -16 if logit < 0 else 8)
        right.annotate(text, (x, logit), offset, textcoords="offset points", ha="center", color=INK)
    reach = 1.3 * np.ptp(logits.to_numpy()) + 0.05  # the same for every reference
    right.set_xticks(places, fitted(names, 0.95)[0])
    right.set(xlim=(-0.6, len(p) - 0.4), ylim=(-reach, reach), ylabel="Logit against the reference")
    right.tick_params(axis="x", length=0)
    right.set_title("The logits move together", fontsize=11, color=INK)
    return left


def lines_and_curves(structure: Structure, p: pd.Series, slopes: Sequence[float]) -> Axes:
    """The straight lines α_k + β_k x, and the probability curves that they imply. `p` holds at x = 0."""
    structure, x = for_names(structure, list(p.index)), np.linspace(-3, 3, 121)
    intercepts = structure.logits(positive(p))
    lines = pd.DataFrame(intercepts.to_numpy() + np.outer(x, slopes), x, intercepts.index)
    curves = structure.probabilities(lines, list(p.index))
    samples = [f"{name} {', '.join(map(number, curve.iloc[::60]))}" for name, curve in curves.items()]
    alt = (
        f"The {structure.name} logits are straight lines in x, with slope {', '.join(map(number, slopes))}. "
        f"The probabilities at x = −3, 0 and 3 are: {'; '.join(samples)}."
    )

    legend_lines = max(sum(as_label(name, 36).count("\n") + 1 for name in each) for each in (lines, curves))
    left, right = _side_by_side(alt, 3.9, 3.45 + 1.25 * LINE * legend_lines)
    for ax, table, colours in [(left, lines, [INK]), (right, curves, COLOURS)]:
        for (_, values), colour, dashes in zip(table.items(), cycle(colours), cycle(DASHES)):
            ax.plot(x, values, color=colour, linestyle=dashes, linewidth=1.8)
        names = [as_label(name, 36) for name in table]
        where: dict[str, Any] = {
            "loc": "upper left",
            "bbox_to_anchor": (0, -0.22),
            "borderaxespad": 0,
            "handlelength": 3.2,
        }
        ax.legend(list(ax.lines), names, frameon=False, fontsize=9.5, labelcolor=INK, **where)
        ax.set(xlim=(-3, 3), xlabel="x")
        ax.grid(True)
    reach = 5 + abs(intercepts).max()
    left.set(ylim=(-reach, reach), ylabel="Logit")
    left.set_title(f"{structure.name.capitalize()} logits", fontsize=11, color=INK)
    right.set(ylim=(0, 1), ylabel="Probability")
    right.set_title("The probabilities that they give", fontsize=11, color=INK)
    return left


def _side_by_side(alt: str, width: float, height: float) -> list[Axes]:
    """Two panels at the top of a figure, each with this much room for itself and its labels."""
    panels = new_panels(alt, 1, 2, size=(2 * width, height))
    for k, ax in enumerate(panels):
        place(ax, k * width + 0.7, 0.38, width - 0.85, 2.4)
    return panels
