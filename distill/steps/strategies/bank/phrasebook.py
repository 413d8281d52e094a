"""The phrases by which a request finds a strategy, before any tool has been called."""

from collections import Counter, defaultdict
from functools import lru_cache

from distill.steps.strategies.bank.strategy import Experience, Strategy
from distill.text.english.requests import verbs_with_objects
from distill.text.tool_use.error_templates import PLACEHOLDER

MAX_PHRASES = 3
GREETING_WORDS = 2
MIN_RUNS = 2
MIN_LIFT = 1.2


class Phrasebook:
    def __init__(self, experience: Experience) -> None:
        self.experience = experience
        self.everywhere = Counter(p for run in experience.runs for p in _phrases(run.request))

    def phrases_for(self, strategy: Strategy) -> list[str]:
        """Pairs of words that lead to its tool more than to others, from enough users to share."""
        runs, users = self.experience.calling(strategy.tools[:1]), defaultdict(set)
        counts = Counter(phrase for run in runs for phrase in _phrases(run.request))
        for run in runs:
            for phrase in _phrases(run.request):
                users[phrase].add(run.user)
        usual = len(runs) / len(self.experience.runs)
        telling = [
            phrase
            for phrase, count in counts.items()
            if len(users[phrase]) >= self.experience.min_users
            and count >= MIN_RUNS
            and self.experience.may_say(phrase)
            and count / self.everywhere[phrase] >= min(MIN_LIFT * usual, (1 + usual) / 2)
        ]
        own = Counter(phrase for each in strategy.support for phrase in _phrases(each.run.request))
        by_verb: dict[str, str] = {}
        for phrase in sorted(telling, key=lambda p: (-own[p], -counts[p], p)):
            by_verb.setdefault(phrase.split()[0], phrase)
        return list(by_verb.values())[:MAX_PHRASES]


@lru_cache(maxsize=50_000)
def _phrases(request: str) -> frozenset[str]:
    opening = next((line for line in request.split("\n") if len(line.split()) > GREETING_WORDS), "")
    return verbs_with_objects(PLACEHOLDER.sub(".", opening))
