"""`logitcourse quiz`, and its four files as their readers see them."""

import re
import zipfile
from collections import Counter
from xml.etree import ElementTree

import pytest
from bs4 import BeautifulSoup
from click.testing import CliRunner
from moodle_xml_parser.parser import parse_bytes

from logitcourse.cli import main
from logitcourse.drills import concepts, topics
from logitcourse.files.paths import SOLUTIONS
from logitcourse.quizzes.questions import versions_of

FILES = ["canvas.zip", "key.html", "moodle.xml", "paper.html"]
QTI = {"": "http://www.imsglobal.org/xsd/ims_qtiasiv1p2"}
MANUAL = (SOLUTIONS.parent / "autograder" / "QUIZZES.md").read_text(encoding="utf-8")
HELP = "\n\n> **Hint.** Think.\n>\n> **Explanation.** That is why.\n\n"


def quiz(class_dir, *arguments, name="week 3", fails=False):
    result = CliRunner().invoke(main, ["quiz", name, *map(str, arguments), "--class-dir", str(class_dir)])
    assert bool(result.exit_code) == fails and (not fails or isinstance(result.exception, SystemExit)), result
    return result.output if fails else class_dir / "quizzes" / name


def contents(folder):
    return {name: (folder / name).read_bytes() for name in FILES}


def words(html):
    """Without formulas, which a page and a platform spell differently."""
    html = re.sub(r"<math.*?</math>|\\\(.*?\\\)", "", str(html))
    return " ".join(BeautifulSoup(html, "html.parser").get_text(" ").split())


def page_of(path):
    return BeautifulSoup(path.read_bytes(), "html.parser")


@pytest.fixture(scope="module")
def exam(tmp_path_factory):
    return quiz(tmp_path_factory.mktemp("class"), *topics(), "--versions", 2)


@pytest.fixture(scope="module")
def on_paper(exam):
    """For each question and version: its words, its options, and the place of the right one by the key."""
    letters = {}
    for row in page_of(exam / "key.html").section("tr"):
        letters.setdefault(row.th.text, []).extend(cell.text for cell in row("td")[1:])
    versions = []
    for number, version in enumerate(page_of(exam / "paper.html")("section"), start=1):
        items = version.select(".questions > li")
        options = [[words(each) for each in item.ol.extract()("li")] for item in items]
        versions.append(
            list(zip(map(words, items), options, map("ABCD".index, letters[str(number)]), strict=True))
        )
    return [version for question in zip(*versions, strict=True) for version in question]


def test_moodles_bank_holds_what_the_paper_and_its_key_hold(exam, on_paper):
    read = parse_bytes((exam / "moodle.xml").read_bytes())["multichoice"]
    assert len(read) == len(on_paper) == 2 * len(topics())
    for question, (text, options, right) in zip(read, on_paper, strict=True):
        assert words(question.text_pre_parse) == text and question.single and question.shuffle_answers
        assert [words(option.answer) for option in question.options] == options
        assert [option.score_fraction for option in question.options] == [
            100 * (k == right) for k in range(4)
        ]
        assert ["Mistake" in option.feedback for option in question.options] == [k != right for k in range(4)]
    kinds = [each.get("type") for each in ElementTree.parse(exam / "moodle.xml").getroot()]
    assert kinds == ["category", "multichoice", "multichoice"] * len(topics())


def test_canvas_gives_one_version_of_each_question_and_scores_as_the_key_does(exam, on_paper):
    package = zipfile.ZipFile(exam / "canvas.zip")
    questions, settings = (
        ElementTree.fromstring(package.read(each.get("href")))
        for each in ElementTree.fromstring(package.read("imsmanifest.xml")).iterfind(".//{*}file")
    )
    assessment = questions.find("assessment", QTI)
    assert f"{assessment.get('ident')}/assessment_meta.xml" in package.namelist()
    assert (settings.findtext("{*}available"), settings.findtext("{*}hide_results")) == ("false", "always")
    groups = assessment.findall("section/section", QTI)
    assert {(len(g.findall("item", QTI)), g.findtext(".//selection_number", None, QTI)) for g in groups} == {
        (2, "1")
    }
    for item, (text, options, right) in zip(assessment.iterfind(".//item", QTI), on_paper, strict=True):
        labels = item.findall(".//response_label", QTI)
        assert words(item.findtext("presentation/material/mattext", None, QTI)) == text
        assert [words(label.findtext(".//mattext", None, QTI)) for label in labels] == options
        *showing, scoring = item.findall(".//respcondition", QTI)
        assert scoring.findtext(".//varequal", None, QTI) == labels[right].get("ident")
        assert [each.text for each in item.iterfind(".//setvar", QTI)] == ["100"]
        shown = {
            c.findtext(".//varequal", None, QTI): c.find("displayfeedback", QTI).get("linkrefid")
            for c in showing
        }
        feedback = {f.get("ident"): "".join(f.itertext()) for f in item.iterfind("itemfeedback", QTI)}
        assert ["Mistake" in feedback[shown[each.get("ident")]] for each in labels] == [
            k != right for k in range(4)
        ]
    idents = [
        each.get("ident")
        for tag in ("item", "response_label")
        for each in assessment.iterfind(f".//{tag}", QTI)
    ]
    assert len(set(idents)) == len(idents)


