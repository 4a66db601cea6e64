"""Send signed webhooks from a process of its own, cheaply enough not to be what is measured."""

import asyncio
import hmac
import itertools
import re
import statistics
import time
import uuid
from collections.abc import Awaitable, Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from functools import cache
from multiprocessing import get_context

import uvloop
from yarl import URL

CONNECTIONS = 32

Webhook = bytes
"""A whole request, with `_ID` in place of its delivery id."""

_ID = b"00000000-0000-0000-0000-000000000000"
_LENGTH = re.compile(rb"content-length: (\d+)", re.IGNORECASE)


@dataclass
class Answers:
    ids: list[str] = field(default_factory=list)
    """Of the deliveries that were acknowledged. Any other answer ends the benchmark."""
    delays: list[float] = field(default_factory=list)
    seconds: float = 0

    @property
    def rate(self) -> float:
        return len(self.ids) / self.seconds


def signed(body: bytes, secret: str) -> Webhook:
    head = (
        "POST /webhook HTTP/1.1\r\nHost: localhost\r\nUser-Agent: GitHub-Hookshot/simulated\r\n"
        f"X-GitHub-Delivery: {_ID.decode()}\r\nX-GitHub-Event: pull_request\r\n"
        f"X-Hub-Signature-256: sha256={hmac.digest(secret.encode(), body, 'sha256').hex()}\r\n"
        f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n"
    )
    return head.encode() + body


def milliseconds(delays: list[float], percentile: int) -> float:
    return statistics.quantiles(delays, n=100, method="inclusive")[percentile - 1] * 1000


async def flood(url: str, webhooks: list[Webhook], seconds: float) -> Answers:
    """Each connection sends its next webhook as soon as the last is answered."""
    return await _elsewhere(_flood, URL(url), webhooks, seconds)


async def steady(url: str, webhooks: list[Webhook], seconds: float, rate: int) -> Answers:
    """Each on a new connection and timed from when it was due, so a stall shows in all that it delays."""
    return await _elsewhere(_steady, URL(url), webhooks, seconds, rate)


async def _flood(url: URL, webhooks: list[Webhook], seconds: float) -> Answers:
    answers, supply, start = Answers(), itertools.cycle(webhooks), time.perf_counter()

    async def keep_sending() -> None:
        reader, writer = await asyncio.open_connection(url.host, url.port)
        while (moment := time.perf_counter()) < start + seconds:
            await _deliver(reader, writer, next(supply), moment, answers)
        writer.close()

    await asyncio.gather(*(keep_sending() for _ in range(CONNECTIONS)))
    answers.seconds = time.perf_counter() - start
    return answers


async def _steady(url: URL, webhooks: list[Webhook], seconds: float, rate: int) -> Answers:
    answers, start = Answers(seconds=seconds), time.perf_counter()

    async def send(webhook: Webhook, due: float) -> None:
        reader, writer = await asyncio.open_connection(url.host, url.port)
        await _deliver(reader, writer, webhook, due, answers)
        writer.close()

    async with asyncio.TaskGroup() as tasks:
        for number, webhook in zip(range(int(seconds * rate)), itertools.cycle(webhooks)):
            due = start + number / rate
            await asyncio.sleep(due - time.perf_counter())
            # A timer can ring a little early.
            tasks.create_task(send(webhook, min(due, time.perf_counter())))
    return answers


async def _deliver(
    reader: asyncio.StreamReader, writer: asyncio.StreamWriter, webhook: Webhook, due: float, answers: Answers
) -> None:
    delivery_id = str(uuid.uuid4())
    writer.write(webhook.replace(_ID, delivery_id.encode(), 1))
    head = await reader.readuntil(b"\r\n\r\n")
    length = _LENGTH.search(head)
    body = await (reader.readexactly(int(length[1])) if length else reader.readuntil(b"0\r\n\r\n"))
    if not head.startswith((b"HTTP/1.1 200", b"HTTP/1.1 202")):
        raise RuntimeError(f"a webhook was refused: {head + body!r}")
    answers.ids.append(delivery_id)
    answers.delays.append(time.perf_counter() - due)


async def _elsewhere(send: Callable[..., Awaitable[Answers]], *arguments: object) -> Answers:
    return await asyncio.get_running_loop().run_in_executor(_process(), _run, send, *arguments)


@cache
def _process() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, get_context("spawn"))


def _run(send: Callable[..., Awaitable[Answers]], *arguments: object) -> Answers:
    return uvloop.run(send(*arguments))
