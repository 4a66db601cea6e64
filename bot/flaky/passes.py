"""Did a test that failed pass in the job's next attempt? One that did not run did not pass."""

import re
from collections.abc import Sequence

from bot.reading.identity import parse_test, same_test
from bot.reading.logs import LogReading

_PASSED = r"(?:\bPASS(?:ED)?\b|\bPassed\b|\bok\b|\bOK\b|✓|✔|√)"
_SKIPPED = r"(?:(?i:\bskip(?:ped)?\b|\bignored\b|\bpending\b|\bnot run\b)|\bXFAIL\b|○|↓)"


def pass_patterns(tests: Sequence[str]) -> list[str]:
    """For `read_log` to watch for: the lines that give these tests' results by name."""
    return list(dict.fromkeys(_result(test, word) for test in tests for word in (_PASSED, _SKIPPED)))


def passed_tests(tests: Sequence[str], passed_before: int, reading: LogReading) -> list[str]:
    """Those that the log names as passed; or all, if its count of passes has grown by as many."""
    if reading.other_failure or reading.stopped_early:
        return []
    seen = {hit.pattern for hit in reading.matched}
    not_failing = [test for test in tests if not any(same_test(test, each.id) for each in reading.failed)]
    ran = [test for test in not_failing if _result(test, _SKIPPED) not in seen]
    if reading.passed_count >= passed_before + len(ran):
        return ran
    return [test for test in ran if _result(test, _PASSED) in seen]


def _result(test: str, word: str) -> str:
    name = re.sub(r"([\\.^$|?*+()\[\]{}])", r"\\\1", parse_test(test).name[:200])
    return rf"(?:^|\W){name}(?:\W.*)?{word}|{word}(?:.*\W)?{name}(?:\W|$)"
