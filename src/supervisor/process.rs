//! One child process, as its supervisor sees it.

use std::ffi::OsString;
use std::io::{self, BufReader, BufWriter, ErrorKind, Read};
use std::process::{Child, ChildStdin, Command, ExitStatus, Stdio};
use std::sync::OnceLock;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use super::child::MEMORY_VARIABLE;
use super::frames::{self, Kind};
use super::{Allowance, Caller, GLANCE, Stopped};

/// A child gets no other variable, and so none of the site's passwords and keys.
const PASSED_ON: [&str; 7] = [
    "PATH",
    "LD_LIBRARY_PATH",
    "TMPDIR",
    "TMP",
    "TEMP",
    "SYSTEMROOT",
    "RAYON_NUM_THREADS",
];
/// What Rust says last when memory is refused to it.
const OUT_OF_MEMORY: [&str; 3] = [
    "memory allocation of",
    "failed to spawn thread",
    "Cannot allocate memory",
];

/// Dropping it ends the process.
pub(super) struct Process {
    child: Child,
    allowance: Allowance,
    orders: BufWriter<ChildStdin>,
    frames: Receiver<io::Result<(Kind, Vec<u8>)>>,
    /// Ends with the start of what the child wrote to its standard error.
    complaint: Option<JoinHandle<String>>,
}

impl Process {
    pub fn start(arguments: &[OsString], allowance: Allowance) -> io::Result<Self> {
        let passed_on = std::env::vars_os();
        let mut child = this_program()?
            .args(arguments)
            .env_clear()
            .envs(passed_on.filter(|(name, _)| PASSED_ON.iter().any(|it| name == it)))
            .env(MEMORY_VARIABLE, allowance.memory.to_string())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()?;
        let pipes = (child.stdin.take(), child.stdout.take(), child.stderr.take());
        let (Some(orders), Some(answers), Some(mut errors)) = pipes else {
            unreachable!("all three are piped");
        };
        let (heard, frames) = mpsc::sync_channel(1);
        let mut process = Self {
            child,
            allowance,
            orders: BufWriter::new(orders),
            frames,
            complaint: None,
        };
        // An answer is held by the supervisor too, so it has a limit of its own.
        let (mut answers, most) = (BufReader::new(answers), allowance.memory / 2);
        thread::Builder::new().spawn(move || {
            loop {
                let frame = frames::read(&mut answers, most);
                let is_last = frame.is_err();
                if heard.send(frame).is_err() || is_last {
                    return;
                }
            }
        })?;
        process.complaint = Some(thread::Builder::new().spawn(move || {
            let mut start = Vec::new();
            let _ = errors.by_ref().take(2000).read_to_end(&mut start);
            let _ = io::copy(&mut errors, &mut io::sink());
            String::from_utf8_lossy(&start).trim().to_owned()
        })?);
        Ok(process)
    }

    /// Gives the process back if it can take another order.
    pub fn ask(
        mut self,
        order: &[u8],
        caller: &mut dyn Caller,
    ) -> Result<(Vec<u8>, Option<Self>), Stopped> {
        self.tell(order)?;
        let mut deadline = None;
        loop {
            match self.frames.recv_timeout(GLANCE) {
                Ok(Ok((Kind::Answer, answer))) => return Ok((answer, Some(self))),
                Ok(Ok((Kind::LastAnswer, answer))) => return Ok((answer, None)),
                Ok(Ok((Kind::Begun, _))) => deadline = Some(Instant::now() + self.allowance.time),
                Ok(Ok((Kind::Longer, more))) => {
                    let more = more.try_into().map_or(0, u64::from_le_bytes);
                    deadline = deadline.map(|at| at + Duration::from_millis(more));
                }
                Ok(Ok((Kind::Question | Kind::Told, question))) => {
                    let asked = Instant::now();
                    self.tell(&caller.reply(&question).ok_or(Stopped::Abandoned)?)?;
                    deadline = deadline.map(|at| at + asked.elapsed());
                }
                Ok(Err(error)) if error.kind() == ErrorKind::OutOfMemory => {
                    return Err(Stopped::Memory);
                }
                Ok(Err(_)) | Err(RecvTimeoutError::Disconnected) => return Err(self.cause_of_end()),
                Err(_) if caller.has_left() => return Err(Stopped::Abandoned),
                Err(_) if deadline.is_some_and(|at| Instant::now() > at) => {
                    return Err(Stopped::Time);
                }
                Err(RecvTimeoutError::Timeout) => {}
            }
        }
    }

    fn tell(&mut self, body: &[u8]) -> Result<(), Stopped> {
        frames::write(&mut self.orders, Kind::Told, body).map_err(|_| self.cause_of_end())
    }

    fn cause_of_end(&mut self) -> Stopped {
        let status = self.end();
        let complaint = self.complaint.take().and_then(|it| it.join().ok());
        match (complaint.unwrap_or_default(), status) {
            (said, _) if OUT_OF_MEMORY.iter().any(|it| said.contains(it)) => Stopped::Memory,
            (said, Ok(status)) if said.is_empty() && status.code().is_none() => Stopped::Killed,
            (said, Ok(status)) => Stopped::Crashed(format!("{status}. {said}")),
            (_, Err(error)) => Stopped::Crashed(error.to_string()),
        }
    }

    fn end(&mut self) -> io::Result<ExitStatus> {
        self.child.kill()?;
        self.child.wait()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.end();
    }
}

/// The program and arguments that start Goldboard, where it lives in another program, as in Python.
pub static HOST: OnceLock<(OsString, Vec<OsString>)> = OnceLock::new();

fn this_program() -> io::Result<Command> {
    let mut command = Command::new(match HOST.get() {
        Some((program, _)) => program.into(),
        // This name still leads to the running version after an upgrade has replaced its file.
        None if cfg!(target_os = "linux") => "/proc/self/exe".into(),
        None => std::env::current_exe()?,
    });
    command.args(HOST.get().into_iter().flat_map(|(_, arguments)| arguments));
    #[cfg(unix)]
    {
        use std::os::unix::process::CommandExt;
        // Python finds its library by this argument.
        if HOST.get().is_none() {
            command.arg0("goldboard");
        }
        // In a group of its own it does not hear Ctrl-C, and can finish what is under way.
        command.process_group(0);
    }
    Ok(command)
}
