"""What a run would do and cost. It rehearses the run in a transaction that is rolled back."""

import math
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar, cast

from distill.analysts.chat.batches import count_open_batches
from distill.analysts.chat.planning import PlanningAnalyst, Spending
from distill.analysts.choosing import Limits, choose_embedder
from distill.analysts.local.analyst import LocalAnalyst
from distill.analysts.paid_embedder import PaidEmbedder
from distill.config import Settings
from distill.config.loading import load_settings
from distill.ingest.run import ingest
from distill.models.remote.budget import Budget
from distill.models.remote.prices import Tokens
from distill.pipeline import backlog
from distill.pipeline.backlog import UserWork
from distill.pipeline.lock import hold
from distill.pipeline.order import check_plugin_steps
from distill.pipeline.run import open_session
from distill.pipeline.session import Session, Unobserved
from distill.pipeline.shared import distil_shared
from distill.pipeline.wave import Wave, distil_wave
from distill.publish.shelf import Shelf
from distill.steps.step import SharedStep
from distill.steps.studies.discovery.openings import is_on
from distill.store.conversations import user_logs
from distill.store.ledger import StoredLedger
from distill.store.results import EVERYBODY, stamps
from distill.store.tombstones import Tombstones
from distill.store.warehouse import Warehouse
from distill.workspace import Workspace

T = TypeVar("T")

EMBED = "embed"
CHARACTERS_PER_TOKEN = 4
EMBEDDED_PER_TOKEN = 2
"""Passages carry a prefix, and the other memories add about half as much again."""
REHEARSED_MESSAGES = 10_000
"""Of a larger backlog a sample of users is rehearsed, or a plan would take as long as a run."""


@dataclass
class StepPlan:
    new: int = 0
    """Users that the step has never seen; a shared step counts as one."""
    again: int = 0
    """Users whose logs, prompt, model or settings have changed, or who had a job fail."""
    jobs: int = 0
    counted: Spending = field(default_factory=Spending)
    """The next round, whose requests exist word for word."""
    estimated: Spending = field(default_factory=Spending)
    """Later rounds, which depend on answers still to come, and users outside the sample."""


@dataclass
class Plan:
    analyst: str
    conversations: int
    """New or updated in the logs."""
    steps: dict[str, StepPlan] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @property
    def total(self) -> Spending:
        total = Spending()
        for step in self.steps.values():
            total.add(step.counted)
            total.add(step.estimated)
        return total

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | asdict(self.total)


def make_plan(workspace: Workspace, sources: Sequence[str] = (), owner: str | None = None) -> Plan:
    """It sends no request, needs no key and writes nothing but the list of rejected records."""
    settings = load_settings(workspace)
    check_plugin_steps(settings)
    with (
        TemporaryDirectory() as scratch,
        _rolled_back(workspace, Path(scratch)) as warehouse,
        open_session(workspace, settings, warehouse, Limits()) as (session, ledger),
    ):
        screen = Tombstones.known_to(warehouse, workspace.erasures).screen
        ingested = ingest(workspace, warehouse, settings, sources, user=owner, screen=screen)
        name = f"{settings.chat.model} ({settings.chat.mode})" if settings.chat else "local"
        plan = Plan(name, ingested.conversations, notes=ingested.notes)
        _Planner(plan, _harmless(session, ledger), warehouse, ledger).fill_in()
        plan.notes += _notes_on_waiting(workspace)
        return plan


class _Undo(Exception):
    pass


@contextmanager
def _rolled_back(workspace: Workspace, scratch: Path) -> Iterator[Warehouse]:
    held = workspace if workspace.warehouse.exists() else Workspace(scratch)
    with (
        hold(held, "plan", 0.5),
        Warehouse.open(held.warehouse) as warehouse,
        suppress(_Undo),
        warehouse.transaction(),
    ):
        yield warehouse
        raise _Undo


@dataclass
class _OnlySteps(Unobserved):
    """Leaves every other step undone, and so pending."""

    names: Collection[str]

    def task(self, name: str, work: Callable[[], T]) -> T:
        return work() if name in self.names else cast(T, None)


def _harmless(session: Session, ledger: StoredLedger) -> Session:
    """A session that runs only the steps that lead to a paid job, and pays for nothing."""
    tools, names = session.tools, set()
    if chat := tools.settings.chat:
        tools = replace(
            tools, analyst=PlanningAnalyst(tools.workspace, tools.settings, chat, ledger)
        )
        tools.analyst.start()
        for step in reversed(session.steps):
            if step.jobs or step.name in names:
                names |= {step.name, *step.needs}
    penniless = LocalAnalyst(ledger, Budget(Limits(max_calls=0)))
    embed = choose_embedder(tools.settings.encoder.for_grouping(), penniless)
    return replace(session, tools=replace(tools, embed=embed), observer=_OnlySteps(names))


