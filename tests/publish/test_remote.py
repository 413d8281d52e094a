import fsspec
import pytest
from fsspec.implementations.local import LocalFileSystem

from distill import DistillError, Snapshot, SnapshotError
from distill.publish.shelf import Shelf
from distill.serve.storage import remote
from tests.support import chat, command, distil, distill_command, only_steps

ANA = chat("a1", "ana", "I grow quokkaberry bushes.")
BO = chat("b1", "bo", "I repair harpsichords for a living.")


def publishing_to(url):
    return f'{only_steps("passages")}[publish]\nurl = "{url}"'


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(remote, "cache_folder", lambda: tmp_path / "cache")


def test_only_changed_parts_are_sent_and_fetched_and_the_pointer_goes_last(
    tmp_path, s3, monkeypatch
):
    url, calls = f"{s3.url}/memory", []
    distil(tmp_path / "w", [ANA], publishing_to(url))
    reader = Snapshot.open(url)
    assert "quokkaberry" in reader.search("fruit", user="ana", k=1)[0].text

    real = type(s3.store)._call_s3

    async def noting(self, method, *arguments, **options):
        calls.append((method, options.get("Key", "")))
        return await real(self, method, *arguments, **options)

    monkeypatch.setattr(type(s3.store), "_call_s3", noting)
    report, _ = distil(tmp_path / "w", [BO])
    reader.refresh()

    manifest = Shelf(tmp_path / "w" / "indexes").manifest()
    part = manifest.parts[manifest.slot_of("bo")]
    files = sorted(f"memory/parts/{part.name}/{name}" for name in part.files)
    sent = [key for method, key in calls if method == "put_object"]
    fetched = [key for method, key in calls if method == "get_object" and "/parts/" in key]
    assert sent == [*files, f"memory/snapshots/{report.snapshot}.json", "memory/CURRENT"]
    assert sorted(fetched) == files
    assert reader.version == report.snapshot and reader.memories("bo")


def test_an_erasure_reaches_the_url_and_the_readers_cache(tmp_path, s3):
    def cached():
        return b"".join(f.read_bytes() for f in (tmp_path / "cache").rglob("*") if f.is_file())

    distil(tmp_path / "w", [ANA, BO], publishing_to(s3.url))
    reader = Snapshot.open(s3.url)
    assert b"quokkaberry" in cached()
    assert distill_command(tmp_path / "w", "forget", "--user", "ana").returncode == 0
    reader.refresh()
    s3.store.invalidate_cache()
    stored = b"".join(s3.store.cat_file(path) for path in s3.store.find(s3.url))
    assert b"harpsichords" in stored and b"quokkaberry" not in stored + cached()
    assert reader.memories("ana") == []


def test_a_url_that_cannot_be_written_leaves_the_live_snapshot(tmp_path):
    first, _ = distil(tmp_path, [ANA], only_steps("passages"))
    (tmp_path / "a-file").touch()
    with pytest.raises(DistillError, match="could not be reached"):
        distil(tmp_path, [BO], publishing_to((tmp_path / "a-file" / "memory").as_uri()))
    assert Shelf(tmp_path / "indexes").live == first.snapshot


def test_a_missing_or_altered_snapshot_at_a_url_is_refused(tmp_path):
    folder = tmp_path / "share"
    with pytest.raises(SnapshotError, match="No whole snapshot"):
        Snapshot.open(folder.as_uri())
    distil(tmp_path / "w", [ANA], publishing_to(folder.as_uri()))
    next(folder.rglob("memories.jsonl")).write_text("{}")
    with pytest.raises(SnapshotError, match="checksum"):
        Snapshot.open(folder.as_uri())


def test_a_password_in_a_url_is_never_shown():
    assert remote.without_password("sftp://me:secret@host/a?token=secret") == "sftp://host/a"


def test_a_delete_that_fails_quietly_leaves_the_erasure_unfinished(tmp_path, s3, monkeypatch):
    async def deletes_nothing(self, paths, **options):
        return []

    distil(tmp_path, [ANA, BO], publishing_to(s3.url))
    with monkeypatch.context() as patch:
        patch.setattr(type(s3.store), "_bulk_delete", deletes_nothing)
        failed = command(tmp_path, "forget", "--user", "ana")
    assert failed.returncode == 1 and "still has" in failed.stderr
    assert command(tmp_path, "status").returncode == 1
    assert command(tmp_path, "run").returncode == command(tmp_path, "status").returncode == 0
    s3.store.invalidate_cache()
    assert not any(b"quokkaberry" in s3.store.cat_file(f) for f in s3.store.find(s3.url))


def test_a_file_system_that_takes_no_options_works(tmp_path):
    class LikeSftp(LocalFileSystem):
        def __init__(self):
            super().__init__()

        @classmethod
        def _strip_protocol(cls, path):
            return super()._strip_protocol(path.removeprefix("strict://"))

    fsspec.register_implementation("strict", LikeSftp, clobber=True)
    distil(tmp_path / "w", [ANA], publishing_to(url := f"strict://{tmp_path}/share"))
    assert Snapshot.open(url).memories("ana")
