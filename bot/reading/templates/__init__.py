"""Read a repository's templates, and judge a report or a pull request against them."""

from bot.reading.templates.answers import unfilled
from bot.reading.templates.model import Kind, Section, Template, TemplateError
from bot.reading.templates.pull_requests import PullRequestReview, review_pull_request
from bot.reading.templates.reader import read_template
from bot.reading.templates.review import Review, review_report

__all__ = [
    "Kind",
    "PullRequestReview",
    "Review",
    "Section",
    "Template",
    "TemplateError",
    "read_template",
    "review_pull_request",
    "review_report",
    "unfilled",
]
