"""A maintainer's own patterns: those that name failed tests, and those to look out for."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import re2

from bot.reading.logs.endings import rest_of_step
from bot.reading.logs.job import Job
from bot.reading.logs.limits import ID_LENGTH, MESSAGE_LENGTH
from bot.reading.logs.lines import Line
from bot.reading.logs.reading import WatchHit
from bot.reading.logs.rules import compile_pattern

_MOST_HITS = 500
"""A pattern that matches more often is no longer looked for."""
_STEPS_KEPT = 5


class MaintainerPatterns:
    def __init__(self, job: Job, failed_tests: Sequence[str], watch: Sequence[str]) -> None:
        self._job = job
        self._failed_tests = self._compile(failed_tests)
        self._watch = self._compile(watch)
        self._hits: Counter[str] = Counter()

    def searches(self) -> list[Any]:
        """Expressions that find every line still of interest, in one pass where they can be joined."""
        patterns = self._failed_tests | self._watch
        if len(patterns) > 1:
            try:
                return [compile_pattern("|".join(f"(?:{pattern})" for pattern in patterns), capture=False)]
            except re2.error:
                pass  # Too large together, or two groups share a name.
        return list(patterns.values())

    def read(self, line: bytes, place: Line) -> None:
        for pattern, regex in list(self._watch.items()):
            if found := regex.search(line):
                start = max(0, found.start() - MESSAGE_LENGTH // 2)
                evidence = line[start : start + MESSAGE_LENGTH].decode(errors="replace").strip()
                self._add_hit(pattern, evidence, place)
        for regex in self._failed_tests.values():
            for found in regex.finditer(line):
                self._add_failure(next(filter(None, found.groups()), b"" if regex.groups else found[0]), line)

    def _add_hit(self, pattern: str, evidence: str, place: Line) -> None:
        findings = self._job.findings
        self._hits[pattern] += 1
        after = None
        if self._hits[pattern] < _MOST_HITS:
            after = rest_of_step(place)
        else:
            del self._watch[pattern]
        earlier = [hit for hit in findings.matched.get(pattern, ()) if hit.step != findings.step]
        hit = WatchHit(pattern, evidence, findings.step, after)
        findings.matched[pattern] = [*earlier, hit][-_STEPS_KEPT:]

    def _add_failure(self, name: bytes, line: bytes) -> None:
        findings = self._job.findings
        message = line[:MESSAGE_LENGTH].decode(errors="replace")
        if test := name[:ID_LENGTH].decode(errors="replace").strip():
            findings.add(findings.describe(test, message), source=type(self))
            self._job.named_by_patterns += 1
        else:
            findings.trouble("incomplete", f"A pattern for failed tests matched, but named none: {message}")

    def _compile(self, patterns: Sequence[str]) -> dict[str, Any]:
        compiled = {}
        for pattern in patterns:
            try:
                compiled[pattern] = compile_pattern(pattern)
            except re2.error:
                self._job.findings.trouble("pattern", f"Not a valid RE2 pattern: {pattern}")
        return compiled
