//! The parent's end of one worker process.

use std::{
    io::{BufRead, BufReader},
    process::{Child, ChildStdin, Command, Stdio},
    sync::{
        Arc, Mutex,
        mpsc::{self, Receiver, RecvTimeoutError},
    },
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail, ensure};
use serde::de::DeserializeOwned;
use wait_timeout::ChildExt;

use super::frame;
use crate::{
    case::{Problem, ProblemKind},
    protocol::{self, AnyRequest, Message, Notice, Reply, Request, Settings},
    units::Bytes,
};

/// How long a worker may take to go once it has been told to.
const EXIT_TIMEOUT: Duration = Duration::from_secs(2);
/// How long a worker whose driver hangs may take to show that the connection to it still works.
const LAST_MESSAGE_TIMEOUT: Duration = Duration::from_secs(10);
/// A wait is made of this many short ones, so that time spent suspended (Ctrl-Z) is not held against the driver.
const TICKS: u32 = 20;
/// A driver that keeps computing gets this many time-outs to compile. One that hangs there may also spin.
const TIMEOUTS_TO_COMPILE: u32 = 10;
/// Larger transfers get more time in proportion.
const SIZE_PER_TIMEOUT: Bytes = Bytes::mib(256);
/// A connection to a board, or an emulator, may be slow to start whatever the cases' time-out is.
const START_TIMEOUT: Duration = Duration::from_secs(60);

/// Between two tries to reach a machine whose connection is down.
const RECONNECT_PAUSE: Duration = Duration::from_millis(500);

/// The worker's command ended or fell silent before the worker was ready.
#[derive(Debug, thiserror::Error)]
#[error("`{command} worker` did not answer: {how}")]
struct Unreachable {
    command: String,
    how: String,
}

/// How to start workers.
#[derive(Clone, Debug)]
pub struct Launcher {
    /// The program and its arguments, to which `worker` is added.
    pub command: Vec<String>,
    pub settings: Settings,
    /// For each answer.
    pub timeout: Duration,
}

impl Launcher {
    /// Starts a worker, which has not touched a driver yet. An error here is never the driver's fault.
    ///
    /// A connection that is down is tried again until the time-out: after an outage, `adb` goes on refusing for a moment.
    pub fn start(&self) -> Result<Link> {
        let deadline = Instant::now() + self.timeout;
        loop {
            match self.start_once() {
                Err(error) if error.is::<Unreachable>() && Instant::now() < deadline => thread::sleep(RECONNECT_PAUSE),
                started => return started,
            }
        }
    }

    /// Puts one request to a new worker, and to a second one if the connection is lost.
    pub fn ask_new_worker<R: Request>(&self, request: &R) -> Result<Reply<R::Answer>> {
        let mut is_last_try = false;
        loop {
            let mut link = self.start()?;
            match link.ask(request) {
                Err(problem) if link.is_lost() => ensure!(!is_last_try, problem.note),
                reply => return Ok(reply),
            }
            is_last_try = true;
        }
    }

    /// For the first contact, where a failure is more likely a mistake in the command than an outage.
    pub(super) fn start_once(&self) -> Result<Link> {
        let (program, arguments) = self.command.split_first().context("the worker command is empty")?;
        let command = shell_words::join(&self.command);
        let mut child = Command::new(program)
            .args(arguments)
            .arg("worker")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .with_context(|| format!("cannot start the worker `{command}`"))?;
        let (output, errors) = child.stdout.take().zip(child.stderr.take()).context("the worker has no pipes")?;

        let (sender, replies) = mpsc::channel();
        thread::spawn(move || protocol::messages(BufReader::new(output)).try_for_each(|message| sender.send(message)));
        let last_output = Arc::<Mutex<String>>::default();
        let (latest, (output_open, output_closed)) = (last_output.clone(), mpsc::channel());
        thread::spawn(move || {
            let _output_open = output_open;
            for line in BufReader::new(errors).split(b'\n').map_while(Result::ok) {
                if let (Ok(mut latest), false) = (latest.lock(), line.trim_ascii().is_empty()) {
                    *latest = String::from_utf8_lossy(line.trim_ascii()).chars().take(300).collect();
                }
            }
        });

        let mut link = Link {
            input: child.stdin.take(),
            child,
            replies,
            last_output,
            output_closed,
            timeout: self.timeout,
            lost: false,
        };
        let theirs: String = match link.receive(START_TIMEOUT.max(self.timeout)) {
            Ok(version) => version,
            Err(problem) => bail!(Unreachable { command, how: problem.note }),
        };
        let ours = protocol::version();
        ensure!(
            theirs == ours,
            "the worker `{command}` is clbandwidth {theirs}, and this is {ours}: put the same version on both"
        );
        match link.ask(&protocol::Start(self.settings.clone())) {
            Ok(()) => Ok(link),
            Err(problem) if link.is_lost() => bail!(Unreachable { command, how: problem.note }),
            Err(problem) => bail!(problem.note),
        }
    }
}

