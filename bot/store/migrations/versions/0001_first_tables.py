"""The first tables."""

from typing import Any

from alembic import op
from sqlalchemy import JSON, BigInteger, Boolean, Column, ColumnElement, Double, Integer, Text, column

revision = "0001"
down_revision = None


def _required(**types: Any) -> list[Column[Any]]:
    return [Column(name, kind, nullable=False) for name, kind in types.items()]


def _optional(**types: Any) -> list[Column[Any]]:
    return [Column(name, kind) for name, kind in types.items()]


def _key(**types: Any) -> list[Column[Any]]:
    return [Column(name, kind, primary_key=True, autoincrement=False) for name, kind in types.items()]


def _position() -> Column[Any]:
    return Column("position", BigInteger().with_variant(Integer, "sqlite"), primary_key=True)


def _index_only(condition: ColumnElement[bool], name: str, table: str, *columns: str) -> None:
    op.create_index(name, table, list(columns), sqlite_where=condition, postgresql_where=condition)


def upgrade() -> None:
    op.create_table(
        "repositories",
        *_key(id=BigInteger),
        *_required(installation_id=BigInteger, full_name=Text, default_branch=Text, url=Text),
        *_required(private=Boolean, files_version=Integer),
        *_optional(configuration=JSON),
    )

    op.create_table(
        "signals",
        _position(),
        *_required(id=Text, subject=Text, due_at=Double, handled=Boolean, lasting=Boolean, data=JSON),
    )
    op.create_index("signals_by_id", "signals", ["id"], unique=True)
    _index_only(column("handled").is_(False), "signals_waiting", "signals", "subject")
    _index_only(
        column("handled").is_(True) & column("lasting").is_(False), "signals_to_prune", "signals", "due_at"
    )

    op.create_table(
        "jobs",
        *_key(subject=Text),
        *_required(repository_id=BigInteger, priority=Integer, running=Boolean, failures=Integer),
        *_optional(
            due_at=Double, rests_until=Double, last_error=Text, installation_id=BigInteger, turn=BigInteger
        ),
    )
    _index_only(column("turn").is_(None), "jobs_by_due_at", "jobs", "running", "due_at")
    in_line = column("turn").is_not(None)
    _index_only(in_line, "jobs_in_line", "jobs", "priority", "turn", "due_at")
    _index_only(in_line, "jobs_by_installation", "jobs", "installation_id", "priority", "turn")

    op.create_table(
        "chores", *_key(name=Text), *_optional(finished_at=Double, holder=Text, held_until=Double)
    )

    op.create_table(
        "subjects",
        *_key(subject=Text),
        *_required(repository_id=BigInteger, held=Boolean, state=JSON),
        *_optional(number=BigInteger, open_head_sha=Text, gone_at=Double),
    )
    op.create_index("subjects_by_head", "subjects", ["repository_id", "open_head_sha"])
    _index_only(column("held").is_(True), "subjects_held", "subjects", "repository_id", "held")

    op.create_table(
        "checks",
        *_key(repository_id=BigInteger, sha=Text),
        *_required(subject=Text, check_run_id=BigInteger),
        *_optional(digest=Text, conclusion=Text),
    )

    op.create_table(
        "facts",
        _position(),
        *_required(repository_id=BigInteger, kind=Text, key=Text, topic=Text),
        *_required(subject=Text, rule=Text, lasting=Boolean, at=Double, data=JSON),
        *_optional(in_full=JSON),
    )
    op.create_index("facts_by_time", "facts", ["repository_id", "kind", "at"])
    op.create_index("facts_by_key", "facts", ["repository_id", "kind", "key"], unique=True)
    op.create_index("facts_by_topic", "facts", ["repository_id", "kind", "topic"])
    op.create_index("facts_by_subject", "facts", ["subject", "kind"])

    op.create_table(
        "intents",
        *_key(repository_id=BigInteger, key=Text),
        *_required(kind=Text, topic=Text, state=Text, at=Double, data=JSON),
    )
    op.create_index("intents_by_topic", "intents", ["repository_id", "kind", "topic"])
    op.create_index("intents_by_time", "intents", ["kind", "at"])

    op.create_table(
        "switches", *_key(repository_id=BigInteger, holder=Text), *_required(paused=Boolean, at=Double)
    )

    op.create_table(
        "decisions",
        _position(),
        *_required(repository_id=BigInteger, subject=Text, at=Double),
        Column("marks", Integer, nullable=False, server_default="0"),
        *_required(data=JSON),
    )
    op.create_index("decisions_by_repository", "decisions", ["repository_id", "position", "at", "marks"])
    op.create_index("decisions_by_subject", "decisions", ["subject", "position"])
