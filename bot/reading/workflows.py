"""Read a GitHub Actions workflow as data: its jobs, what each needs, and what each is for."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from typing import Any

from bot.reading.text import decode
from bot.reading.yaml_text import YamlError, read_yaml

_DEEPEST_CALL = 4
_MOST_JOBS = 500
_EXPRESSION = re.compile(r"\$\{\{.*?\}\}", re.DOTALL)
_NEEDS_RESULT = re.compile(r"needs(?:\.[\w*-]+|\[[^\]]{1,100}\])\.result|tojson\( *needs *\)|\bfailure\(\)")
_FETCHES_WORK = ("actions/checkout", "actions/download-artifact")


@dataclass(frozen=True, kw_only=True)
class JobDefinition:
    path: tuple[str, ...]
    """The ids of the jobs that call it, if it lies in a reusable workflow, and then its own."""
    names: tuple[str, ...]
    """The same jobs' display names, with `*` for each expression."""
    needs: tuple[tuple[str, ...], ...] = ()
    conditions: tuple[str, ...] = ()
    has_environment: bool = False
    calls: str = ""
    """A reusable workflow that could not be read, so this stands for all its jobs."""
    is_summary: bool = False
    """It does no work of its own, and only reports on the jobs that it needs."""
    summary_steps: tuple[str, ...] = ()
    """Steps that only report on the jobs that it needs."""

    @property
    def name(self) -> str:
        return " / ".join(self.names)

    def is_called(self, name: str) -> bool:
        """Could GitHub show one of this job's runs under that name? A matrix adds its values in brackets."""
        names = (*self.names, "*") if self.calls else self.names
        patterns = [""]
        for depth, part in enumerate(names):
            literal = " / " * bool(depth) + re.sub(r"[\[?]", r"[\g<0>]", part)
            patterns = [start + literal + matrix for start in patterns for matrix in ("", " (*")]
        return any(fnmatchcase(name, pattern) for pattern in patterns)

    def waits_for(self, other: "JobDefinition") -> bool:
        return any(other.path[: len(need)] == need for need in self.needs)


@dataclass(frozen=True)
class Workflow:
    jobs: tuple[JobDefinition, ...]
    files: tuple[str, ...]

    def definitions_of(self, name: str) -> list[JobDefinition]:
        """Those that spell out the most of the name, since one that is all expression fits anything."""
        fitting = [job for job in self.jobs if job.is_called(name)]
        most = max((len(job.name.replace("*", "")) for job in fitting), default=0)
        return [job for job in fitting if len(job.name.replace("*", "")) == most]

    def dependants(self, jobs: list[JobDefinition]) -> list[JobDefinition]:
        found: dict[JobDefinition, None] = {}
        while jobs:
            jobs = [each for each in self.jobs if each not in found and any(map(each.waits_for, jobs))]
            found |= dict.fromkeys(jobs)
        return list(found)


def called_files(content: bytes) -> list[str]:
    """The repository's own reusable workflows that this one calls."""
    calls = (str(job.get("uses") or "") for job in _jobs(content).values())
    return list(dict.fromkeys(call.removeprefix("./") for call in calls if call.startswith("./")))


def read_workflow(path: str, files: Mapping[str, bytes]) -> Workflow | None:
    """None if `files` lacks the workflow, or it has no jobs that can be read."""
    parsed = {name: _jobs(content) for name, content in files.items()}
    jobs: list[JobDefinition] = []
    for job in _definitions(path, parsed, JobDefinition(path=(), names=())):
        jobs.append(job)
        if len(jobs) > _MOST_JOBS:
            return None
    return Workflow(tuple(jobs), tuple(files)) if jobs else None


def _jobs(content: bytes) -> dict[str, dict[str, Any]]:
    try:
        data = read_yaml(decode(content)).data
    except YamlError:
        return {}
    jobs = data.get("jobs") if isinstance(data, dict) else None
    return (
        {name: job for name, job in jobs.items() if isinstance(job, dict)} if isinstance(jobs, dict) else {}
    )


def _definitions(
    path: str, files: Mapping[str, dict[str, dict[str, Any]]], caller: JobDefinition
) -> Iterator[JobDefinition]:
    for job_id, job in files.get(path, {}).items():
        needs = job.get("needs") or []
        needs = needs if isinstance(needs, list) else [needs]
        definition = JobDefinition(
            path=(*caller.path, job_id),
            names=(*caller.names, _EXPRESSION.sub("*", str(job.get("name") or job_id)[:500]).strip()),
            needs=(*caller.needs, *((*caller.path, str(need)) for need in needs)),
            conditions=(*caller.conditions, str(job.get("if") or "")),
            has_environment=bool(job.get("environment")),
            calls=str(job.get("uses") or ""),
        )
        called = definition.calls.removeprefix("./")
        if files.get(called) and len(definition.path) < _DEEPEST_CALL:
            yield from _definitions(called, files, definition)
        else:
            yield _with_purpose(definition, job) if needs else definition


def _with_purpose(definition: JobDefinition, job: dict[str, Any]) -> JobDefinition:
    listed = job.get("steps")
    steps = [step for step in listed if isinstance(step, dict)] if isinstance(listed, list) else []
    fetches_work = any(str(step.get("uses")).startswith(_FETCHES_WORK) for step in steps)
    only_reports = all(_reports(step) or _only_prints(step) for step in steps)
    return replace(
        definition,
        is_summary=bool(steps) and not fetches_work and only_reports and _mentions_results(job),
        summary_steps=tuple(str(step["name"]) for step in steps if step.get("name") and _reports(step)),
    )


def _mentions_results(value: Any) -> bool:
    return _NEEDS_RESULT.search(str(value).lower()) is not None


def _reports(step: dict[str, Any]) -> bool:
    """A step that merely waits on a result (`if: needs.build.result == 'success'`) may do real work."""
    inputs = {name: value for name, value in step.items() if name != "if"}
    return _mentions_results(inputs) or (_mentions_results(step) and _only_prints(step))


def _only_prints(step: dict[str, Any]) -> bool:
    commands = re.split(r"\n|&&|;", str(step.get("run") or "?"))
    return all(re.match(r"\s*(?:$|#|(?:echo|printf|printenv|exit|false|true)\b)", each) for each in commands)
