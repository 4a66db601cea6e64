"""Put the routes and the service together, and listen."""

import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import partial

from aiohttp import web

from bot.credentials import find_credentials
from bot.engine.rulebook import Rulebook
from bot.errors import UsageError
from bot.service import Service, open_service
from bot.settings import Settings
from bot.store.queue import Pacing
from bot.web import health, webhook
from bot.web.setup import Setup


@dataclass(frozen=True)
class Server:
    service: Service
    url: str
    setup_url: str | None


@asynccontextmanager
async def serving(settings: Settings, rulebook: Rulebook, pacing: Pacing) -> AsyncIterator[Server]:
    """On leaving, the port closes first; then running jobs finish, and the database closes last."""
    credentials = find_credentials(settings)
    async with open_service(settings, rulebook, pacing) as service:
        setup = Setup(service)
        if credentials is None:
            setup.require_a_place_for_credentials()
        # No access log: the setup page's address holds its token.
        runner = web.AppRunner(_application(service, setup), access_log=None, shutdown_timeout=1)
        await runner.setup()
        try:
            url = await _listen(runner, settings)
            if credentials:
                service.activate(credentials)
            yield Server(service, url, None if credentials else f"{url}/setup?token={setup.token}")
        finally:
            await runner.cleanup()


def _application(service: Service, setup: Setup) -> web.Application:
    application = web.Application(client_max_size=webhook.LARGEST_BODY + 1)
    application.add_routes(
        [
            web.post("/webhook", partial(webhook.receive, service)),
            web.get("/healthz", partial(health.healthy, service)),
            web.get("/readyz", partial(health.ready, service)),
            web.get("/metrics", partial(health.report_metrics, service)),
            web.get("/", setup.home),
            web.get("/setup", setup.form),
            web.post("/setup", setup.review),
            web.get("/setup/callback", setup.callback, allow_head=False),
        ]
    )
    return application


async def _listen(runner: web.AppRunner, settings: Settings) -> str:
    host = settings.host
    try:
        await web.TCPSite(runner, host, settings.port).start()
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
        raise UsageError(
            f"cannot listen on {host}:{settings.port} ({cause}); change PORT or USHER_HOST"
        ) from None
    shown = "localhost" if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    return f"http://{shown}:{runner.addresses[0][1]}"
