-- When the run's file is no longer kept, if ever. The receipt stays.
ALTER TABLE submissions ADD COLUMN file_expires_at BIGINT;
CREATE INDEX submissions_by_user ON submissions (user_id);

-- The program fills this from `tallies` before the next migration.
ALTER TABLE evaluations ADD COLUMN packed_tallies BYTEA;
