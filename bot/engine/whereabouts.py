"""Tell a job's refusal by GitHub from its repository having left the installation."""

import structlog
from sqlalchemy import Connection

from bot.engine.reconcile import reconcile
from bot.engine.visit import Engine
from bot.errors import Postponed, Refused
from bot.model.signals import now
from bot.model.subjects import SubjectKey
from bot.services.github.app import GitHubApp
from bot.store import inbox, repositories

log = structlog.get_logger()


async def reconcile_wherever(engine: Engine, key: SubjectKey) -> None:
    try:
        await reconcile(engine, key)
    except Refused:
        known = await engine.database.read(repositories.get, key.repository_id)
        if not (known and isinstance(engine.app, GitHubApp)):
            raise
        installation_id = await engine.app.installation_of(known.repository)
        if installation_id == known.installation_id:
            # A permission is missing, which its owner may yet grant.
            raise
        if installation_id is None:
            log.info("Usher is no longer installed", repository=known.repository.full_name)
            await engine.database.write(_drop, key)
            return
        await engine.database.write(repositories.remember, known.repository, installation_id)
        raise Postponed("the repository has another installation now", now()) from None


def _drop(connection: Connection, key: SubjectKey) -> None:
    inbox.mark_handled(connection, inbox.due(connection, key, now()))
