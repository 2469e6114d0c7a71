-- Times are milliseconds since 1970 in UTC.

-- One row.
CREATE TABLE site (
    identity TEXT NOT NULL PRIMARY KEY,
    revision BIGINT NOT NULL
);
INSERT INTO site VALUES (lower(hex(randomblob(16))), 0);

CREATE TABLE users (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    email TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL,
    password_hash TEXT NOT NULL,
    is_admin BOOLEAN NOT NULL,
    may_create BOOLEAN NOT NULL,
    created_at BIGINT NOT NULL,
    deleted_at BIGINT
);

CREATE TABLE tokens (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,
    digest TEXT NOT NULL UNIQUE,
    user_id BIGINT REFERENCES users (id),
    name TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    expires_at BIGINT
);
CREATE INDEX tokens_by_user ON tokens (user_id);

CREATE TABLE attempts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    bucket TEXT NOT NULL,
    expires_at BIGINT NOT NULL
);
CREATE INDEX attempts_by_bucket ON attempts (bucket, expires_at);
CREATE INDEX attempts_by_expiry ON attempts (expires_at);

CREATE TABLE competitions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    slug TEXT NOT NULL UNIQUE,
    settings TEXT NOT NULL, -- JSON
    created_at BIGINT NOT NULL
);

CREATE TABLE organizers (
    competition_id BIGINT NOT NULL REFERENCES competitions (id),
    user_id BIGINT NOT NULL REFERENCES users (id),
    PRIMARY KEY (competition_id, user_id)
);

CREATE TABLE tracks (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    competition_id BIGINT NOT NULL REFERENCES competitions (id),
    settings TEXT NOT NULL -- JSON
);
CREATE INDEX tracks_by_competition ON tracks (competition_id);

CREATE TABLE phases (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    track_id BIGINT NOT NULL REFERENCES tracks (id) ON DELETE CASCADE,
    settings TEXT NOT NULL, -- JSON
    attachments TEXT NOT NULL, -- JSON
    revision BIGINT NOT NULL DEFAULT 0 -- counts the changes to its boards
);
CREATE INDEX phases_by_track ON phases (track_id);

CREATE TABLE gold_sets (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    competition_id BIGINT NOT NULL REFERENCES competitions (id),
    slug TEXT NOT NULL,
    split_seed TEXT NOT NULL,
    UNIQUE (competition_id, slug)
);

CREATE TABLE gold_versions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    gold_set_id BIGINT NOT NULL REFERENCES gold_sets (id),
    number INTEGER NOT NULL,
    state TEXT NOT NULL,
    material TEXT NOT NULL, -- JSON
    reason TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    activated_at BIGINT,
    UNIQUE (gold_set_id, number)
);
CREATE UNIQUE INDEX one_active_version ON gold_versions (gold_set_id) WHERE state = 'active';

CREATE TABLE teams (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    competition_id BIGINT NOT NULL REFERENCES competitions (id),
    number INTEGER NOT NULL,
    name TEXT NOT NULL,
    name_key TEXT NOT NULL,
    affiliation TEXT NOT NULL,
    answers TEXT NOT NULL, -- JSON
    standing TEXT NOT NULL,
    standing_reason TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    UNIQUE (competition_id, name_key),
    UNIQUE (competition_id, number)
);

CREATE TABLE registrations (
    competition_id BIGINT NOT NULL REFERENCES competitions (id),
    user_id BIGINT NOT NULL REFERENCES users (id),
    status TEXT NOT NULL,
    team_id BIGINT REFERENCES teams (id),
    accepted_terms TEXT NOT NULL,
    terms_accepted_at BIGINT,
    created_at BIGINT NOT NULL,
    PRIMARY KEY (competition_id, user_id)
);
CREATE INDEX registrations_by_user ON registrations (user_id);
CREATE INDEX registrations_by_team ON registrations (team_id);

