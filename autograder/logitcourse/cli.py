"""The `logitcourse` command. Each command imports what it needs, so that --help answers at once."""

import atexit
import gc
import io
import logging
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from functools import partial
from importlib import import_module
from importlib.util import find_spec, module_from_spec
from pathlib import Path
from types import SimpleNamespace

import click

from logitcourse.classroom import ClassroomError


class Deadline(click.DateTime):
    """A day with no time lasts to its end."""

    def convert(self, value: object, param: click.Parameter | None, ctx: click.Context | None) -> datetime:
        is_a_day = re.fullmatch(r"\d+-\d+-\d+", str(value))
        return super().convert(f"{value} 23:59:59" if is_a_day else value, param, ctx)


DEADLINE = Deadline(["%Y-%m-%d %H:%M", "%Y-%m-%dT%H:%M", "%Y-%m-%d %H:%M%z", "%Y-%m-%d %H:%M:%S"])
FOLDER = click.Path(file_okay=False, path_type=Path)
FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
class_dir_option = click.option(
    "--class-dir", type=FOLDER, required=True, help="The class's nbgrader folder."
)


@contextmanager
def _command() -> Iterator[None]:
    """Start quickly, and turn what an instructor can put right into a message."""
    # Searching the libraries' objects for garbage would take a fifth of a small class's time.
    gc.set_threshold(20_000)
    atexit.register(gc.freeze)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the cores are for students' notebooks
    logging.getLogger("tornado.application").disabled = True  # nbgrader's tracebacks of what we report
    try:
        yield
    except ClassroomError as error:
        raise click.ClickException(str(error)) from error
    except OSError as error:
        raise click.ClickException(
            f"{error}. Nothing is lost: put that right, then run the same command again."
        ) from error


@contextmanager
def _quick_imports() -> Iterator[None]:
    """Grading needs only nbgrader's paths. Its __init__ only adds a web server and nbconvert."""
    if "nbgrader" in sys.modules or not (spec := find_spec("nbgrader")):
        yield
        return
    gc.disable()  # imports leave no garbage to find
    sys.modules["nbgrader"] = module_from_spec(spec)
    # Its utils load all of setuptools, for three ways to unpack an archive that we never use.
    unused = {"unpack_archive": None, "unpack_tarfile": None, "unpack_zipfile": None}
    if "setuptools" not in sys.modules:
        sys.modules["setuptools.archive_util"] = SimpleNamespace(**unused)  # type: ignore[assignment]
        import_module("nbgrader.utils")
        del sys.modules["setuptools.archive_util"]
    yield
    gc.freeze()
    gc.enable()


def _at_a_keyboard() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


@click.group()
def main() -> None:
    """Open the polylogit course, or release and grade its assignments."""
    # Redirected output on Windows has a code page that cannot spell every name.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


@main.command(context_settings={"ignore_unknown_options": True})
@click.argument("arguments", nargs=-1, metavar="[FOLDER] [JUPYTER_OPTIONS]...")
def lab(arguments: tuple[str, ...]) -> None:
    """Open the course in JupyterLab.

    You work on a copy in FOLDER (by default polylogit-course in your home folder), and it opens where you
    had got to. A corrected notebook replaces one that you have not edited. Otherwise it is put beside
    yours, with your answers carried over. Options such as --no-browser or --port=8890 go to JupyterLab.
    """
    from logitcourse.study.lab import folder_and_options, open_lab, prepare

    try:
        folder, options = folder_and_options(list(arguments))
    except ValueError as error:
        raise click.UsageError(str(error)) from error
    try:
        notebook, said = prepare(folder)
    except (OSError, ValueError) as error:
        raise click.ClickException(f"Cannot put the course in {folder}: {error}") from error
    click.echo("\n".join(said) + "\n")
    open_lab(folder, notebook, options)


@main.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path), default="polylogit-site")
@click.option("--repository", metavar="URL", help="The course's public repository, for links to Binder.")
def site(folder: Path, repository: str | None) -> None:
    """Build the reading edition, a static site, in FOLDER."""
    try:
        from logitcourse.authoring.site import build_site

        build_site(folder, repository)
    except ModuleNotFoundError as error:
        raise click.ClickException(f'{error}. Install the extra "site": pip install ".[site]"') from error
    except (OSError, ValueError) as error:
        raise click.ClickException(str(error)) from error
    click.echo(f"Open {folder.resolve() / 'index.html'}")


