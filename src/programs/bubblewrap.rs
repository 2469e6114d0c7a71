//! The sandbox, which [bubblewrap](https://github.com/containers/bubblewrap) builds.
//!
//! All that a program can write to is one disk in memory, which goes when it ends. Its output comes
//! back as a tar stream, so nothing that it made is ever opened on the machine.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{fs, io::pipe};

use anyhow::{Context as _, ensure};

use super::environments::Environment;
use super::{Bounds, command_path, watch};
use crate::scoring::{Call, Ended};

/// What makes up the machine's system. Of `/etc`, only what its libraries and languages need.
const SYSTEM: [&str; 6] = ["usr", "bin", "sbin", "lib", "lib32", "lib64"];
const SETTINGS: [&str; 7] = [
    "alternatives",
    "ld.so.cache",
    "fonts",
    "matplotlibrc",
    "R",
    "java-",
    "perl",
];
/// The sandbox has its own.
const NOT_FROM_A_ROOT: [&str; 6] = ["app", "dev", "goldboard", "proc", "sys", "tmp"];
const PARTS: [&str; 3] = ["program", "input", "input_data"];
const PACKAGES: &str = "/goldboard/packages";

/// The two limits only back up the watch from outside, which is exact but looks now and then.
/// Standard input is the pipe for the output folder.
const START: &str = r#"
ulimit -c 0
ulimit -d "$1" 2>/dev/null
ulimit -u "$2" 2>/dev/null || ulimit -p "$2" 2>/dev/null
shift 2
cp -R /goldboard/given/. /app && cd /app/program || exit 125
nice -n 10 "$@" </dev/null || exit
exec tar -C /app -cf - output >&0
"#;

struct Arguments(Command);

impl Arguments {
    fn add(&mut self, words: &[&dyn AsRef<OsStr>]) {
        self.0.args(words.iter().map(|it| it.as_ref()));
    }

    /// A link stays a link, so that `/bin` can lead into `/usr`.
    fn share(&mut self, from: &Path, to: &Path) {
        match fs::read_link(from) {
            Ok(target) => self.add(&[&"--symlink", &target, &to]),
            Err(_) => self.add(&[&"--ro-bind-try", &from, &to]),
        }
    }

    fn system(&mut self, environment: &Environment, private: &[PathBuf]) -> io::Result<()> {
        let top = Path::new("/");
        let Some(root) = &environment.root else {
            SYSTEM
                .iter()
                .for_each(|name| self.share(&top.join(name), &top.join(name)));
            for entry in fs::read_dir("/etc")?.flatten() {
                let name = entry.file_name().to_string_lossy().into_owned();
                if SETTINGS
                    .iter()
                    .any(|it| name == *it || (it.ends_with('-') && name.starts_with(it)))
                {
                    self.share(&entry.path(), &entry.path());
                }
            }
            for path in private
                .iter()
                .filter(|it| SYSTEM.iter().any(|name| it.starts_with(top.join(name))))
            {
                match path.is_dir() {
                    true => self.add(&[&"--tmpfs", path, &"--remount-ro", path]),
                    false => self.add(&[&"--ro-bind", &"/dev/null", path]),
                }
            }
            return Ok(());
        };
        for entry in fs::read_dir(root)?.flatten() {
            if NOT_FROM_A_ROOT
                .iter()
                .all(|name| entry.file_name() != *name)
            {
                self.share(&entry.path(), &top.join(entry.file_name()));
            }
        }
        Ok(())
    }

    fn app(&mut self, folder: &Path, disk: u64) -> io::Result<()> {
        self.add(&[
            &"--size",
            &disk.to_string(),
            &"--tmpfs",
            &"/app",
            &"--dir",
            &"/goldboard/given",
        ]);
        for name in ["output", "shared", "tmp"] {
            self.add(&[&"--dir", &format!("/app/{name}")]);
        }
        self.add(&[&"--symlink", &"app/tmp", &"/tmp"]);
        for name in PARTS {
            let part = folder.join(name);
            fs::create_dir_all(&part)?;
            // Scorers write beside their files, so they get copies where those fit.
            let place = if bytes_in(&part)? <= disk / 8 {
                "/goldboard/given"
            } else {
                "/app"
            };
            self.add(&[&"--ro-bind", &part, &format!("{place}/{name}")]);
        }
        Ok(())
    }

    fn variables(&mut self, environment: &Environment, has_packages: bool) {
        let usual = [
            ("PATH", "/usr/local/bin:/usr/bin:/bin:/goldboard/bin"),
            ("HOME", "/app/tmp"),
            ("LANG", "C.UTF-8"),
            ("PYTHONUNBUFFERED", "1"),
            // Or the order of a set, and so a score, could differ from one start to the next.
            ("PYTHONHASHSEED", "0"),
        ];
        // The packages were installed for the system's Python, which must then come first.
        let packages = [
            ("PYTHONPATH", PACKAGES),
            ("PATH", "/usr/bin:/bin:/goldboard/bin:/usr/local/bin"),
        ];
        let own = environment
            .variables
            .iter()
            .map(|(name, it)| (&**name, &**it));
        for (name, value) in usual
            .into_iter()
            .chain(packages.into_iter().filter(|_| has_packages))
            .chain(own)
        {
            self.add(&[&"--setenv", &name, &value]);
        }
    }
}

