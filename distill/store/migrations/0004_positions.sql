-- What has been read of each database: every value of the column that says what is new.
CREATE TABLE positions (
    source VARCHAR NOT NULL,  -- a hash of its address and query
    position UBIGINT NOT NULL,  -- a hash of the value, which may be somebody's id
    row_count BIGINT NOT NULL  -- how many rows had it
);
