//! Rate limits.

use std::fmt::Display;
use std::time::Duration;

use super::{Context, Error, Result};
use crate::domain::commitment::sha256_hex;
use crate::domain::timestamp::{DAY, HOUR, MINUTE, Timestamp};
use crate::store::Db;

pub struct Limit {
    /// What is counted, in the plural. It also keeps the limits' counts apart.
    counts: &'static str,
    most: usize,
    within: Duration,
}

const QUARTER_HOUR: Duration = MINUTE.saturating_mul(15);

// The tight limit is per account and address, so that a stranger cannot cheaply lock a team out.
pub const SIGN_IN_PAIR: Limit = Limit {
    counts: "wrong passwords",
    most: 10,
    within: QUARTER_HOUR,
};
pub const SIGN_IN_ACCOUNT: Limit = Limit {
    counts: "wrong passwords for one account",
    most: 100,
    within: QUARTER_HOUR,
};
pub const SIGN_IN_ADDRESS: Limit = Limit {
    counts: "wrong passwords from one network address",
    most: 300,
    within: QUARTER_HOUR,
};
pub const SIGN_UPS: Limit = Limit {
    counts: "new accounts from one network address",
    most: 300,
    within: HOUR,
};
pub const RESETS_ACCOUNT: Limit = Limit {
    counts: "reset links for one account",
    most: 3,
    within: HOUR,
};
pub const RESETS_ADDRESS: Limit = Limit {
    counts: "reset links from one network address",
    most: 30,
    within: HOUR,
};
pub const VERIFICATIONS: Limit = Limit {
    counts: "verification links for one account",
    most: 5,
    within: HOUR,
};
/// Each makes the site call the provider.
pub const PROVIDER_CALLS: Limit = Limit {
    counts: "sign-ins through the provider from one network address",
    most: 600,
    within: HOUR,
};
pub const ENQUIRIES: Limit = Limit {
    counts: "questions from one team",
    most: 20,
    within: DAY,
};
/// A replaced file stays on disk until it is swept.
pub const TEAM_FILES: Limit = Limit {
    counts: "files from one team",
    most: 30,
    within: DAY,
};
pub const INVITATIONS: Limit = Limit {
    counts: "invitations",
    most: 30,
    within: DAY,
};
pub const CHECKS: Limit = Limit {
    counts: "file checks",
    most: 60,
    within: HOUR,
};
/// These cost no quota, so only this keeps them from filling the disk.
pub const FREE_UPLOADS: Limit = Limit {
    counts: "rejected or withdrawn uploads",
    most: 200,
    within: HOUR,
};

impl Limit {
    /// Counts one attempt by `who`, or refuses it.
    pub fn spend(&self, db: &mut Db, who: impl Display, now: Timestamp) -> Result<()> {
        let bucket = self.bucket(who);
        let counted = db.attempts(&bucket, now)?;
        if let Some(freed) = counted
            .len()
            .checked_sub(self.most)
            .map(|over| counted[over])
        {
            let retry_after = freed.since(now);
            let message = format!(
                "The limit is {} {} in {}. Try again in {}.",
                self.most,
                self.counts,
                spoken(self.within),
                spoken(retry_after)
            );
            return Err(Error::Limited {
                code: "rate-limited",
                message,
                retry_after,
            });
        }
        Ok(db.record_attempt(&bucket, now.plus(self.within), now)?)
    }

    /// Takes back the attempt spent at `cx.now`.
    pub fn refund(&self, db: &mut Db, who: impl Display, cx: &Context) -> Result<()> {
        Ok(db.forget_attempt(&self.bucket(who), cx.now.plus(self.within))?)
    }

    /// Hashed, so that mistyped addresses and network addresses are not kept.
    fn bucket(&self, who: impl Display) -> String {
        sha256_hex(format!("{}\n{who}", self.counts))
    }
}

fn spoken(duration: Duration) -> String {
    match duration.as_secs().div_ceil(60) {
        0 | 1 => "a minute".to_owned(),
        60 => "an hour".to_owned(),
        minutes @ ..120 => format!("{minutes} minutes"),
        minutes => format!("{} hours", minutes.div_ceil(60)),
    }
}
