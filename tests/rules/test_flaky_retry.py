import pytest

from bot.testing import stories
from bot.testing.github import Job, Step
from tests.support import (
    be_patient,
    calls,
    decision_log,
    open_issue,
    open_pull_request,
    pytest_log,
    said,
    say,
    until,
)

TEST = "tests/test_loader.py::test_workers"
FLAKE = Job("linux", "failure", log=pytest_log(TEST))
NEW_FAILURE = Job("linux", "failure", log=stories.UNKNOWN_FAILURE_LOG)
UNITTEST_LOG = """\
..F.
======================================================================
FAIL: test_workers (tests.test_loader.LoaderTest.test_workers)
----------------------------------------------------------------------
Traceback (most recent call last):
  File "tests/test_loader.py", line 9, in test_workers
AssertionError: 3 != 4

----------------------------------------------------------------------
Ran 4 tests in 0.210s

FAILED (failures=1)
"""
FAIL_FAST = 'The strategy configuration was canceled because "test.linux" failed'
RUNNER_LOST = "The hosted runner lost communication with the server."
DEPLOYING = (
    stories.WORKFLOW + "  site:\n    needs: linux\n    environment: production\n    steps: [{run: make up}]\n"
)


def install(stage, options="", *, mode="enforce", workflow=stories.WORKFLOW, name="acme/widgets"):
    retry = f"flaky_retry: {{known: [test_workers], {options}}}"
    configuration = f"mode: {mode}\nrules:\n  flaky_report: {{}}\n  {retry}\n"
    return stage.repository(configuration, {".github/workflows/ci.yml": workflow}, name)


@pytest.fixture
def repository(stage):
    return install(stage)


async def fail(stage, repository, jobs=(FLAKE,), pr=None, **details):
    pr = pr or await open_pull_request(stage, repository, **details)
    run = repository.finish_run(pr, jobs=jobs)
    await stage.settle()
    return pr, run


async def fail_again(stage, run, job=FLAKE):
    run.finish([job])
    await stage.settle()


@pytest.mark.parametrize("log", [pytest_log(TEST), UNITTEST_LOG], ids=["pytest", "unittest"])
async def test_a_known_flaky_failure_is_rerun_and_the_token_stays_with_github(stage, repository, log):
    _, run = await fail(stage, repository, [Job("linux", "failure", log=log), Job("windows")], fork=True)

    assert run.reruns == [stage.app.login]
    [download] = stage.github.downloads
    assert download.status == 200
    assert "authorization" not in {name.lower() for name in download.headers}


async def test_a_failure_that_usher_knows_nothing_about_gets_no_comment_unless_asked(stage, repository):
    pr, run = await fail(stage, repository, [NEW_FAILURE])
    assert (run.reruns, said(pr)) == ([], None)

    await say(stage, pr, "/usher explain", by="contributor")
    assert "is not known to be flaky" in said(pr)

    pr, _ = await fail(stage, install(stage, "comment: always", name="acme/gadgets"), [NEW_FAILURE])
    assert "assert 31 == 32" in said(pr)


async def test_the_budget_is_per_workflow_and_commit_and_survives_restarts_and_repeats(stage, repository):
    pr, run = await fail(stage, repository)
    await stage.start()
    await fail_again(stage, run)
    assert "retry 2 of 2" in said(pr)
    await fail_again(stage, run)
    for delivery in [each for each in stage.github.deliveries if each.event == "workflow_run"]:
        stage.github.outbox.queue(stage.app, delivery.event, delivery.payload)
    _, same_workflow = await fail(stage, repository, pr=pr)

    assert (len(run.reruns), same_workflow.reruns) == (2, [])
    assert "`max_retries` is 2" in said(pr)

    other_workflow = repository.finish_run(
        pr, workflow="Extra", path=".github/workflows/extra.yml", jobs=[FLAKE]
    )
    await stage.settle()
    pr.push()
    _, next_commit = await fail(stage, repository, pr=pr)
    assert other_workflow.reruns == next_commit.reruns == [stage.app.login]


async def test_two_runs_at_once_cannot_overdraw_the_budget(stage):
    repository = install(stage, "max_retries: 1")
    pr = await open_pull_request(stage, repository)
    stage.github.latency = 0.02

    runs = [repository.finish_run(pr, jobs=[FLAKE], event=event) for event in ("push", "pull_request")]
    await stage.settle()

    assert sum(len(run.reruns) for run in runs) == 1


async def test_peoples_reruns_are_not_counted(stage):
    repository = install(stage, "max_retries: 1")
    _, run = await fail(stage, repository, [NEW_FAILURE])
    run.rerun(by="maintainer")

    await fail_again(stage, run)

    assert run.reruns == ["maintainer", stage.app.login]


