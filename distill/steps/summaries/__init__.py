"""Summaries: of each conversation here, and of topics and communities for the steps after it."""

from distill.analysts.jobs.summarise import SummariseConversation
from distill.steps.step import Step, UserStep
from distill.steps.summaries import conversations

STEPS: tuple[Step, ...] = (
    UserStep(
        name="summaries",
        version=3,
        distil=conversations.distil,
        jobs=(SummariseConversation,),
        local_jobs=(SummariseConversation,),
        recipe=lambda tools: tools.settings.topics.summary_words,
    ),
)
