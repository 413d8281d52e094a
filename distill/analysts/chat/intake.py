"""Taking in responses, however they came: answers go to the ledger, and failures are noted."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from pydantic import BaseModel

from distill.analysts.chat.dialects import THINKS, Dialects, rejected_feature, wants_room_to_reason
from distill.analysts.chat.replies import Completion, Flaw
from distill.analysts.chat.requests import Ticket, find_reply_type, labels
from distill.config.chat import ChatSettings
from distill.errors import UsageError
from distill.models.ledger import Ledger
from distill.models.remote.budget import Budget
from distill.models.remote.endpoint import Endpoint
from distill.models.remote.prices import BATCH_DISCOUNT, Price, Tokens, find_price
from distill.models.remote.troubles import Kind, Trouble
from distill.text.tokens import count_tokens

MAX_ATTEMPTS = 3
MIN_SHARE_READ = 0.7
"""Ollama cuts a prompt to half its context, and so to half its length at most."""
MIN_CUT_TOKENS = 2000
"""No server's context is smaller by default, so a shorter prompt is taken to be whole."""


@dataclass(frozen=True)
class Setback:
    """How a job has fared so far."""

    owner: str | None
    attempts: int = 0
    reason: str = ""
    alone: bool = False
    """Whether its next request should hold no other job."""
    too_long: bool = False


class Intake:
    def __init__(
        self,
        chat: ChatSettings,
        endpoint: Endpoint,
        ledger: Ledger,
        budget: Budget,
        dialects: Dialects,
    ) -> None:
        self.chat, self.endpoint, self.ledger = chat, endpoint, ledger
        self.budget, self.dialects = budget, dialects
        self.answered: Counter[str] = Counter()
        self.setbacks: dict[str, Setback] = {}
        self._prices: dict[str, Price | None] = {}
        self._tiers: dict[str, str | None] = {}
        """The service tier of each model's last response."""

    def cost(self, model: str, tokens: Tokens, *, batch: bool = False) -> float | None:
        if model not in self._prices:
            self._prices[model] = find_price(model, self.endpoint.url, self.chat.prices.get(model))
        price = self._prices[model]
        tokens = tokens._replace(tier=None if batch else tokens.tier or self._asked_tier)
        return price(tokens) * (BATCH_DISCOUNT if batch else 1) if price else None

    def worst_cost(self, ticket: Ticket, *, batch: bool = False) -> float:
        """Refuses a request whose cost has no bound, if there is a cap to keep."""
        sent, received = ticket.max_input_tokens, ticket.max_output_tokens
        # An account's own setting may choose the dear tier, which only a response shows.
        tier = self._tiers.get(ticket.model, self._asked_tier or "priority")
        cost = max(
            self.cost(ticket.model, Tokens(sent, received, 0, written, each), batch=batch) or 0.0
            for written in (0, sent)
            for each in (tier, None)
        )
        if self.budget.limits.max_cost is not None:
            self.check_price(ticket.model)
            if cost and not self.dialects.limit_field(ticket.model):
                raise UsageError(
                    f"--max-cost cannot be kept: {ticket.model!r} takes no limit on the length of "
                    "its replies. Use --max-calls instead."
                )
        return cost

    @property
    def _asked_tier(self) -> str | None:
        tier = self.chat.extra_body.get("service_tier")
        return None if tier in (None, "auto") else str(tier)

    def check_price(self, model: str) -> None:
        if self.cost(model, Tokens(1, 1)) is None:
            raise UsageError(
                f"--max-cost cannot be kept: the price of {model!r} is not known. Add "
                f'`prices."{model}" = {{ input = 0.5, output = 2 }}` under [chat], in dollars for '
                "a million tokens (0 for a free model), or use --max-calls instead."
            )

    def bill(self, ticket: Ticket, completion: Completion, *, batch: bool = False) -> float | None:
        """Report what a response cost. Returns that cost, unless it is only an estimate."""
        tokens = completion.tokens or Tokens(ticket.input_tokens, count_tokens(completion.text))
        cost = self.cost(ticket.model, tokens, batch=batch)
        self.budget.report(ticket.step, tokens, cost)
        if completion.tokens and not batch:
            self._tiers[ticket.model] = tokens.tier
        return cost if completion.tokens else None

    def accept(self, ticket: Ticket, completion: Completion) -> bool:
        """Store the good replies and note the others. Returns whether any was good."""
        if completion.thinks:
            if completion.cut_off and THINKS in self.dialects.quirks(ticket.model):
                self.dialects.outgrown.add(ticket.model)
            self.dialects.learn(ticket.model, [THINKS])
        if was_truncated(ticket, completion):
            self.fail(ticket, Trouble(Kind.TOO_LONG))
            return False
        reply_type = find_reply_type(ticket.job)
        if reply_type is None:  # asked for by an earlier version
            return False
        replies = completion.replies(reply_type, labels(len(ticket.keys)))
        stored = self.ledger.get(dict.fromkeys(ticket.keys, ticket.owner))
        for key, reply in zip(ticket.keys, replies, strict=True):
            if isinstance(reply, Flaw):
                self.set_back(ticket, reply, keys=[key])
            elif key not in stored:
                self.ledger.put(key, ticket.owner, ticket.job, reply.model_dump_json().encode())
                self.answered[ticket.step] += 1
        return any(isinstance(reply, BaseModel) for reply in replies)

    def adapt(self, ticket: Ticket, trouble: Trouble) -> bool:
        """Whether the server named something that can be changed before it is sent again."""
        if wants_room_to_reason(trouble) and THINKS not in self.dialects.quirks(ticket.model):
            self.dialects.learn(ticket.model, [THINKS])
            return True
        if feature := rejected_feature(trouble, ticket.features):
            self.dialects.learn(ticket.model, [feature])
        return feature is not None

    def fail(self, ticket: Ticket, trouble: Trouble) -> None:
        """A request that would fail again as it is: its jobs go alone, or in pieces, or not."""
        alone = len(ticket.keys) == 1
        if trouble.kind == Kind.TOO_LONG:
            self.set_back(ticket, trouble.kind, attempts=0, too_long=alone)
        else:
            self.set_back(ticket, trouble.kind, attempts=MAX_ATTEMPTS if alone else 1)

    def postpone(self, ticket: Ticket, reason: str) -> None:
        """A request of a batch that may well succeed as it is, so it gets one more chance whole."""
        self.set_back(ticket, reason, alone=ticket.keys[0] in self.setbacks)

    def set_back(
        self,
        ticket: Ticket,
        reason: str,
        *,
        keys: Iterable[str] = (),
        attempts: int = 1,
        alone: bool = True,
        too_long: bool = False,
    ) -> None:
        for key in keys or ticket.keys:
            before = self.setbacks.get(key, Setback(ticket.owner))
            self.setbacks[key] = Setback(
                before.owner, before.attempts + attempts, str(reason), alone, too_long
            )


def was_truncated(ticket: Ticket, completion: Completion) -> bool:
    """Whether the server read only part of the prompt, as Ollama does without an error."""
    if completion.tokens is None or ticket.input_tokens < MIN_CUT_TOKENS:
        return False
    read, cached = completion.tokens.input, completion.tokens.cached
    read += cached if cached > read else 0  # some gateways count cached tokens apart
    # In scripts without spaces the least count says little, but a cut leaves a round one.
    is_round = any(abs(2**power - read) <= 8 for power in range(11, 18))
    is_short = read < MIN_SHARE_READ * ticket.min_input_tokens
    return is_short or (is_round and ticket.input_tokens > 1.1 * read)
