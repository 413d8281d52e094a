"""A tree for each user, from their passages up to one root."""

import math
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import groupby
from operator import itemgetter

from distill.analysts.jobs.summarise import Line, SummariseTopic
from distill.analysts.local.analyst import local_recipe
from distill.hashing import fingerprint
from distill.memory import Memory
from distill.steps.step import History, StepResult, Tools
from distill.steps.summaries.checks import Checked, is_tiny, summarise
from distill.steps.topics.growth import Plan, grow, keep_as_one_topic
from distill.steps.topics.summarising import root_first, shape_of, summarise_changes
from distill.steps.topics.titling import shortlist, topic_title
from distill.steps.topics.tree import Leaf, Topic, Tree
from distill.text.english import concepts
from distill.text.english.salience import is_bare_question, is_fragment, salience
from distill.text.english.titles import subjects_of
from distill.text.sentences import sentences
from distill.text.tokens import count_tokens

LINE_TOKENS = 4
"""What a line's number and speaker add to its text."""
READ_SHARE = 0.6
"""How much of a lowest topic the summariser reads. The rest is the least likely to matter."""
LEAST_READ = 4
"""It reads so many times the summary's length in any case."""
LEAVES_FOR_TITLE = 60


@dataclass
class Turn:
    """A passage that says something, with those around it that only greet, thank or agree.

    They would cluster by their manner rather than by their subject, and cost tokens to read.
    """

    passage: Memory
    line: Line
    passages: list[Memory]

    @cached_property
    def leaf(self) -> Leaf:
        text = f"{self.line.asked} {self.line.text}".strip()
        key = fingerprint(self.passage.id, text, self.line.speaker, self.line.heading)[:16]
        return Leaf(key, text, self.passage.user or "", count_tokens(text) + LINE_TOKENS)


def distil(history: History, tools: Tools) -> StepResult:
    turns = {turn.leaf.key: turn for turn in _turns(history.needed["passages"].memories)}
    if not turns:
        return StepResult()
    settings, leaves = tools.settings.topics, [turn.leaf for turn in turns.values()]
    plan = Plan(
        history.user,
        settings,
        limit=settings.window_tokens,
        embed=lambda leaves: tools.embed([leaf.text for leaf in leaves], history.user),
        encoder=tools.embed.recipe,
        overlap=True,
    )
    tree = Tree.from_records(history.previous.records)
    tiny = is_tiny(history, settings)
    if tiny and sum(leaf.weight for leaf in leaves) <= plan.limit:
        keep_as_one_topic(tree, leaves, plan)
    else:
        grow(tree, leaves, plan)
    result = StepResult()
    writer = _Writer(history.user, tree, turns, tools, result, free=tiny)
    writers = tools.analyst.recipe(SummariseTopic), local_recipe(SummariseTopic)
    recipe = fingerprint(writers, settings.summary_words, tiny)
    summarise_changes(tree, plan, writer.write, recipe)
    result.memories, result.records = _memories(history.user, tree, turns), tree.to_records()
    return result


def _turns(passages: Sequence[Memory]) -> list[Turn]:
    turns: list[Turn] = []
    for _, group in groupby(passages, key=lambda passage: passage.sources[0].conversation_id):
        conversation = list(group)
        ignored = concepts.names_of({passage.data["speaker"] for passage in conversation})
        found: list[Turn] = []
        waiting: list[Memory] = []
        for passage in conversation:
            waiting.append(passage)
            if said := _substance(passage, ignored):
                found.append(Turn(passage, _line(passage, concepts.joined(said)), waiting))
                waiting = []
            elif found:
                found[-1].passages.append(waiting.pop())
        first = min(conversation, key=lambda passage: "voice" in passage.data)
        turns += found or [Turn(first, _line(first, " ".join(first.text.split())), waiting)]
    return turns


def _substance(passage: Memory, ignored: Collection[str]) -> list[str]:
    """A question to the listener is left to its answer, which takes it along if it has to."""
    # Code, pasted text and the rest of a long reply go with the words before them.
    text = passage.data.get("opening", passage.text)
    if "voice" in passage.data or not passage.text.startswith(text):
        return []
    said = concepts.substance(text, ignored)
    is_prompting = passage.data["role"] == "assistant" or passage.data["speaker"] != "user"
    return [each for each in said if not (is_prompting and is_bare_question(each))]


def _line(passage: Memory, text: str) -> Line:
    asked = concepts.tidy(passage.data.get("question", "")) if is_fragment(text) else ""
    day = passage.valid_from.date().isoformat() if passage.valid_from else ""
    return Line(0, text, passage.data["speaker"], day, asked)


