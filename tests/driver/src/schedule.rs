//! Queues and events. A command runs as it is enqueued or, in strict mode, as late as is legal:
//! when something waits for it, and on an out-of-order queue the newest first. `background.rs` has a third way.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{LazyLock, Mutex, OnceLock};
use std::thread;
use std::time::{Duration, Instant};

use opencl_sys::*;

use crate::background;
use crate::call::{Call, Outcome, list, require};
use crate::objects::{Context, Device, Handle, Kind, Object, Shared, get};
use crate::rules::{Effect, strict};

pub struct Queue {
    pub context: Shared<Context>,
    pub device: Shared<Device>,
    pub properties: cl_command_queue_properties,
    /// The error of a command that ran in the background, until `clFinish` reports it.
    pub error: Mutex<Option<cl_int>>,
}

pub struct Event {
    number: u64,
    pub queue: Shared<Queue>,
    pub command_type: cl_command_type,
    pub queued: u64,
    pub ran: OnceLock<Ran>,
}

pub struct Ran {
    pub start: u64,
    pub end: u64,
    pub outcome: Outcome,
}

impl Kind for Queue {
    const INVALID: cl_int = CL_INVALID_COMMAND_QUEUE;
}

impl Kind for Event {
    const INVALID: cl_int = CL_INVALID_EVENT;
}

pub struct Command {
    pub event: Shared<Event>,
    pub after: Vec<u64>,
    /// Whether the device has been told of it.
    pub flushed: bool,
    /// `None` while it runs in the background.
    pub work: Option<Work>,
}

pub struct Work {
    busy: Duration,
    body: Box<dyn FnOnce() -> Outcome + Send>,
}

impl Work {
    pub fn run(self) -> Ran {
        let start = now();
        thread::sleep(self.busy);
        let outcome = (self.body)();
        Ran { start, end: now(), outcome }
    }
}

/// The commands that have not ended, by their events' numbers.
pub type Pending = BTreeMap<u64, Command>;

/// Held while commands run in the foreground, so they run one at a time.
pub static PENDING: Mutex<Pending> = Mutex::new(BTreeMap::new());

/// The arguments that every `clEnqueue*` call has.
pub struct Submission<'a> {
    pub queue: Shared<Queue>,
    after: Vec<u64>,
    event: Option<&'a mut Handle>,
    blocking: bool,
    busy: Duration,
}

impl<'a> Submission<'a> {
    pub unsafe fn new(
        call: &Call,
        queue: Handle,
        count: cl_uint,
        events: *const Handle,
        event: Option<&'a mut Handle>,
    ) -> Outcome<Self> {
        require(events.is_null() == (count == 0), CL_INVALID_EVENT_WAIT_LIST)?;
        let number = |&event| get::<Event>(event).map(|event| event.number);
        let after: Outcome<_> = list(events, count as usize).iter().map(number).collect();
        let busy = call.rule(Effect::Busy).map_or(Duration::ZERO, |rule| rule.seconds());
        Ok(Self { queue: get(queue)?, after: after.or(Err(CL_INVALID_EVENT_WAIT_LIST))?, event, blocking: false, busy })
    }

    pub fn blocking(mut self, blocking: cl_bool) -> Self {
        self.blocking = blocking != CL_FALSE;
        self
    }

    pub fn submit(mut self, command_type: cl_command_type, work: impl FnOnce() -> Outcome + Send + 'static) -> Outcome {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        let queued = now();
        let mut pending = PENDING.lock().unwrap();
        let in_order = self.queue.properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE == 0;
        let mut earlier = on_queue(&pending, &self.queue).rev();
        if [CL_COMMAND_MARKER, CL_COMMAND_BARRIER].contains(&command_type) && self.after.is_empty() {
            self.after.extend(earlier.rev().map(|event| event.number));
        } else {
            let previous = earlier.find(|e| in_order || e.command_type == CL_COMMAND_BARRIER);
            self.after.extend(previous.map(|event| event.number));
            drop(earlier);
        }
        let number = NEXT.fetch_add(1, Ordering::Relaxed);
        let event = Object::new(Event { number, queue: self.queue, command_type, queued, ran: OnceLock::new() });
        let work = Some(Work { busy: self.busy, body: Box::new(work) });
        pending.insert(number, Command { event: event.clone(), after: self.after, flushed: false, work });
        drop(pending);
        if self.blocking || !(strict() || background::is_on()) {
            wait(&event)?;
        } else if !strict() {
            flush(&event.queue);
        }
        if let Some(place) = self.event {
            *place = event.publish();
        }
        Ok(())
    }
}

pub fn flush(queue: &Shared<Queue>) {
    if background::is_on() {
        let mut pending = PENDING.lock().unwrap();
        for command in pending.values_mut().filter(|command| command.event.queue.handle() == queue.handle()) {
            command.flushed = true;
        }
        background::wake();
    }
}

pub fn wait(event: &Event) -> Outcome {
    if background::is_on() {
        flush(&event.queue);
        background::wait_until(|pending| !pending.contains_key(&event.number));
        return event.ran.wait().outcome;
    }
    run(&mut PENDING.lock().unwrap(), vec![event.number])
}

pub fn finish(queue: &Shared<Queue>) -> Outcome {
    if background::is_on() {
        flush(queue);
        background::wait_until(|pending| on_queue(pending, queue).next().is_none());
        return queue.error.lock().unwrap().take().map_or(Ok(()), Err);
    }
    let mut pending = PENDING.lock().unwrap();
    let all = on_queue(&pending, queue).map(|e| e.number).collect();
    run(&mut pending, all)
}

/// What `clGetEventInfo` says of a command. Where nothing runs in the background, polling is a way of waiting.
pub fn status(event: &Event) -> cl_int {
    if !background::is_on() {
        let _ = wait(event);
    }
    match PENDING.lock().unwrap().get(&event.number) {
        Some(Command { work: None, .. }) => CL_RUNNING,
        Some(Command { flushed: true, .. }) => CL_SUBMITTED,
        Some(_) => CL_QUEUED,
        None => event.ran.wait().outcome.err().unwrap_or(CL_COMPLETE),
    }
}

fn on_queue<'a>(pending: &'a Pending, queue: &'a Shared<Queue>) -> impl DoubleEndedIterator<Item = &'a Shared<Event>> {
    let events = pending.values().map(|command| &command.event);
    events.filter(|event| event.queue.handle() == queue.handle())
}

/// Runs the wanted commands, last first, and before each whatever it waits for.
fn run(pending: &mut Pending, mut wanted: Vec<u64>) -> Outcome {
    let mut worst = Ok(());
    while let Some(number) = wanted.pop() {
        let Some(command) = pending.get_mut(&number) else {
            continue;
        };
        if !command.after.is_empty() {
            wanted.push(number);
            wanted.append(&mut command.after);
        } else if let Some(Command { event, work: Some(work), .. }) = pending.remove(&number) {
            worst = worst.and(event.ran.get_or_init(|| work.run()).outcome);
        }
    }
    worst
}

/// The device's clock, in nanoseconds. It is never zero.
fn now() -> u64 {
    static EPOCH: LazyLock<Instant> = LazyLock::new(Instant::now);
    1_000_000_000 + EPOCH.elapsed().as_nanos() as u64
}
