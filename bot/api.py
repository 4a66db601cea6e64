"""All that a rule may import from Usher. Every name here is public, and keeps working in later versions."""

from pydantic import Field

from bot.context import Context
from bot.flaky import api as flaky
from bot.model.details import CiJob, CiStep, Comment, Fact, LabelChange, PastRetry, RecentRetries
from bot.model.markup import code, link, listed, plain
from bot.model.options import LabelName, Mode, Options
from bot.model.outcomes import Label, Note, Outcome, Outcomes, Passed, Problem, Record, Retry, Skipped, Wake
from bot.model.rules import Request, command, rule
from bot.model.subjects import CiRun, Issue, MergeGroup, PullRequest, Repository, SubjectKey, User
from bot.reading.environment import KNOWN_FACTS, read_environment
from bot.reading.flaky_reports import read_flaky_report
from bot.reading.identity import lookup_key, same_test
from bot.reading.jira_keys import corrected_title, find_keys, title_with_key
from bot.reading.logs import LogReading, read_log
from bot.reading.markdown import prose
from bot.reading.patterns import NarrowRegex, PathPattern, PathPatterns, Regex
from bot.reading.references import fixed_issues
from bot.reading.templates import Review, Section, Template, review_report

__all__ = [
    "KNOWN_FACTS",
    "CiJob",
    "CiRun",
    "CiStep",
    "Comment",
    "Context",
    "Fact",
    "Field",
    "Issue",
    "Label",
    "LabelChange",
    "LabelName",
    "LogReading",
    "MergeGroup",
    "Mode",
    "NarrowRegex",
    "Note",
    "Options",
    "Outcome",
    "Outcomes",
    "Passed",
    "PastRetry",
    "PathPattern",
    "PathPatterns",
    "Problem",
    "PullRequest",
    "RecentRetries",
    "Record",
    "Regex",
    "Repository",
    "Request",
    "Retry",
    "Review",
    "Section",
    "Skipped",
    "SubjectKey",
    "Template",
    "User",
    "Wake",
    "code",
    "command",
    "corrected_title",
    "find_keys",
    "fixed_issues",
    "flaky",
    "link",
    "listed",
    "lookup_key",
    "plain",
    "prose",
    "read_environment",
    "read_flaky_report",
    "read_log",
    "review_report",
    "rule",
    "same_test",
    "title_with_key",
]
