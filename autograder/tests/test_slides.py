"""`slides`: each deck has its parts and few words, the marks reach no learner, and no edit is lost."""

import re
import shutil
from zipfile import ZipFile

import pytest
from click.testing import CliRunner
from pptx import Presentation

from logitcourse.authoring import slides
from logitcourse.authoring.build import source_notebook
from logitcourse.chapters.catalogue import chapters
from logitcourse.chapters.source import SLIDE, Source
from logitcourse.cli import main

QUICK = "02-baseline-categories"
DECIMAL = re.compile(r"\d+\.\d+")
TRIAL = """# Trial

<!-- slide: Odds -->
The odds are $4$ here. In short, <mark>odds compare two sides</mark>, as in chapter @odds-and-logits.

<!-- slide -->
$$\\eta_k = \\log \\frac{p - 1}{2N}.$$

<!-- slide: A table -->
```python
import pandas as pd

open("litter.txt", "w").close()
pd.DataFrame({"share": [0.25, 0.5], "kind": pd.Categorical(["a", "b"])}, index=["low", "high"])
```

<!-- slide: The sign
- What is the sign of $\\log 0.5$?

- [ ] Positive
  - `log-as-odds`: The odds are below 1.
- [x] Negative
-->

The end.
"""


@pytest.fixture
def run(require, tmp_path, monkeypatch):
    require(shutil.which("pandoc"), "pandoc")
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: CliRunner().invoke(main, ["slides", *arguments])


@pytest.fixture
def trial(run, tmp_path, monkeypatch):
    """Runs the command for a course whose one chapter has this text."""

    def trial(text=TRIAL):
        (path := tmp_path / "21-trial.md").write_text(text, encoding="utf-8")
        monkeypatch.setattr(slides, "chapters", lambda: {"trial": Source(path)})
        return run()

    return trial


def paragraphs(slide, path=".//p:sp"):
    """Below the title, as a program with no equations shows them."""
    found = slide.element.xpath(f"{path}//a:p[not(ancestor::*[local-name() = 'Choice'])]")
    texts = ["".join(text.text or "" for text in each.iter("{*}t")) for each in found]
    return [" ".join(text.split()) for text in texts if text and text != slide.shapes.title.text]


def words(texts):
    return len(re.findall(r"[^\W\d]{2,}", " ".join(texts)))


