"""Whether work is late: by the time that nbgrader's exchange wrote beside it, or by a platform's word."""

import re
from datetime import UTC, datetime, timedelta, tzinfo

from dateutil import parser, tz

from logitcourse.classroom.reports.student_status import Standing
from logitcourse.classroom.store.folder import ClassFolder
from logitcourse.classroom.store.gradebook import Book
from logitcourse.classroom.store.settings import Settings
from logitcourse.classroom.store.submissions import TIMESTAMP, timestamp_text

ZONE_NAME = re.compile(r"(.*\d) +([A-Za-z]{2,6})")
FARTHEST_ZONE = timedelta(hours=14)
NO_DEADLINE = datetime.max
UNKNOWN_IN_MOODLE = "No late penalty can apply until --sheet gives Moodle's worksheet, with its statuses."


def add_lateness(
    standing: Standing,
    extended_to: datetime | None,
    exchanged: dict[str, bytes],
    folder: ClassFolder,
    book: Book,
    settings: Settings,
) -> None:
    extension = book.extension(standing.student)
    due = extended_to or (book.due and book.due + (extension or timedelta()))
    said_late = standing.receipt.late
    if sheet := settings.sheet:
        said_late |= any(map(sheet.says_late, standing.on_sheet))
        standing.flags += dict.fromkeys(doubt for each in standing.on_sheet for doubt in sheet.doubts(each))
    standing.late = said_late and not (extended_to or extension)
    is_unknown = standing.receipt.platform == "Moodle" and not (sheet and sheet.tells_lateness)
    if is_unknown and settings.late_penalty and extended_to != NO_DEADLINE:
        # With no sheet there is no upload, so no score can reach Moodle without its penalty.
        (standing.flags if sheet else standing.notes).append(UNKNOWN_IN_MOODLE)

    if text := timestamp_text(exchanged):
        try:
            standing.handed_in, error = read_time(text, _exchange_zone(folder))
        except (ValueError, OverflowError):
            standing.flags.append(f"{TIMESTAMP} does not hold a time, so lateness is unknown.")
        if standing.handed_in and due:
            overdue = standing.handed_in - due
            standing.late = overdue > error
            if abs(overdue) < error:
                standing.flags.append(
                    f"It was handed in at {text}, in a zone that is not the exchange's, so lateness is "
                    "unknown. Set c.Exchange.timezone in nbgrader_config.py as the students have it."
                )
    if extended_to == NO_DEADLINE:
        standing.notes.append("It has an extension.")
    elif extended_to:
        standing.notes.append(f"It has an extension to {extended_to:%Y-%m-%d %H:%M} UTC.")
        if said_late and not standing.handed_in:
            _check_extension(standing, extended_to, settings)
    if standing.late:
        standing.penalty = (standing.earned or 0) * settings.late_penalty / 100


def _check_extension(standing: Standing, extended_to: datetime, settings: Settings) -> None:
    """The platform calls the work late. It came before we filed it, and Moodle says roughly when."""
    filed_at, sheet = standing.receipt.filed_at, settings.sheet
    if filed_at and datetime.fromisoformat(filed_at) <= extended_to:
        return
    time = sheet.handed_in(standing.on_sheet[0]) if sheet and standing.on_sheet else None
    if time and abs(time - extended_to) > FARTHEST_ZONE:
        standing.late = time > extended_to
    else:
        (standing.flags if settings.late_penalty else standing.notes).append(
            "The download does not tell whether it came within its extension, so it has no penalty. Look up "
            "its time. If it was in time, run `extend` with no date; if not, with --cancel."
        )


def _exchange_zone(folder: ClassFolder) -> tzinfo:
    config = folder.course.config
    name = config.get("ExchangeSubmit", {}).get("timezone") or config.get("Exchange", {}).get("timezone")
    return tz.gettz(name or "UTC") or UTC


def read_time(text: str, zone: tzinfo) -> tuple[datetime, timedelta]:
    """The time in UTC, and how far out it may be. nbgrader's own reader takes PST for UTC.

    An abbreviation may stand for several zones, so it counts only if the exchange's `zone` uses it.
    """
    match = ZONE_NAME.fullmatch(text)
    named = match[2].upper() if match and match[2].upper() not in ("AM", "PM") else ""
    time = parser.parse(match[1] if match and named else text)
    if time.tzinfo is None:
        zone = UTC if named in ("UTC", "GMT") else zone
        # When the clocks go back, an hour comes twice, under two names.
        readings = [time.replace(tzinfo=zone, fold=fold) for fold in (0, 1)]
        fitting = [each for each in readings if named in ("", "GMT", (each.tzname() or "").upper())]
        if not fitting:
            return time, FARTHEST_ZONE
        time = fitting[0]
    return time.astimezone(UTC).replace(tzinfo=None), timedelta()
