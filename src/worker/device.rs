//! What an open device holds.

use std::{
    cell::{OnceCell, RefCell},
    collections::HashMap,
    ptr::null_mut,
    rc::Rc,
};

use cl3::ext::{CL_DEVICE_TYPE_ALL, cl_device_id};
use opencl3::{context::Context, device::Device as ClDevice, platform::Platform};

use super::{
    cl::{Call, Queue},
    error::Result,
    kernels::Kernels,
    memory::{CopyThreads, tuning},
    resources::Resources,
};
use crate::{
    case::{ProblemKind, QueueMode},
    protocol::Settings,
    setup::Device,
};

pub struct OpenDevice {
    pub description: Device,
    pub context: Rc<Context>,
    pub kernels: Kernels,
    pub resources: Rc<Resources>,
    pub threads: Rc<CopyThreads>,
    queues: RefCell<HashMap<(usize, QueueMode), Rc<Queue>>>,
    with_peer: OnceCell<Result<Box<Self>>>,
}

impl OpenDevice {
    pub fn new(device: ClDevice, description: Device, settings: &Settings) -> Result<Self> {
        let context = context_of(&[device.id()])?;
        Ok(Self {
            // The compiler takes its memory before the budget is set.
            kernels: Kernels::new(&context, description.kind)?,
            resources: Rc::new(Resources::new(&description, settings)?),
            threads: Rc::new(CopyThreads::new(tuning(), description.kind)?),
            description,
            context,
            queues: RefCell::default(),
            with_peer: OnceCell::new(),
        })
    }

    /// The same device in a context with a second one. That changes how a driver treats buffers, so only
    /// `cross-device` sees it.
    pub fn with_peer(&self) -> Result<&Self> {
        self.with_peer.get_or_init(|| self.open_with_peer().map(Box::new)).as_deref().map_err(Clone::clone)
    }

    fn open_with_peer(&self) -> Result<Self> {
        let device = self.context.default_device();
        let platform = Platform::new(ClDevice::new(device).platform().called("clGetDeviceInfo")?);
        let devices = platform.get_devices(CL_DEVICE_TYPE_ALL).called("clGetDeviceIDs")?;
        let peer = devices.into_iter().find(|&other| other != device);
        let peer = peer.ok_or_else(|| ProblemKind::Unsupported.because("the platform has no second device"))?;
        let context = context_of(&[device, peer])?;
        Ok(Self {
            description: self.description.clone(),
            kernels: Kernels::new(&context, self.description.kind)?,
            context,
            resources: self.resources.clone(),
            threads: self.threads.clone(),
            queues: RefCell::default(),
            with_peer: OnceCell::new(),
        })
    }

    /// Queues are numbered from 0. Where the context has two devices, they take turns.
    pub fn queue(&self, index: usize, mode: QueueMode) -> Result<Rc<Queue>> {
        if let Some(queue) = self.queues.borrow().get(&(index, mode)) {
            return Ok(queue.clone());
        }
        let devices = self.context.devices();
        let queue = Rc::new(Queue::new(&self.context, devices[index % devices.len()], mode)?);
        self.queues.borrow_mut().insert((index, mode), queue.clone());
        Ok(queue)
    }

    /// After an error, waits for what is still queued, and then drops the buffers, which may have been left mapped.
    pub fn recover(&self) {
        for queue in self.queues.borrow().values() {
            let _ = queue.finish();
            queue.device_time();
        }
        self.kernels.reset();
        self.resources.pools.clear_one_size();
    }
}

fn context_of(devices: &[cl_device_id]) -> Result<Rc<Context>> {
    Context::from_devices(devices, &[], None, null_mut()).called("clCreateContext").map(Rc::new)
}
