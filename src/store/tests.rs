//! The same promises, tested on both databases.

use std::sync::Barrier;

use anyhow::{Result, anyhow};
use diesel::connection::SimpleConnection;
use diesel::{Connection, PgConnection};

use super::competitions::Attachments;
use super::jobs::{Email, LEASE, NewJob, Priority, Queue, Work};
use super::tokens::{NewToken, Secret, TokenKind};
use super::{Store, Window};
use crate::domain::competition::{CompetitionSettings, TrackSettings};
use crate::domain::ids::{CompetitionId, TeamId};
use crate::domain::phase::PhaseSettings;
use crate::domain::timestamp::Timestamp;

/// Opens the same database any number of times, as separate processes would.
type Open<'a> = &'a (dyn Fn() -> Store + Sync);

fn on_sqlite(test: fn(Open)) {
    let data = tempfile::tempdir().unwrap();
    test(&|| Store::open(data.path(), None).unwrap());
}

fn on_postgres(test: fn(Open)) {
    let server = std::env::var("GOLDBOARD_TEST_POSTGRES")
        .expect("GOLDBOARD_TEST_POSTGRES must be postgres://USER@HOST:PORT");
    let name = format!("goldboard_{}", &Secret::generate().unwrap().0[..16]);
    let mut admin = PgConnection::establish(&format!("{server}/postgres")).unwrap();
    admin
        .batch_execute(&format!("CREATE DATABASE {name}"))
        .unwrap();
    test(&|| Store::open(".".as_ref(), Some(&format!("{server}/{name}"))).unwrap());
    admin
        .batch_execute(&format!("DROP DATABASE {name} WITH (FORCE)"))
        .unwrap();
}

macro_rules! on_both {
    ($($test:ident),+) => {
        mod sqlite {
            $(#[test] fn $test() { super::on_sqlite(super::$test) })+
        }
        mod postgres {
            $(#[test] #[ignore = "needs PostgreSQL"] fn $test() { super::on_postgres(super::$test) })+
        }
    };
}

on_both!(
    a_competition_reads_back_whole,
    an_error_undoes_the_whole_transaction,
    processes_that_start_and_write_together_take_turns,
    a_dead_workers_job_is_retaken_and_its_claim_is_void,
    teams_take_turns_in_the_queue,
    workers_that_claim_together_get_each_job_once,
    a_backup_covers_every_table,
    tokens_hold_for_their_kind_until_they_expire,
    the_audit_log_cannot_be_changed,
    a_search_takes_its_text_literally
);

const NOW: Timestamp = Timestamp(1_000_000);

fn competition(store: &Store) -> CompetitionId {
    let settings = CompetitionSettings {
        slug: "c".into(),
        title: "Tâche ‘β’".into(),
        ..Default::default()
    };
    store
        .write(|db| db.insert_competition(&settings, NOW))
        .unwrap()
}

fn a_competition_reads_back_whole(open: Open) {
    let id = competition(&open());
    let phase = PhaseSettings {
        slug: "p".into(),
        closes: Some(Timestamp(4_102_444_800_123)),
        runs: Some(5),
        ..Default::default()
    };
    let build = |db: &mut super::Db| {
        let track = db.insert_track(id, &TrackSettings::default())?;
        db.insert_phase(track, &phase, &Attachments::default())?;
        db.insert_gold_set(id, "gold", "seed")
    };
    open().write(build).unwrap();

    let read = open().read(|db| db.competition(id)).unwrap();
    assert_eq!(read.settings.title, "Tâche ‘β’");
    assert_eq!(read.tracks[0].phases[0].settings, phase);
    assert_eq!(read.gold_set("gold").unwrap().split_seed, "seed");
}

fn an_error_undoes_the_whole_transaction(open: Open) {
    let store = open();
    let id = competition(&store);
    let given_up: Result<()> =
        store.write(|db| db.insert_team(id, "A", NOW).and(Err(anyhow!("no"))));
    let clashed = store.write(|db| {
        db.insert_team(id, "Team  B", NOW)
            .and(db.insert_team(id, "team b", NOW))
    });
    assert!(given_up.is_err() && clashed.is_err());
    assert_eq!(store.read(|db| db.team_count(id)).unwrap(), 0);
}

fn processes_that_start_and_write_together_take_turns(open: Open) {
    let together = Barrier::new(8);
    std::thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| {
                together.wait();
                let store = open();
                together.wait();
                let take_a_place = |db: &mut super::Db| match db.attempts("places", NOW)?.len() {
                    ..3 => db.record_attempt("places", Timestamp(i64::MAX), NOW),
                    _ => Ok(()),
                };
                store.write(take_a_place).unwrap();
            });
        }
    });
    assert_eq!(
        open().read(|db| db.attempts("places", NOW)).unwrap().len(),
        3
    );
}

fn email(subject: &str) -> Work {
    Work::Mail(Email {
        to: String::new(),
        subject: subject.into(),
        body: String::new(),
    })
}

fn enqueue(store: &Store, work: &Work, priority: Priority, team: Option<i64>) {
    let job = NewJob {
        work,
        queue: Queue::Mail,
        priority,
        competition: None,
        team: team.map(TeamId),
    };
    store.write(|db| db.enqueue(job, NOW)).unwrap();
}

fn teams_take_turns_in_the_queue(open: Open) {
    let store = open();
    for (name, team) in [
        ("a1", 1),
        ("a2", 1),
        ("a3", 1),
        ("b1", 2),
        ("b2", 2),
        ("c1", 3),
    ] {
        enqueue(&store, &email(name), Priority::Now, Some(team));
    }
    let claim = || store.lease(|db| db.claim_job(Queue::Mail, NOW)).unwrap();
    let order: Vec<_> = std::iter::from_fn(claim).map(|job| job.work).collect();
    assert_eq!(order, ["a1", "b1", "c1", "a2", "b2", "a3"].map(email));
}

