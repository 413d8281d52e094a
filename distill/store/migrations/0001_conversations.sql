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
    outcome VARCHAR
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
