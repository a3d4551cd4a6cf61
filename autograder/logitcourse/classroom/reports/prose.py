"""Comments and written answers as HTML: Markdown and mathematics, with nothing that runs, links or loads."""

import re
from collections.abc import Callable
from functools import cache, lru_cache
from html import unescape
from xml.etree.ElementTree import tostring

from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from markupsafe import Markup, escape
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

LONGEST_FORMULA = 2000  # characters; it also bounds how deeply a formula can nest
DEFINITION = re.compile(r"\\(def|(re)?new|Declare)")  # a macro could expand without end
LAYOUT = {"display", "displaystyle", "mathvariant", "stretchy", "fence", "accent", "linethickness"}


@lru_cache(100)  # each question stands on every page
def prose(text: str, as_tex: bool = False) -> Markup:
    """With `as_tex`, the formulas are left for Canvas or Moodle to draw."""
    return Markup(_markdown(_tex if as_tex else _formula).render(text))


@cache
def _markdown(formula: Callable[..., str]) -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False, "breaks": True}).use(amsmath_plugin, renderer=formula)
    parser.enable("table").disable(["link", "image", "autolink", "reference"])
    # A digit beside a dollar sign makes it money, as in “from $5 to $10”.
    options = {"allow_digits": False, "allow_labels": False, "double_inline": True}
    return parser.use(dollarmath_plugin, renderer=formula, **options)


def _tex(tex: str, options: dict[str, bool] | None = None) -> str:
    return f"$${escape(tex)}$$" if not options or options["display_mode"] else rf"\({escape(tex)}\)"


def _formula(tex: str, options: dict[str, bool] | None = None) -> str:
    """MathML, which browsers draw themselves. What cannot be converted is shown as it was typed."""
    as_typed = f"<code>{escape(tex)}</code>"
    if len(tex) > LONGEST_FORMULA or DEFINITION.search(tex):
        return as_typed
    is_block = not options or options["display_mode"]
    try:
        math = convert_to_element(tex, display="block" if is_block else "inline")
    except Exception:  # its errors share no base class
        return as_typed
    # The converter lets links and styles through, and its own serialiser would leave text unescaped.
    for element in math.iter():
        element.attrib = {name: value for name, value in element.attrib.items() if name in LAYOUT}
        element.text = element.text and unescape(element.text)
    math.set("alttext", tex)
    return tostring(math, encoding="unicode")
