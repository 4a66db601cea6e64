"""The dashboard's sessions, episodes and summaries."""

from alembic import op
from sqlalchemy import JSON, BigInteger, Column, Double, Integer, Text

revision = "0002"
down_revision = "0001"


def _repository() -> Column[int]:
    return Column("repository_id", BigInteger, primary_key=True, autoincrement=False)


def upgrade() -> None:
    op.create_table(
        "sessions",
        Column("id", Text, primary_key=True),
        Column("expires_at", Double, nullable=False),
        Column("sealed", Text, nullable=False),
    )
    op.create_table(
        "episodes",
        _repository(),
        *(Column(name, Text, primary_key=True) for name in ("kind", "key")),
        Column("opened_at", Double, nullable=False),
        Column("outcome", Text, nullable=False),
        Column("ended_at", Double),
        Column("data", JSON, nullable=False),
    )
    op.create_index(
        "episodes_by_time", "episodes", ["repository_id", "kind", "opened_at", "outcome", "ended_at"]
    )
    op.create_table(
        "test_summaries",
        _repository(),
        Column("id", Text, primary_key=True),
        *(Column(name, Text, nullable=False) for name in ("topic", "test", "state")),
        *(Column(name, Integer, nullable=False) for name in ("pull_requests", "minutes", "failures")),
        Column("last_seen", Double),
        Column("data", JSON, nullable=False),
    )
    op.create_index("test_summaries_by_topic", "test_summaries", ["repository_id", "topic"])
    op.create_index(
        "test_summaries_by_cost",
        "test_summaries",
        ["repository_id", "pull_requests", "minutes", "failures", "id", "state"],
    )
    op.create_table(
        "summary_stamps",
        _repository(),
        Column("topic", Text, primary_key=True),
        Column("stamp", Text, nullable=False),
    )
    op.create_index("subjects_by_gone_at", "subjects", ["repository_id", "gone_at"])
