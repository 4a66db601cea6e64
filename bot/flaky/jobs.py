"""What a run's jobs and workflow say, before any log is read."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from bot.model.details import CiJob
from bot.reading.conditions import rules_out
from bot.reading.workflows import JobDefinition, Workflow

FAILED = ("failure", "timed_out")

_FAIL_FAST = re.compile(r"The (?:strategy configuration|job) was cancell?ed because .*failed")
_SHIPS = re.compile(r"(?<![a-z])(?:(?:re|pre)?(?:deploy|publish|releas)|cd(?![a-z]))")
# "Release" is also a compiler setting, and test results get "published" too.
_HARMLESS = re.compile(
    r"(?:\(|, )release(?=[,)])|release[ _-](?:mode|type)|debug\W{1,3}release|release\W{1,3}debug"
    r"|publish\w*[ _-](?:\w+[ _-])?(?:results?|reports?|coverage|scans?)|ci\W{0,3}cd"
)


@dataclass(frozen=True, kw_only=True)
class RunShape:
    name: str
    trigger: str
    jobs: Sequence[CiJob]
    workflow: Workflow | None = None
    annotations: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """What the CI server itself said of a job, by the job's id."""

    def definitions_of(self, job: CiJob) -> list[JobDefinition]:
        return self.workflow.definitions_of(job.name) if self.workflow else []


def failed_jobs(shape: RunShape) -> list[CiJob]:
    """Those that need explaining. A summary job only repeats another's failure."""
    failed = [job for job in shape.jobs if job.conclusion in FAILED]
    return [job for job in failed if not _is_summary(job, shape, [each for each in failed if each != job])]


def _is_summary(job: CiJob, shape: RunShape, other_failures: Sequence[CiJob]) -> bool:
    definitions = shape.definitions_of(job)
    if shape.workflow is None or not definitions:
        return False
    waiting = shape.workflow.dependants(
        [each for other in other_failures for each in shape.definitions_of(other)]
    )
    steps = {step.name for step in job.steps if step.conclusion in FAILED}
    return all(
        each in waiting and (each.is_summary or (bool(steps) and steps <= set(each.summary_steps)))
        for each in definitions
    )


def stopped_jobs(shape: RunShape) -> list[CiJob]:
    """Jobs that neither passed nor failed, other than by fail-fast: a person or a time limit stopped them."""
    return [
        job
        for job in shape.jobs
        if job.conclusion not in (*FAILED, "success", "skipped", "neutral")
        and not any(map(_FAIL_FAST.search, shape.annotations.get(job.id, ())))
    ]


def forbidden_jobs(shape: RunShape, allow: Sequence[str], deny: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each job that a re-run would start and must not, with the reason. `deny` beats `allow`."""
    for name, ships in dict(_restarted(shape)).items():
        if _is_listed((shape.name, name), deny):
            yield name, "is on the `deny` list"
        elif (ships or _ships(shape.name)) and not _is_listed((shape.name, name), allow):
            yield name, "may deploy, release or publish"


def _restarted(shape: RunShape) -> Iterator[tuple[str, bool]]:
    again = [job for job in shape.jobs if job.conclusion in (*FAILED, "cancelled")]
    definitions = {job: shape.definitions_of(job) for job in again}
    for job, found in definitions.items():
        yield job.name, _ships(job.name) or any(map(_definition_ships, found))
    if shape.workflow and all(definitions.values()):
        waiting = shape.workflow.dependants([each for found in definitions.values() for each in found])
    else:
        # With no map of who needs whom, any job may be waiting for a failed one.
        waiting = list(shape.workflow.jobs) if shape.workflow else []
        yield from ((job.name, _ships(job.name)) for job in shape.jobs)
    for each in waiting:
        is_new = not any(each in found for found in definitions.values())
        if is_new and not any(rules_out(condition, shape.trigger) for condition in each.conditions):
            yield each.name, _definition_ships(each)


def _definition_ships(job: JobDefinition) -> bool:
    called_file = job.calls.partition("@")[0].rpartition("/")[2]
    return job.has_environment or any(map(_ships, (*job.names, *job.path, called_file)))


def _ships(name: str) -> bool:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()
    return _SHIPS.search(_HARMLESS.sub(" ", words)) is not None


def _is_listed(names: Sequence[str], patterns: Sequence[str]) -> bool:
    return any(
        name.lower() == pattern.lower() or fnmatchcase(name.lower(), pattern.lower())
        for name in names
        for pattern in patterns
    )
