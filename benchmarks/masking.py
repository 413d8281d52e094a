"""Masking against labelled lines, in which «x» is a secret and "Q >> A" is an exchange.

python -m benchmarks.masking tests/logs/secrets.txt
"""

import argparse
import re
from pathlib import Path

from distill.config.logs import MaskSettings
from distill.conversation import Conversation, Message
from distill.ingest.masking import mask_conversation
from distill.text.masks import MASK

SECRET = re.compile("«[^»]*»")


def labelled_lines(path: Path) -> list[str]:
    lines = path.read_text(encoding="utf-8").splitlines()
    return [each for each in lines if each and not each.startswith("# ")]


def masked(line: str, settings: MaskSettings | None = None) -> str:
    turns = re.sub("[«»]", "", line).split(" >> ")
    roles = ("assistant", "user")[-len(turns) :]
    messages = [Message("", role, text) for role, text in zip(roles, turns, strict=True)]
    done = mask_conversation(Conversation("c", "u", messages), settings or MaskSettings())
    return " >> ".join(each.content for each in done.messages)


def is_right(line: str) -> bool:
    """Whether the secrets, and nothing else, are masked."""
    return MASK.sub("«»", masked(line)) == SECRET.sub("«»", line)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lines", type=Path)
    lines = labelled_lines(parser.parse_args().lines)
    for line in lines:
        if not is_right(line):
            print(f"{line}\n    {masked(line)}")
    for name, has_secret in (("with a secret", True), ("without", False)):
        group = [each for each in lines if ("«" in each) == has_secret]
        print(f"Lines {name}: {sum(map(is_right, group))} of {len(group)} exactly right")
