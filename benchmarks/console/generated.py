"""A large workspace whose warehouse is filled directly, with no model reading anything."""

import json
import random
from collections import Counter, defaultdict
from dataclasses import asdict
from datetime import UTC, datetime, timedelta
from functools import partial

import faiss
import numpy as np
import pyarrow as pa

from benchmarks import logs
from benchmarks.report import DIMENSIONS, topic_tree
from distill.files import copy_into
from distill.memory import Memory, Source
from distill.pipeline.held import HeldWorkspace
from distill.pipeline.report import RunReport, StepReport
from distill.pipeline.shared import distil_shared
from distill.publish.centres import centres
from distill.publish.part import model_files, write_files
from distill.snapshot.manifest import ENCODER, SHARED, Manifest, shard_of
from distill.steps.topics.gists import leaf_key
from distill.steps.topics.tree import Topic, Tree
from distill.store.results import EVERYBODY, Unit, save_units
from distill.store.runs import RUNS_KEPT, save_run
from distill.store.slots import load_records, survey_owners
from distill.store.warehouse import Warehouse
from distill.times import to_iso

PER_USER, TEMPLATES = 10, 2000
USER = "user-7"
SETTINGS = """
[[study]]
name = "refunds"
about = "A customer asks for a refund"
fields.plan = { question = "Which plan?", values = ["free", "basic", "gold"] }
fields.months = { question = "For how many months?", type = "number" }
outcome = { question = "Was it given?", values = ["granted", "refused"] }
"""
_CONVERSATIONS = f"""
    CREATE TEMPORARY TABLE talks AS
    SELECT n, 'user-' || n // {PER_USER} AS user_id, 'c' || n AS id,
        TIMESTAMP '2025-01-01' + to_minutes((hash(n) % 525600)::BIGINT) AS began
    FROM range(?) t(n);
"""
# A ticket number makes each text differ, so that the files compress no better than real ones.
_MESSAGES = f"""
    INSERT INTO messages BY NAME
    SELECT user_id, id AS conversation_id, position, 'm' || position AS id, role,
        content || ' Ref ' || left(md5(n || '-' || position), 12) AS content
    FROM talks JOIN turns ON template = n % {TEMPLATES} ORDER BY n, position;
    INSERT INTO conversations BY NAME
    SELECT user_id, id, hash(n) AS digest, began AS created_at, began AS started_at,
        began AS ended_at, size, '{{}}' AS metadata
    FROM talks JOIN (SELECT template, count(*) AS size FROM turns GROUP BY 1)
    ON template = n % {TEMPLATES};
"""
_MEMORIES = """
    INSERT INTO memories
    SELECT kind, user_id, n, key, kind, user_id, hash(key), json_object(
        'id', key, 'kind', kind, 'user', user_id, 'text', content, 'status', 'active',
        'valid_from', strftime(began, '%Y-%m-%dT%H:%M:%SZ'), 'valid_to', NULL,
        'sources', [{conversation_id: conversation_id, message_id: message, quote: content}],
        'data', CASE kind
            WHEN 'passage' THEN json_object('prefix', role, 'speaker', role, 'role', role)
            WHEN 'conversation' THEN json_object('title', left(content, 40))
            WHEN 'entity' THEN json_object('name', left(content, 12), 'mentions', 1,
                'type', 'thing', 'aliases', [], 'relations', [])
            ELSE json_object('category', 'plans', 'subcategory', 'other', 'key', key, 'value', '',
                'person', NULL, 'relationship', 'self', 'backstory', '', 'resident', true) END)
    FROM (
        SELECT m.* EXCLUDE (id), m.id AS message, n, began, kind,
            kind || '-' || left(md5(kind || n || '-' || position), 16) AS key
        FROM messages m JOIN talks t ON t.id = conversation_id,
            (VALUES ('passage'), ('conversation'), ('card'), ('entity')) k(kind)
        WHERE kind = 'passage' OR position = 0
    )
"""


def fill(held: HeldWorkspace, conversations: int) -> None:
    """Each conversation has a summary, a card, an entity, passages, a case and a topic."""
    warehouse = held.warehouse
    turns = [
        {"template": n, "position": position, **message}
        for n in range(TEMPLATES)
        for position, message in enumerate(logs.assistant_conversation(n)["messages"])
    ]
    warehouse.rows(_CONVERSATIONS, conversations)
    with warehouse.temporary("turns", pa.Table.from_pylist(turns)):
        warehouse.rows(_MESSAGES)
    warehouse.rows(_MEMORIES)
    _add_records(warehouse)
    distil_shared(held.session, warehouse, set(), {"studies"})
    _add_runs(held)


