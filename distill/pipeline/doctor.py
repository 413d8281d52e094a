"""Checking a workspace's settings, models and endpoint before a night depends on them."""

import difflib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Literal

from distill.analysts.chat.batch_api import BatchApi
from distill.analysts.chat.batches import BatchFolder, count_open_batches
from distill.analysts.chat.checks import check_settings
from distill.analysts.chat.dialects import THINKS, Dialects, dialects_path
from distill.analysts.chat.intake import Intake
from distill.analysts.chat.probe import Sum, probe, probe_length
from distill.analysts.chat.prompts import job_names, load_prompt
from distill.analysts.chat.replies import Flaw
from distill.analysts.chat.requests import Composer, chat_endpoint, labels
from distill.analysts.local.read_cards.marking import label_whole
from distill.config import Settings
from distill.config.chat import ChatSettings
from distill.config.loading import load_settings
from distill.errors import DistillError
from distill.ingest.formats.plugins import plugin_formats
from distill.ingest.run import files_of
from distill.models.answering import find_answers
from distill.models.encoders import EncoderSpec
from distill.models.encoders.loading import load_encoder
from distill.models.entailment import entail, entailment_odds
from distill.models.remote.budget import Budget
from distill.models.remote.prices import Tokens, format_cost
from distill.models.remote.troubles import Kind, Trouble
from distill.models.similarity import embed
from distill.pipeline.order import check_plugin_steps, check_skipped_names, enabled_steps
from distill.plugins import FORMATS, STEPS, installed
from distill.workspace import Workspace

Verdict = Literal["ok", "warning", "failed"]
Result = tuple[Verdict, str]


@dataclass(frozen=True)
class Finding:
    check: str
    verdict: Verdict
    detail: str


def examine(workspace: Workspace) -> Iterator[Finding]:
    """Wrong settings raise UsageError. Any other failure is a finding, and the checks go on."""
    settings = load_settings(workspace)
    check_skipped_names(settings)
    steps = enabled_steps(settings)
    if settings.chat:
        check_settings(settings.chat)
    source = workspace.settings_file if workspace.settings_file.exists() else "the defaults"
    yield Finding("settings", "ok", f"{len(steps)} steps, from {source}.")
    checks: dict[str, Callable[[], Result]] = {
        "sources": partial(_check_sources, workspace, settings),
        "encoder": partial(_check_encoder, settings),
        "local models": partial(_check_local_models, settings),
    }
    if installed(FORMATS) or installed(STEPS):
        checks["plug-ins"] = partial(_check_plugins, settings)
    if chat := settings.chat:
        checks["prompts"] = partial(_check_prompts, workspace)
        for model in dict.fromkeys([chat.model, *chat.models.values()]):
            checks[f"model {model}"] = partial(_check_model, workspace, settings, chat, model)
            checks[f"price of {model}"] = partial(_check_price, chat, model)
        if chat.mode != "live":
            checks["batches"] = partial(_check_batches, workspace, chat)
    for name, check in checks.items():
        try:
            yield Finding(name, *check())
        except DistillError as error:
            yield Finding(name, "failed", str(error))


def _check_sources(workspace: Workspace, settings: Settings) -> Result:
    if settings.database and not settings.sources:
        return "ok", "The logs come from a database, which `distill inspect` tries."
    if not settings.sources:
        return "ok", "None are listed, so `distill run` needs the paths of logs."
    count = len(files_of(workspace, settings, ()))
    return "ok" if count else "warning", f"Files found: {count:,}."


def _check_encoder(settings: Settings) -> Result:
    spec = EncoderSpec.resolve(**settings.encoder.model_dump())
    vector = load_encoder(spec).encode(["Is this working?"], "query")[0]
    return "ok", f"{spec.model} on {spec.backend} gives {len(vector)} dimensions."


def _check_local_models(settings: Settings) -> Result:
    """This downloads them, if no run has."""
    text = "The reader works."
    embed([text])
    if settings.chat:
        return "ok", "The one that handles texts too short for a request loads and runs."
    find_answers([("What works?", text)])
    entail([(text, text)])
    label_whole("subject", [text])
    entailment_odds(text, [text])
    return "ok", "The local analyst's models load and run."


def _check_plugins(settings: Settings) -> Result:
    check_plugin_steps(settings)
    found = ", ".join(map(str, [*plugin_formats(), *installed(STEPS)]))
    return "ok", f"Installed: {found}."


