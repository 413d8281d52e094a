"""The entity graph of each user: who and what they speak of, and what goes with what."""

from distill.analysts.jobs.identify_entities import IdentifyEntities
from distill.analysts.jobs.summarise import SummariseCommunity
from distill.steps.graph import build
from distill.steps.step import Step, UserStep

STEPS: tuple[Step, ...] = (
    UserStep(
        name="graph",
        version=3,
        distil=build.distil,
        jobs=(IdentifyEntities, SummariseCommunity),
        local_jobs=(IdentifyEntities, SummariseCommunity),
        recipe=lambda tools: tools.settings.topics.model_dump(
            include={"summary_words", "tiny_tokens"}
        ),
    ),
)
