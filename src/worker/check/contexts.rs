//! Making contexts, and asking about them.

use std::{ptr::null_mut, time::Duration};

use cl3::{context::get_context_info, ext::*};
use itertools::Itertools;

use super::{
    eventually, reference_steps, require, require_support,
    session::{Subject, context_count, has_callback_messages, notify},
};
use crate::{
    case::{Grade, Graded},
    setup::DeviceKind,
    worker::cl::{Call, call, create},
    worker::error::Result,
};

pub fn from_list(subject: &Subject) -> Result<Graded> {
    holds_exactly(subject.context(&subject.devices)?, &subject.devices)
}

pub fn from_type(subject: &Subject) -> Result<Graded> {
    let kind = match subject.described.kind {
        DeviceKind::Gpu => CL_DEVICE_TYPE_GPU,
        DeviceKind::Cpu => CL_DEVICE_TYPE_CPU,
        DeviceKind::Accelerator => subject.device.dev_type().called("clGetDeviceInfo")? & !CL_DEVICE_TYPE_DEFAULT,
    };
    let mut devices = subject.platform.get_devices(kind).called("clGetDeviceIDs")?;
    devices.retain(|device| subject.devices.contains(device));
    let properties = subject.context_properties();
    holds_exactly(create!(clCreateContextFromType(properties.as_ptr(), kind, Some(notify), null_mut()))?, &devices)
}

fn holds_exactly(context: cl_context, devices: &[cl_device_id]) -> Result<Graded> {
    let info = |name| get_context_info(context, name).called("clGetContextInfo");
    let (count, expected) = (u32::from(info(CL_CONTEXT_NUM_DEVICES)?) as usize, devices.len());
    require(count == expected, || format!("CL_CONTEXT_NUM_DEVICES is {count}, and should be {expected}"))?;
    let listed = Vec::<isize>::from(info(CL_CONTEXT_DEVICES)?).into_iter().sorted();
    let same = listed.eq(devices.iter().map(|&device| device as isize).sorted());
    require(same, || "CL_CONTEXT_DEVICES lists other devices than the context was made from".into())?;
    call!(clReleaseContext(context))?;
    Ok(Grade::Pass.because(format!("the device count ({count}) and list read back")))
}

/// A driver need not use the callback, and may call it late.
pub fn callback(subject: &Subject) -> Result<Graded> {
    let heard = subject.with_session(0, |session| {
        require(session.buffer(0).is_err(), || "clCreateBuffer made a buffer of 0 bytes".into())?;
        eventually(Duration::from_millis(100), || Ok(has_callback_messages()))
    })?;
    require_support(heard, "a deliberate error did not reach the callback, which the specification allows")?;
    Ok(Grade::Pass.because("a deliberate error reached the callback"))
}

pub fn references(subject: &Subject) -> Result<Graded> {
    let context = subject.context(&[subject.device.id()])?;
    let release = || call!(clReleaseContext(context));
    let graded = reference_steps(|| context_count(context), || call!(clRetainContext(context)), release)?;
    release().map(|()| graded)
}
