"""Each student's page, named so that Canvas, Moodle or nbgrader's exchange takes it back to them."""

import re
import secrets
import zipfile
from collections import Counter

from logitcourse.classroom.intake.platforms import ANONYMOUS
from logitcourse.classroom.reports.student_status import Standing
from logitcourse.classroom.roster.sheets import Sheet
from logitcourse.classroom.roster.tables import squash
from logitcourse.classroom.store.folder import ClassFolder
from logitcourse.classroom.store.submissions import SECRET, TIMESTAMP, exchange_files
from logitcourse.writing import replacing, write

NOBODYS = b"not from the exchange "


def write_page(folder: ClassFolder, student: str, page: str, exchanged: dict[str, bytes]) -> None:
    """Release Feedback needs a time and a secret beside each page, and stops the whole class without."""
    secret = exchanged.get(SECRET, b"").strip() and exchanged[SECRET]
    home, names = folder.feedback(student), {folder.name}
    if secret and secret.isascii():
        # A student fetches a page by the name that their notebook had, perhaps before it was repaired.
        names |= {path.stem for path in folder.submitted(student).glob("*.ipynb")}
        names |= {path.stem for path in folder.earlier(student).glob("*/*.ipynb")}
    else:  # one that nobody holds, so that nobody can fetch this page
        secret = exchange_files(home).get(SECRET, b"")
        secret = secret if secret.startswith(NOBODYS) else NOBODYS + secrets.token_hex(32).encode()
    for name in names | {path.stem for path in home.glob("*.html")}:
        write(home / f"{name}.html", page)
    write(home / SECRET, secret)
    write(home / TIMESTAMP, exchanged.get(TIMESTAMP, b"").decode("ascii", "ignore"))


def write_zip(folder: ClassFolder, standings: list[Standing], sheet: Sheet | None) -> list[str]:
    """Says what is in the zip, and whose page is not."""
    graded = [each for each in standings if each.marks]
    # In group work Moodle reads every number as a group's, so a participant's would go astray.
    by_person = bool(sheet and sheet.platform == "Moodle" and not any(each.group for each in sheet.people))
    by_person &= not any(each.identity.may_be_a_group or each.identity.people[1:] for each in graded)
    addresses = {each.student: _address(each, by_person) for each in graded}
    claims = Counter(number for number, _ in addresses.values())
    names = {student: name for student, (number, name) in addresses.items() if name and claims[number] == 1}

    if names:
        with replacing(folder.feedback_zip) as partial, zipfile.ZipFile(partial, "w") as archive:
            for student, name in names.items():
                entry = zipfile.ZipInfo(name)  # with no date, so that the same pages make the same zip
                entry.external_attr = 0o644 << 16
                archive.writestr(entry, folder.page(student).read_bytes(), zipfile.ZIP_DEFLATED)
    else:
        folder.feedback_zip.unlink(missing_ok=True)

    lines = [f"To return: {folder.feedback_zip} ({len(names)} pages)"] if names else []
    if unfinished := sum(bool(each.to_mark) for each in graded if each.student in names):
        lines.append(f"  Answers are still to be marked on {unfinished} of them.")
    left = [each.student for each in graded if each.student not in names]
    if left and (sheet or any(each.receipt.platform for each in graded)):
        lines.append(f"  Send these their pages yourself: {', '.join(left)}.")
    if any(each.receipt.platform == "Canvas" and not each.receipt.originals for each in graded):
        lines.append("  Give `grade` Canvas's zip again, for the numbers of its files.")
    return lines


def _address(standing: Standing, by_person: bool) -> tuple[tuple[str, str], str]:
    """Whom the platform would give the page to, and its name in the zip, if it can have one.

    Work goes back under the number that it came with, which is the platform's own word for who sent it.
    """
    receipt = standing.receipt
    platform, number, name = receipt.platform, receipt.platform_id, receipt.name
    if not platform and by_person and len(standing.on_sheet) == 1:
        (person,) = standing.on_sheet
        platform, number, name = "Moodle", person.platform_ids["Moodle"], person.name
    attachment = next(filter(None, receipt.originals.values()), "")
    # Both split a name at its underscores, and Canvas takes the first number in it for the user's.
    if platform == "Moodle" and number:
        name = re.sub(r"[\W_]+", " ", name).strip() or "Participant"
        return (platform, number), f"{name}_{number}_assignsubmission_file/feedback.html"
    if platform == "Canvas" and attachment:
        name = ANONYMOUS if name == ANONYMOUS else re.sub(r"^(\d*|anon)$", r"student\1", squash(name))
        return (platform, number), f"{name}_{number}_{attachment}_feedback.html"
    return (platform, number), ""
