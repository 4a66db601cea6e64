"""The REST API. Importing a module of endpoints registers them."""

from . import (
    actions,
    apps,
    checks,
    commits,
    hooks,
    issue_tracker,
    issues,
    labels,
    pulls,
    quota,
    repositories,
    statuses,
    users,
)
from .routing import ROUTES

__all__ = [
    "ROUTES",
    "actions",
    "apps",
    "checks",
    "commits",
    "hooks",
    "issue_tracker",
    "issues",
    "labels",
    "pulls",
    "quota",
    "repositories",
    "statuses",
    "users",
]
