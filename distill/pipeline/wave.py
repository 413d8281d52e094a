"""Distilling one wave of users. Once loaded, it needs no warehouse, so it can run anywhere."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from distill.analysts.analyst import Pending
from distill.analysts.choosing import choose_embedder
from distill.conversation import Conversation
from distill.faults import describe_fault
from distill.models.embedder import TEXTS_AT_ONCE, Embedder
from distill.models.head_start import head_start
from distill.models.tier_classifier import TierClassifier
from distill.pipeline.backlog import UserWork
from distill.pipeline.session import Session
from distill.snapshot.layout import encodable
from distill.steps.evidence import quotes_hold
from distill.steps.sensitivity import with_tiers, with_tiers_by_meaning
from distill.steps.step import History, StepResult, UserStep
from distill.store.conversations import LogRows, keys_of, load_log_rows
from distill.store.results import Unit, UnitRows, load_rows
from distill.store.warehouse import Warehouse


@dataclass
class UserState:
    """One user on the way through the steps."""

    work: UserWork
    conversations: list[Conversation]
    stored: dict[str, Unit]
    made: dict[str, Unit] = field(default_factory=dict)
    broken: bool = False

    @property
    def user(self) -> str:
        return self.work.log.user

    @property
    def finished(self) -> bool:
        return self.made.keys() == self.work.fingerprints.keys()

    def is_ready_for(self, step: UserStep) -> bool:
        unmade = self.work.fingerprints.keys() - self.made.keys()
        return not self.broken and step.name in unmade and not unmade.intersection(step.needs)

    def history_for(self, step: UserStep) -> History:
        units = self.stored | self.made
        return History(
            user=self.user,
            conversations=self.conversations,
            needed={name: _as_result(units.get(name)) for name in step.needs},
            previous=_as_result(self.stored.get(step.name) if step.grows else None),
            journal=[entry for entry in self.work.journal if step.obeys(entry)],
        )


@dataclass
class Wave:
    """Some users' work as plain rows, which the committing process passes on without parsing."""

    users: Sequence[UserWork]
    logs: LogRows = field(default_factory=lambda: LogRows([], []))
    stored: UnitRows = field(default_factory=UnitRows)
    made: UnitRows = field(default_factory=UnitRows)
    broken: set[str] = field(default_factory=set)

    @classmethod
    def load(cls, session: Session, warehouse: Warehouse, users: Sequence[UserWork]) -> "Wave":
        ids = [work.log.user for work in users]
        reused = {name for step in session.steps for name in step.needs}
        reused |= {step.name for step in session.steps if step.grows}
        stored = load_rows(warehouse, [(step, user) for user in ids for step in reused])
        return cls(users, load_log_rows(warehouse, keys_of(warehouse, ids)), stored)

    @property
    def finished(self) -> set[str]:
        made = set(self.made.keys)
        return {
            work.log.user
            for work in self.users
            if all((step, work.log.user) in made for step in work.fingerprints)
        }

    def states(self) -> list[UserState]:
        states = {work.log.user: UserState(work, [], {}) for work in self.users}
        for conversation in self.logs.parsed():
            states[conversation.user].conversations.append(conversation)
        for unit in self.stored.parsed():
            states[unit.unit].stored[unit.step] = unit
        for unit in self.made.parsed():
            states[unit.unit].made[unit.step] = unit
        for user in self.broken:
            states[user].broken = True
        return list(states.values())


def advance(session: Session, wave: Wave) -> tuple[UnitRows, set[str]]:
    """What `made` and `broken` are once the wave has gone as far as it can."""
    distil_wave(session, states := wave.states())
    made = UnitRows.of(unit for state in states for unit in state.made.values())
    return made, {state.user for state in states if state.broken}


def distil_wave(session: Session, states: Sequence[UserState]) -> None:
    """Take each user as far as the analyst and the clock allow."""
    embed = choose_embedder(session.tools.settings.encoder, session.tools.analyst)
    with head_start(embed) as offer:
        for step in session.steps:
            if isinstance(step, UserStep) and any(state.is_ready_for(step) for state in states):
                session.task(step.name, partial(_distil_step, session, step, states))
                units = filter(None, (state.made.get(step.name) for state in states))
                made = [memory for unit in units for memory in unit.memories]
                offer([encodable(each) for each in made], [each.user for each in made])
    if finished := [state for state in states if state.finished]:
        session.task("embed", partial(_embed_for_search, session, embed, finished))


