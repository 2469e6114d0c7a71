-- A phase that sets no quota now has a daily one. Those that were stored keep what they had.
UPDATE phases SET settings = json_set(settings, '$.runs_per_day', 'unlimited')
WHERE settings ->> 'runs' IS NULL AND settings ->> 'runs_per_day' IS NULL
  AND settings ->> 'disclosure' IN ('total', 'labels');

-- JSON: the consent questions that were answered with no, and are no longer asked.
ALTER TABLE teams ADD COLUMN declined TEXT NOT NULL DEFAULT '[]';
ALTER TABLE submissions ADD COLUMN declined TEXT NOT NULL DEFAULT '[]';

-- JSON: the runs that the bundle was released without.
ALTER TABLE editions ADD COLUMN unshared_runs TEXT NOT NULL DEFAULT '[]';
