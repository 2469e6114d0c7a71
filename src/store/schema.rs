//! The tables, as both databases have them.

diesel::table! {
    site (identity) {
        identity -> Text,
        revision -> BigInt,
        mail_url -> Nullable<Text>,
    }
}

diesel::table! {
    users (id) {
        id -> BigInt,
        email -> Text,
        name -> Text,
        password_hash -> Text,
        is_admin -> Bool,
        may_create -> Bool,
        created_at -> BigInt,
        deleted_at -> Nullable<BigInt>,
        is_verified -> Bool,
        wants_reminders -> Bool,
    }
}

diesel::table! {
    identities (issuer, subject) {
        issuer -> Text,
        subject -> Text,
        user_id -> BigInt,
    }
}

diesel::table! {
    identity_places (competition_id, digest) {
        competition_id -> BigInt,
        digest -> Text,
        user_id -> BigInt,
    }
}

diesel::table! {
    tokens (id) {
        id -> BigInt,
        kind -> Text,
        digest -> Text,
        user_id -> Nullable<BigInt>,
        name -> Text,
        created_at -> BigInt,
        expires_at -> Nullable<BigInt>,
    }
}

diesel::table! {
    attempts (id) {
        id -> BigInt,
        bucket -> Text,
        expires_at -> BigInt,
    }
}

diesel::table! {
    form_replies (digest) {
        digest -> Text,
        reply -> Nullable<Text>,
        expires_at -> BigInt,
    }
}

diesel::table! {
    competitions (id) {
        id -> BigInt,
        slug -> Text,
        settings -> Text,
        created_at -> BigInt,
        images -> Text,
    }
}

diesel::table! {
    organizers (competition_id, user_id) {
        competition_id -> BigInt,
        user_id -> BigInt,
    }
}

diesel::table! {
    tracks (id) {
        id -> BigInt,
        competition_id -> BigInt,
        settings -> Text,
    }
}

diesel::table! {
    phases (id) {
        id -> BigInt,
        track_id -> BigInt,
        settings -> Text,
        attachments -> Text,
        revision -> BigInt,
    }
}

diesel::table! {
    gold_sets (id) {
        id -> BigInt,
        competition_id -> BigInt,
        slug -> Text,
        split_seed -> Text,
        last_number -> Integer,
    }
}

diesel::table! {
    gold_versions (id) {
        id -> BigInt,
        gold_set_id -> BigInt,
        number -> Integer,
        state -> Text,
        material -> Text,
        reason -> Text,
        created_at -> BigInt,
        activated_at -> Nullable<BigInt>,
    }
}

diesel::table! {
    teams (id) {
        id -> BigInt,
        competition_id -> BigInt,
        number -> Integer,
        name -> Text,
        name_key -> Text,
        affiliation -> Text,
        answers -> Text,
        standing -> Text,
        standing_reason -> Text,
        created_at -> BigInt,
        declined -> Text,
    }
}

diesel::table! {
    registrations (competition_id, user_id) {
        competition_id -> BigInt,
        user_id -> BigInt,
        status -> Text,
        team_id -> Nullable<BigInt>,
        accepted_terms -> Text,
        terms_accepted_at -> Nullable<BigInt>,
        created_at -> BigInt,
        affiliation -> Text,
        answers -> Text,
    }
}

diesel::table! {
    invitations (id) {
        id -> BigInt,
        competition_id -> BigInt,
        invited_as -> Text,
        team_id -> Nullable<BigInt>,
        email -> Text,
        digest -> Text,
        invited_by -> BigInt,
        expires_at -> BigInt,
    }
}

diesel::table! {
    announcements (id) {
        id -> BigInt,
        competition_id -> BigInt,
        title -> Text,
        body -> Text,
        created_at -> BigInt,
        publish_at -> BigInt,
        awaits_mailing -> Bool,
    }
}

diesel::table! {
    enquiries (id) {
        id -> BigInt,
        competition_id -> BigInt,
        team_id -> Nullable<BigInt>,
        question -> Text,
        asked_at -> BigInt,
        answer -> Text,
        answered_at -> Nullable<BigInt>,
        public_question -> Nullable<Text>,
    }
}

