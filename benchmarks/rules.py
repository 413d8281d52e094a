"""How fast a rule is learned, and how near it comes to the truth, beside a decision tree.

    python -m benchmarks.rules [--cases 100000] [--fields 20] [--noise 0.02]

The cases are a generated table. The time is that of the whole study: reading the file, counting
every field, learning the clauses, looking for a change of policy and checking every case.
"""

import argparse
import csv
import random
import tempfile
import time
from datetime import date, timedelta
from pathlib import Path
from typing import Any

from sklearn.feature_extraction import DictVectorizer
from sklearn.tree import DecisionTreeClassifier

from distill.config.studies import Study
from distill.memory import Memory
from distill.serve.decisions import apply_rule
from distill.steps.studies.rules.rule import rule_on
from distill.steps.studies.statistic import statistics_of
from distill.steps.studies.tables import table_cases

TEST_CASES = 5000
Case = dict[str, Any]


def policy(case: Case) -> str:
    """Two ways to qualify, and an exception to both."""
    first = case["f0"] in ("a", "c") and case["f1"] >= 600
    second = case["f2"] == "b" and case["f3"] <= 250 and case["f4"] != "e"
    return "granted" if (first or second) and case["f5"] < 900 else "refused"


def generate(number: int, fields: int, rng: random.Random) -> list[Case]:
    return [
        {f"f{n}": rng.randrange(1000) if n % 2 else rng.choice("abcdef") for n in range(fields)}
        for _ in range(number)
    ]


def learn(cases: list[Case], outcomes: list[str], folder: Path) -> tuple[Memory, float]:
    with (folder / "cases.csv").open("w", newline="", encoding="utf-8") as file:
        table = csv.writer(file)
        table.writerow([*cases[0], "day", "decision"])
        for row, (case, outcome) in enumerate(zip(cases, outcomes, strict=True)):
            table.writerow([*case.values(), date(2024, 1, 1) + timedelta(row % 365), outcome])
    study = {"name": "claims", "table": "cases.csv", "date": "day", "outcome": {"from": "decision"}}
    started = time.process_time()
    read = table_cases(Study.model_validate(study), folder, [])
    list(statistics_of(read, 3, []))
    rule = rule_on(read, [], 3, []).memories[-1]
    return rule, time.process_time() - started


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--cases", type=int, default=100_000)
    parser.add_argument("--fields", type=int, default=20, choices=range(6, 201), metavar="6..200")
    parser.add_argument("--noise", type=float, default=0.02, help="the share of wrong outcomes")
    options, rng = parser.parse_args(), random.Random(0)
    cases, tests = (generate(n, options.fields, rng) for n in (options.cases, TEST_CASES))
    other = {"granted": "refused", "refused": "granted"}
    outcomes = [other[o] if rng.random() < options.noise else o for o in map(policy, cases)]
    truth = list(map(policy, tests))

    with tempfile.TemporaryDirectory() as folder:
        rule, seconds = learn(cases, outcomes, Path(folder))
    right = sum(apply_rule(rule, c).outcome == o for c, o in zip(tests, truth, strict=True))
    print(rule.text)
    size = len(rule.data["clauses"])
    print(f"\nrule: {right / len(tests):.2%} right, {size} clauses, {seconds:.1f} CPU-seconds")

    started, encoder = time.process_time(), DictVectorizer(sparse=False)
    tree = DecisionTreeClassifier(random_state=0).fit(encoder.fit_transform(cases), outcomes)
    seconds, accuracy = time.process_time() - started, tree.score(encoder.transform(tests), truth)
    print(f"tree: {accuracy:.2%} right, {tree.get_n_leaves()} leaves, {seconds:.1f} CPU-seconds")


if __name__ == "__main__":
    main()
