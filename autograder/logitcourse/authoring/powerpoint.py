"""From Markdown to a PowerPoint file, through pandoc. Such a file is a zip of XML parts."""

import io
import re
import shutil
import subprocess
from html import escape
from pathlib import Path
from xml.etree.ElementTree import Element, fromstring
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from logitcourse.files.digests import digest


def _box(top: float, height: float) -> str:
    """A box as wide as the slide allows. The slide is 10 by 5.625 inches, and an inch is 914,400 units."""
    return f'<a:off x="320040" y="{914400 * top:.0f}"/><a:ext cx="8503920" cy="{914400 * height:.0f}"/>'


# Pandoc's own design, with smaller type, and with a figure below its caption instead of beside it.
_RESTYLING = {
    "ppt/slideMasters/slideMaster1.xml": {
        r'<a:off x="457200" y="205979" ?/><a:ext [^>]*>': _box(0.15, 0.7),
        r'<a:off x="457200" y="1200151" ?/><a:ext [^>]*>': _box(0.95, 4.45),
        'sz="2400"': 'sz="1800"',
        r'sz="3300"(.*?)<a:schemeClr val="tx1"': r'sz="2400" b="1"\1<a:schemeClr val="tx2"',
        r'(<p:titleStyle><a:lvl1pPr [^>]*?)algn="ctr"': r'\1algn="l"',
        'sz="1350"': 'sz="1500"',
        '<a:spcPct val="20000"': '<a:spcPct val="40000"',
    },
    "ppt/slideLayouts/slideLayout1.xml": {'x="1371600"': 'x="685800"', 'algn="ctr"': 'algn="l"'},
    "ppt/slideLayouts/slideLayout8.xml": {
        r'<a:off x="457201" y="204787" ?/><a:ext [^>]*>': _box(0.15, 0.7),
        r'<a:off x="457201" y="1076326" ?/><a:ext [^>]*>': _box(0.8, 0.85),
        r'<a:off x="3575050" y="204788" ?/><a:ext [^>]*>': _box(1.7, 3.75),
        'anchor="b"': "",
        'sz="1500" b="1"': "",
        'sz="1050"': 'sz="1600"',
    },
}
# Notes cannot hold equations, so pandoc would leave them in TeX. Its plain text has η for \eta.
_READABLE_NOTES = """function Div(notes)
  return notes:walk({Math = function(math)
    math.text = math.text:gsub("\\\\d?frac(%b{})(%b{})", "(%1)/(%2)")
    local text = pandoc.write(pandoc.Pandoc({pandoc.Plain({math})}), "plain", {wrap_text = "none"})
    return pandoc.Str(text:match("^[%s$]*(.-)[%s$]*$"))
  end})
end"""
_EQUATIONS = re.compile(r"(?s)<mc:Choice .*?>(?P<box>.*?)</mc:Choice>|<a14:m\b.*?>(?P<math>.*?)</a14:m>")
_ON_ITS_OWN_LINE = re.compile(r"<a:pPr (?=[^>]*><a:buNone ?/></a:pPr><a14:m><m:oMathPara)")
_OFFICE = "http://schemas.microsoft.com/office/drawing/2010/main"
_MATH = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"


def reference_deck() -> bytes:
    """The empty deck whose design pandoc copies."""
    parts = _unzipped(_pandoc("--print-default-data-file", "reference.pptx"))
    for name, changes in _RESTYLING.items():
        for old, new in changes.items():
            parts[name] = re.sub(old, new, parts[name].decode(), count=1).encode()
    return _zipped(parts)


def powerpoint(markdown: str, reference: bytes) -> bytes:
    """Call this in a scratch folder that holds the figures."""
    Path("slides.md").write_text(markdown, encoding="utf-8")
    Path("notes.lua").write_text(_READABLE_NOTES, encoding="utf-8")
    Path("reference.pptx").write_bytes(reference)
    options = ["--slide-level=2", "--reference-doc=reference.pptx", "--lua-filter=notes.lua"]
    _pandoc("slides.md", "--from=markdown-citations", *options, "--output=slides.pptx")
    parts = _unzipped(Path("slides.pptx").read_bytes())
    for name in (name for name in parts if name.startswith("ppt/slides/slide")):
        slide = re.sub(r'\s*figure-\d+-\d+\.png"', '"', parts[name].decode())  # pandoc adds it to alt text
        slide = slide.replace('m:val="‾"', 'm:val="\u0305"')  # a bar that stands above its letter
        slide = re.sub(r"<m:t>(log|logit)</m:t>", "<m:t>\u2009\\1\u2009</m:t>", slide)  # thin spaces
        parts[name] = _EQUATIONS.sub(_for_every_program, slide).encode()
    return _zipped(parts)


