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
from bot.flaky.failures import Knowledge, signature, touches
from bot.flaky.feedback import run_note
from bot.flaky.fixes import fixes_in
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
from bot.flaky.overview import BROKEN, Overview, broken_now, overviews
from bot.flaky.passes import pass_patterns, passed_tests
from bot.flaky.registry import (
    NO_REPORT,
    REGISTRY,
    WHOLE_REPORT,
    Change,
    Entry,
    change,
    configured_entries,
    registry_entries,
)
from bot.flaky.sightings import SIGHTINGS, Sighting, sightings_of
from bot.flaky.tickets import TicketLink, TicketReport

__all__ = [
    "ATTEMPTS",
    "BROKEN",
    "DEFAULT_INFRASTRUCTURE",
    "FAILURES",
    "MOST_FAILED_JOBS",
    "NO_REPORT",
    "REGISTRY",
    "SIGHTINGS",
    "TIMES_IN_A_ROW",
    "WHOLE_REPORT",
    "Attempt",
    "Budget",
    "Change",
    "Decision",
    "Entry",
    "Knowledge",
    "Overview",
    "Refusal",
    "RunShape",
    "Sighting",
    "Situation",
    "TicketLink",
    "TicketReport",
    "attempts",
    "broken_now",
    "broken_tests",
    "change",
    "configured_entries",
    "decide",
    "decide_on_request",
    "failed_jobs",
    "failure_records",
    "failures_on_branch",
    "fixes_in",
    "overviews",
    "pass_patterns",
    "passed_tests",
    "pasted_errors",
    "refusals_before_logs",
    "registry_entries",
    "run_note",
    "sightings_of",
    "signature",
    "touches",
]
