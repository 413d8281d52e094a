"""A time limit on a whole request.

The HTTP client's own limit is on each read, which a server that sends a byte now and then to keep
the connection alive never reaches.
"""

import time
from collections.abc import Iterator
from typing import cast

import httpx2
from openai import DefaultHttpxClient


def client_with_deadline() -> httpx2.Client:
    """It gives up on a reply that is still arriving when the request's `timeout` has passed."""
    return DefaultHttpxClient(event_hooks={"request": [_start_clock], "response": [_watch_clock]})


def _start_clock(request: httpx2.Request) -> None:
    request.extensions["deadline"] = time.monotonic() + request.extensions["timeout"]["read"]


def _watch_clock(response: httpx2.Response) -> None:
    response.stream = _TimedStream(cast(httpx2.SyncByteStream, response.stream), response.request)


class _TimedStream(httpx2.SyncByteStream):
    def __init__(self, stream: httpx2.SyncByteStream, request: httpx2.Request) -> None:
        self._stream, self._request = stream, request

    def __iter__(self) -> Iterator[bytes]:
        for chunk in self._stream:
            if time.monotonic() > self._request.extensions["deadline"]:
                raise httpx2.ReadTimeout("The reply took too long.", request=self._request)
            yield chunk

    def close(self) -> None:
        self._stream.close()
