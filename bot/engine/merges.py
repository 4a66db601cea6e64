"""Tell a merged pull request from an abandoned one, also where a script does the merging."""

from datetime import timedelta

from bot.model.subjects import PullRequest
from bot.reading.references import fixed_issues
from bot.services.github.repository import RepositoryApi

_COMMITTED_BEFORE = timedelta(days=1)
_COMMITTED_AFTER = timedelta(minutes=10)


async def is_merged(github: RepositoryApi, pr: PullRequest) -> bool:
    if pr.merged or pr.is_open or pr.closed_at is None:
        return pr.merged
    if sha := await github.closed_by_commit(pr.number):
        return bool(await github.contains(pr.base_branch, sha))
    # GitHub heeds closing words on the default branch alone; elsewhere the script closes by hand.
    commits = await github.branch_commits(
        pr.base_branch, pr.closed_at - _COMMITTED_BEFORE, pr.closed_at + _COMMITTED_AFTER
    )
    return any(pr.number in fixed_issues(message, pr.repository.full_name) for _, message in commits)
