//! Handles and their reference counts, and the objects that are too simple for a file of their own.

use std::any::Any;
use std::collections::BTreeMap;
use std::ffi::{CString, c_char, c_void};
use std::ops::Deref;
use std::ptr;
use std::sync::{Arc, Mutex};

use opencl_sys::*;

use crate::call::{Call, Outcome, value};
use crate::rules::Effect;

pub type Handle = *mut c_void;
pub type Shared<T> = Arc<Object<T>>;

/// The ICD loader finds a driver's functions through the first word of each object.
#[repr(C)]
pub struct Object<T> {
    dispatch: &'static usize,
    inner: T,
}

pub trait Kind: Any + Send + Sync {
    /// The error for a handle that is not a live object of this kind.
    const INVALID: cl_int;
}

struct Entry {
    object: Arc<dyn Any + Send + Sync>,
    /// The references that the application holds.
    count: usize,
}

static LIVE: Mutex<BTreeMap<usize, Entry>> = Mutex::new(BTreeMap::new());

impl<T: Kind> Object<T> {
    pub fn new(inner: T) -> Shared<T> {
        let dispatch = &crate::api::DISPATCH[0];
        Arc::new(Self { dispatch, inner })
    }

    pub fn handle(&self) -> Handle {
        ptr::from_ref(self).cast_mut().cast()
    }

    /// Gives the application its first reference.
    pub fn publish(self: Arc<Self>) -> Handle {
        let (handle, object) = (self.handle(), self);
        let entry = Entry { object, count: 1 };
        LIVE.lock().unwrap().insert(handle as usize, entry);
        handle
    }

    /// As on real drivers, the count includes the objects that depend on this one.
    pub fn reference_count(self: &Arc<Self>, call: &Call) -> Vec<u8> {
        let held = LIVE.lock().unwrap()[&(self.handle() as usize)].count;
        let dependants = Arc::strong_count(self) - 2;
        let first: usize = call.rule(Effect::CountFrom).map_or(1, |rule| rule.value());
        let stuck = call.has(Effect::StuckCount);
        let further = if stuck { 0 } else { held + dependants - 1 };
        value((first + further) as cl_uint)
    }
}

impl<T> Deref for Object<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.inner
    }
}

pub fn get<T: Kind>(handle: Handle) -> Outcome<Shared<T>> {
    let live = LIVE.lock().unwrap();
    let entry = live.get(&(handle as usize)).ok_or(T::INVALID)?;
    entry.object.clone().downcast().or(Err(T::INVALID))
}

pub fn retain<T: Kind>(name: &'static str, handle: Handle) -> cl_int {
    Call::to(name).status(|_| {
        get::<T>(handle)?;
        let mut live = LIVE.lock().unwrap();
        live.get_mut(&(handle as usize)).ok_or(T::INVALID)?.count += 1;
        Ok(())
    })
}

pub fn release<T: Kind>(name: &'static str, handle: Handle) -> cl_int {
    Call::to(name).status(|call| {
        let object = get::<T>(handle)?;
        let mut live = LIVE.lock().unwrap();
        let entry = live.get_mut(&(handle as usize)).ok_or(T::INVALID)?;
        entry.count -= 1;
        if entry.count == 0 {
            live.remove(&(handle as usize));
            if call.has(Effect::Leak) {
                std::mem::forget(object);
            }
        }
        Ok(())
    })
}

pub struct Platform {
    pub devices: Vec<Shared<Device>>,
}

pub struct Device;

pub type Notify = unsafe extern "C" fn(*const c_char, *const c_void, usize, Handle);

pub struct Context {
    pub devices: Vec<Shared<Device>>,
    pub properties: Vec<isize>,
    /// The error callback and its argument.
    pub notify: Option<(Notify, usize)>,
}

impl Kind for Platform {
    const INVALID: cl_int = CL_INVALID_PLATFORM;
}

impl Kind for Device {
    const INVALID: cl_int = CL_INVALID_DEVICE;
}

impl Kind for Context {
    const INVALID: cl_int = CL_INVALID_CONTEXT;
}

pub fn handles<T: Kind>(objects: &[Shared<T>]) -> Vec<Handle> {
    objects.iter().map(|object| object.handle()).collect()
}

pub fn notify_contexts(message: &str) {
    let callback = |entry: &Entry| entry.object.downcast_ref::<Object<Context>>()?.notify;
    let callbacks: Vec<_> = LIVE.lock().unwrap().values().filter_map(callback).collect();
    let message = CString::new(message).expect("our messages hold no NUL");
    for (notify, argument) in callbacks {
        // SAFETY: a context's callback stays valid while the context lives.
        unsafe { notify(message.as_ptr(), ptr::null(), 0, argument as Handle) };
    }
}
