"""The manuals' examples run, and their links and names are real."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from logitcourse.exercises import by_chapter
from logitcourse.paths import chapters

ROOT = Path(__file__).parents[2]
FOLDERS = ["autograder", "binder", "course", "lib", "solutions"]
MANUALS = [ROOT / "README.md", *(path for name in FOLDERS for path in (ROOT / name).rglob("[A-Z]*.md"))]


@pytest.mark.parametrize("page", ["README.md", "autograder/README.md"])
def test_the_examples_run(page, tmp_path):
    blocks = re.findall(r"^```python\n(.*?)^```", (ROOT / page).read_text(encoding="utf-8"), re.M | re.S)
    assert blocks
    # In a process of their own, because one of them registers a mistake.
    subprocess.run([sys.executable, "-c", "\n".join(blocks)], cwd=tmp_path, check=True)


@pytest.mark.parametrize("page", MANUALS, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_to_files(page):
    links = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_the_teaching_guide_names_mistakes_that_each_chapter_recognises():
    guide = (ROOT / "autograder/TEACHING.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| (\d+[a-z]?)\. .*?\| (`.*?) \|", guide, re.M)
    assert [chapter for chapter, _ in rows] == list(by_chapter())[1:]
    for chapter, named in rows:
        known = {name for each in by_chapter()[chapter] for name, _ in each.problem.wrong_answers()}
        assert set(re.findall(r"`(.*?)`", named)) <= known, chapter


def test_the_map_gives_every_chapter_in_reading_order_with_its_own_title_and_time():
    start, *rest = (source.read_text(encoding="utf-8") for source in chapters().values())
    rows = re.findall(r"^\|.*\[(\d.*)\]\(.*\| (\d+) \|$", start, re.M)
    assert rows == [re.match(r"# (.*?)\n.*?\*\*Time:\*\* about (\d+)", text, re.S).groups() for text in rest]
    assert list(chapters()).index("14") == list(chapters()).index("9") + 1


def test_the_readme_counts_the_exercises():
    assert f"with {sum(map(len, by_chapter().values()))} checked exercises" in (ROOT / "README.md").read_text(
        encoding="utf-8"
    )