@dataclass
class _Writer:
    user: str
    tree: Tree
    turns: dict[str, Turn]
    tools: Tools
    result: StepResult
    free: bool

    def write(self, topics: Sequence[Topic]) -> list[Checked]:
        by_id = {topic.id: topic for topic in self.tree}
        position = {key: number for number, key in enumerate(self.turns)}
        words = self.tools.settings.topics.summary_words
        under = self.tree.leaves_under()
        taken = {e.summary.title for e in self.tree if e.summary and e not in topics}
        jobs, free, parts = [], [], []
        for topic in topics:
            if topic.level == 1:
                keys = sorted(topic.members + topic.visitors, key=position.__getitem__)
                lines = [replace(self.turns[k].line, number=n) for n, k in enumerate(keys, start=1)]
                lines = most_salient(lines, READ_SHARE, at_least=LEAST_READ * words)
            else:
                keys = topic.members
                lines = _lines_of([by_id[each] for each in keys])
            max_words = words * 3 // 2 if topic in self.tree.levels[-1] else words
            title = "" if self.free else self._title(topic, under[topic.id], taken)
            taken.add(title)
            jobs.append(SummariseTopic(self.user, tuple(lines), max_words, title))
            free.append(self.free or sum(concepts.count_words(e.text) for e in lines) <= words)
            parts.append(keys)
        written = summarise(jobs, self.tools.analyst, self.result.dropped, free)
        for topic, keys, checked in zip(topics, parts, written, strict=True):
            topic.cited = [keys[number - 1] for number in checked.summary.cites]
        return written

    def _title(self, topic: Topic, keys: Sequence[str], taken: Collection[str]) -> str:
        turns = [self.turns[key] for key in keys[:: math.ceil(len(keys) / LEAVES_FOR_TITLE)]]
        texts = [turn.leaf.text for turn in turns]
        speakers = concepts.names_of({turn.line.speaker for turn in turns})
        subjects = shortlist(subjects_of(list(enumerate(texts)), ignored=speakers), topic.level)
        embed = partial(self.tools.embed, owner=self.user)
        vectors = embed([each.text for each in subjects])
        return topic_title(subjects, vectors, embed(texts), topic.level, taken)


def _lines_of(children: Sequence[Topic]) -> list[Line]:
    return [
        Line(number, sentence.text, heading=child.summary.title)
        for number, child in enumerate(children, start=1)
        if child.summary
        for sentence in child.summary.sentences
    ]


def _memories(user: str, tree: Tree, turns: dict[str, Turn]) -> list[Memory]:
    under = tree.leaves_under()
    position = {key: number for number, key in enumerate(turns)}
    evidence: defaultdict[str, list[Memory]] = defaultdict(list)
    memories = []
    for topic in tree:
        assert topic.summary is not None
        keys = sorted(under[topic.id], key=position.__getitem__)
        passages = [passage for key in keys for passage in turns[key].passages]
        data = shape_of(topic, len(passages)) | topic.summary.marks
        if topic.level == 1:
            evidence[topic.id] = [turns[key].passage for key in topic.cited]
            data["passages"] = [passage.id for passage in passages]
            data["cites"] = [passage.id for passage in evidence[topic.id]]
        else:
            evidence[topic.id] = [passage for child in topic.cited for passage in evidence[child]]
            data["cites"] = topic.cited
        cited = passages if topic.level == 1 else evidence[topic.id]
        memories.append(
            Memory(
                id=topic.id,
                kind="topic",
                user=user,
                text=f"{topic.summary.title}. {topic.summary.body}".strip(),
                valid_from=max((p.valid_from for p in passages if p.valid_from), default=None),
                sources=list(dict.fromkeys(replace(p.sources[0], quote=None) for p in cited)),
                data=data,
            )
        )
    return root_first(memories)


def most_salient(lines: Sequence[Line], share: float, at_least: int) -> list[Line]:
    """The lines with only their best sentences: that share of the words, or `at_least` words."""
    speakers = concepts.names_of({line.speaker for line in lines})
    parts = [(at, part) for at, line in enumerate(lines) for part in sentences(line.text)]
    room = max(at_least, share * sum(concepts.count_words(part) for _, part in parts))
    scores = {
        (at, part): salience(part, lines[at].speaker == "assistant", speakers) for at, part in parts
    }
    kept = set()
    for at, part in sorted(scores, key=lambda each: -scores[each]):
        if room > 0:
            kept.add((at, part))
            room -= concepts.count_words(part)
    chosen = groupby((each for each in parts if each in kept), key=itemgetter(0))
    return [replace(lines[at], text=concepts.joined(p for _, p in own)) for at, own in chosen]
