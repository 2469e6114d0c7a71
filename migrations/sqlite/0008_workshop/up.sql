-- Those who take part or organize already go on getting their mail.
ALTER TABLE users ADD COLUMN is_verified BOOLEAN NOT NULL DEFAULT FALSE;
UPDATE users SET is_verified = TRUE
WHERE is_admin OR id IN (SELECT user_id FROM registrations UNION SELECT user_id FROM organizers);
ALTER TABLE users ADD COLUMN wants_reminders BOOLEAN NOT NULL DEFAULT TRUE;

-- Accounts at an OpenID provider.
CREATE TABLE identities (
    issuer TEXT NOT NULL,
    subject TEXT NOT NULL,
    user_id BIGINT NOT NULL REFERENCES users (id),
    PRIMARY KEY (issuer, subject),
    UNIQUE (user_id, issuer)
);

-- The account with which an identity joined a competition. It outlives the link and the account.
CREATE TABLE identity_places (
    competition_id BIGINT NOT NULL REFERENCES competitions (id),
    digest TEXT NOT NULL,
    user_id BIGINT NOT NULL REFERENCES users (id),
    PRIMARY KEY (competition_id, digest)
);

ALTER TABLE competitions ADD COLUMN images TEXT NOT NULL DEFAULT '[]'; -- JSON

ALTER TABLE announcements ADD COLUMN publish_at BIGINT NOT NULL DEFAULT 0;
UPDATE announcements SET publish_at = created_at;
ALTER TABLE announcements ADD COLUMN awaits_mailing BOOLEAN NOT NULL DEFAULT FALSE;

-- What teams ask the organizers.
CREATE TABLE enquiries (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    competition_id BIGINT NOT NULL REFERENCES competitions (id),
    team_id BIGINT REFERENCES teams (id) ON DELETE SET NULL,
    question TEXT NOT NULL,
    asked_at BIGINT NOT NULL,
    answer TEXT NOT NULL,
    answered_at BIGINT,
    public_question TEXT -- null unless the answer is published
);
CREATE INDEX enquiries_by_competition ON enquiries (competition_id);

-- A team's answers to the questions that ask for a file.
CREATE TABLE team_files (
    team_id BIGINT NOT NULL REFERENCES teams (id) ON DELETE CASCADE,
    question TEXT NOT NULL,
    file TEXT NOT NULL, -- JSON
    received_at BIGINT NOT NULL,
    PRIMARY KEY (team_id, question)
);

-- The reminders that have been sent.
CREATE TABLE reminders (
    subject TEXT NOT NULL, -- names what is due
    team_id BIGINT NOT NULL REFERENCES teams (id) ON DELETE CASCADE,
    due_at BIGINT NOT NULL, -- when this reminder was, which moves with the deadline
    PRIMARY KEY (subject, team_id, due_at)
);
