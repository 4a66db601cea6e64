"""What a step still printed after a line."""

import re

from bot.reading.logs.lines import ANNOTATION, Line

_MOST_LINES = 60
_LONGEST_LINE = 200
_STEP_ENDED = re.compile(
    r"Post job cleanup\.$|Cleaning up (?:orphan processes|project directory)"
    r'|\[Pipeline\] (?:End of Pipeline|\{ \(Declarative: Post Actions)|Stage ".*" skipped due to earlier'
    r"|Build step '.*' marked build as failure|Finished: [A-Z]+$"
    r'|The command ".*" (?:failed and )?exited with [1-9]'
    r"|ERROR: Job failed|Running after_script|Uploading artifacts for failed job"
    r"|Exited with code |(?:🚨 )?Error: The command exited with status"
)
_STEP_EXITED = re.compile(r"##\[error\](?:Process completed with exit code|\S+ exited with code ')")
_STACK_FRAME = re.compile(r"\s+(?:at \S|\.\.\. \d+ (?:more|common frames))|Caused by: ")


def rest_of_step(line: Line) -> tuple[str, ...] | None:
    """Its further lines, less blank ones and stack frames; None if there are many."""
    rest: list[str] = []
    is_annotation = line.is_annotation
    for text in line.raw_below():
        if text is None or len(rest) > _MOST_LINES:
            return None
        # A failed action ends with an annotation. Elsewhere, this may be a script's own group.
        if _STEP_ENDED.match(text) or (is_annotation and text.startswith("##[group]Run ")):
            break
        if text and not _STACK_FRAME.match(text):
            rest.append(text[:_LONGEST_LINE])
            is_annotation = text.startswith(ANNOTATION)
        if _STEP_EXITED.match(text):
            break
    return tuple(rest)
