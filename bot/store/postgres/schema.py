"""procrastinate's own tables. A version of it with another schema needs a migration of ours."""

from procrastinate.schema import SchemaManager
from sqlalchemy import Connection, text

from bot.errors import UsageError

_FETCH = "procrastinate_fetch_job_v2(varchar[], bigint)"
_IS_TUNED = text(
    f"SELECT 'enable_sort=off' = ANY(proconfig) FROM pg_proc WHERE oid = to_regprocedure('{_FETCH}')"
)


def is_installed(connection: Connection) -> bool:
    return bool(connection.scalar(_IS_TUNED))


def install(connection: Connection) -> None:
    if (encoding := connection.scalar(text("SHOW server_encoding"))) not in ("UTF8", "SQL_ASCII"):
        raise UsageError(f"its encoding is {encoding}; create it with ENCODING 'UTF8'")
    if connection.scalar(text("SELECT to_regclass('procrastinate_jobs')")) is None:
        connection.exec_driver_sql(SchemaManager.get_schema().replace("%", "%%"))
    # After a burst the statistics are stale, and the planner would sort the whole queue for each job.
    connection.execute(text(f"ALTER FUNCTION {_FETCH} SET enable_sort = off"))
