-- Every answer and vector that a model has made, by a hash of its inputs.
CREATE TABLE ledger (
    key VARCHAR NOT NULL,
    owner VARCHAR,
    job VARCHAR NOT NULL,
    value BLOB NOT NULL
);

-- A unit is one step's work on one user, or on everybody where `unit` is empty.
CREATE TABLE units (
    step VARCHAR NOT NULL,
    unit VARCHAR NOT NULL,
    fingerprint VARCHAR NOT NULL,  -- of its inputs
    complete BOOLEAN NOT NULL,  -- false where a job failed, so that the next run tries again
    digest VARCHAR NOT NULL,  -- of its results
    records VARCHAR NOT NULL  -- JSON: results that later steps read and nobody publishes
);

CREATE TABLE memories (
    step VARCHAR NOT NULL,
    unit VARCHAR NOT NULL,
    position INTEGER NOT NULL,
    id VARCHAR NOT NULL,
    kind VARCHAR NOT NULL,
    user_id VARCHAR,
    user_hash UINTEGER,
    digest UBIGINT NOT NULL,
    record VARCHAR NOT NULL
);

CREATE TABLE journal (
    id VARCHAR NOT NULL,
    user_id VARCHAR,
    decided_at TIMESTAMP NOT NULL,
    entry VARCHAR NOT NULL
);

-- Single facts about the workspace, as JSON.
CREATE TABLE state (name VARCHAR NOT NULL, value VARCHAR NOT NULL);
