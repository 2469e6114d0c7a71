ALTER TABLE evaluations DROP COLUMN tallies;
