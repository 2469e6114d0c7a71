-- A phase that sets no quota now has a daily one. Those that were stored keep what they had.
UPDATE phases SET settings = jsonb_set(settings::jsonb, '{runs_per_day}', '"unlimited"')::text
WHERE settings::jsonb ->> 'runs' IS NULL AND settings::jsonb ->> 'runs_per_day' IS NULL
  AND settings::jsonb ->> 'disclosure' IN ('total', 'labels');

-- JSON: the consent questions that were answered with no, and are no longer asked.
ALTER TABLE teams ADD COLUMN declined TEXT NOT NULL DEFAULT '[]';
ALTER TABLE submissions ADD COLUMN declined TEXT NOT NULL DEFAULT '[]';

-- JSON: the runs that the bundle was released without.
ALTER TABLE editions ADD COLUMN unshared_runs TEXT NOT NULL DEFAULT '[]';
