"""Write the reference pages, docs/commands.md and docs/settings.md, from the code."""

from collections.abc import Iterator
from pathlib import Path

import click

from distill.cli import cli
from distill.config.manual import tables

DOCS = Path(__file__).resolve().parent.parent / "docs"
GENERATED = "Generated from the code by `make docs`."


def commands_page() -> str:
    parts = ["# Commands", GENERATED]
    for context in _contexts(cli, "distill", None):
        parts += [f"## {context.command_path}", f"```text\n{context.get_help()}\n```"]
    return "\n\n".join(parts) + "\n"


def settings_page() -> str:
    parts = ["# Settings", f"Every key of `distill.toml`. The file is optional. {GENERATED}"]
    for table in tables():
        rows = ["| key | default | meaning |", "| --- | --- | --- |"]
        for setting in table.settings:
            none = "required" if setting.required else "none"
            cells = (f"`{setting.key}`", f"`{setting.default}`" if setting.default else none)
            escaped = (cell.replace("|", "\\|") for cell in (*cells, setting.meaning))
            rows.append(f"| {' | '.join(escaped)} |")
        parts += [f"## `{table.heading}`", table.meaning] if table.heading else []
        parts += ["\n".join(rows)] if table.settings else []
    return "\n\n".join(parts) + "\n"


def _contexts(
    command: click.Command, name: str, parent: click.Context | None
) -> Iterator[click.Context]:
    context = click.Context(command, parent, name, terminal_width=100, **command.context_settings)
    yield context
    for child_name, child in sorted(getattr(command, "commands", {}).items()):
        yield from _contexts(child, child_name, context)


PAGES = {"commands.md": commands_page, "settings.md": settings_page}

if __name__ == "__main__":
    for file, page in PAGES.items():
        (DOCS / file).write_text(page(), encoding="utf-8")
