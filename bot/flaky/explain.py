"""Do its failed tests, or a fault of the infrastructure, account for all that went wrong in a job?"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from bot.flaky.jobs import FAILED
from bot.model.details import CiJob
from bot.model.markup import code
from bot.reading.logs import LogReading, Trouble, read_log

DEFAULT_INFRASTRUCTURE = (
    r"The runner has received a shutdown signal",
    r"The (?:hosted|self-hosted) runner.{0,200} lost communication with the server",
    r"Failed to (?:download action|resolve action download info).{0,200}(?:50[0234]|Service Unavailable)",
    r"toomanyrequests: You have reached your (?:unauthenticated )?pull rate limit",
    r"Error response from daemon: .{0,300}(?:50[234] [A-Z]|TLS handshake timeout)",
    r"npm (?:ERR!|error) code (?:E50[234]|ECONNRESET|ETIMEDOUT|EAI_AGAIN)",
    r"ERROR: (?:HTTP error 50[234] while getting|Could not install .{0,300}too many 50[234] error responses)",
    r"\[ERROR\] .{0,600}Could not transfer artifact .{0,600}(?:status(?: code)?: 50[234]|Connection reset)",
    r"Could not (?:GET|HEAD) '.{0,400}Received status code 50[234]",
    r"E: Failed to fetch .{0,300}(?:50[234]  ?[A-Z]|Temporary failure resolving)",
    r"fatal: unable to access '.{0,300}The requested URL returned error: 50[0234]",
)

# What an outage looks like from inside a job. It never looks like a compile or lint error.
_SIGNS_OF_AN_OUTAGE = ("install", "build", "exit", "cancelled", "cut_off")
_REPORTS = re.compile(r"pars|summar|report|result|annotat", re.IGNORECASE)
_ON_TESTS = re.compile(r"test|junit|fail", re.IGNORECASE)
_ON_OTHER_THINGS = re.compile(r"cover|lint|upload|archiv", re.IGNORECASE)
_TROUBLES = {
    "compile": "has a compile error",
    "collection": "could not load all its tests",
    "install": "could not install something",
    "lint": "has a lint error",
    "coverage": "misses its coverage target",
    "timeout": "ran out of time",
    "cancelled": "was cancelled",
    "crash": "crashed outside any test",
    "cut_off": "has a log that is cut off",
    "incomplete": "counts other failures than its log names",
    "too_large": "has a log that is too large",
    "unreadable": "has a log that cannot be read",
    "pattern": "was read with a pattern that is not valid",
}


@dataclass(frozen=True)
class Explanation:
    gap: tuple[str, str] | None = None
    """What is left unexplained: a code, and words that follow the job's name."""
    infrastructure: str = ""
    """The line that shows the infrastructure's fault."""


def explain(
    job: CiJob, reading: LogReading | None, annotations: Sequence[str], patterns: Sequence[str]
) -> Explanation:
    """The failed tests themselves are judged elsewhere."""
    gap = _gap(job, reading)
    if gap is None:
        return Explanation()
    if fault := _infrastructure_fault(job, reading, annotations, patterns):
        return Explanation(infrastructure=fault)
    return Explanation(gap)


def _gap(job: CiJob, reading: LogReading | None) -> tuple[str, str] | None:
    if reading is None:
        return "no_log", "has no log, or it has expired"
    if job.conclusion == "timed_out":
        return "other_failure", _TROUBLES["timeout"]
    if reading.problems:
        return "other_failure", _describe(reading.problems[0])
    if not reading.failed:
        return "no_failed_test", "failed, but its log names no failed test"
    if step := _unexplained_step(job, reading):
        return "other_step", f"also failed in the step {code(step)}"
    return None


def _describe(trouble: Trouble) -> str:
    what = _TROUBLES.get(trouble.kind, "failed outside its tests")
    return f"{what}: {code(trouble.line)}" if trouble.line else what


def _unexplained_step(job: CiJob, reading: LogReading) -> str | None:
    """The server knows the failed steps by name, and the log knows what happened in each."""
    names = [step.name for step in job.steps if step.conclusion in FAILED]
    with_tests = {test.step for test in reading.failed}
    without_tests = [step for step in reading.failed_steps if step.number not in with_tests]
    if not without_tests:
        accounted_for = max(len(reading.failed_steps), 1)
        return next((name for name in names[accounted_for:] if not _only_reports(name)), None)
    # The log's headers say less than names do, but a log on its own has nothing else.
    names = names if job.steps else [step.header for step in reading.failed_steps]
    if len(names) != len(reading.failed_steps):
        return without_tests[0].header
    for name, step in zip(names, reading.failed_steps, strict=True):
        if step in without_tests and not (_only_reports(name) and step.number > min(with_tests)):
            return name
    return None


def _only_reports(step: str) -> bool:
    return bool(_REPORTS.search(step) and _ON_TESTS.search(step) and not _ON_OTHER_THINGS.search(step))


def _infrastructure_fault(
    job: CiJob, reading: LogReading | None, annotations: Sequence[str], patterns: Sequence[str]
) -> str:
    # A lost runner uploads no log; the server says what happened in an annotation.
    said = read_log(["\n".join(annotations).encode(errors="replace")], watch=patterns).matched
    if reading is None:
        return said[0].line if said else ""
    if job.conclusion == "timed_out" or any(
        each.kind not in _SIGNS_OF_AN_OUTAGE for each in reading.problems
    ):
        return ""
    # A hiccup in a step that then passed explains nothing, nor does one in a step whose tests failed.
    with_tests = {test.step for test in reading.failed}
    broken = {step.number for step in reading.failed_steps} - with_tests
    broken |= {trouble.step for trouble in reading.problems}
    hits = [
        hit for hit in reading.matched if hit.step not in with_tests and (hit.step in broken or not broken)
    ]
    if hits and broken <= {hit.step for hit in hits}:
        return hits[0].line
    return said[0].line if said and len(broken) <= 1 and not broken & with_tests else ""
