"""The analyst commands."""

import click

COMMANDS: list[click.Command] = []