CREATE TABLE invitations (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    competition_id BIGINT NOT NULL REFERENCES competitions (id),
    invited_as TEXT NOT NULL,
    team_id BIGINT REFERENCES teams (id) ON DELETE CASCADE,
    email TEXT NOT NULL,
    digest TEXT NOT NULL UNIQUE,
    invited_by BIGINT NOT NULL REFERENCES users (id),
    expires_at BIGINT NOT NULL
);

CREATE TABLE announcements (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    competition_id BIGINT NOT NULL REFERENCES competitions (id),
    title TEXT NOT NULL,
    body TEXT NOT NULL,
    created_at BIGINT NOT NULL
);

CREATE TABLE grants (
    phase_id BIGINT NOT NULL REFERENCES phases (id) ON DELETE CASCADE,
    team_id BIGINT NOT NULL REFERENCES teams (id) ON DELETE CASCADE,
    closes BIGINT,
    extra_runs INTEGER NOT NULL,
    PRIMARY KEY (phase_id, team_id)
);

CREATE TABLE batches (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    team_id BIGINT NOT NULL REFERENCES teams (id) ON DELETE CASCADE,
    phase_id BIGINT NOT NULL REFERENCES phases (id) ON DELETE CASCADE,
    contents TEXT NOT NULL, -- JSON
    received_at BIGINT NOT NULL,
    expires_at BIGINT NOT NULL
);

CREATE TABLE submissions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    phase_id BIGINT NOT NULL REFERENCES phases (id),
    team_id BIGINT NOT NULL REFERENCES teams (id),
    user_id BIGINT REFERENCES users (id),
    name TEXT NOT NULL,
    file_name TEXT NOT NULL,
    sha256 TEXT NOT NULL,
    size BIGINT NOT NULL,
    parts BOOLEAN NOT NULL,
    received_at BIGINT NOT NULL,
    valid BOOLEAN NOT NULL,
    charge TEXT NOT NULL,
    withdrawn_at BIGINT,
    is_primary BOOLEAN NOT NULL,
    standing TEXT NOT NULL,
    standing_reason TEXT NOT NULL,
    request_key TEXT,
    answers TEXT NOT NULL, -- JSON
    problems TEXT NOT NULL, -- JSON
    revision BIGINT NOT NULL DEFAULT 0, -- its phase's, when it last changed
    fingerprint TEXT, -- JSON
    UNIQUE (team_id, request_key)
);
CREATE INDEX submissions_by_phase ON submissions (phase_id, team_id);
CREATE INDEX submissions_by_revision ON submissions (phase_id, revision);

CREATE TABLE evaluations (
    submission_id BIGINT NOT NULL REFERENCES submissions (id),
    version_id BIGINT NOT NULL REFERENCES gold_versions (id) ON DELETE CASCADE,
    state TEXT NOT NULL,
    error TEXT NOT NULL,
    scores TEXT, -- JSON
    tallies TEXT, -- JSON
    verdicts TEXT, -- JSON, for judged tasks: what a team can be shown
    recording TEXT, -- JSON, for judged tasks: every answer that the scores rest on
    PRIMARY KEY (submission_id, version_id)
);
CREATE INDEX evaluations_by_version ON evaluations (version_id, state);

CREATE TABLE editions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    phase_id BIGINT NOT NULL REFERENCES phases (id) ON DELETE CASCADE,
    number INTEGER NOT NULL,
    version_id BIGINT NOT NULL REFERENCES gold_versions (id),
    reason TEXT NOT NULL,
    seal TEXT NOT NULL,
    decimals INTEGER NOT NULL,
    created_at BIGINT NOT NULL,
    published_at BIGINT,
    bundle_released BOOLEAN NOT NULL,
    manifest TEXT NOT NULL, -- JSON
    results TEXT NOT NULL, -- JSON
    UNIQUE (phase_id, number)
);

CREATE TABLE judge_answers (
    question TEXT NOT NULL PRIMARY KEY, -- a hash of the model, the prompt and the texts
    answer TEXT NOT NULL -- JSON
);

CREATE TABLE board_analyses (
    phase_id BIGINT NOT NULL REFERENCES phases (id) ON DELETE CASCADE,
    subject TEXT NOT NULL, -- a hash of what was analysed
    analysis TEXT NOT NULL, -- JSON
    PRIMARY KEY (phase_id, subject)
);