@pytest.mark.parametrize("cap", ["repository", "installation"])
async def test_hourly_caps_hold_for_runs_that_fail_together(stage, cap):
    await stage.start(retries_per_hour=2 if cap == "installation" else 100)
    first = install(stage, "max_per_hour: 2" if cap == "repository" else "")
    homes = [first] * 4 if cap == "repository" else [first, install(stage, name="acme/gadgets")] * 2
    prs = [(home, await open_pull_request(stage, home)) for home in homes]

    runs = [home.finish_run(pr, jobs=[FLAKE]) for home, pr in prs]
    await stage.settle()

    assert sum(len(run.reruns) for run in runs) == 2
    reasons = [
        f.summary
        for home in set(homes)
        for d in await decision_log(stage, home)
        for f in d.findings.get("flaky_retry", ())
    ]
    assert any("hour" in reason for reason in reasons)


@pytest.mark.parametrize("change", ["push", "close", "rerun", "pause"])
async def test_what_happens_while_the_log_is_read_stops_the_retry(stage, repository, change):
    pr = await open_pull_request(stage, repository)
    slow = stage.github.fail("GET", "^/blobs/", status=None, delay=1.5 if change == "pause" else 0.3)
    run = repository.finish_run(pr, jobs=[FLAKE])
    await until(lambda: slow.hits)

    changes = {"push": pr.push, "close": pr.close, "rerun": run.rerun}
    changes.get(change, lambda: pr.comment(by="maintainer", body="/usher pause"))()
    await stage.settle()

    assert not any("rerun" in call for call in calls(stage))
    assert "Re-running" not in (said(pr) or "")


@pytest.mark.parametrize("after_effect", [False, True])
async def test_a_rerun_whose_answer_is_lost_happens_once(stage, repository, after_effect):
    stage.github.fail("POST", "/rerun-failed-jobs$", after_effect=after_effect)

    pr, run = await fail(stage, repository)

    assert run.reruns == [stage.app.login]
    assert sum("rerun" in call for call in calls(stage)) == (1 if after_effect else 2)
    assert "retry 1 of 2" in said(pr)


async def test_githubs_refusal_is_passed_on_and_not_repeated(stage, repository):
    stage.github.fail(
        "POST", "/rerun-failed-jobs$", status=403, message="This workflow run cannot be retried", times=None
    )

    pr, _ = await fail(stage, repository)

    assert sum("rerun" in call for call in calls(stage)) == 1
    assert "Could not re-run" in said(pr)
    assert "cannot be retried" in said(pr)


@pytest.mark.parametrize(("path", "status"), [("/logs$", 404), ("/logs$", 502), ("^/blobs/", 503)])
async def test_a_log_that_is_late_is_waited_for(stage, repository, path, status):
    await be_patient(stage)
    stage.github.fail("GET", path, status=status)

    _, run = await fail(stage, repository)

    assert len(run.reruns) == 1


@pytest.mark.parametrize(
    ("other", "reason"),
    [
        (Job("windows", "failure", log_status=410), "has no log"),
        (Job("windows", "failure", log="src/a.c:3:5: error: expected ';' before 'return'"), "`windows`"),
        (Job("windows", "cancelled", annotations=["The run was canceled by @maintainer."]), "stopped"),
        (
            Job(
                "windows",
                "failure",
                steps=[Step("Test", "failure", pytest_log(TEST)), Step("Licences", "failure")],
            ),
            "Licences",
        ),
    ],
)
async def test_any_other_failure_stops_the_retry_and_is_named(stage, other, reason):
    pr, run = await fail(stage, install(stage, "comment: always"), [FLAKE, other])

    assert run.reruns == []
    assert reason in said(pr)


@pytest.mark.parametrize(
    "other",
    [
        Job("windows", "cancelled", annotations=[FAIL_FAST]),
        Job("windows", "failure", log="##[error]The runner has received a shutdown signal."),
        Job("windows", "failure", steps=[], log_status=410, annotations=[RUNNER_LOST]),
        Job("windows", "failure", log="mirror.internal answered: try again later"),
    ],
    ids=["fail-fast", "shutdown", "runner lost", "own pattern"],
)
async def test_fail_fast_and_infrastructure_faults_do_not(stage, other):
    _, run = await fail(
        stage, install(stage, r"infrastructure: ['mirror\.internal answered']"), [FLAKE, other]
    )

    assert len(run.reruns) == 1


async def test_a_pattern_reads_a_runner_that_usher_does_not_know(stage):
    repository = install(stage, r"failed_test_patterns: ['^\*\*\* (\w+) went wrong']")

    _, run = await fail(stage, repository, [Job("linux", "failure", log="*** test_workers went wrong")])

    assert len(run.reruns) == 1


