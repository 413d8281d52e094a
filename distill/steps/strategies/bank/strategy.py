"""A strategy while the bank is being made, and what each way of finding one is given."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Any, Literal, NamedTuple, TypeVar

from distill import wording
from distill.analysts.jobs.review_runs import Polarity
from distill.steps.strategies.runs import Run
from distill.text.tool_use.borrowed import words_of_enough_users
from distill.text.tool_use.echoes import words_in

MIN_AGREEING_USERS = 2
Item = TypeVar("Item", bound=Hashable)
Basis = Literal["error", "procedure", "contrast", "lesson"]


class Sighting(NamedTuple):
    run: Run
    message: str


@dataclass
class Strategy:
    basis: Basis
    anchor: tuple[str, ...]
    """What it is about, in the log's own terms. Its id comes from this."""
    polarity: Polarity
    title: str
    when: str
    advice: str
    tools: list[str]
    support: list[Sighting]
    """Where it was learned."""
    counted: list[Run]
    """Every run that did what it advises, or what it warns of."""
    keys: list[str] = field(default_factory=list)
    details: dict[str, Any] = field(default_factory=dict)

    @property
    def text(self) -> str:
        return f"{self.title}. When {self.when}: {self.advice}"

    @cached_property
    def users(self) -> set[str]:
        return {each.run.user for each in self.support}


class Attempts(NamedTuple):
    """Runs of one task that ended differently."""

    successes: list[Run]
    failures: list[Run]


@dataclass
class Experience:
    """The runs to learn from, in time order: everybody's, or one user's."""

    runs: Sequence[Run]
    min_users: int
    """How many users must stand behind a strategy, and behind each of its words."""
    min_runs: int

    @cached_property
    def by_tool(self) -> dict[str, list[Run]]:
        found = defaultdict(list)
        for run in self.runs:
            for tool in run.tools:
                found[tool].append(run)
        return dict(sorted(found.items()))

    @cached_property
    def attempts(self) -> list[Attempts]:
        tasks: dict[str, Attempts] = defaultdict(lambda: Attempts([], []))
        for run in self.runs:
            if run.task and run.outcome != "unknown":
                tasks[run.task][run.failed].append(run)
        return [each for each in tasks.values() if each.successes and each.failures]

    @cached_property
    def attempts_by_tool(self) -> dict[str, list[Attempts]]:
        found = defaultdict(list)
        for each in self.attempts:
            for tool in {tool for side in each for run in side for tool in run.tools}:
                found[tool].append(each)
        return found

    def calling(self, tools: Iterable[str]) -> list[Run]:
        """The runs that called any of the tools."""
        runs = {id(run): run for tool in tools for run in self.by_tool.get(tool, ())}
        return sorted(runs.values(), key=lambda run: run.order)

    def is_enough(self, runs: Sequence[Run]) -> bool:
        distinct = {(run.user, run.conversation) for run in runs}
        return len(distinct) >= self.min_runs and len({r.user for r in runs}) >= self.min_users

    @cached_property
    def names(self) -> set[str]:
        """The tools, arguments and fields that a strategy may name."""
        return words_of_enough_users(((r.user, r.names) for r in self.runs), self.min_users)

    @cached_property
    def words(self) -> set[str]:
        """The words of the logs that a strategy may use."""
        return words_of_enough_users(((r.user, r.words) for r in self.runs), self.min_users)

    def may_say(self, text: str) -> bool:
        return self.words.issuperset(words_in(text))

    def agreed(
        self, votes: Sequence[tuple[Run, Iterable[Item]]], share: float, most: int = 3
    ) -> list[Item]:
        """Like `common`, but each user's runs weigh one in all, and no user decides alone."""
        runs_of = Counter(run.user for run, _ in votes)
        weights: dict[Item, Fraction] = defaultdict(Fraction)
        users = defaultdict(set)
        for run, items in votes:
            for item in set(items):
                weights[item] += Fraction(1, runs_of[run.user])
                users[item].add(run.user)
        ranked = sorted(weights, key=lambda item: (-weights[item], str(item)))
        usual = (item for item in ranked if float(weights[item]) >= share * len(runs_of))
        return [item for item in usual if len(users[item]) >= self.min_agreeing][:most]

    def agreed_names(
        self, votes: Sequence[tuple[Run, Iterable[str]]], share: float, most: int = 3
    ) -> list[str]:
        known = [(run, self.names.intersection(names)) for run, names in votes]
        return self.agreed(known, share, most)

    @property
    def min_agreeing(self) -> int:
        return min(self.min_users, MIN_AGREEING_USERS)

    def lean(self, tool: str, habit: Callable[[Run], bool]) -> tuple[int, int]:
        """In how many tasks a habit went with success, and with failure, among a tool's callers."""
        helped = hurt = 0
        for attempts in self.attempts_by_tool.get(tool, ()):
            won, lost = ([habit(r) for r in side if r.calls_to(tool)] for side in attempts)
            if won and lost:
                gap = sum(won) / len(won) - sum(lost) / len(lost)
                helped, hurt = helped + (gap > 0), hurt + (gap < 0)
        return helped, hurt


def common(groups: Sequence[Iterable[Item]], share: float, most: int = 3) -> list[Item]:
    """The items that at least this share of the groups hold, commonest first."""
    counts = Counter(item for group in groups for item in set(group))
    ranked = sorted(counts, key=lambda item: (-counts[item], str(item)))
    return [item for item in ranked if counts[item] >= share * len(groups)][:most]


def listed(names: Iterable[str], last: str = "or") -> str:
    """Tools or arguments in a sentence: "`a`, `b` or `c`"."""
    return wording.listed([f"`{name}`" for name in names], last)


def sentence(text: str) -> str:
    return f"{text[:1].upper()}{text[1:]}."
