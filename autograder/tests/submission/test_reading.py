import json

import nbformat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from logitcourse.submission.findings import CannotGrade
from logitcourse.submission.reading import read_submission
from logitcourse.submission.rebuilding import rebuild
from logitcourse.submission.template import Template


def sources(notebook):
    return [cell.source for cell in notebook.cells]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
def test_any_encoding_of_json(work, encoding):
    work.write("student-id", 'STUDENT_ID = "Zoë"')
    text = nbformat.writes(work.notebook).replace("\n", "\r\n")
    assert sources(read_submission(text.encode(encoding))) == sources(work.notebook)


def test_format_3(work, released):
    old = nbformat.writes(nbformat.convert(nbformat.from_dict(work.notebook), 3), 3)
    rebuilt = sources(rebuild(Template(released), read_submission(old.encode()), "ab12")[0])
    rebuilt.remove("A quiz on sums")  # a heading was a kind of cell, with no #
    assert rebuilt == sources(work.notebook)


def test_flaws_that_nbformat_refuses(work):
    expected = sources(work.notebook)
    work["double"].update(metadata=None, outputs="none", id=7)
    work["pair"].metadata.nbgrader = ["damaged"]
    work["setup-1"].source = work["setup-1"].source.replace("\n", "\r\n")
    del work["total"]["cell_type"], work.notebook["nbformat"]
    work.cells.append(None)
    assert sources(read_submission(json.dumps(work.notebook).encode() + b"\0\0")) == expected


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        ('{"cells": [{"source": "Zoë"}]}'.encode("cp1252"), "UTF-8"),
        (b"%PDF-1.7 ...", "a PDF"),
        (b"PK\x03\x04...", "zip"),
        (b"\n<!DOCTYPE html>", "web page"),
        (b"double = 2 * x\n", "script"),
        (bytes(range(1, 256)), "not a notebook"),
        (b'{"cells": [{"source": "x = ', "truncated"),
        (b'{"cells": [{"source": "x"}', "truncated"),
        (b'{"cells": [\n<<<<<<< HEAD\n]}', "damaged at line 2"),
        (b'{"name": "Ada"}', "no notebook cells"),
        (b'{"cells": ' + b"[" * 100_000, "nested"),
        (json.dumps({"cells": [{}] * 2001}).encode(), "2,000 cells"),
        (json.dumps({"cells": [{"source": "x" * 1_000_001}]}).encode(), "characters of code"),
        (json.dumps({"cells": [{"source": "\n" * 20_001}]}).encode(), "20,000 lines"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_not_a_notebook_is_refused_with_the_cause(data, cause):
    with pytest.raises(CannotGrade, match=cause):
        read_submission(data)


FIELDS = st.sampled_from(
    ["cell_type", "source", "id", "metadata", "nbgrader", "grade_id", "outputs", "data", "attachments"]
)
JSON = st.recursive(
    st.none() | st.integers() | st.text(max_size=8) | st.sampled_from(["code", "double", "why", "\ud800"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(FIELDS, inner, max_size=4),
    max_leaves=8,
)


@settings(derandomize=True, deadline=None, max_examples=50, database=None)
@given(st.dictionaries(FIELDS, JSON))
def test_any_json_in_a_cell_gives_a_valid_notebook(released, cell):
    submission = read_submission(json.dumps({"cells": [cell, {"source": "total = 1"}]}).encode())
    nbformat.validate(rebuild(Template(released), submission, "")[0])
