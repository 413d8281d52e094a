"""The serve commands."""

import click

COMMANDS: list[click.Command] = []
