"""What rules remember: append-only, and unique by kind and key within a repository."""

from collections.abc import Sequence
from datetime import datetime

from pydantic_core import to_jsonable_python
from sqlalchemy import Connection, select

from bot.model.details import Fact
from bot.model.outcomes import Record
from bot.model.subjects import SubjectKey
from bot.store.sql import insert_new
from bot.store.tables import facts


def add(connection: Connection, record: Record, rule: str, subject: SubjectKey, now: datetime) -> bool:
    return insert_new(
        connection,
        facts,
        repository_id=subject.repository_id,
        kind=record.kind,
        key=record.key,
        topic=record.topic,
        subject=str(subject),
        rule=rule,
        at=record.at or now,
        data=to_jsonable_python(dict(record.data)),
    )


def find(
    connection: Connection,
    repository_id: int,
    kind: str,
    topics: Sequence[str] | None = None,
    subject: SubjectKey | None = None,
) -> list[Fact]:
    query = select(facts).where(facts.c.repository_id == repository_id, facts.c.kind == kind)
    if topics is not None:
        query = query.where(facts.c.topic.in_(topics))
    if subject is not None:
        query = query.where(facts.c.subject == str(subject))
    return [
        Fact(
            kind=row.kind,
            key=row.key,
            topic=row.topic,
            data=row.data,
            at=row.at,
            rule=row.rule,
            subject=SubjectKey.parse(row.subject),
        )
        for row in sorted(connection.execute(query), key=lambda row: row.position)
    ]