fn workers_that_claim_together_get_each_job_once(open: Open) {
    let store = open();
    for number in 0..40 {
        enqueue(&store, &email(&number.to_string()), Priority::Now, None);
    }
    let work = || {
        let store = open();
        let claim = || store.lease(|db| db.claim_job(Queue::Mail, NOW)).unwrap();
        std::iter::from_fn(claim)
            .map(|job| job.id.0)
            .collect::<Vec<_>>()
    };
    let mut claimed: Vec<_> = std::thread::scope(|scope| {
        let workers = [(); 4].map(|()| scope.spawn(work));
        workers
            .into_iter()
            .flat_map(|worker| worker.join().unwrap())
            .collect()
    });
    claimed.sort();
    assert_eq!(claimed, (1..=40).collect::<Vec<_>>());
}

fn a_backup_covers_every_table(open: Open) {
    let (mut tables, mut covered) = (
        open().read(|db| db.table_names()).unwrap(),
        super::dump::TABLES.to_vec(),
    );
    tables.sort();
    covered.sort();
    assert_eq!(tables, covered);
}

fn a_dead_workers_job_is_retaken_and_its_claim_is_void(open: Open) {
    let store = open();
    enqueue(&store, &email("bulk"), Priority::Bulk, None);
    enqueue(&store, &email("urgent"), Priority::Now, None);
    let claim = |queue, now| store.write(|db| db.claim_job(queue, now)).unwrap();

    assert!(claim(Queue::Scoring, NOW).is_none());
    let first = claim(Queue::Mail, NOW).unwrap();
    assert_eq!(first.work, email("urgent"));
    let bulk = claim(Queue::Mail, NOW).unwrap();
    store
        .write(|db| db.fail_job(bulk.id, "given up", None))
        .unwrap();
    assert!(claim(Queue::Mail, Timestamp(NOW.plus(LEASE).0 - 1)).is_none());

    let second = claim(Queue::Mail, NOW.plus(LEASE)).unwrap();
    assert_eq!((second.id, second.attempts), (first.id, 2));
    assert!(!store.write(|db| db.hold_job(&first, NOW)).unwrap());
    assert!(
        store
            .write(|db| db.hold_job(&second, NOW.plus(LEASE * 2)))
            .unwrap()
    );
    assert!(claim(Queue::Mail, NOW.plus(LEASE * 2)).is_none());
}

fn tokens_hold_for_their_kind_until_they_expire(open: Open) {
    let store = open();
    let user = store
        .write(|db| db.insert_user("a@example.org", "A", "hash", NOW))
        .unwrap()
        .id;
    let token = NewToken {
        kind: TokenKind::Session,
        user: Some(user),
        name: "",
        expires_at: Some(Timestamp(NOW.0 + 10)),
    };
    let secret = store.write(|db| db.issue_token(token, NOW)).unwrap();
    let holder = |kind, now| {
        store
            .read(|db| db.token_holder(kind, &secret, now))
            .unwrap()
            .flatten()
            .map(|user| user.id)
    };

    assert_eq!(holder(TokenKind::Session, NOW), Some(user));
    assert_eq!(holder(TokenKind::Api, NOW), None);
    assert_eq!(holder(TokenKind::Session, Timestamp(NOW.0 + 10)), None);
    store.write(|db| db.erase_user(user, NOW)).unwrap();
    assert_eq!(holder(TokenKind::Session, NOW), None);
}

fn the_audit_log_cannot_be_changed(open: Open) {
    let store = open();
    let id = competition(&store);
    store
        .write(|db| {
            db.audit(Some(id), None, "competition", "", NOW)
                .and(db.audit(None, None, "site", "", NOW))
        })
        .unwrap();
    for sql in [
        "UPDATE audit_entries SET detail = 'x'",
        "DELETE FROM audit_entries",
    ] {
        let error = store
            .write(|db| anyhow::Ok(db.batch_execute(sql)?))
            .unwrap_err();
        assert!(error.to_string().contains("append-only"), "{error}");
    }
    for (log, action) in [(Some(id), "competition"), (None, "site")] {
        let (entries, total) = store.read(|db| db.audit_entries(log, Window::ALL)).unwrap();
        assert_eq!((total, entries[0].action.as_str()), (1, action));
    }
}

fn a_search_takes_its_text_literally(open: Open) {
    let store = open();
    for email in ["a_b@example.org", "axb@example.org"] {
        store
            .write(|db| db.insert_user(email, "", "", NOW))
            .unwrap();
    }
    let found = |part: &str| store.read(|db| db.users(part, Window::ALL)).unwrap().1;
    assert_eq!(
        [found(""), found("a_b"), found("%"), found("' OR '1'='1")],
        [2, 1, 0, 0]
    );
}

#[test]
fn both_databases_have_the_same_migrations() {
    let names = |backend: &str| {
        let folder = std::fs::read_dir(format!(
            "{}/migrations/{backend}",
            env!("CARGO_MANIFEST_DIR")
        ))
        .unwrap();
        folder
            .map(|entry| entry.unwrap().file_name())
            .collect::<std::collections::BTreeSet<_>>()
    };
    assert_eq!(names("sqlite"), names("postgres"));
}

#[test]
fn a_mistyped_url_creates_no_database() {
    let data = tempfile::tempdir().unwrap();
    let error = Store::open(data.path(), Some("postgre://localhost/x"))
        .err()
        .unwrap();
    assert!(error.to_string().contains("must start with postgres://"));
    assert_eq!(std::fs::read_dir(data.path()).unwrap().count(), 0);
}
