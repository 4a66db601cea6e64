"""The REST API. Importing a module of endpoints registers them."""

from . import actions, apps, checks, commits, issue_tracker, issues, labels, pulls, repositories, statuses
from .routing import ROUTES

__all__ = [
    "ROUTES",
    "actions",
    "apps",
    "checks",
    "commits",
    "issue_tracker",
    "issues",
    "labels",
    "pulls",
    "repositories",
    "statuses",
]