def test_platforms_get_tex_and_pages_get_mathml(exam):
    assert r"\(" in (exam / "moodle.xml").read_text("utf-8") and page_of(exam / "key.html").math


def test_the_paper_gives_nothing_away_and_shares_its_codes_with_the_key(exam):
    paper, key = ((exam / name).read_text("utf-8") for name in ("paper.html", "key.html"))
    assert not re.search("Mistake|Right|The answer is", paper) and key.count("✓ Right") == 2 * len(topics())
    codes = re.findall(r"\(code (\w+)\)", paper)
    assert codes == re.findall(r"\(code (\w+)\)", key) and len(set(codes)) == 2


@pytest.mark.browser
def test_each_version_is_printed_on_its_own_pages(page, tmp_path):
    page.goto((quiz(tmp_path, "odds", "--versions", 3) / "paper.html").as_uri())
    assert len(re.findall(rb"/Type /Page\b", page.pdf())) == 3


def test_a_quiz_follows_from_the_secret_and_its_name(tmp_path):
    first = contents(quiz(tmp_path / "a", "odds", "adjacent"))
    assert contents(quiz(tmp_path / "a", "Odds", "chapter 3")) == first
    assert not (tmp_path / "a/quizzes/week 3/earlier").exists()
    others = quiz(tmp_path / "b", "odds", "adjacent"), quiz(tmp_path / "a", "odds", "adjacent", name="week 4")
    assert (
        len({words(page_of(each / "paper.html").ol) for each in [*others, tmp_path / "a/quizzes/week 3"]})
        == 3
    )
    secret = (tmp_path / "a/records/secret").read_bytes()
    assert not any(secret in content for content in first.values())


def test_a_quiz_keeps_the_files_that_it_replaces(tmp_path):
    printed = contents(quiz(tmp_path, "odds"))
    assert contents(quiz(tmp_path, "adjacent") / "earlier" / "1") == printed


def test_more_versions_and_topics_change_no_earlier_question():
    more = versions_of(["odds", "stages", "odds"], 5, "seed")
    assert [paper[:2] for paper in more[:3]] == versions_of(["odds", "stages"], 3, "seed")


@pytest.mark.parametrize("topic", topics())
def test_versions_set_one_task_on_different_numbers(topic):
    questions = [paper[0] for paper in versions_of([topic], 4, topic)]
    assert len({each.text for each in questions}) == 4
    if topic in concepts.TOPICS:
        tasks = {frozenset(option.text for option in each.options) for each in questions}
    else:
        tasks = {len(re.findall(r"\d+(?:\.\d+)?", each.options[0].text)) for each in questions}
    assert len(tasks) == 1


def test_a_range_of_chapters_gives_each_of_their_topics():
    (paper,) = versions_of(["1-3"], 1, "seed")
    assert [question.topic for question in paper] == ["odds", "baseline", "adjacent"]


def test_a_topic_named_again_sets_its_next_task():
    (paper,) = versions_of(["odds", "odds", "sampling", "sampling"], 1, "seed")
    assert len({each.text.splitlines()[-1][-12:] for each in paper}) == 4


def test_every_option_of_a_concept_is_right_equally_often():
    for topic in concepts.TOPICS.values():
        for question in topic.keywords["questions"]:
            assert len(question["options"]) == 4
            assert list(Counter(len(option["cases"]) for option in question["options"]).values()) == [4]


def test_the_manual_lists_every_topic():
    assert {topic for topic in topics() if f"`{topic}`" not in MANUAL} == set()


def own(tmp_path, text):
    path = tmp_path / "mine.md"
    path.write_text(text, encoding="utf-8")
    return path


