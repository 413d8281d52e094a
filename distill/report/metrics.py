"""The route /metrics of `distill serve`, for Prometheus. No label holds a user or a query."""

import time
from collections.abc import Awaitable, Callable, Iterator
from datetime import datetime

from fastapi import APIRouter, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Histogram, generate_latest
from prometheus_client.core import Metric
from prometheus_client.registry import Collector

from distill.pipeline.metrics import RunMetrics, gauge, gauges
from distill.serve.storage.follower import Follower
from distill.workspace import Workspace


class ServerMetrics(Collector):
    """Mount `router`, and add `measure` as HTTP middleware."""

    def __init__(self, follower: Follower, workspace: Workspace | None) -> None:
        self._follower, self._registry = follower, CollectorRegistry()
        self._registry.register(self)
        if workspace:
            self._registry.register(RunMetrics(workspace))
        self._requests = Histogram(
            "distill_request_duration_seconds",
            "How long requests took.",
            ["route", "status"],
            registry=self._registry,
        )
        self.router = APIRouter(include_in_schema=False)
        self.router.get("/metrics")(self._respond)

    def collect(self) -> Iterator[Metric]:
        manifest = self._follower.answer(lambda release: release.manifest)
        created = datetime.fromisoformat(manifest.created_at).timestamp()
        yield gauges("snapshot_info", "The snapshot served.", "version", {manifest.version: 1})
        yield gauge("snapshot_created_timestamp_seconds", "When it was built.", created)
        yield gauges("snapshot_memories", "Its memories.", "kind", manifest.counts)

    async def measure(
        self, request: Request, answer: Callable[[Request], Awaitable[Response]]
    ) -> Response:
        started, status = time.perf_counter(), 500
        try:
            response = await answer(request)
            status = response.status_code
            return response
        finally:
            route = getattr(request.scope.get("route"), "path", "other")  # never the raw path
            self._requests.labels(route, status).observe(time.perf_counter() - started)

    def _respond(self) -> Response:
        return Response(generate_latest(self._registry), media_type=CONTENT_TYPE_LATEST)