def _embed_for_search(session: Session, embed: Embedder, states: Sequence[UserState]) -> None:
    """Publishing would do it too, but here it is spread over workers and counted against time."""
    memories = [m for state in states for unit in state.made.values() for m in unit.memories]
    for start in range(0, len(memories), TEXTS_AT_ONCE):
        some = memories[start : start + TEXTS_AT_ONCE]
        try:
            embed([encodable(each) for each in some], [each.user for each in some])
        except Pending:  # a paid encoder is at the cap, so these users are not finished after all
            for state in states:
                state.made.clear()
            return
        session.observer.progress("embed", start + len(some), len(memories))
    classify = TierClassifier(session.tools.settings.encoder, embed.ledger)
    for state in states:
        _mark_by_meaning(state, classify)
    session.report.step("embed").kept += len(memories)


def _mark_by_meaning(state: UserState, classify: TierClassifier) -> None:
    """Stored memories take part, since a new one may rest on them."""
    if not any(unit.memories for unit in state.made.values()):
        return
    memories = [each for unit in (state.stored | state.made).values() for each in unit.memories]
    marked = {each.id: each for each in with_tiers_by_meaning(memories, state.user, classify)}
    for name, unit in state.made.items():
        state.made[name] = replace(unit, memories=[marked[each.id] for each in unit.memories])


def _distil_step(session: Session, step: UserStep, states: Sequence[UserState]) -> None:
    waiting = [state for state in states if state.is_ready_for(step)]
    total = left = len(waiting)
    while waiting:
        for state in waiting:
            if session.out_of_time:
                return
            try:
                _distil_user(session, step, state)
            except Pending:
                continue
            left -= 1
            session.observer.progress(step.name, total - left, total)
        waiting = [state for state in waiting if state.is_ready_for(step)]
        if waiting and not session.flush():
            return


def _distil_user(session: Session, step: UserStep, state: UserState) -> None:
    tools, report = session.tools, session.report.step(step.name)
    history, gaps = state.history_for(step), tools.analyst.gaps
    try:
        result = _without_broken_conversations(session, step, history)
    except Pending:
        raise
    except Exception as error:
        state.broken = True
        report.dropped["user_set_aside"] += 1
        report.note(f"User {state.user!r} keeps their previous memories: {describe_fault(error)}.")
        return
    result = _checked(result, history, tools.settings.logs.is_guest(state.user))
    report.add(result)
    state.made[step.name] = Unit(
        step.name,
        state.user,
        state.work.fingerprints[step.name],
        complete=tools.analyst.gaps == gaps,
        memories=result.memories,
        records=result.records,
    )


def _without_broken_conversations(session: Session, step: UserStep, history: History) -> StepResult:
    """Run the step. If it breaks, run it again without the conversations that break it alone."""
    try:
        return step.distil(history, session.tools)
    except Pending:
        raise
    except Exception as error:
        fault = describe_fault(error)
        broken = {c.id for c in history.conversations if _breaks(session, step, history, c)}
        if not broken:
            raise
    result = step.distil(
        _only(history, {c.id for c in history.conversations} - broken), session.tools
    )
    result.dropped["conversation_set_aside"] += len(broken)
    result.notes += [
        f"Conversation {each!r} of user {history.user!r} was set aside: {fault}."
        for each in sorted(broken)
    ]
    return result


def _breaks(session: Session, step: UserStep, history: History, one: Conversation) -> bool:
    try:
        step.distil(_only(history, {one.id}), session.tools)
    except Pending:
        raise
    except Exception as error:
        return bool(describe_fault(error))
    return False


def _only(history: History, ids: set[str]) -> History:
    needed = {
        name: replace(
            result,
            memories=[m for m in result.memories if {s.conversation_id for s in m.sources} <= ids],
        )
        for name, result in history.needed.items()
    }
    conversations = [each for each in history.conversations if each.id in ids]
    return replace(history, conversations=conversations, needed=needed)


def _checked(result: StepResult, history: History, guest: bool) -> StepResult:
    """Whatever a step did, it gives this user's memories alone, each once and truly quoted."""
    if guest or not result.memories:
        return replace(result, memories=[])
    contents: dict[tuple[str, str | None], str] = {
        (c.id, m.id): m.content for c in history.conversations for m in c.messages
    }
    kept, dropped = {}, Counter(result.dropped)
    for memory in result.memories:
        if memory.user != history.user:
            dropped["wrong_user"] += 1
        elif not quotes_hold(memory, contents):
            dropped["quote_not_in_message"] += 1
        elif memory.id in kept:
            dropped["same_id"] += 1
        else:
            kept[memory.id] = memory
    return replace(result, memories=with_tiers(list(kept.values())), dropped=dropped)


def _as_result(unit: Unit | None) -> StepResult:
    return StepResult(unit.memories, unit.records) if unit else StepResult()
