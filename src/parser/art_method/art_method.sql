-- Perfetto leaves these columns of `slice` NULL for a method trace.
CREATE TABLE art_method_cpu_time ( -- streamed
    slice_id INTEGER NOT NULL,
    thread_ts INTEGER NOT NULL,
    thread_dur INTEGER NOT NULL,
    id INTEGER PRIMARY KEY
);
