"""Putting the page together. It loads nothing, and runs no script but its own."""

import base64
import hashlib
from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from distill.conditions import describe
from distill.errors import UsageError
from distill.memory import KINDS
from distill.pipeline.report import describe_cost
from distill.publish.diff import Change
from distill.report import placement
from distill.report.changes import Changes, changes_of, rewordings
from distill.report.charts import chart_of
from distill.report.graph import graph_of
from distill.report.holdings import Holdings
from distill.report.person import Listing, person_of
from distill.report.runs import runs_of
from distill.report.topics import Topics, topics_of
from distill.serve.storage.release import Release
from distill.snapshot.manifest import SHARED
from distill.wording import counted, label, printable, spell_number
from distill.workspace import Workspace

TEMPLATES = Path(__file__).with_name("templates")
COLOURS = 10


@dataclass(frozen=True)
class Report:
    """The pages of one snapshot. What they share is worked out once."""

    release: Release
    workspace: Workspace | None = None
    """Where its runs are recorded. A snapshot that is read from elsewhere has none."""
    exclude: tuple[str, ...] = ()

    def page(self, user: str | None = None, *, live: bool = False, notice: str = "") -> bytes:
        """With no user, no user's memories are read but to count the changes."""
        manifest = self.release.manifest
        owners = [None] if user is None else [user, None]
        holdings = [Holdings.of(self.release, owner, self.exclude) for owner in owners]
        own = None if user is None else holdings[0]
        if own and not own.collection:
            raise UsageError(
                f"The snapshot has no memory of a user {user!r:.80}. Ids are case-sensitive."
            )

        def listing(kind: str, history: bool = False) -> Listing:
            return Listing.of([m for one in holdings for m in one.memories(kind, history=history)])

        scripts = ("script.js", "live.js") if live else ("script.js",)
        script = "\n".join((TEMPLATES / name).read_text(encoding="utf-8") for name in scripts)
        shared = manifest.parts.get(SHARED)
        page = templates().get_template("page.html")
        return page.render(
            user=user,
            live=live,
            notice=notice,
            exclude=self.exclude,
            manifest=manifest,
            kinds=KINDS,
            personal_counts=manifest.counts - Counter(shared.counts if shared else {}),
            runs=self.workspace and runs_of(self.workspace, manifest.version),
            changes=self._changes,
            rewordings=[change for owner in owners for change in self._rewordings(owner)],
            topics=self._topics,
            statistics=listing("statistic"),
            rules=listing("rule"),
            strategies=listing("strategy", history=True),
            person=own and person_of(own),
            own_topics=own and topics_of(own),
            graph=own and graph_of(own),
            script=Markup(script),
            policy=content_policy(script, live),
        ).encode(errors="replace")

    def _rewordings(self, owner: str | None) -> list[Change]:
        if not self._changes:
            return []
        return rewordings(self.release, self._changes.since, owner, self.exclude)

    @cached_property
    def _topics(self) -> Topics | None:
        return topics_of(Holdings.of(self.release, None, self.exclude))

    @cached_property
    def _changes(self) -> Changes | None:
        return changes_of(self.release)


def content_policy(script: str, live: bool) -> str:
    """A second guard behind escaping: markup that did get in could neither run nor call out."""
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    server = "'self'" if live else "'none'"
    return (
        f"default-src 'none'; script-src 'sha256-{digest}'; style-src 'unsafe-inline'; "
        f"img-src data:; base-uri 'none'; connect-src {server}; form-action {server}"
    )


@cache
def templates() -> Environment:
    found = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    found.filters |= {
        "n": "{:,}".format,
        "number": spell_number,
        "cost": describe_cost,
        "label": label,
        "conditions": describe,
        "categories": lambda fields: [label(n) for n, each in fields.items() if "values" in each],
        "chart": chart_of,
        "short": placement.shortened,
        "share": _share,
        "counted": partial(counted, grouped=True),
        "coded": _coded,
        "colour": lambda number: "grey" if number is None else f"c{number % COLOURS}",
        "day": lambda moment: _moment(moment).date().isoformat(),
        "minute": lambda moment: f"{_moment(moment):%Y-%m-%d %H:%M} UTC",
    }
    found.globals["canvas"] = f"0 0 {placement.WIDTH} {placement.WIDTH}"
    return found


def _share(part: float, whole: float) -> str:
    percent = 100 * part / whole if whole else 0
    digits = next((n for n in range(4) if 0 < round(percent, n) < 100), 0)
    return f"{percent:.{digits}f}%"


def _coded(text: str) -> Markup:
    """Strategies name tools between backticks, and errors commands."""
    pieces = printable(text).split("`")
    forms = Markup("{}"), Markup("<code>{}</code>")
    return Markup().join(forms[n % 2].format(piece) for n, piece in enumerate(pieces))


def _moment(value: Any) -> datetime:
    return value if isinstance(value, datetime) else datetime.fromisoformat(value)
