"""Read a table of messages from PostgreSQL, and then the next night's 1%, some of it late.

python -m benchmarks.database --rows 1000000
"""

import argparse
import json
import os
import tempfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from benchmarks.ingest import measure, with_secrets
from scripts.postgres import PASSWORD, postgres

TABLE = """CREATE TABLE messages (id bigint PRIMARY KEY, conversation_id text, user_id text,
    created_at timestamptz, role text, content text)"""
LATE_ROWS = 100
"""Of the second night's rows, these have ids among the first night's."""


def rows(count: int) -> Iterator[tuple[object, ...]]:
    listed = (
        (each["id"], each["user_id"], each["created_at"], message["role"], message["content"])
        for each in with_secrets(2 * count)
        for message in each["messages"]
    )
    return ((number, *row) for number, row in enumerate(islice(listed, count)))


def main(size: int) -> None:
    os.environ["BENCHMARK_PASSWORD"] = PASSWORD
    late = range(size // 2, size // 2 + 7 * LATE_ROWS, 7)
    with postgres() as server, server.connect() as db, tempfile.TemporaryDirectory() as scratch:
        db.execute(TABLE)
        db.execute("CREATE TABLE tomorrow (LIKE messages)")
        with db.cursor().copy("COPY messages FROM STDIN") as copy:
            for row in rows(size + size // 100):
                copy.write_row(row)
        db.execute(
            "WITH moved AS (DELETE FROM messages WHERE id >= %s OR id = ANY(%s) RETURNING *) "
            "INSERT INTO tomorrow SELECT * FROM moved",
            (size + LATE_ROWS, list(late)),
        )
        db.execute("VACUUM ANALYZE")
        Path(scratch, "distill.toml").write_text(
            f'[[database]]\nurl = "{server.url()}"\npassword_env = "BENCHMARK_PASSWORD"\n'
            'table = "messages"\nnew = "id"\n'
        )
        print(f"{'rows read':>10}  {'night':<22}{'seconds':>9}{'CPU s':>9}{'peak MB':>9}")
        for night in ("first", "next", "with nothing new"):
            figures, output = measure("-m", "distill", "ingest", "--json", "-w", scratch)
            print(f"{json.loads(output)['read']:>10,}  {night:<22}{figures}", flush=True)
            db.execute("INSERT INTO messages SELECT * FROM tomorrow; TRUNCATE tomorrow")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    main(parser.parse_args().rows)
