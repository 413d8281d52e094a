"""Studies: what to count, and which decisions to explain."""

from typing import Literal, Self

from pydantic import Field, model_validator

from distill.config.logs import Encoding
from distill.config.section import Section

OUTCOME = "outcome"
"""What a study's outcome is called wherever it stands beside the fields."""


class StudyField(Section):
    """One thing to know of each case. Give either `question` or `from`."""

    question: str | None = Field(default=None, min_length=1)
    """Asked of each conversation, and answered with a quote."""
    source: str | None = Field(default=None, alias="from", min_length=1)
    """A column of the table, or "outcome" or "metadata.KEY" of the conversation."""
    values: tuple[str, ...] = ()
    """The possible answers. Anything else is unknown. Left out: the answers are open."""
    aliases: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    """Other spellings of a value, such as `{ "New York" = ["NYC"] }`."""
    type: Literal["category", "number"] | None = None
    """Left out: a question gives categories, and a column gives numbers if it holds only those."""
    unit: str | None = None
    """What numbers are converted to, such as "minutes". Left out: the question's or the name's."""
    by: str | None = None
    """Another field, or "outcome", to break this field's statistic down by."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.question and self.source:
            raise ValueError("give either `question` or `from`, not both")
        if self.values and self.type == "number":
            raise ValueError('a field of type "number" takes no `values`')
        if len({value.strip().casefold() for value in self.values} - {""}) < len(self.values):
            raise ValueError("`values` holds an empty value, or the same value twice")
        return self


class Bounds(Section):
    """The numbers that a stated clause covers."""

    at_least: float | None = Field(default=None, allow_inf_nan=False)
    """This number or more."""
    above: float | None = Field(default=None, allow_inf_nan=False)
    """More than this number."""
    at_most: float | None = Field(default=None, allow_inf_nan=False)
    """This number or less."""
    below: float | None = Field(default=None, allow_inf_nan=False)
    """Less than this number."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not self.model_dump(exclude_none=True):
            raise ValueError("give `at_least`, `above`, `at_most` or `below`")
        return self


class StatedClause(Section):
    """A part of a policy that the operator knows. The first clause that fits a case decides it."""

    when: dict[str, Bounds | tuple[str, ...] | str | bool] = Field(min_length=1)
    """For each field a value, a list of values, or bounds such as `{ at_least = 18 }`."""
    outcome: str
    """The outcome of the cases that it fits."""


class Study(Section):
    """What to count, or which decision to explain."""

    name: str = Field(pattern=r"^\w[\w .-]{0,63}$")
    """Names its statistics and its rule, in commands and in `decide`."""
    about: str | None = Field(default=None, min_length=1)
    """A sentence that says which conversations are cases. Left out: all are."""
    table: str | None = None
    """A file of cases, relative to distill.toml, to use instead of conversations."""
    date: str | None = None
    """The table's column that dates each case."""
    encoding: Encoding = None
    """The encoding of a table that is not Unicode, such as "cp1250". Unset: Windows-1252."""
    fields: dict[str, StudyField] = Field(default_factory=dict)
    """Each gives a statistic. Left out for a table: every other column is a field."""
    outcome: StudyField | None = None
    """The decision. It gives a statistic and, with fields beside it, one rule."""
    count: Literal["conversations", "users"] = "conversations"
    """What statistics count. A user counts with their latest known value."""
    period: Literal["week", "month", "quarter", "year"] = "month"
    """A statistic reports a real change between the last two of these."""
    otherwise: str | None = None
    """The outcome of every case that no clause fits, as stated policy."""
    clauses: tuple[StatedClause, ...] = ()
    """The policy, where it is known. Nothing is learned then, and violations are reported."""
    review: bool = False
    """Whether a new or changed rule waits for `distill rules approve`."""
    min_similarity: float = Field(default=0.25, ge=-1, le=1)
    """Conversations less like `about` than this are not read. At -1, all are."""
    reader: Literal["auto", "analyst", "taught"] = "auto"
    """Who reads once 20 cases are labelled. "auto": a chat model, else one taught by the labels."""
    teach: int = Field(default=0, ge=0)
    """With [chat]: the model labels so many conversations, and a taught reader reads the rest."""
    min_accuracy: float = Field(default=0.8, ge=0, le=1)
    """A learned rule is held back if labels show that a field of it is read less well."""

    @property
    def needs_reading(self) -> bool:
        """Whether a model says which conversations are cases, or what they say."""
        return not self.table and bool(self.about or any(e.question for e in self.columns.values()))

    @property
    def columns(self) -> dict[str, StudyField]:
        """The fields and the outcome."""
        return self.fields | ({OUTCOME: self.outcome} if self.outcome else {})

    @model_validator(mode="after")
    def _check(self) -> Self:
        if mistake := self._source_mistake() or self._policy_mistake():
            raise ValueError(f"study {self.name!r} {mistake}")
        return self

    def _source_mistake(self) -> str | None:
        if OUTCOME in self.fields:
            return f"has a field called {OUTCOME!r}, which is the name of its outcome"
        if self.table:
            if any(each.question for each in self.columns.values()):
                return "reads a table, so its fields take `from` and no `question`"
            return "reads a table, which has no users to count" if self.count == "users" else None
        if self.date:
            return "has a `date` column but no `table`"
        if not self.columns:
            return "needs `fields`, an `outcome` or a `table`"
        for name, each in self.columns.items():
            source = each.source or ""
            if not (each.question or source == OUTCOME or source.startswith("metadata.")):
                return f'needs a `question` for {name!r}, or `from` "outcome" or "metadata.KEY"'
        return None

    def _policy_mistake(self) -> str | None:
        stated = [clause.outcome for clause in self.clauses]
        stated += [self.otherwise] if self.otherwise else []
        if not self.outcome:
            return "has no `outcome`, so it has no rule" if stated or self.review else None
        if (stated or self.review) and not (self.fields or self.table):
            return "has no `fields`, so it has no rule"
        if self.outcome.type == "number":
            return "has a number as its outcome, and a rule decides between categories"
        allowed = {value.casefold() for value in self.outcome.values}
        if odd := [each for each in stated if allowed and each.casefold() not in allowed]:
            return f"states the outcome {odd[0]!r}, which is not among its outcome's `values`"
        return None


class DiscoverySettings(Section):
    """How studies are found where none is declared."""

    mode: Literal["auto", "always", "never"] = "auto"
    """With "auto", studies are looked for only while none is declared."""
    max_studies: int = Field(default=4, ge=1)
    """How many of the largest groups of similar conversations are looked into."""
    max_cases: int = Field(default=120, ge=3)
    """A discovered study reads a sample of at most this many cases. Adopt it to read all."""
    min_similarity: float = Field(default=0.55, ge=0, le=1)
    """How alike the openings of conversations must be to form a group."""
