"""Read a repository's issue templates, and judge a report against them."""

from bot.reading.templates.answers import unfilled
from bot.reading.templates.model import Kind, Section, Template, TemplateError
from bot.reading.templates.reader import read_template
from bot.reading.templates.review import Review, review_report

__all__ = [
    "Kind",
    "Review",
    "Section",
    "Template",
    "TemplateError",
    "read_template",
    "review_report",
    "unfilled",
]
