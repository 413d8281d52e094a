"""One tree over everybody's conversations: what users talk about, and what is growing."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial

from distill.analysts.jobs.label_shared_topic import LabelSharedTopic
from distill.analysts.local.analyst import answer_locally, local_recipe
from distill.hashing import fingerprint
from distill.memory import Memory, Source
from distill.steps.step import Corpus, Record, StepResult, Tools
from distill.steps.summaries.checks import Checked
from distill.steps.topics.growth import Plan, grow
from distill.steps.topics.labelling import checked_label
from distill.steps.topics.summarising import root_first, shape_of, summarise_changes
from distill.steps.topics.tree import Leaf, Topic, Tree
from distill.steps.topics.wording import Wording
from distill.times import EARLIEST, from_iso

LISTED_PARTS = 6
GROWTH_DEVIATIONS = 2
"""A topic is growing if its count has risen by more than chance would explain."""


@dataclass(frozen=True, slots=True)
class Gist:
    leaf: Leaf
    conversation: str
    at: datetime | None


def distil(corpus: Corpus, tools: Tools) -> StepResult:
    gists = _gists(corpus)
    settings, min_users = tools.settings.topics, tools.settings.privacy.min_users

    def is_shown(topic: Topic) -> bool:
        return len({gists[key].leaf.owner for key in topic.members}) >= min_users

    plan = Plan(
        None,
        settings,
        limit=settings.max_conversations,
        embed=lambda leaves: tools.embed([e.text for e in leaves], [e.owner for e in leaves]),
        encoder=tools.embed.recipe,
        is_shown=is_shown,
    )
    result = StepResult()
    tree = Tree.from_records(corpus.previous.records)
    leaves = [gist.leaf for gist in gists.values()]
    done = grow(tree, leaves, plan)
    under = {id_: [gists[key] for key in keys] for id_, keys in tree.leaves_under().items()}
    write = partial(_labels, tree, under, Wording(leaves, min_users), tools, result)
    writers = tools.analyst.recipe(LabelSharedTopic), local_recipe(LabelSharedTopic)
    recipe = fingerprint(writers, min_users)
    made = summarise_changes(tree, plan, write, recipe)

    times = [gist.at for gist in gists.values() if gist.at] or [EARLIEST]
    period = timedelta(days=settings.trend_days)
    for topic in tree:
        if topic.level > 1 or is_shown(topic):
            result.memories.append(_memory(topic, under[topic.id], times[0], times[-1], period))
        else:
            result.dropped["too_few_users"] += len(topic.members)
    if done:
        counts = ", ".join(f"{count} {what}" for what, count in done.items())
        result.notes.append(f"Shared topics: {counts}, {made} summarised.")
    result.memories, result.records = root_first(result.memories), tree.to_records()
    return result


def leaf_key(user: str, gist: Record) -> str:
    """By which the tree, and the operator's tables, know a conversation."""
    return fingerprint(user, gist["conversation"], gist["text"])[:16]


def _gists(corpus: Corpus) -> dict[str, Gist]:
    """By key, oldest first."""
    gists = []
    for user, record in corpus.records("gists"):
        conversation, text = record["conversation"], record["text"]
        leaf = Leaf(leaf_key(user, record), text, user)
        gists.append(Gist(leaf, conversation, from_iso(record["at"])))
    return {gist.leaf.key: gist for gist in sorted(gists, key=lambda gist: gist.at or EARLIEST)}


def _labels(
    tree: Tree,
    under: dict[str, list[Gist]],
    wording: Wording,
    tools: Tools,
    result: StepResult,
    topics: Sequence[Topic],
) -> list[Checked]:
    titles = {topic.id: topic.summary.title for topic in tree if topic.summary}
    jobs = []
    for topic in topics:
        leaves = [gist.leaf for gist in under[topic.id]]
        children = topic.members if topic.level > 1 else []
        largest = sorted(children, key=lambda child: -len(under[child]))[:LISTED_PARTS]
        phrases = wording.phrases(leaves)
        jobs.append(LabelSharedTopic(None, phrases, tuple(titles[child] for child in largest)))
    replies = iter(tools.analyst.ask([job for job in jobs if job.phrases]))
    return [
        checked_label(job, next(replies) if job.phrases else answer_locally(job), result.dropped)
        for job in jobs
    ]


def _memory(
    topic: Topic, gists: Sequence[Gist], earliest: datetime, latest: datetime, period: timedelta
) -> Memory:
    assert topic.summary is not None
    periods = [(latest - gist.at) // period for gist in gists if gist.at]
    recent, before = periods.count(0), periods.count(1)
    has_risen = recent - before > GROWTH_DEVIATIONS * (recent + before) ** 0.5
    # With nothing older in the logs to compare with, everything would seem to be growing.
    growing = has_risen and latest - earliest >= period
    users = len({gist.leaf.owner for gist in gists})
    trend = {"users": users, "recent": recent, "before": before, "growing": growing}
    return Memory(
        id=topic.id,
        kind="topic",
        user=None,
        text=f"{topic.summary.title}. {topic.summary.body}",
        sources=[Source(gist.conversation) for gist in gists] if topic.level == 1 else [],
        data=shape_of(topic, len(gists)) | trend,
    )
