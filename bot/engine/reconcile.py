"""One job: decide whether a subject needs a look, fetch it fresh, and hand it on."""

from collections.abc import Iterable

import structlog
from sqlalchemy import Connection

from bot.engine import judge
from bot.engine.commands import Commands
from bot.engine.live_context import LiveContext
from bot.engine.rulebook import Rule
from bot.engine.visit import Engine, Visit
from bot.errors import Moved, NotFound, Postponed, Unavailable, Uninstalled
from bot.model.signals import Signal, now
from bot.model.state import SubjectState
from bot.model.subjects import Conversation, MergeGroup, Subject, SubjectKey
from bot.services.github.repository import RepositoryApi
from bot.store import decisions, inbox, intents, repositories, subjects, switches
from bot.store.decisions import Decision
from bot.store.repositories import KnownRepository

log = structlog.get_logger()


class _SubjectGone(Exception):
    """Deleted, transferred, or no longer ours to see."""


async def reconcile(engine: Engine, key: SubjectKey) -> None:
    """Signals count as handled only when all went well, so a later try starts from the same ones."""
    known, signals, state = await engine.database.read(_load, key)
    if known is None or not signals:
        return
    github = RepositoryApi(engine.app, engine.app.installation(known.installation_id), known.repository)
    with structlog.contextvars.bound_contextvars(repository=known.repository.full_name, subject=str(key)):
        try:
            await _visit(engine, key, known, github, signals, state)
        except Moved:
            await _follow_rename(engine, known, github)
        except intents.Taken as taken:
            raise Postponed(f"another job holds {taken}", now() + engine.pacing.first_back_off) from None
        except (_SubjectGone, Uninstalled) as gone:
            log.info("Nothing to do any more", reason=str(gone))
    await engine.database.write(inbox.mark_handled, signals)


def _load(
    connection: Connection, key: SubjectKey
) -> tuple[KnownRepository | None, list[Signal], SubjectState]:
    known = repositories.get(connection, key.repository_id)
    return known, inbox.due(connection, key, now()), subjects.get_state(connection, key)


async def _visit(
    engine: Engine,
    key: SubjectKey,
    known: KnownRepository,
    github: RepositoryApi,
    signals: list[Signal],
    state: SubjectState,
) -> None:
    signals = await _without_echoes(engine, signals)
    if not _concerns(engine.rulebook.values(), signals, state):
        return
    if key.kind == "ci_run":
        github.client.quota.require_spare()
    in_force = await engine.files.configuration(known, github)
    if in_force.configuration is None and not in_force.errors:
        return
    visit = Visit(
        engine=engine,
        key=key,
        known=known,
        github=github,
        in_force=in_force,
        signals=signals,
        state=state,
        now=now(),
    )
    if in_force.configuration is None or _concerns([rule for rule, _ in visit.rules], signals, state):
        try:
            await _look(visit)
        finally:
            await _log_decision(visit)
    if visit.could_not_check:
        raise Unavailable(f"could not check {', '.join(visit.could_not_check)}")


async def _without_echoes(engine: Engine, signals: list[Signal]) -> list[Signal]:
    """The router drops echoes, except those that arrive before the App's own name is known."""
    if not any(signal.sender.endswith("[bot]") and signal.subject.kind != "ci_run" for signal in signals):
        return signals
    own_login = await engine.app.identify()
    return [signal for signal in signals if signal.sender != own_login]


def _concerns(rules: Iterable[Rule], signals: list[Signal], state: SubjectState) -> bool:
    if not signals:
        return False
    kind, causes = signals[0].subject.kind, {signal.cause for signal in signals}
    if kind in ("merge_group", "repository") or causes & {"command", "recheck"}:
        return True
    listening = {function.comments for rule in rules for function in rule.functions_for(kind)}
    if causes - {"comment", "author_comment"}:
        # With its rule switched off, what Usher said here still has to be taken back.
        return bool(listening or state.standings)
    return "anyone" in listening or ("author" in listening and "author_comment" in causes)


async def _look(visit: Visit) -> None:
    _adopt(visit)
    ctx = LiveContext(visit)
    subject = None
    if any(signal.commands for signal in visit.signals):
        subject = await _snapshot(visit)
        assert isinstance(subject, Conversation)
        await Commands(visit, subject, ctx).carry_out_all()
        if any(signal.cause == "recheck" for signal in visit.signals):
            await _reload_files(visit)

    database = visit.engine.database
    visit.paused = await database.write(switches.hold_if_paused, visit.key)
    if not visit.paused:
        await judge.judge(visit, subject or await _snapshot(visit), ctx)
        return
    await database.write(subjects.save_state, visit.key, visit.state)
    if visit.key.kind in ("pull_request", "merge_group"):
        await judge.stand_aside(visit, subject or await _snapshot(visit))


def _adopt(visit: Visit) -> None:
    if visit.key.kind not in ("issue", "pull_request"):
        return
    for signal in visit.signals:
        if signal.cause in ("authored", "recheck"):
            visit.state.adopted |= {rule.name for rule, _ in visit.rules}
        elif signal.event == "wake" and signal.rule:
            visit.state.adopted.add(signal.rule)


async def _reload_files(visit: Visit) -> None:
    known = await visit.engine.database.read(repositories.get, visit.key.repository_id)
    visit.known = known or visit.known
    if await visit.engine.files.configuration(visit.known, visit.github) != visit.in_force:
        raise Postponed("the configuration has changed", now())


async def _snapshot(visit: Visit) -> Subject:
    key, repository = visit.key, visit.known.repository
    try:
        match key.kind:
            case "issue":
                return await visit.github.issue(int(key.id))
            case "pull_request":
                return await visit.github.pull_request(int(key.id))
            case "ci_run":
                provider, _, run_id = key.id.partition(":")
                return await visit.providers[provider].run(run_id)
            case "merge_group":
                return MergeGroup(repository=repository, head_sha=key.id)
            case "repository":
                return repository
    except NotFound as error:
        # A webhook can outrun the replica that answers us.
        newest = max(signal.due_at for signal in visit.signals)
        if error.status == 404 and now() - newest < visit.engine.pacing.settle:
            raise Unavailable(str(error)) from None
        raise _SubjectGone(str(error)) from None


async def _follow_rename(engine: Engine, known: KnownRepository, github: RepositoryApi) -> None:
    """If the repository is where it was, then it is the issue that moved, and its new home hears of it."""
    found = await github.locate()
    if found.id == known.repository.id and found.full_name != known.repository.full_name:
        await engine.database.write(repositories.remember, found, known.installation_id)
        raise Postponed("the repository was renamed", now())


async def _log_decision(visit: Visit) -> None:
    if not (visit.findings or visit.could_not_check or visit.actions):
        return
    decision = Decision(
        subject=visit.key,
        at=visit.now,
        mode="paused" if visit.paused else visit.mode,
        events=tuple(dict.fromkeys(signal.event for signal in visit.signals)),
        findings=visit.findings,
        could_not_check=visit.could_not_check,
        actions=tuple(visit.actions),
    )
    await visit.engine.database.write(decisions.add, decision)
    for action in visit.actions:
        if action.result == "refused":
            log.warning("A write was refused", action=action.what, reason=action.details)
    log.info(
        "Evaluated", mode=decision.mode, actions=[f"{each.what}: {each.result}" for each in visit.actions]
    )
