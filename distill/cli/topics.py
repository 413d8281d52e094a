"""The topics commands."""

import click

COMMANDS: list[click.Command] = []
