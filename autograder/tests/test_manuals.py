"""The examples in the manuals and docstrings run, and the manuals' links and names are real."""

import doctest
import inspect
import re
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

import logitcourse
from logitcourse import key, topics
from logitcourse.chapters.catalogue import asked
from logitcourse.checking.problem import Problem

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
    links = re.findall(r"\]\((?!https?:|@)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_the_teaching_guide_names_mistakes_that_each_chapter_recognises():
    guide = (ROOT / "autograder/TEACHING.md").read_text(encoding="utf-8")
    rows = re.findall(r"^(\d+) \|(`.*?) \|", guide, re.M)
    assert len(rows) > 15
    for chapter, named in rows:
        there = [each for each in asked().values() if each.number.startswith(f"{chapter}.")]
        known = {name for each in there for name, _ in each.problem.wrong_answers()}
        assert set(re.findall(r"`(.*?)`", named)) <= known, chapter


KEYS = (ROOT / "autograder/KEYS.md").read_text(encoding="utf-8")
KINDS = re.findall(r"^`(\w+)\((.*?)\)` \|`(.*?)` \|", KEYS, re.M)


def test_the_keys_reference_lists_each_kind_of_problem():
    kinds = [each for each in topics.everything().values() if isinstance(each, type)]
    bases = {base for each in kinds for base in each.__bases__}
    listed = {name for name, _, _ in KINDS}
    assert {each.__name__ for each in kinds if issubclass(each, Problem) and each not in bases} <= listed


def test_the_keys_reference_has_true_signatures_and_examples_that_work():
    names = vars(key) | {name: getattr(key, name) for name, _, _ in KINDS}
    exec(re.search(r"```python\n(.*?)```", KEYS, re.S)[1], names)
    for name, stated, example in KINDS:
        real = inspect.signature(names[name]).parameters.values()
        spelt = {str(p.replace(annotation=p.empty)).replace("'", '"'): p for p in real}
        stated = [each for each in stated.split(", ") if each != "..."]
        # Optional arguments that only help to name a mistake may be left out.
        assert stated == [text for text, p in spelt.items() if text in stated or p.default is p.empty], name
        problem = eval(example, names)
        assert type(problem) is names[name] and problem.is_right(problem.right_answer()), name
        assert problem.form() is not None


PACKAGE = Path(logitcourse.__file__).parent
WITH_EXAMPLES = [
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__")
    for path in sorted(PACKAGE.rglob("*.py"))
    if ">>> " in path.read_text(encoding="utf-8")
]


@pytest.mark.parametrize("name", WITH_EXAMPLES)
def test_the_examples_in_docstrings(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    results = doctest.testmod(
        import_module(name), optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    )
    assert results.failed == 0
