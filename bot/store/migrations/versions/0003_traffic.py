"""The tables behind the sweep, the pacing of writes and the breaker."""

from alembic import op
from sqlalchemy import JSON, BigInteger, Boolean, Column, Double, Integer, Text

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "installations",
        Column("id", BigInteger, primary_key=True, autoincrement=False),
        Column("swept_at", Double),
        Column("sweep_wanted", Boolean, nullable=False),
        Column("blocked_until", Double),
    )
    op.create_table(
        "watches",
        Column("repository_id", BigInteger, primary_key=True, autoincrement=False),
        Column("data", JSON, nullable=False),
    )
    op.create_table(
        "looks",
        Column("subject", Text, primary_key=True),
        Column("repository_id", BigInteger, nullable=False),
        Column("kind", Text, nullable=False),
        Column("at", Double, nullable=False),
        Column("data", JSON, nullable=False),
    )
    op.create_index("looks_by_repository", "looks", ["repository_id", "at"])
    op.create_table(
        "writes",
        Column("position", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
        *(Column(name, BigInteger, nullable=False) for name in ("installation_id", "repository_id")),
        *(Column(name, Text, nullable=False) for name in ("subject", "lane", "origin")),
        Column("sent", Boolean, nullable=False),
        Column("at", Double, nullable=False),
    )
    op.create_index("writes_by_lane", "writes", ["installation_id", "lane", "sent", "at"])
    op.create_index("writes_by_repository", "writes", ["repository_id", "at"])
    op.create_index("writes_by_time", "writes", ["at"])
