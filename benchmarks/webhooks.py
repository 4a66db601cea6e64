"""Measure how long `usher serve` takes to acknowledge webhooks: at rest, and while it reads large logs.

Usage: python benchmarks/webhooks.py [--megabytes N] [--rate N]

The server, the simulated GitHub and the sender are three processes on loopback. The memory needs Linux.
"""

import argparse
import asyncio
import hmac
import json
import os
import re
import statistics
import sys
import tempfile
import time
import uuid
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import aiohttp
from logs import BUILD_LINES, STAMP, chunks, repeated

from bot.testing.github import App, Job, SimulatedGitHub

SECONDS = 8
RUNS = 2


async def send(url: str, secret: str, body: bytes, rate: int) -> list[float]:
    """At fixed times, so that a stall shows in every delivery that it delays."""
    signature = "sha256=" + hmac.digest(secret.encode(), body, "sha256").hex()
    headers = {"X-GitHub-Event": "issue_comment", "X-Hub-Signature-256": signature}

    async def deliver(session: aiohttp.ClientSession, due: float) -> float:
        await asyncio.sleep(due - time.monotonic())
        async with session.post(
            url, data=body, headers=headers | {"X-GitHub-Delivery": str(uuid.uuid4())}
        ) as answer:
            if await answer.text() != "Stored.\n":
                raise RuntimeError(f"the webhook was not stored: {answer.status}")
        return time.monotonic() - due

    start = time.monotonic() + 0.3
    async with aiohttp.ClientSession() as session:
        return await asyncio.gather(*(deliver(session, start + n / rate) for n in range(SECONDS * rate)))


def send_from_another_process(url: str, secret: str, body: bytes, rate: int) -> list[float]:
    return asyncio.run(send(url, secret, body, rate))


async def start_server(github: SimulatedGitHub, app: App, folder: str) -> asyncio.subprocess.Process:
    settings = {
        "PORT": "0",
        "USHER_GITHUB_API_URL": github.api_url,
        "USHER_APP_ID": str(app.id),
        "USHER_PRIVATE_KEY": app.private_key,
        "USHER_WEBHOOK_SECRET": app.webhook_secret,
        "USHER_LOG_LEVEL": "warning",
    }
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("USHER_")}
    server = await asyncio.create_subprocess_exec(
        sys.executable,
        "-m",
        "bot",
        "serve",
        cwd=folder,
        env=inherited | settings,
        stdout=asyncio.subprocess.PIPE,
    )
    assert server.stdout
    app.webhook_url = (await server.stdout.readline()).decode().split()[-1] + "/webhook"
    return server


def row(name: str, delays: list[float], pid: int) -> str:
    percentiles = statistics.quantiles(delays, n=100)
    peak = int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) / 1000
    seconds = (percentiles[49], percentiles[98], max(delays))
    return f"{name:36}" + "".join(f"{each * 1000:8.1f}" for each in seconds) + f"{peak:9.0f}"


async def measure(folder: str, sender: ProcessPoolExecutor, megabytes: int, rate: int) -> None:
    async with SimulatedGitHub() as github:
        app = github.create_app()
        server = await start_server(github, app, folder)
        try:
            repository = github.create_repository(
                "acme/widgets", files={".github/usher.yml": "rules: flaky_retry"}
            )
            github.install(app, repository)
            prs = [repository.open_pull_request(author="contributor", title="A change") for _ in range(RUNS)]
            prs[0].comment(by="passer-by", body="A comment.")
            await github.drain()
            body = json.dumps(github.deliveries[-1].payload).encode()
            load = partial(send_from_another_process, app.webhook_url, app.webhook_secret, body, rate)
            loop = asyncio.get_running_loop()
            print(f"{f'{rate} webhooks a second':36}{'p50 ms':>8}{'p99 ms':>8}{'max ms':>8}{'peak MB':>9}")
            print(row("at rest (baseline)", await loop.run_in_executor(sender, load), server.pid))

            unsent = [0]
            sample = repeated(BUILD_LINES, STAMP)

            def log() -> Iterator[bytes]:
                unsent[0] += 1
                yield from chunks(sample, megabytes * 10**6)
                unsent[0] -= 1

            for pr in prs:
                repository.finish_run(pr, jobs=[Job("linux", "failure", log=log)])
            delays = await loop.run_in_executor(sender, load)
            if unsent[0] != RUNS:
                sys.exit("The logs were not being read to the end of the measurement; raise --megabytes.")
            print(row(f"reading {RUNS} logs of {megabytes} MB", delays, server.pid))
        finally:
            server.kill()
            await server.wait()


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure webhook acknowledgements while logs are read.")
    parser.add_argument("--megabytes", type=int, default=900, help="the size of each log")
    parser.add_argument("--rate", type=int, default=200, help="webhooks a second")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(1, get_context("spawn")) as sender:
        asyncio.run(measure(folder, sender, arguments.megabytes, arguments.rate))


if __name__ == "__main__":
    main()
