"""Helpers that the store's modules share."""

from functools import cache
from typing import Any, TypeVar, cast

from pydantic import TypeAdapter
from sqlalchemy import Connection, Table
from sqlalchemy.dialects import sqlite

Value = TypeVar("Value")


def insert_new(connection: Connection, table: Table, **row: Any) -> bool:
    """Insert unless a unique key is taken, and say whether it was free."""
    return connection.execute(_insert_new(connection.dialect.name, table), row).rowcount == 1


def upsert(connection: Connection, table: Table, row: dict[str, Any], **when_new: Any) -> None:
    """Insert, or update the row with the same primary key."""
    connection.execute(_upsert(connection.dialect.name, table, tuple(row)), when_new | row)


def insert_for(dialect: str, table: Table) -> sqlite.Insert:
    """An INSERT that can take ON CONFLICT, which both dialects offer through the same methods."""
    if dialect == "sqlite":
        return sqlite.insert(table)
    from sqlalchemy.dialects import postgresql

    return cast(sqlite.Insert, postgresql.insert(table))


def to_json(value: object) -> Any:
    kind: type = type(value)
    return _adapter(kind).dump_python(value, mode="json")


def from_json(kind: type[Value], data: Any) -> Value:
    value: Value = _adapter(kind).validate_python(data)  # type: ignore[arg-type]
    return value


@cache
def _adapter(kind: type) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


# Building a statement costs more than running it, and these run for every webhook.
@cache
def _insert_new(dialect: str, table: Table) -> sqlite.Insert:
    return insert_for(dialect, table).on_conflict_do_nothing()


@cache
def _upsert(dialect: str, table: Table, columns: tuple[str, ...]) -> sqlite.Insert:
    statement = insert_for(dialect, table)
    changes = {name: statement.excluded[name] for name in columns if not table.c[name].primary_key}
    return statement.on_conflict_do_update(index_elements=list(table.primary_key), set_=changes)
