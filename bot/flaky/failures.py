"""Sort failed tests: which are excused as flaky, and why each of the others is not."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Literal

from bot.flaky.registry import Entry
from bot.reading.identity import defines_test, lookup_key, match_tests, same_test
from bot.reading.logs import FailedTest, error_signature

Verdict = Literal["flaky", "broken", "new", "suspected", "fixed", "new_error", "changed", "claimed"]

CRASH = "crash"
"""The error signature of every crash, whose last words differ each time."""


@dataclass(frozen=True, kw_only=True)
class Knowledge:
    """What is known of the failed tests, and of the change that they tested."""

    configured: Sequence[str] = ()
    entries: Sequence[Entry] = ()
    broken: Collection[str] = ()
    """Failed tests that keep failing on the base branch too."""
    changed_paths: Sequence[str] = ()
    fixed_issues: Collection[int] = ()
    title: str = ""


@dataclass(frozen=True, kw_only=True)
class Failure:
    test: str
    verdict: Verdict
    message: str = ""
    crashed: bool = False
    issue: int | None = None
    job: str = ""
    job_url: str = ""


def signature(test: FailedTest) -> str:
    return CRASH if test.crashed else error_signature(test.message)


def sort_failures(
    tests: Sequence[FailedTest], knowledge: Knowledge
) -> dict[FailedTest, tuple[Verdict, int | None]]:
    """Each test's verdict and report. Takes a whole run's tests: a name that fits two excuses neither."""
    trusted = [*knowledge.configured, *(each.test for each in knowledge.entries if each.state == "confirmed")]
    ids = [test.id for test in tests]
    excusable = match_tests(ids, trusted)
    # What one spelling covers, tried alone, so that each report's own errors can be asked.
    namesakes = defaultdict(list)
    for each in ids:
        namesakes[lookup_key(each)].append(each)
    covered = {spelling: match_tests(namesakes[lookup_key(spelling)], [spelling]) for spelling in trusted}
    return {test: _judge(test, test.id in excusable, covered, knowledge) for test in tests}


def _judge(
    test: FailedTest, is_excusable: bool, covered: dict[str, dict[str, str]], knowledge: Knowledge
) -> tuple[Verdict, int | None]:
    reports = [
        each for each in knowledge.entries if each.state != "withdrawn" and same_test(each.test, test.id)
    ]
    confirmed = [each for each in reports if each.state == "confirmed" and test.id in covered[each.test]]
    issue = next((each.issue for each in confirmed or reports), None)
    if test.id in knowledge.broken:
        return "broken", issue
    if not is_excusable:
        states: tuple[Literal["suspected", "fixed"], ...] = ("suspected", "fixed")
        found = ((state, each.issue) for state in states for each in reports if each.state == state)
        return next(found, ("new", None))
    if any(each.issue in knowledge.fixed_issues for each in reports) or _is_named(test, knowledge.title):
        return "claimed", issue
    if any(_holds(path, test, [each.test for each in confirmed]) for path in knowledge.changed_paths):
        return "changed", issue
    is_configured = any(test.id in covered[spelling] for spelling in knowledge.configured)
    if is_configured or any(not each.errors or signature(test) in each.errors for each in confirmed):
        return "flaky", issue
    return "new_error", issue


def _is_named(test: FailedTest, title: str) -> bool:
    """A title that names a test is about it. A test called `works` is not named by the word."""
    is_distinctive = re.search(r"[_ ]|[a-z][A-Z]", test.name)
    return bool(is_distinctive and re.search(rf"(?<!\w){re.escape(test.name)}(?!\w)", title))


def _holds(path: str, test: FailedTest, other_spellings: Sequence[str]) -> bool:
    file = "/" + (test.file or "").replace("\\", "/").removeprefix("./")
    is_its_file = bool(test.file) and (file.endswith(f"/{path}") or f"/{path}".endswith(file))
    return is_its_file or any(defines_test(path, spelling) for spelling in (test.id, *other_spellings))
