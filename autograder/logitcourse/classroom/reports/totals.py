"""The term so far: a row for each student and a column for each assignment, from the gradebook."""

from collections import defaultdict
from contextlib import nullcontext

from logitcourse.classroom import ClassroomError
from logitcourse.classroom.people import Person, rows_of_people
from logitcourse.classroom.platforms import PLATFORMS
from logitcourse.classroom.reports.edits import rewrite
from logitcourse.classroom.reports.standing import Standing
from logitcourse.classroom.reports.standings import Standings
from logitcourse.classroom.roster.class_list import login
from logitcourse.classroom.store.folder import ClassFolder
from logitcourse.classroom.store.gradebook import open_book
from logitcourse.classroom.store.settings import Settings
from logitcourse.classroom.tables import id_key, number, spreadsheet

Places = dict[str, object]  # a person's place on each list that has only one for them


class Row:
    def __init__(self, person: Person) -> None:
        self.person, self.places = person, Places()
        self.works = defaultdict[str, list[Standing]](list)
        self.known_as: dict[str, Person] = {}  # by assignment, where a list or a download gives a name

    def cells(self, assignments: list[str], rivals: list[str]) -> list[str]:
        """A score that is missing, unfinished or in doubt is empty, and so is a total that it is part of."""
        who = [self.person.own_id or str(self.person), self.person.name]
        if rivals:
            both = " and for ".join(f"{self.known_as[name].name} in {name}" for name in rivals)
            note = f"This id stands for {both}. Give --roster, or use `settle --as`."
            return [*who, *[""] * len(assignments), "", note]
        scores, notes = dict[str, float | None](), []
        for name in assignments:
            ready = [each for each in self.works[name] if not each.flags]
            if len(ready) == 1 and not ready[0].to_mark:
                scores[name] = ready[0].score
            else:
                waiting = "attention" if self.works[name] else "no work"
                notes.append(f"{name}: {'to mark' if len(ready) == 1 else waiting}.")
        total = None if notes else sum(filter(None, scores.values()))
        return [*who, *map(number, [*map(scores.get, assignments), total]), " ".join(notes)]


class Term:
    def __init__(self) -> None:
        self.rows: list[Row] = []
        self._known: dict[tuple[str, object], Row] = {}
        self._seen_in = defaultdict[object, set[str]](set)  # the assignments in which a name stands

    def add(self, standings: Standings) -> None:
        name = standings.folder.name
        for person in standings.settings.class_list.people:
            if person.own_id:
                self._note_name(self._row_of(person, {name: person.on_sheet}, ""), name, person)
        for each in standings.works + [each for each in standings.absent if not each.flags]:
            is_doubted = any(flag.command == "settle --as" for flag in each.raised)
            is_overruled = each.identity.people and not rows_of_people(each.identity.people)  # by `--as`
            typed = "" if is_doubted or is_overruled else each.result.typed_id
            for person in each.identity.people:
                self._row_of(person, {name: person.on_sheet}, typed).works[name].append(each)
            if not each.identity.people:  # only the work itself says who it is from
                sender = each.receipt.sender(each.student)
                is_hidden = sender.name in PLATFORMS[sender.platform].hidden_names
                numbers = {} if is_hidden else {sender.platform: id_key(sender.platform_id)}
                person = Person(each.name or sender.name, {}, numbers, own_id=typed or each.student)
                row = self._row_of(person, {name: each.student}, typed)
                row.works[name].append(each)
                if not is_hidden:
                    self._note_name(row, name, person)

    def _note_name(self, row: Row, assignment: str, person: Person) -> None:
        if person.name:
            row.known_as[assignment] = person
            for key in _signs(person):
                self._seen_in[key].add(assignment)

    def rivals(self, row: Row) -> list[str]:
        """Two assignments in which this row has different names, and that only a typed id joins."""
        unlisted = {name: person for name, person in row.known_as.items() if not rows_of_people([person])}
        for first, one in row.known_as.items():
            signs = _signs(one)
            differing = [name for name, other in unlisted.items() if signs.isdisjoint(_signs(other))]
            for second in differing:
                if self._is_a_person(one) and self._is_an_id(one) == self._is_an_id(unlisted[second]):
                    return [first, second]
        return []

    def _is_a_person(self, person: Person) -> bool:
        """A plain file may be called anything, so its name counts only if it is used again."""
        is_used_again = any(len(self._seen_in[key]) > 1 for key in _signs(person))
        return bool(is_used_again or rows_of_people([person]) or any(person.platform_ids.values()))

    def _is_an_id(self, person: Person) -> bool:
        """A folder may be named by an id, which cannot be compared with a name."""
        return (" id", id_key(person.name)) in self._known

    def _row_of(self, person: Person, places: Places, typed: str) -> Row:
        """People are joined by an id, and never by name alone."""
        places |= _lasting_ids(person)
        places[" roster"] = person.on_roster  # no assignment's name starts with a space
        places = {name: place for name, place in places.items() if place is not None}
        ids = [key for each in [*person.ids.values(), typed] for key in (id_key(each), login(each)) if key]
        keys = [*places.items(), *((" id", each) for each in ids)]
        rows = (self._known[key] for key in keys if key in self._known)
        row = next((each for each in rows if each.places | places == places | each.places), None)
        if row is None:
            self.rows.append(row := Row(person))
        row.places |= places
        for key in keys:
            self._known.setdefault(key, row)
        return row


def _lasting_ids(person: Person) -> Places:
    return {name: key for name, key in person.platform_ids.items() if PLATFORMS[name].has_lasting_ids}


def _signs(person: Person) -> set[object]:
    """Someone who changes their name keeps their number."""
    return {*person.name_keys, *_lasting_ids(person).items()}


def write_totals(present: Standings) -> list[str]:
    """Gives any remarks. Trouble with another assignment's files does not stop this one's grades."""
    folder, term = present.folder, Term()
    folders = [ClassFolder(folder.course, key.stem) for key in sorted(folder.key.parent.glob("*.py"))]
    graded = {each.name: each for each in folders if each.is_released and each.graded_students()}
    if folder.totals.stem in map(str.casefold, graded):
        return ["There are no totals, since an assignment has that name."]
    try:
        for name, each in graded.items():
            with open_book(each) if name != folder.name else nullcontext() as book:
                term.add(Standings(book, Settings(each)) if book else present)
    except ClassroomError as error:
        return [*rewrite(folder.totals, None), f"There are no totals: {error}"]
    rows = [row.cells(list(graded), term.rivals(row)) for row in term.rows]
    return rewrite(folder.totals, spreadsheet([["student", "name", *graded, "total", "note"], *rows]))
