"""The personal commands."""

import click

COMMANDS: list[click.Command] = []
