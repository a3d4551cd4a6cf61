"""From one student's files to a result: take the saved answers, run for the rest, and judge them all."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from importlib.metadata import distributions
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from logitcourse.assignment import NO_ID, Assignment, Mark, check_the_key, mark, read_notebook, unanswerable
from logitcourse.checking.plain import Plain, is_blank, show
from logitcourse.checking.verdict import Verdict
from logitcourse.classroom.flags import Flag, flag
from logitcourse.classroom.intake.files import Contents
from logitcourse.classroom.intake.which_notebook import choose
from logitcourse.classroom.store import handouts
from logitcourse.classroom.store.folder import ClassFolder
from logitcourse.classroom.store.results import Answer, Result
from logitcourse.classroom.tables import number
from logitcourse.notebooks.cells import answer_sources
from logitcourse.sandbox.errors import CannotConfine, CannotRun
from logitcourse.submission.choosing import weigh
from logitcourse.submission.findings import CannotGrade, Findings
from logitcourse.submission.runner import Runner
from logitcourse.submission.saved import read_saved
from logitcourse.submission.template import Template

MAX_SHOWN = 20_000  # characters of an answer that the result keeps
KEY_FAILS = "This was not graded, because the model answer fails on your numbers too."
VERSION = "".join([each.version for each in distributions(name="polylogit")][:1])  # none in a bare checkout


@dataclass
class Job:
    student: str
    contents: Contents
    default_id: str  # for a notebook with no id of its own
    before: Result | None  # what the last grading found


class Judge:
    """Grades one assignment's submissions. A forked copy starts a sandbox of its own, which ends with it."""

    def __init__(self, folder: ClassFolder, hidden: list[Path], run: bool, confined: bool) -> None:
        self.assignment = Assignment(folder.source, folder.key)
        self.released = read_notebook(folder.released)
        self._template = Template(self.released, [read_notebook(path) for path in folder.earlier_notebooks()])
        questions = self.assignment.questions(NO_ID)
        check_the_key(questions, self.released)
        self.points = {name: questions[name].points for name in answer_sources(self.released)}
        self.part_marks = {(name, each) for name, asked in questions.items() for each in asked.part_marks}

        self._offered = [asked.problem.options() for asked in questions.values() if asked.problem]
        self._other_handouts = handouts.that_differ(folder, self.assignment)
        self._files = handouts.data_files(folder.released)
        self.marking = handouts.marking(folder)

        self._hidden, self._confined = hidden, confined
        self._runner: Runner | None = None
        self._why_not_run = "" if run else "The grader ran no code, because of --no-run."

    def close(self) -> None:
        if self._runner:
            self._runner.close()

    def is_current(self, job: Job) -> bool:
        """Whether it has been graded as it is, by today's key and this version."""
        return bool(job.before and job.before.version == VERSION and self._still_holds(job.before, job))

    def _still_holds(self, result: Result, job: Job) -> bool:
        """Whether it is the result of these files, by today's key."""
        if (result.files, result.marking) != (job.contents.digest(), self.marking):
            return False
        return bool(result.problem) or result.numbers_id == (result.typed_id or job.default_id)

    def read(self, job: Job) -> Findings:
        """What the files hold. Nothing is run or judged."""
        chosen = choose(job.contents, self.released, self.assignment.name)
        found = read_saved(self._template, chosen.notebook, job.default_id)
        found.repairs += chosen.notes
        found.doubts += [flag("other-file", why=why) for why in chosen.doubts]
        found.doubts += handouts.has_other_letters(self._offered, chosen.notebook)
        return found

    def grade(self, job: Job) -> tuple[Result, NotebookNode]:
        """A score stands if the same work cannot be graded again, as on a machine that cannot run it."""
        result, notebook = self._afresh(job)
        before = job.before if result.problem or result.retry else None
        if before and not (before.gaps or before.retry) and self._still_holds(before, job):
            return before, notebook
        return replace(result, version=VERSION), notebook

    def _afresh(self, job: Job) -> tuple[Result, NotebookNode]:
        """Whatever goes wrong with one submission, it is not a zero and the others go on."""
        result, code = Result(job.contents.digest(), self.marking), "unreadable"
        try:
            found = self.read(job)
            code = "grader-failed"  # the files are not at fault for what fails from here on
            if found.to_run and (runner := self._started()):
                runner.run(found)
            return self._judged(replace(result, gaps=[]), job, found), found.notebook
        except (CannotGrade, CannotRun) as error:
            result.problem = str(error)
        except Exception as error:
            code = "grader-failed"
            result.problem = f"The grader or the key failed, through no fault of the student's: {error!r}"
        result.gaps = [flag(code, why=result.problem)]
        result.retry = "" if code == "unreadable" else result.problem
        return result, nbformat.from_dict(self.released)

    def _started(self) -> Runner | None:
        """The sandbox takes a second to start, so it waits for a notebook that needs it."""
        if not (self._runner or self._why_not_run):
            try:
                self._runner = Runner(self.released, self._hidden, self._confined, files=self._files)
            except CannotConfine as error:
                self._why_not_run = f"The grader ran no code, as it cannot confine it: {error}."
        return self._runner

    def _judged(self, result: Result, job: Job, found: Findings) -> Result:
        result.typed_id, result.numbers_id = found.student_id or "", found.student_id or job.default_id
        questions = self.assignment.questions(result.numbers_id)
        failing = unanswerable(questions)

        def marked(answers: Mapping[str, Plain], other_id: str = "") -> dict[str, Mark]:
            asked = self.assignment.questions(other_id) if other_id else questions
            return mark(asked, {name: each for name, each in answers.items() if name not in failing})

        marks = marked(found.answers)
        result.repairs, result.answers = found.repairs, {}
        result.retry = self._why_not_run if found.to_run else ""
        result.doubts = [Flag.of(each) for each in [*found.doubts, *weigh(found, marks, marked)]]
        result.doubts += handouts.fits_another(self._other_handouts, result.numbers_id, found.answers, marks)
        reasons = {name: f"{Flag.of(why)}." for name, why in found.pending.items()}
        # A marker cannot tell by eye whether a stale value is right on this student's numbers.
        stale = {name: value for name in reasons for value in found.evidence[name].ever_saved[:1]}
        for name, then in marked(found.answers | stale).items() if stale else ():
            if name in stale:
                reasons[name] += f" That value would earn {number(then.score)} of {number(then.points)}."
        for why in dict.fromkeys(reasons.values()):
            names = ", ".join(name for name in reasons if reasons[name] == why)
            result.gaps.append(flag("pending", questions=names, why=why))
        for name, source in answer_sources(found.notebook).items():
            answer = result.answers[name] = _answer(name, marks.get(name), found, source[:MAX_SHOWN])
            if name in failing:
                result.answers[name] = Answer("failed", None, answer.work, answer.value, KEY_FAILS)
                result.gaps.append(flag("key-fails", question=name, error=failing[name]))
            elif name in reasons:
                answer.message = f"This was not graded: {reasons[name]}"
            elif answer.score and (problem := questions[name].problem):
                earlier = (marks[each].verdict for each in questions[name].builds_on if each != name)
                answer.follows_slip = not (all(earlier) or problem.accepts(found.answers[name]))
        return result


def _answer(name: str, marked: Mark | None, found: Findings, work: str) -> Answer:
    if marked is None:
        text = found.written.get(name, "")
        if not text.strip() and name not in found.misplaced:
            return Answer("unattempted", 0, "", message="There is no answer.")
        return Answer("written", None, text[:MAX_SHOWN])
    if name in found.pending:
        return Answer("failed", None, work)
    if name in found.failures:
        return Answer("failed", 0, work, message=found.failures[name])
    verdict, score = marked.verdict, marked.score
    blank = f"There is no answer: nothing was stored in {name}."
    message = blank if is_blank(found.answers[name]) else verdict.message
    if (counted := found.evidence[name].counted) and counted.error:
        message += f"\nThis value was saved earlier. The code that you handed in fails: {counted.error}"
    value = show(found.answers[name])[:MAX_SHOWN]
    return replace(_verdict(verdict), score=score, work=work, value=value, message=message)


def _verdict(verdict: Verdict) -> Answer:
    found, words = (verdict.mistake, verdict.chapter, verdict.suspected), (verdict.diagnosis, verdict.option)
    parts = {name: _verdict(part) for name, part in verdict.parts}
    return Answer(verdict.status, None, "", "", verdict.message, *found, parts, *words)