fn bytes_in(folder: &Path) -> io::Result<u64> {
    /// The least that a file takes on the sandbox's disk.
    const PAGE: u64 = 4096;
    let size = |entry: io::Result<fs::DirEntry>| match entry? {
        entry if entry.file_type()?.is_dir() => bytes_in(&entry.path()),
        entry => Ok(entry.metadata()?.len() + PAGE),
    };
    fs::read_dir(folder)?.map(size).sum()
}

pub(super) fn run(
    call: &Call,
    environment: &Environment,
    packages: Option<&Path>,
    private: &[PathBuf],
    bounds: Bounds,
) -> io::Result<Ended> {
    let mut it = Arguments(Command::new(
        command_path("bwrap").map_err(io::Error::other)?,
    ));
    it.0.env_clear().args([
        "--unshare-all",
        "--unshare-user",
        "--disable-userns",
        "--cap-drop",
        "ALL",
    ]);
    it.0.args([
        "--die-with-parent",
        "--new-session",
        "--hostname",
        "sandbox",
    ]);
    it.system(environment, private)?;
    it.app(call.folder, bounds.disk)?;
    it.0.args(["--proc", "/proc", "--dev", "/dev"]);
    it.add(&[
        &"--size",
        &(bounds.disk / 8).to_string(),
        &"--tmpfs",
        &"/dev/shm",
    ]);
    // CodaLab's programs call it by this name.
    it.0.args(["--symlink", "/usr/bin/python3", "/goldboard/bin/python"]);
    packages.inspect(|folder| it.add(&[&"--ro-bind", folder, &PACKAGES]));
    for (inside, folder) in &environment.folders {
        it.add(&[&"--ro-bind", folder, inside]);
    }
    for device in &environment.devices {
        it.add(&[&"--dev-bind", device, device]);
    }
    if !environment.devices.is_empty() {
        it.0.args(["--ro-bind", "/sys", "/sys"]);
    }
    it.variables(environment, packages.is_some());
    it.0.args([
        "--remount-ro",
        "/dev",
        "--remount-ro",
        "/",
        "--",
        "/bin/sh",
        "-c",
        START,
        "sh",
    ]);
    // Runtimes set aside far more than they use, and a GPU's driver more than any limit allows.
    let reserved = match environment.devices.is_empty() {
        true => (bounds.memory.max(1 << 30) / 1024 * 4).to_string(),
        false => "unlimited".to_owned(),
    };
    it.add(&[&reserved, &(u64::from(bounds.processes) * 4).to_string()]);

    let (mut command, (output, sent)) = (it.0, pipe()?);
    command
        .args(&call.words)
        .stdin(sent)
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let child = command.spawn()?;
    // It holds this end of the pipe, which would otherwise never close.
    drop(command);
    let (mut ended, output) = watch::finish(child, output, bounds, true)?;
    if ended.failure.is_some() && ended.log.starts_with("bwrap: ") && ended.log.lines().count() == 1
    {
        return Err(io::Error::other(format!(
            "the sandbox cannot be built ({})",
            ended.log.trim()
        )));
    } else if ended.failure.is_none() {
        match plain_files(&output) {
            Ok(files) => ended.files = files,
            Err(error) => ended.failure = Some(format!("its output cannot be read ({error})")),
        }
    }
    Ok(ended)
}

fn plain_files(archive: &[u8]) -> io::Result<BTreeMap<String, Vec<u8>>> {
    let (mut files, mut archive) = (BTreeMap::new(), tar::Archive::new(archive));
    for entry in archive.entries()? {
        let (mut entry, mut bytes) = (entry?, Vec::new());
        let path = entry.path()?.to_string_lossy().into_owned();
        if let Some(name) = path
            .strip_prefix("output/")
            .filter(|_| entry.header().entry_type().is_file())
        {
            entry.read_to_end(&mut bytes)?;
            files.insert(name.to_owned(), bytes);
        }
    }
    Ok(files)
}

/// Runs a program that only writes a file.
pub(super) fn probe(bounds: Bounds) -> anyhow::Result<()> {
    watch::children_file(Path::new("/proc/thread-self")).context("processes cannot be watched")?;
    let folder = tempfile::tempdir()?;
    let call = Call {
        folder: folder.path(),
        words: ["touch", "/app/output/made"].map(str::to_owned).into(),
        timeout: Duration::from_secs(30),
        environment: None,
        pinned: None,
    };
    let ended = run(
        &call,
        &Environment::default(),
        None,
        &[],
        Bounds {
            time: call.timeout,
            ..bounds
        },
    )?;
    ensure!(
        ended.files.contains_key("made"),
        "{} {}",
        ended.failure.unwrap_or_default(),
        ended.log.trim()
    );
    Ok(())
}
