//! What the sandbox adds to a trivial scoring program, beside running that program directly.
//!
//! `cargo bench --bench program`. It needs bubblewrap and `/usr/bin/python3`.

use std::fs;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

const REPEATS: usize = 41;
const TASK: &str = "preset = 'program'\n[files]\ngold = 'input/ref'\n[program]\nfolder = 'program'\n\
    command = '/usr/bin/python3 score.py $input $output'\nmeasures = [{ key = 'same' }]\n";
const SCORER: &str = "import sys\nread = lambda part: open(f'{sys.argv[1]}/{part}/answer').read()\n\
    open(sys.argv[2] + '/scores.txt', 'w').write(f'same: {int(read(\"ref\") == read(\"res\"))}')\n";

fn time(command: &mut Command) -> Result<Duration> {
    let start = Instant::now();
    ensure!(
        command.stdout(Stdio::null()).status()?.success(),
        "{command:?} failed"
    );
    Ok(start.elapsed())
}

fn main() -> Result<()> {
    let folder = tempfile::tempdir()?;
    for name in ["program", "input/ref", "input/res", "output"] {
        fs::create_dir_all(folder.path().join(name))?;
    }
    for (name, text) in [
        ("task.toml", TASK),
        ("program/score.py", SCORER),
        ("input/ref/answer", "yes"),
        ("input/res/answer", "yes"),
    ] {
        fs::write(folder.path().join(name), text)?;
    }
    let mut direct = Command::new("/usr/bin/python3");
    direct
        .args(["program/score.py", "input", "output"])
        .current_dir(&folder);
    let mut confined = Command::new(env!("CARGO_BIN_EXE_goldboard"));
    confined
        .args(["score", ".", "input/res/answer"])
        .current_dir(&folder);

    let mut times = [Vec::new(), Vec::new()];
    for _ in 0..REPEATS {
        times[0].push(time(&mut direct)?);
        times[1].push(time(&mut confined)?);
    }
    for (name, mut times) in ["The program alone", "goldboard score"]
        .into_iter()
        .zip(times)
    {
        times.sort();
        let [least, median, most] =
            [0, REPEATS / 2, REPEATS - 1].map(|at| times[at].as_secs_f64() * 1e3);
        println!("{name}: median {median:.0} ms, range {least:.0} to {most:.0}");
    }
    Ok(())
}
