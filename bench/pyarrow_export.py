"""What one would write without `tracemill export`, for export.sh to time.

usage: pyarrow_export.py FILE.db LAKE FOLDER

It writes the same tables as LAKE has, and takes their types from there, as SQLite declares none for
a view's computed columns.
"""

import sqlite3
import sys
from pathlib import Path

import pyarrow
import pyarrow.parquet

GROUP_ROWS = 131_072


def main(database: Path, lake: Path, folder: Path) -> None:
    folder.mkdir()
    connection = sqlite3.connect(database)
    for table in lake.iterdir():
        empty = table / "label=__EMPTY__/empty.parquet"
        if table.is_symlink() or not empty.exists():
            continue
        schema = pyarrow.parquet.read_schema(empty).remove(0)  # That is trace_id.
        cursor = connection.execute(f"SELECT * FROM {table.name}")
        path = folder / f"{table.name}.parquet"
        with pyarrow.parquet.ParquetWriter(path, schema, compression="zstd") as writer:
            while rows := cursor.fetchmany(GROUP_ROWS):
                columns = list(zip(*rows, strict=True))
                writer.write_batch(pyarrow.record_batch(columns, schema=schema))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
