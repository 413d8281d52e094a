"""From one user's conversations to their entities and communities."""

from distill.steps.graph.aliases import resolve
from distill.steps.graph.communities import community_memories
from distill.steps.graph.entities import entity_memories, is_worth_keeping
from distill.steps.graph.identifying import identify
from distill.steps.graph.mentions import find_mentions
from distill.steps.step import History, StepResult, Tools
from distill.steps.summaries.checks import is_tiny


def distil(history: History, tools: Tools) -> StepResult:
    result = StepResult()
    free = is_tiny(history, tools.settings.topics)
    mentions = find_mentions(history.conversations)
    found = resolve(mentions, identify(history.user, mentions, tools.analyst, free))
    entities = [entity for entity in found if is_worth_keeping(entity)]
    if passing := len(found) - len(entities):
        result.dropped["mentioned_in_passing"] += passing
    result.memories = entity_memories(entities, tools.settings.topics.summary_words)
    result.memories += community_memories(entities, tools, result, free)
    return result
