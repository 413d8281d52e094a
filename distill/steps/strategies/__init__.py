"""Strategies from agents' successes and failures."""

from distill.analysts.jobs.judge_run import JudgeRun
from distill.analysts.jobs.review_runs import ReviewRuns
from distill.steps.step import SharedStep, Step, UserStep
from distill.steps.strategies.bank.step import distil_bank
from distill.steps.strategies.reading.step import distil_runs

_SIZES = {"max_strategies", "max_per_user"}

STEPS: tuple[Step, ...] = (
    UserStep(
        name="runs",
        version=3,
        distil=distil_runs,
        guests=True,
        jobs=(JudgeRun, ReviewRuns),
        recipe=lambda tools: [
            tools.settings.strategies.model_dump(exclude=_SIZES),
            tools.settings.chat and tools.embed.recipe,
        ],
    ),
    SharedStep(
        name="strategies",
        version=4,
        distil=distil_bank,
        needs=("runs",),
        recipe=lambda tools: [
            tools.settings.strategies.model_dump(),
            tools.settings.privacy.min_users,
            tools.settings.logs.guests,
            tools.embed.recipe,
        ],
    ),
)
