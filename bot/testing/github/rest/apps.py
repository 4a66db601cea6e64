"""The App itself: its identity, its tokens and its registration."""

from datetime import UTC, datetime

from ..payloads.accounts import app_json
from ..payloads.common import timestamp
from .access import SUSPENDED
from .routing import ApiError, Reply, Request, found, route


@route("GET", "/app", credentials="jwt")
def get_app(request: Request) -> Reply:
    count = sum(each.app is request.app for each in request.github.installations)
    return Reply({**app_json(request.app), "installations_count": count})


@route("POST", "/app/installations/{installation_id}/access_tokens", credentials="jwt")
def create_token(request: Request) -> Reply:
    own = {each.id: each for each in request.github.installations if each.app is request.app}
    installation = found(own.get(request.number("installation_id")))
    if installation.suspended:
        raise ApiError(403, SUSPENDED)
    token = installation.mint_token()
    body = {
        "token": token.value,
        "expires_at": timestamp(datetime.fromtimestamp(token.expires_at, UTC)),
        "permissions": dict(request.app.permissions),
        "repository_selection": "selected",
    }
    return Reply(body, 201)


@route("POST", "/app-manifests/{code}/conversions", credentials="none")
def convert_manifest(request: Request) -> Reply:
    app = found(request.github.manifest_codes.pop(request.parameters["code"], None))
    secrets = {
        "client_secret": app.client_secret,
        "webhook_secret": app.webhook_secret,
        "pem": app.private_key,
    }
    return Reply(app_json(app) | secrets, 201)
