"""The bank: every user's runs made into a few strategies, shared where enough users agree."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from distill.config.strategies import StrategySettings
from distill.memory import Memory, Source, memory_id
from distill.steps.step import Corpus, StepResult, Tools
from distill.steps.strategies.bank.contrasts import find_contrasts
from distill.steps.strategies.bank.decisions import Decisions, wording_of
from distill.steps.strategies.bank.lessons import with_lessons
from distill.steps.strategies.bank.phrasebook import Phrasebook
from distill.steps.strategies.bank.pitfalls import find_pitfalls, with_warnings
from distill.steps.strategies.bank.procedures import find_procedures
from distill.steps.strategies.bank.standing import Standing, standing_of
from distill.steps.strategies.bank.strategy import Experience, Strategy
from distill.steps.strategies.grouping import with_tasks
from distill.steps.strategies.runs import Run
from distill.text.tool_use.borrowed import borrowed_words
from distill.text.tool_use.shell import without_program

MIN_RUNS = 2
MAX_SOURCES = 30


def distil_bank(corpus: Corpus, tools: Tools) -> StepResult:
    records = corpus.records("runs")
    runs = sorted((Run.model_validate(record) for _, record in records), key=lambda run: run.order)
    if not any(run.tools for run in runs):
        return StepResult()
    result = StepResult(notes=list(_notes(runs, tools)))
    runs, settings = with_tasks(runs, tools.embed), tools.settings
    everybody = Experience(runs, settings.privacy.min_users, MIN_RUNS)
    shared = _learn(everybody, tools)
    _share(shared, everybody, Decisions.of(corpus.journal), settings.strategies, result)
    guests = 0
    for user, own, strategies in _too_few_behind(runs, shared, tools):
        if settings.logs.is_guest(user):
            guests += len(strategies)
        else:
            limit = settings.strategies.max_per_user
            result.memories += _best(_publish(strategies, own, user), limit, result.dropped)
    if guests:
        result.dropped["too_few_users"] += guests
        result.notes.append(
            "Strategies that rest on guests' runs were left out, since a guest id counts as one "
            "user. Give runs their user ids, or lower `min_users` under [privacy]."
        )
    return result


def _share(
    found: Sequence[Strategy],
    everybody: Experience,
    decisions: Decisions,
    settings: StrategySettings,
    result: StepResult,
) -> None:
    """Those that wait for review become records, and their last approved wording is served."""
    allowed = [each for each in found if _id(each, None) not in decisions.blocked]
    result.dropped.update("blocked" for _ in found[len(allowed) :])
    for memory in _best(
        _publish(allowed, everybody, None), settings.max_strategies, result.dropped
    ):
        served = decisions.as_approved(memory) if settings.review else memory
        if memory.status == "active" and (not served or wording_of(served) != wording_of(memory)):
            result.records.append(memory.to_dict())
        if served and borrowed_words(served.data) <= everybody.words:
            result.memories.append(served)
        elif served:
            result.dropped["word_of_too_few_users"] += 1
    if result.records:
        result.notes.append(
            f"Waiting for review: {len(result.records)}. `distill strategies --waiting` lists them."
        )


def _learn(experience: Experience, tools: Tools) -> list[Strategy]:
    procedures = find_procedures(experience)
    steps = {tool for each in procedures for tool in each.tools if tool not in each.details["for"]}
    contrasts = [
        each
        for each in find_contrasts(experience)
        if each.polarity == "avoid" or each.tools[0] not in steps  # else a procedure says it
    ]
    found = [*find_pitfalls(experience), *contrasts, *procedures]
    return with_lessons(found, experience, tools.embed)


def _too_few_behind(
    runs: Sequence[Run], shared: Sequence[Strategy], tools: Tools
) -> Iterator[tuple[str, Experience, list[Strategy]]]:
    """What cannot be shared, for each user behind it. It is worded from their own runs alone."""
    covered = {(s.basis, *s.anchor) for s in shared}
    covered |= {(s.basis, tool) for s in shared for tool in s.details.get("for", ())}
    cited = {(s.basis, *_place(each)) for s in shared for each in s.support}
    wanted, by_user = defaultdict(set), defaultdict(list)
    for strategy in _learn(Experience(runs, 1, MIN_RUNS), tools):
        for each in strategy.support if (strategy.basis, *strategy.anchor) not in covered else ():
            if (place := (strategy.basis, *_place(each))) not in cited:
                wanted[each.run.user].add(place)
    for run in runs:
        by_user[run.user].append(run)
    for user, places in sorted(wanted.items()):
        own = Experience(by_user[user], 1, 1)
        found = _learn(own, tools)
        yield (
            user,
            own,
            [s for s in found if any((s.basis, *_place(e)) in places for e in s.support)],
        )


def _place(sighting: tuple[Run, str]) -> tuple[str, str, str]:
    run, message = sighting
    return run.user, run.conversation, message


def _publish(found: Sequence[Strategy], experience: Experience, user: str | None) -> list[Memory]:
    given = defaultdict(list)
    for run in experience.runs:
        for each in run.given:
            given[each].append(run)
    standings = []
    for strategy in found:
        # Feedback outlasts a strategy's move from a few users' own to shared, and back.
        owners = {None, user, *(strategy.users if given else ())}
        ids = {_id(strategy, owner) for owner in owners} & given.keys()
        runs = {id(run): run for each in sorted(ids) for run in given[each]}.values()
        standing = standing_of(strategy, ids, sorted(runs, key=lambda r: r.order), experience)
        standings.append((strategy, standing))
    pitfalls = [s for s, standing in standings if s.basis == "error" and not standing.retired_for]
    phrasebook, memories = Phrasebook(experience), []
    for strategy, standing in standings:
        whole = with_warnings(strategy, pitfalls) if strategy.basis == "procedure" else strategy
        memories.append(_memory(whole, standing, phrasebook.phrases_for(strategy), user))
    return memories


def _id(strategy: Strategy, user: str | None) -> str:
    return memory_id("strategy", user, strategy.basis, *strategy.anchor)


def _memory(strategy: Strategy, standing: Standing, phrases: list[str], user: str | None) -> Memory:
    support = sorted(strategy.support, key=lambda each: (each.run.order, each.message))
    one_each = {each.run.user: each for each in reversed(support)}
    # One run of each user comes first, so that a few sources still show many users.
    cited = [
        Source(e.run.conversation, e.message) for e in [*reversed(one_each.values()), *support]
    ]
    outcomes = Counter(run.outcome for run in strategy.counted)
    aided = Counter(run.outcome for run in standing.given)
    data = {
        "polarity": strategy.polarity,
        "title": strategy.title,
        "when": strategy.when,
        "advice": strategy.advice,
        "tools": list(dict.fromkeys(map(without_program, strategy.tools))),
        "basis": strategy.basis,
        "successes": outcomes["success"],
        "failures": outcomes["failure"],
        "unknown": outcomes["unknown"],
        "judged_by": dict(sorted(Counter(run.judged_by for run in strategy.counted).items())),
        "users": len(strategy.users),
        "given": {"successes": aided["success"], "failures": aided["failure"]},
        "importance": standing.importance,
        "keys": list(dict.fromkeys(strategy.keys + phrases)),
        **strategy.details,
    }
    return Memory(
        id=_id(strategy, user),
        kind="strategy",
        user=user,
        text=strategy.text,
        status="superseded" if standing.retired_for else "active",
        valid_from=next((each.run.at for each in support if each.run.at), None),
        valid_to=standing.retired_at,
        sources=list(dict.fromkeys(cited))[:MAX_SOURCES],
        data=data | ({"retired_for": standing.retired_for} if standing.retired_for else {}),
    )


def _best(memories: list[Memory], limit: int, dropped: Counter[str]) -> list[Memory]:
    """At most `limit` active and `limit` retired of each polarity. Errors are the surest kind."""
    taken: Counter[tuple[str, str]] = Counter()
    kept = []
    for memory in sorted(memories, key=_rank):
        taken[memory.data["polarity"], memory.status] += 1
        if taken[memory.data["polarity"], memory.status] <= limit:
            kept.append(memory)
        else:
            dropped["bank_full"] += 1
    return kept


def _rank(memory: Memory) -> tuple[bool, int, float, str]:
    data = memory.data
    return data["basis"] != "error", -data["users"], -data["importance"], memory.id


def _notes(runs: Sequence[Run], tools: Tools) -> Iterator[str]:
    grades = {run.grade for run in runs if run.grade is not None}
    if 1 in grades and max(grades) > 1 and not tools.settings.strategies.top_rating:
        yield (
            f"Outcomes run from {min(grades):g} to {max(grades):g}, and 1 was read as a success. "
            "If they are ratings, set `top_rating` under [strategies]."
        )
    if all(run.outcome == "unknown" for run in runs):
        yield "No run has a known outcome, so strategies come from tool errors alone."
