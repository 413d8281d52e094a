-- Times are UTC. There are no indexes: rows are written and read in bulk, by user.
CREATE TABLE conversations (
    user_id VARCHAR NOT NULL,
    id VARCHAR NOT NULL,
    digest UBIGINT NOT NULL,  -- of the whole conversation
    created_at TIMESTAMP,
    started_at TIMESTAMP,
    ended_at TIMESTAMP,
    size INTEGER NOT NULL,  -- messages
    metadata VARCHAR NOT NULL,
    outcome VARCHAR,
    is_outdated BOOLEAN NOT NULL DEFAULT false  -- read under earlier settings
);

CREATE TABLE messages (
    user_id VARCHAR NOT NULL,
    conversation_id VARCHAR NOT NULL,
    position INTEGER NOT NULL,
    id VARCHAR NOT NULL,
    role VARCHAR NOT NULL,
    name VARCHAR,
    content VARCHAR NOT NULL,
    created_at TIMESTAMP,
    extra VARCHAR  -- JSON: tool_calls, tool_call_id and metadata, where there are any
);

-- The files that each conversation was found in.
CREATE TABLE origins (
    user_id VARCHAR NOT NULL,
    conversation_id VARCHAR NOT NULL,
    file VARCHAR NOT NULL
);

-- The masked calls, rows or spans that a conversation was stitched from.
CREATE TABLE pieces (
    user_id VARCHAR NOT NULL,
    conversation_id VARCHAR NOT NULL,
    size INTEGER NOT NULL,
    reason VARCHAR NOT NULL,  -- blank, except in the temporary table of pieces held aside
    links BIGINT[] NOT NULL,
    messages VARCHAR NOT NULL,
    body VARCHAR NOT NULL
);

CREATE TABLE log_files (
    key VARCHAR NOT NULL,  -- a hash of its address
    stamp VARCHAR NOT NULL,
    is_waiting BOOLEAN NOT NULL,
    rejects VARCHAR NOT NULL
);
