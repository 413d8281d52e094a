"""The digest of an agent's run: all that the bank is built from. It is stored, never published."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel

from distill.analysts.jobs.judge_run import Outcome
from distill.analysts.jobs.review_runs import Polarity
from distill.times import EARLIEST

JudgedBy = Literal["outcome", "feedback", "analyst", "nobody"]


class Call(BaseModel):
    """A tool call that did not fail."""

    tool: str
    message: str
    sources: dict[str, list[str]] = {}
    """For each argument that names something: the tools that first showed its values, if any."""
    inspected: dict[str, list[str]] = {}
    """For each argument: the look-ups that were given the same value before."""
    confirmed: bool = False
    """Whether the user had just said yes to a question."""
    values: dict[str, str] = {}
    """A hash of each argument, for calls that change something."""

    @property
    def lookups(self) -> list[str]:
        return sorted({tool for tools in self.inspected.values() for tool in tools})


class Mistake(BaseModel):
    """One tool error in one run, however often it came, with what led to it and what followed."""

    tool: str
    message: str
    error: str
    """The error with its names, ids and numbers masked."""
    typed: list[str] = []
    """Its words that free text in the call's arguments holds too, and so may be echoes."""
    before: list[str] = []
    """The tools that had answered by then."""
    invented: list[str] = []
    """The arguments whose values nobody had given."""
    suspects: dict[str, str] = {}
    """The arguments that the error speaks of, each with the error's words that its value holds."""
    overlooked: list[tuple[str, str]] = []
    """The tool and field of each earlier result that bears on the error."""
    repeated: bool = False
    """Whether the very same call failed again."""
    recovered: bool = False
    """Whether the tool went through in the end. The next six say how."""
    changed: list[str] = []
    added: list[str] = []
    removed: list[str] = []
    between: list[str] = []
    asked: bool = False
    reshaped: dict[str, str] = {}
    """Arguments that only had to be written another way, with the shape that worked."""
    instead: str | None = None
    """The other tool that did the job, if this one never went through."""

    @property
    def was_passed(self) -> bool:
        return self.recovered or self.instead is not None


class Lesson(BaseModel):
    """What a chat model drew from this run, once checked."""

    polarity: Polarity
    title: str
    when: str
    advice: str
    tools: list[str]
    message: str
    error: str | None = None
    """The masked error that it explains, if any."""


class Run(BaseModel):
    user: str
    conversation: str
    at: datetime | None = None
    task: str | None = None
    request: str = ""
    """The user's opening messages, masked, one a line."""
    outcome: Outcome = "unknown"
    judged_by: JudgedBy = "nobody"
    grade: float | None = None
    """The recorded outcome, if it is a bare number."""
    tools: list[str] = []
    """Every tool that it called, in the order of first use."""
    calls: list[Call] = []
    mistakes: list[Mistake] = []
    lessons: list[Lesson] = []
    given: list[str] = []
    """The ids of the memories that the agent was given."""
    words: list[str] = []
    """The words that it stands behind, should a strategy use them."""

    @property
    def order(self) -> tuple[datetime, str, str]:
        return self.at or EARLIEST, self.conversation, self.user

    @property
    def succeeded(self) -> bool:
        return self.outcome == "success"

    @property
    def failed(self) -> bool:
        return self.outcome == "failure"

    @property
    def names(self) -> set[str]:
        """Of the tools, arguments and fields that it mentions."""
        names = set(self.tools)
        for call in self.calls:
            names.update(call.sources, call.inspected, call.values)
        for each in self.mistakes:
            names.update(each.invented, each.suspects, each.changed, each.reshaped)
            names.update(field for _, field in each.overlooked)
        return names

    def calls_to(self, tool: str) -> list[Call]:
        return [call for call in self.calls if call.tool == tool]
