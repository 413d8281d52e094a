"""The step that asks what a user's memories imply.

Errors cannot compound: a premise is always a card or a stated or counted preference, never another
inference, and what an analyst infers is checked against the original messages.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any

from distill.analysts.jobs.gather_themes import Theme
from distill.analysts.jobs.reflect import CheckInsight, Inference, Reflect
from distill.conversation import Conversation, Message
from distill.memory import Memory, memory_id
from distill.models.encoders import Vectors
from distill.steps.evidence import unsupported_dates, unsupported_figures
from distill.steps.personal.corrections import obeying, report_unmatched
from distill.steps.personal.importance import TRIVIAL, latest_message_at
from distill.steps.personal.known import KnownCard, known_cards, shown_claims
from distill.steps.personal.neighbours import Neighbours, terms_of
from distill.steps.personal.risks import dated_risks
from distill.steps.personal.screening import barred
from distill.steps.personal.themes import proposed_themes
from distill.steps.step import History, StepResult, Tools
from distill.text.stretch import Span
from distill.text.voices import read_message
from distill.times import EARLIEST

MIN_MEMORIES = 6
"""With fewer, or with one conversation, there is too little to reflect on to pay for a call."""
MAX_RECENT = 60
MAX_RETRIEVED = 20
MAX_PREMISES = 8
MAX_TEXT_CHARACTERS = 600
CONTEXT_CHARACTERS = 300
Messages = dict[tuple[str, str | None], tuple[Conversation, Message]]


def distil_insights(history: History, tools: Tools) -> StepResult:
    result = StepResult()
    cards = known_cards(history.needed["cards"])
    cards.sort(key=lambda each: each.memory.valid_from or EARLIEST)
    now = latest_message_at(history)
    insights = []
    for risk in dated_risks(cards, history.needed["events"].memories):
        is_ahead = now is None or risk.dates[-1] >= now.date().isoformat()
        data = {
            "type": "risk",
            "dates": risk.dates,
            "open": is_ahead,
            "importance": 0.9 if is_ahead else TRIVIAL,
        }
        insights.append(_derived(history.user, "insight", risk.text, risk.premises, data))
    themes = list(_themes(history.user, cards, tools, result))
    inferred = _inferred(history.user, cards, tools, result, known_already=[*insights, *themes])
    insights += _supported([*themes, *inferred], history, tools, result)
    off = barred(history.user, [[each.text] for each in insights], tools)
    insights = [each for each, is_off in zip(insights, off, strict=True) if not is_off]
    unique = {each.id: each for each in reversed(insights)}
    result.memories = obeying(list(reversed(unique.values())), history.journal, result)
    report_unmatched(history.journal, [*history.needed.values(), result], result)
    return result


def reflection_points(known: Sequence[Memory], threshold: float) -> Iterator[range]:
    """The stretches of a history that each hold enough important news, and then the rest."""
    start, gathered = 0, 0.0
    for end, memory in enumerate(known, 1):
        gathered += memory.data["importance"]
        if gathered >= threshold or end - start >= MAX_RECENT or end == len(known):
            yield range(start, end)
            start, gathered = end, 0.0


def _themes(
    user: str, cards: Sequence[KnownCard], tools: Tools, result: StepResult
) -> Iterator[Memory]:
    for theme, shown in proposed_themes(user, cards, tools.analyst):
        if fault := _fault(theme, shown):
            result.dropped[fault] += 1
            continue
        taste = Inference(kind=theme.polarity, **theme.model_dump(exclude={"polarity"}))
        premises = [shown[n] for n in sorted(set(theme.premises))]
        # Named by whose it is and its area, so that a correction outlasts a new premise.
        whose = premises[0].data["person"], theme.scope.casefold()
        yield replace(_draft(user, taste, premises), id=memory_id("preference", user, *whose))


def _inferred(
    user: str,
    cards: Sequence[KnownCard],
    tools: Tools,
    result: StepResult,
    known_already: Sequence[Memory],
) -> list[Memory]:
    known = [each.memory for each in cards]
    if len(known) < MIN_MEMORIES or len(_conversations(known)) < 2:
        return []
    vectors = tools.embed([each.text for each in known], user)
    work = list(_jobs(user, cards, vectors, tools.settings.personal.reflect_after))
    drafts: list[Memory] = []
    for (_, shown), reply in zip(work, tools.analyst.ask([job for job, _ in work]), strict=True):
        for inference in reply.inferences if reply else ():
            if fault := _fault(inference, shown):
                result.dropped[fault] += 1
                continue
            draft = _draft(user, inference, [shown[n] for n in sorted(set(inference.premises))])
            if any(_repeats(draft, each) for each in [*known_already, *drafts]):
                result.dropped["already_inferred"] += 1
            else:
                drafts.append(draft)
    return drafts


def _repeats(draft: Memory, other: Memory) -> bool:
    """One risk or taste is stated once, whichever of its cards it is drawn from."""
    if draft.id == other.id or draft.text == other.text:
        return True
    if (draft.kind, draft.data.get("type")) != (other.kind, other.data.get("type")):
        return False
    shared = set(draft.data["premises"]) & set(other.data["premises"])
    same_days = set(draft.data.get("dates", ())) & set(other.data.get("dates", ()))
    return len(shared) > 1 or (bool(shared) and len(same_days) > 1)


def _supported(
    drafts: Sequence[Memory], history: History, tools: Tools, result: StepResult
) -> list[Memory]:
    messages: Messages = {(c.id, m.id): (c, m) for c in history.conversations for m in c.messages}
    verdicts = tools.analyst.ask([_check(each, messages) for each in drafts])
    kept = [each for each, said in zip(drafts, verdicts, strict=True) if said and said.supported]
    if unsupported := len(drafts) - len(kept):
        result.dropped["not_supported_by_messages"] += unsupported
    return kept


def _jobs(
    user: str, cards: Sequence[KnownCard], vectors: Vectors, threshold: float
) -> Iterator[tuple[Reflect, list[Memory]]]:
    """Each point sees its news and related earlier memories, as they stood at that time."""
    index, known = Neighbours(), [each.memory for each in cards]
    for recent in reflection_points(known, threshold):
        then = known[recent[-1]].valid_from or EARLIEST
        terms = {n: terms_of(cards[n].values, cards[n].subject) for n in recent}
        earlier = [
            n
            for n in index.near({term for each in terms.values() for term in each})
            if _held_at(known[n], then)
        ]
        closeness = (vectors[earlier] @ vectors[list(recent)].T).max(axis=1).tolist()
        scores = {
            n: cosine + known[n].data["importance"] / 2
            for n, cosine in zip(earlier, closeness, strict=True)
        }
        retrieved = sorted(scores, key=lambda n: -scores[n])[:MAX_RETRIEVED]
        shown = [*sorted(retrieved), *(n for n in recent if _held_at(known[n], then))]
        for n in recent:
            index.add(n, terms[n])
        both = zip(shown_claims([cards[n] for n in shown]), shown, strict=True)
        premises = tuple(replace(each, is_new=n in recent) for each, n in both)
        if len({each.conversation for each in premises}) > 1:
            yield Reflect(user, premises), [known[n] for n in shown]


def _held_at(memory: Memory, moment: datetime) -> bool:
    return memory.status == "active" or (memory.valid_to or EARLIEST) > moment


def _conversations(memories: Sequence[Memory]) -> set[str]:
    return {source.conversation_id for each in memories for source in each.sources}


def _fault(inference: Inference | Theme, shown: Sequence[Memory]) -> str | None:
    if not all(0 <= number < len(shown) for number in inference.premises):
        return "premise_not_shown"
    premises = [shown[number] for number in set(inference.premises)]
    if not 2 <= len(premises) <= MAX_PREMISES or len(_conversations(premises)) < 2:
        return "premises_do_not_link_conversations"
    if not 0 < len(inference.text.strip()) <= MAX_TEXT_CHARACTERS:
        return "not_one_sentence"
    evidence = [each.text for each in premises]
    if unsupported_figures(inference.text, evidence) or unsupported_dates(inference.text, evidence):
        return "figure_not_in_evidence"
    return None


def _draft(user: str, inference: Inference, premises: Sequence[Memory]) -> Memory:
    text = " ".join(inference.text.split())
    if inference.kind in ("like", "dislike"):
        taste = {
            "polarity": inference.kind,
            "scope": inference.scope or None,
            "support": len(_conversations(premises)),
        }
        whose = {name: premises[0].data[name] for name in ("person", "relationship")}
        return _derived(user, "preference", text, premises, taste | whose | {"importance": 0.5})
    dates = sorted({day for each in premises for day in each.data.get("dates", ()) if day in text})
    data = {
        "type": inference.kind,
        "dates": dates,
        "importance": 0.8 if inference.kind == "risk" else 0.6,
    }
    return _derived(user, "insight", text, premises, data)


def _derived(
    user: str, kind: str, text: str, premises: Sequence[Memory], data: dict[str, Any]
) -> Memory:
    """It holds from its last premise, and falls with the first that is superseded."""
    ids = sorted(each.id for each in premises)
    memory = Memory(
        id=memory_id(kind, user, ids),
        kind=kind,
        user=user,
        text=text,
        valid_from=max((each.valid_from for each in premises if each.valid_from), default=None),
        sources=list(dict.fromkeys(source for each in premises for source in each.sources[:2])),
        data=data | {"premises": ids, "asserted_by": "reflection"},
    )
    if fallen := [each for each in premises if each.status != "active"]:
        ended = min((each.valid_to for each in fallen if each.valid_to), default=None)
        return replace(memory, status="superseded", valid_to=ended)
    return memory


def _check(draft: Memory, messages: Messages) -> CheckInsight:
    excerpts = []
    for source in draft.sources:
        conversation, message = messages[source.conversation_id, source.message_id]
        said, cited = conversation.time_of(message), source.quote or ""
        at = message.content.find(cited)
        around = Span(at - CONTEXT_CHARACTERS, at + len(cited) + CONTEXT_CHARACTERS)
        excerpt = read_message(message).own_within(around)
        excerpts.append((said.date().isoformat() if said else None, message.speaker, excerpt))
    return CheckInsight(draft.user, draft.text, tuple(dict.fromkeys(excerpts)))
