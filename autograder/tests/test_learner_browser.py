"""A learner in chromium, on Binder's JupyterLab and on that of `logitcourse lab`.

To renew the README's screenshot, run this with `-m slow` and LOGITCOURSE_SCREENSHOT=autograder/checker.png.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import venv
from pathlib import Path

import pytest

from logitcourse import check

pytestmark = pytest.mark.browser

ROOT = Path(__file__).parents[2]
NOTEBOOK = ".jp-NotebookPanel >> nth=-1"  # the one opened last


@pytest.fixture
def expect(page):
    from playwright.sync_api import expect

    return expect


@pytest.fixture
def binder(tmp_path, jupyter, require):
    """A copy of the repository, and the address of its server. In CI its packages are Binder's own."""
    require(shutil.which("sh"), "a POSIX shell")
    repository, scripts = tmp_path / "repository", Path(sys.executable).parent
    unwanted = shutil.ignore_patterns(".*", "__pycache__", "*.jsonl")
    for folder in ("autograder", "binder", "course", "lib", "solutions"):
        shutil.copytree(ROOT / folder, repository / folder, ignore=unwanted)
    for file in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / file, repository)
    if os.environ.get("CI") == "true":
        venv.create(tmp_path / "clean", with_pip=True)
        scripts = tmp_path / "clean" / "bin"
        install = [scripts / "pip", "install", "--quiet", "-r", "binder/requirements.txt"]
        subprocess.run(install, cwd=repository, check=True)
    command = ["sh", "binder/start", "jupyter-lab", "--allow-root"]
    return repository, jupyter(command, repository, PATH=f"{scripts}{os.pathsep}{os.environ['PATH']}")


def choose(page, menu, *items):
    page.get_by_role("menuitem", name=menu, exact=True).click()
    for item in items:
        page.locator(".lm-Menu").get_by_text(item, exact=True).click()


def cell_with(page, text):
    cell = page.locator(f"{NOTEBOOK} >> .jp-Cell", has_text=text).first
    cell.scroll_into_view_if_needed()
    return cell


def assert_chapter_0_and_nothing_else(page, expect):
    expect(page.locator(NOTEBOOK).get_by_role("heading", name="0. Start here")).to_be_visible()
    expect(page.get_by_text("| Idle")).to_be_visible()
    assert "Nbgrader" not in page.get_by_role("menubar").inner_text()
    assert not page.locator(".jp-Dialog, .Toastify__toast, [title*='nbgrader' i]").count()


def test_logitcourse_lab_opens_on_chapter_0(page, expect, jupyter, tmp_path):
    page.goto(jupyter(["logitcourse", "lab", "my course"], tmp_path))
    assert_chapter_0_and_nothing_else(page, expect)


@pytest.mark.slow
def test_a_learner_on_binder(page, expect, binder):
    repository, address = binder
    failed = []
    page.on("response", lambda response: response.status >= 400 and failed.append(response.url))
    page.goto(address)
    assert_chapter_0_and_nothing_else(page, expect)

    listed = page.request.get(address.replace("/?", "/api/contents?")).json()["content"]
    assert [entry["name"] for entry in listed if entry["type"] == "directory"] == ["course"]

    page.locator(NOTEBOOK).get_by_role("link", name="3. Adjacent categories").click()
    expect(page.locator(NOTEBOOK).get_by_role("heading", name="3. Adjacent categories")).to_be_visible()
    expect(page.locator(f"{NOTEBOOK} >> .jp-Notebook-ExecutionIndicator")).to_have_attribute(
        "data-status", "idle"
    )
    expect(cell_with(page, "These are adjacent-category logits").locator("mjx-mfrac").first).to_be_visible()
    assert not page.locator("mjx-merror").count()

    exercise = cell_with(page, 'check("disease-adjacent"')

    def type_in(code):
        exercise.locator(".cm-line").first.click()
        page.keyboard.press("Shift+Home")
        page.keyboard.insert_text(f"disease_logits = {code}")

    type_in("c")  # Run All goes on past a letter without its quotes
    choose(page, "Run", "Run All Cells")
    expect(exercise.locator(".jp-OutputArea")).to_contain_text("put it in quotes")
    # The page moves until the last cell has run, and a click would miss.
    expect(cell_with(page, 'check("adjacent-plans"')).to_contain_text("Not attempted")
    expect(exercise.get_by_text("Traceback (most recent call last)")).to_be_hidden()
    exercise.get_by_text("Full traceback").click()
    expect(exercise.get_by_text("Traceback (most recent call last)")).to_be_visible()
    bars = cell_with(page, "pictures.distribution(p)").locator("img")
    expect(bars).to_have_attribute("alt", re.compile("stage 1 0.2, stage 2 0.5, stage 3 0.3"))

    def answer(code):
        type_in(code)
        page.keyboard.press("ControlOrMeta+Enter")

    answer("np.log([0.2 / 0.3, 0.5 / 0.3])")
    expect(exercise.locator(".logitcourse-incorrect")).to_contain_text(re.compile("Not yet.*baseline", re.S))
    if picture := os.environ.get("LOGITCOURSE_SCREENSHOT"):
        photograph(page, cell_with(page, "Exercise 3.2."), exercise, picture)
    answer("np.log([0.2 / 0.5, 0.5 / 0.3])")
    expect(exercise.locator(".logitcourse-correct")).to_contain_text("Correct")
    record = (repository / "course" / "logitcourse-progress.jsonl").read_text().strip().splitlines()
    assert [json.loads(line)["status"] for line in record] == ["incorrect", "correct"]

    choose(page, "Settings", "Theme", "JupyterLab Dark")
    expect(page.locator("body")).to_have_attribute("data-jp-theme-light", "false")
    sliders = cell_with(page, "sliders.probabilities(")
    figure = sliders.locator("img:visible")  # the still picture hides while the sliders are there
    expect(figure).to_have_attribute("alt", re.compile("stage 2 vs stage 3 0.511"))
    before = figure.get_attribute("src")
    sliders.locator(".noUi-handle").last.drag_to(sliders.locator(".widget-readout").last)
    # Stage 3 now has 1,000 people to stage 2's 500, and the first logit has not moved.
    expect(figure).to_have_attribute("alt", re.compile("stage 2 −0.916, stage 2 vs stage 3 −0.693"))
    assert figure.get_attribute("src") != before

    assert not page.locator(".jp-Dialog, .jp-OutputArea [data-mime-type*='stderr']").count()
    assert not failed


