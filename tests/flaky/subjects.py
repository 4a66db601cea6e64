from datetime import UTC, datetime

from bot.model.subjects import CiRun, PullRequest, Repository, User

NOW = datetime(2026, 3, 1, tzinfo=UTC)
REPOSITORY = Repository(id=1, full_name="acme/shop", default_branch="main", url="https://git.test/acme/shop")
PULL_REQUEST = PullRequest(
    repository=REPOSITORY,
    number=3,
    url=f"{REPOSITORY.url}/pull/3",
    title="Round the totals",
    body="",
    author=User(login="contributor"),
    labels=(),
    is_open=True,
    locked=False,
    comment_count=0,
    created_at=NOW,
    updated_at=NOW,
    head_sha="3f2a9c1" + "0" * 33,
    head_branch="totals",
    base_branch="main",
    draft=False,
    merged=False,
)
RUN = CiRun(
    repository=REPOSITORY,
    provider="actions",
    id="10",
    attempt=1,
    url="https://ci.test/run",
    name="CI",
    workflow="actions:1",
    workflow_path="ci.yml",
    conclusion="failure",
    trigger="pull_request",
    head_sha=PULL_REQUEST.head_sha,
    head_branch="totals",
    head_owner="acme",
    created_at=NOW,
    updated_at=NOW,
)