def _add_records(warehouse: Warehouse) -> None:
    rng, records, keys = random.Random(0), defaultdict(list), {}
    for user, id_, began in warehouse.rows("SELECT user_id, id, began FROM talks ORDER BY n"):
        head = {"conversation": id_, "at": to_iso(began)}
        plan, months = rng.choice(["free", "basic", "gold"]), rng.randrange(120)
        is_granted = (plan == "gold" or months > 90) != (rng.random() < 0.01)
        values = {"plan": plan, "months": str(months)}
        values["outcome"] = "granted" if is_granted else "refused"
        case = {"study": "refunds", "user": user, "values": values, "primed": False}
        case["quotes"] = {name: ["m0", f"It is {value}."] for name, value in values.items()}
        records["cases", user].append(head | case)
        records["likeness", user].append(head | {"to": {"refunds": rng.random()}})
        records["gists", user].append(gist := head | {"text": ""})
        keys[id_] = leaf_key(user, gist)
    topics = topic_tree([Source(id_) for id_ in rng.sample(list(keys), len(keys))])
    leaves = [
        Topic(each.id, 1, [keys[source.conversation_id] for source in each.sources])
        for each in topics
        if each.sources
    ]
    units = [Unit(step, user, records=own) for (step, user), own in records.items()]
    tree = Unit("shared_topics", EVERYBODY, memories=topics, records=Tree([leaves]).to_records())
    save_units(warehouse, [*units, tree])


def _add_runs(held: HeldWorkspace) -> None:
    report = RunReport({step.name: StepReport(kept=100) for step in held.session.steps})
    run = report.to_dict() | {"command": "run", "outcome": "done", "seconds": 60, "error": None}
    nights = (logs.START + timedelta(days=night) for night in range(RUNS_KEPT))
    *earlier, last = [run | {"started_at": to_iso(each)} for each in nights]
    held.workspace.runs.write_text("".join(json.dumps(each) + "\n" for each in earlier))
    save_run(held.workspace, last)


def publish(held: HeldWorkspace) -> None:
    """Only the parts that the views read: the shared one, and the shard of USER.

    That user's memories are encoded, and the others get random vectors.
    """
    settings, shelf, embed = held.settings, held.shelf, held.session.tools.embed
    shards, search = settings.publish.shards, settings.search.model_dump(mode="json")
    slots = {slot: list[str]() for slot in (SHARED, shard_of(USER, shards))}
    for each in survey_owners(held.warehouse):
        slots.get(shard_of(each.owner, shards), []).append(each.owner)
    parts = {ENCODER: shelf.add_part(partial(copy_into, files=model_files(embed, search)), "", {})}
    for slot, owners in slots.items():
        records = load_records(held.warehouse, owners)
        memories = [Memory.from_dict(json.loads(e)) for owner in owners for e in records[owner]]
        vectors = np.random.default_rng(0).standard_normal((len(memories), DIMENSIONS), np.float32)
        if own := [row for row, each in enumerate(memories) if each.user == USER]:
            vectors[own] = embed([memories[row].text for row in own], USER)
        faiss.normalize_L2(vectors)
        write = partial(write_files, memories=memories, vectors=vectors, means=centres(embed))
        parts[slot] = shelf.add_part(write, "", dict(Counter(e.kind for e in memories)))
    version, now = shelf.next_version(), to_iso(datetime.now(UTC))
    shelf.add_manifest(Manifest(version, str(now), asdict(embed.spec), search, shards, parts))
    shelf.make_live(version)


def change_one_percent(warehouse: Warehouse) -> None:
    """Every hundredth user gets other messages, memories, cases and times in their topics."""
    for table in ("conversations", "memories"):
        warehouse.rows(f"UPDATE {table} SET digest = hash(digest) WHERE user_id LIKE '%00'")
    warehouse.rows(
        "UPDATE units SET records = replace(records, ':00Z', ':01Z'), digest = md5(digest) "
        "WHERE unit LIKE '%00'"
    )
    warehouse.rows("UPDATE memories SET digest = hash(digest) WHERE user_id IS NULL")
