"""Carrying out erasures, down to the last copy."""

import shutil
from collections.abc import Sequence
from dataclasses import replace

from distill.analysts.analyst import Pending
from distill.analysts.chat.batches import erase_users
from distill.errors import DistillError
from distill.journal import Entry
from distill.pipeline.backlog import pending_users
from distill.pipeline.distil import Scope, distil_pending
from distill.pipeline.erasure import removal
from distill.pipeline.erasure.receipt import Receipt
from distill.pipeline.held import HeldWorkspace
from distill.pipeline.inbox import erase_rejected
from distill.pipeline.publishing import ROLLED_BACK, Publisher
from distill.pipeline.tabulating import purge_tables
from distill.publish import upload
from distill.publish.release import make_live_here
from distill.publish.shelf import Shelf
from distill.publish.withdrawal import withdraw_from
from distill.snapshot.contents import read_owners
from distill.snapshot.manifest import PATCH, POINTER, Manifest
from distill.snapshot.urls import without_password
from distill.steps.step import SharedStep
from distill.store.conversations import source_files, user_logs
from distill.store.migrate import backups
from distill.store.runs import strip_messages
from distill.store.tombstones import APPLIED, Tombstones

OPEN_USERS = "erasure_open_for_users"
OPEN_AT_URL = "erasure_open_at_url"
OUT_OF_REACH = (
    "Your own backups of this workspace, and reports or exports saved outside it.",
    "Whatever serving apps have kept of earlier answers.",
    "Other users' logs and memories, which may still name the person or repeat what was erased.",
)


def apply_tombstones(
    held: HeldWorkspace, tombstones: Tombstones, requests: Sequence[Entry], receipt: Receipt
) -> None:
    """Empty the tables of what is covered, and note that copies remain to be dealt with."""
    warehouse, shelf = held.warehouse, held.shelf
    tombstones.make_known(warehouse)
    if warehouse.state(APPLIED) == tombstones.digest and not requests:
        return
    covered = removal.find_covered(warehouse, tombstones)
    aliases = held.settings.logs.aliases
    whole_users = {aliases.get(r.user, r.user) for r in requests if r.user and not r.target}
    users = covered.users | _published_among(held, whole_users - covered.users)
    # What was made before two ids were merged is still filed under the old one.
    users |= {old for old, kept in aliases.items() if kept in users}
    if users:
        tombstones.snapshots_before = shelf.next_version(tombstones.snapshots_before)
        tombstones.save()
    receipt.conversations, receipt.messages = len(covered.whole), len(covered.messages)
    files = source_files(warehouse, covered.keys)
    receipt.not_reached += [f"The source file {file}" for file in files]
    with warehouse.transaction():
        if users:
            removal.remove(warehouse, covered, tombstones)
            warehouse.set_state(OPEN_USERS, sorted({*users, *(warehouse.state(OPEN_USERS) or ())}))
        warehouse.set_state(APPLIED, tombstones.digest)


def finish_erasure(held: HeldWorkspace, tombstones: Tombstones, receipt: Receipt) -> None:
    """Publish without the erased data, then delete every copy of it that can be reached."""
    warehouse, shelf, settings = held.warehouse, held.shelf, held.settings
    users = warehouse.state(OPEN_USERS)
    outdated = _outdated(shelf, tombstones)
    if users is not None or outdated:
        users = users or []
        warehouse.set_state(OPEN_AT_URL, True)
        receipt.not_reached += _erase_working_files(held, users)
        if manifest := _rebuild(held, users, receipt) or _withdraw(held, tombstones):
            receipt.snapshot = manifest.version
            make_live_here(shelf, manifest.version, settings)
        else:
            (shelf.root / POINTER).unlink(missing_ok=True)
        shelf.keep_only(set(shelf.versions()) - set(outdated))
        receipt.deleted_snapshots = outdated
        warehouse.set_state(ROLLED_BACK, None)
        purge_tables(held)
        # The ids are dropped before the rewrite, which is owed until it has happened.
        warehouse.set_state(OPEN_USERS, [])
        warehouse.rewrite()
        warehouse.set_state(OPEN_USERS, None)
        receipt.not_reached += OUT_OF_REACH
    if warehouse.state(OPEN_AT_URL) and not held.settings_fault:
        _erase_at_url(held, receipt)


def is_unfinished(held: HeldWorkspace, tombstones: Tombstones) -> bool:
    """Whether any copy of what was erased has yet to be deleted, as after a crash or a restore."""
    state = held.warehouse.state
    is_open = state(OPEN_USERS) is not None or state(OPEN_AT_URL)
    return bool(is_open or state(APPLIED) != tombstones.digest or _outdated(held.shelf, tombstones))


