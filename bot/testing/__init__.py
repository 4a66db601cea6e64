"""The harness for testing rules. Every name here is public; the simulators beside it are not."""

from bot.testing.harness.context import FakeContext
from bot.testing.harness.running import check, run_command
from bot.testing.harness.subjects import (
    NOW,
    ci_job,
    ci_run,
    comment,
    issue,
    merge_group,
    pull_request,
    repository,
    ticket,
    user,
)

__all__ = [
    "NOW",
    "FakeContext",
    "check",
    "ci_job",
    "ci_run",
    "comment",
    "issue",
    "merge_group",
    "pull_request",
    "repository",
    "run_command",
    "ticket",
    "user",
]
