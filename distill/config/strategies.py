"""How strategies are learned from agents' runs."""

from pydantic import Field

from distill.config.section import Section


class StrategySettings(Section):
    """How strategies are learned from agents' runs."""

    success: tuple[str, ...] = ()
    """Recorded outcomes that mean success, beside the usual ones such as "passed" or "1"."""
    failure: tuple[str, ...] = ()
    """Recorded outcomes that mean failure, beside the usual ones such as "thumbs down" or "0"."""
    top_rating: float | None = Field(default=None, gt=0)
    """The best outcome where outcomes are numbers. Unset, 1 is a reward and 4 is out of five."""
    task_key: str | None = None
    """The metadata key that names a run's task, if it is not one like "task" or "task_id"."""
    judge: bool = True
    """Whether the analyst judges the runs that have neither an outcome nor feedback."""
    max_strategies: int = Field(default=25, ge=1)
    """How many shared strategies of each polarity are kept. The best supported stay."""
    max_per_user: int = Field(default=3, ge=0)
    """How many strategies of each polarity one user may hold alone."""
    review: bool = False
    """Whether a new or reworded shared strategy waits for `distill strategies approve`."""
