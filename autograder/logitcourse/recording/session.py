"""One sitting at an assignment: the id in force, and each answer saved as the student gives it."""

from collections.abc import Callable
from dataclasses import replace

from logitcourse.checking.forms import Form
from logitcourse.checking.plain import Plain, is_blank, to_plain
from logitcourse.notebooks.cells import ANY_ID_LINE, ID_NAME, draws, is_practice, question_tested_by
from logitcourse.notebooks.display import advice_on_a_name, panel
from logitcourse.randomising.draw import normal_id
from logitcourse.recording.advice import RUN_ALL, Answer, Bundle, note_on, note_on_all
from logitcourse.recording.history import History, Steps, is_repeated
from logitcourse.recording.records import Record
from logitcourse.recording.statements import split
from logitcourse.recording.typed_id import id_in
from logitcourse.recording.typed_numbers import TypedNumbers

HOW_TO_TYPE_THE_ID = (
    'Type it between the quotes in the cell of STUDENT_ID, as in STUDENT_ID = "ab1234". '
    "Then run that cell and those below it."
)


class Session:
    def __init__(self, display: Callable[[Bundle], object]) -> None:
        self.display = display
        self.forms: dict[str, Form | None] = {}  # of the computed questions; None where it is not known
        self.written: list[str] | None = None  # the other questions, if the notebook has said which
        self.history = History(self.forms)
        self.typed = TypedNumbers()
        self.assignment = self.student_id = ""
        self.drawn_for = ""  # it lags behind the id until the set-up is run again
        self.to_test: dict[str, bool] = {}  # in this cell, each with whether its value is yet to be shown
        self.to_report: list[str] | None = None
        self._given: dict[str, tuple[Plain, Steps]] = {}  # at its test cell, or else by the first cell

    def end_cell(self, variables: dict[str, object], error: BaseException | None = None) -> None:
        """Save each answer that the cell has given, changed or tested. The last cell saves them all."""
        if ANY_ID_LINE.search(self.history.source):
            self._retype(variables)
        self.history.end(error, self.drawn_for)
        changed = dict.fromkeys(filter(self.history.has_just_set, self.forms), True)
        tested, self.to_test = self.to_test, {}
        for name, is_news in (tested | changed).items():
            value = to_plain(variables.get(name))
            # With no cell ids, a corrected cell cannot be told from a second one.
            if name in tested or (self.history.has_cell_ids and self._other_value(name) is None):
                self._given[name] = value, self.history.steps(name)
            answer = self._answer(name, value)
            self._show(note_on(answer, is_news), [answer])
        if self.to_report is not None:
            answers = [self._answer(name, to_plain(variables.get(name))) for name in self.to_report]
            self._show(note_on_all(answers, self.written, self.student_id), answers)
            self.to_report = None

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
            if self._is_another(self.drawn_for) and not is_practice(self.assignment):
                self._announce_change()

    def draw(self, assignment: str, student_id: str) -> None:
        self.student_id = student_id
        if self.assignment not in ("", assignment):
            advice = f"Their numbers and names will mix. Give each its own kernel. {RUN_ALL}."
            self.display(panel("incorrect", "This kernel has run another assignment too", advice))
        elif is_practice(assignment):
            advice = "For other numbers, change it, and run all cells again."
            self.display(panel("note", f"These numbers follow from the word “{student_id}”", advice))
        elif self._is_another(self.drawn_for):
            self._announce_change()
        else:
            advice = "Check that this is your id. If you change it, all your numbers change."
            self.display(panel("note", f"These are the numbers of student {student_id}", advice))
        self.assignment, self.drawn_for = assignment, student_id

    def _announce_change(self) -> None:
        title = f"Your id has changed from {self.drawn_for} to {self.student_id}, and so have your numbers"
        advice = f"What you see below is out of date. {RUN_ALL}, and redo any number that you copied by hand."
        self.display(panel("incorrect", title, advice))

    def test(self, name: str, form: Form | None = None) -> None:
        self.to_test[name] = form is not None or name not in self.forms
        self.forms[name] = self.forms.get(name) if form is None else form

    def explain(self, error: BaseException) -> bool:
        """Deal with an error that comes from the id or from a cell not yet run. False for any other."""
        source, name = self.history.source, getattr(error, "name", None) or ""
        if name == ID_NAME or (ANY_ID_LINE.search(source) and len(split(source)) == 1):
            if not id_in(source):  # or else the end of the cell says how it was read
                self.display(panel("incorrect", "Your student id has not been set", HOW_TO_TYPE_THE_ID))
        elif not (isinstance(error, NameError) and name):
            return False
        elif question_tested_by(source) == name:
            self.test(name)
        elif not self.drawn_for:
            advice = "Check that your id is in its cell, and run all cells. What you have typed is not lost."
            self.display(panel("incorrect", "The set-up has not run since the kernel started", advice))
        else:
            return False
        return True

    def _show(self, note: Bundle, answers: list[Answer]) -> None:
        """Some editors keep only one of the two forms. In the one that is shown, records are out of sight."""
        words = " ".join(answer.record.packed() for answer in answers if answer.is_set)
        html = f'{note["text/html"]}<i data-record="{words}"></i>'
        self.display({"text/plain": f"{note['text/plain']}\n{words}".rstrip(), "text/html": html})

    def _answer(self, name: str, value: Plain) -> Answer:
        steps = self.history.steps(name)
        record = self._record_of(name, value, steps)
        answer = Answer(record, self.forms.get(name), is_set=bool(steps) or value is not None)
        answer.other_value = self._other_value(name)
        faults = {
            "failed": any(not step.run.is_finished for step in steps[-1:]),
            "another id": self._is_another(record.student_id),
            "rests on a failure": not all(step.run.is_finished for step in steps),
            "edited": self.history.has_edited(steps),
            "replaced": self.history.has_replaced(steps),
            "repeated": is_repeated(steps),
            "uses a later answer's cell": self._uses_a_later_cell(name, steps),
        }
        answer.fault = next((fault for fault, is_there in faults.items() if is_there), "")
        if is_blank(value) and not answer.fault:
            answer.misspelt = advice_on_a_name(name, self.history.lineage.origins.keys() - self.forms.keys())
        return answer

    def _record_of(self, name: str, value: Plain, steps: Steps) -> Record:
        drawing = [step for step in steps if draws(step.statement.text)]
        ids = [step.run.student_id for step in drawing]
        if not any(map(self._is_another, ids)):
            ids = [self.typed.first_id(value, steps, self.drawn_for)]
        record = Record(
            name,
            value,
            assignment=" and ".join(sorted(set(draws("\n".join(step.statement.text for step in drawing))))),
            student_id=next(filter(self._is_another, ids), self.student_id),
            lineage=steps[-1].digest if steps else "",
            used=sorted({step.statement.key for step in steps}),
            effects=self.history.lineage.effects,
        )
        cause = next((step for step in steps if not step.run.is_finished), None)
        if cause and cause.run.error and not steps[-1].run.is_finished:
            return replace(record, error=cause.run.error, error_in=cause.statement.key)
        return replace(record, lineage="") if cause else record

    def _other_value(self, name: str) -> Plain:
        """What another cell gave this answer, if that cell still holds the code."""
        value, steps = self._given.get(name, (None, []))
        cells = {step.run.cell for step in [*steps[-1:], *self.history.steps(name)[-1:]]}
        return value if len(cells) > 1 and not self.history.has_edited(steps) else None

    def _uses_a_later_cell(self, name: str, steps: Steps) -> bool:
        """As when a student goes back, and a name such as `p` has been used again since."""
        names, origins = list(self.forms), self.history.lineage.origins
        later = names[names.index(name) + 1 :] if name in names else []
        used = {step.run.cell for step in steps} - {step.run.cell for step in steps[-1:]}
        return any(origins[each].run.cell in used for each in later if each in origins)

    def _is_another(self, student_id: str) -> bool:
        return bool(student_id) and normal_id(student_id) != normal_id(self.student_id)
