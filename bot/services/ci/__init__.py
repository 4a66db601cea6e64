"""CI systems. A plug-in imports what it needs from here."""

from bot.services.ci.provider import CiProvider, CiSystem, NewReader, read_stream

__all__ = ["CiProvider", "CiSystem", "NewReader", "read_stream"]
