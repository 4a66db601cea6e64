"""`dotnet test`, with VSTest (xUnit, NUnit, MSTest) or Microsoft.Testing.Platform."""

import re

from bot.reading.logs.lines import Line
from bot.reading.logs.messages import first_lines
from bot.reading.logs.rules import on
from bot.reading.logs.runner import Runner, number

_FRAME = re.compile(r"\s+at ([\w.+`]+)\.(\w+)\(.*?\)(?: in (.*):line \d+)?")


class DotnetTest(Runner):
    """Projects run side by side, so their totals are added up, and checked when the command ends."""

    title = "dotnet test"

    def reset(self) -> None:
        self._total = 0
        self._projects = 0
        self._has_totals = False

    @on(r"Test run for \S.*\.dll")
    def project_started(self, line: Line) -> None:
        self._projects += 1
        self.running = True

    @on(
        r" {1,2}(?:Failed|X) (.+) \[(?:< )?[\d.]+ ?[a-z]+(?: \d+ ?[a-z]+)*\]$",
        r"failed (\S.*) \((?:\d+[a-z]+ ?)+\)$",
    )
    def test_failed(self, line: Line) -> None:
        lines = list(line.below(100, until=("  Failed ", "  Passed ", "failed ", "Failed!")))
        test, file = line[1], None
        for frame in filter(None, map(_FRAME.match, lines)):
            # NUnit and MSTest print only the method's name, but its stack frame has the rest.
            if frame[2] == line[1].partition("(")[0].strip():
                test, file = f"{frame[1]}.{line[1]}", frame[3]
        error = (text for text in lines if text.strip() not in ("Error Message:", "Stack Trace:"))
        self.fail(test, first_lines(error), file=file)
        self._has_totals = False

    @on(r" *Failed +(\S.*)")
    def test_failed_without_duration(self, line: Line) -> None:
        if next(line.below(1), "").strip() == "Error Message:":
            self.test_failed(line)

    @on(r"(?:Passed|Failed|Skipped)! +- Failed: +(\d+),", r"Total tests: \d+\. Passed: \d+\. Failed: (\d+)")
    def project_ended(self, line: Line) -> None:
        self._add_totals(number(line[1]))

    @on(r"Total tests: \d+$", r"Test run summary: \w+!")
    def totals_listed(self, line: Line) -> None:
        counts = (re.fullmatch(r" +[Ff]ailed: (\d+)", text) for text in line.below(6))
        self._add_totals(next((number(found[1]) for found in counts if found), 0))

    @on(r"Test summary: total: \d+, failed: (\d+)")
    def command_ended(self, line: Line) -> None:
        self.end(line, number(line[1]))

    @on(r"No test (?:is available|matches the given testcase filter)")
    def project_was_empty(self, line: Line) -> None:
        self._add_totals(0)

    @on(r"(?:The active test run was aborted|Test Run Aborted|Aborting test run)")
    def aborted(self, line: Line) -> None:
        self.findings.trouble("crash", line.text)

    @on(r".*\[(?:Test (?:Class|Collection|Assembly) Cleanup Failure|FATAL ERROR)")
    def cleanup_failed(self, line: Line) -> None:
        self.findings.trouble("error", line.text)

    def interrupt(self, line: Line, *, log_ended: bool = False) -> None:
        if self._has_totals and self._projects <= 0:
            self.end(line, self._total)
        else:
            super().interrupt(line)

    def _add_totals(self, failed: int) -> None:
        self._total += failed
        self._projects -= 1
        self._has_totals = self.running = True
