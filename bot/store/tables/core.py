"""The tables that the engine works with."""

from datetime import UTC, datetime

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Dialect,
    Double,
    Index,
    Integer,
    MetaData,
    Table,
    Text,
    TypeDecorator,
)


class Instant(TypeDecorator[datetime]):
    """Seconds since the epoch: one meaning in every database, whatever its time zone."""

    impl = Double
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> float | None:
        return None if value is None else value.timestamp()

    def process_result_value(self, value: float | None, dialect: Dialect) -> datetime | None:
        return None if value is None else datetime.fromtimestamp(value, UTC)


# SQLite counts up only a key of exactly the type INTEGER.
Serial = BigInteger().with_variant(Integer, "sqlite")

metadata = MetaData()

repositories = Table(
    "repositories",
    metadata,
    Column("id", BigInteger, primary_key=True, autoincrement=False),
    Column("installation_id", BigInteger, nullable=False),
    Column("full_name", Text, nullable=False),
    Column("default_branch", Text, nullable=False),
    Column("url", Text, nullable=False),
    Column("private", Boolean, nullable=False),
    Column("files_version", Integer, nullable=False),
    Column("configuration", JSON),
)

signals = Table(
    "signals",
    metadata,
    Column("position", Serial, primary_key=True),
    Column("id", Text, nullable=False),
    Column("subject", Text, nullable=False),
    Column("due_at", Instant, nullable=False),
    Column("handled", Boolean, nullable=False),
    Column("data", JSON, nullable=False),
    Index("signals_by_id", "id", unique=True),
    Index("signals_waiting", "handled", "subject"),
)

jobs = Table(
    "jobs",
    metadata,
    Column("subject", Text, primary_key=True),
    Column("priority", Integer, nullable=False),
    Column("due_at", Instant),
    Column("rests_until", Instant),
    Column("running", Boolean, nullable=False),
    Column("failures", Integer, nullable=False),
    Column("last_error", Text),
    Index("jobs_by_due_at", "due_at"),
)

subjects = Table(
    "subjects",
    metadata,
    Column("subject", Text, primary_key=True),
    Column("repository_id", BigInteger, nullable=False),
    Column("number", BigInteger),
    Column("open_head_sha", Text),
    Column("held", Boolean, nullable=False),
    Column("gone_at", Instant),
    Column("state", JSON, nullable=False),
    Index("subjects_by_head", "repository_id", "open_head_sha"),
)

checks = Table(
    "checks",
    metadata,
    Column("repository_id", BigInteger, primary_key=True, autoincrement=False),
    Column("sha", Text, primary_key=True),
    Column("subject", Text, nullable=False),
    Column("check_run_id", BigInteger, nullable=False),
    Column("digest", Text),
    Column("conclusion", Text),
)

facts = Table(
    "facts",
    metadata,
    Column("position", Serial, primary_key=True),
    Column("repository_id", BigInteger, nullable=False),
    Column("kind", Text, nullable=False),
    Column("key", Text, nullable=False),
    Column("topic", Text, nullable=False),
    Column("subject", Text, nullable=False),
    Column("rule", Text, nullable=False),
    Column("lasting", Boolean, nullable=False),
    Column("at", Instant, nullable=False),
    Column("data", JSON, nullable=False),
    Index("facts_by_key", "repository_id", "kind", "key", unique=True),
    Index("facts_by_topic", "repository_id", "kind", "topic"),
    Index("facts_by_subject", "subject", "kind"),
)

intents = Table(
    "intents",
    metadata,
    Column("repository_id", BigInteger, primary_key=True, autoincrement=False),
    Column("key", Text, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("topic", Text, nullable=False),
    Column("state", Text, nullable=False),
    Column("at", Instant, nullable=False),
    Column("data", JSON, nullable=False),
    Index("intents_by_topic", "repository_id", "kind", "topic"),
    Index("intents_by_time", "kind", "at"),
)

switches = Table(
    "switches",
    metadata,
    Column("repository_id", BigInteger, primary_key=True, autoincrement=False),
    Column("holder", Text, primary_key=True),
    Column("paused", Boolean, nullable=False),
    Column("at", Instant, nullable=False),
)

decisions = Table(
    "decisions",
    metadata,
    Column("position", Serial, primary_key=True),
    Column("repository_id", BigInteger, nullable=False),
    Column("subject", Text, nullable=False),
    Column("at", Instant, nullable=False),
    Column("data", JSON, nullable=False),
    Index("decisions_by_repository", "repository_id", "position"),
    Index("decisions_by_subject", "subject", "position"),
)