@pytest.mark.parametrize(
    "stem",
    [
        pytest.param(source.path.stem, marks=[] if source.path.stem == QUICK else [pytest.mark.slow])
        for source in chapters().values()
    ],
)
def test_a_deck_has_its_parts_and_no_slide_is_crowded(stem, run):
    assert run(stem).exit_code == 0
    _, *deck = Presentation(f"polylogit-slides/{stem}.pptx").slides
    titles = [slide.shapes.title.text for slide in deck]
    votes = [k for k, title in enumerate(titles) if title.startswith("Vote: ")]
    assert (titles[0], titles[-1]) == ("The question", "Summary")
    assert any(title.startswith("Example: ") for title in titles)
    assert len(votes) == (1 if stem.startswith("00") else 2)
    assert all(titles[k + 1] == titles[k].replace("Vote", "Answer") for k in votes)
    assert any(slide.element.xpath(".//p:pic") for slide in deck)
    assert stem[:2] in ("00", "06") or any(list(slide.element.iter("{*}oMathPara")) for slide in deck)
    assert sum(words([s.notes_slide.notes_text_frame.text]) for s in deck if s.has_notes_slide) > 500

    for k, (title, slide) in enumerate(zip(titles, deck, strict=True)):
        text, rows = paragraphs(slide), slide.element.xpath(".//a:tr")
        alt_texts = slide.element.xpath(".//p:pic//p:cNvPr/@descr")
        assert len(title) <= 45
        assert words(text) <= (95 if k in votes else 65), title
        assert all(words([each]) <= (40 if k in votes else 30) for each in text), title
        assert len(rows) <= 7 and len(list(slide.element.iter("{*}oMathPara"))) <= 4, title
        if rows or alt_texts:  # two lines of 75 letters fit above it
            assert sum(-(-len(each) // 75) for each in text) <= 2, title
        assert all(len(alt) > 30 and ".png" not in alt for alt in alt_texts), title
        assert not re.search(r"[\\$@`]|\*\*", " ".join(paragraphs(slide, "."))), title


@pytest.mark.parametrize("source", chapters().values(), ids=lambda source: source.path.stem)
def test_a_mark_holds_no_decimal_that_its_chapter_lacks(source):
    in_marks = DECIMAL.findall(" ".join(mark[0] for mark in SLIDE.finditer(source.marked)))
    assert set(in_marks) <= set(DECIMAL.findall(source.text))


def test_each_mark_gives_what_the_manual_says(trial, tmp_path):
    assert trial().exit_code == 0
    assert {path.name for path in tmp_path.rglob("*")} == {"21-trial.md", "polylogit-slides", "21-trial.pptx"}
    _, odds, table, vote, answer = Presentation("polylogit-slides/21-trial.pptx").slides
    assert paragraphs(odds) == ["Odds compare two sides.", "ηk = log ((p − 1) / (2N))"]
    assert len(list(odds.element.iter("{*}f"))) == 1  # the fraction, as PowerPoint's own equation
    assert "The odds are 4 here." in odds.notes_slide.notes_text_frame.text
    assert "as in chapter 1." in odds.notes_slide.notes_text_frame.text
    cells = paragraphs(table, ".//a:tbl")
    assert cells == ["share", "kind", "low", "0.25", "a", "high", "0.50", "b"]
    assert paragraphs(vote) == ["What is the sign of log 0.5?", "Positive", "Negative"]
    assert paragraphs(answer) == ["b) Negative"]
    assert "The odds are below 1." in answer.notes_slide.notes_text_frame.text


def test_the_figure_of_an_unmarked_cell_is_on_no_slide(trial):
    cell, mark = "```python\nimport matplotlib.pyplot as plt\n\nplt.figure()\n```\n\n", "<!-- slide: A table"
    assert trial(TRIAL.replace(mark, cell + mark)).exit_code == 0
    deck = Presentation("polylogit-slides/21-trial.pptx").slides
    assert not any(slide.element.xpath(".//p:pic") for slide in deck)
    assert "0.25" in paragraphs(deck[2], ".//a:tbl")


def test_marks_change_nothing_in_a_notebook(tmp_path):
    plain = re.sub(r"(?s)<!--.*?-->\n+|</?mark>", "", TRIAL)
    notebooks = []
    for text in (TRIAL, plain):
        (path := tmp_path / "21-trial.md").write_text(text, encoding="utf-8")
        notebooks.append(source_notebook(path))
    assert notebooks[0] == notebooks[1]


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [
        ("slide: Odds", "slides: Odds", 3),
        ("slide: Odds", "slide", 4),
        ("slide: Odds -->", "slide: Odds", 3),
        ("</mark>", "", 4),
        ("<mark>odds compare two sides</mark>", "<mark>odds\ncompare</mark>", 4),
        ("\n\n<!-- slide -->", "\n<!-- slide -->", 5),
        ("<!-- slide -->\n", "<!-- slide -->\n\n", 6),
        ("$$\\eta", "Words. $$\\eta", 7),
        ("import pandas as pd", "import pandas", 14),
        ("```python", '```python tags=["verify"]', 11),
        ("- [x] Negative", "- [ ] Negative", 22),
        ("The end.", "<!-- slide: Empty -->\nThe end.", 25),
        ("<!-- slide: The sign", "<!-- slide -->\n| a |\n|--|\n\n<!-- slide: The sign", 9),
    ],
)
def test_a_bad_mark_is_located(old, new, line, trial):
    result = trial(TRIAL.replace(old, new))
    assert result.exit_code == 1
    assert f"21-trial.md, line {line}: " in result.output


def test_only_a_deck_that_nobody_edited_is_replaced(trial, tmp_path):
    path = tmp_path / "polylogit-slides/21-trial.pptx"
    trial()
    trial(TRIAL.replace("slide: Odds", "slide: New title"))
    deck = Presentation(path)
    assert deck.slides[1].shapes.title.text == "New title"

    with ZipFile(path, "a") as archive:  # an edit that keeps the zip's comment
        archive.writestr("mine.txt", "my work")
    kept_comment = path.read_bytes()
    deck.slides[1].shapes.title.text = "My title"
    deck.save(path)
    for edited in (path.read_bytes(), kept_comment, b"not a deck"):
        path.write_bytes(edited)
        assert "Kept" in trial().output
        assert path.read_bytes() == edited


@pytest.mark.parametrize(
    "name", ["0", "00", "Start-Here", "solutions/00-start-here.md", "00-start-here.ipynb"]
)
def test_a_chapter_has_several_names(name):
    assert slides._chapter(name).name == "start-here"


def test_an_unknown_chapter_or_a_missing_pandoc_is_explained(run, tmp_path, monkeypatch):
    result = run("1", "99")
    assert result.exit_code == 1 and "'99'" in result.output and "3 adjacent-categories" in result.output
    monkeypatch.setenv("PATH", str(tmp_path))
    result = run("1")
    assert result.exit_code == 1 and "pandoc.org" in result.output
    assert list(tmp_path.iterdir()) == []