def _check_prompts(workspace: Workspace) -> Result:
    known = job_names()
    own = [job for job in known if load_prompt(workspace, job).overridden]
    for path in sorted(workspace.prompts.glob("[!.]*")):
        if path.suffix != ".md" or path.stem not in known:
            close = difflib.get_close_matches(path.stem, known, n=1)
            advice = f"Did you mean {close[0]}.md?" if close else "See `distill prompts`."
            return "warning", f"{path} names no job, so it is not used. {advice}"
    return "ok", f"The workspace overrides {', '.join(own) or 'none'}."


def _check_model(
    workspace: Workspace, settings: Settings, chat: ChatSettings, model: str
) -> Result:
    if chat.mode == "files":
        return "ok", "Not contacted: batch files need no server."
    intake = _intake(chat)  # which has learned nothing, as the server may have been upgraded
    composer = Composer(settings, chat, intake.dialects)
    completion = probe(composer, intake, model, "doctor")
    assert completion, "only a cap stops a probe"
    quirks = intake.dialects.quirks(model)
    workspace.data.mkdir(mode=0o700, exist_ok=True)
    Dialects(intake.endpoint.url, dialects_path(workspace.data)).replace(model, quirks)
    detail = f"{intake.endpoint.url} answers"
    if lacking := sorted(quirks - {THINKS, "store"}):
        detail += f", without {', '.join(lacking)}"
    (reply,) = completion.replies(Sum, labels(1))
    if reply != Sum(sum=5):
        flaw = reply if isinstance(reply, Flaw) else "wrong"
        return "warning", f"{detail}, but its reply to a trivial job is unusable ({flaw})."
    # OpenAI refuses what is too long, so a long request there would only cost money.
    if not intake.dialects.has_openai_models and (fault := _check_length(composer, intake, model)):
        return fault[0], f"{detail}, but {fault[1]}"
    if THINKS in quirks and not chat.extra_body:
        detail += ". It reasons, which is billed as output and which `extra_body` can limit"
    return "ok", f"{detail}."


def _check_length(composer: Composer, intake: Intake, model: str) -> Result | None:
    advice = (
        "Lower `context_tokens` under [chat], or raise the server's context (for Ollama, "
        "OLLAMA_CONTEXT_LENGTH)."
    )
    try:
        long = probe_length(composer, intake, model)
    except Trouble as trouble:
        advice = advice if trouble.kind == Kind.TOO_LONG else "A run may need requests that long."
        return "warning", f"a request that fills `context_tokens` fails: {trouble}. {advice}"
    if long.was_cut and long.completion.tokens:
        read = f"{long.completion.tokens.input:,} of about {long.sent_tokens:,} tokens"
        return "failed", f"it cuts long prompts without an error: it read {read}. {advice}"
    if long.completion.replies(Sum, labels(1)) != [Sum(sum=5)]:
        return "warning", f"it misses the start of a long prompt, which it may have cut. {advice}"
    return None


def _check_price(chat: ChatSettings, model: str) -> Result:
    intake, batch = _intake(chat), chat.mode == "batch"
    sent = intake.cost(model, Tokens(1000, 0), batch=batch)
    received = intake.cost(model, Tokens(0, 1000), batch=batch)
    if sent is None or received is None:
        return "warning", "Unknown, so --max-cost is refused. Give it in `prices` under [chat]."
    return (
        "ok",
        f"{format_cost(sent * 1000)} in, {format_cost(received * 1000)} out, a million tokens.",
    )


def _check_batches(workspace: Workspace, chat: ChatSettings) -> Result:
    if chat.mode == "batch":
        BatchApi(chat_endpoint(chat), BatchFolder(workspace)).check()
    return "ok", f"{count_open_batches(workspace)} open in {workspace.batches}."


class _NoLedger:
    def get(self, owners: Mapping[str, str | None]) -> dict[str, bytes]:
        return {}

    def put(self, key: str, owner: str | None, job: str, value: bytes) -> None:
        pass

    def flush(self) -> None:
        pass


def _intake(chat: ChatSettings) -> Intake:
    endpoint = chat_endpoint(chat)
    return Intake(chat, endpoint, _NoLedger(), Budget(), Dialects(endpoint.url))
