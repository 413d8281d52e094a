"""The local analyst's part in reflection. Its insights are dated risks, which need no analyst."""

from distill.analysts.jobs.reflect import CheckInsight, Inferences, Reflect, Support
from distill.analysts.local.gather_themes import FRAME
from distill.text.english.words import stems

MIN_GROUNDED_SHARE = 0.6


def infer(job: Reflect) -> Inferences:
    """Links between memories take knowledge of the world, and small models' guesses are wrong."""
    return Inferences(inferences=[])


def check(job: CheckInsight) -> Support:
    """Whether the claim, its frame aside, is made of the messages' own words."""
    said = stems(" ".join(" ".join(each[1:]) for each in job.messages))
    claimed = stems(job.claim) - stems(FRAME)
    return Support(supported=len(claimed & said) >= MIN_GROUNDED_SHARE * len(claimed))
