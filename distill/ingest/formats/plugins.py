"""Log formats from other packages. They are asked before the built-in ones."""

from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any, NamedTuple

import orjson

from distill.conversation import Conversation
from distill.errors import DistillError
from distill.extend import LogFormat
from distill.ingest.formats import records_in, transcripts
from distill.ingest.formats.context import Context
from distill.plugins import FORMATS, Plugin, WrongResult, check_names, installed
from distill.records.fields import Record, by_plain_name
from distill.wording import counted

RESERVED_NAMES = (
    *("native", "chatgpt", "claude", "sharegpt", "litellm", "helicone", "opentelemetry"),
    *("langfuse", "responses", "anthropic", "openai", "flat"),
)
"""It does not grow with the families: an installed plug-in may have a newer one's name."""


class Converted(NamedTuple):
    """One conversation that a plug-in made of a record, or None if it found none there."""

    format: str
    native: Record | None

    def read(self, context: Context) -> Conversation | None:
        if self.native is None:
            return None
        return transcripts.read_native(by_plain_name(self.native), context)


@cache
def plugin_formats() -> dict[Plugin, LogFormat]:
    check_names(installed(FORMATS), RESERVED_NAMES)
    return {plugin: plugin.load(LogFormat) for plugin in installed(FORMATS)}


def plugins_recipe() -> list[str]:
    return [str(plugin) for plugin in installed(FORMATS)]


def describe_plugin_use(formats: Mapping[str, int]) -> list[str]:
    """So that none takes records from a built-in reader unnoticed."""
    return [
        f"The {plugin} read {counted(formats[plugin.name], 'conversation', grouped=True)}."
        for plugin in installed(FORMATS)
        if plugin.name in formats
    ]


def records_or_converted(value: Any, context: Context, line: int) -> Iterator[Any]:
    """As `records_in`. Plug-ins are offered the whole value, and then each record in it."""
    if not plugin_formats():
        yield from records_in(value, context)
    elif whole := _converted(value, place := f"{context.name}, line {line}"):
        yield from whole
    else:
        for record in records_in(value, context):
            yield from (record is not value and _converted(record, place)) or [record]


def claimant(record: Record, place: str) -> Plugin | None:
    """The plug-in that recognises a record, if one does."""
    claiming = []
    for plugin, log_format in plugin_formats().items():
        with plugin.blamed(place):
            if log_format.recognise(record):
                claiming.append(plugin)
    if len(claiming) > 1:
        raise DistillError(
            f"The {claiming[0]} and the {claiming[1]} both recognise {place}. Uninstall one."
        )
    return claiming[0] if claiming else None


def _converted(record: Any, place: str) -> list[Converted]:
    if not isinstance(record, dict) or (plugin := claimant(record, place)) is None:
        return []
    with plugin.blamed(place):
        natives = [_checked(each) for each in plugin_formats()[plugin].read(record)]
    return [Converted(plugin.name, each) for each in natives] or [Converted(plugin.name, None)]


def _checked(native: object) -> Record:
    if not isinstance(native, dict) or not isinstance(native.get("messages"), list):
        raise WrongResult('`read` must give a list of dicts, each with a list of "messages"')
    try:
        plain: Record = orjson.loads(orjson.dumps(native))
    except orjson.JSONEncodeError:
        raise WrongResult("a conversation must hold only JSON values") from None
    return plain
