"""The studies commands."""

import click

COMMANDS: list[click.Command] = []
