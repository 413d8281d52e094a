"""Mistakes in [chat] that only the list of jobs can reveal."""

import difflib

from distill.analysts.chat.prompts import job_names
from distill.config.chat import ChatSettings
from distill.errors import UsageError


def check_settings(chat: ChatSettings) -> None:
    for job in chat.models:
        check_job_name(job, "`models` under [chat] in distill.toml")
    for model in (chat.model, *chat.models.values()):
        if model in chat.prices and "output" not in chat.prices[model].model_fields_set:
            raise UsageError(f"The price of {model!r} under [chat] needs `output` too.")


def check_job_name(job: str, where: str) -> None:
    if job not in (known := job_names()):
        close = difflib.get_close_matches(job, known, n=1)
        advice = f"Did you mean {close[0]!r}?" if close else f"Jobs: {', '.join(known)}."
        raise UsageError(f"{where}: there is no job {job!r}. {advice}")