@main.command()
@click.argument("chapters", nargs=-1, metavar="[CHAPTER]...")
@click.option("--folder", type=FOLDER, default="polylogit-slides", show_default=True, help="Where to write.")
def slides(chapters: tuple[str, ...], folder: Path) -> None:
    """Write a PowerPoint deck for each CHAPTER, or for all. Needs pandoc.

    CHAPTER is a number (3), a name (adjacent-categories) or a file's name. A deck that you have edited is
    never replaced.
    """
    from logitcourse.authoring.slides import write_decks

    with _command():
        try:
            write_decks(chapters, folder, click.echo)
        except ValueError as error:
            raise click.ClickException(str(error)) from error


@main.command()
@click.option("--check", is_flag=True, help="Change nothing; fail if course/ is out of date.")
def build(check: bool) -> None:
    """Make course/ from solutions/."""
    from logitcourse.authoring.course_folder import bring_up_to_date, out_of_date

    try:
        stale = out_of_date()
        names = ", ".join(path.name for path in stale)
        if check and stale:
            raise ValueError(f"Out of date: {names}. Run `logitcourse build`.")
        bring_up_to_date(stale)
    except ValueError as error:
        raise click.ClickException(str(error)) from error
    click.echo(f"Wrote {names}." if stale else "course/ is up to date.")


@main.command()
@click.argument("assignment")
@class_dir_option
@click.option(
    "--due",
    type=DEADLINE,
    metavar="'YYYY-MM-DD HH:MM'",
    help="The deadline, in this machine's time zone unless it ends in an offset such as +01:00.",
)
@click.option(
    "--install",
    metavar="ADDRESS_OR_WHEEL",
    help="Add a cell that installs this package from there, for Colab and VS Code.",
)
@click.option("--roster", type=FILE, help="A CSV of the class, to try the key on every student's numbers.")
@click.option("--replace", is_flag=True, help="Let your own files replace corrections in the class folder.")
@click.option("--gradescope", is_flag=True, help="Also write the zip for Gradescope's autograder.")
def release(
    assignment: str,
    class_dir: Path,
    due: datetime | None,
    install: str | None,
    roster: Path | None,
    replace: bool,
    gradescope: bool,
) -> None:
    """Put ASSIGNMENT, a name or the path of your own .md, in a class folder.

    Each class folder gets its own edition of a built-in assignment, and keeps it.
    """
    with _command():
        from logitcourse.classroom.gradescope.packing import write_autograder, zip_path
        from logitcourse.classroom.release import release_assignment

        say = click.echo
        folder = release_assignment(
            assignment, class_dir, due, install=install, replace=replace, roster=roster, say=say
        )
        if gradescope or zip_path(folder).exists():  # an old zip would grade by the old key
            say(write_autograder(folder))


@main.command()
@click.argument("name")
@click.option("--from", "copied", metavar="ASSIGNMENT", help="Copy this built-in assignment.")
def new(name: str, copied: str | None) -> None:
    """Start your own assignment: write NAME.md and its key, keys/NAME.py."""
    with _command():
        from logitcourse.authoring.starter import write_starter

        try:
            notebook, key = write_starter(name, copied)
        except ValueError as error:
            raise click.ClickException(str(error)) from error
        click.echo(f"Edit {notebook} and {key}. Then: logitcourse release {notebook} --class-dir FOLDER")


