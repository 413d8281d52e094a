"""The typed values of a claim. They are read once, from its words, and travel with it."""

from collections.abc import Sequence
from datetime import date
from typing import Annotated

from pydantic import BaseModel, ConfigDict, PlainSerializer

from distill.text.dates import Date, resolve_dates, with_dates
from distill.text.english.measures import Measure, measures
from distill.text.english.traits import Trait, traits_of
from distill.text.english.words import stems
from distill.text.figures import codes, figures
from distill.text.names import find_names, name_stems
from distill.text.periods import Period
from distill.text.stretch import blanked

Words = Annotated[frozenset[str], PlainSerializer(sorted)]
_TOWARDS, _AT_OR_FROM = ("to", "in"), ("at", "from")


class Values(BaseModel):
    model_config = ConfigDict(frozen=True)

    said: str
    """The words alone, before any date was added to them."""
    periods: tuple[Period, ...]
    codes: tuple[str, ...]
    figures: Words
    """As they are written, codes among them. A date counts once, in ISO form."""
    measures: tuple[Measure, ...]
    names: Words
    stems: Words
    """These two hold stems."""
    places: tuple[str, ...]
    destinations: tuple[str, ...]
    traits: tuple[Trait, ...]

    @property
    def dates(self) -> list[str]:
        """The first and last day of each period, in ISO form."""
        return sorted({day.isoformat() for each in self.periods for day in (each.first, each.last)})

    @property
    def details(self) -> frozenset[str]:
        return self.names | self.figures

    @property
    def content(self) -> frozenset[str]:
        return self.stems | self.figures


def read_values(said: str, today: date | None) -> tuple[str, Values]:
    """The text to show, with its dates added, and its values."""
    return with_values(said, resolve_dates(said, today))


def with_values(said: str, dates: Sequence[Date]) -> tuple[str, Values]:
    undated = blanked(said, (each.span for each in dates))
    led = [(said[: name.span.start].split()[-1:], name.text) for name in find_names(said)]
    return with_dates(said, dates), Values(
        said=said,
        periods=tuple(each.period for each in dates),
        codes=tuple(codes(undated)),
        figures=figures(undated) | {each.period.label for each in dates},
        measures=tuple(measures(said, {span: str(period.last) for span, period in dates})),
        names=name_stems(said),
        stems=stems(undated),
        places=tuple(name for lead, name in led if set(lead) & {*_TOWARDS, *_AT_OR_FROM}),
        destinations=tuple(name for lead, name in led if set(lead) & set(_TOWARDS)),
        traits=tuple(traits_of(said)),
    )
