"""Ask each pull request to name its Jira ticket, and keep Jira in step with it."""

from .options import JiraLink
from .verdict import jira_link

__all__ = ["JiraLink", "jira_link"]
