"""Strategies from agents' successes and failures."""

from distill.analysts.jobs.judge_run import JudgeRun
from distill.analysts.jobs.review_runs import ReviewRuns
from distill.steps.step import SharedStep, Step, UserStep
from distill.steps.strategies.bank.decisions import ACTIONS
from distill.steps.strategies.bank.step import distil_bank
from distill.steps.strategies.reading.step import distil_runs

_OF_THE_BANK = {"max_strategies", "max_per_user", "review"}

STEPS: tuple[Step, ...] = (
    UserStep(
        name="runs",
        version=4,
        distil=distil_runs,
        guests=True,
        jobs=(JudgeRun, ReviewRuns),
        recipe=lambda tools: [
            tools.settings.strategies.model_dump(exclude=_OF_THE_BANK),
            tools.settings.chat and tools.embed.recipe,
        ],
    ),
    SharedStep(
        name="strategies",
        version=5,
        distil=distil_bank,
        actions=ACTIONS,
        needs=("runs",),
        recipe=lambda tools: [
            tools.settings.strategies.model_dump(),
            tools.settings.privacy.min_users,
            tools.settings.logs.guests,
            tools.embed.recipe,
        ],
    ),
)
