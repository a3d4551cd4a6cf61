"""One sitting at an assignment: the id in force, the answers recorded, and what to tell the student."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from logitcourse.cells import ANY_ID_LINE, ID_NAME, draws, is_practice, question_tested_by
from logitcourse.checking.forms import Form, WrongForm, query, read
from logitcourse.checking.plain import Plain, is_blank, parts_of, show, to_plain
from logitcourse.display import advice_on_a_letter, panel
from logitcourse.draw import normal_id
from logitcourse.recording.history import History, Steps, is_repeated
from logitcourse.recording.records import Record
from logitcourse.recording.statements import split
from logitcourse.recording.typed_id import id_in

Bundle = dict[str, object]
RUN_ALL = "Restart the kernel and run all cells"
HOW_TO_TYPE_THE_ID = (
    'Type it between the quotes in the cell of STUDENT_ID, as in STUDENT_ID = "ab1234". '
    "Then run that cell and those below it."
)


@dataclass
class Recorded:
    value: Plain
    student_id: str
    steps: Steps
    complaint: str


class Session:
    def __init__(self, display: Callable[[Bundle], object]) -> None:
        self.display = display
        self.history = History()
        self.assignment = self.student_id = ""
        self.drawn_for = ""  # it lags behind the id until the set-up is run again
        self.recorded: dict[str, Recorded] = {}

    def end_cell(self, variables: dict[str, object], error: BaseException | None = None) -> None:
        if ANY_ID_LINE.search(self.history.source):
            self._retype(variables)
        self.history.end(error, self.drawn_for)

    def _retype(self, variables: dict[str, object]) -> None:
        """Where Python cannot read the id, or takes 2021-17 for a sum, it is read as the grader reads it."""
        typed = id_in(self.history.source)
        is_a_variable = typed.partition(".")[0] in variables
        if typed and not is_a_variable and normal_id(typed) != normal_id(variables.get(ID_NAME)):
            variables[ID_NAME] = typed
            advice = f'It should stand between plain quotes: `{ID_NAME} = "{typed}"`.'
            self.display(panel("note", f"Your id was read as {typed}", advice))
        if normal_id(variables.get(ID_NAME)):
            self.student_id = str(variables[ID_NAME]).strip()
            if self._is_another(self.drawn_for):
                self._announce_change()

    def draw(self, assignment: str, student_id: str) -> None:
        self.student_id = student_id
        if self.assignment not in ("", assignment):
            advice = f"Their numbers and names will mix. Give each its own kernel. {RUN_ALL}."
            self.display(panel("incorrect", "This kernel has run another assignment too", advice))
        elif self._is_another(self.drawn_for):
            self._announce_change()
        elif is_practice(assignment):
            advice = "For other numbers, change it, and run all cells again."
            self.display(panel("note", f"These numbers follow from the word “{student_id}”", advice))
        else:
            advice = "Check that this is your id. If you change it, all your numbers change."
            self.display(panel("note", f"These are the numbers of student {student_id}", advice))
        self.assignment, self.drawn_for = assignment, student_id

    def _announce_change(self) -> None:
        title = f"Your id has changed from {self.drawn_for} to {self.student_id}, and so have your numbers"
        advice = f"What you see below is out of date. {RUN_ALL}, and redo any number that you copied by hand."
        self.display(panel("incorrect", title, advice))

    def record(self, question: str, answer: object, form: Form) -> str:
        """Save an answer in the cell's output. Gives what is wrong with its form, if anything."""
        self.history.reach_test(question, self.drawn_for)
        plain = to_plain(answer)
        record = self._record_of(question, plain)
        try:
            word = record.packed()
        except ValueError:
            record = replace(record, answer={"other": "something too large to save"})
            word = record.packed()
        steps = self.history.steps(question)
        recorded = Recorded(plain, record.student_id, steps, _complaint(record.answer, form))
        self.recorded[question] = recorded

        if is_blank(plain) and self._has_failed(question):
            note = _has_no_answer(question)
        elif is_blank(plain):
            note = panel("unattempted", "Not attempted", recorded.complaint)
        elif outdated := self._outdated(recorded):
            note = panel("incorrect", "This answer is out of date", f"It {outdated}")
        elif recorded.complaint:
            note = panel("incorrect", "The grader cannot read all of this", recorded.complaint)
        else:
            if doubt := query(plain, form):
                self.display(panel("incorrect", "Check the form of this answer", doubt))
            caveat = "This confirms the form of your answer. It does not confirm that the value is right."
            note = panel("note", "Recorded", f"{show(plain)}\n{caveat}")
        self._save(note, word)
        return recorded.complaint

    def explain(self, error: BaseException) -> bool:
        """If the cell that is running has stopped at a slip that we know, say so. False if it has not."""
        source, name = self.history.source, getattr(error, "name", None) or ""
        if name == ID_NAME or (ANY_ID_LINE.search(source) and len(split(source)) == 1):
            if not id_in(source):  # or else the end of the cell says how it was read
                self.display(panel("incorrect", "Your student id has not been set", HOW_TO_TYPE_THE_ID))
        elif not (isinstance(error, NameError) and name):
            return False
        elif question_tested_by(source) == name and self._has_failed(name):
            self._save(_has_no_answer(name), self._record_of(name, None).packed())
        elif question_tested_by(source) == name:
            advice = "Run its cell above, then run this cell again."
            self.display(panel("incorrect", f"{name} is not recorded", advice))
        elif advice := advice_on_a_letter(name, source):
            self.display(panel("incorrect", f"Python does not know the name {name}", advice))
        elif not self.drawn_for:
            advice = "Check that your id is in its cell, and run all cells. What you have typed is not lost."
            self.display(panel("incorrect", "The set-up has not run since the kernel started", advice))
        else:
            return False
        return True

    def report(self, questions: list[str], variables: Mapping[str, object]) -> None:
        """Say whether the notebook is ready to hand in."""
        unrun = [name for name in questions if name not in variables and not self._has_failed(name)]
        troubled = defaultdict[str, list[str]](list)
        for k, name in enumerate(questions):
            trouble = self._trouble(name, to_plain(variables.get(name)), questions[k + 1 :])
            if trouble and name not in unrun:
                troubled[trouble].append(name)
        lines = [
            f"{first} {trouble}" + (f" The same goes for {', '.join(others)}." if others else "")
            for trouble, (first, *others) in troubled.items()
        ]
        count = sum(map(len, troubled.values())) + len(unrun)
        if unrun:  # after a restart, their work is in the notebook and no longer in the kernel
            lines.append(f"Not run since the kernel started, and so not checked: {', '.join(unrun)}.")
        if not lines:
            advice = (
                f"When this cell ran, every computed answer was recorded, for student {self.student_id}. "
                "Save the notebook with its outputs, and hand in that file.\n"
                "It cannot see an edit that was not run, or one made since. After any edit: "
                f"{RUN_ALL}. Nor can it see written answers, so check any yourself."
            )
            self.display(panel("correct", "Ready to hand in, if every edit was run before this cell", advice))
            return
        title = f"Not ready to hand in: {count} of {len(questions)} answers need a look"
        advice = f"You may hand in with answers left blank. When you have finished: {RUN_ALL}, then save."
        # Some editors stop at an error, so that the locked cell under it is never run.
        failures = [self._record_of(name, None).packed() for name in questions if self._has_failed(name)]
        self._save(panel("incorrect", title, "\n".join([*lines, advice])), " ".join(failures))

    def _record_of(self, question: str, answer: Plain) -> Record:
        steps = self.history.steps(question)
        record = Record(
            question,
            answer,
            assignment=" and ".join(sorted({name for step in steps for name in draws(step.statement.text)})),
            student_id=self._worked_on(question, answer, steps),
            lineage=steps[-1].digest if steps else "",
            used=sorted({step.statement.key for step in steps if not step.statement.imports}),
            effects=self.history.lineage.effects,
        )
        cause = next((step for step in steps if not step.run.is_finished), None)
        if cause and cause.run.error and self._has_failed(question):
            return replace(record, error=cause.run.error, error_in=cause.statement.key)
        return replace(record, lineage="") if cause else record

    def _save(self, note: Bundle, words: str) -> None:
        """Some editors keep only one of the two forms. In the one that is shown, records are out of sight."""
        html = f'{note["text/html"]}<i data-record="{words}"></i>'
        self.display({"text/plain": f"{note['text/plain']}\n{words}".rstrip(), "text/html": html})

    def _trouble(self, question: str, now: Plain, later: list[str]) -> str:
        recorded = self.recorded.get(question)
        if self._has_failed(question):
            return "has code that stopped with an error. Put that right, or put the three dots back."
        if recorded is None:
            return "is blank." if is_blank(now) else "is not recorded. Run the locked cell under it."
        if now != recorded.value:
            return (
                "is stale: it has changed since it was recorded. If the new value is your answer, run the "
                "locked cell under it. If you only used the name again further down, the recorded answer "
                "counts: use another name there, and this note will go."
            )
        if is_blank(now):
            return "is blank."
        if outdated := self._outdated(recorded):
            return f"is stale: it {outdated}"
        cells = [step.run.cell for step in recorded.steps]
        for name in later:  # as when a student goes back, and a name such as `p` has been used again since
            if any(each.run.cell in set(cells) - set(cells[-1:]) for each in self.history.steps(name)[-1:]):
                return f"is stale: it uses a value from the cell of {name}, which is below it. {RUN_ALL}."
        return recorded.complaint and f"is unreadable. {recorded.complaint}"

    def _has_failed(self, question: str) -> bool:
        return any(not step.run.is_finished for step in self.history.steps(question)[-1:])

    def _outdated(self, recorded: Recorded) -> str:
        if self._is_another(old := recorded.student_id):
            return (
                f"was worked out for the id {old}, and yours is now {self.student_id}. "
                f"{RUN_ALL}, and redo any number that you copied by hand."
            )
        if not all(step.run.is_finished for step in recorded.steps):
            return (
                "rests on an earlier value: your latest code for that stopped with an error. Put that right."
            )
        if self.history.has_edited(recorded.steps):
            return f"comes from code that you have since changed. {RUN_ALL}."
        if is_repeated(recorded.steps):
            return f"comes from a line that was run more than once, on its own result. {RUN_ALL}."
        return ""

    def _worked_on(self, question: str, answer: Plain, steps: Steps) -> str:
        """The id whose numbers gave this answer."""
        ids = [step.run.student_id for step in steps if draws(step.statement.text)]
        earlier = self.recorded.get(question)
        if not ids and earlier and earlier.value == answer and _holds_numbers(answer):
            ids = [earlier.student_id]  # it was copied from the screen, and has not been redone
        return next(filter(self._is_another, ids), self.student_id)

    def _is_another(self, student_id: str) -> bool:
        return bool(student_id) and normal_id(student_id) != normal_id(self.student_id)


def _has_no_answer(question: str) -> Bundle:
    advice = "Its code stopped with an error. Put that right, then run this cell again."
    return panel("incorrect", f"{question} is not recorded", advice)


def _complaint(answer: Plain, form: Form) -> str:
    try:
        read(answer, form)
    except WrongForm as error:
        return "Replace the three dots in the cell above." if is_blank(answer) else str(error)
    return ""


def _holds_numbers(answer: Plain) -> bool:
    _, values = parts_of(answer) or (None, [])
    return isinstance(answer, float) or any(map(_holds_numbers, values))
