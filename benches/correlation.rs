//! Times Kendall's τ-b at several sizes, beside SciPy if `python3` has it.
//!
//! `cargo bench --bench correlation`

use std::io::Write;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};

const REPEATS: usize = 5;
const PEER: &str = "
import sys, timeit, numpy, scipy.stats
x, y = numpy.frombuffer(sys.stdin.buffer.read()).reshape(2, -1)
tau = lambda: scipy.stats.kendalltau(x, y).statistic
print(tau(), min(timeit.repeat(tau, number=1, repeat=int(sys.argv[1]))))
";

fn main() -> Result<()> {
    println!("| Items | Ratings | τ-b | Goldboard, s | SciPy, s |\n|--:|:--|--:|--:|--:|");
    for items in [10_000, 100_000, 1_000_000] {
        for levels in [None, Some(5.0)] {
            let (x, y) = ratings(items, levels);
            let (mut tau, mut best) = (0.0, f64::INFINITY);
            for _ in 0..REPEATS {
                let start = Instant::now();
                tau = goldboard::bench::kendall(&x, &y);
                best = best.min(start.elapsed().as_secs_f64());
            }
            let peer = match peer(&x, &y) {
                Ok([theirs, seconds]) => {
                    ensure!((tau - theirs).abs() < 1e-9, "SciPy has {theirs}, not {tau}");
                    format!("{seconds:.4}")
                }
                Err(_) => "not run".to_owned(),
            };
            let kind = levels.map_or("all different", |_| "five levels");
            println!("| {items} | {kind} | {tau:.4} | {best:.4} | {peer} |");
        }
    }
    Ok(())
}

/// A metric, and ratings that follow it in part.
fn ratings(items: usize, levels: Option<f64>) -> (Vec<f64>, Vec<f64>) {
    let mut state = 1_u64;
    let mut random = || {
        state = state
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1);
        (state >> 11) as f64 / (1_u64 << 53) as f64
    };
    let pair = |_| {
        let x = random();
        let y = x.midpoint(random());
        (x, levels.map_or(y, |levels| (y * levels).floor()))
    };
    (0..items).map(pair).unzip()
}

/// Its τ-b and its best time.
fn peer(x: &[f64], y: &[f64]) -> Result<[f64; 2]> {
    let mut python = Command::new("python3")
        .args(["-c", PEER, &REPEATS.to_string()])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()?;
    let bytes = Vec::from_iter(x.iter().chain(y).flat_map(|it| it.to_ne_bytes()));
    python.stdin.take().context("no pipe")?.write_all(&bytes)?;
    let output = String::from_utf8(python.wait_with_output()?.stdout)?;
    let (tau, seconds) = output.trim().split_once(' ').context("no answer")?;
    Ok([tau.parse()?, seconds.parse()?])
}