def _outdated(shelf: Shelf, tombstones: Tombstones) -> list[str]:
    return [version for version in shelf.versions() if version < tombstones.snapshots_before]


def _withdraw(held: HeldWorkspace, tombstones: Tombstones) -> Manifest | None:
    shelf = held.shelf
    candidates = map(shelf.readable_manifest, [shelf.live, *sorted(shelf.releases(), reverse=True)])
    old = next(filter(None, candidates), None)
    return old and withdraw_from(shelf, old, held.warehouse, tombstones.snapshots_before)


def _rebuild(held: HeldWorkspace, users: list[str], receipt: Receipt) -> Manifest | None:
    """Make again what the erased data had a part in, or go without it for now.

    None if no snapshot can be built at all, as when the encoder cannot be had.
    """
    session, warehouse, ledger = held.session, held.warehouse, held.ledger
    removal.withdraw(warehouse, users)
    ledger.used = used = set[str]()
    try:
        manifest = None if held.settings_fault else _remake(held, users, receipt)
    except (DistillError, Pending):
        manifest = None
    finally:
        ledger.used = None
        session.tools.analyst.drop_queue()  # open batches may hold these jobs already
    if manifest is None:
        receipt.withdrawn = _all_withdrawn(held, users)
    ledger.flush()
    removal.sweep_ledger(warehouse, users, used)
    return manifest


def _remake(held: HeldWorkspace, users: list[str], receipt: Receipt) -> Manifest:
    session, warehouse = held.session, held.warehouse
    erasing, publisher = replace(session, erasing=True), Publisher(held)
    # No plug-in runs here, where it could fail or hang. The next run makes its findings again.
    scope = Scope(users, {step.name for step in session.steps if not step.provider})
    plugins = _pending_steps(held, users, {step.name for step in session.steps if step.provider})
    try:
        left = distil_pending(erasing, warehouse, held.ledger, scope)
        receipt.withdrawn = sorted({*plugins, *left.steps, *session.report.crashed_steps})
        manifest = publisher.build()
        publisher.check_integrity(manifest)
    except (DistillError, Pending) as error:
        session.report.step("publish").note(str(error) or "The budget is used up.")
        removal.withdraw(warehouse, users)
        receipt.withdrawn = _all_withdrawn(held, users)
        manifest = publisher.build()
    if erasing.unreachable:
        session.report.step("publish").note(erasing.unreachable)
    return manifest


def _all_withdrawn(held: HeldWorkspace, users: list[str]) -> list[str]:
    shared = [step.name for step in held.session.steps if isinstance(step, SharedStep)]
    return sorted(shared + _pending_steps(held, users, None))


def _pending_steps(held: HeldWorkspace, users: list[str], names: set[str] | None) -> list[str]:
    logs = [log for log in user_logs(held.warehouse) if log.user in users]
    pending = pending_users(held.session, logs, {}, names)
    return sorted({name for work in pending for name in work.fingerprints})


def _erase_working_files(held: HeldWorkspace, users: list[str]) -> list[str]:
    """Returns the copies that these files point to and that are out of reach."""
    workspace = held.workspace
    for backup in backups(workspace.warehouse):
        backup.unlink()
    shutil.rmtree(workspace.reports, ignore_errors=True)
    strip_messages(workspace)
    for step in held.session.report.steps.values():  # which this run has yet to record
        step.notes = [note for note in step.notes if not any(user in note for user in users)]
    erase_rejected(workspace, users, {*users} - {log.user for log in user_logs(held.warehouse)})
    return erase_users(workspace, users)


def _erase_at_url(held: HeldWorkspace, receipt: Receipt) -> None:
    shelf, url = held.shelf, held.settings.publish.url
    if url:
        try:
            if shelf.live:
                upload.upload(shelf, shelf.live, url)
            upload.prune(shelf, url)
        except DistillError as error:
            receipt.unfinished = str(error)
            receipt.not_reached.append(f"The snapshots at {without_password(url)}.")
            return
        receipt.not_reached.append(
            f"Readers' caches of {without_password(url)}, until each next refreshes, and old "
            "object versions if that store keeps them."
        )
    held.warehouse.set_state(OPEN_AT_URL, None)


def _published_among(held: HeldWorkspace, users: set[str]) -> set[str]:
    """After a restore, snapshots can know a user whom the warehouse does not."""
    shelf = held.shelf
    parts = {
        part.name: part
        for manifest in filter(
            None, map(shelf.readable_manifest, shelf.versions() if users else ())
        )
        for shards in [set(map(manifest.slot_of, users))]
        for slot, part in manifest.parts.items()
        if slot in shards or slot.startswith(PATCH)
    }
    intact = (part for part in parts.values() if not shelf.damaged_files(part))
    return users & {owner for part in intact for owner in read_owners(shelf.root, part)}
