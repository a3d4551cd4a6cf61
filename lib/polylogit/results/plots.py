"""The figures behind the results' plot methods. Each draws on `ax`, or on a new figure, and returns it."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd

from polylogit.inputs.labelled import Array, Axes, briefly
from polylogit.style import COLOURS, GREY, LINES, MARKERS, add_legend, as_label, new_axes

UNBROKEN = "\N{NO-BREAK SPACE}"


def probabilities(
    x: pd.Series, held: dict[Any, Any], table: pd.DataFrame, categorical: bool, alpha: float, ax: Axes | None
) -> Axes:
    levels, intervals = list(table["probability"]), f"{100 * (1 - alpha):g}% intervals"
    ends = table["probability"].iloc[[0, -1]].items()
    changes = "; ".join(f"{level} goes from {first:.2f} to {last:.2f}" for level, (first, last) in ends)
    settings = [f"{name} = {briefly(value)}" for name, value in held.items()]
    alt = f"Fitted probabilities against {x.name}, with {intervals}: {changes}."
    ax = ax or new_axes(f"{alt} At {', '.join(settings)}." if held else alt)
    if held:
        _caption(ax, "At " + ", ".join(setting.replace(" ", UNBROKEN) for setting in settings))
    handles: list[Any] = []
    for level, shift, colour, line, marker in _styled(levels):
        p, lower, upper = (table[part][level].to_numpy() for part in ("probability", "lower", "upper"))
        if categorical:
            places = np.arange(len(x)) + shift
            handles.append(ax.errorbar(places, p, [p - lower, upper - p], fmt=marker, color=colour))
        else:
            handles += ax.plot(x, p, line, color=colour)
            ax.fill_between(x, lower, upper, color=colour, alpha=0.18, linewidth=0)
    if categorical:
        ax.set_xticks(range(len(x)), [as_label(value, 14) for value in x])
    ax.set(xlabel=as_label(x.name, 60), ylabel=f"Probability, with {intervals}", ylim=(0, 1))
    return add_legend(ax, handles, levels)


def forest(table: pd.DataFrame, what: str, alpha: float, ax: Axes | None, is_ratio: bool = False) -> Axes:
    """`table` has a label, logit, coef, lower and upper in each row. A reference has only its label."""
    from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator  # matplotlib is slow to import

    if table.empty:
        raise ValueError("The model has no slopes to plot.")
    places, labels = pd.factorize(table["label"] + np.where(np.isinf(table["upper"]), " (no interval)", ""))
    logits, interval = table["logit"].dropna().unique(), f"{100 * (1 - alpha):g}% interval"
    what += f" of {logits[0]}" if len(logits) == 1 and logits[0] else ""
    clear, none = (table["lower"] * table["upper"] > 0).sum(), int(is_ratio)
    alt = f"{what}, for {'; '.join(labels)}. Each has its {interval}, and {clear} of these exclude {none}."
    ax = ax or new_axes(alt, size=(6.8, 1.4 + 0.16 * len(labels) + 0.14 * len(table)))
    y = places + table["coef"].groupby(places).transform(lambda rows: _shifts(len(rows))).to_numpy()
    numbers, handles = table[["coef", "lower", "upper"]].replace([-np.inf, np.inf], np.nan).to_numpy(), []
    for logit, _, colour, _, marker in _styled(logits):
        own = (table["logit"] == logit).to_numpy()
        x, lower, upper = np.exp(numbers[own].T) if is_ratio else numbers[own].T
        handles.append(ax.errorbar(x, y[own], None, [x - lower, upper - x], marker, color=colour, ms=5))
    if is_ratio:
        references = y[table["logit"].isna()]
        ax.plot(np.ones(len(references)), references, "o", color=GREY, markerfacecolor="white")
        ax.set_xscale("log")
        span = np.divide(*ax.get_xlim()[::-1])
        steps = [1, 2, 5] if span < 500 else [1]
        ticks = MaxNLocator(6, steps=steps) if span < 6 else LogLocator(subs=steps)
        ax.xaxis.set(major_locator=ticks, major_formatter="{x:g}", minor_locator=NullLocator())
    ax.axvline(none, color=GREY, linewidth=0.8, zorder=0)
    ax.set_yticks(range(len(labels)), [as_label(label, 44) for label in labels])
    ax.set(xlabel=f"{as_label(what, 60)},\nwith {interval}", ylim=(len(labels) - 0.5, -0.5))
    return add_legend(ax, handles, logits) if len(logits) > 1 else ax


def _styled(names: Any) -> Iterable[tuple[Any, float, str, str, str]]:
    """Each name with its offset, colour, line and marker."""
    return zip(names, _shifts(len(names)), cycle(COLOURS), cycle(LINES), cycle(MARKERS))


def _shifts(count: int) -> Array:
    """Small offsets that keep several marks at one place apart."""
    return (np.arange(count) - (count - 1) / 2) * 0.6 / count


def beside_the_data(table: pd.DataFrame, what: str, alpha: float, ax: Axes | None) -> Axes:
    """`table` has `observed` and `fitted` for each (group, level or logit). `what` names the axis."""
    groups, names = (table.index.unique(level) for level in (0, 1))
    is_scale = groups.dtype.kind in "iuf" and len(groups) > 2
    alt = f"{what} by {groups.name}, observed and fitted. {_largest_gap(table)}"
    ax = ax or new_axes(alt, size=(7.2, 3.9))
    handles = []
    for name, shift, colour, line, marker in _styled(names):
        rows = table.xs(name, level=1)
        if is_scale:
            x = groups.to_numpy(dtype=float)
            (fitted,) = ax.plot(x, rows["fitted"], line, color=colour)
            x = x + shift * np.ptp(x) / 25  # or the bars would hide one another
        else:
            x = np.arange(len(groups)) + shift
            (fitted,) = ax.plot(x, rows["fitted"], "_", color=colour, markersize=16, markeredgewidth=2)
        handles.append((fitted, _observed(ax, x, rows, marker, colour)))
    if not is_scale:
        ax.set_xticks(range(len(groups)), [as_label(group, 14) for group in groups])
    bars = f", with {100 * (1 - alpha):g}% intervals" if "lower" in table else ""
    ax.set(xlabel=as_label(groups.name, 60), ylabel=what)
    _caption(ax, f"Points: observed{bars}. Lines:{UNBROKEN}fitted.")
    return add_legend(ax, handles, names)


def calibration(table: pd.DataFrame, alpha: float, ax: Axes | None) -> Axes:
    """`table` has `observed` and `fitted` for each (level, bin)."""
    alt = f"Observed share against fitted probability, which agree on the diagonal. {_largest_gap(table)}"
    ax = ax or new_axes(alt, size=(6.2, 4.2))
    ax.plot([0, 1], [0, 1], color=GREY, linewidth=0.8)
    levels, handles = table.index.unique(0), []
    for level, _, colour, _, marker in _styled(levels):
        rows = table.xs(level)
        handles.append(_observed(ax, rows["fitted"].to_numpy(), rows, marker, colour))
    bars = f", with {100 * (1 - alpha):g}% interval" if "lower" in table else ""
    ax.set(xlabel="Fitted probability", ylabel=f"Observed share{bars}")
    return add_legend(ax, handles, levels)


def _observed(ax: Axes, x: Array, rows: pd.DataFrame, marker: str, colour: str) -> Any:
    if "lower" in rows:
        ax.vlines(x, rows["lower"], rows["upper"], color=colour, linewidth=1, alpha=0.45)
    return ax.plot(x, rows["observed"], marker, color=colour, markersize=5, markerfacecolor="white")[0]


def _largest_gap(table: pd.DataFrame) -> str:
    row = table.iloc[(table["observed"] - table["fitted"]).abs().argmax()]
    where = ", ".join(map("{} {}".format, table.index.names, map(briefly, row.name)))
    return f"The largest gap is at {where}: {row['observed']:.2f} observed and {row['fitted']:.2f} fitted."


def _caption(ax: Axes, text: str) -> None:
    """A title that fits the panel, unless the user has given one."""
    if not ax.get_title():
        letters = max(round(13 * ax.bbox.width / ax.figure.dpi), 12)
        ax.set_title(as_label(text, letters).replace(UNBROKEN, " "), fontsize=9.5)


def roc_curves(curves: dict[Any, pd.DataFrame], areas: pd.Series, ax: Axes | None) -> Axes:
    names = [f"{level}: area {area:.2f}" for level, area in areas.items()]
    ax = ax or new_axes(f"ROC curves of each class against the rest. {'; '.join(names)}.", size=(6.2, 3.8))
    ax.plot([0, 1], [0, 1], color=GREY, linewidth=0.8)
    for curve, _, colour, line, _ in _styled(curves.values()):
        ax.plot(curve["false_positive_rate"], curve["true_positive_rate"], line, color=colour)
    ax.set(xlabel="False positive rate", ylabel="True positive rate", aspect="equal")
    return add_legend(ax, ax.lines[-len(names) :], names)


def scores(score: Array, counts: Array, levels: list[Any], cutoffs: Any, ax: Axes | None) -> Axes:
    means = ", ".join(map("{} {:.2f}".format, levels, counts @ score / counts.sum(axis=1)))
    alt = f"Histograms of the score in each observed class, with the cut-offs. Mean scores: {means}."
    ax = ax or new_axes(alt)
    handles: list[Any] = []
    for weights, _, colour, line, _ in _styled(counts):
        heights, edges = np.histogram(score, bins=25, range=(0, 1), weights=weights)
        ax.stairs(heights, edges, fill=True, color=colour, alpha=0.15)
        handles.append(ax.stairs(heights, edges, color=colour, linestyle=line, linewidth=1.5))
    handles.append(ax.vlines(np.clip(cutoffs, 0, 1), 0, 1, GREY, ":", transform=ax.get_xaxis_transform()))
    ax.set(xlabel="Score", ylabel="Count", xlim=(0, 1))
    return add_legend(ax, handles, [*levels, "cut-offs"])
