"""The strategies steps."""

from distill.steps.step import Step

STEPS: tuple[Step, ...] = ()
