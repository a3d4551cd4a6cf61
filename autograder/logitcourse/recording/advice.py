"""What a student is told about a saved answer. It knows an answer's form, and never the right value."""

from dataclasses import dataclass

from logitcourse.checking.forms import Form, complaint, query
from logitcourse.checking.plain import Plain, is_blank, show
from logitcourse.notebooks.display import panel
from logitcourse.recording.records import Record

Bundle = dict[str, object]
RUN_ALL = "Restart the kernel and run all cells"
FAULTS = {
    "failed": "Its code stopped with an error. Correct the code, or put the three dots back.",
    "another id": "It was worked out for the id {id}, and yours is now another. "
    f"{RUN_ALL}, and type again any number that you copied from the screen. "
    "If such a number is still right, add a comment such as `# checked` to its line.",
    "rests on a failure": "It uses an old value, because newer code for that value stopped with an error.",
    "edited": f"It comes from code that you have since changed. {RUN_ALL}.",
    "replaced": "It uses a name from a cell above the set-up, and that name has been given other code since. "
    f"If two cells set the name, change it in one of them. {RUN_ALL}.",
    "repeated": f"It comes from a line that was run more than once, on its own result. {RUN_ALL}.",
    "uses a later answer's cell": f"It uses a value from the cell of a later question. {RUN_ALL}.",
}
TWO_VALUES = (
    "Two cells give it different values: {:.200} and {:.200}. "
    f"Use this name only for your answer, and give the answer above its locked cell. {RUN_ALL}."
)


@dataclass
class Answer:
    """An answer as the kernel holds it now."""

    record: Record
    form: Form | None
    is_set: bool  # by some code, since the kernel started
    fault: str = ""  # one of FAULTS
    misspelt: str = ""  # what to say if it is blank, and a variable has nearly its name
    other_value: Plain = None  # what another cell gave it before

    @property
    def trouble(self) -> str:
        """What the student should mend, if anything."""
        value = self.record.answer
        if self.misspelt or not self.is_set:
            return self.misspelt or "No cell has set this name since the kernel started. Run all cells."
        if self.fault and (self.fault == "failed" or not is_blank(value)):
            return FAULTS[self.fault].format(id=self.record.student_id)
        if self.form is not None and self.other_value != value and not complaint(self.other_value, self.form):
            return TWO_VALUES.format(show(self.other_value), show(value))
        if is_blank(value):
            return "It is blank. Replace the three dots with your answer."
        return "" if self.form is None else complaint(value, self.form) or query(value, self.form)


def note_on(answer: Answer, is_news: bool) -> Bundle:
    name, value, trouble = answer.record.question, answer.record.answer, answer.trouble
    if answer.fault == "failed" or not answer.is_set:
        return panel("incorrect", f"{name} is not saved", trouble)
    if is_blank(value):
        return panel("unattempted", f"{name} has no answer yet", trouble)
    if trouble:
        return panel("incorrect", f"{name} is saved, but needs a look", f"{show(value):.2000}\n{trouble}")
    if not is_news:
        return panel("note", f"{name} is saved", "There is nothing to do in this cell.")
    caveat = "This does not tell you whether the answer is right."
    return panel("note", f"{name} is saved", f"{show(value):.2000}\n{caveat}")


def note_on_all(answers: list[Answer], written: list[str] | None, student_id: str) -> Bundle:
    """Green only if nothing is left to check. The kernel cannot see a written answer."""
    troubled: dict[str, list[str]] = {}
    values = [f"These answers are saved for student {student_id}, and will be graded:"]
    for answer in sorted(answers, key=lambda each: is_blank(each.record.answer)):  # blanks are no surprise
        name, value = answer.record.question, answer.record.answer
        if trouble := answer.trouble:
            troubled.setdefault(trouble, []).append(name)
        else:
            values.append(f"`{name}` = {show(value):.300}")
    listed = "\n".join(values) if values[1:] else ""
    if count := sum(map(len, troubled.values())):
        lines = [f"`{'`, `'.join(names)}`: {trouble}" for trouble, names in troubled.items()]
        lines += [
            f"You may hand in with blank answers. When you have finished: {RUN_ALL}, then save.",
            listed,
        ]
        title = f"Not ready to hand in: {count} of {len(answers)} answers need a look"
        return panel("incorrect", title, "\n\n".join(lines).rstrip())
    advice = (
        "Save the notebook with its outputs, and hand in that file. This cell cannot see an edit that you "
        f"have not run. If you are not sure: {RUN_ALL}.\n\n{listed}"
    )
    if written:
        advice = f"This cell cannot see them, so read them yourself: {', '.join(written)}.\n{advice}"
        return panel("note", "The computed answers are ready. Now check the written ones", advice)
    if written is None:
        return panel("note", "Ready to hand in, if you have done any written answers", advice)
    return panel("correct", "Ready to hand in", advice)
