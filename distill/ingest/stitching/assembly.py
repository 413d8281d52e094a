"""Conversations out of pieces. The result depends on which pieces there are, not on their order."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from distill.conversation import Conversation, Message
from distill.ingest.stitching.alignment import key_of
from distill.ingest.stitching.pieces import Piece
from distill.ingest.stitching.threads import Call, Thread, dated, stitch
from distill.ingest.stitching.traces import calls_of_trace
from distill.records.fields import Record


@dataclass
class Assembled:
    conversation: Conversation
    """Its user is "" if no piece names one, and most of its messages have no id yet."""
    pieces: list[Piece]


def assemble(pieces: Sequence[Piece]) -> list[Assembled]:
    """Each piece ends up in exactly one of the results."""
    pieces = sorted(pieces, key=lambda each: each.order)
    rows, calls, traces = [], [], defaultdict(list)
    for piece in pieces:
        if piece.kind == "row":
            rows.append(piece)
        elif piece.trace:
            traces[piece.trace, piece.owner].append(piece)
        else:
            calls.append(piece)
    steps = [*_calls_of_chains(calls), *(c for t in traces.values() for c in calls_of_trace(t))]
    stitched = [
        _from_thread(user, thread)
        for user, own in _by_user(steps).items()
        for thread in stitch(_without_made_up_ids(own))
    ]
    return [*_from_rows(rows), *stitched]


def _calls_of_chains(calls: Sequence[Piece]) -> Iterator[Call]:
    """Each call, but a chain of responses as one: the path to its newest leaf."""
    by_id = {each.id: each for each in calls}
    children = defaultdict(list)
    for call in calls:
        children[call.parent].append(call)
    left = {id(each): each for each in calls}
    tops = [each for each in calls if each.parent not in by_id]
    for top in (*tops, *calls):  # the second lot is for ids that form a loop
        if id(top) not in left:
            continue
        is_orphan = top.parent and top.parent not in by_id
        tree = [left.pop(id(each)) for each in (children[top.parent] if is_orphan else [top])]
        above: dict[int, Piece] = {}
        for member in tree:
            for child in children.get(member.id, ()):
                if left.pop(id(child), None):
                    above[id(child)] = member
                    tree.append(child)
        inner = {id(each) for each in above.values()}
        path = [max((c for c in tree if id(c) not in inner), key=lambda each: each.order)]
        while id(path[-1]) in above:
            path.append(above[id(path[-1])])
        yield Call(_joined(path[::-1]), tree, top.parent or top.id)


def _joined(path: Sequence[Piece]) -> Piece:
    head, rest = path[0], path[1:]
    if not rest:
        return head
    later = [dated(m, c.at) for c in rest for m in (*c.request, *c.reply) if m.role != "system"]
    return replace(
        head,
        user=next((each.user for each in path if each.user), ""),
        thread=next((each.thread for each in path if each.thread and not each.is_doubtful), "")
        or head.thread,
        reply=head.reply + later,
    )


def _by_user(calls: Sequence[Call]) -> dict[str, list[Call]]:
    """A call that names no user is that of its conversation's user, if there is just one."""
    named = defaultdict(set)
    for call in calls:
        if call.piece.user and call.piece.thread:
            named[call.piece.thread, call.piece.owner].add(call.piece.user)
    grouped = defaultdict(list)
    for call in calls:
        users = named.get((call.piece.thread, call.piece.owner), set())
        inherited = next(iter(users)) if len(users) == 1 else call.piece.owner
        grouped[call.piece.user or inherited].append(call)
    return grouped


def _without_made_up_ids(calls: Sequence[Call]) -> list[Call]:
    """An id that only one request and its retries have is no id."""
    answers: Counter[str] = Counter()
    requests = defaultdict(set)
    for piece in (call.piece for call in calls if call.piece.is_doubtful):
        answers[piece.thread] += bool(piece.reply)
        requests[piece.thread].add(tuple(key_of(m) for m in piece.request if m.role != "system"))
    made_up = {id_ for id_, distinct in requests.items() if len(distinct) < 2 and answers[id_] < 2}
    return [
        replace(call, piece=replace(call.piece, thread=""))
        if call.piece.kind == "call" and call.piece.is_doubtful and call.piece.thread in made_up
        else call
        for call in calls
    ]


