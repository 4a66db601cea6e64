"""`usher config`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from bot.cli.files import read_bytes

app = typer.Typer(no_args_is_help=True, help="Work with a repository's usher.yml.")


@app.command()
def check(file: Annotated[Path | None, typer.Argument(help="By default, .github/usher.yml.")] = None) -> None:
    """Exit with 0 if the configuration is valid, and with 1 if not."""
    from bot.engine.configuration import PATHS, ConfigurationError, configuration_text, parse_configuration
    from bot.engine.rulebook import find_rules

    file = file or next(filter(Path.exists, map(Path, PATHS)), Path(PATHS[0]))
    try:
        configuration = parse_configuration(configuration_text(read_bytes(file)), find_rules())
    except ConfigurationError as invalid:
        sys.exit("\n".join(f"{file}: {error}" for error in invalid.errors))
    print(f"{file} is valid. Mode: {configuration.mode}. Rules: {', '.join(configuration.rules) or 'none'}.")
