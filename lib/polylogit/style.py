"""One look for every figure, and alt text that reaches the reader.

    ax = new_axes("The odds rise ever faster as the probability nears 1.", xlabel="Probability")
    ax.plot(p, p / (1 - p))

These are ordinary pyplot figures, so `plt.show()` and `ax.figure.savefig(...)` work in a script. In a
notebook each appears once, with its alt text. A function that draws should return its Axes: as the last
line of a cell, the Axes shows the figure in place of a line of text. No global setting is changed.
"""

import textwrap
from collections.abc import Iterable, Sequence
from typing import Any

from polylogit.inputs.labelled import Axes

# Okabe and Ito's palette, which readers with the common kinds of colour blindness can tell apart.
BLUE, ORANGE, GREEN, RED, PINK, SKY = "#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9"
INK, GREY, PALE = "#222222", "#666666", "#E6E6E6"
COLOURS = (BLUE, ORANGE, GREEN, RED, PINK, SKY, INK)
LINES, MARKERS = ("-", "--", "-.", ":"), "osD^v"  # so that colour is never the only cue


def new_panels(
    alt: str,
    rows: int = 1,
    columns: int = 1,
    *,
    size: Sequence[float] = (7.6, 3.6),
    **layout: Any,
) -> list[Axes]:
    """A figure of several panels, listed row by row.

    Parameters
    ----------
    alt : str
        What the figure shows, for a reader who cannot see it.
    rows, columns : int
        How many panels there are down and across.
    size : (float, float)
        The width and height in inches.
    **layout
        Passed to `subplots`, such as sharey=True.

    Examples
    --------
    >>> from polylogit.style import new_panels
    >>> left, right = new_panels("Two fits side by side.", columns=2, sharey=True)
    """
    import matplotlib.pyplot as plt  # slow to import, so a chapter's first cell does not wait for it
    from matplotlib.layout_engine import ConstrainedLayoutEngine

    from polylogit.figures import DescribedFigure, ShowingAxes

    margins = ConstrainedLayoutEngine(h_pad=0.09, w_pad=0.09)
    figure = plt.figure(FigureClass=DescribedFigure, figsize=tuple(size), layout=margins)
    assert isinstance(figure, DescribedFigure)
    figure.alt = alt
    figure.set_facecolor("white")
    figure.subplots(rows, columns, subplot_kw={"axes_class": ShowingAxes, "facecolor": "white"}, **layout)
    for ax in figure.axes:
        ax.set_prop_cycle(color=COLOURS)
        ax.spines[["top", "right"]].set_visible(False)
        ax.spines[["left", "bottom"]].set_color(GREY)
        ax.tick_params(color=GREY, labelcolor=INK, labelsize=9.5, grid_color=PALE)
        ax.set_axisbelow(True)
        for text in (ax.xaxis.label, ax.yaxis.label):
            text.set(color=INK, fontsize=10)
    return figure.axes


def new_axes(alt: str, *, size: Sequence[float] = (6.4, 3.6), **settings: Any) -> Axes:
    """A figure of one panel, in the course's look.

    Parameters
    ----------
    alt : str
        What the figure shows, for a reader who cannot see it.
    size : (float, float)
        The width and height in inches.
    **settings
        Passed to `ax.set`, such as xlabel and title.

    Examples
    --------
    >>> from polylogit.style import new_axes
    >>> new_axes("The odds rise ever faster.", xlabel="Probability").get_xlabel()
    'Probability'
    """
    (ax,) = new_panels(alt, size=size)
    ax.set(**settings)
    return ax


def as_label(name: object, width: int = 24) -> str:
    """A name as a figure should print it: wrapped, and with "$5 to $10" not taken for mathematics."""
    return textwrap.fill(str(name), width, break_long_words=False).replace("$", r"\$")


def add_legend(ax: Axes, handles: list[Any], names: Iterable[Any]) -> Axes:
    """A legend beside a lone panel, where it hides no data. Among several, it would run under the next."""
    if len(ax.figure.axes) == 1:
        labels = [as_label(name) for name in names]
        ax.legend(handles, labels, frameon=False, fontsize=9.5, loc="upper left", bbox_to_anchor=(1, 1))
    else:
        labels = [as_label(name, 40) for name in names]
        ax.legend(handles, labels, fontsize=8, loc="best", framealpha=0.7, edgecolor="none")
    return ax
