"""What an instructor's own key may do: fail on some ids, give part marks, and ask for slopes or a plot."""

import nbformat
import pandas as pd
import pytest

from logitcourse.files.writing import write
from logitcourse.key import Baseline, Cumulative, Parts, PolyLogit, Question, Slopes, Value
from logitcourse.notebooks.cells import named
from polylogit.datasets import load_contraception

UPSIDE_DOWN = 'logits = np.log(shares["bus"] / shares[["car", "bicycle"]])'
FAILS_FOR_SOME = """
from logitcourse.key import Baseline, Logits, Question


class Unlucky(Logits):
    def value(self):
        if self.student.startswith("x"):
            raise ArithmeticError("the sample is separated")
        return super().value()


def questions(given):
    problem = Unlucky(Baseline("bus"), given.shares)
    problem.student = given.STUDENT_ID
    return {"logits": Question(4, problem), "reason": Question(2)}
"""


def edit(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    write(path, text.replace(old, new))


def test_a_key_that_fails_on_a_students_numbers_costs_them_nothing(quiz):
    write(quiz.folder.key, FAILS_FOR_SOME)
    quiz.hand_in("x1")
    quiz.hand_in("x2", logits="logits = ...")
    quiz.hand_in("x3", logits="logits = 1 / 0")
    quiz.grade(quiz.download, "--no-run")
    for student, row in quiz.rows().items():
        assert (row["status"], row["q1_logits"]) == ("attention", "")
        assert "the sample is separated" in row["note"]
        assert "no order" in quiz.feedback(student)


def test_release_tries_every_id_on_the_roster(example, logitcourse, tmp_path):
    write(tmp_path / "quiz.md", example.read_bytes())
    write(tmp_path / "keys/quiz.py", FAILS_FOR_SOME)
    release = ["release", tmp_path / "quiz.md", "--class-dir", tmp_path / "class"]
    write(tmp_path / "roster.csv", "id\nx7\ns1\ns2\ns3\nx9\n")
    assert "5 ids: x7, x9." in logitcourse(*release, "--roster", tmp_path / "roster.csv", fails=True)
    assert not (tmp_path / "class").exists()
    write(tmp_path / "class/records/roster.csv", "id\ns1\nx8\n")
    assert "2 ids: x8." in logitcourse(*release, fails=True)


def test_answers_that_cannot_be_had_do_not_hide_the_others(quiz):
    quiz.hand_in("ann", saved=False)
    quiz.grade(quiz.download, "--no-run")
    assert "no order" in quiz.feedback("ann")
    assert "--no-run" not in quiz.feedback("ann")


def test_part_marks_for_a_named_mistake(quiz):
    quiz.hand_in("ann", logits=UPSIDE_DOWN, reason="")
    quiz.hand_in("bob", logits="logits = [7, 9]", reason="")
    quiz.grade(quiz.download)
    edit(quiz.folder.key, "given.shares))", 'given.shares), part_marks={"upside-down": 3})')
    quiz.grade()
    assert quiz.scores() == {"ann": ("3", "graded"), "bob": ("0", "graded")}
    edit(quiz.folder.key, '"upside-down": 3', '"upside down": 3')
    assert "Check that name" in quiz.grade()
    edit(quiz.folder.key, '"upside down": 3', '"upside-down": 5')
    assert "from 0 to the question's 4 points" in quiz.grade(fails=True)


@pytest.mark.parametrize(("answer", "points"), [((-1.234, 5.678), 3.5), ((-1.234, 9), 1.5), ((9, 5.678), 2)])
def test_a_part_of_an_answer_gets_its_share_of_the_part_marks(answer, points):
    asked = Question(4, Parts(a=Value(1.234), b=Value(5.678)), part_marks={"wrong-sign": 3})
    assert 4 * asked.with_part_marks(asked.problem.check(list(answer))).credit == points


def test_slopes_take_a_response_that_is_text():
    women = load_contraception().astype({"method": str})
    fit = PolyLogit.from_formula("method ~ age", women, Baseline("none")).fit()
    assert Slopes(Baseline("none"), "method ~ age", women, "age").is_right(fit.coef.loc["age"])
    with pytest.raises(ValueError, match="'method' is text, so its levels have no order"):
        Slopes(Cumulative(), "method ~ age", women, "age")


def test_release_explains_the_two_defaults_for_parallel_slopes(logitcourse, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    logitcourse("new", "own")
    edit(tmp_path / "own.md", "800)", "800).assign(method=lambda d: d.method.cat.codes)")
    for name in ("own.md", "keys/own.py"):
        edit(tmp_path / name, 'Baseline("none")', "Adjacent()")
    edit(tmp_path / "keys/own.py", "import Baseline", "import Adjacent")
    assert "give it parallel=True" in logitcourse("release", "own.md", "--class-dir", "class", fails=True)
    edit(tmp_path / "keys/own.py", '"children")', '"children", parallel=True)')
    logitcourse("release", "own.md", "--class-dir", "class")


def test_a_table_and_a_figure_stay_below_the_answer_as_text_and_picture(quiz):
    notebook = nbformat.reads(quiz.notebook("ann"), as_version=4)
    table = pd.DataFrame({"odds": [1.25]}, index=["&lt;img src=x&gt;"]).style.format("{:.2f}")
    shown = [{"text/plain": repr(table), "text/html": table.to_html()}, {"image/png": "AAAA"}]
    outputs = [nbformat.v4.new_output("display_data", data) for data in shown]
    below = notebook.cells.index(named(notebook, "reason")) + 1
    notebook.cells.insert(below, nbformat.v4.new_code_cell("print(shares)", outputs=outputs))
    write(quiz.download / "ann/quiz.ipynb", nbformat.writes(notebook))
    quiz.grade(quiz.download)
    copy = nbformat.read(quiz.folder.autograded("ann") / "quiz.ipynb", as_version=4)
    text, picture = copy.cells[copy.cells.index(named(copy, "reason")) + 1].outputs
    assert (list(text.data), picture.data) == (["text/plain"], shown[1])
    assert text.data["text/plain"].split() == ["odds", "<img", "src=x>", "1.25"]


def test_a_plot_is_marked_by_eye(example, new_course, tmp_path):
    plot = '```python question="plot"\n### BEGIN SOLUTION\nax = shares.plot.bar()\n### END SOLUTION\n```\n'
    write(tmp_path / "plots.md", f"{example.read_text(encoding='utf-8')}\nPlot them.\n\n{plot}")
    write(tmp_path / "keys/plots.py", (example.parent / "keys/quiz.py").read_bytes())
    edit(tmp_path / "keys/plots.py", '"reason":', '"plot": Question(3), "reason":')
    course = new_course(tmp_path / "plots.md")
    notebook = nbformat.reads(course.notebook("ann", reason="", plot="ax = 1"), as_version=4)
    named(notebook, "plot").outputs = [nbformat.v4.new_output("display_data", {"image/png": "AAAA"})]
    write(course.download / "ann/plots.ipynb", nbformat.writes(notebook))
    course.grade(course.download)
    assert course.scores() == {"ann": ("4", "needs-marking")}
    for page in (course.feedback("ann"), course.folder.marking_page.read_text(encoding="utf-8")):
        assert "<pre>ax = 1</pre>" in page and "data:image/png;base64,AAAA" in page
