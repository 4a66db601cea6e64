"""Read the pieces of logs that people paste, fenced or not."""

import re
from dataclasses import dataclass
from itertools import pairwise

_LONGEST_LINE = 600
_DECORATION = re.compile(
    r"(?:[\s>|`]|[-*] (?=`)|\x1b\[[\d;]*m|\[?(?:\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d[\d.,]*Z?\]?)*+"
)
# An excerpt often lacks the lines around these, by which a whole log's runner is recognised.
_FAILURE_LINES = tuple(
    re.compile(pattern)
    for pattern in (
        r"(?:FAIL|ERROR)(?: \[[\d.]+s\])?: (\w+ \([\w.]+\)|[\w.]*\btest\w+)(?: .*)?",
        r"(?:FAILED|ERROR|RERUN) (\S+\.py::[^\s\[]+(?:\[[^\]]*\])?)(?: .*)?",
        r"(\S+\.py::\S+) (?:FAILED|ERROR|RERUN)\b.*",
        r"_{3,} ((?:\w+\.)?test\S+) _{3,}",
        r"-{0,3} ?FAIL: (Test\S+)(?: \(.*)?",
        r"test (\S+) \.\.\. FAILED",
        r"---- (\S+) stdout ----",
        r"\[ +FAILED +\] ([\w/]+\.[\w/]+)(?:[, ].*)?",
        r"not ok \d+ (?:- )?([^#]+)",
        r"● (.+ › .+)",
        r"\d+ - (\S+) \((?:Failed|Timeout|SEGFAULT|\w+ aborted)\)",
        r"([\w.$]+ > .+) FAILED",
        r"(?:\[xUnit[^\]]*\] +)?(\w+(?:\.\w+)+(?:\(.*\))?) \[FAIL\]",
        r"(?:\[ERROR\] |Error: +)?([\w.$]+(?:\([\w.$]+\))?) +(?:-- )?Time elapsed.*<<< (?:FAILURE|ERROR)!",
        r"rspec \S+ # (.+)",
    )
)
_NUMBERED = re.compile(r"\d+\) (.+)")
_RUNNING = re.compile(r"([\w.]*\btest\w+(?: \([\w.]+\))?) \.\.\.(?! ?(?:ok|SKIP|skipped|expected))(?: .*)?")
_OUTPUT = re.compile(
    r"""Traceback\ \(most | File\ "[^"]+",\ line\ \d | E\ {3} | [\w.]*(?:Error|Exception):   # stack traces
    | at\ [^\s(]+\ ?\( | at\ \S+:\d | goroutine\ \d | panic: | thread\ ' | \#\ \./ | \#\d+\ +0x
    | \S+\.\w{1,4}:\d+(?::|\ \+0x|$)
    | (?:ok|PASS(?:ED)?|SKIP(?:PED)?|RUN)[\s:] | ---\ (?:PASS|SKIP) | ===\ [A-Z] | [✓✔√]     # other results
    | \[\ *(?:RUN|OK|PASSED|INFO)\ *\] | .*(?:\.\.\.\ ?(?:ok|SKIP|skipped|ignored)|\ (?:PASSED|SKIPPED|XFAIL))
    | \$\  | (?:def|func|fn|void|class|import|assert)\ \S*[(:.] | self\.                     # commands, code
    """,
    re.VERBOSE,
)


@dataclass(frozen=True)
class Paste:
    failed: tuple[str, ...]
    lines: tuple[str, ...]
    """Every line of the body, without time stamps and quotation marks."""


def read_paste(text: str) -> Paste:
    lines = tuple(filter(None, map(_bare, text.split("\n"))))
    failed = [name for line in lines if (name := _failure_in(line))]
    failed += [
        numbered[1]
        for line, following in pairwise(lines)
        if following.startswith("Failure/Error:") and (numbered := _NUMBERED.fullmatch(line))
    ]
    failed = failed or [running[1] for line in lines if (running := _RUNNING.fullmatch(line))][-1:]
    return Paste(tuple(failed), lines)


def is_log_line(line: str) -> bool:
    """Is this a program's output, though it stands outside any code block?"""
    line = _bare(line)
    return bool(_OUTPUT.match(line) or _RUNNING.fullmatch(line) or _failure_in(line))


def _bare(line: str) -> str:
    return _DECORATION.sub("", line[:_LONGEST_LINE], count=1).rstrip("`| \t")


def _failure_in(line: str) -> str | None:
    return next((found[1].strip() for pattern in _FAILURE_LINES if (found := pattern.fullmatch(line))), None)