@pytest.mark.parametrize(
    ("details", "reason"),
    [
        ({"files": ["tests/test_loader.py"]}, "changes"),
        ({"title": "Make test_workers deterministic"}, "it fixes"),
        ({"body": "Fixes #1"}, "it fixes"),
        ({"files": [".github/workflows/ci.yml"]}, "changes the workflow"),
    ],
)
async def test_a_pull_request_is_not_excused_from_what_it_touches(stage, details, reason):
    repository = install(stage, "comment: always")
    await open_issue(stage, repository, "Flaky test: test_loader.test_workers", author="maintainer")

    pr, run = await fail(stage, repository, **details)

    assert run.reruns == []
    assert reason in said(pr)


@pytest.mark.parametrize(
    ("options", "reruns"), [("", 0), ("allow: site", 1), ("allow: site, deny: 'lin*'", 0)]
)
async def test_a_job_that_deploys_is_not_run_again(stage, options, reruns):
    repository = install(stage, options, workflow=DEPLOYING)

    _, run = await fail(stage, repository, [FLAKE, Job("site", "skipped")])

    assert len(run.reruns) == reruns


async def test_too_many_failed_jobs_cost_no_log(stage):
    repository = stage.repository("rules: {flaky_retry: {known: test_workers}}")
    _, run = await fail(
        stage, repository, [Job(f"job {n}", "failure", log=pytest_log(TEST)) for n in range(6)]
    )

    assert (run.reruns, stage.github.downloads) == ([], [])


async def on_main(stage, repository, job):
    repository.push({"src/a.py": str(len(repository.runs))})
    run = repository.finish_run(None, branch="main", event="push", jobs=[job])
    await stage.settle()
    return run


async def test_a_test_that_keeps_failing_on_the_base_branch_is_broken_not_flaky(stage, repository):
    assert [(await on_main(stage, repository, FLAKE)).reruns for _ in range(2)] == [[], []]
    assert (await fail(stage, repository))[1].reruns

    await on_main(stage, repository, FLAKE)
    pr, run = await fail(stage, repository)
    assert run.reruns == []
    assert "Already failing on `main`, not your change" in said(pr)

    await on_main(stage, repository, Job("linux"))
    assert (await fail(stage, repository))[1].reruns


async def test_a_forks_main_is_not_the_base_branch(stage, repository):
    for number in range(3):
        await fail(stage, repository, fork=True, branch="main", author=f"contributor-{number}")

    assert (await fail(stage, repository))[1].reruns


async def test_the_default_branch_is_rerun_on_request_at_its_newest_commit_only(stage):
    repository = install(stage, "default_branch: true")
    old = await on_main(stage, repository, FLAKE)
    assert len(old.reruns) == 1

    await on_main(stage, repository, Job("linux"))
    await fail_again(stage, old)
    assert len(old.reruns) == 1


@pytest.mark.parametrize("mode", ["advise", "observe"])
async def test_only_enforce_reruns(stage, mode):
    repository = install(stage, mode=mode)

    pr, run = await fail(stage, repository)

    assert run.reruns == []
    assert ("a maintainer can re-run" in said(pr)) if mode == "advise" else said(pr) is None
    results = {
        a.result for d in await decision_log(stage, repository) for a in d.actions if "re-run" in a.what
    }
    assert results == {"withheld" if mode == "advise" else "observed"}


async def test_skip_switches_retries_off_for_one_pull_request(stage, repository):
    pr = await open_pull_request(stage, repository)
    await say(stage, pr, "/usher skip flaky_retry we are hunting this flake")

    assert (await fail(stage, repository, pr=pr))[1].reruns == []


async def test_a_new_push_clears_the_note(stage, repository):
    pr, _ = await fail(stage, repository)
    pr.push()
    await stage.settle()

    assert "Resolved" in said(pr)


async def test_ci_gives_way_when_the_quota_is_low(stage, repository):
    stage.github.install(stage.app, repository).remaining = 500
    pr = await open_pull_request(stage, repository)
    stage.github.calls.clear()

    repository.finish_run(pr, jobs=[FLAKE])
    another = repository.open_pull_request(author="contributor", title="Another change")
    await stage.settle(later_too=False)

    assert repository.check_runs(another.head_sha)
    assert not any("/actions/" in call for call in calls(stage))
    assert (await stage.server.service.queue.backlog()).later == 1


async def test_the_author_may_ask_within_the_budget_and_a_maintainer_beyond_it(stage):
    repository = install(stage, "max_retries: 1")
    pr, run = await fail(stage, repository, [NEW_FAILURE], fork=True)

    assert (await say(stage, pr, "/usher retry", by="passer-by")).reactions == ["-1"]
    await say(stage, pr, "/usher retry", by="contributor")
    assert len(run.reruns) == 1
    assert "`contributor` asked" in said(pr)

    await fail_again(stage, run, NEW_FAILURE)
    await say(stage, pr, "/usher retry", by="contributor")
    assert len(run.reruns) == 1
    assert "`max_retries` is 1" in said(pr)

    await say(stage, pr, "/usher retry")
    assert len(run.reruns) == 2

    await fail_again(stage, run, NEW_FAILURE)
    assert len(run.reruns) == 2


