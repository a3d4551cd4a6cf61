"""What nbgrader_config.py names, so that nbgrader's commands and formgrader's buttons use our grading.

Each of nbgrader's converters builds a configurable exporter just before it converts. Ours take the
assignments that have a key away from it. Any other assignment in the folder stays with nbgrader.
Class folders hold these class names, so they must not change.
"""

import shutil
from fnmatch import fnmatchcase
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import nbformat
from nbconvert.exporters import Exporter, HTMLExporter, NotebookExporter
from nbgrader.api import Gradebook
from nbgrader.converters import BaseConverter, NbGraderException
from nbgrader.coursedir import CourseDirectory
from nbgrader.exchange.default import ExchangeCollect, ExchangeReleaseFeedback
from nbgrader.plugins import CsvExportPlugin
from nbgrader.preprocessors import NbGraderPreprocessor

from logitcourse.assignment import NO_ID, Assignment, read_notebook
from logitcourse.authoring.build import follow_the_key
from logitcourse.classroom import ClassroomError
from logitcourse.classroom.grading import grade_class
from logitcourse.classroom.release import enter_cells, write_handout
from logitcourse.classroom.reports.publishing import publisher
from logitcourse.classroom.store.database import gradebook_errors
from logitcourse.classroom.store.folder import ClassFolder
from logitcourse.classroom.store.submissions import filed, keep_copy
from logitcourse.classroom.tables import spreadsheet
from logitcourse.files.csv_files import BOM

EXPORTED = """assignment duedate timestamp student_id last_name first_name email
raw_score late_submission_penalty score max_score"""


class Collecting(ExchangeCollect):
    def copy_files(self) -> None:
        """nbgrader deletes what it replaces in submitted/, which may be a repair made by hand."""
        folder = self.folder = ClassFolder(self.coursedir, self.coursedir.assignment_id)
        if folder.key.exists():
            for student in {record["username"] for record in self.src_records} & set(folder.students()):
                keep_copy(folder, student, filed(folder, student))
        super().copy_files()

    def do_copy(self, source: str, destination: str) -> None:
        """nbgrader would follow a student's link with the instructor's rights, even to the model answers."""
        if not self.folder.key.exists():
            super().do_copy(source, destination)
            return
        with TemporaryDirectory() as without_links:
            if not Path(source).is_symlink():
                shutil.copytree(source, without_links, symlinks=True, ignore=_links, dirs_exist_ok=True)
            super().do_copy(without_links, destination)


def _links(home: str, names: list[str]) -> list[str]:
    return [name for name in names if Path(home, name).is_symlink()]


class Returning(ExchangeReleaseFeedback):
    def copy_files(self) -> None:
        """The pages are written again, with the latest marks. Those under attention stay behind."""
        course, folder = self.coursedir, ClassFolder(self.coursedir, self.coursedir.assignment_id)
        excluded, held = course.student_id_exclude, []
        if folder.is_released:
            with publisher(folder) as desk:
                held = [each.student for each in desk.publish(self.log.info).works if each.flags]
        course.student_id_exclude = ",".join(filter(None, [excluded, *held]))
        try:
            super().copy_files()
        finally:
            course.student_id_exclude = excluded


class Exporting(CsvExportPlugin):
    """nbgrader's own columns and figures. It would split “Lee, Bob” in two, and write 0 for no score."""

    def export(self, gradebook: Gradebook) -> None:
        rows: list[list[object]] = [[*EXPORTED.split()]]
        students = [each for each in gradebook.students if each.id in map(str, self.student or [each.id])]
        for assignment in gradebook.assignments:
            if self.assignment and assignment.name not in map(str, self.assignment):
                continue
            works, most = {each.student_id: each for each in assignment.submissions}, assignment.max_score
            scored = self._scored(assignment.name)
            for student in students:
                work = works.get(student.id)
                score, penalty = (work.score, work.late_submission_penalty) if work else (0.0, 0.0)
                when = [assignment.duedate, work and work.timestamp]
                who = [student.id, student.last_name, student.first_name, student.email]
                figures = [score, penalty, max(0.0, score - penalty)]
                has_score = scored is None or student.id in scored
                rows.append([assignment.name, *when, *who, *(figures if has_score else [""] * 3), most])
        path = Path(self.to or "grades.csv")
        self.log.info("Exporting grades to %s", path)
        # In place, since the instructor may have named a link or a pipe.
        path.write_bytes(spreadsheet(rows).removeprefix(BOM).encode())

    def _scored(self, name: str) -> set[str] | None:
        """Whose score may go out, if the assignment is one of ours."""
        folder = ClassFolder(CourseDirectory(config=self.config), name)
        if not folder.is_released:
            return None
        with publisher(folder) as desk:
            return {each.student for each in desk.standings().graded if not each.flags}


class Takeover(Exporter):
    def __init__(self, parent: BaseConverter, **options: Any) -> None:
        super().__init__(parent=parent, **options)
        self.converter = parent
        self._convert_the_rest = parent.convert_notebooks
        parent.convert_notebooks = self._convert

    def take(self, folder: ClassFolder) -> None:
        raise NotImplementedError

    def _convert(self) -> None:
        course, waiting = self.converter.coursedir, self.converter.assignments
        for section in ("Exchange", "ExchangeSubmit"):  # nbgrader makes `course` before it reads these
            course.config[section].merge(self.converter.config[section])
        for key in sorted(Path(course.root, "keys").glob(f"{course.assignment_id}.py")):
            folder = ClassFolder(course, key.stem)
            ours = [path for path in waiting if folder.name in Path(path.removeprefix(course.root)).parts]
            self.converter.notebooks = [notebook for path in ours for notebook in waiting.pop(path)]
            try:
                if folder.source.exists():  # and it is no stray copy of a key
                    self.converter.run_pre_convert_hook()
                    self.take(folder)
                    self.converter.run_post_convert_hook()
            except (ClassroomError, OSError) as error:
                self.converter.log.error("%s", error)
                raise NbGraderException(str(error)) from error
        self._convert_the_rest()


class Grading(Takeover, NotebookExporter):
    def take(self, folder: ClassFolder) -> None:
        course = folder.course
        named = {student for student in folder.students() if fnmatchcase(student, course.student_id)}
        only = named - set(course.student_id_exclude.split(","))
        grade_class(folder, only=only, regrade=self.converter.force, say=self.converter.log.info)


class Feedback(Takeover, HTMLExporter):
    def take(self, folder: ClassFolder) -> None:
        # A corrected key outdates the results, so those who have one are brought up to date first.
        grade_class(folder, only=folder.graded_students(), retry=False, say=self.converter.log.info)


class Generating(Takeover, NotebookExporter):
    def take(self, folder: ClassFolder) -> None:
        with folder.locked(), gradebook_errors(folder):
            source = read_notebook(folder.source)
            follow_the_key(source, Assignment(folder.source, folder.key).questions(NO_ID))
            enter_cells(folder, source)
            write_handout(folder, source)


class Refusal(NbGraderPreprocessor):
    """nbgrader's first step with a student's notebook. One of ours gets here only if `Grading` was ignored.

    That hook rests on nbgrader's internals, and this on a documented option.
    """

    def preprocess(self, notebook: nbformat.NotebookNode, resources: dict[str, Any]) -> tuple[Any, Any]:
        name = resources["nbgrader"]["assignment"]
        if ClassFolder(CourseDirectory(config=self.config), name).key.exists():
            raise NbGraderException(
                f"This version of nbgrader would run students' code unconfined, so {name} was not graded. "
                "Use `logitcourse grade`, or install polylogit again to get a version that it supports."
            )
        return notebook, resources
