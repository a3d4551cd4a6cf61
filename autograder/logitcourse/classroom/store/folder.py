"""Where one assignment's files lie in a class folder, and how they are written safely."""

import json
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from nbgrader.coursedir import CourseDirectory
from sqlalchemy import URL, make_url
from traitlets.config import Config, PyFileConfigLoader

from logitcourse.classroom import ClassroomError
from logitcourse.classroom.intake.names import composed
from logitcourse.files.writing import write

CONFIG = "nbgrader_config.py"
SHARED = ["keys", "grades", "records", "gradebook.db", ".lock"]


class ClassFolder:
    """The paths of the assignment `name`. nbgrader's own follow the folder's nbgrader_config.py."""

    def __init__(self, course: CourseDirectory, name: str) -> None:
        self.course = course
        self.name = name
        self.root = Path(course.root)
        # In nbgrader's address for the gradebook, a ? or % in the folder's name would mean something else.
        gradebook = self.root / "gradebook.db"
        if course.db_url == f"sqlite:///{gradebook}" and make_url(course.db_url).database != str(gradebook):
            url = URL.create("sqlite", database=gradebook.as_uri(), query={"uri": "true"})
            course.db_url = url.render_as_string()
        self.notebook_name = f"{name}.ipynb"
        self.all_submitted = self.root / course.submitted_directory
        self.source = self._step(course.source_directory) / self.notebook_name
        self.released = self._step(course.release_directory) / self.notebook_name
        self.key = self.root / "keys" / f"{name}.py"
        self.grades = self.root / "grades" / f"{name}.csv"
        self.report = self.root / "grades" / f"{name}.html"
        self.filled_sheet = self.root / "grades" / f"{name}-upload.csv"
        self.feedback_zip = self.root / "grades" / f"{name}-feedback.zip"
        self.marking_page = self.root / "grades" / f"{name}-marking.html"
        self.marks_file = self.root / "grades" / f"{name}-marks.csv"
        self.totals = self.root / "grades" / "totals.csv"
        self.roster = self.root / "records" / "roster.csv"
        self.records = self.root / "records" / name
        self.sheet = self.records / "sheet.csv"
        self.uploaded = self.records / "uploaded.json"
        self.key_of_handout = self.records / ".key.py"  # hidden, so that it is never taken for a data file
        self.earlier_handouts = self.records / "earlier-handouts"
        self.earlier_releases = self.records / "earlier-releases"
        self.origin = self.records / "origin.json"
        self.skipped = self.records / "skipped.json"
        self.deadline = self.records / "deadline.json"
        self.extensions = self.records / "extensions.json"
        self.decisions = self.records / "decisions.json"
        self.marks_given = self.records / "marks"
        self.names_given = self.root / "records" / "names.json"
        self.settings = self.records / "settings.json"

    @classmethod
    def at(cls, root: Path, name: str) -> "ClassFolder":
        config = Config()
        if (root / CONFIG).exists():
            try:
                config = PyFileConfigLoader(CONFIG, path=str(root.resolve())).load_config()
            except Exception as error:
                raise ClassroomError(f"{root / CONFIG} does not run: {error!r}") from error
        config.CourseDirectory.root = str(root.resolve())
        return cls(CourseDirectory(config=config), name)

    @property
    def is_released(self) -> bool:
        return all(path.is_file() for path in (self.source, self.key, self.released))

    def _step(self, step: str, student: str = ".") -> Path:
        return Path(self.course.format_path(step, student, self.name))

    def submitted(self, student: str) -> Path:
        return self._step(self.course.submitted_directory, student)

    def autograded(self, student: str) -> Path:
        return self._step(self.course.autograded_directory, student)

    def feedback(self, student: str) -> Path:
        return self._step(self.course.feedback_directory, student)

    def page(self, student: str) -> Path:
        return self.feedback(student) / f"{self.name}.html"

    def receipt(self, student: str) -> Path:
        return self.records / "receipts" / f"{student}.json"

    def earlier(self, student: str) -> Path:
        """Where a student's replaced submissions are kept."""
        return self.records / "earlier" / student

    def copy(self, student: str, digest: str) -> Path:
        """Where one version of a student's files is safe from nbgrader's Collect."""
        return self.records / "copies" / student / digest[:8]

    def was_resubmitted(self, student: str) -> bool:
        return self.earlier(student).exists() or len(list(self.copy(student, "any").parent.glob("*"))) > 1

    def earlier_notebooks(self) -> list[Path]:
        """Each handout and source that a later release replaced."""
        return sorted(self.records.glob(f"earlier-*/*/{self.notebook_name}"))

    def students(self) -> list[str]:
        """Everyone with a submission in the class folder."""
        everyone = self.all_submitted.glob("[!.]*")
        return sorted(composed(path.name) for path in everyone if self.submitted(path.name).is_dir())

    def graded_students(self) -> list[str]:
        return [student for student in self.students() if self.autograded(student).exists()]

    @contextmanager
    def running_the_key(self, task: str) -> Iterator[None]:
        """An instructor's own set-up cells and key may raise anything. An error in the key gets its line."""
        try:
            yield
        except Exception as error:
            cause = str(error) if isinstance(error, ValueError) else f"{type(error).__name__}: {error}"
            for frame in traceback.extract_tb(error.__traceback__):
                if Path(frame.filename).name == self.key.name:
                    cause = f"Its key failed at line {frame.lineno}: {error!r}"
            raise ClassroomError(f"Cannot {task} {self.name}, so nothing has changed. {cause}") from error

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other runs out. The lock dies with its process."""
        try:
            held = FileLock(self.root / ".lock").acquire(timeout=2)  # a killed run's workers may linger
        except Timeout as error:
            raise ClassroomError(
                f"Another run is already working in {self.root}. Wait for it to end, then try again."
            ) from error
        course = self.course
        steps = [course.submitted_directory, course.autograded_directory, course.feedback_directory]
        with held:
            # A copy from macOS may spell an accent otherwise. A student's folders must stay theirs.
            for pattern in [*steps, "records/*/*"]:
                for path in list(self.root.glob(f"{pattern}/*")):
                    if composed(path.name) != path.name:
                        _merge(path, path.with_name(composed(path.name)))
            try:
                yield
            finally:
                ours = [*steps, course.source_directory, course.release_directory, *SHARED]
                for name in ours if course.groupshared else ():
                    _share(self.root / name)


def _merge(path: Path, target: Path) -> None:
    if not target.exists() or target.samefile(path):
        path.rename(target)
    elif path.is_dir():
        for child in list(path.iterdir()):
            _merge(child, target / child.name)
        path.rmdir()
    elif path.read_bytes() == target.read_bytes():
        path.unlink()
    else:  # nothing says which is the newer, and two notebooks in one folder are flagged
        path.rename(target.with_stem(f"{target.stem} (other spelling)"))


def _share(top: Path) -> None:
    """As nbgrader does under `groupshared`. What another marker wrote is theirs, and shared already."""
    for path in [top, *top.rglob("*")]:
        with suppress(PermissionError, FileNotFoundError):
            if not path.is_symlink():
                path.chmod(path.stat().st_mode | (0o2770 if path.is_dir() else 0o660))


def write_json(path: Path, value: dict[str, Any]) -> None:
    write(path, json.dumps(value, indent=1))


def read_json(path: Path) -> dict[str, Any]:
    """A record, or an empty one if it has not been written."""
    try:
        return json.loads(path.read_bytes())
    except FileNotFoundError:
        return {}
    except ValueError as error:
        raise ClassroomError(
            f"{path} is damaged ({error}). Mend it, or restore it from a backup. If you delete it, you must "
            "give again what it recorded, such as an option or an extension."
        ) from error
