"""A simulated class hands in a1-structures, and is graded."""

from collections.abc import Callable
from pathlib import Path

import nbformat

from logitcourse.classroom import ClassroomError
from logitcourse.classroom.grading import grade_class
from logitcourse.classroom.release import release_assignment
from logitcourse.classroom.simulation import blank, run_all, solved
from logitcourse.classroom.store.folder import CONFIG, ClassFolder
from logitcourse.files.writing import write
from logitcourse.randomising.editions import FIRST

DOWNLOAD = "simulated-submissions"

UPSIDE_DOWN = {
    "plan_logits": 'plan_logits = np.log(plan_shares["medication"] / plan_shares.drop("medication"))'
}
NOT_ADJACENT = {"pain_adjacent": "p = pain_shares.to_numpy()\npain_adjacent = np.log(p[:-1] / p[-1])"}
HALF_RIGHT = {"unranked_plans": 'unranked_plans = {"structure": "a", "comparison": "a"}'}
CRASH = {"stage_logits": "stage_logits = np.log(goingon / (1 - goingon))"}


def run_demo(class_dir: Path, say: Callable[[str], None]) -> None:
    download = class_dir / DOWNLOAD
    if (class_dir / CONFIG).exists() and not download.exists():
        raise ClassroomError(f"{class_dir} is a real class's folder. Give the demo a new --class-dir.")
    download.mkdir(parents=True, exist_ok=True)
    folder = release_assignment("a1-structures", class_dir, edition=FIRST)
    submissions = _submissions(folder)
    for student, text in submissions.items():
        write(download / student / folder.notebook_name, text)
    say(f"{len(submissions)} simulated submissions are in {download}")
    grade_class(folder, download, only=submissions, say=say)


def _submissions(folder: ClassFolder) -> dict[str, str]:
    """Each simulated student is named for what they did."""
    damaged = run_all(solved(folder, "s106"))
    damaged.cells = [each for each in damaged.cells if each.id != "setup-1"]
    for each in damaged.cells:
        each.metadata = {}
    notebooks = {
        "all-right": solved(folder, "s101"),
        "one-mistake": solved(folder, "s102", UPSIDE_DOWN),
        "three-mistakes": solved(folder, "s103", UPSIDE_DOWN | NOT_ADJACENT | HALF_RIGHT),
        "one-typo": solved(folder, "s104", CRASH),
        "blank": blank(folder, "s105"),
    }
    notebooks = {student: run_all(notebook) for student, notebook in notebooks.items()}
    notebooks["right-but-damaged"] = damaged
    notebooks["right-but-never-run"] = solved(folder, "s107")
    texts = {student: nbformat.writes(notebook) for student, notebook in notebooks.items()}
    return texts | {"file-cut-short": texts["all-right"][:2000]}
