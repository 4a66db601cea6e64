"""Why a failed run is not retried, and what would change that."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from bot.backtest.report.model import FailedRun, Reason, Suspect

NOT_A_HEAD, UNCHECKED, WITHHELD, ADVISE = "not_a_head", "unchecked", "withheld", "advise"

_KNOWN = "`flaky_retry.known`"
_NONE = "No setting:"
_ASK = "A maintainer can comment `/usher retry`."

# By the code of the refusal: what it means, and what would change it.
REASONS = {
    "new": ("A failed test is not known to be flaky", f"If it is flaky, list it under {_KNOWN}."),
    "suspected": (
        "A test is reported as flaky, but nobody has confirmed it",
        f"List it under {_KNOWN}; or, if maintainers mark reports with a label of their own, name that in "
        "`flaky_report.other_labels`.",
    ),
    "fixed": ("A test's report is closed as fixed", f"List it under {_KNOWN}, or reopen the report."),
    "new_error": ("A flaky test failed in a new way", f"A test under {_KNOWN} is excused for any error."),
    "changed": ("The pull request changes the failed test's file", f"{_NONE} it may be the cause. {_ASK}"),
    "claimed": ("The pull request is about the failed test", f"{_NONE} a retry would hide a fix that fails."),
    "forbidden": ("A maintainer has ruled out retries for a test", f"{_NONE} a maintainer can take it back."),
    "broken": ("A test is already failing on the base branch", f"{_NONE} a re-run would fail too."),
    "broken_otherwise": (
        "A test is failing on the base branch too, with another error",
        f"{_NONE} a re-run would fail too.",
    ),
    "other_failure": (
        "Something other than a test failed",
        "If the infrastructure was at fault, add the log's line to `flaky_retry.infrastructure`.",
    ),
    "no_failed_test": (
        "A failed job's log names no failed test",
        "For a test runner that Usher does not know, set `flaky_retry.failed_test_patterns`; for a fault of "
        "the infrastructure, `flaky_retry.infrastructure`.",
    ),
    "other_step": (
        "Another step failed as well as the tests",
        f"{_NONE} give a step that only reports results a name that says so, such as “Parse test results”.",
    ),
    "no_log": (
        "A log is missing or has expired",
        f"{_NONE} the installed App reads a log while it is fresh. A shorter `--since` avoids expired ones.",
    ),
    "forbidden_job": (
        "A re-run could start a job that ships something, or a denied one",
        "If the job is safe, list it under `flaky_retry.allow`, or take it out of `flaky_retry.deny`.",
    ),
    "max_retries": ("The commit has had its retries", "Raise `flaky_retry.max_retries`."),
    "max_per_hour": ("The hour's retries are used up", "Raise `flaky_retry.max_per_hour`."),
    "installation_cap": (
        "The operator's retries for the hour are used up",
        "Raise `USHER_RETRIES_PER_HOUR` on the server.",
    ),
    "branch": (
        "The run belongs to no pull request",
        "For the default branch, set `flaky_retry.default_branch: true`.",
    ),
    "superseded": ("The branch had moved on", f"{_NONE} a re-run could cancel the newer run."),
    "skipped": ("A maintainer switched retries off there", f"{_NONE} `/usher unskip flaky_retry` undoes it."),
    "workflow_changed": ("The pull request changes the workflow", f"{_NONE} a person should look first."),
    "too_many_files": (
        "The pull request changes more files than GitHub lists",
        f"{_NONE} Usher cannot see them.",
    ),
    "too_many_jobs": ("Too many jobs failed", f"{_NONE} so many rarely fail by chance. {_ASK}"),
    "no_failed_job": ("The run failed, but none of its jobs did", f"{_NONE} there is nothing to re-run."),
    "stopped": ("A job was cancelled or ran out of time", f"{_NONE} nothing explains it. {_ASK}"),
    NOT_A_HEAD: (
        "The commit was not the head of an open pull request",
        f"{_NONE} it had been replaced or closed, or was in the merge queue.",
    ),
    ADVISE: (
        "The run qualified, but the mode is advise",
        "Set `mode: enforce`, for the file or for `flaky_retry`.",
    ),
    WITHHELD: ("The run qualified, but the last check said no", f"{_NONE} each run gives its reason."),
    UNCHECKED: ("The backtest could not judge the run", f"{_NONE} each run gives its reason."),
}

_MOST_SUSPECTS = 15


def rank(runs: Sequence[FailedRun]) -> list[Reason]:
    """The commonest first. A run counts under each of its reasons."""
    by_code = defaultdict(list)
    for run in runs:
        for code in run.reasons:
            by_code[code].append(run)
    reasons = []
    for code, refused in by_code.items():
        title, setting = REASONS.get(
            code, (code.replace("_", " ").capitalize(), "Each run gives its reason.")
        )
        reasons.append(
            Reason(code=code, title=title, setting=setting, runs=refused, tests=_suspects(code, refused))
        )
    return sorted(reasons, key=lambda each: (-len(each.runs), -each.passed_on_rerun, each.code))


def _suspects(code: str, runs: Sequence[FailedRun]) -> list[Suspect]:
    """Those whose runs passed when re-run are the ones worth listing, so they come first."""
    failures = [(test, run) for run in runs for test, verdict in run.tests.items() if verdict == code]
    passes = Counter(test for test, run in failures if run.passed_on_rerun)
    suspects = [Suspect(test, n, passes[test]) for test, n in Counter(test for test, _ in failures).items()]
    return sorted(suspects, key=lambda each: (-each.passed_on_rerun, -each.runs, each.test))[:_MOST_SUSPECTS]
