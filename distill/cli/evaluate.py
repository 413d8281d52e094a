"""The evaluate command."""

import click

COMMANDS: list[click.Command] = []
