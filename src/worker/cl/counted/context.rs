//! Contexts that have an error callback.

use std::{
    ffi::{CStr, c_char, c_void},
    ptr::null_mut,
    sync::Mutex,
};

use cl3::{context::get_context_info, ext::*, info_type::InfoType};
use itertools::Itertools;
use opencl3::{device::Device, platform::Platform};

use super::Counted;
use crate::worker::{
    cl::{Call, call, create},
    error::Result,
};

pub struct Context(pub(super) cl_context);

impl Context {
    pub fn from_list(platform: Platform, devices: &[Device]) -> Result<Self> {
        let (properties, ids) = (properties(platform), devices.iter().map(Device::id).collect_vec());
        // SAFETY: the properties end with zero, the count is the list's, and the callback takes no data.
        unsafe { create!(clCreateContext(properties.as_ptr(), ids.len() as _, ids.as_ptr(), Some(notify), null_mut())) }
            .map(Self)
    }

    pub fn from_type(platform: Platform, kind: cl_device_type) -> Result<Self> {
        let properties = properties(platform);
        // SAFETY: the properties end with zero, and the callback takes no data.
        unsafe { create!(clCreateContextFromType(properties.as_ptr(), kind, Some(notify), null_mut())) }.map(Self)
    }

    pub fn device_count(&self) -> Result<usize> {
        Ok(u32::from(self.info(CL_CONTEXT_NUM_DEVICES)?) as usize)
    }

    /// Whether it lists these devices and no others, in any order.
    pub fn lists_exactly(&self, devices: &[Device]) -> Result<bool> {
        let listed = Vec::<isize>::from(self.info(CL_CONTEXT_DEVICES)?).into_iter().sorted();
        Ok(listed.eq(devices.iter().map(|device| device.id() as isize).sorted()))
    }

    fn info(&self, name: cl_context_info) -> Result<InfoType> {
        get_context_info(self.0, name).called("clGetContextInfo")
    }
}

impl Counted for Context {
    fn references(&self) -> Result<u32> {
        self.info(CL_CONTEXT_REFERENCE_COUNT).map(u32::from)
    }

    fn retain(&self) -> Result<Self> {
        // SAFETY: our reference keeps the context alive.
        unsafe { call!(clRetainContext(self.0)) }.map(|()| Self(self.0))
    }

    fn release(self) -> Result<()> {
        // SAFETY: the reference is ours to give up.
        unsafe { call!(clReleaseContext(self.0)) }
    }
}

fn properties(platform: Platform) -> [cl_context_properties; 3] {
    [CL_CONTEXT_PLATFORM as _, platform.id() as _, 0]
}

static MESSAGES: Mutex<Vec<String>> = Mutex::new(Vec::new());

unsafe extern "C" fn notify(text: *const c_char, _: *const c_void, _: usize, _: *mut c_void) {
    if let (false, Ok(mut messages)) = (text.is_null(), MESSAGES.lock()) {
        // SAFETY: the driver passes a C string.
        messages.push(unsafe { CStr::from_ptr(text) }.to_string_lossy().trim().into());
    }
}

/// What the driver has sent to the error callback of any of these contexts.
pub fn callback_messages() -> Vec<String> {
    MESSAGES.lock().map(|messages| messages.clone()).unwrap_or_default()
}

pub fn clear_callback_messages() {
    if let Ok(mut messages) = MESSAGES.lock() {
        messages.clear();
    }
}
