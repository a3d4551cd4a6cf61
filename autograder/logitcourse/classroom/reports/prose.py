"""Comments and written answers as HTML: Markdown and mathematics, with nothing that runs, links or loads."""

import re
from collections.abc import Callable
from functools import cache, lru_cache
from html import unescape
from typing import TYPE_CHECKING, Any
from xml.etree.ElementTree import tostring

from markupsafe import Markup, escape

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

LONGEST_FORMULA = 2000  # characters; it also bounds how deeply a formula can nest
DEFINITION = re.compile(r"\\(def|(re)?new|Declare)")  # a macro could expand without end
LAYOUT = {"display", "displaystyle", "mathvariant", "stretchy", "fence", "accent", "linethickness"}


@lru_cache(100)  # each question stands on every page
def prose(text: str, as_tex: bool = False) -> Markup:
    """With `as_tex`, the formulas are left for Canvas or Moodle to draw."""
    return Markup(_markdown(_tex if as_tex else _formula).render(text))


@cache
def _markdown(formula: Callable[..., str]) -> "MarkdownIt":
    from markdown_it import MarkdownIt
    from mdit_py_plugins.amsmath import amsmath_plugin
    from mdit_py_plugins.dollarmath import dollarmath_plugin

    markdown = MarkdownIt("commonmark", {"html": False, "breaks": True})
    markdown.enable("table").disable(["link", "image", "autolink", "reference"])
    markdown.use(amsmath_plugin, renderer=formula)
    # A digit beside a dollar sign makes it money, as in “from $5 to $10”.
    options: dict[str, Any] = {"allow_digits": False, "allow_labels": False, "double_inline": True}
    return markdown.use(dollarmath_plugin, renderer=formula, **options)


def _tex(tex: str, options: dict[str, bool] | None = None) -> str:
    return f"$${escape(tex)}$$" if not options or options["display_mode"] else rf"\({escape(tex)}\)"


def _formula(tex: str, options: dict[str, bool] | None = None) -> str:
    """MathML, which browsers draw themselves. What cannot be converted is shown as it was typed."""
    from latex2mathml.converter import convert_to_element

    as_typed = f"<code>{escape(tex)}</code>"
    if len(tex) > LONGEST_FORMULA or DEFINITION.search(tex):
        return as_typed
    try:
        math = convert_to_element(
            tex, display="block" if not options or options["display_mode"] else "inline"
        )
    except Exception:  # its errors share no base class
        return as_typed
    # The converter lets links and styles through, and its own serialiser would leave text unescaped.
    for element in math.iter():
        element.attrib = {name: value for name, value in element.attrib.items() if name in LAYOUT}
        element.text = element.text and unescape(element.text)
    math.set("alttext", tex)
    return tostring(math, encoding="unicode")
