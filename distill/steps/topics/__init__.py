"""Topic trees: one for each user, and one that all users share."""

from distill.analysts.jobs.label_shared_topic import LabelSharedTopic
from distill.analysts.jobs.summarise import SummariseTopic
from distill.steps.step import SharedStep, Step, Tools, UserStep
from distill.steps.topics import gists, personal, shared


def _recipe(tools: Tools) -> object:
    return tools.settings.topics.model_dump(), tools.embed.recipe


STEPS: tuple[Step, ...] = (
    UserStep(
        name="topics",
        version=8,
        distil=personal.distil,
        needs=("passages",),
        jobs=(SummariseTopic,),
        local_jobs=(SummariseTopic,),
        recipe=_recipe,
        grows=True,
    ),
    UserStep(
        name="gists",
        version=4,
        distil=gists.distil,
        recipe=lambda tools: tools.settings.strategies.model_dump(
            include={"success", "failure", "top_rating"}
        ),
        guests=True,
    ),
    SharedStep(
        name="shared_topics",
        version=shared.VERSION,
        distil=shared.distil,
        needs=("gists",),
        jobs=(LabelSharedTopic,),
        local_jobs=(LabelSharedTopic,),
        recipe=lambda tools: (_recipe(tools), tools.settings.privacy.min_users),
        grows=True,
    ),
)
