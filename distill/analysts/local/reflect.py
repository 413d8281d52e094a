"""The local analyst's part in reflection. Its insights are dated risks, which need no analyst."""

from distill.analysts.jobs.reflect import CheckInsight, Inferences, Reflect, Support


def infer(job: Reflect) -> Inferences:
    """Links between memories take knowledge of the world, and small models' guesses are wrong."""
    return Inferences(inferences=[])


def check(job: CheckInsight) -> Support:
    """Whether all that a theme quotes is in the messages. It quotes whatever it names."""
    said = " ".join(text for *_, text in job.messages).casefold()
    quoted = [part.partition("”")[0] for part in job.claim.casefold().split("“")[1:]]
    return Support(supported=bool(quoted) and all(each in said for each in quoted))
