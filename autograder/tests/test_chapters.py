"""Every chapter runs in a real kernel: with its solutions, and as a student first opens it."""

import json
import os
import re
from contextlib import contextmanager
from itertools import pairwise

import nbformat
import numpy as np
import pytest
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_notebook

from logitcourse.authoring.build import source_notebook, sources
from logitcourse.authoring.chapter import minutes
from logitcourse.chapters.catalogue import asked, chapters
from logitcourse.checking.plain import to_plain
from logitcourse.files.paths import COURSE, SOLUTIONS
from logitcourse.notebooks.display import is_slip

CHAPTERS = {source.path: source for source in chapters().values()}
each_chapter = pytest.mark.parametrize("path", CHAPTERS, ids=lambda path: path.stem)

NUMBER = re.compile(r"\d+\.?\d*(?:e[-+]?\d+)?")
DECIMAL = re.compile(r"(?<![\w./])\d+\.\d+(?![\w/]|\.\d)")
NOT_A_CLAIM = re.compile(
    r"[Ee]xercises? \d+\.\d+( (and|to) \d+\.\d+)?|\]\(.*?\)|`.*?`|## Further reading.*", re.S
)


def exercises_of(path):
    return [asked()[name] for name in CHAPTERS[path].numbers]


@contextmanager
def kernel_in(folder, **environment):
    client = NotebookClient(new_notebook(), timeout=300, resources={"metadata": {"path": folder}})
    with client.setup_kernel(env=os.environ | {"IPYTHONDIR": str(folder)} | environment):
        yield client


@pytest.fixture(scope="module")
def shared_kernel(tmp_path_factory):
    """With its journal. A new kernel would spend a third of each chapter's time on imports."""
    folder = tmp_path_factory.mktemp("chapters")
    with kernel_in(folder, LOGITCOURSE_STILL="1") as kernel:
        yield kernel, folder / "logitcourse-progress.jsonl"


def run(notebook, kernel):
    """The outputs of a run that began with no variables, raised no error and printed no warning."""
    for each in (new_notebook(cells=[new_code_cell("get_ipython().reset()")]), notebook):
        kernel.nb = each
        for k, cell in enumerate(each.cells):
            kernel.execute_cell(cell, k)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert [output.evalue for output in outputs if output.output_type == "error"] == []
    assert [text_of(output) for output in outputs if is_slip(output)] == []
    warnings = [output.text for output in outputs if output.get("name") == "stderr"]
    assert [text for text in warnings if "building the font cache" not in text] == []
    return outputs


def text_of(output):
    return output.get("text") or output.data.get("text/plain", "")


def unsupported_numbers(prose, computed):
    """The decimals in the prose that no computed number rounds to, as it stands or as a percentage."""
    known = np.array([float(number) for number in NUMBER.findall(computed)])
    known = np.concatenate([known, 100 * known])
    claimed = set(DECIMAL.findall(NOT_A_CLAIM.sub("", prose)))
    return {c for c in claimed if abs(known - float(c)).min() > 0.5 * 10 ** -len(c.split(".")[1]) + 1e-12}


@each_chapter
def test_the_solutions_pass_and_the_numbers_in_the_text_are_computed(path, shared_kernel):
    notebook, exercises = source_notebook(path), exercises_of(path)
    kernel, progress = shared_kernel
    progress.unlink(missing_ok=True)
    outputs = run(notebook, kernel)

    journal = [json.loads(line) for line in progress.read_text().split("\n")[1:]]
    assert [(line["exercise"], line["status"]) for line in journal] == [
        (e.name, "correct") for e in exercises
    ]

    computed = [cell.source for cell in notebook.cells if cell.cell_type == "code"]
    computed += [*map(text_of, outputs), *(str(to_plain(e.problem.right_answer())) for e in exercises)]
    # Options are left out, since most of them are false on purpose.
    blocks = pairwise([*CHAPTERS[path].shown, CHAPTERS[path].shown[0]])
    prose = ["\n\n".join(a.text for a, b in blocks if a.role == "prose" and b.role != "options")]
    prose += [exercise.explanation for exercise in exercises]
    assert {n for text in prose for n in unsupported_numbers(text, " ".join(computed))} == set()


def test_the_capstone_runs_on_its_example_and_its_model_report_is_computed(tmp_path):
    path = SOLUTIONS / "capstone.md"
    with kernel_in(tmp_path) as kernel:
        outputs = run(source_notebook(path), kernel)
    prose = re.sub(r"```.*?```", "", path.read_text(encoding="utf-8"), flags=re.S)
    assert unsupported_numbers(prose, " ".join(map(text_of, outputs))) == set()


@pytest.mark.slow
@each_chapter
def test_an_untouched_chapter_runs_clean(path, tmp_path):
    with kernel_in(tmp_path) as kernel:
        outputs = run(nbformat.read(COURSE / f"{path.stem}.ipynb", 4), kernel)
    assert sum(text_of(output).startswith("Not attempted") for output in outputs) == len(exercises_of(path))
    assert list(tmp_path.glob("*.jsonl")) == []


@each_chapter
def test_a_chapter_has_its_parts_and_takes_at_most_90_minutes(path):
    source = CHAPTERS[path]
    for part in ["**You will learn to**", "<!-- minutes -->", "## Summary", "## Further reading"]:
        assert part in source.text
    assert minutes(source) <= 90


@each_chapter
def test_a_chapter_names_the_chapters_and_exercises_that_it_refers_to(path):
    """A number typed into the text would go stale. Those of other people's books are in the last section."""
    text = CHAPTERS[path].text.partition("## Further reading")[0]
    assert re.findall(r"(?i)\b(?:chapter|exercise)s? \[?\d[\d.]*|\]\(\d\d-", text) == []


@pytest.mark.parametrize("path", sources(), ids=lambda path: path.stem)
def test_links_between_notebooks_lead_somewhere(path):
    linked = re.findall(r"\]\(([\w-]+)\.ipynb", path.read_text(encoding="utf-8"))
    assert [name for name in linked if not (COURSE / f"{name}.ipynb").exists()] == []


def test_a_number_that_nothing_computed_is_noticed():
    assert unsupported_numbers("Exercise 3.1: 0.51, 51.1% and 0.52.", "0.5108") == {"0.52"}
