-- Tables of packets that are not imported. They exist so that every query can be prepared.

CREATE TABLE instruments_sample (
    id INTEGER PRIMARY KEY,
    ts INTEGER,
    utid INTEGER,
    callsite_id INTEGER,
    cpu INTEGER
);
