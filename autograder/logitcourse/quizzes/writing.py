"""A quiz as four files: a paper to print, its key, a Canvas quiz and a Moodle question bank."""

import io
import zipfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from logitcourse.classroom.reports.prose import prose
from logitcourse.classroom.store.secret import class_secret, secret_path
from logitcourse.files.digests import digest
from logitcourse.files.writing import check_name, next_number, write
from logitcourse.quizzes.questions import Question, versions_of
from logitcourse.randomising.editions import seed_of

INSTRUCTIONS = (
    "Choose one option for each question. You may use a calculator. If your result differs a little from "
    "every option, choose the nearest. Logs are natural logs, each logit has the direction that the course "
    "gives it, and several values are listed in the order of the question."
)


def _for_a_platform(markdown: str) -> str:
    """HTML as a plain string, so that the XML escapes it again. The platforms keep no style sheet."""
    return str(prose(markdown, as_tex=True)).replace("<table>", '<table border="1" cellpadding="6">').strip()


def _code(paper: list[Question]) -> str:
    """It stands on a version and on its key, so that nobody marks by the wrong key. It reveals no answer."""
    return digest(repr([(each.text, [option.text for option in each.options]) for each in paper]))[:4]


TEMPLATES = Environment(
    loader=PackageLoader("logitcourse.quizzes"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.filters.update(prose=prose, for_a_platform=_for_a_platform, code=_code)


def write_quiz(
    name: str, asked: list[str], versions: int, class_dir: Path, say: Callable[[str], None]
) -> None:
    """Write the four files in `class_dir`/quizzes/`name`. Nothing is written if a question is at fault."""
    check_name(name)
    secret, folder = class_secret(class_dir), class_dir / "quizzes" / name
    papers = versions_of(asked, versions, seed_of(secret.hex(), f"quizzes/{name}"), say)
    files = _files(name, papers)
    if not secret_path(class_dir).exists():
        write(secret_path(class_dir), secret)
        say(f"The numbers follow from a new secret, {secret_path(class_dir)}. Keep it private.")
    earlier = [folder / each for each in files if (folder / each).exists()]
    if any(path.read_bytes() != files[path.name] for path in earlier):  # its paper may have been printed
        kept = next_number(folder / "earlier")
        kept.mkdir()
        for path in earlier:
            path.rename(kept / path.name)
        say(f"Another quiz had this name. Its files are now in {kept}.")
    for each, content in files.items():
        write(folder / each, content)
    listed = ", ".join(f"{k} {question.topic}" for k, question in enumerate(papers[0], start=1))
    say(f"Quiz: {name}. Versions: {versions}. Questions: {listed}.")
    say(f"Wrote {', '.join(files)} in {folder}. Give students only the paper: the others hold the answers.")


def _files(name: str, papers: list[list[Question]]) -> dict[str, bytes]:
    ident = "q" + digest(repr([name, *map(_code, papers)]))[:16]
    questions = list(zip(*papers, strict=True))  # for each question, its versions
    render = partial(
        _render, name=name, papers=papers, questions=questions, ident=ident, instructions=INSTRUCTIONS
    )
    canvas = io.BytesIO()
    with zipfile.ZipFile(canvas, "w") as package:
        for path, template in [
            ("imsmanifest.xml", "canvas-manifest.xml"),
            (f"{ident}/assessment_meta.xml", "canvas-settings.xml"),
            (f"{ident}/{ident}.xml", "canvas-questions.xml"),
        ]:  # a ZipInfo has a fixed date, so the same quiz is the same file
            package.writestr(zipfile.ZipInfo(path), render(template), zipfile.ZIP_DEFLATED)
    files = {each: render(each) for each in ("paper.html", "key.html", "moodle.xml")}
    return files | {"canvas.zip": canvas.getvalue()}


def _render(template: str, **facts: object) -> bytes:
    return TEMPLATES.get_template(template).render(facts).encode()
