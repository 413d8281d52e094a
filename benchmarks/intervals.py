"""How often a statistic's 95% intervals hold the true share, in a seeded simulation.

python -m benchmarks.intervals
"""

from collections import Counter
from itertools import product

import numpy as np

from distill.steps.studies.labels.estimates import Pair, Unlabelled, estimates_of
from distill.steps.studies.labels.sampling import Ticket, chances_of, draws_of, order_of

CONVERSATIONS = 2000
VALUES = {"common": 0.6, "middling": 0.3, "few": 0.08, "rare": 0.02}
READERS = {  # how often a value is read at random, read as "common", and a case is missed
    "good": (0.03, 0.0, 0.02),
    "bad": (0.5, 0.0, 0.1),
    "biased": (0.05, 0.35, 0.1),
}


def simulate(reader: str, labels: int, trials: int) -> tuple[dict[str, float], float]:
    """For each value the share of intervals that cover it, and the intervals' mean width."""
    rng, (noise, bias, missed) = np.random.default_rng(labels), READERS[reader]
    names, size = list(VALUES), CONVERSATIONS
    is_case = rng.random(size) < 0.3
    likeness = rng.normal(np.where(is_case, 0.5, 0.2), 0.1)
    truth = np.where(is_case, rng.choice(names, size, p=list(VALUES.values())), None)
    read = np.where(rng.random(size) < noise, rng.choice(names, size), truth)
    read = np.where(rng.random(size) < bias, "common", read)
    is_found = np.where(is_case, rng.random(size) > missed, rng.random(size) < missed / 5)
    read = np.where(is_found & (likeness > 0.25), np.where(is_case, read, "middling"), None)
    tickets = order_of("trial", {("", str(n)): near for n, near in enumerate(likeness)})
    weights = np.array([each.weight for each in sorted(tickets, key=lambda e: int(e.key[1]))])
    true_shares = {value: (truth == value).sum() / is_case.sum() for value in names}
    covered, widths = Counter[str](), []
    for _ in range(trials):
        priorities = rng.random(size) / weights
        first = np.argsort(priorities)[: labels + 1]
        order = [Ticket(priorities[n], ("", str(n)), weights[n]) for n in first]
        chances = chances_of(draws_of(order, {each.key for each in order[:-1]}, 1).items())
        sample = [Pair(chance, truth[int(n)], read[int(n)]) for (_, n), chance in chances.items()]
        rest = Counter(np.delete(read, first[:-1]))
        counts = rest + Counter(truth[first[:-1]])
        unlabelled = Unlabelled(rest.total() - rest[None], rest[None])
        estimates = estimates_of({value: counts[value] for value in names}, sample, unlabelled)
        for value, each in estimates.items():
            covered[value] += each["low"] <= true_shares[value] <= each["high"]
            widths.append(each["high"] - each["low"])
    return {value: covered[value] / trials for value in names}, float(np.mean(widths))


if __name__ == "__main__":
    print("reader  labels", *(f"{value:>9}" for value in VALUES), "    width")
    for reader, labels in product(READERS, (20, 60, 200)):
        covered, width = simulate(reader, labels, 1000)
        print(f"{reader:8}{labels:6}", *(f"{each:9.1%}" for each in (*covered.values(), width)))
