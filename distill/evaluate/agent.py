"""A chat model plays the agent, and in a dialogue the user too.

Each turn is a job, so the ledger, the caps and batch files serve it as they serve the pipeline.
That is why tool calls are fields of a JSON reply, not the API's own.
"""

from dataclasses import dataclass, field
from typing import Any, Literal

from pydantic import BaseModel

from distill.analysts.analyst import Analyst
from distill.analysts.jobs.job import Job, Reply
from distill.errors import UsageError
from distill.evaluate.cases import AGENT_TOOLS, Case
from distill.evaluate.details import missing
from distill.evaluate.systems import System
from distill.serve.tools import Toolbox

MAX_CALLS_AT_ONCE = 4

Dialogues = Literal["model", "script", "flat"]
Turn = dict[str, Any]


class Unanswered(Exception):
    """The model gave no usable reply to a job."""


@dataclass(frozen=True)
class ChatJob(Job[Reply]):
    data: dict[str, Any]

    def payload(self) -> dict[str, Any]:
        return self.data

    def put_to(self, analyst: Analyst) -> Reply:
        (reply,) = analyst.ask([self])
        if reply is None:
            raise Unanswered(analyst.failed[analyst.key(self)])
        return reply


class ToolCall(BaseModel):
    name: str
    arguments: str


class Move(BaseModel):
    tool_calls: list[ToolCall]
    answer: str


class AnswerQuestion(ChatJob[Move]):
    name = "answer_question"
    reply_type = Move

    def reply_tokens(self) -> int:
        return 300


class UserMessage(BaseModel):
    message: str


class PlayUser(ChatJob[UserMessage]):
    name = "play_user"
    reply_type = UserMessage


@dataclass(frozen=True)
class Staging:
    budget: int
    tool_rounds: int = 2
    """How often the agent may call tools before each answer."""
    dialogues: Dialogues = "model"
    """Who words what a user reveals: the model, the case, or nobody, for it is all one question."""


@dataclass
class Exchange:
    """One case, played out. The agent never sees the rubric, nor a fact before it is revealed."""

    case: Case
    system: System
    analyst: Analyst
    staging: Staging
    today: str | None
    turns: list[Turn] = field(default_factory=list)
    contexts: list[str] = field(default_factory=list)

    @property
    def is_dialogue(self) -> bool:
        return bool(self.case.reveals) and self.staging.dialogues != "flat"

    def said_by(self, role: str) -> list[str]:
        return [turn["text"] for turn in self.turns if turn["role"] == role]

    def play(self) -> None:
        self._answer(self.case.question if self.is_dialogue else self.case.query)
        for fact in self.case.reveals if self.is_dialogue else ():
            self._answer(self._reveal(fact))

    def tool_use(self) -> tuple[float, list[str]]:
        """The mean of three shares: sound calls, needed details fetched, expected tools used."""
        calls = [turn for turn in self.turns if turn["role"] == "tool"]
        sound = {(each["name"], each["arguments"]) for each in calls if not each["refused"]}
        unfetched = missing("\n".join(self.contexts + self.said_by("tool")), self.case.needed)
        unused = [names for names in self.case.tools if not any(n in names for n, _ in sound)]
        misses = (
            (len(calls) - len(sound), len(calls), "tool calls were wrong or repeated"),
            (len(unfetched), len(self.case.needed), "needed details were never fetched"),
            (len(unused), len(self.case.tools), "expected tools were not used"),
        )
        shares = [1 - missed / of for missed, of, _ in misses if of] or [1.0]
        faults = [f"{missed} of {of} {what}" for missed, of, what in misses if missed]
        return sum(shares) / len(shares), faults

    def _answer(self, message: str) -> None:
        self.turns.append({"role": "user", "text": message})
        tools = self.system.tools(self.case)
        context = self._context(resident_only=self.is_dialogue and tools is not None)
        self.contexts.append(context)
        for rounds_left in range(self.staging.tool_rounds if tools else 0, -1, -1):
            schemas = tools.schemas if tools and rounds_left else []
            offered = [s["function"] for s in schemas if s["function"]["name"] in AGENT_TOOLS]
            data = {
                "today": self.today,
                "memory": context,
                "tools": offered,
                "turns": [*self.turns],
            }
            move = AnswerQuestion(self.case.user, data).put_to(self.analyst)
            if not (tools and offered and move.tool_calls):
                break
            self.turns += [_run(tools, call) for call in move.tool_calls[:MAX_CALLS_AT_ONCE]]
        self.turns.append({"role": "assistant", "text": move.answer})

    def _context(self, *, resident_only: bool) -> str:
        """In a dialogue the agent has to fetch the details itself, which is what is scored."""
        query = "" if resident_only else " ".join(self.said_by("user"))
        return self.system.context(self.case, query, self.staging.budget).text

    def _reveal(self, fact: str) -> str:
        if self.staging.dialogues == "script":
            return fact
        spoken = [turn for turn in self.turns if turn["role"] != "tool"]
        job = PlayUser(self.case.user, {"turns": spoken, "reveal": fact})
        return job.put_to(self.analyst).message.strip() or fact


def _run(tools: Toolbox, call: ToolCall) -> Turn:
    turn = {"role": "tool", "name": call.name, "arguments": call.arguments}
    try:
        if call.name not in AGENT_TOOLS:
            raise UsageError(f"There is no such tool. Tools: {', '.join(AGENT_TOOLS)}.")
        return turn | {"text": tools.call(call.name, call.arguments), "refused": False}
    except UsageError as error:
        return turn | {"text": f"Error: {error}", "refused": True}
