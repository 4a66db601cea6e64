"""The least that aiohttp and gidgethub can do: check the signature, parse the payload, store nothing.

With CHECKS set, it also answers each webhook with a check run, without reading anything first.
"""

import asyncio
import os

import aiohttp
import uvloop
from aiohttp import web
from gidgethub import apps, sansio
from gidgethub.aiohttp import GitHubAPI

SECRET, CHECKS = os.environ["WEBHOOK_SECRET"], "CHECKS" in os.environ


class Checker:
    def __init__(self, session: aiohttp.ClientSession) -> None:
        self._github = GitHubAPI(session, "bare", base_url=os.environ["API_URL"])
        self._tokens: dict[int, str] = {}
        self._jwt = apps.get_jwt(app_id=os.environ["APP_ID"], private_key=os.environ["PRIVATE_KEY"])

    async def check(self, payload: dict) -> None:
        installation = payload["installation"]["id"]
        if installation not in self._tokens:
            path = f"/app/installations/{installation}/access_tokens"
            self._tokens[installation] = (await self._github.post(path, data=b"", jwt=self._jwt))["token"]
        await self._github.post(
            f"/repos/{payload['repository']['full_name']}/check-runs",
            data={
                "name": "Bare",
                "head_sha": payload["pull_request"]["head"]["sha"],
                "conclusion": "success",
            },
            oauth_token=self._tokens[installation],
        )


async def main() -> None:
    async def receive(request: web.Request) -> web.Response:
        event = sansio.Event.from_http(request.headers, await request.read(), secret=SECRET)
        if CHECKS and event.event == "pull_request":
            tasks.create_task(checker.check(event.data))
        return web.Response(text="ok\n")

    async with aiohttp.ClientSession() as session, asyncio.TaskGroup() as tasks:
        checker = Checker(session)
        application = web.Application()
        application.router.add_post("/webhook", receive)
        runner = web.AppRunner(application, access_log=None)
        await runner.setup()
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        print(f"Listening on http://127.0.0.1:{runner.addresses[0][1]}", flush=True)
        await asyncio.Future()


if __name__ == "__main__":
    uvloop.run(main())
