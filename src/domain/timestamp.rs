//! Points in time, and the time zones that deadlines are set in.

use std::fmt;
use std::time::Duration;

use jiff::tz::TimeZone;
use jiff::{ZonedDateTime, civil};
use serde::{Deserialize, Serialize};

pub const MINUTE: Duration = Duration::from_secs(60);
pub const HOUR: Duration = Duration::from_secs(60 * 60);
pub const DAY: Duration = Duration::from_secs(24 * 60 * 60);

/// A point in time, to the millisecond. Written as RFC 3339 in UTC.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    utoipa::ToSchema,
)]
#[serde(into = "jiff::Timestamp", try_from = "String")]
#[schema(as = Moment, value_type = String, format = DateTime)]
pub struct Timestamp(pub i64);

impl Timestamp {
    pub fn plus(self, duration: Duration) -> Self {
        Self(self.0.saturating_add(milliseconds(duration)))
    }

    pub fn minus(self, duration: Duration) -> Self {
        Self(self.0.saturating_sub(milliseconds(duration)))
    }

    /// The time from `earlier` to this moment, or zero if it is not earlier.
    pub fn since(self, earlier: Self) -> Duration {
        Duration::from_millis(self.0.saturating_sub(earlier.0).try_into().unwrap_or(0))
    }

    pub fn in_zone(self, zone: &Zone) -> ZonedDateTime {
        jiff::Timestamp::from(self).to_zoned_datetime(zone.rules.clone())
    }

    /// For people: `3 Mar 2027, 23:59 AoE`, with seconds only where they are not zero.
    pub fn written_in(self, zone: &Zone) -> String {
        let zoned = self.in_zone(zone);
        let clock = if zoned.second() == 0 {
            "%H:%M"
        } else {
            "%H:%M:%S"
        };
        format!(
            "{}, {} {zone}",
            zoned.strftime("%-d %b %Y"),
            zoned.strftime(clock)
        )
    }

    pub fn utc(self) -> String {
        self.written_in(&Zone::default())
    }
}

fn milliseconds(duration: Duration) -> i64 {
    duration.as_millis().try_into().unwrap_or(i64::MAX)
}

impl From<jiff::Timestamp> for Timestamp {
    fn from(timestamp: jiff::Timestamp) -> Self {
        Self(timestamp.as_millisecond())
    }
}

impl From<Timestamp> for jiff::Timestamp {
    fn from(moment: Timestamp) -> Self {
        let nearest = if moment.0 < 0 { Self::MIN } else { Self::MAX };
        Self::from_millisecond(moment.0).unwrap_or(nearest)
    }
}

impl TryFrom<String> for Timestamp {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse::<jiff::Timestamp>()
            .map(Self::from)
            .map_err(|_| {
                format!("{text:?} is not a time with an offset; write it like 2027-03-01T23:59:00Z")
            })
    }
}

impl fmt::Display for Timestamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        jiff::Timestamp::from(*self).fmt(f)
    }
}

/// An IANA time zone such as `Europe/Madrid`, `UTC`, or `AoE` (Anywhere on Earth, UTC−12).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Zone {
    name: String,
    rules: TimeZone,
}

impl Zone {
    pub fn anywhere_on_earth() -> Self {
        Self {
            name: "AoE".into(),
            rules: TimeZone::fixed(jiff::tz::offset(-12)),
        }
    }

    /// Reads a wall-clock time such as `2027-03-01T23:59`, refusing one that this zone skips or repeats.
    pub fn read(&self, text: &str) -> Result<Timestamp, String> {
        let local: civil::DateTime = (text.contains(':').then(|| text.parse().ok()).flatten())
            .ok_or("Enter a date and time, like 2027-03-01 23:59")?;
        let timestamp = self.rules.to_ambiguous_timestamp(local).unambiguous();
        timestamp.map(Timestamp::from).map_err(|_| {
            format!("The clocks change around that time in {self}. Choose another time, or use UTC")
        })
    }
}

impl Default for Zone {
    fn default() -> Self {
        Self {
            name: "UTC".into(),
            rules: TimeZone::UTC,
        }
    }
}

impl TryFrom<String> for Zone {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        if name.eq_ignore_ascii_case("AoE") {
            return Ok(Self::anywhere_on_earth());
        }
        let rules = TimeZone::get(&name).map_err(|_| {
            format!("{name:?} is not a time zone. Use UTC, AoE or a name such as Europe/Madrid")
        })?;
        Ok(Self {
            name: rules.iana_name().unwrap_or(&name).to_owned(),
            rules,
        })
    }
}

impl From<Zone> for String {
    fn from(zone: Zone) -> Self {
        zone.name
    }
}

impl fmt::Display for Zone {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::testing::{at, zone};

    #[test]
    fn a_deadline_is_one_instant_in_every_zone() {
        let deadline = zone("aoe").read("2027-03-01 23:59").unwrap();
        assert_eq!(deadline, at("2027-03-02T11:59:00Z"));
        assert_eq!(deadline.utc(), "2 Mar 2027, 11:59 UTC");
        assert_eq!(
            deadline.written_in(&zone("Asia/Tokyo")),
            "2 Mar 2027, 20:59 Asia/Tokyo"
        );
    }

    #[test]
    fn times_that_are_unclear_are_refused() {
        let madrid = zone("Europe/Madrid");
        assert!(
            madrid
                .read("2027-03-28T02:30")
                .unwrap_err()
                .contains("clocks change")
        );
        assert!(
            madrid
                .read("2027-10-31T02:30")
                .unwrap_err()
                .contains("clocks change")
        );
        assert!(
            madrid
                .read("2027-03-01")
                .unwrap_err()
                .contains("date and time")
        );
        assert!(Timestamp::try_from("2027-03-01T10:00:00".to_owned()).is_err());
    }
}
