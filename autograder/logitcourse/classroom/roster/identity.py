"""Whose work a submission is. `identify` decides that, and nothing else does.

There are two witnesses: the download, which gives a platform's id or only a name, and the id typed in the
notebook. Each is looked up in the class list on its own, and then the two readings are compared.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from logitcourse.classroom.intake.platforms import Sender
from logitcourse.classroom.roster.class_list import ClassList
from logitcourse.classroom.roster.people import Person
from logitcourse.classroom.roster.tables import id_key, squash, words

MOST_NAMED = 5  # people in one note
GROUP_ADVICE = (
    "For group work to reach every member, give the roster a “group” column, with the names that the "
    "download uses. Otherwise enter the others' scores by hand."
)


@dataclass
class Identity:
    people: list[Person] = field(default_factory=list)  # one, or the members of a group
    certain: bool = False  # only then may the score go into the upload
    doubts: list[str] = field(default_factory=list)
    others: list[Person] = field(default_factory=list)  # whom the evidence also points to

    @property
    def may_be_a_group(self) -> bool:
        return any(GROUP_ADVICE in doubt for doubt in self.doubts)


@dataclass
class Reading:
    """Whom the download points to."""

    people: list[Person]
    by_id: bool = False
    is_group: bool = False
    only_a_hint: bool = False  # enough to contradict the typed id, but not to stand alone


def identify(sender: Sender, typed_id: str, class_list: ClassList) -> Identity:
    """Ids outrank names, and ids of different systems never match. A conflict is never settled."""
    typed, several = _typed(typed_id, class_list)
    identity = Identity()
    if class_list.people:
        identity = _compare(sender, _download(sender, class_list), typed_id, typed, class_list)
        identity.doubts += _missing_rows(identity, class_list)
    identity.others = [*identity.others, *typed]

    if several and len(identity.people) < 2:
        identity.doubts.append(f"STUDENT_ID holds several ids, {typed_id}. {GROUP_ADVICE}")
    elif len(identity.people) == 1 and _looks_like_a_group(sender, identity.people[0]):
        identity.doubts.append(
            f"It came under the name “{sender.name}”, and seems to be from {identity.people[0]}. "
            + GROUP_ADVICE
        )
    return identity


def _typed(typed_id: str, class_list: ClassList) -> tuple[list[Person], bool]:
    """Whose id was typed, and whether it is really several ids."""
    if owners := class_list.with_id(typed_id):
        return owners, False
    pieces = [piece for piece in re.findall(r"[\w@.-]+", typed_id) if piece != "and"]
    owners = list(dict.fromkeys(person for piece in pieces for person in class_list.with_id(piece)))
    several = len(owners) > 1 or (len(pieces) > 1 and bool(re.search(r"[,;&]|\band\b", typed_id)))
    return owners if several else [], several


def _download(sender: Sender, class_list: ClassList) -> Reading:
    if sender.is_anonymous:
        return Reading([])
    named, members = class_list.with_name(sender.name), class_list.in_group(sender.name)
    if not sender.platform:
        if owners := class_list.with_id(sender.name):
            return Reading(owners, by_id=True)
        if members and not named:
            return Reading(members, is_group=True)
        if mentioned := named or class_list.mentioned_in(sender.name):
            return Reading(mentioned)
        return Reading(class_list.with_part_of_name(sender.name), only_a_hint=True)

    owners = class_list.with_platform_id(sender.platform, sender.platform_id)
    # Canvas files a group's work under one member's id. Moodle's number is then the group's own.
    if sender.platform == "Canvas" and owners:
        is_group = owners[0] in members and owners[0] not in named
        return Reading(members if is_group else owners, by_id=True, is_group=is_group)
    if members and not any(person in owners or not owners for person in named):
        return Reading(members, by_id=True, is_group=True)
    if owners:
        fits = _name_fits(sender, owners[0]) and (owners[0] in named or not named)
        return Reading(owners, by_id=True, only_a_hint=not fits)
    # Whoever has another id on this platform is not the sender, whatever their name.
    return Reading([person for person in named if sender.platform not in person.platform_ids])


def _compare(
    sender: Sender, reading: Reading, typed_id: str, typed: list[Person], class_list: ClassList
) -> Identity:
    came = f"It came as “{sender.label}”"
    named = reading.people
    if not named:
        return _by_typed_id_alone(sender, typed_id, typed, class_list)

    agreed = [person for person in named if person in typed]
    if reading.by_id:  # the two lists could not be matched up, as with namesakes, but this student can
        agreed += [p.joined(row) for row in named for p in typed if class_list.may_be_one(p, row)]
    if len(agreed) == 1 and not reading.is_group:
        return Identity(agreed, certain=True)

    outsiders = [person for person in typed if not any(_same_row(person, each) for each in agreed)]
    if outsiders and not agreed:
        conflict = (
            f"{came}, which points to {_either(named)}, but the id in the notebook, “{typed_id}”, "
            f"is that of {_either(outsiders)}."
        )
        stands = reading.is_group or (len(named) == 1 and not reading.only_a_hint)
        return Identity(named if stands else [], doubts=[conflict], others=named)
    if reading.only_a_hint or (len(named) > 1 and not reading.is_group):
        doubt = f"{came}, which may be {_either(named)}, and the notebook's id does not settle it."
        advice = [GROUP_ADVICE] if sender.platform else []
        return Identity(doubts=[doubt, *advice], others=named)

    identity = Identity(named, certain=True)
    if outsiders:
        identity.doubts.append(f"The notebook also has the id of {_either(outsiders)}, outside this group.")
    own = {id_key(each) for person in named for each in (person.own_id, *person.platform_ids.values())}
    if typed_id and not typed and id_key(typed_id) not in own:
        # The id is nobody's. If only a name points to this person, it may be a namesake's work.
        listed = [person for person in named if person.on_roster is not None and person.ids]
        numbered = [p for p in named if any("@" not in each for each in p.ids.values())]
        if listed or (numbered and not reading.by_id):
            identity.certain = reading.by_id
            where, ids = "roster" if listed else "sheet", ", ".join(p.own_id for p in listed or numbered)
            identity.doubts.append(f"The notebook has the id “{typed_id}”, but the {where} has “{ids}”.")
    return identity


def _by_typed_id_alone(sender: Sender, typed_id: str, typed: list[Person], class_list: ClassList) -> Identity:
    """A file's name may say nothing of who sent it. Then the id inside is all there is to go on."""
    lists = {"the roster": class_list.has_roster, "the grade sheet": class_list.has_sheet}
    where = " or ".join(name for name, is_given in lists.items() if is_given)
    nobody = f"It came as “{sender.label}”, which is nobody on {where}"
    if len(typed) != 1:
        return Identity(doubts=[f"{nobody}."])
    if sender.platform:
        is_another_id = sender.platform in typed[0].platform_ids and not sender.is_anonymous
    else:  # as s17 is beside s12
        is_another_id = re.sub(r"\d", "0", id_key(sender.name)) == re.sub(r"\d", "0", id_key(typed_id))
    if is_another_id:
        return Identity(doubts=[f"{nobody}, but the id in the notebook is that of {typed[0]}."])
    return Identity(typed, certain=True)


