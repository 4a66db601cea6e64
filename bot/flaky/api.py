"""The flaky-test toolkit, which rules reach as `bot.api.flaky`."""

from bot.flaky.decision import (
    MOST_FAILED_JOBS,
    Budget,
    Decision,
    Refusal,
    Situation,
    decide,
    decide_on_request,
    refusals_before_logs,
)
from bot.flaky.errors import pasted_errors
from bot.flaky.explain import DEFAULT_INFRASTRUCTURE
from bot.flaky.failures import Knowledge
from bot.flaky.feedback import run_note
from bot.flaky.history import (
    ATTEMPTS,
    FAILURES,
    TIMES_IN_A_ROW,
    Attempt,
    attempts,
    broken_tests,
    failure_records,
    failures_on_branch,
)
from bot.flaky.jobs import RunShape, failed_jobs
from bot.flaky.registry import REGISTRY, WHOLE_REPORT, Change, Entry, change, registry_entries

__all__ = [
    "ATTEMPTS",
    "DEFAULT_INFRASTRUCTURE",
    "FAILURES",
    "MOST_FAILED_JOBS",
    "REGISTRY",
    "TIMES_IN_A_ROW",
    "WHOLE_REPORT",
    "Attempt",
    "Budget",
    "Change",
    "Decision",
    "Entry",
    "Knowledge",
    "Refusal",
    "RunShape",
    "Situation",
    "attempts",
    "broken_tests",
    "change",
    "decide",
    "decide_on_request",
    "failed_jobs",
    "failure_records",
    "failures_on_branch",
    "pasted_errors",
    "refusals_before_logs",
    "registry_entries",
    "run_note",
]
