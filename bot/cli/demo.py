"""`usher demo`."""

import asyncio


def demo() -> None:
    """Watch the real server do its four jobs against a simulated GitHub. Needs no account and no network."""
    from bot.logging_setup import configure_logging
    from bot.testing.demo import play

    configure_logging("error")
    asyncio.run(play())
