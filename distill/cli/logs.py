"""The logs commands."""

import click

COMMANDS: list[click.Command] = []