def _missing_rows(identity: Identity, class_list: ClassList) -> list[str]:
    off_roster = [person for person in identity.people if person.on_roster is None]
    off_sheet = [person for person in identity.people if person.on_sheet is None]
    doubts = []
    if class_list.has_roster and off_roster and len(identity.people) == 1:
        doubts.append(f"No one person on the roster is {_either(off_roster)}.")
    if class_list.has_sheet and off_sheet:
        doubts.append(f"No one row of the grade sheet is that of {_either(off_sheet)}.")
    return doubts


def _name_fits(sender: Sender, person: Person) -> bool:
    """Whether a platform could have written this for the person. Canvas runs the words together."""
    if sender.platform == "Canvas":
        return any(word in squash(sender.name) for word in person.name_words) or not person.name_words
    called = person.name_words | set(words(person.identifier))
    return squash(sender.name) in person.name_keys or not called.isdisjoint(words(sender.name))


def _looks_like_a_group(sender: Sender, person: Person) -> bool:
    hidden = sender.is_anonymous or squash(sender.name) in ("", "participant")
    return bool(sender.platform and person.name) and not hidden and not _name_fits(sender, person)


def _same_row(one: Person, other: Person) -> bool:
    return not one.rows.isdisjoint(other.rows)


def _either(people: Sequence[Person]) -> str:
    more = [f"{len(people) - MOST_NAMED} more"] if len(people) > MOST_NAMED else []
    return " or ".join([*map(str, people[:MOST_NAMED]), *more])
