import shutil

import duckdb
import pytest

from distill import DistillError
from distill.store.migrate import MIGRATIONS, backups, migrate
from distill.store.warehouse import Warehouse


@pytest.fixture
def path(tmp_path):
    with Warehouse.open(tmp_path / "warehouse.duckdb") as warehouse:
        warehouse.set_state("kept", [1, 2])
    return warehouse.path


def migrate_with(path, sql):
    later = shutil.copytree(MIGRATIONS, path.parent / "migrations")
    (later / "9999_later.sql").write_text(sql)
    with duckdb.connect(path) as db:
        migrate(db, path, later)


def test_a_migration_makes_a_backup_first_and_the_result_is_refused_by_older_code(path):
    assert backups(path) == []
    migrate_with(path, "ALTER TABLE state ADD COLUMN note VARCHAR")
    with pytest.raises(DistillError, match="newer version"), Warehouse.open(path):
        pass
    backups(path)[0].replace(path)
    with Warehouse.open(path) as restored:
        assert restored.state("kept") == [1, 2]


def test_a_failed_migration_changes_nothing(path):
    with pytest.raises(duckdb.Error):
        migrate_with(path, "DELETE FROM state; SELECT no_such_column FROM state")
    with Warehouse.open(path) as warehouse:
        assert warehouse.state("kept") == [1, 2]


def test_a_file_that_is_no_warehouse_is_named(tmp_path):
    (tmp_path / "warehouse.duckdb").write_text("not a database" * 1000)
    with pytest.raises(DistillError, match="backup"), Warehouse.open(tmp_path / "warehouse.duckdb"):
        pass