@main.command()
@click.argument("assignment")
@click.argument("submissions", required=False, type=click.Path(exists=True, path_type=Path))
@class_dir_option
@click.option("--roster", type=FILE, help="A CSV of the class, to check ids and list who is missing.")
@click.option("--sheet", type=FILE, help="The grade sheet downloaded from Canvas or Moodle, to fill in.")
@click.option("--column", help="The title of the sheet's column to fill, if it cannot be told.")
@click.option(
    "--late-penalty",
    type=click.FloatRange(0, 100),
    metavar="PERCENT",
    help="The share of its score that late work loses.",
)
@click.option(
    "--marks",
    type=FILE,
    multiple=True,
    help="Marks from the marking page, a spreadsheet or an assistant's gradebook.db. May be repeated.",
)
@click.option("--regrade", is_flag=True, help="Grade unchanged submissions again too.")
@click.option("--no-run", is_flag=True, help="Grade the saved answers, and run no student's code.")
@click.option(
    "--unconfined", is_flag=True, help="Where an answer must be run, run it with your own rights and files."
)
def grade(
    assignment: str,
    submissions: Path | None,
    class_dir: Path,
    roster: Path | None,
    sheet: Path | None,
    column: str | None,
    late_penalty: float | None,
    marks: tuple[Path, ...],
    regrade: bool,
    no_run: bool,
    unconfined: bool,
) -> None:
    """Grade SUBMISSIONS: a folder or zip, plain or from Canvas or Moodle.

    Without SUBMISSIONS, grade what the class folder holds, such as the work that `nbgrader collect`
    gathered, and take up marks given in formgrader. The roster, sheet and penalty are remembered.
    """
    with _command():
        with _quick_imports():
            from logitcourse.classroom.grading import grade_class, released_folder
            from logitcourse.classroom.store.settings import Choices

        folder = released_folder(assignment, class_dir)
        choices = Choices(roster, sheet, column, late_penalty, marks)
        grade_class(
            folder,
            submissions,
            choices,
            regrade=regrade,
            run=not no_run,
            confined=not unconfined,
            say=click.echo,
            confirm=partial(click.confirm, default=None) if _at_a_keyboard() else None,
        )


@main.command()
@click.argument("assignment")
@click.argument("student")
@click.argument("date", required=False, type=DEADLINE, metavar="[DATE]")
@class_dir_option
@click.option("--cancel", is_flag=True, help="Take the extension back.")
def extend(assignment: str, student: str, date: datetime | None, class_dir: Path, cancel: bool) -> None:
    """Give STUDENT until DATE, before or after their work arrives.

    STUDENT is an id, a whole name, a group, or a row of the grades. DATE is 'YYYY-MM-DD HH:MM' in this
    machine's time zone, or a day, which lasts to its end. Without DATE, the work is never late.
    """
    with _command():
        with _quick_imports():
            from logitcourse.classroom.deciding import extend as give_extension
            from logitcourse.classroom.grading import released_folder

        give_extension(released_folder(assignment, class_dir), student.strip(), date, cancel, click.echo)


@main.command()
@click.argument("assignment")
@click.argument("students", nargs=-1, required=True, metavar="STUDENT...")
@class_dir_option
@click.option(
    "--as", "said", multiple=True, metavar="ID", help="Whose work it is. For a group, give each member."
)
def settle(assignment: str, students: tuple[str, ...], class_dir: Path, said: tuple[str, ...]) -> None:
    """Let a row under attention go out: accept its score, or say whose work it is.

    STUDENT is a row of the grades, an id or a whole name. An answer that could not be had scores 0. The
    decision holds until the work or the reason for attention changes.
    """
    with _command():
        with _quick_imports():
            from logitcourse.classroom.deciding import settle as settle_rows
            from logitcourse.classroom.grading import released_folder

        settle_rows(released_folder(assignment, class_dir), students, list(said), click.echo)


@main.command()
@click.argument("name")
@click.argument("topics", nargs=-1, required=True, metavar="TOPIC...")
@click.option("--versions", type=click.IntRange(1, 1000), default=4, show_default=True)
@class_dir_option
def quiz(name: str, topics: tuple[str, ...], versions: int, class_dir: Path) -> None:
    """Write a quiz: a paper to print, its key, a Canvas quiz and a Moodle bank.

    Each TOPIC gives one question. It is a topic of `practice`, such as odds. A chapter's number, or a range
    such as 1-6, gives all its topics, and a .md file gives your own questions. A topic that does not exist
    lists those that do.
    """
    with _command():
        from logitcourse.quizzes.writing import write_quiz

        try:
            write_quiz(name, list(topics), versions, class_dir, click.echo)
        except ValueError as error:
            raise click.ClickException(str(error)) from error


@main.command()
@click.option("--class-dir", type=FOLDER, default="logitcourse-demo", show_default=True)
def demo(class_dir: Path) -> None:
    """Release and grade a1-structures for a simulated class."""
    with _command():
        from logitcourse.classroom.demo import run_demo

        run_demo(class_dir, click.echo)
