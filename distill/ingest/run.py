"""Reading the files that have changed and the rows that are new, in one transaction."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path

from distill.config import Settings
from distill.config.databases import DatabaseSettings
from distill.errors import DistillError, UsageError
from distill.files import write_atomically
from distill.hashing import fingerprint
from distill.ingest.account import Ingested, are_too_many, describe_rejects
from distill.ingest.admission import Admission, Screen, Window
from distill.ingest.databases.database import Database, from_settings, in_file, is_database_url
from distill.ingest.formats.plugins import describe_plugin_use, plugins_recipe
from distill.ingest.intake import Intake, Source
from distill.ingest.misread import take_back_misread, take_back_regrouped
from distill.ingest.offsets import restore_offsets
from distill.ingest.revision import revise_stored
from distill.ingest.sources import LogFile, find_files, is_url
from distill.records.fields import MAX_ID_CHARS
from distill.records.rejects import Reject
from distill.store.log_files import Reading, load_readings, save_readings
from distill.store.positions import Positions
from distill.store.warehouse import Warehouse
from distill.wording import printable
from distill.workspace import Workspace

READERS_VERSION = 2
"""Raise it when readers or masks change, so that logs are read again."""
WAREHOUSE_MEMORY = "512MB"
REJECTS_FILE = "rejected.txt"


def ingest(
    workspace: Workspace,
    warehouse: Warehouse,
    settings: Settings,
    sources: Sequence[str],
    *,
    user: str | None = None,
    window: Window | None = None,
    screen: Screen = lambda each: each,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Ingested:
    """Store the conversations that start inside the window: all of them, or on failure none.

    No sources means those of the settings.
    """
    files, databases = sources_of(workspace, settings, sources)
    shaping = settings.logs.model_dump(exclude={"guests", "max_rejected_share"})
    recipe = fingerprint(READERS_VERSION, shaping, *plugins_recipe())
    admission = Admission(settings.logs, screen, window)
    intake = Intake(warehouse, admission, recipe, checked_owner(user))
    account, readings = intake.account, load_readings(warehouse)
    everything: list[Source] = [*files, *databases]
    before = {each: readings.get(each.key, Reading()) for each in everything}
    stamps = _stamps_to_read({file: before[file] for file in files}, intake.recipe, window)
    account.files, account.unchanged_files = len(files), len(files) - len(stamps)
    # A window leaves rows unread, so what it has read of a database counts for it alone.
    database_stamp = fingerprint(intake.recipe, window)
    with _spilling(warehouse) if databases else nullcontext(), warehouse.transaction():
        revise_stored(warehouse, intake, recipe)
        # A window leaves some of a file unread, so it cannot make up for an earlier reading.
        read_whole = [] if window else list(stamps)
        take_back_misread(warehouse, intake, {file: before[file].encoding for file in read_whole})
        intake.take(list(stamps), progress)
        for database in databases:
            if before[database].stamp != database_stamp:
                Positions(warehouse, database.key).clear()
                before[database] = Reading()
            intake.take_database(database)
        read_again = {file.name for file in read_whole if file.key in readings}
        take_back_regrouped(warehouse, intake, intake.regrouped & read_again)
        intake.finish()
        account.notes += restore_offsets(warehouse, admission, {file.name for file in read_whole})
        now: dict[Source, Reading] = {f: intake.reading_of(f, stamps[f]) for f in stamps}
        for file in stamps.keys() - read_whole:
            now[file] = now[file]._replace(encoding=before[file].encoding or now[file].encoding)
        for each in databases:
            now[each] = _continued(before[each], intake.reading_of(each, database_stamp))
        listed = _list_rejects(workspace, before | now)
        _check_rejects(account, before, settings, listed)
        save_readings(warehouse, {file.key: reading for file, reading in now.items()})
    account.notes[:0] = describe_rejects(account.rejects) + describe_plugin_use(account.formats)
    if account.rejects:
        account.notes.append(f"Every rejected record is listed in {listed}.")
    return account


def files_of(workspace: Workspace, settings: Settings, sources: Sequence[str]) -> list[LogFile]:
    return sources_of(workspace, settings, sources)[0]


def sources_of(
    workspace: Workspace, settings: Settings, sources: Sequence[str]
) -> tuple[list[LogFile], list[Database]]:
    """A folder of logs may hold the workspace, whose own files are no logs."""
    listed = [
        each if is_url(each) or each.startswith("~") else str(workspace.root / each)
        for each in settings.sources
    ]
    own = [workspace.indexes, workspace.erasures, workspace.prompts, workspace.settings_file]
    own += [workspace.batches, workspace.inbox, workspace.reports, workspace.runs]
    own += [*workspace.data.glob("*.duckdb*"), workspace.data / "holder.json"]
    own += [workspace.data / "lock", workspace.tables, workspace.console_key]
    own += [workspace.root / each.table for each in settings.study if each.table]
    given, folder = (sources, Path.cwd()) if sources else (listed, workspace.root)
    declared = [DatabaseSettings(url=each) for each in given if is_database_url(each)]
    declared += () if sources else settings.database
    databases = [from_settings(each, folder) for each in declared]
    found = {f: in_file(f) for f in find_files([s for s in given if not is_database_url(s)], own)}
    addresses = {each.address for each in databases}
    databases += [each for each in found.values() if each and each.address not in addresses]
    return [file for file in found if not found[file]], list(dict.fromkeys(databases))


def checked_owner(user: str | None) -> str:
    if user is None:
        return ""
    if not user.strip() or len(user) > MAX_ID_CHARS or not user.isprintable():
        raise UsageError("--user needs an id: some printable text.")
    return user.strip()


def _stamps_to_read(
    before: dict[LogFile, Reading], recipe: str, window: Window | None
) -> dict[LogFile, str]:
    """The files that have to be read, each with the stamp to leave on it."""

    def stamp(file: LogFile, version: str | None, span: Window | None) -> str:
        return fingerprint(version, file.named, recipe, span) if version else ""

    def is_read(file: LogFile, version: str | None) -> bool:
        # A reading of the whole file stands for one of any window.
        left = before[file].stamp.split()
        return any(stamp(file, version, span) in left for span in (None, window))

    new = {f for f in before if not (is_read(f, f.version) or is_read(f, f.content_version))}
    return {
        file: f"{stamp(file, file.version, window)} {stamp(file, file.content_version, window)}"
        for file, reading in before.items()
        if file in new or (new and reading.is_waiting)  # new logs may complete its records
    }


@contextmanager
def _spilling(warehouse: Warehouse) -> Iterator[None]:
    """DuckDB would keep a large table's rows in memory until the transaction ends."""
    [(usual,)] = warehouse.rows("SELECT current_setting('memory_limit')")
    warehouse.rows(f"SET memory_limit = '{WAREHOUSE_MEMORY}'")
    try:
        yield
    finally:
        warehouse.rows(f"SET memory_limit = '{usual}'")


