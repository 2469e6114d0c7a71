-- JSON: the log and the report of an organizers' own program.
ALTER TABLE evaluations ADD COLUMN program_output TEXT;

-- JSON: the scores that organizers gave the run, by measure.
ALTER TABLE submissions ADD COLUMN given_scores TEXT;
