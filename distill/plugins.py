"""Finding the plug-ins that are installed, and naming the one that is at fault."""

import os
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import TypeVar

from distill.errors import DistillError
from distill.faults import name_fault

FORMATS, STEPS = "distill.formats", "distill.steps"
_NOUNS = {FORMATS: "log format", STEPS: "step"}
_ADVICE = {
    FORMATS: "Mend or uninstall that package.",
    STEPS: "Mend or uninstall that package, or add the step to `skip` under [run].",
}
T = TypeVar("T")


class WrongResult(Exception):
    """What is amiss with a value that a plug-in gave, in words that repeat none of it."""


@dataclass(frozen=True)
class Plugin:
    """None of its code is imported until `load`, so a broken one cannot hold up an erasure."""

    entry_point: EntryPoint
    provider: str
    """The name and version of its package."""

    @property
    def name(self) -> str:
        return self.entry_point.name

    def __str__(self) -> str:
        return f"{_NOUNS[self.entry_point.group]} {self.name!r} of {self.provider}"

    def load(self, expected: type[T]) -> T:
        try:
            loaded = self.entry_point.load()
        except (Exception, SystemExit) as error:
            raise self._error(f"could not be loaded ({type(error).__name__}: {error})") from error
        if not isinstance(loaded, expected):
            raise self._error(f"is not a distill.extend.{expected.__name__}")
        return loaded

    @contextmanager
    def blamed(self, place: str) -> Iterator[None]:
        """Whatever goes wrong inside stops the work, with an error that holds no user's text."""
        try:
            yield
        except WrongResult as wrong:
            raise self._error(f"gave a wrong result for {place}: {wrong}") from None
        except (Exception, SystemExit) as error:
            if os.environ.get("DISTILL_DEBUG"):
                raise
            raise self._error(f"failed on {place}: {name_fault(error)}") from None

    def _error(self, what: str) -> DistillError:
        return DistillError(f"The {self} {what}. {_ADVICE[self.entry_point.group]}")


@cache
def installed(group: str) -> tuple[Plugin, ...]:
    """In the order of their names."""
    found = [
        Plugin(each, f"{each.dist.name} {each.dist.version}")
        for each in entry_points(group=group)
        if each.dist
    ]
    return tuple(sorted(found, key=lambda each: (each.name, each.provider)))


def check_names(plugins: Sequence[Plugin], built_in: Collection[str]) -> None:
    owners = dict.fromkeys(built_in, "distill itself")
    for plugin in plugins:
        if plugin.name in owners:
            raise DistillError(
                f"The {plugin} has a name that {owners[plugin.name]} uses. Rename its entry point, "
                "or uninstall that package."
            )
        owners[plugin.name] = plugin.provider
