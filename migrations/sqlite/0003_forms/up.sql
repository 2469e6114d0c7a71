-- The reply to each form that was sent lately, so that sending it again does nothing new.
CREATE TABLE form_replies (
    digest TEXT NOT NULL PRIMARY KEY,
    reply TEXT, -- encrypted, and null while the form is being handled
    expires_at BIGINT NOT NULL
);
CREATE INDEX form_replies_by_expiry ON form_replies (expires_at);

-- The number of a discarded version is never given again.
ALTER TABLE gold_sets ADD COLUMN last_number INTEGER NOT NULL DEFAULT 0;
UPDATE gold_sets SET last_number = (SELECT coalesce(max(number), 0) FROM gold_versions WHERE gold_set_id = gold_sets.id);

-- What a person said when asking to take part.
ALTER TABLE registrations ADD COLUMN affiliation TEXT NOT NULL DEFAULT '';
ALTER TABLE registrations ADD COLUMN answers TEXT NOT NULL DEFAULT '{}'; -- JSON

-- The site's address while it sends mail, for workers that write emails.
ALTER TABLE site ADD COLUMN mail_url TEXT;
