-- The long texts, which DuckDB would leave plain or pack lightly. A column's compression cannot be
-- altered, so the tables are made anew.
CREATE TABLE packed_messages (
    user_id VARCHAR NOT NULL,
    conversation_id VARCHAR NOT NULL,
    position INTEGER NOT NULL,
    id VARCHAR NOT NULL,
    role VARCHAR NOT NULL,
    name VARCHAR,
    content VARCHAR NOT NULL USING COMPRESSION zstd,
    created_at TIMESTAMP,
    extra VARCHAR,  -- JSON: tool_calls, tool_call_id and metadata, where there are any
    offset_s INTEGER DEFAULT 0
);
INSERT INTO packed_messages FROM messages;
DROP TABLE messages;
ALTER TABLE packed_messages RENAME TO messages;

CREATE TABLE packed_memories (
    step VARCHAR NOT NULL,
    unit VARCHAR NOT NULL,
    position INTEGER NOT NULL,
    id VARCHAR NOT NULL,
    kind VARCHAR NOT NULL,
    user_id VARCHAR,
    digest UBIGINT NOT NULL,
    record VARCHAR NOT NULL USING COMPRESSION zstd
);
INSERT INTO packed_memories SELECT * EXCLUDE (user_hash) FROM memories;
DROP TABLE memories;
ALTER TABLE packed_memories RENAME TO memories;
