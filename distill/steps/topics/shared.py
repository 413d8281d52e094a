"""One tree over everybody's conversations: what users talk about, and what they are told."""

from collections.abc import Sequence
from datetime import timedelta
from functools import partial
from typing import Any

from distill.analysts.jobs.label_shared_topic import LabelSharedTopic
from distill.analysts.local.analyst import local_recipe
from distill.hashing import fingerprint
from distill.memory import Memory, Source, memory_id
from distill.models.encoders import Vectors
from distill.snapshot.shared_topics import outcomes_and_replies
from distill.steps.step import Corpus, Record, StepResult, Tools
from distill.steps.topics.figures import Counting
from distill.steps.topics.fitting import Fitting
from distill.steps.topics.gists import MAX_GISTS, Gist, gists_of
from distill.steps.topics.growth import Plan, grow
from distill.steps.topics.labelling import Labeller
from distill.steps.topics.replies import usual_replies
from distill.steps.topics.standing import Standing
from distill.steps.topics.summarising import root_first, shape_of, summarise_changes
from distill.steps.topics.tree import Leaf, Topic, Tree
from distill.steps.topics.wording import Wording
from distill.text.recipe import text_recipe
from distill.times import EARLIEST

VERSION = 5
OTHER_ID = memory_id("topic", None, "other")
OTHER_TITLE = "Other"
OTHER_SUMMARY = "Conversations that fit no topic that several users share."


def distil(corpus: Corpus, tools: Tools) -> StepResult:
    gists = gists_of(corpus)
    settings, min_users = tools.settings.topics, tools.settings.privacy.min_users
    embed = partial(_embed, tools)
    recipe = fingerprint(VERSION, text_recipe(), tools.embed.recipe, min_users)
    standing = Standing(recipe, settings.stale_share)
    tree = Tree.from_records(corpus.previous.records)
    fitting = Fitting(tree, lambda keys: embed([gists[key].leaf for key in keys]), standing)

    def is_shown(topic: Topic) -> bool:
        return len({gists[key].leaf.owner for key in fitting(topic)}) >= min_users

    plan = Plan(
        None, settings, settings.max_conversations, embed, tools.embed.recipe, is_shown=is_shown
    )
    result = StepResult()
    if len(gists) == MAX_GISTS:
        result.notes.append(f"Shared topics cover the latest {MAX_GISTS:,} conversations.")
    leaves = [gist.leaf for gist in gists.values()]
    done = grow(tree, leaves, plan)
    under: dict[str, list[Gist]] = {}
    for topic in tree:
        if topic.level > 1:
            under[topic.id] = [gist for child in topic.members for gist in under[child]]
        elif is_shown(topic):
            under[topic.id] = [gists[key] for key in fitting(topic)]
    labeller = Labeller(tree, under, Wording(leaves, min_users), embed, tools, result.dropped)
    writers = tools.analyst.recipe(LabelSharedTopic), local_recipe(LabelSharedTopic)
    made = summarise_changes(tree, plan, labeller.write, fingerprint(writers, min_users))
    if done:
        counts = ", ".join(f"{count} {what}" for what, count in done.items())
        result.notes.append(f"Shared topics: {counts}, {made} summarised.")
    others = _add_memories(result, tree, under, list(gists.values()), standing, tools)
    head, *topics = tree.to_records()
    result.records = [head | {"others": others}, *topics]
    return result


def homes(records: Sequence[Record]) -> dict[str, str]:
    """From this step's records, the id of each leaf's lowest topic, by the leaf's key."""
    tree = Tree.from_records(records)
    found = {key: topic.id for topic in tree if topic.level == 1 for key in topic.members}
    return found | {key: OTHER_ID for record in records for key in record.get("others", ())}


def _embed(tools: Tools, leaves: Sequence[Leaf]) -> Vectors:
    return tools.embed([each.text for each in leaves], [each.owner for each in leaves])


def _add_memories(
    result: StepResult,
    tree: Tree,
    under: dict[str, list[Gist]],
    gists: list[Gist],
    standing: Standing,
    tools: Tools,
) -> list[str]:
    """Returns the keys of the leaves that fit nowhere.

    "Other" is no part of the stored tree, where its members wait for others like them.
    """
    min_users = tools.settings.privacy.min_users
    times = [gist.at for gist in gists if gist.at] or [EARLIEST]
    period = timedelta(days=tools.settings.topics.trend_days)
    counting = Counting(times[0], times[-1], period, min_users)
    placed = {gist.leaf.key for own in under.values() for gist in own}
    others = [gist for gist in gists if gist.leaf.key not in placed]
    has_other = bool(placed) and len({gist.leaf.owner for gist in others}) >= min_users
    if has_other:
        shape = {"title": OTHER_TITLE, "level": 1, "size": len(others), "children": []}
        data = shape | {"other": True} | counting.figures(others)
        result.memories.append(_memory(OTHER_ID, OTHER_SUMMARY, data, others))
    elif others:
        result.dropped["too_few_users"] += len(others)
    for topic in tree:
        if topic.id not in under:
            continue
        assert topic.summary is not None
        takes_other = has_other and topic.level == len(tree.levels) > 1
        own = gists if takes_other else under[topic.id]
        data = shape_of(topic, len(own)) | counting.figures(own)
        if takes_other:
            data["children"] = [*topic.members, OTHER_ID]
        if topic.level == 1:
            data["replies"] = _replies(topic, own, standing, min_users)
        result.memories.append(_memory(topic.id, topic.summary.body, data, own))
    result.memories = root_first(result.memories)
    return [gist.leaf.key for gist in others]


def _replies(topic: Topic, own: list[Gist], standing: Standing, min_users: int) -> list[Record]:
    given = [(gist.leaf.owner, gist.replies) for gist in own]
    if earlier := standing.recall(topic, "replies", given):
        return list(earlier.value)
    standing.keep(topic, "replies", given, replies := usual_replies(given, min_users))
    return replies


def _memory(id_: str, summary: str, data: dict[str, Any], gists: Sequence[Gist]) -> Memory:
    return Memory(
        id=id_,
        kind="topic",
        user=None,
        text=" ".join([f"{data['title']}.", summary, *outcomes_and_replies(data)]),
        sources=[Source(gist.conversation) for gist in gists] if data["level"] == 1 else [],
        data=data,
    )
