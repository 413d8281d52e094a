"""The commands that print the topic trees and the entity graph."""

import textwrap
from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

import click

from distill.cli.common import command, say, say_json
from distill.errors import UsageError
from distill.wording import counted
from distill.workspace import Workspace

if TYPE_CHECKING:
    from distill import Snapshot
    from distill.memory import Memory

WIDTH = 100
MAX_INDENT = 60

_counted = partial(counted, grouped=True)


@command()
@click.argument("query", required=False)
@click.option("--user", metavar="ID", help="This user's tree (default: the shared one).")
@click.option("--depth", type=click.IntRange(1), help="Print only this many levels.")
@click.option("--summaries", is_flag=True, help="Print each topic's summary under its title.")
@click.option("--growing", is_flag=True, help="Only the shared topics that are growing.")
def tree(
    workspace: Workspace,
    as_json: bool,
    query: str | None,
    user: str | None,
    depth: int | None,
    summaries: bool,
    growing: bool,
) -> None:
    """Print a topic tree from its root down. With QUERY, only the branches that lead to it."""
    from distill.serve.relations import roots

    if growing and user is not None:
        raise UsageError("Only shared topics have a trend: leave out --user or --growing.")
    snapshot = _open(workspace, user)
    nodes = snapshot.walk(query, user) if query else snapshot.memories(user, ["topic"])
    if growing:
        nodes = [node for node in nodes if node.data["growing"]]
    by_id = {node.id: node for node in nodes}
    rows = [row for root in roots(nodes) for row in _outline(root, by_id, 0)]
    rows = [(indent, node) for indent, node in rows if depth is None or indent < depth]
    if as_json:
        say_json(list({node.id: node.to_dict() for _, node in rows}.values()))
        return
    for indent, node in rows:
        _say_wrapped(_headline(node), indent)
        if summaries and node.kind == "topic":
            _say_wrapped(node.text.removeprefix(f"{node.data['title']}."), indent + 2)
    if not rows:
        say(_why_no_topics(user, growing))


@command()
@click.argument("about", required=False)
@click.option("--since", metavar="DATE", help="The first day to count.")
@click.option("--until", metavar="DATE", help="The last day to count.")
@click.option("--growing", is_flag=True, help="Only those that are growing, the fastest first.")
@click.option("--by", type=click.Choice(["week", "month"]), help="Also count each period.")
@click.option("-k", type=click.IntRange(1), default=10, help="How many to print (default: 10).")
def topics(
    workspace: Workspace,
    as_json: bool,
    about: str | None,
    since: str | None,
    until: str | None,
    growing: bool,
    by: str | None,
    k: int,
) -> None:
    """Print the largest shared topics. With ABOUT, those about that, and their usual replies."""
    snapshot = _open(workspace, None)
    found = snapshot.topics(about, k, since=since, until=until, growing=growing, by=by)
    if as_json:
        say_json([each.to_dict() for each in found])
        return
    for topic in found:
        _say_wrapped(topic.text, 0)
    if not found:
        is_narrowed = (about or since or until) and not growing
        say("No shared topic fits that." if is_narrowed else _why_no_topics(None, growing))


@command()
@click.argument("start", metavar="[NAME]", required=False)
@click.option("--user", metavar="ID", required=True, help="Whose graph to print.")
@click.option("--depth", type=click.IntRange(1), default=1, help="Links to follow (default: 1).")
def graph(workspace: Workspace, as_json: bool, start: str | None, user: str, depth: int) -> None:
    """Print a user's entities by community. With NAME, an alias or an id, what is linked to it."""
    snapshot = _open(workspace, user)
    found = snapshot.memories(user, ["entity", "community"])
    if start:
        found = [each for each in found if each.id == start] + snapshot.related(start, user, depth)
    if as_json:
        say_json([each.to_dict() for each in found])
    elif not found:
        say(f"Nothing is linked to {start!r}." if start else f"{user} has no entities.")
    elif start:
        _say_related(found)
    else:
        _say_communities(found)


def _open(workspace: Workspace, user: str | None) -> "Snapshot":
    from distill import Snapshot

    snapshot = Snapshot.open(workspace.indexes)
    if user is not None and not snapshot.knows(user):
        raise UsageError(f"The live snapshot has no memory of the user {user!r}.")
    return snapshot


def _outline(
    node: "Memory", by_id: "dict[str, Memory]", indent: int
) -> "Iterator[tuple[int, Memory]]":
    from distill.serve.relations import child_ids

    yield indent, node
    children = [by_id[each] for each in child_ids(node) if each in by_id]
    for child in sorted(children, key=lambda each: (-(each.score or 0), -each.data.get("size", 0))):
        yield from _outline(child, by_id, indent + 1)


def _headline(node: "Memory") -> str:
    data = node.data
    if node.kind == "passage":
        return f"{data['speaker']}: {node.text}"
    if node.user is not None:
        return f"{data['title']} ({_counted(data['size'], 'passage')})"
    trend = f"; growing, from {data['before']} to {data['recent']}" if data["growing"] else ""
    sizes = f"{_counted(data['size'], 'conversation')}, {_counted(data['users'], 'user')}"
    return f"{data['title']} ({sizes}{trend})"


def _why_no_topics(user: str | None, growing: bool) -> str:
    if growing:
        return "No topic is growing by more than chance would explain."
    if user is not None:
        return f"{user} has no topics."
    return "No shared topics: each needs several users behind it. --user ID prints one user's tree."


def _say_communities(memories: "Sequence[Memory]") -> None:
    entities = {each.id: each for each in memories if each.kind == "entity"}
    communities = [each for each in memories if each.kind == "community"]
    for community in sorted(communities, key=lambda each: -len(each.data["members"])):
        _say_wrapped(community.text, 0)
        for member in community.data["members"]:
            _say_wrapped(_entity_line(entities.pop(member)), 2)
        say()
    if entities and communities:
        say("In no community")
    for entity in sorted(entities.values(), key=lambda each: -each.data["mentions"]):
        _say_wrapped(_entity_line(entity), 2 if communities else 0)


def _say_related(memories: "Sequence[Memory]") -> None:
    first, *others = memories
    _say_wrapped(first.text, 0)
    for memory in others:
        is_entity = memory.kind == "entity"
        _say_wrapped(_entity_line(memory) if is_entity else f"[{memory.kind}] {memory.text}", 1)
        for relation in first.data.get("relations", []):
            if relation["target"] == memory.id:
                who = ", ".join(filter(None, (relation["speaker"], relation["day"])))
                _say_wrapped(f"{who}: “{relation['sentence']}”", 3)


def _entity_line(entity: "Memory") -> str:
    data = entity.data
    also = f"; also {', '.join(data['aliases'])}" if data["aliases"] else ""
    return f"{data['name']} ({data['type']}, {_counted(data['mentions'], 'mention')}{also})"


def _say_wrapped(text: str, indent: int) -> None:
    margin = " " * min(2 * indent, MAX_INDENT)
    line = " ".join(text.split())
    say(textwrap.fill(line, WIDTH, initial_indent=margin, subsequent_indent=f"{margin}  "))


COMMANDS: list[click.Command] = [tree, topics, graph]
