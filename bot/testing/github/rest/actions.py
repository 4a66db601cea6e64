"""Workflow runs, their jobs and logs, and re-runs."""

from ..model.runs import Run
from ..payloads.actions import job_json, run_json
from .routing import REPO, ApiError, Reply, Request, found, not_found, route

RUN = REPO + "/actions/runs/{run_id}"


@route("GET", RUN, "actions")
def get_run(request: Request) -> Reply:
    return Reply(run_json(_find_run(request)))


@route("GET", REPO + "/actions/workflows/{workflow_id}/runs", "actions")
def list_runs_of_workflow(request: Request) -> Reply:
    wanted = request.parameters["workflow_id"]
    workflows = request.repository.workflows.values()
    workflow = found(
        next((each for each in workflows if wanted in (str(each.id), each.path.split("/")[-1])), None)
    )
    return _filtered(request, [run for run in request.repository.runs if run.workflow is workflow])


@route("GET", REPO + "/actions/runs", "actions")
def list_runs(request: Request) -> Reply:
    return _filtered(request, request.repository.runs)


def _filtered(request: Request, oldest_first: list[Run]) -> Reply:
    query = request.query
    runs = [
        run
        for run in reversed(oldest_first)
        # By name alone, so a fork's branch called "main" matches too.
        if query.get("branch") in (None, run.branch)
        and query.get("event") in (None, run.event)
        and query.get("head_sha") in (None, run.commit.sha)
        and query.get("actor") in (None, run.commit.author)
        and query.get("status") in (None, run.status, run.conclusion)
    ]
    return request.page(runs, run_json, "workflow_runs")


@route("GET", RUN + "/attempts/{attempt_number}/jobs", "actions")
def list_jobs(request: Request) -> Reply:
    run, attempt = _find_run(request), request.number("attempt_number")
    if not 1 <= attempt <= run.attempt:
        raise not_found()
    return request.page(run.attempts[attempt - 1], job_json, "jobs")


@route("GET", REPO + "/actions/jobs/{job_id}/logs", "actions")
def get_log(request: Request) -> Reply:
    jobs = {job.id: job for run in request.repository.runs for attempt in run.attempts for job in attempt}
    job = found(jobs.get(request.number("job_id")))
    outcome = found(job.outcome)
    if outcome.log_status:
        raise ApiError(outcome.log_status, "Gone" if outcome.log_status == 410 else "Not Found")
    if outcome.log is None or outcome.conclusion == "skipped":
        raise not_found()
    return Reply(None, 302, {"Location": request.github.storage.signed_url(job)})


@route("POST", RUN + "/rerun-failed-jobs", "actions")
def rerun_failed_jobs(request: Request) -> Reply:
    run = _find_run(request)
    if refusal := run.refusal_to_rerun():
        raise ApiError(403, refusal)
    run.rerun(by=request.app.login)
    return Reply({}, 201)


def _find_run(request: Request) -> Run:
    wanted = request.number("run_id")
    return found(next((run for run in request.repository.runs if run.id == wanted), None))
