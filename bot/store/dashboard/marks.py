"""What a decision can be found by, as bits beside it, so that no search has to read the decisions."""

from enum import IntFlag
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from bot.store.decisions import Decision


class Mark(IntFlag):
    """Stored: never renumber."""

    acted = 1
    observed = 2
    withheld = 4
    problem = 8
    trouble = 16
    issue = 32
    pull_request = 64
    merge_group = 128
    ci_run = 256
    repository = 512


_BY_RESULT = {"done": Mark.acted, "observed": Mark.observed, "withheld": Mark.withheld}


def marks_of(decision: "Decision") -> int:
    marks = Mark[decision.subject.kind]
    for action in decision.actions:
        marks |= _BY_RESULT.get(action.result, Mark.trouble)
    if decision.could_not_check:
        marks |= Mark.trouble
    if any(each.status == "problem" for findings in decision.findings.values() for each in findings):
        marks |= Mark.problem
    if "observe" in (decision.mode, *(decision.modes.get(rule) for rule in decision.findings)):
        marks |= Mark.observed
    return int(marks)
