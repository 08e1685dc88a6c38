//! Contexts.

use opencl_sys::*;

use super::platform::devices_of_type;
use crate::call::{Call, Outcome, list, properties, require, value, values};
use crate::objects::{Context, Device, Handle, Notify, Object, Shared, get, handles};
use crate::rules::Effect;

fn create(
    pairs: &[(isize, isize)],
    devices: Vec<Shared<Device>>,
    notify: Option<Notify>,
    argument: Handle,
) -> Outcome<Handle> {
    require(!devices.is_empty(), CL_INVALID_VALUE)?;
    require(notify.is_some() || argument.is_null(), CL_INVALID_VALUE)?;
    let end = (!pairs.is_empty()).then_some(0);
    let context = Context {
        devices,
        properties: pairs.iter().flat_map(|&(k, v)| [k, v]).chain(end).collect(),
        notify: notify.map(|notify| (notify, argument as usize)),
    };
    Ok(Object::new(context).publish())
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clCreateContext(
    pairs: *const isize,
    count: cl_uint,
    devices: *const Handle,
    notify: Option<Notify>,
    argument: Handle,
    status: Option<&mut cl_int>,
) -> Handle {
    Call::to("clCreateContext").create(status, |_| {
        let devices: Outcome<_> = list(devices, count as usize).iter().map(|&d| get(d)).collect();
        create(&properties(pairs), devices?, notify, argument)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clCreateContextFromType(
    pairs: *const isize,
    wanted: cl_device_type,
    notify: Option<Notify>,
    argument: Handle,
    status: Option<&mut cl_int>,
) -> Handle {
    Call::to("clCreateContextFromType").create(status, |_| {
        let pairs = properties(pairs);
        let platform = pairs.iter().find(|pair| pair.0 == CL_CONTEXT_PLATFORM);
        let devices = devices_of_type(platform.map_or(0, |pair| pair.1) as Handle, wanted)?;
        create(&pairs, devices, notify, argument)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clGetContextInfo(
    context: Handle,
    parameter: cl_uint,
    room: usize,
    answer: *mut u8,
    size: Option<&mut usize>,
) -> cl_int {
    Call::query("clGetContextInfo", parameter).answer((room, answer, size), |call| {
        let context = get::<Context>(context)?;
        let count = context.devices.len();
        Ok(match parameter {
            CL_CONTEXT_REFERENCE_COUNT => context.reference_count(call),
            CL_CONTEXT_NUM_DEVICES => value(count as cl_uint + cl_uint::from(call.has(Effect::WrongDeviceCount))),
            CL_CONTEXT_DEVICES if call.has(Effect::WrongDeviceList) => values(&vec![0_usize; count]),
            CL_CONTEXT_DEVICES => values(&handles(&context.devices)),
            CL_CONTEXT_PROPERTIES => values(&context.properties),
            _ => return Err(CL_INVALID_VALUE),
        })
    })
}
