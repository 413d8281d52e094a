"""The chat analyst."""

from typing import Any, Literal, Self

from pydantic import Field, model_validator

from distill.config.section import Section

OWN_FIELDS = {"model", "messages", "max_tokens", "max_completion_tokens", "n", "stream"}
"""Fields of a request that the caps rely on."""


class PriceSettings(Section):
    """What a model costs, in dollars for a million tokens."""

    input: float = Field(ge=0, allow_inf_nan=False)
    """For tokens sent."""
    output: float = Field(default=0, ge=0, allow_inf_nan=False)
    """For tokens received, reasoning included. A chat model's price must give it."""
    cache_write: float | None = Field(default=None, ge=0, allow_inf_nan=False)
    """For tokens sent that the server writes to its cache, if they cost more than `input`."""


class ChatSettings(Section):
    """The chat analyst. Without this table, the local analyst does the work."""

    model: str = Field(min_length=1)
    """The model that answers the jobs."""
    base_url: str | None = None
    """An OpenAI-compatible server, if not OpenAI's own: "http://localhost:11434/v1"."""
    api_key_env: str = Field(default="OPENAI_API_KEY", pattern=r"^[A-Z_][A-Z0-9_]*$")
    """The name of the environment variable that holds the key."""
    mode: Literal["live", "batch", "files"] = "live"
    """How jobs are sent: at once, through the Batch API at half price, or as files in
    data/batches/ for you to have answered."""
    models: dict[str, str] = Field(default_factory=dict)
    """Another model for some jobs, by the job's name. `distill prompts` lists the jobs."""
    prices: dict[str, PriceSettings] = Field(default_factory=dict)
    """Prices by model, for those that are not on a known provider's list."""
    context_tokens: int = Field(default=32_000, ge=1000)
    """How much the model holds, request and reply together. Longer jobs are windowed."""
    max_reply_tokens: int = Field(default=8000, ge=16)
    """The longest reply that is ever asked for. If you set it and not `reasoning_tokens`, it
    includes the reasoning."""
    reasoning_tokens: int | None = Field(default=None, ge=0)
    """The room for reasoning beside each reply. It grows up to fourfold after a cut-off. Unset, a
    model gets 4000 once it is known to reason."""
    jobs_per_request: int = Field(default=8, ge=1, le=100)
    """How many of one user's jobs may share a request, and so one copy of the prompt."""
    concurrency: int = Field(default=8, ge=1, le=1024)
    """How many live requests may be in flight."""
    requests_per_minute: int | None = Field(default=None, ge=1)
    """The most live requests in any minute."""
    tokens_per_minute: int | None = Field(default=None, ge=1)
    """The most tokens in any minute, counting the room that each request leaves for its reply."""
    max_batch_tokens: int | None = Field(default=None, ge=1)
    """The most input tokens that may wait in batches at once, if your account has such a limit."""
    timeout_s: float = Field(default=300, gt=0, allow_inf_nan=False)
    """How long a request may take, up to the end of its reply."""
    retries: int = Field(default=5, ge=0, le=20)
    """How often a request is sent again after a rate limit, a server error or a time-out."""
    backoff_s: float = Field(default=1, ge=0, allow_inf_nan=False)
    """The wait before the first retry. It doubles each time, up to a minute."""
    temperature: float = Field(default=0, ge=0, le=2)
    """Left out for a model that rejects it."""
    response_format: Literal["json_schema", "json_object", "text"] = "json_schema"
    """The strictest form of reply to ask for. If the server rejects it, the next is used."""
    extra_body: dict[str, Any] = Field(default_factory=dict)
    """Further fields for every request: { reasoning_effort = "low" }."""

    @model_validator(mode="after")
    def _leave_own_fields(self) -> Self:
        if taken := sorted(OWN_FIELDS & self.extra_body.keys()):
            raise ValueError(f"`extra_body` cannot set `{taken[0]}`, which distill sets itself")
        return self

    @property
    def max_output_tokens(self) -> int:
        """For a reply and its reasoning together."""
        is_total = "max_reply_tokens" in self.model_fields_set and self.reasoning_tokens is None
        return self.max_reply_tokens if is_total else self.context_tokens

    def model_for(self, job: str) -> str:
        return self.models.get(job, self.model)
