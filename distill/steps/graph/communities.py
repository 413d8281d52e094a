"""Communities: entities that come up together, each group with a summary."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations

from distill.analysts.jobs.summarise import SummariseCommunity
from distill.memory import Memory, memory_id
from distill.steps.graph.aliases import Entity
from distill.steps.graph.entities import entities_by_sentence, lines_of
from distill.steps.graph.mentions import Sentence
from distill.steps.step import StepResult, Tools
from distill.steps.summaries.checks import summarise
from distill.text.english.concepts import count_words
from distill.text.english.phrases import listed

SEED = 0
NAMED_MEMBERS = 3
LISTED_MEMBERS = 12
SENTENCES_READ = 10
NEARBY_SENTENCES = 4
"""Entities this close in a conversation are linked too, though less than within a sentence."""
NEARBY_WEIGHT = 0.3


def community_memories(
    entities: Sequence[Entity], tools: Tools, result: StepResult, free: bool
) -> list[Memory]:
    # A speaker has to do with everything, and would hold all groups together.
    groups = _communities([entity for entity in entities if not entity.is_speaker])
    words = tools.settings.topics.summary_words
    evidence = [_telling_sentences(group) for group in groups]
    jobs = [
        SummariseCommunity(said[0].conversation.user, tuple(lines_of(said)), words)
        for said in evidence
    ]
    frees = [free or sum(count_words(line.text) for line in job.lines) <= words for job in jobs]
    written = summarise(jobs, tools.analyst, result.dropped, frees)
    memories = []
    for group, said, (summary, _) in zip(groups, evidence, written, strict=True):
        members = sorted(group, key=lambda entity: -len(entity.sentences))
        names, ids = [entity.name for entity in members], [entity.id for entity in members]
        name, user = listed(names[:NAMED_MEMBERS]), said[0].conversation.user
        others = f", with {listed(more)}" if (more := names[NAMED_MEMBERS:LISTED_MEMBERS]) else ""
        memories.append(
            Memory(
                id=memory_id("community", user, group[0].id),
                kind="community",
                user=user,
                text=f"{name[0].upper()}{name[1:]}{others}. {summary.body}",
                valid_from=said[-1].conversation.time_of(said[-1].message),
                sources=[said[number - 1].source for number in summary.cites],
                data={"name": name, "members": ids, "names": names, **summary.marks},
            )
        )
    return memories


def _communities(entities: Sequence[Entity]) -> list[list[Entity]]:
    """Louvain's groups of two or more, the oldest group and member first."""
    weights = _link_weights(entities)
    if not weights:
        return []
    import networkx

    graph = networkx.Graph()
    graph.add_weighted_edges_from((*pair, weight) for pair, weight in sorted(weights.items()))
    groups = networkx.community.louvain_communities(graph, seed=SEED)
    return [[entities[n] for n in rows] for rows in sorted(map(sorted, groups)) if len(rows) > 1]


def _link_weights(entities: Sequence[Entity]) -> dict[tuple[int, int], float]:
    number = {entity: n for n, entity in enumerate(entities)}
    together = entities_by_sentence(entities)
    by_position = {sentence.position: sentence for sentence in together}
    weights: defaultdict[tuple[int, int], float] = defaultdict(float)
    for position, sentence in sorted(by_position.items()):
        own = [number[entity] for entity in together[sentence]]
        for pair in combinations(own, 2):
            weights[pair] += 1 / (len(own) - 1)
        for gap in range(1, NEARBY_SENTENCES + 1):
            other = by_position.get(position - gap)
            if other and other.conversation is sentence.conversation:
                near = [number[entity] for entity in together[other]]
                for a, b in ((a, b) for a in own for b in near if a != b):
                    weights[min(a, b), max(a, b)] += NEARBY_WEIGHT / len(own) / len(near)
    return weights


def _telling_sentences(group: Sequence[Entity]) -> list[Sentence]:
    """A few sentences that bring in as many members as they can, the later ones preferred."""
    together = entities_by_sentence(group)
    worth = {entity: len(entity.sentences) ** 0.5 for entity in group}

    def gain(each: Sentence) -> tuple[float, int]:
        added = sum(worth[entity] for entity in together[each])
        return added * (0.3 if each.text.endswith("?") else 1), each.position

    chosen: list[Sentence] = []
    while together and len(chosen) < SENTENCES_READ:
        chosen.append(max(together, key=gain))
        worth |= {entity: worth[entity] / 3 for entity in together.pop(chosen[-1])}
    return sorted(chosen, key=lambda each: each.position)
