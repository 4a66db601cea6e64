"""Insert many rows with one statement, for the writes that webhooks wait for."""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any

from sqlalchemy import Connection, Dialect, Insert

# Each number of rows is another statement for SQLite to prepare and keep.
_ROWS_AT_ONCE = 32

_Converters = Mapping[str, Callable[[Any], Any] | None]


def insert_all(connection: Connection, statement: Insert, rows: Sequence[Mapping[str, Any]]) -> int:
    """Return how many rows it added or changed. Build the statement once, with no values of its own.

    With `executemany`, sqlite3 hands the interpreter to other threads for each row, and waits to get it back.
    """
    if not rows:
        return 0
    if connection.dialect.name != "sqlite":
        return connection.execute(statement, rows).rowcount
    start, one_row, end, converters = _compiled(connection.dialect, statement, tuple(rows[0]))
    changed = 0
    for first in range(0, len(rows), _ROWS_AT_ONCE):
        some = rows[first : first + _ROWS_AT_ONCE]
        values = [
            convert(row[name]) if convert else row[name]
            for row in some
            for name, convert in converters.items()
        ]
        sql = start + ", ".join([one_row] * len(some)) + end
        changed += connection.exec_driver_sql(sql, tuple(values)).rowcount
    return changed


@lru_cache(16)
def _compiled(
    dialect: Dialect, statement: Insert, names: tuple[str, ...]
) -> tuple[str, str, str, _Converters]:
    compiled = statement.compile(dialect=dialect, column_keys=list(names))
    converters = {
        name: statement.table.c[name].type.dialect_impl(dialect).bind_processor(dialect)
        for name in compiled.positiontup or ()
    }
    return *str(compiled).partition(f"({', '.join('?' * len(names))})"), converters
