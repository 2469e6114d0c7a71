//! A program's Python packages: resolved once into a lock, and installed from that on each machine.
//!
//! Only wheels from the operator's index are taken, so no package's code runs outside the sandbox.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Result, ensure};

use super::command_path;
use crate::domain::commitment::sha256_hex;

/// The one that programs find in the sandbox.
const PYTHON: &str = "/usr/bin/python3";

/// Whether requirements can be installed here.
pub fn can_install() -> bool {
    command_path("uv").is_ok() && Path::new(PYTHON).exists()
}

/// An `earlier` lock stays, if it was made from the same requirements.
pub(super) fn lock(requirements: &str, earlier: Option<String>, cache: &Path) -> Result<String> {
    let head = format!(
        "# From the requirements with SHA-256 {}\n",
        sha256_hex(requirements)
    );
    if let Some(earlier) = earlier.filter(|it| it.starts_with(&head)) {
        return require_plain(&earlier).map(|()| earlier);
    }
    let arguments = [
        "compile",
        "--generate-hashes",
        "--no-header",
        "--no-annotate",
    ];
    Ok(head + &uv(&arguments, requirements, cache)?)
}

/// The folder with the lock's packages. Processes that install at once all end up with the same one.
pub(super) fn installed(lock: &str, sha256: &str, cache: &Path) -> Result<PathBuf> {
    // Compiled packages fit one version of Python.
    let python = Path::new(PYTHON).canonicalize()?;
    let name = format!(
        "{}-{sha256}",
        python.file_name().unwrap_or_default().display()
    );
    let folder = std::path::absolute(cache)?.join(name);
    if !folder.is_dir() {
        fs::create_dir_all(cache)?;
        let fresh = tempfile::tempdir_in(std::path::absolute(cache)?)?;
        let target = format!("--target={}", fresh.path().display());
        let arguments = [
            "install",
            &target,
            "--require-hashes",
            "--no-deps",
            "--compile-bytecode",
            "--requirements",
        ];
        uv(&arguments, lock, cache)?;
        let moved = fs::rename(fresh.path(), &folder);
        moved.or_else(|error| folder.is_dir().then_some(()).ok_or(error))?;
    }
    Ok(folder)
}

/// Runs `uv pip` on a list of requirements, whose file follows the `arguments`.
fn uv(arguments: &[&str], list: &str, cache: &Path) -> Result<String> {
    require_plain(list)?;
    // An empty folder, in which no name of a package can be taken for a path.
    let folder = tempfile::tempdir()?;
    fs::write(folder.path().join("requirements.txt"), list)?;
    let output = Command::new(command_path("uv")?)
        .arg("pip")
        .args(arguments)
        .args([
            "requirements.txt",
            "--only-binary=:all:",
            "--no-config",
            "--quiet",
            "--color=never",
        ])
        .args(["--python", PYTHON, "--no-python-downloads", "--cache-dir"])
        .arg(std::path::absolute(cache)?.join("downloads"))
        .current_dir(folder.path())
        .stdin(Stdio::null())
        .output()?;
    let said = String::from_utf8_lossy(&output.stderr);
    ensure!(
        output.status.success(),
        "{}",
        Vec::from_iter(said.split_whitespace())
            .join(" ")
            .trim_end_matches('.')
    );
    Ok(String::from_utf8(output.stdout)?)
}

/// Refuses addresses, paths and options, by which a list could reach other hosts or this machine's files.
fn require_plain(list: &str) -> Result<()> {
    for (number, line) in (1..).zip(list.split(['\n', '\r'])) {
        let line = format!(" {line}").replace('\t', " ");
        let words = line
            .split(" #")
            .next()
            .unwrap_or_default()
            .split_whitespace();
        let is_plain = |(place, word): (usize, &str)| match word.strip_prefix("--hash=sha256:") {
            Some(digest) => digest.chars().all(|it| it.is_ascii_hexdigit()),
            None if word == "\\" => true,
            None => {
                let is_allowed =
                    |it: char| it.is_ascii_alphanumeric() || "._-[],;<>=!~*+()'\"".contains(it);
                word.chars().all(is_allowed)
                    && !word.starts_with('-')
                    && (place > 0 || !word.starts_with('.'))
            }
        };
        ensure!(
            words.enumerate().all(is_plain),
            "line {number} names an address, a path or an option"
        );
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::require_plain;

    #[test]
    fn only_names_and_versions_are_taken() {
        let plain = "# see https://example.org\nnumpy>=1.2,<3 ; python_version < '3.13'\r\nscikit-learn[x]==1.0 \\\n    --hash=sha256:ab12\nsix  # why";
        require_plain(plain).unwrap();
        for line in [
            "-r other.txt",
            "-e .",
            ".",
            "..",
            "./folder",
            "--index-url x",
            "six --no-binary six",
            "six @ https://example.org/six.whl",
            "git+https://example.org/six",
            "six==${VERSION}",
            "six\r-r other.txt",
        ] {
            assert!(require_plain(line).is_err(), "{line}");
        }
    }
}