def run_in_new_cell(page, code):
    """Below the notebook's first cell."""
    cell_with(page, "3. Adjacent categories").locator(".jp-InputPrompt").click()
    page.keyboard.press("b")
    page.keyboard.press("Enter")
    page.keyboard.insert_text(code)
    page.keyboard.press("ControlOrMeta+Enter")
    return page.locator(f"{NOTEBOOK} >> .jp-Cell").nth(1)


@pytest.mark.slow
def test_a_learner_comes_back_the_next_day(page, expect, jupyter, tmp_path):
    check("disease-adjacent", [0, 0])
    command, saved = ["logitcourse", "lab", "-y", "mine"], tmp_path / "mine" / "03-adjacent-categories.ipynb"
    address = jupyter(command, tmp_path)
    page.goto(address)
    expect(page.get_by_text("| Idle")).to_be_visible()
    own = run_in_new_cell(page, 'from logitcourse import *; practice("adjacent"); progress();')
    expect(own).to_contain_text("You have solved 0")
    problem = re.search(r"practice-adjacent-\d+", own.inner_text())[0]
    expect(own.get_by_role("link", name="3.2 ")).to_be_visible()
    choose(page, "Run", "Run All Cells")
    sliders = cell_with(page, "sliders.probabilities(")
    expect(sliders.locator(".noUi-handle").first).to_be_visible()
    expect(sliders.get_by_text("A still picture")).to_be_hidden()
    choose(page, "File", "Save Notebook")

    choose(page, "Kernel", "Restart Kernel…")
    page.locator(".jp-Dialog .jp-mod-accept").click()
    expect(sliders.get_by_text("A still picture")).to_be_visible()
    expect(sliders.locator(".noUi-handle").first).to_be_hidden()
    assert problem in saved.read_text(encoding="utf-8")

    page.goto("about:blank")
    page.request.post(address.replace("/?", "/api/shutdown?"))
    page.goto(jupyter(command, tmp_path))
    expect(page.get_by_text("| Idle")).to_be_visible()
    sliders = cell_with(page, "sliders.probabilities(")
    expect(sliders.get_by_text("choose Run ▸ Run All Cells")).to_be_visible()
    expect(sliders.locator("img:visible")).to_have_count(1)
    assert not page.get_by_text("Error displaying widget").count()

    too_soon = cell_with(page, "pictures.distribution(p)")
    too_soon.locator(".cm-line").first.click()
    page.keyboard.press("ControlOrMeta+Enter")
    expect(too_soon.locator(".jp-OutputArea")).to_contain_text("Run All Cells")

    choose(page, "Run", "Run All Cells")
    sliders = cell_with(page, "sliders.probabilities(")
    sliders.locator(".noUi-handle").last.drag_to(sliders.locator(".widget-readout").last)
    expect(sliders.locator("img:visible")).to_have_attribute("alt", re.compile("stage 2 vs stage 3 −0.693"))
    own = cell_with(page, "import *")
    expect(own).to_contain_text(problem)
    own.get_by_role("link", name=re.compile(r"^4\.1 ")).click()
    expect(page.locator(".lm-TabBar-tab.jp-mod-current")).to_contain_text("04-continuation")


def photograph(page, question, exercise, path):
    """From the words of the exercise down to the verdict."""
    page.get_by_role("heading", name="Reading the shape").click()  # to take the toolbar off the exercise
    exercise.evaluate("cell => cell.scrollIntoView({block: 'center'})")
    top = question.locator(".jp-RenderedMarkdown").bounding_box()
    bottom = exercise.locator(".logitcourse-incorrect").bounding_box()
    height = bottom["y"] + bottom["height"] - top["y"]
    clip = {"x": top["x"] - 8, "y": top["y"] - 6, "width": top["width"] + 16, "height": height + 16}
    page.screenshot(path=path, clip=clip)
