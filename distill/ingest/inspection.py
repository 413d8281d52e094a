"""What logs hold, found by ingesting them into a warehouse that lives in memory only."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from distill.config import Settings
from distill.ingest.account import are_too_many, describe_rejects
from distill.ingest.admission import Admission
from distill.ingest.intake import Intake
from distill.ingest.run import checked_owner, sources_of
from distill.records.rejects import Reject
from distill.store.conversations import load_conversations
from distill.store.tombstones import Tombstones
from distill.store.warehouse import Warehouse
from distill.times import to_iso
from distill.workspace import Workspace

NOBODY = "(none)"
SAMPLE_MESSAGES = 6
SAMPLE_CHARS = 200
LARGEST_USERS = 5


@dataclass
class Inspection:
    counts: dict[str, Any]
    rejects: list[Reject]
    users: int
    largest_users: dict[str, int]
    first: str | None
    last: str | None
    undated: int
    attachments: int
    sample: dict[str, Any] | None
    warnings: list[str] = field(default_factory=list)

    def to_dict(self) -> dict[str, Any]:
        own = {name: value for name, value in vars(self).items() if name != "counts"}
        return self.counts | own | {"rejects": [each._asdict() for each in self.rejects]}


def inspect_logs(
    workspace: Workspace, settings: Settings, sources: Sequence[str], user: str | None = None
) -> Inspection:
    files, databases = sources_of(workspace, settings, sources)
    admission = Admission(settings.logs, Tombstones(workspace.erasures).screen)
    with Warehouse.in_memory() as warehouse:
        intake = Intake(warehouse, admission, "", checked_owner(user))
        intake.take(files, lambda done, total: None)
        for database in databases:
            intake.take_database(database)
        intake.finish()
        account = intake.account
        account.files = len(files)
        users = warehouse.rows(
            "SELECT user_id, count(*) FROM conversations GROUP BY 1 ORDER BY 2 DESC, 1"
        )
        [(first, last, undated)] = warehouse.rows(
            "SELECT min(started_at), max(ended_at), count(*) - count(started_at) FROM conversations"
        )
        [(attachments,)] = warehouse.rows(
            "SELECT sum(try_cast(extra ->> '$.metadata.attachments' AS INTEGER)) FROM messages"
        )
        sample = _sample(warehouse)
    if not users and not user and account.dropped["no_user"]:
        owned = inspect_logs(workspace, settings, sources, NOBODY)
        owned.warnings.insert(0, "These logs name no user: a run refuses them without --user ID.")
        return owned
    warnings = describe_rejects(account.rejects) + _implausible_users(users, settings, intake.owner)
    lasting = sum(each.reason != "unfinished" for each in account.rejects)
    if are_too_many(lasting, account.judged, settings.logs.max_rejected_share):
        warnings.append("With this share of rejects, a run would fail.")
    return Inspection(
        account.to_dict(),
        account.rejects,
        len(users),
        dict(users[:LARGEST_USERS]),
        to_iso(first),
        to_iso(last),
        undated,
        attachments or 0,
        sample,
        warnings,
    )


def _sample(warehouse: Warehouse) -> dict[str, Any] | None:
    keys = warehouse.rows(
        "SELECT user_id, id FROM conversations ORDER BY size < 4, started_at, user_id, id LIMIT 1"
    )
    for conversation in load_conversations(warehouse, keys):
        said = conversation.dialogue[:SAMPLE_MESSAGES]
        messages = [{"role": m.role, "content": m.content[:SAMPLE_CHARS]} for m in said]
        return {"id": conversation.id, "user_id": conversation.user, "messages": messages}
    return None


def _implausible_users(
    users: Sequence[tuple[str, int]], settings: Settings, owner: str | None
) -> list[str]:
    """An id with a fifth of all, and ten times the usual, is seldom one person."""
    people = [(id_, n) for id_, n in users if id_ != owner and not settings.logs.is_guest(id_)]
    total = sum(n for _, n in users)
    usual = people[len(people) // 2][1] if len(people) > 1 else 1
    return [
        f"User {id_!r} has {n / total:.0%} of the conversations. If that id stands for many "
        "people, add it to `guests` in [logs]; if for a test or bot, to `users` in [logs.exclude]."
        for id_, n in people
        if n >= max(20, total / 5, 10 * usual)
    ]
