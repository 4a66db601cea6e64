"""`POST /webhook`: verify, route, store, and only then say yes."""

from urllib.parse import parse_qs

import structlog
from aiohttp import web
from gidgethub import ValidationFailure, sansio
from sqlalchemy.exc import DBAPIError

from bot import metrics
from bot.engine.route import MalformedPayload, route
from bot.service import Service

log = structlog.get_logger()

LARGEST_BODY = 25 * 1024 * 1024


async def receive(service: Service, request: web.Request) -> web.Response:
    if service.credentials is None or service.app is None:
        return _answer(503, "not_set_up", "Usher has no App yet: open the setup address that it printed.")
    try:
        body = await request.read()
    except web.HTTPRequestEntityTooLarge:
        return _answer(413, "too_large", "A webhook may be at most 25 MB.")
    signature = request.headers.get("X-Hub-Signature-256", "")
    if not _is_signed(body, signature, service.credentials.webhook_secret):
        return _answer(401, "bad_signature", "X-Hub-Signature-256 does not match USHER_WEBHOOK_SECRET.")
    event, delivery_id = request.headers.get("X-GitHub-Event"), request.headers.get("X-GitHub-Delivery")
    if not (event and delivery_id and delivery_id.isascii()):
        return _answer(400, "malformed", "The headers X-GitHub-Event and X-GitHub-Delivery are required.")

    try:
        delivery = route(
            event,
            delivery_id,
            _json(request, body),
            app_id=service.app.id,
            own_login=service.app.login,
            ci_systems=service.ci_systems,
        )
    except MalformedPayload as error:
        return _answer(400, "malformed", f"The payload is malformed: {error}")
    if delivery is None:
        return _answer(202, "ignored", "Nothing to do.")
    try:
        is_new = await service.queue.accept(delivery)
    except DBAPIError:
        log.exception("A webhook could not be stored", delivery=delivery_id)
        return _answer(503, "not_stored", "The webhook could not be stored.")
    return _answer(202, "stored", "Stored.") if is_new else _answer(202, "repeat", "Already stored.")


def _is_signed(body: bytes, signature: str, secret: str) -> bool:
    # gidgethub would fall back to SHA-1, and raises TypeError on anything but ASCII.
    if not (signature.startswith("sha256=") and signature.isascii()):
        return False
    try:
        sansio.validate_event(body, signature=signature, secret=secret)
    except ValidationFailure:
        return False
    return True


def _json(request: web.Request, body: bytes) -> bytes:
    if request.content_type == "application/x-www-form-urlencoded" and body.startswith(b"payload="):
        return parse_qs(body.decode(errors="replace")).get("payload", [""])[0].encode()
    return body


def _answer(status: int, result: str, text: str) -> web.Response:
    metrics.webhooks.labels(result).inc()
    return web.Response(status=status, text=text + "\n")
