//! The device under test.

use cl3::ext::cl_command_queue_properties;
use opencl3::{device::Device, platform::Platform};

use crate::{
    setup,
    worker::{
        cl::{
            Call,
            counted::{Context, Counted, Queue},
        },
        driver,
        error::Result,
    },
};

pub struct Subject {
    pub device: Device,
    pub described: setup::Device,
    pub platform: Platform,
    /// All the platform's devices that can be used, with this one first.
    pub devices: Vec<Device>,
}

impl Subject {
    pub fn new(device: Device) -> Result<Self> {
        let platform = Platform::new(device.platform().called("clGetDeviceInfo")?);
        let others = driver::devices(&platform)?.into_iter();
        let others = others.filter(|other| other.id() != device.id() && other.available().unwrap_or(false));
        let devices = [device].into_iter().chain(others).collect();
        Ok(Self { device, described: driver::describe(device)?, platform, devices })
    }

    /// Runs `check` with a context and a queue of this device alone, and releases them.
    pub fn with_queue<T>(
        &self,
        properties: cl_command_queue_properties,
        check: impl FnOnce(&Context, &Queue) -> Result<T>,
    ) -> Result<T> {
        let context = Context::from_list(self.platform, &[self.device])?;
        let queue = Queue::new(&context, self.device, properties)?;
        let result = check(&context, &queue)?;
        queue.release()?;
        context.release()?;
        Ok(result)
    }
}