def is_edited(path: Path) -> bool:
    """Whether a file is there, and is no longer what we wrote."""
    if not path.exists():
        return False
    try:
        with ZipFile(path) as archive:
            return archive.comment != _seal(_unzipped(path.read_bytes()))
    except BadZipFile:
        return True


def _pandoc(*arguments: str) -> bytes:
    advice = "Get version 2.17 or later from https://pandoc.org/installing.html."
    if not (pandoc := shutil.which("pandoc")):
        raise ValueError(f"The slides need the program pandoc, which was not found. {advice}")
    done = subprocess.run([pandoc, *arguments], capture_output=True)
    if done.returncode:
        raise ValueError(f"pandoc failed: {done.stderr.decode(errors='replace').strip()}\n{advice}")
    return done.stdout


def _for_every_program(found: re.Match[str]) -> str:
    """Beside a box with PowerPoint's equations, put a copy in plain text for programs that cannot read them.

    Pandoc offers no such choice in a table or a title, so an equation there becomes text for everyone.
    """
    if box := found["box"]:
        plain = _EQUATIONS.sub(_for_every_program, _ON_ITS_OWN_LINE.sub(r'\g<0>algn="ctr" ', box))
        # LibreOffice takes any choice that requires the prefix "a14", and then leaves its equations blank.
        choice = f'<mc:Choice xmlns:a14="{_OFFICE}" xmlns:equations="{_OFFICE}" Requires="equations">'
        return f"{choice}{box}</mc:Choice><mc:Fallback>{plain}</mc:Fallback>"
    runs, before = "", "("
    for text, up in _on_one_line(fromstring(found["math"])):
        if not up and text in list("=+−×≈±≤≥<>") and before[-1] not in " (":
            text = f" {text} "
        before = text = ", " if text == "," else text
        runs += f'<a:r><a:rPr baseline="{up}"/><a:t>{escape(text)}</a:t></a:r>'
    return runs


def _on_one_line(node: Element, up: int = 0) -> list[tuple[str, int]]:
    """An equation as pieces of text, each with its height above the line. A fraction gets a slash."""
    tag = node.tag.removeprefix(_MATH)
    sign = {each.tag.removeprefix(_MATH): each.get(f"{_MATH}val", "") for each in node.iterfind("*/*")}
    up += {"sub": -25000, "sup": 30000}.get(tag, 0) // (2 if up else 1)
    is_one_term = len(node) == 1 or [child.tag for child in node] == [f"{_MATH}r", f"{_MATH}d"]  # as P(Y > k)
    before, after = {
        "t": (node.text or "", ""),
        "f": ("(", ")"),
        "num": ("", " / ") if is_one_term else ("(", ") / "),
        "den": ("", "") if is_one_term else ("(", ")"),
        "d": (sign.get("begChr", "("), sign.get("endChr", ")")),
        "rad": ("√(", ")"),
        "nary": (sign.get("chr", ""), ""),
        "acc": ("", sign.get("chr", "")),
    }.get(tag, ("", ""))
    pieces = [(before, up), *(piece for child in node for piece in _on_one_line(child, up)), (after, up)]
    return [piece for piece in pieces if piece[0]]


def _unzipped(deck: bytes) -> dict[str, bytes]:
    with ZipFile(io.BytesIO(deck)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def _zipped(parts: dict[str, bytes]) -> bytes:
    with ZipFile(deck := io.BytesIO(), "w", ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
        archive.comment = _seal(parts)
    return deck.getvalue()


def _seal(parts: dict[str, bytes]) -> bytes:
    """Kept as the zip's comment, so a deck that was changed no longer matches it."""
    return digest(parts).encode()
