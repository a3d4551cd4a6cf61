"""Pictures that move. Each call shows its controls and a picture, and returns nothing.

A saved notebook keeps a still picture of the starting position, so start where the text wants the reader to
look. Only that picture is shown outside a notebook, or if NBGRADER_EXECUTION or LOGITCOURSE_STILL is set.
"""

import os
from collections.abc import Callable, Sequence
from typing import Any

import ipywidgets as widgets
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from IPython import get_ipython
from IPython.display import publish_display_data
from matplotlib.axes import Axes

from logitcourse.notebooks.display import forgiving
from logitcourse.pictures.logits import all_logits, lines_and_curves, reference_logits
from logitcourse.pictures.parts import as_distribution, for_names, head_count, positive
from logitcourse.pictures.trinomial import as_cutoffs, classes_and_scores, score_range, score_scale
from polylogit.figures import DescribedFigure
from polylogit.inputs.labelled import Levels, as_numbers
from polylogit.structures import Adjacent, Baseline, Continuation, Cumulative, Structure
from polylogit.trinomial.classification import find_cutoffs

__all__ = ["cutoffs", "probabilities", "reference", "slope"]

STRUCTURES = (Baseline(), Adjacent(), Continuation(), Cumulative())

WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"
ADVICE = "A still picture. To get its sliders, choose Run ▸ Run All Cells."

# Widgets end with their kernel, and JupyterLab then shows an error, or sliders that move nothing. So the
# still picture is an output of its own, after the sliders. It is hidden while they work, and they are
# hidden when they do not. The course's own JupyterLab does not even save them: see study/lab_settings.
LIVE, STILL = "logitcourse-live", "logitcourse-still"
_WORKING = f".{LIVE}:not(.jupyter-widgets-disconnected)"
ONE_OR_THE_OTHER = f"""
.jp-OutputArea-child:has({_WORKING}) + .jp-OutputArea-child:has(.{STILL}),
.jp-OutputArea-child:has(.jupyter-widgets):has(+ * .{STILL}):not(:has({_WORKING})) {{
  display: none;
}}
"""


@forgiving
def probabilities(
    p: Any = (0.2, 0.5, 0.3), levels: Levels | None = None, *, structures: Sequence[Structure] = STRUCTURES
) -> None:
    """A slider for the number of people in each category, against each structure's logits.

    Parameters
    ----------
    p : dict, Series or list
        The probability of each category, or its count.
    levels : list, optional
        The categories' names, in order. A dict or Series has its own.
    structures : list of Structure
        Whose logits to show. By default, all four.

    Examples
    --------
    >>> from logitcourse import sliders
    >>> sliders.probabilities({"mild": 0.2, "moderate": 0.5, "severe": 0.3})
    """
    start = positive(as_distribution(p, levels))
    people = head_count(p) or 1000
    # Sliders move counts, which are free, because probabilities would have to keep summing to 1.
    controls = [
        _control(widgets.IntSlider, f"People: {name}", value=round(share * people), min=1, max=people)
        for name, share in start.items()
    ]
    _show(lambda *counts: all_logits(pd.Series(counts, start.index), structures), controls)


@forgiving
def reference(p: Any = (0.5, 0.3, 0.2), levels: Levels | None = None) -> None:
    """A slider for the reference category: the baseline-category logits move, and the probabilities stay.

    Parameters
    ----------
    p : dict, Series or list
        The probability of each category, or its count.
    levels : list, optional
        The categories' names, in order. A dict or Series has its own.

    Examples
    --------
    >>> from logitcourse import sliders
    >>> sliders.reference({"A": 100, "B": 60, "C": 40})
    """
    p = as_distribution(p, levels)
    choices = [(str(name), name) for name in p.index]
    _show(
        lambda name: reference_logits(p, name),
        [_control(widgets.SelectionSlider, "Reference", options=choices)],
    )


