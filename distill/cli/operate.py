"""The operate commands."""

import click

COMMANDS: list[click.Command] = []