CREATE TABLE jobs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    queue TEXT NOT NULL,
    priority INTEGER NOT NULL,
    competition_id BIGINT REFERENCES competitions (id),
    team_id BIGINT,
    turn BIGINT NOT NULL,
    work TEXT NOT NULL, -- JSON
    state TEXT NOT NULL,
    attempts INTEGER NOT NULL,
    excused INTEGER NOT NULL,
    progress TEXT NOT NULL DEFAULT '',
    due_at BIGINT NOT NULL,
    error TEXT NOT NULL,
    created_at BIGINT NOT NULL
);
CREATE INDEX jobs_in_order ON jobs (queue, priority, turn, id);
CREATE INDEX jobs_by_team ON jobs (team_id);

CREATE TABLE audit_entries (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    competition_id BIGINT REFERENCES competitions (id),
    user_id BIGINT REFERENCES users (id),
    action TEXT NOT NULL,
    detail TEXT NOT NULL,
    at BIGINT NOT NULL
);
CREATE INDEX audit_entries_by_competition ON audit_entries (competition_id, id);

CREATE TRIGGER audit_entries_never_change BEFORE UPDATE ON audit_entries
BEGIN SELECT RAISE(ABORT, 'the audit log is append-only'); END;
CREATE TRIGGER audit_entries_never_go BEFORE DELETE ON audit_entries
BEGIN SELECT RAISE(ABORT, 'the audit log is append-only'); END;

-- Servers keep competitions in memory for as long as site.revision stays the same.
CREATE TRIGGER competitions_added AFTER INSERT ON competitions
BEGIN UPDATE site SET revision = random(); END;
CREATE TRIGGER competitions_changed AFTER UPDATE ON competitions
BEGIN UPDATE site SET revision = random(); END;
CREATE TRIGGER competitions_removed AFTER DELETE ON competitions
BEGIN UPDATE site SET revision = random(); END;
CREATE TRIGGER tracks_added AFTER INSERT ON tracks
BEGIN UPDATE site SET revision = random(); END;
CREATE TRIGGER tracks_changed AFTER UPDATE ON tracks
BEGIN UPDATE site SET revision = random(); END;
CREATE TRIGGER tracks_removed AFTER DELETE ON tracks
BEGIN UPDATE site SET revision = random(); END;
CREATE TRIGGER phases_added AFTER INSERT ON phases
BEGIN UPDATE site SET revision = random(); END;
CREATE TRIGGER phases_changed AFTER UPDATE OF settings, attachments ON phases
BEGIN UPDATE site SET revision = random(); END;
CREATE TRIGGER phases_removed AFTER DELETE ON phases
BEGIN UPDATE site SET revision = random(); END;
CREATE TRIGGER gold_sets_added AFTER INSERT ON gold_sets
BEGIN UPDATE site SET revision = random(); END;
CREATE TRIGGER gold_sets_changed AFTER UPDATE ON gold_sets
BEGIN UPDATE site SET revision = random(); END;
CREATE TRIGGER gold_sets_removed AFTER DELETE ON gold_sets
BEGIN UPDATE site SET revision = random(); END;
CREATE TRIGGER gold_versions_added AFTER INSERT ON gold_versions
BEGIN UPDATE site SET revision = random(); END;
CREATE TRIGGER gold_versions_changed AFTER UPDATE ON gold_versions
BEGIN UPDATE site SET revision = random(); END;
CREATE TRIGGER gold_versions_removed AFTER DELETE ON gold_versions
BEGIN UPDATE site SET revision = random(); END;
CREATE TRIGGER editions_added AFTER INSERT ON editions
BEGIN UPDATE site SET revision = random(); END;
CREATE TRIGGER editions_changed AFTER UPDATE ON editions
BEGIN UPDATE site SET revision = random(); END;
CREATE TRIGGER editions_removed AFTER DELETE ON editions
BEGIN UPDATE site SET revision = random(); END;
