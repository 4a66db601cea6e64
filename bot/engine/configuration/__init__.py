"""Read `usher.yml` and the files that it extends. Each rule's own options model judges its part."""

from bot.engine.configuration.faults import ConfigurationError, Fault, suggestion
from bot.engine.configuration.layers import LARGEST, TOO_LARGE, configuration_text
from bot.engine.configuration.parse import parse_configuration, parse_sources
from bot.engine.configuration.places import PATHS, is_configuration_path

__all__ = [
    "LARGEST",
    "PATHS",
    "TOO_LARGE",
    "ConfigurationError",
    "Fault",
    "configuration_text",
    "is_configuration_path",
    "parse_configuration",
    "parse_sources",
    "suggestion",
]
