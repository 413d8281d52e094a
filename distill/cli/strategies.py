"""The strategies commands."""

import click

COMMANDS: list[click.Command] = []