@forgiving
def slope(
    structure: Structure,
    p: Any = (0.2, 0.5, 0.3),
    levels: Levels | None = None,
    *,
    start: float | Sequence[float] = 1.0,
) -> None:
    """A slider for β in the logits α_k + βx, against the probabilities. `p` holds at x = 0.

    Parameters
    ----------
    structure : Structure
        Such as `Cumulative()`.
    p : dict, Series or list
        The probability of each category, or its count.
    levels : list, optional
        The categories' names, in order. A dict or Series has its own.
    start : float or list of float
        The common slope to start from. A list gives each logit a slope and a slider of its own.

    Examples
    --------
    >>> from logitcourse import sliders
    >>> from polylogit import Cumulative
    >>> sliders.slope(Cumulative(), [0.2, 0.5, 0.3], start=1)
    """
    p, slopes = as_distribution(p, levels), as_numbers(np.atleast_1d(start), "slopes")
    logits = for_names(structure, list(p.index)).labels(p.index)
    names = ["Slope, β"] if np.ndim(start) == 0 else [f"Slope: {logit}" for logit in logits]
    if len(slopes) != len(names):
        raise ValueError(
            f"Give one slope, or a list with one for each of the {len(logits)} logits; got {start!r}."
        )
    if isinstance(structure, Cumulative) and len(slopes) > 1:
        raise ValueError("Cumulative logits with different slopes cross, so give them one slope.")
    reach = max(3.0, float(np.ceil(abs(slopes).max())))
    controls = [
        _control(widgets.FloatSlider, name, value=value, min=-reach, max=reach, step=0.1)
        for name, value in zip(names, slopes, strict=True)
    ]
    _show(lambda *slopes: lines_and_curves(structure, p, slopes), controls)


@forgiving
def cutoffs(observed: Any, score: Any, levels: Levels | None = None, *, start: Any = None) -> None:
    """A slider for the two cut-offs on a score, against the cross-table.

    Parameters
    ----------
    observed : array
        Each row's class: negative, neutral or positive.
    score : array
        Each row's score.
    levels : list, optional
        The three classes' names, from negative to positive.
    start : (float, float), optional
        The cut-offs to start from. By default, those with the most hits.

    Examples
    --------
    >>> from logitcourse import sliders
    >>> sliders.cutoffs([0, 1, 1, 2], [0.1, 0.5, 0.7, 0.9], start=(0.3, 0.6))
    """
    names, codes, scores = classes_and_scores(observed, score, levels)
    low, high = score_range(scores)
    pair = as_cutoffs(find_cutoffs(codes, scores) if start is None else start)
    limits = {"min": np.floor(low), "max": np.ceil(high), "step": 0.005, "readout_format": ".3f"}
    control = _control(widgets.FloatRangeSlider, "Cut-offs", value=pair, **limits)
    classes = pd.Categorical.from_codes(codes, pd.Index(names), ordered=True)
    _show(lambda pair: score_scale(classes, scores, pair, table=True), [control])


def _control(kind: Any, name: str, **settings: Any) -> Any:
    style = {"description_width": "13em"}
    return kind(
        description=name, tooltip=name, style=style, layout={"width": "44em", "max_width": "98%"}, **settings
    )


def _show(draw: Callable[..., Axes], controls: list[Any]) -> None:
    """Show the controls above `draw(*their values)`, and draw again whenever one moves."""

    def figure() -> DescribedFigure:
        drawn = draw(*(control.value for control in controls)).figure
        assert isinstance(drawn, DescribedFigure)
        return drawn

    first = figure()
    if not hasattr(get_ipython(), "kernel"):
        return  # a script's own plt.show() will show it

    def output(drawn: DescribedFigure) -> tuple[dict[str, Any], dict[str, Any]]:
        plt.close(drawn)
        return drawn.notebook_output()

    def redraw(_: Any) -> None:
        picture.value = output(figure())[0]["text/html"]

    still, metadata = output(first)
    caption = "<p><em>A still picture. In JupyterLab it has sliders.</em></p>"
    if not (os.environ.get("NBGRADER_EXECUTION") or os.environ.get("LOGITCOURSE_STILL")):
        # An HTML widget, because an Output widget waits on messages and can stall a headless run.
        picture = widgets.HTML(still["text/html"])
        for control in controls:
            control.observe(redraw, "value")
        live = widgets.VBox([*controls, picture]).add_class(LIVE)
        # Spelt out, since the ipywidgets 7 that Colab has cannot be asked for it.
        view = {"version_major": 2, "version_minor": 0, "model_id": live.model_id}
        publish_display_data({WIDGET_VIEW: view, "text/plain": ""}, {LIVE: True})
        caption = f"<p><em>{ADVICE}</em></p><style>{ONE_OR_THE_OTHER}</style>"
    html = f'<div class="{STILL}">{still["text/html"]}{caption}</div>'
    publish_display_data({**still, "text/html": html}, metadata)
