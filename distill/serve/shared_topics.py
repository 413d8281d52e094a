"""Questions about everybody's conversations: what is common, what is growing, what is replied."""

from collections import Counter
from dataclasses import dataclass, replace
from datetime import date
from typing import Any

from distill.errors import UsageError
from distill.memory import Memory
from distill.serve.counts import PERIODS, period_of
from distill.serve.fence import as_data, cost
from distill.serve.query import Filter
from distill.serve.search.ranking import for_agents, search
from distill.serve.storage.release import Release
from distill.snapshot.shared_topics import has_risen, outcomes_and_replies
from distill.text.dates import periods_asked_for
from distill.text.english.topic_questions import topic_question
from distill.wording import counted

SEARCH_DEPTH = 50
LISTED_IN_CONTEXT = 5
PLAYBOOKS_IN_CONTEXT = 2


@dataclass(frozen=True)
class Survey:
    about: str = ""
    since: date | None = None
    until: date | None = None
    growing: bool = False
    by: str | None = None

    def __post_init__(self) -> None:
        if self.by is not None and self.by not in PERIODS:
            raise UsageError(f'`by` must be "week" or "month", not {self.by!r:.40}.')
        if self.since and self.until and self.since > self.until:
            raise UsageError(f"`since` ({self.since}) is after `until` ({self.until}).")


def survey_topics(release: Release, survey: Survey, only: Filter, k: int) -> list[Memory]:
    """The lowest topics, each with its `count` and a text that answers the survey."""
    topics = _lowest(release, only)
    days = _days(topics)
    if survey.about:
        hits = search(release, survey.about, None, _topics(only), SEARCH_DEPTH, floor=True)
        topics = [each for each in hits if _is_lowest(each)]
    if survey.since and days:  # so that it has a length, to compare with as many days before
        survey = replace(survey, until=survey.until or max(days[-1], survey.since))
    found = [_counted(for_agents(topic), survey, days[0] if days else None) for topic in topics]
    found = [e for e in found if e.data["count"] and (e.data["growing"] or not survey.growing)]
    if survey.growing:
        found.sort(key=lambda each: each.data["before"] - each.data["recent"])
    elif not survey.about:
        found.sort(key=lambda each: -each.data["count"])
    return found[:k]


def topics_asked(
    release: Release, query: str, only: Filter, today: date | None, budget: int
) -> list[tuple[Memory, str]]:
    """A context's lines for such a question. Without `today`, dates count from the last log."""
    if not (question := topic_question(query)):
        return []
    if question.about:
        found = survey_topics(release, Survey(question.about), only, PLAYBOOKS_IN_CONTEXT)
        found = [each for each in found if each.data.get("replies") or each.data.get("outcomes")]
    else:
        today = today or max(_days(_lowest(release, only)), default=None)
        periods = periods_asked_for(query, today)
        past = [each for each in periods if not today or each.first <= today] or periods
        since, until = (past[0].first, past[0].last) if past else (None, None)
        if today and since and until and since <= today < until:
            until = today  # half a week is compared with as many days, not with a whole one
        about = "" if periods_asked_for(question.narrowed_to, today) else question.narrowed_to
        survey = Survey(about, since, until, question.growing)
        found = survey_topics(release, survey, only, LISTED_IN_CONTEXT)
    lines = []
    for topic in found:
        if cost(line := f"- Shared topic: {as_data(topic.text)}") > budget:
            break
        lines.append((topic, line))
        budget -= cost(line)
    return lines


def _topics(only: Filter) -> Filter:
    return replace(only, kinds=("topic",))


def _lowest(release: Release, only: Filter) -> list[Memory]:
    shared = release.collection(None)
    return list(filter(_is_lowest, shared.memories(_topics(only).mask(shared)))) if shared else []


def _is_lowest(topic: Memory) -> bool:
    return topic.data["level"] == 1 and not topic.data.get("other")


def _days(topics: list[Memory]) -> list[date]:
    days = {day for topic in topics for day in topic.data.get("days", ())}
    return sorted(map(date.fromisoformat, days))


def _counted(topic: Memory, survey: Survey, first_log: date | None) -> Memory:
    data: dict[str, Any] = {"recent": 0, "before": 0, "growing": False} | topic.data
    days = {date.fromisoformat(day): count for day, count in data.get("days", {}).items()}
    since, until = survey.since, survey.until
    inside = {d: n for d, n in days.items() if (since or date.min) <= d <= (until or date.max)}
    count = data["count"] = sum(inside.values()) if since or until else data["size"]
    text = f"{data['title']}: {counted(count, 'conversation', grouped=True)}"
    text += f" from {since}" * bool(since) + f" up to {until}" * bool(until)
    if since and until:
        length = (until - since).days + 1
        before = sum(n for day, n in days.items() if 0 < (since - day).days <= length)
        is_comparable = first_log is not None and first_log < since
        data |= {"recent": count, "before": before}
        data["growing"] = is_comparable and has_risen(before, count)
        text += f", against {before:,} in the {counted(length, 'day')} before" * is_comparable
    elif data["growing"]:
        text += f", of which {data['recent']:,} are recent, up from {data['before']:,}"
    sentences = [text + ("; growing." if data["growing"] else ".")]
    if survey.by:
        data["counts"] = _by_period(inside, survey.by)
        counts = ", ".join(f"{period}: {n:,}" for period, n in data["counts"].items())
        sentences += [f"By {survey.by}: {counts}."] if counts else []
    sentences += outcomes_and_replies(data if survey.about else data | {"replies": []})
    return replace(topic, text=" ".join(sentences), data=data)


def _by_period(days: dict[date, int], by: str) -> dict[str, int]:
    counts: Counter[str] = Counter()
    for day, count in days.items():
        counts[period_of(day, by)] += count
    return dict(counts)
