//! Making contexts, and asking about them.

use std::time::Duration;

use cl3::ext::{CL_DEVICE_TYPE_CPU, CL_DEVICE_TYPE_DEFAULT, CL_DEVICE_TYPE_GPU};
use opencl3::device::Device;

use super::{Subject, eventually, reference_steps, require, require_support};
use crate::{
    case::{Grade, Graded},
    setup::DeviceKind,
    worker::{
        cl::{
            Call,
            counted::{Buffer, Context, Counted, callback_messages},
        },
        error::Result,
    },
};

pub fn from_list(subject: &Subject) -> Result<Graded> {
    holds_exactly(Context::from_list(subject.platform, &subject.devices)?, &subject.devices)
}

pub fn from_type(subject: &Subject) -> Result<Graded> {
    let kind = match subject.described.kind {
        DeviceKind::Gpu => CL_DEVICE_TYPE_GPU,
        DeviceKind::Cpu => CL_DEVICE_TYPE_CPU,
        DeviceKind::Accelerator => subject.device.dev_type().called("clGetDeviceInfo")? & !CL_DEVICE_TYPE_DEFAULT,
    };
    let of_kind = subject.platform.get_devices(kind).called("clGetDeviceIDs")?;
    let devices: Vec<_> = subject.devices.iter().copied().filter(|device| of_kind.contains(&device.id())).collect();
    holds_exactly(Context::from_type(subject.platform, kind)?, &devices)
}

fn holds_exactly(context: Context, devices: &[Device]) -> Result<Graded> {
    let (count, expected) = (context.device_count()?, devices.len());
    require(count == expected, || format!("CL_CONTEXT_NUM_DEVICES is {count}, and should be {expected}"))?;
    let is_same = context.lists_exactly(devices)?;
    require(is_same, || "CL_CONTEXT_DEVICES lists other devices than the context was made from".into())?;
    context.release()?;
    Ok(Grade::Pass.because(format!("the device count ({count}) and list read back")))
}

/// A driver need not use the callback, and may call it late.
pub fn callback(subject: &Subject) -> Result<Graded> {
    let heard = subject.with_queue(0, |context, _| {
        require(Buffer::new(context, 0).is_err(), || "clCreateBuffer made a buffer of 0 bytes".into())?;
        eventually(Duration::from_millis(100), || Ok(!callback_messages().is_empty()))
    })?;
    require_support(heard, "a deliberate error did not reach the callback, which the specification allows")?;
    Ok(Grade::Pass.because("a deliberate error reached the callback"))
}

pub fn references(subject: &Subject) -> Result<Graded> {
    let context = Context::from_list(subject.platform, &[subject.device])?;
    let graded = reference_steps(&context)?;
    context.release().map(|()| graded)
}
