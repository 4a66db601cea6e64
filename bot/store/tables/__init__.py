"""The tables as they are today. A change here needs a migration; a test compares the two."""

from bot.store.tables.core import (
    checks,
    decisions,
    facts,
    intents,
    jobs,
    metadata,
    repositories,
    signals,
    subjects,
    switches,
)

__all__ = [
    "checks",
    "decisions",
    "facts",
    "intents",
    "jobs",
    "metadata",
    "repositories",
    "signals",
    "subjects",
    "switches",
]
