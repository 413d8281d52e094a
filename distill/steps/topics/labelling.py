"""Labels for shared topics, made only of what several users said."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from distill.analysts.jobs.label_shared_topic import Label, LabelSharedTopic
from distill.analysts.jobs.summarise import Sentence, Summary
from distill.analysts.local.analyst import answer_locally
from distill.models.encoders import Vectors
from distill.steps.evidence import unsupported_figures, unsupported_names
from distill.steps.step import Tools
from distill.steps.summaries.checks import MAX_TITLE_CHARACTERS, Checked
from distill.steps.topics.gists import Gist
from distill.steps.topics.titling import shortlist, topic_title
from distill.steps.topics.tree import Leaf, Topic, Tree
from distill.steps.topics.vectors import fetched
from distill.steps.topics.wording import Wording
from distill.text.english import privacy

LISTED_PARTS = 6


@dataclass
class Labeller:
    tree: Tree
    under: dict[str, list[Gist]]
    wording: Wording
    embed: Callable[[Sequence[Leaf]], Vectors]
    tools: Tools
    dropped: Counter[str]

    def write(self, topics: Sequence[Topic]) -> list[Checked]:
        titles = {e.id: e.summary.title for e in self.tree if e.summary and e not in topics}
        taken, jobs = set(titles.values()), {}
        # Where two topics would have one title, the larger gets it.
        ordered = sorted(topics, key=self._smallness)
        samples = [self.wording.sample([gist.leaf for gist in self.under[e.id]]) for e in ordered]
        subjects = [
            shortlist(self.wording.subjects(read), topic.level)
            for topic, read in zip(ordered, samples, strict=True)
        ]
        phrases = [[each.text for each in own] for own in subjects]
        vectors = zip(
            fetched(samples, self.embed),
            fetched(phrases, partial(self.tools.embed, owner=None)),
            strict=True,
        )
        for topic, read, own, (of_members, of_phrases) in zip(
            ordered, samples, subjects, vectors, strict=True
        ):
            children = topic.members if topic.level > 1 else []
            largest = sorted(children, key=lambda each: -len(self.under[each]))[:LISTED_PARTS]
            title = topic_title(own, of_phrases, of_members, topic.level, taken)
            taken.add(title)
            parts = tuple(titles[child] for child in largest)
            jobs[topic] = LabelSharedTopic(None, self.wording.phrases(read), parts, title)
        replies = iter(self.tools.analyst.ask([jobs[e] for e in topics if jobs[e].phrases]))
        return [
            _checked(job, next(replies) if job.phrases else answer_locally(job), self.dropped)
            for job in map(jobs.__getitem__, topics)
        ]

    def _smallness(self, topic: Topic) -> int:
        return -len(self.under[topic.id])


def _checked(job: LabelSharedTopic, reply: Label | None, dropped: Counter[str]) -> Checked:
    """The reply, or the local analyst's if it is missing or adds a name or a figure."""
    provisional = reply is None
    if reply is None or not _is_supported(reply, [*job.phrases, *job.parts, job.draft_title]):
        dropped["summary_failed" if provisional else "unsupported_label"] += 1
        reply = answer_locally(job)
    title, text = " ".join(reply.title.split()).rstrip("."), " ".join(reply.summary.split())
    return Checked(Summary(title=title, sentences=[Sentence(text=text, cites=[])]), provisional)


def _is_supported(label: Label, evidence: Sequence[str]) -> bool:
    text = f"{label.title}\n{label.summary}"
    if not label.title.strip() or len(label.title) > MAX_TITLE_CHARACTERS:
        return False
    return not (
        privacy.identifiers(text)
        or unsupported_figures(text, evidence)
        or unsupported_names(text, evidence)
    )
