"""A figure that a notebook shows once, with its alt text. `style.new_panels` makes one."""

import base64
import html
import io
from typing import Any

import matplotlib.pyplot as plt
from matplotlib.axes import Axes
from matplotlib.figure import Figure

PIXELS_PER_INCH = 96  # on the page; the image holds twice as many, to stay sharp on dense screens


class DescribedFigure(Figure):
    """A figure with alt text: `alt` says what it shows, to a reader who cannot see it."""

    alt = ""

    def notebook_output(self) -> tuple[dict[str, Any], dict[str, Any]]:
        """The figure as a notebook stores it: its data and its metadata, each by media type."""
        file = io.BytesIO()
        # Opaque white paper keeps dark ink legible in a dark theme too.
        self.savefig(file, format="png", dpi=2 * PIXELS_PER_INCH, facecolor="white", transparent=False)
        png = base64.b64encode(file.getvalue()).decode("ascii")
        width = round(self.get_figwidth() * PIXELS_PER_INCH)
        # JupyterLab ignores the alt text in a PNG's metadata, but prefers HTML, which can carry it.
        image = (
            f'<img src="data:image/png;base64,{png}" alt="{html.escape(self.alt)}" '
            f'width="{width}" style="max-width: 100%; height: auto">'
        )
        data = {"text/html": image, "image/png": png, "text/plain": self.alt}
        return data, {"image/png": {"alt": self.alt, "width": width}}

    def _ipython_display_(self) -> None:
        from IPython.display import publish_display_data

        publish_display_data(*self.notebook_output())
        plt.close(self)  # or the notebook would show it again when the cell ends


class ShowingAxes(Axes):
    def _ipython_display_(self) -> None:
        """Show the figure, after any that the cell drew before it."""
        from IPython.display import display

        waiting = [plt.figure(number) for number in plt.get_fignums()]
        earlier = waiting[: waiting.index(self.figure)] if self.figure in waiting else []
        for figure in earlier:
            display(figure)
            plt.close(figure)
        display(self.figure)