class _Planner:
    def __init__(
        self, plan: Plan, session: Session, warehouse: Warehouse, ledger: StoredLedger
    ) -> None:
        self.plan, self.session, self.warehouse, self.ledger = plan, session, warehouse, ledger
        self.settings: Settings = session.tools.settings
        analyst = session.tools.analyst
        self.chat = analyst if isinstance(analyst, PlanningAnalyst) else None
        self.stored = stamps(warehouse)
        query = (
            "SELECT user_id, sum(length(content)) FROM messages WHERE role != 'system' GROUP BY 1"
        )
        self.new_tokens = {u: size / CHARACTERS_PER_TOKEN for u, size in warehouse.rows(query)}
        """By user. It starts as all of their history, and shrinks once their jobs are known."""

    def fill_in(self) -> None:
        pending = backlog.pending_users(self.session, user_logs(self.warehouse), self.stored)
        for work in pending:
            for name in work.fingerprints:
                self._count(name, work.log.user)
        new_tokens = self._plan_users(pending, self.chat) if self.chat else self._tokens_of(pending)
        if self.new_tokens or self.settings.study:
            self._plan_shared({name for work in pending for name in work.fingerprints}, new_tokens)
        else:
            self.plan.notes.append("No conversation is stored. Give the paths of logs.")
        self._plan_embedding(new_tokens)
        self._note_discovery()
        for name, step in self.plan.steps.items():
            step.estimated = step.estimated.rounded()
            if self.chat:
                step.jobs, step.counted = self.chat.jobs[name], self.chat.next_round[name]
        order = [*(step.name for step in self.session.steps), EMBED]
        self.plan.steps = {name: self.plan.steps[name] for name in order if name in self.plan.steps}

    def _count(self, name: str, unit: str) -> None:
        step = self.plan.steps.setdefault(name, StepPlan())
        step.again += (name, unit) in self.stored
        step.new += (name, unit) not in self.stored

    def _tokens_of(self, users: Sequence[UserWork]) -> float:
        return sum(self.new_tokens.get(work.log.user, 0) for work in users)

    def _plan_users(self, pending: Sequence[UserWork], chat: PlanningAnalyst) -> float:
        """Returns about how many tokens of dialogue have yet to be read."""
        every = max(1, math.ceil(sum(work.log.messages for work in pending) / REHEARSED_MESSAGES))
        by_size = sorted(pending, key=lambda work: work.log.messages)
        sample = by_size[min(every, len(by_size)) // 2 :: every]
        scale = self._tokens_of(pending) / (self._tokens_of(sample) or 1)
        for wave in backlog.waves(sample, self.settings.run.wave_messages, False):
            self._rehearse(wave, chat)
        if len(sample) < len(pending):
            for name, step in self.plan.steps.items():
                step.estimated.add(step.estimated, scale - 1)
                step.estimated.add(chat.next_round[name], scale - 1)
            self.plan.notes.append(
                f"Jobs are counted for {len(sample):,} users, and scaled to {len(pending):,}."
            )
        return self._tokens_of(sample) * scale

    def _rehearse(self, wave: Sequence[UserWork], chat: PlanningAnalyst) -> None:
        states = Wave.load(self.session, self.warehouse, wave).states()
        with self.ledger.holding(state.user for state in states):
            distil_wave(self.session, states)
        for state in states:
            tokens = self.new_tokens.get(state.user, 0) * chat.new_share(state.user)
            self.new_tokens[state.user] = tokens
            for step in self.session.steps:
                if step.name in state.work.fingerprints and step.name not in state.made:
                    later = chat.later_rounds(step.jobs, state.user, tokens)
                    self.plan.steps[step.name].estimated.add(later)

    def _plan_shared(self, unfinished: set[str], new_tokens: float) -> None:
        waiting = distil_shared(self.session, self.warehouse, unfinished, None)
        for step in self.session.steps:
            ran = self.session.report.step(step.name).units
            if isinstance(step, SharedStep) and (ran or step.name in waiting):
                self._count(step.name, EVERYBODY)
                if self.chat and not ran:
                    # With no user pending, the step itself has changed and reads everything again.
                    tokens = new_tokens if unfinished else sum(self.new_tokens.values())
                    later = self.chat.later_rounds(step.jobs, None, tokens)
                    self.plan.steps[step.name].estimated.add(later)

    def _note_discovery(self) -> None:
        """What it will find, and so read, cannot be known before it has looked."""
        if self.chat and "discovery" in self.plan.steps and is_on(self.settings):
            ((answered,),) = self.warehouse.rows(
                "SELECT count(DISTINCT (user_id, conversation_id)) FROM messages "
                "WHERE role = 'assistant'"
            )
            limits = self.settings.discovery
            if most := min(answered, limits.max_studies * limits.max_cases):
                self.plan.notes.append(
                    f"Discovered studies may read up to {most:,} conversations, which is not "
                    'counted. `mode = "never"` under [discovery] turns them off.'
                )

    def _plan_embedding(self, new_tokens: float) -> None:
        embed = choose_embedder(self.settings.encoder, self.session.tools.analyst)
        shelf = Shelf(self.session.tools.workspace.indexes)
        live, step = shelf.readable_manifest(shelf.live), StepPlan()
        tokens = new_tokens * EMBEDDED_PER_TOKEN
        vital = ("model", "backend", "base_url")
        if live and any(live.encoder.get(key) != getattr(embed.spec, key) for key in vital):
            ((count, step.again, size),) = self.warehouse.rows(
                "SELECT count(*), count(DISTINCT user_id), "
                "coalesce(sum(length(record ->> 'text')), 0) FROM memories"
            )
            tokens += size / CHARACTERS_PER_TOKEN
            self.plan.steps[EMBED] = step
            self.plan.notes.append(
                f"The encoder has changed from {live.encoder.get('model')} to {embed.spec.model}: "
                f"all {count:,} memories are embedded again."
            )
        if tokens and isinstance(embed, PaidEmbedder):
            users = max(each.new + each.again for each in (step, *self.plan.steps.values()))
            price = embed.encoder.price
            cost = price(Tokens(round(tokens))) if price else None
            step.estimated = Spending(users, round(tokens), 0, cost)
            self.plan.steps[EMBED] = step


def _notes_on_waiting(workspace: Workspace) -> Iterator[str]:
    if batches := count_open_batches(workspace):
        yield f"Open batches: {batches}. Their requests are already handed over, and not counted."
    if any(workspace.inbox.glob("*.jsonl")):
        yield "The corrections and erasures that wait in the inbox are not counted."
