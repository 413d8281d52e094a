"""The reader."""

from collections.abc import Callable, Iterable, Mapping
from datetime import datetime, time
from pathlib import Path
from typing import Any

from distill.errors import UsageError
from distill.memory import Memory
from distill.serve import relations
from distill.serve.context.assembly import Context, build_context
from distill.serve.context.resident import latest_conversations
from distill.serve.counts import Count, Question, count_cases, find_table
from distill.serve.decisions import Decision, apply_rule
from distill.serve.expansion import expand
from distill.serve.now import users_now
from distill.serve.options import checked_overrides
from distill.serve.query import (
    Filter,
    Moment,
    checked_count,
    checked_kinds,
    checked_moment,
    checked_query,
    checked_tiers,
    checked_user,
    seconds,
)
from distill.serve.search.ranking import for_agents, rank, search
from distill.serve.shared_topics import Survey, survey_topics
from distill.serve.storage.follower import Answer, Follower
from distill.serve.storage.release import Release
from distill.serve.tools import Toolbox
from distill.snapshot.card_views import card_view


class Snapshot:
    """Published memory. Open it once, and share it between threads."""

    def __init__(
        self, follower: Follower, exclude: tuple[str, ...], overrides: Mapping[str, Any]
    ) -> None:
        self._follower, self._exclude, self._overrides = follower, exclude, overrides

    @classmethod
    def open(
        cls,
        path: str | Path,
        version: str | None = None,
        *,
        refresh_s: float | None = None,
        exclude: Iterable[str] = (),
    ) -> "Snapshot":
        """Open the live snapshot, or a given version, in a folder or at a URL.

        With `refresh_s`, it looks that often for a newer live snapshot and takes it up. Memories
        in the sensitivity tiers of `exclude` are left out of every answer.
        """
        return cls(Follower(path, version, refresh_s), checked_tiers(exclude), {})

    def tuned(self, **settings: Any) -> "Snapshot":
        """The same reader with some of the published [search] settings replaced. It is free."""
        overrides = {**self._overrides, **checked_overrides(settings)}
        return Snapshot(self._follower, self._exclude, overrides)

    @property
    def version(self) -> str:
        return self._answer(lambda release: release.manifest.version)

    @property
    def created_at(self) -> datetime:
        return datetime.fromisoformat(self._answer(lambda r: r.manifest.created_at))

    def refresh(self) -> bool:
        """Take up the live snapshot. Returns whether it is another one."""
        return self._follower.refresh()

    def knows(self, user: str) -> bool:
        """Whether the snapshot holds any memory of a user."""
        owner = checked_user(user)
        return owner is not None and self._answer(lambda r: bool(r.collection(owner)))

    def search(
        self,
        query: str,
        user: str | None = None,
        kinds: Iterable[str] | None = None,
        k: int = 10,
        *,
        as_of: Moment | None = None,
        since: Moment | None = None,
        until: Moment | None = None,
        history: bool = False,
        now: Moment | None = None,
        floor: bool = False,
    ) -> list[Memory]:
        """The best `k` of that user's memories and the shared ones, best first.

        `as_of` keeps what was true then; `since` and `until`, what was said between them. With
        `floor`, memories that are too unlike the query are left out, as they are from contexts.
        """
        text, user, k = checked_query(query), checked_user(user), checked_count("k", k)
        only = Filter(
            kinds=checked_kinds(kinds),
            history=history,
            as_of=seconds("as_of", as_of, time.max),
            since=seconds("since", since),
            until=seconds("until", until, time.max),
            exclude=self._exclude,
        )
        at = checked_moment("now", now)
        if at is None and user is not None:
            at = checked_moment("as_of", as_of, time.max)
        return self._answer(lambda r: search(r, text, user, only, k, at, floor))

    def memories(
        self,
        user: str | None = None,
        kinds: Iterable[str] | None = None,
        history: bool = False,
        *,
        as_of: Moment | None = None,
    ) -> list[Memory]:
        """That user's memories alone, or with no user the shared ones."""
        moment = seconds("as_of", as_of, time.max)
        only = Filter(checked_kinds(kinds), history, moment, exclude=self._exclude)
        return self._answer(lambda release: _listed(release, checked_user(user), only))

    def cards(self, user: str, mode: str = "advanced") -> Any:
        """A user's active cards as JSON: {category: {subcategory: {key: card}}} by default."""
        return card_view(self.memories(user, kinds=["card"]), mode)

    def context(
        self, query: str, user: str | None = None, budget: int = 1000, now: Moment | None = None
    ) -> Context:
        """What an agent should know for this turn, within `budget` tokens."""
        text, user = checked_query(query), checked_user(user)
        budget, at = checked_count("budget", budget), checked_moment("now", now)
        only = Filter(exclude=self._exclude)
        return self._answer(lambda r: build_context(r, text, user, only, budget, at))

    def decide(self, study: str, case: Mapping[str, object], user: str | None = None) -> Decision:
        """What a study's rule says of a new case. The user's own rule comes before a shared one."""
        if not isinstance(case, Mapping):
            raise UsageError('A case gives the value of each field, as in {"plan": "gold"}.')
        only, owners = Filter(("rule",), exclude=self._exclude), (checked_user(user), None)
        rules = self._answer(
            lambda r: [rule for owner in dict.fromkeys(owners) for rule in _listed(r, owner, only)]
        )
        for rule in rules:
            if rule.data["study"] == study:
                return apply_rule(rule, case)
        known = ", ".join(sorted({rule.data["study"] for rule in rules})) or "none"
        return Decision(None, f"There is no rule for {study!r:.80}. Studies with a rule: {known}.")

    def count(
        self,
        study: str,
        where: Mapping[str, object] | None = None,
        by: str | None = None,
        since: Moment | None = None,
        until: Moment | None = None,
        user: str | None = None,
    ) -> Count:
        """How many of a study's cases have the values of `where`, between two days inclusive.

        `by` is a field, "outcome", "week" or "month". `user` also reaches that user's own studies.
        """
        if not isinstance(where, Mapping | None):
            raise UsageError('`where` gives the value of each field, as in {"plan": "gold"}.')
        first, last = checked_moment("since", since), checked_moment("until", until)
        question = Question(where or {}, by, first and first.date(), last and last.date())
        name, owner = checked_query(study), checked_user(user)
        return self._answer(lambda r: count_cases(find_table(r.tables(owner), name), question))

    def topics(
        self,
        about: str | None = None,
        k: int = 10,
        *,
        since: Moment | None = None,
        until: Moment | None = None,
        growing: bool = False,
        by: str | None = None,
    ) -> list[Memory]:
        """The largest shared topics between two days inclusive, or those nearest to `about`.

        `growing` keeps those that have risen, the fastest first. `by` is "week" or "month".
        """
        first, last = checked_moment("since", since), checked_moment("until", until)
        days = first and first.date(), last and last.date()
        survey = Survey(checked_query(about or ""), *days, growing, by)
        only, k = Filter(exclude=self._exclude), checked_count("k", k)
        return self._answer(lambda release: survey_topics(release, survey, only, k))

    def related(self, start: str, user: str | None = None, depth: int = 1) -> list[Memory]:
        """What is linked to an entity (by name or id) or to a memory (by id), nearest first."""
        found = relations.related(
            self.memories(user), checked_query(start), checked_count("depth", depth)
        )
        return [for_agents(each) for each in found]

    def expand(self, memory_id: str, user: str | None = None) -> list[Memory]:
        """What lies behind a memory: a topic's children, an entity's neighbours, cited passages.

        An id that is neither that user's nor shared gives nothing.
        """
        wanted, user = checked_query(memory_id), checked_user(user)
        only = Filter(exclude=self._exclude)
        return self._answer(lambda release: expand(release, wanted, user, only))

    def recent(self, user: str, k: int = 5, now: Moment | None = None) -> list[Memory]:
        """Summaries of a user's last `k` conversations up to the day of `now`, the latest first."""
        owner, k, at = checked_user(user), checked_count("k", k), checked_moment("now", now)
        only = Filter(exclude=self._exclude)

        def latest(release: Release) -> list[Memory]:
            own = None if owner is None else release.collection(owner)
            until = users_now(at, own.latest) if own and at else None
            return latest_conversations(own, only.mask(own), k, until) if own else []

        return self._answer(latest)

    def tools(self, user: str | None, now: Moment | None = None) -> Toolbox:
        """Tools for a chat model, bound to one user. With no user they reach shared memory only."""
        return Toolbox(self, checked_user(user), now)

    def walk(self, query: str, user: str | None = None, k: int = 3) -> list[Memory]:
        """A user's topic tree, or the shared one, from the root down the `k` best branches."""
        text, user, k = checked_query(query), checked_user(user), checked_count("k", k)
        only = Filter(("topic", "passage"), exclude=self._exclude)

        def walk(release: Release) -> list[Memory]:
            for ranking in rank(release, text, user, only, at=None, k=None):
                if ranking.collection.user == user:
                    nodes = [ranking.hit(row) for row in ranking.allowed.nonzero()[0].tolist()]
                    return relations.walk(nodes, lambda node: node.score or 0, k)
            return []

        return self._answer(walk) if k else []

    def _answer(self, work: Callable[[Release], Answer]) -> Answer:
        return self._follower.answer(lambda release: work(release.tuned(self._overrides)))


def _listed(release: Release, user: str | None, only: Filter) -> list[Memory]:
    collection = release.collection(user)
    return collection.memories(only.mask(collection)) if collection else []
