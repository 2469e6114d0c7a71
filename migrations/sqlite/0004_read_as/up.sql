-- The run's format, and the column behind each role. Null for earlier runs, and where no item was found.
ALTER TABLE submissions ADD COLUMN read_as TEXT;