def _continued(before: Reading, now: Reading) -> Reading:
    """A database's rejected rows are not read again, and stay listed."""
    rejects = {(member, line, why) for member, line, why in (*before.rejects, *now.rejects)}
    return now._replace(rejects=sorted(rejects))


def _list_rejects(workspace: Workspace, readings: dict[Source, Reading]) -> Path:
    """Among the reports, which an erasure deletes: a file may be named after its user."""
    path = workspace.reports / REJECTS_FILE
    lines = [f"{each}\n" for file, r in readings.items() for each in _rejects(file, r)]
    if lines:
        write_atomically(path, printable("".join(lines)).encode())
    elif readings:
        path.unlink(missing_ok=True)
    return path


def _rejects(file: Source, reading: Reading) -> list[Reject]:
    return [Reject(file.name + member, line, why) for member, line, why in reading.rejects]


def _check_rejects(
    account: Ingested, before: dict[Source, Reading], settings: Settings, listed: Path
) -> None:
    """Those that an earlier night let pass do not count again, nor does a half-written line."""
    known = {each for file, reading in before.items() for each in _rejects(file, reading)}
    new = [each for each in account.rejects if each not in known and each.reason != "unfinished"]
    if are_too_many(len(new), account.judged, settings.logs.max_rejected_share):
        causes = " ".join(describe_rejects(new)[:3])
        if all(each.reason == "no_user" for each in new):
            raise UsageError(f"Nothing was stored. {causes}")
        raise DistillError(
            f"{len(new):,} of {account.read:,} records were rejected, so nothing was stored. "
            f"{causes} All are listed in {listed}. To go on without them, raise "
            "`max_rejected_share` in [logs]."
        )
