"""Grade a class: file the download, grade what has changed on every core, and publish."""

from collections.abc import Callable, Collection
from contextlib import closing
from pathlib import Path

from logitcourse.classroom import ClassroomError
from logitcourse.classroom.judging import Job, Judge
from logitcourse.classroom.reports.class_figures import mistakes_made
from logitcourse.classroom.reports.marking_copy import marking_copy
from logitcourse.classroom.reports.publishing import publisher
from logitcourse.classroom.store.configuration import add_companions
from logitcourse.classroom.store.filing import file_download
from logitcourse.classroom.store.folder import ClassFolder
from logitcourse.classroom.store.results import Result
from logitcourse.classroom.store.settings import REMEMBERED, Choices
from logitcourse.classroom.store.submissions import default_id, filed, keep_copy
from logitcourse.classroom.tables import number
from logitcourse.classroom.workers import spread
from logitcourse.files.writing import write


def released_folder(name_or_path: str, class_dir: Path) -> ClassFolder:
    folder = ClassFolder.at(class_dir, Path(name_or_path).name.removesuffix(".md"))
    if not folder.is_released:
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
    retry: bool = True,
    run: bool = True,
    confined: bool = True,
    say: Callable[[str], None] = print,
    confirm: Callable[[str], bool] | None = None,
) -> None:
    """Grade every student, or `only` some. The files that are published always cover everyone.

    With `retry`, work that could not be finished, as under --no-run, is tried again.
    `confirm` puts a question to the instructor, if there is one at the keyboard.
    """
    with publisher(folder, choices) as desk:
        book, settings = desk.book, desk.settings
        with folder.running_the_key("grade"):
            judge = Judge(folder, [folder.root, *([download.resolve()] if download else [])], run, confined)
        replaced = file_download(folder, download, settings.class_list) if download else []
        if not (everyone := folder.students()):
            raise ClassroomError(
                f"{folder.all_submitted} has no work on {folder.name}. Give a folder or zip."
            )
        settings.remember(confirm)
        add_companions(folder.root)
        students = [student for student in everyone if only is None or student in only]
        for question, points in judge.points.items():
            if points != (old := book.points[question]):
                say(f"{question} is now out of {points:g}, not {old:g}. Your marks are not rescaled.")
                book.set_points(question, points)

        def job_of(student: str) -> Job:
            """Each is read when it is needed, so that memory does not grow with the class."""
            contents = filed(folder, student)
            said = settings.decision(student, contents.digest())["as"]
            numbers = default_id(folder, student, settings.class_list, said)
            return Job(student, contents, numbers, book.result(student))

        def is_unchanged(student: str) -> bool:
            keep_copy(folder, student, (job := job_of(student)).contents)
            has_copy = (folder.autograded(student) / folder.notebook_name).exists()
            return has_copy and judge.is_current(job) and not (retry and job.before and job.before.retry)

        def grade(job: Job) -> tuple[str, Result, str]:
            result, notebook = judge.grade(job)
            return job.student, result, marking_copy(notebook, judge.released, result, judge.points)

        waiting = [student for student in students if not is_unchanged(student) or regrade]
        say(f"{folder.name}: {len(waiting)} to grade, {len(students) - len(waiting)} unchanged.")
        with closing(judge), closing(spread(grade, map(job_of, waiting))) as graded:
            for count, (student, result, copy) in enumerate(graded, start=1):
                write(folder.autograded(student) / folder.notebook_name, copy)
                book.record(student, result)
                say(f"[{count}/{len(waiting)}] {student}: {_summary(result)}")
        if replaced:
            say(f"The download replaced earlier work, which is kept in records/: {', '.join(replaced)}.")
        standings = desk.publish(say, just_read=set(students))
        made = {(question, name) for question, _, name in mistakes_made(standings.graded)}
        for question, name in sorted(judge.part_marks - made):
            say(f"No answer to {question} has the mistake “{name}” of its part_marks. Check that name.")


def _summary(result: Result) -> str:
    points = f"{number(sum(answer.score or 0 for answer in result.answers.values()))} autograded points"
    return "could not be graded" if not result.answers else f"{points} so far" if result.gaps else points