diesel::table! {
    team_files (team_id, question) {
        team_id -> BigInt,
        question -> Text,
        file -> Text,
        received_at -> BigInt,
    }
}

diesel::table! {
    reminders (subject, team_id, due_at) {
        subject -> Text,
        team_id -> BigInt,
        due_at -> BigInt,
    }
}

diesel::table! {
    grants (phase_id, team_id) {
        phase_id -> BigInt,
        team_id -> BigInt,
        closes -> Nullable<BigInt>,
        extra_runs -> Integer,
    }
}

diesel::table! {
    batches (id) {
        id -> BigInt,
        team_id -> BigInt,
        phase_id -> BigInt,
        contents -> Text,
        received_at -> BigInt,
        expires_at -> BigInt,
    }
}

diesel::table! {
    submissions (id) {
        id -> BigInt,
        phase_id -> BigInt,
        team_id -> BigInt,
        user_id -> Nullable<BigInt>,
        name -> Text,
        file_name -> Text,
        sha256 -> Text,
        size -> BigInt,
        parts -> Bool,
        received_at -> BigInt,
        valid -> Bool,
        charge -> Text,
        withdrawn_at -> Nullable<BigInt>,
        is_primary -> Bool,
        standing -> Text,
        standing_reason -> Text,
        request_key -> Nullable<Text>,
        answers -> Text,
        problems -> Text,
        revision -> BigInt,
        fingerprint -> Nullable<Text>,
        declined -> Text,
        read_as -> Nullable<Text>,
        file_expires_at -> Nullable<BigInt>,
        given_scores -> Nullable<Text>,
    }
}

diesel::table! {
    evaluations (submission_id, version_id) {
        submission_id -> BigInt,
        version_id -> BigInt,
        state -> Text,
        error -> Text,
        scores -> Nullable<Text>,
        verdicts -> Nullable<Text>,
        recording -> Nullable<Text>,
        packed_tallies -> Nullable<Binary>,
        program_output -> Nullable<Text>,
    }
}

diesel::table! {
    editions (id) {
        id -> BigInt,
        phase_id -> BigInt,
        number -> Integer,
        version_id -> BigInt,
        reason -> Text,
        seal -> Text,
        decimals -> Integer,
        created_at -> BigInt,
        published_at -> Nullable<BigInt>,
        bundle_released -> Bool,
        manifest -> Text,
        results -> Text,
        unshared_runs -> Text,
    }
}

diesel::table! {
    judge_answers (question) {
        question -> Text,
        answer -> Text,
    }
}

diesel::table! {
    board_analyses (phase_id, subject) {
        phase_id -> BigInt,
        subject -> Text,
        analysis -> Text,
    }
}

diesel::table! {
    jobs (id) {
        id -> BigInt,
        queue -> Text,
        priority -> Integer,
        competition_id -> Nullable<BigInt>,
        team_id -> Nullable<BigInt>,
        turn -> BigInt,
        work -> Text,
        state -> Text,
        attempts -> Integer,
        excused -> Integer,
        progress -> Text,
        due_at -> BigInt,
        error -> Text,
        created_at -> BigInt,
    }
}

diesel::table! {
    audit_entries (id) {
        id -> BigInt,
        competition_id -> Nullable<BigInt>,
        user_id -> Nullable<BigInt>,
        action -> Text,
        detail -> Text,
        at -> BigInt,
    }
}

diesel::joinable!(phases -> tracks (track_id));
diesel::joinable!(gold_versions -> gold_sets (gold_set_id));
diesel::joinable!(organizers -> users (user_id));
diesel::joinable!(registrations -> users (user_id));
diesel::joinable!(evaluations -> submissions (submission_id));
diesel::joinable!(submissions -> teams (team_id));
diesel::joinable!(audit_entries -> users (user_id));
diesel::joinable!(tokens -> users (user_id));

diesel::allow_tables_to_appear_in_same_query!(
    users,
    tokens,
    organizers,
    tracks,
    phases,
    gold_sets,
    gold_versions,
    teams,
    registrations,
    submissions,
    evaluations,
    audit_entries,
);
