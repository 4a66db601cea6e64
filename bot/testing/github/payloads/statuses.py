"""Commit statuses."""

from __future__ import annotations

from typing import TYPE_CHECKING

from .accounts import user_json
from .common import Json, api_url, identity, node_id, timestamp, web_url
from .repositories import commit_json

if TYPE_CHECKING:
    from ..model.git import Commit
    from ..model.repository import Repository
    from ..model.statuses import Status


def status_json(status: Status) -> Json:
    url = f"{api_url(status.repository)}/statuses/{status.commit.sha}"
    return {**_essentials(status), **identity("StatusContext", status.id), "url": url}


def status_event_json(status: Status) -> Json:
    repository, commit = status.repository, status.commit
    tip = {"sha": commit.sha, "url": f"{api_url(repository)}/commits/{commit.sha}"}
    return {
        **_essentials(status),
        "sha": commit.sha,
        "name": repository.full_name,
        "commit": _commit_json(repository, commit),
        # A fork's branch is not among them, and no pull request is named.
        "branches": [
            {"name": name, "commit": tip, "protected": False}
            for name, each in repository.branches.items()
            if each is commit
        ],
    }


def _essentials(status: Status) -> Json:
    return {
        "id": status.id,
        "state": status.state,
        "context": status.context,
        "description": None,
        "target_url": status.url,
        "avatar_url": None,
        "created_at": timestamp(status.created_at),
        "updated_at": timestamp(status.created_at),
    }


def _commit_json(repository: Repository, commit: Commit) -> Json:
    def links(sha: str) -> Json:
        return {"sha": sha, "url": f"{api}/commits/{sha}", "html_url": f"{web_url(repository)}/commit/{sha}"}

    api, brief = api_url(repository), commit_json(commit)
    signature = {**brief["author"], "date": brief["timestamp"]}
    unsigned = {
        "verified": False,
        "reason": "unsigned",
        **dict.fromkeys(("signature", "payload", "verified_at")),
    }
    return {
        **links(commit.sha),
        "node_id": node_id("Commit", int(commit.sha[:8], 36)),
        "comments_url": f"{api}/commits/{commit.sha}/comments",
        **dict.fromkeys(("author", "committer"), user_json(repository.world.user(commit.author))),
        "parents": [links(commit.parent.sha)] if commit.parent else [],
        "commit": {
            "author": signature,
            "committer": signature,
            "message": commit.message,
            "tree": {"sha": brief["tree_id"], "url": f"{api}/git/trees/{brief['tree_id']}"},
            "url": f"{api}/git/commits/{commit.sha}",
            "comment_count": 0,
            "verification": unsigned,
        },
    }
