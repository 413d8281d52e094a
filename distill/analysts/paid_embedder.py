"""Paid embeddings: within the run's caps, one user to a request, and on disk as they arrive."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from distill.analysts.analyst import Analyst, Pending
from distill.config.chat import PriceSettings
from distill.config.encoder import EncoderSettings
from distill.errors import UsageError
from distill.models.embedder import Embedder
from distill.models.encoders import EncoderSpec, Vectors
from distill.models.encoders.openai import OpenAIEncoder, request_groups
from distill.models.remote.prices import Tokens, find_price
from distill.models.remote.troubles import MAYBE_BILLED, Trouble
from distill.text.tokens import count_tokens


class MeteredEncoder(OpenAIEncoder):
    def __init__(self, spec: EncoderSpec, price: float | None, analyst: Analyst) -> None:
        super().__init__(spec)
        given = None if price is None else PriceSettings(input=price)
        self.price, self._analyst = find_price(spec.model, self.endpoint.url, given), analyst

    def check_price(self) -> None:
        if self._analyst.budget.limits.max_cost is not None and self.price is None:
            raise UsageError(
                f"--max-cost cannot be kept: the price of {self.model!r} is not known. Add `price` "
                "under [encoder], in dollars for a million tokens (0 for a free model)."
            )

    def request(self, inputs: list[str]) -> dict[str, Any]:
        """Raises Pending at a cap."""
        self.check_price()
        budget = self._analyst.budget
        most = Tokens(sum(len(text.encode()) + 2 for text in inputs))
        worst = self.price(most) if self.price else 0.0
        if objection := budget.objection(worst):
            budget.paused = objection
            raise Pending
        budget.reserve(worst)
        try:
            body = super().request(inputs)
        except Trouble as trouble:
            budget.release(0 if trouble.kind in MAYBE_BILLED else worst)
            raise
        billed = body["usage"].get("prompt_tokens") if isinstance(body.get("usage"), dict) else None
        known = isinstance(billed, int) and billed > 0
        tokens = Tokens(billed if billed and known else sum(map(count_tokens, inputs)))
        cost = self.price(tokens) if self.price else None
        budget.report(self._analyst.step, tokens, cost)
        if known and cost is not None:
            budget.release(worst, cost)
        return body


class PaidEmbedder(Embedder):
    def __init__(self, settings: EncoderSettings, analyst: Analyst) -> None:
        super().__init__(settings, analyst.ledger)
        self.encoder = MeteredEncoder(self.spec, settings.price, analyst)
        self._budget = analyst.budget

    def __call__(self, texts: Sequence[str], owner: str | Sequence[str | None] | None) -> Vectors:
        owners = [owner] * len(texts) if owner is None or isinstance(owner, str) else owner
        by_owner: dict[str | None, dict[str, None]] = defaultdict(dict)
        for each, text in zip(owners, texts, strict=True):
            by_owner[each][text] = None
        for each, own in by_owner.items():
            for group in request_groups(list(own)):
                calls = self._budget.calls
                super().__call__(group, each)
                if self._budget.calls > calls:
                    self.ledger.flush()
        return super().__call__(texts, owner)

    def _encode(self, texts: list[str]) -> Vectors:
        return self.encoder.encode(texts, "document")
