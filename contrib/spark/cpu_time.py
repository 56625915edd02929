"""Prints the CPU time of each process under each label, from a lake of `tracemill export`.

usage: spark-submit [--master URL] cpu_time.py LAKE

Every worker must see LAKE under the same name. The output is CSV.
"""

import csv
import sys

from pyspark.sql import SparkSession

# An id means something only within its trace, so every join needs trace_id.
QUERY = """
SELECT sched.label, process.name AS process, count(DISTINCT trace_id) AS traces, sum(dur) AS cpu_ns
FROM sched JOIN thread USING (trace_id, utid) JOIN process USING (trace_id, upid)
WHERE dur > 0 AND process.name IS NOT NULL
GROUP BY 1, 2 ORDER BY 1, 2
"""


def main(lake: str) -> None:
    spark = SparkSession.builder.appName("tracemill cpu_time").getOrCreate()
    for table in ("sched", "thread", "process"):
        spark.read.parquet(f"{lake}/{table}").createOrReplaceTempView(table)
    result = spark.sql(QUERY)
    csv.writer(sys.stdout, lineterminator="\n").writerows([result.columns, *result.collect()])
    spark.stop()


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
