-- Times stay in UTC. Beside each `created_at` stands the speaker's offset, in seconds east.
ALTER TABLE messages ADD COLUMN offset_s INTEGER DEFAULT 0;
ALTER TABLE conversations ADD COLUMN offset_s INTEGER DEFAULT 0;

-- Of the conversation with its times in UTC, where that is not `digest`: NULL without offsets.
ALTER TABLE conversations ADD COLUMN utc_digest UBIGINT;

-- What a file was read as, or blank for Unicode. For earlier files the default is all that is known.
ALTER TABLE log_files ADD COLUMN encoding VARCHAR DEFAULT 'Windows-1252';

-- The offsets are in the logs only. Files that are named again are read again, and the next
-- ingestion looks up the others by their origins.
UPDATE log_files SET stamp = '';
INSERT INTO state SELECT 'offsets_owed', 'true' WHERE EXISTS (FROM conversations);
