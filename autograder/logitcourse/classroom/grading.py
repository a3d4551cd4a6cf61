"""Grade a class: file the download, grade what has changed on every core, and publish."""

from collections.abc import Callable, Collection
from contextlib import closing
from pathlib import Path

from logitcourse.classroom import ClassroomError
from logitcourse.classroom.judging import Job, Judge
from logitcourse.classroom.reports.marking_copy import marking_copy
from logitcourse.classroom.reports.publishing import publish
from logitcourse.classroom.roster.tables import number
from logitcourse.classroom.store.configuration import add_companions
from logitcourse.classroom.store.filing import file_download
from logitcourse.classroom.store.folder import ClassFolder
from logitcourse.classroom.store.gradebook import open_book
from logitcourse.classroom.store.migration import migrate
from logitcourse.classroom.store.results import Result
from logitcourse.classroom.store.settings import Choices, settle
from logitcourse.classroom.store.submissions import default_id, filed
from logitcourse.classroom.workers import spread
from logitcourse.writing import write

REMEMBERED = Choices()


def released_folder(name_or_path: str, class_dir: Path) -> ClassFolder:
    folder = ClassFolder.at(class_dir, Path(name_or_path).name.removesuffix(".md"))
    if not all(path.is_file() for path in (folder.source, folder.key, folder.released)):
        raise ClassroomError(
            f"{folder.name} has not been released in {class_dir}. Check both names, "
            f"or first run: logitcourse release {name_or_path} --class-dir {class_dir}"
        )
    return folder


def grade_class(
    folder: ClassFolder,
    download: Path | None = None,
    choices: Choices = REMEMBERED,
    *,
    only: Collection[str] | None = None,
    regrade: bool = False,
    run: bool = True,
    confined: bool = True,
    say: Callable[[str], None] = print,
) -> None:
    """Grade every student, or `only` some. The files that are published always cover everyone."""
    with folder.locked(), open_book(folder) as book:
        settings = settle(folder, choices)
        add_companions(folder.root)
        if download:
            file_download(folder, download, settings.class_list)
        if not (everyone := folder.students()):
            raise ClassroomError(
                f"{folder.all_submitted} has no work on {folder.name}. Give a folder or zip."
            )
        students = [student for student in everyone if only is None or student in only]
        judge = _judge(folder, [folder.root, *([download.resolve()] if download else [])], run, confined)
        for line in book.set_points(judge.points):
            say(line)
        migrate(book, folder, judge.marking)

        def job_of(student: str) -> Job:
            """Each is read when it is needed, so that memory does not grow with the class."""
            numbers = default_id(folder, student, settings.class_list)
            return Job(student, filed(folder, student), numbers, book.result(student))

        def is_unchanged(student: str) -> bool:
            has_copy = (folder.autograded(student) / folder.notebook_name).exists()
            return has_copy and judge.is_current(job_of(student))

        def grade(job: Job) -> tuple[str, Result, str]:
            result, notebook = judge.grade(job)
            return job.student, result, marking_copy(notebook, judge.released, result, judge.points)

        waiting = [student for student in students if regrade or not is_unchanged(student)]
        say(f"{folder.name}: {len(waiting)} to grade, {len(students) - len(waiting)} unchanged.")
        with closing(judge), closing(spread(grade, map(job_of, waiting))) as graded:
            for count, (student, result, copy) in enumerate(graded, start=1):
                write(folder.autograded(student) / folder.notebook_name, copy)
                book.record(student, result)
                say(f"[{count}/{len(waiting)}] {student}: {_summary(result)}")
        publish(folder, book, settings, judge.marking, say, just_read=students)


def _judge(folder: ClassFolder, hidden: list[Path], run: bool, confined: bool) -> Judge:
    try:
        return Judge(folder, hidden, run, confined)
    except OSError:
        raise
    except Exception as error:  # an instructor's own set-up cells and key have just been run
        raise ClassroomError(
            f"The set-up or the key of {folder.name} fails: {error!r}. No grade has changed."
        ) from error


def _summary(result: Result) -> str:
    points = sum(answer.score or 0 for answer in result.answers.values())
    return "could not be graded" if result.problem else f"{number(points)} autograded points"
