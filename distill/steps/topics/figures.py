"""What is counted of a shared topic: its users, its days, its trend and its outcomes."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from distill.snapshot.shared_topics import has_risen
from distill.steps.topics.gists import Gist

POOLED = "other"


@dataclass(frozen=True)
class Counting:
    earliest: datetime
    latest: datetime
    """Of all conversations, in any topic."""
    period: timedelta
    min_users: int

    def figures(self, gists: Sequence[Gist]) -> dict[str, Any]:
        times = [gist.at for gist in gists if gist.at]
        periods = [(self.latest - at) // self.period for at in times]
        recent, before = periods.count(0), periods.count(1)
        # With nothing older in the logs to compare with, everything would seem to be growing.
        growing = has_risen(before, recent) and self.latest - self.earliest >= self.period
        return {
            "users": len({gist.leaf.owner for gist in gists}),
            "recent": recent,
            "before": before,
            "growing": growing,
            "days": dict(sorted(Counter(at.date().isoformat() for at in times).items())),
            "outcomes": self._outcomes(gists),
        }

    def _outcomes(self, gists: Sequence[Gist]) -> dict[str, int]:
        """An outcome may be free text, so one that too few users have is not named."""
        owners = defaultdict(list)
        for gist in gists:
            if gist.outcome:
                owners[gist.outcome].append(gist.leaf.owner)
        counts: Counter[str] = Counter()
        for outcome, own in sorted(owners.items()):
            counts[outcome if len(set(own)) >= self.min_users else POOLED] += len(own)
        return dict(counts.most_common())
