from itertools import count

import pytest

from distill.config import Settings
from distill.ingest.run import ingest
from distill.store.conversations import all_conversations
from distill.store.warehouse import Warehouse
from distill.workspace import Workspace
from tests.support import write_log


class Store:
    """A workspace whose warehouse is in memory."""

    def __init__(self, folder, warehouse):
        self.folder, self.warehouse, self._numbers = folder, warehouse, count()
        folder.mkdir()

    def ingest(self, *paths, logs=None, database=(), **options):
        settings = Settings.model_validate({"logs": logs or {}, "database": database})
        sources = [str(each) for each in paths]
        done = ingest(Workspace(self.folder), self.warehouse, settings, sources, **options)
        assert done.read == done.stored + done.duplicates + done.rejected + done.left_out.total()
        return done

    def add(self, records, **options):
        """Ingest them as a new file of JSON Lines."""
        path = write_log(self.folder / f"{next(self._numbers):03}.jsonl", records)
        return self.ingest(path, **options)

    def add_bytes(self, content, **options):
        path = self.folder / f"{next(self._numbers):03}.log"
        path.write_bytes(content)
        return self.ingest(path, **options)

    def clear(self):
        for table in ("conversations", "messages", "pieces", "origins", "log_files"):
            self.warehouse.rows(f"DELETE FROM {table}")

    @property
    def conversations(self):
        return list(all_conversations(self.warehouse))

    @property
    def said(self):
        """The dialogue of each user, who must have one conversation."""
        stored = self.conversations
        assert len(stored) == len({each.user for each in stored})
        return {each.user: [m.content for m in each.dialogue] for each in stored}

    @property
    def dump(self):
        tables = [name for (name,) in self.warehouse.rows("SHOW TABLES")]
        return str([self.warehouse.rows(f"FROM {each}") for each in tables])


@pytest.fixture
def store(tmp_path):
    with Warehouse.in_memory() as warehouse:
        yield Store(tmp_path / "store", warehouse)
