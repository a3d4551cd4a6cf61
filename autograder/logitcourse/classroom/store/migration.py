"""Results that release 1 stored, brought to today's form. Each is changed once, in the gradebook."""

from logitcourse.classroom.store.folder import ClassFolder
from logitcourse.classroom.store.gradebook import Book
from logitcourse.digests import digest

RELEASE_1 = "0.1.0"


def migrate(book: Book, folder: ClassFolder, marking: str) -> None:
    """Those that it got from today's key and notebooks get today's `marking`, so that they still stand."""
    asked = [path.read_bytes() for path in (folder.source, folder.key, folder.released)]
    by_todays_key = digest((RELEASE_1, asked))
    for student, result, _ in book.marks(book.without_a_version()):
        # It published a blank notebook's 0 as final. Today that waits for a mark or a comment.
        if result.is_blank:
            book.comment(student, next(iter(result.answers)), "No question was answered.")
        result.version = RELEASE_1
        if result.marking == by_todays_key:
            result.marking = marking
        book.record(student, result)
    book.save()