def _from_thread(user: str, thread: Thread) -> Assembled:
    pieces = sorted((p for call in thread.calls for p in call.parts), key=lambda each: each.order)
    metadata: Record = {}
    for piece in pieces:
        if piece.reply:
            metadata.pop("finish_reason", None)
        metadata |= piece.metadata
    if feedback := [entry for piece in pieces for entry in piece.feedback]:
        metadata["feedback"] = feedback
    return _assembled(thread.id, user, thread.system + thread.history, metadata, pieces)


def _from_rows(rows: Sequence[Piece]) -> Iterator[Assembled]:
    tables = defaultdict(list)
    for row in rows:
        if row.thread:
            tables[row.thread, row.owner].append(row)
    conversations = defaultdict(list)
    for user, root, row in _in_chains([each for each in rows if not each.thread]):
        conversations[user or row.owner, root].append(row)
    for (thread, owner), table in tables.items():
        for user, row in zip(_users_of(table), table, strict=True):
            conversations[user or owner, thread].append(row)
    for (user, thread), own in conversations.items():
        own.sort(key=lambda each: each.order)
        shared = _shared_metadata(own)
        messages = [
            dated(replace(m, metadata=m.metadata | extra) if extra else m, row.at)
            for row in own
            for extra in [{k: v for k, v in row.metadata.items() if k not in shared}]
            for m in row.reply
        ]
        yield _assembled(thread, user, messages, shared, own)


def _in_chains(rows: Sequence[Piece]) -> Iterator[tuple[str, str, Piece]]:
    """Each row with its user and the root of its chain. An answer belongs to whom it answers."""
    replies, ids = defaultdict(list), {each.id for each in rows}
    for row in rows:
        replies[row.parent].append(row)
    left = {id(each) for each in rows}
    for top in (*(each for each in rows if each.parent not in ids), *rows):  # then any loops
        chain = [(top, "")] if id(top) in left else []
        left.discard(id(top))
        for number, (row, asker) in enumerate(chain):
            asker = row.user if row.reply[0].role == "user" else asker
            chain[number] = row, asker
            chain += [(each, asker) for each in replies[row.id] if id(each) in left]
            left -= set(map(id, replies[row.id]))
        askers = {asker for _, asker in chain} - {""}
        only = askers.pop() if len(askers) == 1 else ""
        for row, asker in chain:
            is_asking = row.reply[0].role == "user"
            yield asker or ("" if is_asking else only), top.parent or top.id, row


def _users_of(rows: Sequence[Piece]) -> Iterator[str]:
    """A bot's row has no user, or the bot's own id: it belongs to the person who spoke last."""
    people = [row.user for row in rows if row.user and row.reply[0].role == "user"]
    known = set(people)
    last = people[0] if people else next((row.user for row in rows if row.user), "")
    for row in rows:
        if row.user in known or (row.user and not known):
            last = row.user
        yield "" if row.is_doubtful and not row.user else last


def _shared_metadata(rows: Sequence[Piece]) -> Record:
    """The columns that have one value throughout a conversation describe all of it."""
    values: Record = {}
    varying = set()
    for row in rows:
        varying |= {k for k, v in row.metadata.items() if values.setdefault(k, v) != v}
    return {name: value for name, value in values.items() if name not in varying}


def _assembled(
    id_: str, user: str, messages: list[Message], metadata: Record, pieces: list[Piece]
) -> Assembled:
    started = min((each.created_at for each in messages if each.created_at), default=None)
    outcome = next((each.outcome for each in reversed(pieces) if each.outcome), None)
    return Assembled(Conversation(id_, user, messages, started, metadata, outcome), pieces)
