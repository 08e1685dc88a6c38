//! A context with its queues and kernels.

use std::{cell::RefCell, collections::HashMap, ptr::null_mut, rc::Rc};

use cl3::ext::cl_device_id;
use opencl3::context::Context;

use super::{
    cl::{Call, Queue},
    kernels::Kernels,
};
use crate::{case::QueueMode, protocol::Reply, setup::DeviceKind};

pub struct Station {
    pub context: Rc<Context>,
    pub kernels: Kernels,
    queues: RefCell<HashMap<(usize, QueueMode), Rc<Queue>>>,
}

impl Station {
    pub fn new(devices: &[cl_device_id], kind: DeviceKind) -> Reply<Self> {
        let context = Rc::new(Context::from_devices(devices, &[], None, null_mut()).called("clCreateContext")?);
        Ok(Self { kernels: Kernels::new(context.clone(), kind)?, context, queues: RefCell::default() })
    }

    /// The first or second queue. The second is on the second device, where the context has one.
    pub fn queue(&self, index: usize, mode: QueueMode) -> Reply<Rc<Queue>> {
        if let Some(queue) = self.queues.borrow().get(&(index, mode)) {
            return Ok(queue.clone());
        }
        let devices = self.context.devices();
        let queue = Rc::new(Queue::new(&self.context, devices[index % devices.len()], mode)?);
        self.queues.borrow_mut().insert((index, mode), queue.clone());
        Ok(queue)
    }

    /// After an error, lets what is still queued run out before its memory is freed.
    pub fn settle(&self) {
        for queue in self.queues.borrow().values() {
            let _ = queue.finish();
            queue.device_time();
        }
        self.kernels.reset();
    }
}
