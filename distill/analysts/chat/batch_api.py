"""The Batch API. A batch is on disk before it is created, so that none is ever created twice."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from distill.analysts.chat.batches import Batch, BatchFolder, Upload
from distill.errors import DistillError, UsageError
from distill.models.remote.endpoint import Endpoint
from distill.models.remote.troubles import Trouble

if TYPE_CHECKING:
    from openai import OpenAI

T = TypeVar("T")

ENDED = ("completed", "expired", "cancelled", "failed")


@dataclass(frozen=True)
class Results:
    status: str
    content: bytes = b""
    files: tuple[str, ...] = ()
    """The provider's files, to delete once the answers are safe."""
    errors: tuple[str, ...] = ()
    """The codes for which a batch failed as a whole."""


class BatchApi:
    def __init__(self, endpoint: Endpoint, folder: BatchFolder) -> None:
        self._endpoint, self._folder = endpoint, folder

    def check(self) -> None:
        """Raises DistillError unless the server has the API and takes the key."""
        self._call(lambda client: client.batches.list(limit=1))

    def submit(self, batch: Batch, content: bytes) -> None:
        name = self._folder.requests(batch).name
        file = self._call(lambda client: client.files.create(file=(name, content), purpose="batch"))
        upload = batch.upload = Upload(self._endpoint.url, file.id, file.created_at or 0)
        self._folder.save(batch)
        in_doubt = False

        def create(client: "OpenAI") -> str:
            nonlocal in_doubt
            if in_doubt and (found := _find(client, upload)):
                return found
            in_doubt = True  # a request that fails may have got through
            return client.batches.create(
                input_file_id=upload.file_id,
                endpoint="/v1/chat/completions",
                completion_window="24h",
                metadata={"distill": batch.name},
            ).id

        upload.batch_id = self._call(create)
        self._folder.save(batch)

    def results(self, batch: Batch, upload: Upload) -> Results | None:
        """None while the batch is running."""
        if upload.url != self._endpoint.url:
            raise UsageError(
                f"The batch {batch.name} waits at {upload.url}, which `base_url` under [chat] no "
                f"longer names. Change it back, or delete {self._folder.path / batch.name}"
                ".tickets.json to give the batch up."
            )
        if upload.batch_id is None:
            upload.batch_id = self._call(partial(_find, upload=upload))
            if upload.batch_id is None:
                return Results("never created", files=(upload.file_id,))
            self._folder.save(batch)
        batch_id = upload.batch_id
        found = self._call(lambda client: client.batches.retrieve(batch_id), about=batch)
        if found.status not in ENDED:
            return None
        files = [each for each in (found.output_file_id, found.error_file_id) if each]
        content = b"\n".join(self._call(partial(_download, file=f), about=batch) for f in files)
        errors = {str(each.code) for each in (found.errors and found.errors.data) or ()}
        return Results(found.status, content, (upload.file_id, *files), tuple(sorted(errors)))

    def delete(self, results: Results) -> None:
        for file in results.files:
            with suppress(Trouble):  # some gateways cannot delete, which is no reason to stop
                self._endpoint.attempt(partial(_delete, file=file))

    def _call(self, call: Callable[["OpenAI"], T], about: Batch | None = None) -> T:
        try:
            return self._endpoint.retrying(lambda: self._endpoint.attempt(call))
        except Trouble as trouble:
            if trouble.status not in (404, 405, 501):
                raise self._endpoint.error(trouble, "the Batch API") from None
        if about:
            raise DistillError(
                f"The server at {self._endpoint.url} does not know the batch {about.name} or its "
                "results. Use the key that submitted it, or delete "
                f"{self._folder.path / about.name}.tickets.json to have its jobs asked for again."
            )
        raise UsageError(
            f"The server at {self._endpoint.url} has no Batch API. Set `mode` under [chat] to "
            '"live" or "files".'
        )


def _find(client: "OpenAI", upload: Upload) -> str | None:
    for each in client.batches.list(limit=100):  # the newest first
        if each.input_file_id == upload.file_id:
            return each.id
        if each.created_at < upload.uploaded_at:
            break
    return None


def _download(client: "OpenAI", file: str) -> bytes:
    return client.files.content(file).content


def _delete(client: "OpenAI", file: str) -> Any:
    return client.files.delete(file)
