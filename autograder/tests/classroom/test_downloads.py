"""Sorting a download into students, within limits."""

import gc
import io
import json
import stat
import sys
import weakref
import zipfile

import nbformat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from logitcourse.classroom import ClassroomError
from logitcourse.classroom.intake import files as entries
from logitcourse.classroom.intake.downloads import open_download
from logitcourse.classroom.intake.files import Contents, Entry, read_entries
from logitcourse.classroom.intake.names import safe_name
from logitcourse.classroom.intake.which_notebook import choose
from logitcourse.classroom.roster.class_list import ClassList
from logitcourse.classroom.simulation import blank
from logitcourse.classroom.store.filing import file_download
from logitcourse.files.paths import COURSE
from logitcourse.files.writing import write
from logitcourse.recording.typed_id import typed_id
from logitcourse.submission.findings import CannotGrade


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def opened(path):
    with open_download(path, "quiz", path / "class") as (hand_ins, skipped):
        found = {each.sender.label: read_entries(each.entries) for each in hand_ins}
        return found, skipped


MOODLE = "Zoë Roy_7_assignsubmission_file"
LAYOUTS = {
    "plain": (["ann/quiz.ipynb", "bob/x/hw.ipynb"], {"ann": ["quiz.ipynb"], "bob": ["x/hw.ipynb"]}),
    "one student": (["ann/quiz.ipynb"], {"ann": ["quiz.ipynb"]}),
    "wrapped": (["week 1/ann/a.ipynb", "week 1/bob/a.ipynb"], {"ann": ["a.ipynb"], "bob": ["a.ipynb"]}),
    "nbgrader": (
        ["ann/quiz/quiz.ipynb", "ann/old/old.ipynb", "bob/quiz/quiz.ipynb"],
        {"ann": ["quiz.ipynb"], "bob": ["quiz.ipynb"]},
    ),
    "loose": (["ann.ipynb", "bob.pdf"], {"ann": ["ann.ipynb"], "bob": ["bob.pdf"]}),
    "litter": (
        ["ann/a.ipynb", "ann/.ipynb_checkpoints/a.ipynb", "__MACOSX/ann/._a.ipynb", ".DS_Store"],
        {"ann": ["a.ipynb"]},
    ),
    "canvas": (
        ["leeann_12_901_hw_1_2.ipynb", "leeann_12_902_notes.txt", "roybob_LATE_13_903_hw.ipynb"],
        {"leeann_12": ["hw_1_2.ipynb", "notes.txt"], "roybob_13": ["hw.ipynb"]},
    ),
    "canvas, an underscore in a name": (
        ["leeann_12_901_hw.ipynb", "de_roybob_LATE_13_903_2027_01_hw.ipynb"],
        {"leeann_12": ["hw.ipynb"], "de_roybob_13": ["2027_01_hw.ipynb"]},
    ),
    "canvas, odd names": (
        ["2046_12_901_hw.ipynb", "a_b_c_LATE_13_902_hw.ipynb", "team_1_LATE_14_903_1_2_hw.ipynb"],
        {"2046_12": ["hw.ipynb"], "a_b_c_13": ["hw.ipynb"], "team_1_14": ["1_2_hw.ipynb"]},
    ),
    "not canvas": (
        ["hw_1_2_ann.ipynb", "hw_1_2_bob.ipynb"],
        {"hw_1_2_ann": ["hw_1_2_ann.ipynb"], "hw_1_2_bob": ["hw_1_2_bob.ipynb"]},
    ),
    "moodle, no group": (["Default group_assignsubmission_file/a.ipynb"], {"Default group": ["a.ipynb"]}),
    "canvas, anonymous": (
        ["anon_aB3x_901_hw.ipynb", "LATE_anon_9zz_902_hw.ipynb"],
        {"anon_aB3x": ["hw.ipynb"], "anon_9zz": ["hw.ipynb"]},
    ),
    "moodle": ([f"{MOODLE}/hw.ipynb", f"{MOODLE}_/a.txt"], {"Zoë Roy_7": ["a.txt", "hw.ipynb"]}),
    "moodle, flat": ([f"{MOODLE}_hw.ipynb"], {"Zoë Roy_7": ["hw.ipynb"]}),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_as_a_folder_and_as_a_zip(tmp_path, layout):
    paths, expected = LAYOUTS[layout]
    write(tmp_path / "download.zip", zipped(dict.fromkeys(paths, "{}")))
    for path in paths:
        write(tmp_path / "download" / path, "{}")
    for download in ("download", "download.zip"):
        found, skipped = opened(tmp_path / download)
        assert {student: sorted(contents.files) for student, contents in found.items()} == expected
        assert not skipped


def test_bad_entries_are_refused_one_by_one(tmp_path, monkeypatch):
    monkeypatch.setattr(entries, "MAX_FILE_BYTES", 1000)
    link = zipfile.ZipInfo("bob/hw.ipynb")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    files = {"ann/hw.ipynb": "{}", "ann/big.csv": "0" * 1001, link: "../ann/hw.ipynb", "../out.ipynb": "{}"}
    files["cy/own.zip"] = zipped({"hw.ipynb": "{}", "../up.ipynb": "{}", "more.zip": zipped({})})
    files[f"cy/{('x' * 250 + '/') * 17}notes.txt"] = ""
    write(tmp_path / "all.zip", zipped(files))
    found, skipped = opened(tmp_path / "all.zip")
    assert {student: list(contents.files) for student, contents in found.items()} == {
        "ann": ["hw.ipynb"],
        "bob": [],
        "cy": ["own.zip/hw.ipynb"],
    }
    assert "larger than" in found["ann"].refused["big.csv"]
    assert found["bob"].refused == {"hw.ipynb": "it is a link"}
    assert len(found["cy"].refused) == 3
    assert skipped == ["../out.ipynb: its path leads out of the zip"]


def test_a_heap_of_files_does_not_crowd_out_the_notebook(tmp_path):
    write(tmp_path / "all.zip", zipped({f"ann/{k}.txt": "" for k in range(600)} | {"ann/z.ipynb": "{}"}))
    contents = opened(tmp_path / "all.zip")[0]["ann"]
    assert "z.ipynb" in contents.files
    assert list(contents.refused.values()) == ["there are over 500 files"]


def test_half_a_zip_is_named(tmp_path):
    write(tmp_path / "all.zip", zipped({"ann/hw.ipynb": "{}"})[:50])
    with pytest.raises(ClassroomError, match="Try downloading it again"):
        opened(tmp_path / "all.zip")


@settings(derandomize=True, deadline=None)
@given(st.text(max_size=80))
def test_any_name_makes_one_harmless_folder(name):
    safe = safe_name(name)
    assert 0 < len(safe.encode()) < 255
    assert not safe.startswith(".")
    assert set(safe).isdisjoint('/\\<>"*?[]{}\n')


def test_which_notebook_counts(quiz):
    chapter = '{"cells": [{"cell_type": "code", "source": "1 + 1"}]}'
    work = [cell for cell in json.loads(quiz.notebook("s6"))["cells"] if cell["id"].startswith("logits")]
    files = {
        "renamed/deep/Quiz (1).IPYNB": quiz.notebook("s1", reason=""),
        "no-ending/quiz": quiz.notebook("s2", reason=""),
        "with-others/own.zip": zipped({"a.ipynb": chapter, "b.ipynb": quiz.notebook("s3", reason="")}),
        "with-others/quiz.ipynb": quiz.folder.released.read_bytes(),
        "another/chapter.ipynb": chapter,
        "one-unreadable/a.ipynb": quiz.notebook("s4", reason=""),
        "one-unreadable/b.ipynb": quiz.notebook("s4", logits="")[:-300],  # it may be a later version
        "scratch/a.ipynb": quiz.notebook("s5", reason=""),
        "scratch/scratch.ipynb": chapter[:30],
        "beside-the-handout/quiz.ipynb": nbformat.writes(blank(quiz.folder, "s6")),
        "beside-the-handout/work.ipynb": json.dumps({"cells": [{"source": 'STUDENT_ID = "s6"'}, *work]}),
        "only-the-handout/quiz.ipynb": nbformat.writes(blank(quiz.folder, "s7")),
        "only-the-handout/work.ipynb": quiz.notebook("s7")[:300],
    }
    for path, content in files.items():
        write(quiz.download / path, content)
    (quiz.download / "empty").mkdir()
    quiz.grade(quiz.download)
    sound = dict.fromkeys(
        ["renamed", "no-ending", "with-others", "scratch", "beside-the-handout"], ("4", "graded")
    )
    unsound = dict.fromkeys(["another", "only-the-handout", "empty"], ("", "attention"))
    assert quiz.scores() == sound | unsound | {"one-unreadable": ("4", "attention")}
    assert "b.ipynb: The file is truncated" in quiz.rows()["one-unreadable"]["note"]


@pytest.mark.skipif(sys.platform == "win32", reason="making a link needs special rights")
def test_a_link_is_not_followed(quiz):
    quiz.hand_in("ann")
    (quiz.download / "link").mkdir()
    (quiz.download / "link/quiz.ipynb").symlink_to(quiz.folder.source)
    quiz.grade(quiz.download)
    assert quiz.scores()["link"] == ("", "attention")
    assert "it is a link" in quiz.rows()["link"]["note"]


def test_notebooks_that_share_an_answers_name_are_not_the_assignment(new_course):
    course = new_course("a2-regression")
    others = {path.name: path.read_bytes() for path in COURSE.glob("*.ipynb") if "-2-" not in path.stem}
    assert b"parallel_test" in others["practice-4-project.ipynb"]
    others |= {"Untitled.ipynb": b'{"cells": []}', "Untitled-1.ipynb": b""}
    released = nbformat.read(course.folder.released, as_version=4)

    whole_folder = Contents(others | {"mine.ipynb": course.notebook("s1").encode()})
    assert typed_id(choose(whole_folder, released, course.name).notebook) == "s1"
    edited = course.notebook("s2").replace('Draw(\\"a2-regression', 'Draw(\\"mine')
    assert "mine" in edited
    assert typed_id(choose(Contents({"a.ipynb": edited.encode()}), released, course.name).notebook) == "s2"
    for name, content in others.items():
        with pytest.raises(CannotGrade):
            choose(Contents({name: content}), released, course.name)


def test_files_under_the_handouts_name_do_not_replace_one_another(quiz, tmp_path):
    for student_id in ("s1", "s2"):
        write(tmp_path / "quiz.ipynb", quiz.notebook(student_id, reason=""))
        file_download(quiz.folder, tmp_path / "quiz.ipynb", ClassList())
    for batch in (["s3", "s4"], ["S3 ", "s5", "s5"]):
        files = {f"quiz ({k}).ipynb": quiz.notebook(each, reason="") for k, each in enumerate(batch, start=1)}
        file_download(quiz.folder, quiz.zip(files), ClassList())
    assert quiz.folder.students() == ["quiz (3)", "s1", "s2", "s3", "s4", "s5"]


def test_the_class_folder_itself_is_not_filed_again(graded):
    for path in (graded.root, graded.root / "submitted"):
        assert "0 to grade, 2 unchanged" in graded.grade(path)


def test_a_students_files_leave_memory_without_waiting_for_the_collector():
    gc.disable()
    try:
        contents = weakref.ref(read_entries([Entry(("a.ipynb",), 2, lambda: b"{}")]))
        assert contents() is None
    finally:
        gc.enable()
