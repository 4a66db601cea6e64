"""Read a build's console stage by stage.

Jenkins says that a command failed only at the very end of the build. Read as one, a console would let
one stage's failed tests account for any other stage's failure.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

from bot.reading.logs import LogReading, Trouble
from bot.reading.logs.limits import LOG_BYTES
from bot.services.ci.provider import NewReader

_LONGEST_LINE = 64 << 10
_MOST_STAGES = 500
_MARK = re.compile(
    rb"\n(?:\[[\dT:.Z+-]{8,35}\] |\d\d:\d\d:\d\d +)?"
    rb'((?:\[Pipeline\] |Stage "|Failed in branch |Finished: [A-Z_]+\r?$|ERROR: '
    rb"|(?:java|groovy|hudson|org)\.[\w.$]{0,200}(?:Exception|Error)\b)[^\n]{0,500})",
    re.MULTILINE,
)
_STAGE = re.compile(r"\[Pipeline\] \{ \((?!Branch: )(.*)\)")
_RULED_OUT = re.compile(r'Stage "(.*)" skipped due to when conditional')
_COMMAND = re.compile(r"\[Pipeline\] (?:sh|bat|powershell|pwsh)\b.*")
# These run after a failure too, so the failure that is reported at the end is not theirs.
_AFTERMATH = re.compile(r"^Declarative: Post Actions$|\bclean ?up\b|\bnotif", re.IGNORECASE)
_NESTING = {"stage": 1, "parallel": 1, "// stage": -1, "// parallel": -1}
_NO_NEWS = re.compile(
    r"^\[Pipeline\]|script returned exit code|\btests? fail|\bfail\w* tests?\b", re.IGNORECASE
)


class _Lines:
    """Cuts chunks into Jenkins's own lines, decoded, and the bytes between them."""

    def __init__(self) -> None:
        self._unfinished = b"\n"

    def split(self, chunk: bytes, *, is_last: bool = False) -> Iterator[tuple[bytes, str]]:
        text = self._unfinished + chunk
        end = text.rfind(b"\n")
        if is_last or end < 0 or len(text) - end > _LONGEST_LINE:
            end = len(text)
        self._unfinished, position = text[end:], 0
        for found in _MARK.finditer(text, 0, end):
            yield text[position : found.start()], ""
            yield found[0], found[1].decode(errors="replace").strip()
            position = found.end()
        yield text[position:end], ""


class StageNames:
    """The stages that a rebuild would go through, as far as this build's console shows them."""

    def __init__(self) -> None:
        self._lines = _Lines()
        self.names: list[str] = []

    def feed(self, chunk: bytes) -> None:
        for _, mark in self._lines.split(chunk):
            if (stage := _STAGE.fullmatch(mark)) and len(self.names) < _MOST_STAGES:
                self.names.append(stage[1])
            elif (skipped := _RULED_OUT.fullmatch(mark)) and skipped[1] in self.names:
                self.names.remove(skipped[1])


class ConsoleReader:
    """Each outermost stage that runs a command gets a reader of its own, and counts as a step."""

    def __init__(self, new_reader: NewReader) -> None:
        self._new_reader = new_reader
        self._reader = new_reader()
        self._lines = _Lines()
        self._readings: list[LogReading] = []
        self._size = self._depth = 0
        self._stage_is_new = self._awaits_verdict = self._pipeline_has_ended = False
        self._failed_branches: list[str] = []
        self._last_words = ""

    def feed(self, chunk: bytes) -> None:
        self._size += len(chunk)
        self._read(self._lines.split(chunk))

    def finish(self) -> LogReading:
        self._read(self._lines.split(b"", is_last=True))
        steps = list(enumerate([*self._readings, self._reader.finish()], 1))
        problems = [replace(each, step=step) for step, reading in steps for each in reading.problems]
        return LogReading(
            failed=tuple(replace(each, step=step) for step, reading in steps for each in reading.failed),
            problems=(*problems, *(replace(each, step=len(steps)) for each in self._doubts())),
            stopped_early=any(reading.stopped_early for _, reading in steps),
            flaked=tuple(each for _, reading in steps for each in reading.flaked),
            matched=tuple(each._replace(step=step) for step, reading in steps for each in reading.matched),
        )

    def _read(self, pieces: Iterator[tuple[bytes, str]]) -> None:
        for content, mark in pieces:
            if mark == "[Pipeline] Start of Pipeline":
                # Withheld, or the first stage's reader would miss the end of the build.
                self._awaits_verdict = True
                continue
            if mark:
                self._follow(mark)
            # Withheld too: this verdict comes from the test report, not from a command of the last stage.
            if mark != "Finished: UNSTABLE":
                self._reader.feed(content)

    def _follow(self, mark: str) -> None:
        if nesting := _NESTING.get(mark.removeprefix("[Pipeline] ")):
            self._stage_is_new |= self._depth == 0 and nesting > 0
            self._depth = max(self._depth + nesting, 0)
        elif (stage := _STAGE.fullmatch(mark)) and self._depth == 1 and _AFTERMATH.search(stage[1]):
            self._stage_is_new = False
        elif _COMMAND.fullmatch(mark) and self._stage_is_new and self._depth:
            self._start_step()
        elif mark.startswith("Failed in branch "):
            self._failed_branches = [*self._failed_branches[:1], mark.removeprefix("Failed in branch ")]
        elif mark == "[Pipeline] End of Pipeline":
            self._pipeline_has_ended = True
        elif mark.startswith("Finished: "):
            self._awaits_verdict = False
        elif self._pipeline_has_ended and not _NO_NEWS.search(mark):
            self._last_words = self._last_words or mark

    def _start_step(self) -> None:
        self._stage_is_new = False
        if len(self._readings) <= _MOST_STAGES:
            self._readings.append(self._reader.finish())
            self._reader = self._new_reader()

    def _doubts(self) -> Iterator[Trouble]:
        if self._size > LOG_BYTES or len(self._readings) > _MOST_STAGES:
            yield Trouble("too_large", f"The console is larger than 1 GB, or has over {_MOST_STAGES} stages.")
        if self._awaits_verdict:
            yield Trouble("cut_off", "The console ends before the build does.")
        if len(self._failed_branches) > 1:
            # Their output is interleaved, so no failed test can be given to either.
            yield Trouble("error", f"Failed in parallel branches {' and '.join(self._failed_branches)}")
        if self._last_words:
            yield Trouble("exit", self._last_words)