pub struct Link {
    child: Child,
    input: Option<ChildStdin>,
    replies: Receiver<Message>,
    /// The last line that the worker or its driver printed.
    last_output: Arc<Mutex<String>>,
    /// Disconnects when nothing more will be printed.
    output_closed: Receiver<()>,
    timeout: Duration,
    lost: bool,
}

impl Link {
    /// After a `Crashed` or a `Timeout`, the worker is gone.
    pub fn ask<R: Request>(&mut self, request: &R) -> Reply<R::Answer> {
        let request: AnyRequest = request.clone().into();
        if let Some(input) = &mut self.input {
            // A worker that cannot be written to has ended, and `receive` says how.
            let _ = protocol::send(input, &request);
        }
        let timeout = match &request {
            AnyRequest::Time(protocol::Time(case, _)) => self.timeout * case.size.0.div_ceil(SIZE_PER_TIMEOUT.0) as u32,
            AnyRequest::PrepareFrames(protocol::PrepareFrames(workload)) => {
                frame::timeout(self.timeout, workload, None)
            }
            AnyRequest::RunSpell(protocol::RunSpell(workload, plan)) => {
                frame::timeout(self.timeout, workload, Some(plan))
            }
            _ => self.timeout,
        };
        match self.receive::<Reply<R::Answer>>(timeout)? {
            Err(crash) if crash.kind == ProblemKind::Crashed => {
                self.end();
                Err(self.with_last_output(crash))
            }
            reply => reply,
        }
    }

    /// Whether the worker ended or fell silent with no report. A driver's crash is always reported, so this is not one.
    pub fn is_lost(&self) -> bool {
        self.lost
    }

    fn receive<T: DeserializeOwned>(&mut self, timeout: Duration) -> Reply<T> {
        match self.next_message(timeout) {
            Ok(message) => message
                .decode()
                .map_err(|error| ProblemKind::Failed.because(format!("the worker's answer is garbled: {error}"))),
            Err(RecvTimeoutError::Timeout) => {
                // A worker answers the end of its input whatever its driver is doing.
                self.input = None;
                self.lost = self.replies.recv_timeout(LAST_MESSAGE_TIMEOUT).is_err();
                self.end();
                Err(ProblemKind::Timeout.because(match self.lost {
                    true => format!("the connection to the worker was lost (silent for {timeout:?})"),
                    false => format!("no answer within {timeout:?}; if the device is only slow, raise --timeout"),
                }))
            }
            Err(RecvTimeoutError::Disconnected) => {
                self.lost = true;
                let how = self.end();
                Err(self.with_last_output(
                    ProblemKind::Crashed.because(format!("the connection to the worker was lost ({how})")),
                ))
            }
        }
    }

    /// The next message that is no [`Notice`]. The wait starts anew whenever the driver is seen to compute.
    fn next_message(&self, timeout: Duration) -> Result<Message, RecvTimeoutError> {
        let (mut silent_ticks, mut computing) = (0, Duration::ZERO);
        while silent_ticks < TICKS && computing < timeout * TIMEOUTS_TO_COMPILE {
            match self.replies.recv_timeout(timeout / TICKS) {
                Err(RecvTimeoutError::Timeout) => silent_ticks += 1,
                Err(ended) => return Err(ended),
                Ok(message) => match message.decode() {
                    Ok(Notice::Computing) => (silent_ticks, computing) = (0, computing + Notice::PERIOD),
                    // The connection has dropped in one direction.
                    Ok(Notice::InputEnded) => return Err(RecvTimeoutError::Disconnected),
                    Err(_) => return Ok(message),
                },
            }
        }
        Err(RecvTimeoutError::Timeout)
    }

    fn with_last_output(&self, mut problem: Problem) -> Problem {
        let _ = self.output_closed.recv_timeout(EXIT_TIMEOUT);
        if let Some(words) = self.last_output.lock().ok().filter(|words| !words.is_empty()) {
            problem.note += &format!("; it last printed \"{words}\"");
        }
        problem
    }

    /// The end of its input ends a worker, wherever it runs and whatever its driver is doing.
    fn end(&mut self) -> String {
        self.input = None;
        match self.child.wait_timeout(EXIT_TIMEOUT) {
            Ok(Some(status)) => status.to_string(),
            _ => {
                let _ = self.child.kill();
                // A process stuck in a kernel driver cannot be reaped, and is not waited for.
                let _ = self.child.wait_timeout(EXIT_TIMEOUT);
                "killed".into()
            }
        }
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        self.end();
    }
}
