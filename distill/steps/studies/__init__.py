"""Studies: cases read from conversations or tables, then counted and explained by rules."""

from distill.steps.step import Step
from distill.steps.studies import step
from distill.steps.studies.discovery import openings
from distill.steps.studies.discovery import step as discovery
from distill.steps.studies.labels import step as teaching
from distill.steps.studies.reading import likeness
from distill.steps.studies.reading import step as reading

STEPS: tuple[Step, ...] = (
    likeness.STEP,
    reading.STEP,
    openings.STEP,
    teaching.STEP,
    step.STEP,
    discovery.STEP,
)