async def test_a_run_that_awaits_approval_is_never_started(stage, repository):
    pr = await open_pull_request(stage, repository, fork=True)
    run = repository.finish_run(pr, jobs=[], conclusion="action_required")

    request = await say(stage, pr, "/usher retry")

    assert (run.reruns, request.reactions) == ([], ["confused"])


async def test_the_default_branch_may_not_move_on_while_the_log_is_read(stage):
    repository = stage.repository("rules: {flaky_retry: {known: test_workers, default_branch: true}}")
    slow = stage.github.fail("GET", "^/blobs/", status=None, delay=0.3)
    run = repository.finish_run(None, branch="main", event="push", jobs=[FLAKE])
    await until(lambda: slow.hits)

    repository.push({"src/a.py": "newer"})
    repository.start_run(None, branch="main", event="push")
    await stage.settle()

    assert run.reruns == []


async def test_a_forks_main_is_not_a_newer_run_of_the_default_branch(stage):
    repository = install(stage, "default_branch: true")
    pr = await open_pull_request(stage, repository, fork=True, branch="main")

    run = repository.finish_run(None, branch="main", event="push", jobs=[FLAKE])
    repository.start_run(pr)
    await stage.settle()

    assert len(run.reruns) == 1


async def test_broken_on_the_base_branch_with_another_error_is_not_called_the_same(stage, repository):
    for _ in range(3):
        await on_main(
            stage, repository, Job("linux", "failure", log=pytest_log(TEST, error="OSError: no disk"))
        )

    pr, run = await fail(stage, repository)

    assert run.reruns == []
    assert "with another error" in said(pr)
    assert "not your change" not in said(pr)


@pytest.mark.parametrize(("path", "reruns"), [("src/cli.sh", 1), ("test/cli.bats", 0)])
async def test_where_a_tests_file_is_unknown_any_test_file_may_be_it(stage, repository, path, reruns):
    log = "1..2\nok 1 test_starts\nnot ok 2 test_workers"

    _, run = await fail(stage, repository, [Job("linux", "failure", log=log)], files=[path])

    assert len(run.reruns) == reruns


async def test_confirming_a_test_gives_waiting_pull_requests_their_retry(stage, repository):
    report = await open_issue(stage, repository, "Flaky test: test_auth.test_login")
    pr, run = await fail(
        stage, repository, [Job("linux", "failure", log=pytest_log("test_auth.py::test_login"))]
    )
    assert "not confirmed" in said(pr)

    await say(stage, report, "/usher flaky")

    assert len(run.reruns) == 1
    assert "Re-running" in said(pr)


async def test_at_most_five_logs_are_read_and_each_once(stage, repository):
    jobs = [Job(f"job {n}", "failure", log=pytest_log(TEST)) for n in range(8)]

    repository.finish_run(None, branch="main", event="push", jobs=jobs)
    await stage.settle()

    assert len(stage.github.downloads) == 5


async def test_a_merge_queues_run_is_left_alone(stage, repository):
    run = repository.finish_run(None, branch="main", event="merge_group", jobs=[FLAKE])
    run.branch = "gh-readonly-queue/main/pr-1"
    await stage.settle()

    assert (run.reruns, stage.github.downloads) == ([], [])


async def test_a_change_to_a_called_workflow_is_a_change_to_the_workflow(stage):
    called = ".github/workflows/tests.yml"
    repository = install(stage, workflow=f"jobs: {{all: {{uses: ./{called}}}}}")
    repository.push({called: stories.WORKFLOW})
    jobs = [Job("all / linux", "failure", log=pytest_log(TEST))]

    assert (await fail(stage, repository, jobs))[1].reruns
    assert not (await fail(stage, repository, jobs, files=[called]))[1].reruns


async def test_a_push_to_a_branch_does_not_start_a_job_that_is_for_tags(stage):
    for_tags = DEPLOYING.replace(
        "    environment:", "    if: startsWith(github.ref, 'refs/tags/')\n    environment:"
    )
    repository = install(stage, "default_branch: true", workflow=for_tags)

    assert (await on_main(stage, repository, FLAKE)).reruns


async def test_more_files_than_github_lists_may_hide_the_tests_own(stage, monkeypatch, repository):
    monkeypatch.setattr("rules.flaky_retry._MOST_FILES_LISTED", 3)

    assert not (await fail(stage, repository, files=["a.c", "b.c", "c.c"]))[1].reruns
