"""Tell a pull request's author what failed, what is not their doing, and how a retry went."""

from collections.abc import Iterator, Sequence

from bot.flaky.decision import Decision
from bot.flaky.failures import Failure
from bot.flaky.history import Attempt
from bot.model.details import PastRetry
from bot.model.markup import code, link, listed
from bot.model.outcomes import Note
from bot.model.subjects import PullRequest

_MOST_LISTED = 10
_REMARKS = {
    "suspected": "Reported as flaky in {issue}, but not confirmed.",
    "fixed": "Reported as fixed in {issue}; your branch may lack the fix.",
    "new_error": "Tracked in {issue}, but with another error.",
    "changed": "Known to be flaky, but this pull request changes its file.",
    "claimed": "Known to be flaky, but this pull request is about it.",
}


def run_note(
    pull_request: PullRequest,
    attempts: Sequence[Attempt],
    retries: Sequence[PastRetry],
    limit: int,
    *,
    always: bool,
) -> Note | None:
    """The note on one run, or None where Usher has nothing to add to the CI's own result."""
    own = {retry.attempt: retry for retry in retries if str(retry.run) == attempts[0].run}
    # While a re-run is being sent, nothing can be said of it yet.
    settled = [each for each in attempts if each.number not in own or own[each.number].state != "pending"]
    if not settled:
        return None
    last, sha = settled[-1], code(pull_request.head_sha[:7])
    made = [each for each in settled if each.number in own and own[each.number].state == "done"]
    run = link(code(last.name), last.url)
    if last.decision is None:
        return _after_retry(run, sha, last, made[-1], pull_request) if made else None

    decision, retry = last.decision, own.get(last.number)
    details = list(_details(decision, pull_request))
    if retry and retry.state == "done":
        count = sum(
            each.counts and each.workflow == retry.workflow and each.serial <= retry.serial
            for each in retries
        )
        budget = f"retry {count} of {limit}" if count <= limit else f"retry {count}"
        summary = f"Re-running {_jobs(decision) or run} on {sha} ({budget})."
        return Note(summary, "\n\n".join([*details, _reassurance(last)]))
    if retry:
        return Note(
            f"Could not re-run {run} on {sha}.", "\n\n".join([f"Reason: {code(retry.refusal)}.", *details])
        )
    if decision.retry:
        advice = "Usher only advises in this repository; a maintainer can re-run the failed jobs."
        return Note(f"{run} failed on {sha}, and a re-run may pass.", "\n\n".join([*details, advice]))
    if not (always or made or last.requested_by or _has_something_to_add(decision)):
        return None
    reasons = "\n".join(f"- {refusal.text}" for refusal in decision.refusals[:_MOST_LISTED])
    summary = (
        f"{run} failed again on {sha}, and is not re-run." if made else f"Not re-running {run} on {sha}."
    )
    return Note(summary, "\n\n".join([reasons, *details]))


def _has_something_to_add(decision: Decision) -> bool:
    return bool(decision.outages) or any(failure.verdict != "new" for failure in decision.failures)


def _after_retry(run: str, sha: str, last: Attempt, retried: Attempt, pull_request: PullRequest) -> Note:
    if last.conclusion != "success":
        return Note(f"The re-run of {run} on {sha} ended as {code(last.conclusion)}.")
    earlier = _groups(retried.decision, pull_request) if retried.decision else ()
    return Note(f"{run} passed on {sha} when it was re-run.", "\n\n".join(earlier))


def _reassurance(attempt: Attempt) -> str:
    if attempt.requested_by:
        return f"{code(attempt.requested_by)} asked for it."
    text = "Your change is probably not the cause, so there is nothing to do for now."
    caution = " If it touches this code, read the log: a flaky test can also fail for a real reason."
    return text + caution * bool(attempt.decision and attempt.decision.failures)


def _jobs(decision: Decision) -> str:
    more = len(decision.jobs) - 3
    return listed([*map(code, decision.jobs[:3]), *[f"{more} more"] * (more > 0)])


def _details(decision: Decision, pull_request: PullRequest) -> Iterator[str]:
    yield from _groups(decision, pull_request)
    if decision.stopped_early:
        yield "The test run stopped early, so some tests were left unrun."


def _groups(decision: Decision, pull_request: PullRequest) -> Iterator[str]:
    headings = {
        "new": "New failures:",
        "broken": f"Already failing on {code(pull_request.base_branch)}, not your change:",
        "flaky": "Known flaky tests:",
    }
    for group, heading in headings.items():
        failures = [
            each
            for each in decision.failures
            if (each.verdict if each.verdict in headings else "new") == group
        ]
        lines = [_line(failure, pull_request) for failure in failures[:_MOST_LISTED]]
        lines += ["- … and more in the log."] * (len(failures) > _MOST_LISTED)
        if lines:
            yield "\n".join([heading, "", *lines])
    if decision.outages:
        lines = [f"- {link(code(each.job), each.job_url)}: {code(each.line)}" for each in decision.outages]
        yield "\n".join(["Faults of the infrastructure:", "", *lines])


def _line(failure: Failure, pull_request: PullRequest) -> str:
    error = "crashed" if failure.crashed else code(failure.message, 240) if failure.message else "failed"
    report = link(f"#{failure.issue}", f"{pull_request.repository.url}/issues/{failure.issue}")
    tracked = "Tracked in {issue}." if failure.issue else ""
    remark = _REMARKS.get(failure.verdict, tracked).format(issue=report)
    return f"- {code(failure.test)}: {error} ({link(code(failure.job), failure.job_url)}). {remark}".rstrip()
