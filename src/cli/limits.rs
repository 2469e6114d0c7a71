//! The flags that set the limits on input, and those on a site's work and storage.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use crate::scoring::{Limits, human_bytes};
use crate::service::capacity::cores;
use crate::service::reading::Budget;
use crate::service::runs::storage::Storage;
use crate::supervisor::Allowance;

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Limits", about = None, long_about = None)]
pub(crate) struct LimitArgs {
    /// Largest file accepted, such as 500MB or 2GiB
    #[arg(long, env = "GOLDBOARD_MAX_FILE_SIZE", value_name = "SIZE", default_value_t = Size(Limits::default().file_bytes))]
    max_file_size: Size,

    /// Most that a compressed file or an archive may unpack to
    #[arg(long, env = "GOLDBOARD_MAX_UNPACKED_SIZE", value_name = "SIZE", default_value_t = Size(Limits::default().unpacked_bytes))]
    max_unpacked_size: Size,

    /// How many times its own size a file may unpack to, beyond 100 MB
    #[arg(long, env = "GOLDBOARD_MAX_EXPANSION", value_name = "TIMES", default_value_t = Limits::default().expansion)]
    max_expansion: u64,

    /// Longest line of a table or record of a JSON file
    #[arg(long, env = "GOLDBOARD_MAX_LINE_LENGTH", value_name = "SIZE", default_value_t = Size(Limits::default().line_bytes))]
    max_line_length: Size,

    /// Most files and folders in an archive
    #[arg(long, env = "GOLDBOARD_MAX_ARCHIVE_ENTRIES", value_name = "COUNT", default_value_t = Limits::default().archive_entries)]
    max_archive_entries: u64,

    /// Most levels of archives within archives, and of brackets in JSON
    #[arg(long, env = "GOLDBOARD_MAX_NESTING", value_name = "LEVELS", default_value_t = Limits::default().nesting)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=100))]
    max_nesting: u32,
}

impl LimitArgs {
    pub(crate) fn limits(&self) -> Limits {
        let mut limits = Limits::default();
        limits.file_bytes = self.max_file_size.0;
        limits.unpacked_bytes = self.max_unpacked_size.0;
        limits.expansion = self.max_expansion;
        limits.line_bytes = self.max_line_length.0;
        limits.archive_entries = self.max_archive_entries;
        limits.nesting = self.max_nesting;
        limits
    }
}

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Limits", about = None, long_about = None)]
pub(crate) struct SiteLimitArgs {
    /// Most memory for validating, scoring or analysing one run
    #[arg(
        long,
        env = "GOLDBOARD_MAX_RUN_MEMORY",
        value_name = "SIZE",
        default_value = "1GB"
    )]
    max_run_memory: Size,

    /// Most time for the same, not counting a judge's
    #[arg(
        long,
        env = "GOLDBOARD_MAX_RUN_SECONDS",
        value_name = "SECONDS",
        default_value_t = 120
    )]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    max_run_seconds: u32,

    /// Memory for all the runs that are read at once [default: 750MB for each core]
    #[arg(long, env = "GOLDBOARD_MEMORY_BUDGET", value_name = "SIZE")]
    memory_budget: Option<Size>,

    /// Most that one team's files may take
    #[arg(
        long,
        env = "GOLDBOARD_MAX_TEAM_STORAGE",
        value_name = "SIZE",
        default_value = "20GB"
    )]
    max_team_storage: Size,

    /// Most that the runs sent by one account may take, in all competitions
    #[arg(
        long,
        env = "GOLDBOARD_MAX_ACCOUNT_STORAGE",
        value_name = "SIZE",
        default_value = "50GB"
    )]
    max_account_storage: Size,
}

impl SiteLimitArgs {
    pub(crate) fn budget(&self) -> Budget {
        let usual = Budget::MEMORY_PER_CORE * cores() as u64;
        Budget {
            each: Allowance {
                memory: self.max_run_memory.0,
                time: Duration::from_secs(self.max_run_seconds.into()),
            },
            memory: self.memory_budget.map_or(usual, |size| size.0),
        }
    }

    pub(crate) fn storage(&self) -> Storage {
        Storage {
            team: self.max_team_storage.0,
            account: self.max_account_storage.0,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Size(pub u64);

impl FromStr for Size {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const EXPECTED: &str = "expected a size such as 4096, 500MB or 2GiB";
        let text = text.trim().to_ascii_lowercase();
        let (number, unit) = text.split_at(
            text.find(|c: char| !c.is_ascii_digit() && c != '.')
                .unwrap_or(text.len()),
        );
        let unit = unit
            .trim_start()
            .trim_end_matches("bytes")
            .trim_end_matches('b');
        let (prefix, base) = unit
            .strip_suffix('i')
            .map_or((unit, 1000_f64), |prefix| (prefix, 1024.0));
        let power = ["", "k", "m", "g", "t"]
            .iter()
            .position(|&known| known == prefix)
            .ok_or(EXPECTED)?;
        let bytes = number.parse::<f64>().map_err(|_| EXPECTED)? * base.powi(power as i32);
        if bytes < 1.0 {
            Err("a limit must be at least one byte")
        } else {
            Ok(Self(bytes.round() as u64))
        }
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&human_bytes(self.0).replace(' ', ""))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_take_decimal_and_binary_units() {
        for (text, bytes) in [
            ("4096", 4096),
            ("2GB", 2_000_000_000),
            ("1.5 mb", 1_500_000),
            ("2KiB", 2048),
            ("3k", 3000),
        ] {
            assert_eq!(text.parse(), Ok(Size(bytes)), "{text}");
        }
        for text in ["", "GB", "-1", "0", "2 parsecs"] {
            assert!(text.parse::<Size>().is_err(), "{text}");
        }
    }

    #[test]
    fn the_flags_default_to_the_librarys_limits() {
        let Limits {
            file_bytes,
            unpacked_bytes,
            line_bytes,
            ..
        } = Limits::default();
        for bytes in [file_bytes, unpacked_bytes, line_bytes] {
            assert_eq!(Size(bytes).to_string().parse(), Ok(Size(bytes)));
        }
    }
}
