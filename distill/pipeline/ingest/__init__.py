"""The first step: logs into the warehouse."""

from distill.logs.admission import Window
from distill.pipeline.ingest.account import Ingested
from distill.pipeline.ingest.run import ingest

__all__ = ["Ingested", "Window", "ingest"]
