"""The step that finds, proposes and distils studies."""

from collections import Counter
from collections.abc import Sequence
from functools import partial

from distill.analysts.jobs.describe_case import DescribeCase
from distill.analysts.jobs.match_values import MatchValues
from distill.analysts.jobs.read_case import ReadCase
from distill.config.studies import Study
from distill.conversation import Conversation
from distill.hashing import fingerprint, fingerprint_files
from distill.model_names import SIMILARITY_MODEL
from distill.models.onnx.cache import model_recipe
from distill.steps.step import Corpus, SharedStep, StepResult, Tools
from distill.steps.studies.discovery.alternatives import with_alternatives
from distill.steps.studies.discovery.groups import Group, Opening, find_groups
from distill.steps.studies.discovery.openings import is_on
from distill.steps.studies.discovery.proposal import Example, Fields, propose
from distill.steps.studies.reading.corrections import CORRECT, corrections_in
from distill.steps.studies.reading.records import lines_of, read_cases
from distill.steps.studies.rules.standing import ACTIONS
from distill.steps.studies.step import Inquiry, conclude, gather
from distill.text.english.tiers import TIERS_FILE
from distill.times import EARLIEST, from_iso

MAX_OPENINGS = 10_000
"""Of a longer log, the earliest half of these keeps names stable and the latest half is news."""
MAX_TRIED = 4
DESCRIBED_MESSAGES = 12
DESCRIBED_CHARACTERS = 600


def distil(corpus: Corpus, tools: Tools) -> StepResult:
    if not is_on(tools.settings):
        return StepResult()
    limit = tools.settings.discovery.max_cases
    proposals = _proposals(_groups(corpus, tools), corpus, tools)
    candidates = [
        (study, conversation)
        for study, group in proposals
        for conversation in corpus.conversations(_chosen(group, limit))
    ]
    read = read_cases(candidates, corrections_in(corpus.journal), tools.analyst.ask)
    inquiries = []
    for study, group in proposals:
        records = [each for each in read.records if each["study"] == study.name]
        inquiry = Inquiry(study, discovered=True, sampled=len(group.members) > limit)
        inquiries += gather(inquiry, records, tools)
    result = conclude(inquiries, corpus.journal, tools)
    result.records += read.records
    result.dropped += read.dropped
    return result


def _chosen(group: Group, limit: int) -> list[tuple[str, str]]:
    """A sample by hash is fair to every period, and a night changes only its own share of it."""
    keys = [each.key for each in group.members]
    drawn = set(sorted(keys, key=fingerprint)[:limit])
    return [key for key in keys if key in drawn]


def _groups(corpus: Corpus, tools: Tools) -> list[Group]:
    """The largest groups that no declared study covers, in the order in which they began."""
    settings = tools.settings.discovery
    covered = {(user, record["conversation"]) for user, record in corpus.records("cases")}
    covered |= {
        (r["user"], r["conversation"]) for _, r in corpus.records("teaching") if "user" in r
    }
    openings = sorted(
        Opening(from_iso(record["at"]) or EARLIEST, user, record["conversation"], record["text"])
        for user, record in corpus.records("openings")
        if (user, record["conversation"]) not in covered
    )
    del openings[MAX_OPENINGS // 2 : -MAX_OPENINGS // 2]
    vectors = tools.embed([each.text for each in openings], [each.user for each in openings])
    min_users = tools.settings.privacy.min_users
    groups = find_groups(openings, vectors, settings.min_similarity, min_users)
    largest = sorted(groups, key=lambda group: -len(group.members))[: settings.max_studies]
    return [each for each in groups if each in largest]


def _proposals(groups: Sequence[Group], corpus: Corpus, tools: Tools) -> list[tuple[Study, Group]]:
    keys = sorted({each.key for group in groups for each in group.sample})
    conversations = {(each.user, each.id): each for each in corpus.conversations(keys)}
    jobs = []
    for key in keys:
        lines = lines_of(conversations[key])
        if len(lines) > DESCRIBED_MESSAGES:  # the request is at the start, the decision at the end
            lines = lines[: DESCRIBED_MESSAGES // 2] + lines[-DESCRIBED_MESSAGES // 2 :]
        short = tuple(line._replace(text=line.text[:DESCRIBED_CHARACTERS]) for line in lines)
        jobs.append(DescribeCase(key[0], short))
    descriptions = dict(zip(keys, tools.analyst.ask(jobs), strict=True))
    proposals, taken = [], {each.name for each in tools.settings.study}
    for group in groups:
        examples = [
            Example(each.text, conversations[each.key], description)
            for each in group.sample
            if (description := descriptions[each.key])
        ]
        refine = partial(_tried_out, group, [each.conversation for each in examples], corpus, tools)
        if len(examples) > 1 and (study := propose(examples, taken, refine)):
            proposals.append((study, group))
            taken.add(study.name)
    return proposals


def _tried_out(
    group: Group,
    sample: Sequence[Conversation],
    corpus: Corpus,
    tools: Tools,
    fields: Fields,
    about: str,
) -> Fields:
    """The fields that half of the sample answers, so that no time goes to reading for the others.

    A chat model has given the values with its descriptions. The local analyst has only hints.
    """
    if tools.settings.chat:
        return fields
    members = corpus.conversations(_chosen(group, tools.settings.discovery.max_cases))
    fields = with_alternatives(fields, members, about, tools.settings.privacy.min_users)
    if not (fields := dict(list(fields.items())[:MAX_TRIED])):
        return {}
    trial = Study(name="trial", fields=fields)
    records = read_cases([(trial, each) for each in sample], {}, tools.analyst.ask).records
    known = Counter(
        name for each in records for name in each["quotes"] if name not in each["doubts"]
    )
    return {name: each for name, each in fields.items() if 2 * known[name] >= len(sample)}


def _recipe(tools: Tools) -> object:
    settings = tools.settings
    if not is_on(settings):
        return None
    declared = [each.name for each in settings.study]
    return [
        settings.discovery.model_dump(),
        settings.privacy.min_users,
        declared,
        tools.embed.recipe,
        model_recipe(SIMILARITY_MODEL),
        fingerprint_files(TIERS_FILE),
    ]


STEP = SharedStep(
    name="discovery",
    version=4,
    distil=distil,
    needs=("openings", "cases", "teaching"),
    jobs=(DescribeCase, ReadCase, MatchValues),
    actions=(CORRECT, *ACTIONS),
    recipe=_recipe,
)
