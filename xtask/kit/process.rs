//! Runs a program until a deadline, and passes on its lines as they come.

use crate::deadline::Deadline;
use std::fmt;
use std::io::{self, BufRead, BufReader, Read};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::time::{Duration, Instant};

const POLL: Duration = Duration::from_millis(10);

/// How long a killed process gets to die. One that is stuck in a driver may never do so.
const GRACE: Duration = Duration::from_secs(2);

/// The rest of a line is dropped: a failed comparison may print millions of numbers.
const LONGEST_LINE: u64 = 2000;

pub enum Ending {
    Exited(ExitStatus),
    Stopped(Duration),
    NoTime,
    NotStarted(io::Error),
}

impl Ending {
    pub fn is_success(&self) -> bool {
        matches!(self, Self::Exited(status) if status.success())
    }

    /// Whether it hung or crashed, as opposed to giving an answer.
    pub fn is_violent(&self) -> bool {
        matches!(self, Self::Stopped(_)) || matches!(self, Self::Exited(status) if status.code().is_none())
    }
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Exited(status) => write!(f, "ended with {status}"),
            Self::Stopped(after) => write!(f, "was stopped after {:.0} s", after.as_secs_f64()),
            Self::NoTime => write!(f, "was not run, for lack of time"),
            Self::NotStarted(error) => write!(f, "did not start: {error}"),
        }
    }
}

/// `take` gets each line of both output streams. Whatever the program started ends with it.
pub fn run(command: Command, mut deadline: Deadline, mut take: impl FnMut(String)) -> Ending {
    if deadline.left().is_zero() {
        return Ending::NoTime;
    }
    let began = Instant::now();
    let (mut child, lines) = match start(command) {
        Ok(started) => started,
        Err(error) => return Ending::NotStarted(error),
    };
    let ending = loop {
        match lines.recv_timeout(POLL) {
            Ok(line) => {
                // Other lines do not count, since a driver that is stuck may print for ever.
                if line.starts_with("test ") {
                    deadline.note_progress();
                }
                take(line);
            }
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => std::thread::sleep(POLL),
        }
        if let Ok(Some(status)) = child.try_wait() {
            break Ending::Exited(status);
        } else if deadline.left().is_zero() {
            break Ending::Stopped(began.elapsed());
        }
    };
    kill_group(&mut child);
    let end_of_grace = Instant::now() + GRACE;
    let grace = || end_of_grace.checked_duration_since(Instant::now());
    while let Some(line) = grace().and_then(|left| lines.recv_timeout(left).ok()) {
        take(line);
    }
    // Its memory on the GPU is free only once it is gone.
    while grace().is_some() && matches!(child.try_wait(), Ok(None)) {
        std::thread::sleep(POLL);
    }
    ending
}

/// It consumes the command, which would otherwise keep the pipe open.
fn start(mut command: Command) -> io::Result<(Child, Receiver<String>)> {
    let (reader, writer) = io::pipe()?;
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    let child = command.stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer).spawn()?;
    let (sender, lines) = sync_channel(1024);
    std::thread::spawn(move || {
        let mut reader = BufReader::new(reader);
        std::iter::from_fn(|| read_line(&mut reader)).try_for_each(|line| sender.send(line))
    });
    Ok((child, lines))
}

fn read_line(reader: &mut impl BufRead) -> Option<String> {
    let mut bytes = Vec::new();
    let count = reader.take(LONGEST_LINE).read_until(b'\n', &mut bytes).ok().filter(|&count| count > 0)?;
    if count as u64 == LONGEST_LINE && !bytes.ends_with(b"\n") {
        reader.skip_until(b'\n').ok()?;
        bytes.extend("…".bytes());
    }
    Some(String::from_utf8_lossy(&bytes).trim_end().to_owned())
}

fn kill_group(child: &mut Child) {
    #[cfg(unix)]
    // SAFETY: `kill` touches no memory. The child leads a group of its own, whose number is not used again while it has members.
    unsafe {
        libc::kill(-(child.id() as libc::pid_t), libc::SIGKILL);
    }
    // It may have ended already.
    _ = child.kill();
}
