"""`usher serve`."""

import asyncio
import signal
import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from bot.settings import Settings


def serve() -> None:
    """Take GitHub's webhooks and apply the rules. With no credentials, offer the setup page."""
    from bot.logging_setup import configure_logging
    from bot.settings import load_settings

    settings = load_settings()
    configure_logging(settings.log_level)
    # Storing a webhook hands over between threads many times; each must not wait 5 ms for a log reader.
    sys.setswitchinterval(0.0002)
    if sys.platform == "win32":
        asyncio.run(_serve(settings))
    else:
        import uvloop

        uvloop.run(_serve(settings))


async def _serve(settings: "Settings") -> None:
    from bot.engine.rulebook import find_rules
    from bot.store.queue import Pacing
    from bot.web.server import serving

    stop, loop = asyncio.Event(), asyncio.get_running_loop()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: loop.call_soon_threadsafe(stop.set))
    async with serving(settings, find_rules(), Pacing()) as server:
        print(f"Usher is listening on {server.url}", flush=True)
        if server.setup_url:
            print(f"\nIt has no GitHub App yet. Create one here:\n\n  {server.setup_url}\n")
            print("To see it at work first, with no account: make demo (or usher demo)", flush=True)
        await stop.wait()
