"""The gradebook's tables, a row as a dict.

nbgrader's `Gradebook` takes several queries and a write to the disk for each score, and is slow to import.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any
from uuid import uuid4

from sqlalchemy import JSON, Column, Connection, Interval, MetaData, String, Table, inspect
from sqlalchemy.exc import DBAPIError

from logitcourse.classroom import ClassroomError
from logitcourse.classroom.store.folder import ClassFolder

# A table of our own beside nbgrader's, so that a result and its scores change in one transaction.
OURS = "logitcourse_result"
Row = dict[str, Any]


@contextmanager
def gradebook_errors(folder: ClassFolder) -> Iterator[None]:
    try:
        yield
    except DBAPIError as error:
        cause = str(error.orig)
        advice = "Close the program that is writing to it" if "locked" in cause else "Put that right"
        raise ClassroomError(
            f"A gradebook for {folder.root} cannot be used: {cause}. "
            f"Nothing is lost. {advice}, then run the same command again."
        ) from error


class Database:
    def __init__(self, connection: Connection) -> None:
        self._connection, self._schema = connection, MetaData()
        self._new = defaultdict[str, list[Row]](list)
        self._changed: list[tuple[Table, str, Row]] = []
        if not inspect(connection).has_table("submitted_assignment"):
            raise ClassroomError("The class folder's gradebook is missing. Release the assignment again.")
        Table("submitted_assignment", self._schema, Column("extension", Interval), autoload_with=connection)
        self._schema.reflect(connection, only=["grade", "comment", "grade_cells"])
        # `earlier_marks` holds the marks that this copy of the gradebook knows, and what it was set to show.
        columns = Column("result", JSON, nullable=False), Column("earlier_marks", JSON, nullable=False)
        key = Column("submission_id", String(32), primary_key=True)
        Table(OURS, self._schema, key, *columns).create(connection, checkfirst=True)

    def rows(self, name: str, /, **among: Iterable[str]) -> list[Row]:
        table = self._schema.tables[name]
        wanted = [table.c[column].in_(list(values)) for column, values in among.items()]
        return [dict(row) for row in self._connection.execute(table.select().where(*wanted)).mappings()]

    def put(self, name: str, row: Row, /, **values: object) -> None:
        """Give a row these values, at the next commit. One that has no key yet is inserted."""
        table = self._schema.tables[name]
        key = table.primary_key.columns[0].name
        changes = {column: value for column, value in values.items() if row.get(column, ...) != value}
        if key not in row:
            row[key] = uuid4().hex
            self._new[name].append(row)
        elif changes:
            self._changed.append((table, row[key], changes))
        row |= changes

    def commit(self) -> None:
        for table in self._schema.sorted_tables:
            if rows := self._new.pop(table.name, None):
                self._connection.execute(table.insert(), rows)
        changed, self._changed = self._changed, []
        for table, key, changes in changed:
            self._connection.execute(table.update().where(table.primary_key.columns[0] == key), changes)
        self._connection.commit()
