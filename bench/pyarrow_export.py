"""What one would write without `tracemill export`, for export.sh to time.

usage: pyarrow_export.py FILE.db FOLDER TABLE...
"""

import sqlite3
import sys
from pathlib import Path

import pyarrow
import pyarrow.parquet

GROUP_ROWS = 131_072


def export(database: sqlite3.Connection, table: str, path: Path) -> None:
    """SQLite declares no type for a view's computed columns, so they go by their first value."""
    types = {"integer": pyarrow.int64(), "real": pyarrow.float64()}
    fields = []
    for _, name, declared, *_ in database.execute(f"PRAGMA table_info({table})").fetchall():
        first = f'SELECT typeof("{name}") FROM {table} WHERE "{name}" NOT NULL LIMIT 1'
        (kind,) = (declared.lower(),) if declared else database.execute(first).fetchone() or ("",)
        fields.append((name, types.get(kind, pyarrow.string())))
    schema = pyarrow.schema(fields)
    cursor = database.execute(f"SELECT * FROM {table}")
    with pyarrow.parquet.ParquetWriter(path, schema, compression="zstd") as writer:
        while rows := cursor.fetchmany(GROUP_ROWS):
            writer.write_batch(pyarrow.record_batch(list(zip(*rows, strict=True)), schema=schema))


def main(database: str, folder: str, *tables: str) -> None:
    Path(folder).mkdir()
    connection = sqlite3.connect(database)
    for table in tables:
        export(connection, table, Path(folder) / f"{table}.parquet")


if __name__ == "__main__":
    main(*sys.argv[1:])
