"""Taking in responses, however they came: answers go to the ledger, and failures are noted."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from pydantic import BaseModel

from distill.analysts.chat.dialects import THINKS, Dialects, rejected_feature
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

    def cost(self, model: str, tokens: Tokens, *, batch: bool = False) -> float | None:
        if model not in self._prices:
            self._prices[model] = find_price(model, self.endpoint.url, self.chat.prices.get(model))
        price = self._prices[model]
        return price(tokens) * (BATCH_DISCOUNT if batch else 1) if price else None

    def worst_cost(self, ticket: Ticket, *, batch: bool = False) -> float:
        """Refuses a request whose cost has no bound, if there is a cap to keep."""
        cost = self.cost(ticket.model, ticket.worst, batch=batch)
        if self.budget.limits.max_cost is not None:
            self.check_price(ticket.model)
            if cost and not self.dialects.limit_field(ticket.model):
                raise UsageError(
                    f"--max-cost cannot be kept: {ticket.model!r} takes no limit on the length of "
                    "its replies. Use --max-calls instead."
                )
        return cost or 0.0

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
        return cost if completion.tokens else None

    def accept(self, ticket: Ticket, completion: Completion) -> bool:
        """Store the good replies and note the others. Returns whether any was good."""
        if completion.thinks:
            self.dialects.learn(ticket.model, [THINKS])
        if _was_truncated(ticket, completion):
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
        """Whether the server named something that the request can be sent again without."""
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


def _was_truncated(ticket: Ticket, completion: Completion) -> bool:
    """Ollama silently cuts a prompt to its context, which then shows as a round count of tokens."""
    read = completion.tokens.input if completion.tokens else 0
    is_round = any(0 <= 2**power - read <= 8 for power in range(11, 18))
    return is_round and ticket.input_tokens > 1.1 * read