def test_the_manuals_own_question(tmp_path):
    path = own(tmp_path, re.search(r"````markdown\n(.*?)````", MANUAL, re.S)[1])
    ((question,),) = versions_of([str(path)], 1, "seed")
    assert question.options[question.right].text == "−0.92, 0.51"  # log(0.2 / 0.5), log(0.5 / 0.3)
    assert len(question.options) == 4 and "0.2" in question.text and "Exercise" not in question.text


def test_own_options_data_and_mistakes_reach_the_paper_as_text(tmp_path):
    path = own(
        tmp_path,
        "# My questions\n\n**Exercise @tag.** Is <script>alert(1)</script> ]]> & $a<b$ safe?\n\n"
        f"- [x] Yes <b>\n- [ ] No\n  - `fear`: It is text.{HELP}"
        '```python\ngain = 0.0021\n```\n\n**Exercise @test.** Find the statistic.\n\n```python tags=["key"]\n'
        f'Value(2 * gain, not_doubled=(gain, "You did not double it."))\n```{HELP}'
        "**Exercise @two.** A story.\n\n`one`: First?\n\n- [x] A\n- [ ] B\n  - `b`: No.\n\n"
        f"`other`: Second?\n\n- [ ] C\n  - `c`: No.\n- [x] D{HELP}",
    )
    folder = quiz(tmp_path, path, "--versions", 1)
    tag, test, first, second = page_of(folder / "paper.html").select(".questions > li")
    assert not tag.script and not tag.b and words(tag).startswith("Is <script>alert(1)</script> ]]> & safe?")
    assert words(test).startswith("gain = 0.0021 Find the statistic.")
    assert sorted(map(words, test("li"))) == ["0.0021", "0.0042", "−0.0042"]
    assert (words(first)[:15], words(second)[:16]) == ("A story. First?", "A story. Second?")
    text = ElementTree.parse(folder / "moodle.xml").findtext("question/questiontext/text")
    assert "&lt;script&gt;" in text and r"\(a&lt;b\)" in text


def test_a_key_a_comment_or_a_note_is_never_printed(tmp_path):
    path = own(
        tmp_path,
        "A note: the first is right.\n\n"
        "**Exercise @q.** A story. <!-- secret:\n\nthe first -->\n\n`sign`: Which sign?\n\n"
        '```python tags=["key"]\nsecret = 3\nParts(**options)\n```\n\n'
        f"- [x] Plus\n- [ ] Minus\n  - `minus`: No.{HELP}",
    )
    said = []
    ((question,),) = versions_of([str(path)], 1, "seed", said.append)
    assert question.text.split() == ["A", "story.", "Which", "sign?"]
    assert len(said) == 1 and "line 1:" in said[0]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"**Exercise @q.** Which?\n\n- [x] None of the above\n- [ ] A\n  - `a`: No.{HELP}", "shuffled"),
        ("Only words.", "line 1: Begin each question"),
        (
            f'\n**Exercise @q.** Find it.\n\n```python tags=["key"]\n3.2\n```{HELP}',
            "line 2: This question needs at least two",
        ),
        (
            f'**Exercise @q.** Find it.\n\n```python tags=["key"]\n[[1, 2], [3, 4]]\n```{HELP}',
            "line 1: On paper",
        ),
        (f'**Exercise @q.** Find it.\n\n```python tags=["key"]\nnothing\n```{HELP}', "line 4: NameError"),
    ],
)
def test_a_question_that_cannot_be_printed_is_refused_with_its_line(tmp_path, text, cause):
    assert cause in quiz(tmp_path / "class", "odds", own(tmp_path, text), fails=True)
    assert not (tmp_path / "class").exists()


@pytest.mark.parametrize(
    ("name", "arguments", "cause"),
    [
        ("q", ["probit"], "Choose from: adjacent"),
        ("q", ["1,6"], "no topic '1,6'"),
        ("../q", ["odds"], "A name may hold only"),
        ("q", ["absent.md"], "absent.md"),
        ("q", ["odds", "--versions", 0], "1<=x<=1000"),
        ("q", ["odds"] * 101, "101 questions"),
        ("q", ["reporting"] * 9, "too few different questions"),
    ],
)
def test_a_bad_command_names_its_cause_and_writes_nothing(tmp_path, name, arguments, cause):
    assert cause in quiz(tmp_path, *arguments, name=name, fails=True)
    assert list(tmp_path.iterdir()) == []


def test_a_quiz_takes_the_secret_of_a_released_class(tmp_path):
    (tmp_path / "records").mkdir()
    (tmp_path / "records" / "secret").write_text("from a release")
    quiz(tmp_path, "odds")
    assert (tmp_path / "records" / "secret").read_text() == "from a release"
