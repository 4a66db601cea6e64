"""A simulated GitHub, served over real HTTP on loopback.

`model` holds the state and what people can do to it, `payloads` turns that state into GitHub's JSON, and
`rest` serves it. To add an endpoint, write a function under `@route` in `rest`. To add a webhook, list it in
`events` and emit it from the model.
"""

from .calls import Call
from .faults import Fault
from .model.accounts import App, Installation
from .model.checks import CheckRun
from .model.issues import Comment, Issue
from .model.jobs import Job, Step
from .model.pulls import PullRequest
from .model.repository import Repository
from .model.runs import Run
from .model.statuses import Status
from .simulator import SimulatedGitHub
from .webhooks import Delivery

__all__ = [
    "App",
    "Call",
    "CheckRun",
    "Comment",
    "Delivery",
    "Fault",
    "Installation",
    "Issue",
    "Job",
    "PullRequest",
    "Repository",
    "Run",
    "SimulatedGitHub",
    "Status",
    "Step",
]
