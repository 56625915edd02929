"""For .ci/parquet. usage: readers.py FOLDER

Exports FOLDER/archive, and compares what DuckDB and pyarrow read with what SQLite does.
"""

import sqlite3
import subprocess
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

import duckdb
import pandas
import pyarrow.parquet

Row = tuple[object, ...]

# One for each trace in turn. Readers must give each back as it is.
LABELS = ["007", "a b/c=d%2F+é", "NULL", "", "2026-01-02"]
TABLES = "*,thread_slice,process_slice,thread_or_process_slice"

# What real traces rarely hold. Column `deltas` needs all 64 bits for some.
EXTREMES = """
WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 140000)
SELECT i, iif(i % 200, 9223372036854775807 - i, -9223372036854775808) AS deltas,
  iif(i % 3, NULL, (i * 2654435761) % 100003 - 50000) AS sparse, i * 7919 % 300 << 40 AS few,
  iif(i % 2, 9e999, -i / 3.0) AS real, iif(i % 5, 'é' || i, '') AS text,
  printf('%.*c', 60 + i % 9, 'z') || char(0) || 'é' AS long, CAST(i AS BLOB) AS blob, NULL AS none
FROM n"""


def tracemill(*arguments: object) -> None:
    subprocess.run(["tracemill", *map(str, arguments)], check=True, capture_output=True)


def arrow_rows(path: Path) -> Iterable[Row]:
    table = pyarrow.parquet.read_table(path)
    table.validate(full=True)
    return zip(*(column.to_pylist() for column in table.columns), strict=True)


def tally_args(rows: Iterable[Row]) -> Counter[Row]:
    """Python's SQLite may spell a real with more digits than the program's does."""
    real_value, display_value = 7, 9
    return Counter(
        row if row[real_value] is None else row[:display_value] + row[display_value + 1 :]
        for row in rows
    )


def compare(name: str, wanted: Iterable[Row], path: Path) -> Iterator[str]:
    tally = tally_args if name == "args" else Counter
    rows = tally(wanted)
    files = f"{path}/**/*.parquet" if path.is_dir() else str(path)
    for reader, found in (
        ("DuckDB", tally(duckdb.sql(f"FROM '{files}'").fetchall())),
        ("pyarrow", tally(arrow_rows(path))),
    ):
        if found != rows:
            lacking, extra = list(rows - found)[:2], list(found - rows)[:2]
            yield f"{name}: {reader} lacks {lacking} and has {extra}"


def check_statistics(path: Path) -> Iterator[str]:
    """Readers skip row groups by these, so one that is too tight loses rows."""
    file = pyarrow.parquet.ParquetFile(path)
    for group in range(file.num_row_groups):
        for place, column in enumerate(file.read_row_group(group).columns):
            stated = file.metadata.row_group(group).column(place).statistics
            values = column.drop_null().unique().to_pylist()
            if stated.null_count != column.null_count or (
                stated.has_min_max and not stated.min <= min(values) <= max(values) <= stated.max
            ):
                yield f"{path}: the statistics of column {place} are wrong"


def check_lake(archive: Path, lake: Path) -> Iterator[str]:
    catalog = sqlite3.connect(archive / "catalog.db")
    for (trace_id,) in catalog.execute("SELECT id FROM trace").fetchall():
        label = LABELS[(trace_id - 1) % len(LABELS)]
        tracemill("tag", archive, "--where", f"id = {trace_id}", f"label={label}")
    tracemill("export", archive, "-o", lake, "--tables", TABLES, "--no-sync")
    traces = [
        (trace_id, label, sqlite3.connect(archive / path))
        for trace_id, label, path in catalog.execute(
            "SELECT id, label, path FROM trace WHERE path NOT NULL"
        )
    ]
    names = traces[0][2].execute("SELECT name FROM sqlite_schema WHERE name NOT GLOB '_*'")
    for (table,) in names.fetchall():
        wanted = (
            (trace_id, *row, label)
            for trace_id, label, database in traces
            for row in database.execute(f"SELECT * FROM {table}")
        )
        yield from compare(table, wanted, lake / table)
    for table, columns in (("trace", "id, *"), ("tag", "*"), ("metric", "*")):
        yield from compare(table, catalog.execute(f"SELECT {columns} FROM {table}"), lake / table)
    frame = pandas.read_parquet(lake / "stats", dtype_backend="pyarrow")  # As docs/export.md says.
    labels = {
        trace_id: None if pandas.isna(label) else label
        for trace_id, label in zip(frame["trace_id"], frame["label"], strict=True)
    }
    if labels != {trace_id: label for trace_id, label, _ in traces}:
        yield f"pandas reads the labels as {labels}"
    for file in lake.rglob("part-*.parquet"):
        yield from check_statistics(file)


def check_result(catalog: Path, result: Path) -> Iterator[str]:
    tracemill("query", catalog, EXTREMES, "--format", "parquet", "-o", result)
    yield from compare("a result", sqlite3.connect(":memory:").execute(EXTREMES), result)
    yield from check_statistics(result)


def main(folder: Path) -> int:
    faults = [
        *check_lake(folder / "archive", folder / "lake"),
        *check_result(folder / "archive/catalog.db", folder / "result.parquet"),
    ]
    readers = f"DuckDB {duckdb.__version__} and pyarrow {pyarrow.__version__}"
    print("\n".join(faults) or f"{readers}: the same rows as SQLite in every table")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
