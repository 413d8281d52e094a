"""python -m benchmarks.topics COMMAND --help"""

import sys

import click

from benchmarks.topics import clustering, growth, summaries

commands = [
    clustering.quality,
    clustering.small,
    clustering.speed,
    growth.nights,
    growth.scale,
    summaries.rouge,
]
sys.stdout.reconfigure(line_buffering=True)
click.Group(commands=commands)()
