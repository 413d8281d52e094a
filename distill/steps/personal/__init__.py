"""A model of each user: cards and preferences, the events they make up, and what they imply."""

from distill.analysts.jobs.file_claims import FileClaims
from distill.analysts.jobs.gather_events import GatherEvents
from distill.analysts.jobs.gather_themes import GatherThemes
from distill.analysts.jobs.read_cards import ReadCards
from distill.analysts.jobs.reconcile import Reconcile
from distill.analysts.jobs.reflect import CheckInsight, Reflect
from distill.analysts.jobs.screen_claims import ScreenClaims
from distill.analysts.local.passing import passing_recipe
from distill.steps.personal.cards import distil_cards
from distill.steps.personal.corrections import ACTIONS
from distill.steps.personal.events import distil_events
from distill.steps.personal.reflection import distil_insights
from distill.steps.step import Step, UserStep

STEPS: tuple[Step, ...] = (
    UserStep(
        name="cards",
        version=6,
        distil=distil_cards,
        jobs=(ReadCards, ScreenClaims, FileClaims, Reconcile),
        actions=ACTIONS,
        recipe=lambda tools: [
            tools.embed.recipe,
            tools.settings.personal.model_dump(exclude={"reflect_after"}),
            tools.settings.personal.card_schema.model_dump(),
            passing_recipe(),
        ],
    ),
    UserStep(
        name="events",
        version=2,
        distil=distil_events,
        needs=("cards",),
        jobs=(GatherEvents,),
        local_jobs=(GatherEvents,),
        actions=ACTIONS,
    ),
    UserStep(
        name="reflection",
        distil=distil_insights,
        needs=("cards", "events"),
        version=3,
        jobs=(GatherThemes, Reflect, CheckInsight, ScreenClaims),
        actions=ACTIONS,
        recipe=lambda tools: tools.settings.personal.reflect_after,
    ),
)
