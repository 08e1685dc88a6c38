//! Buffers, images, SVM and imports: where their bytes are, and what may be done with them.

use std::ops::Range;
use std::sync::{Mutex, OnceLock};
use std::time::Duration;

use opencl_sys::*;

use crate::bytes::{ALIGNMENT, Damage, Extent, Place, transfer};
use crate::call::{Call, Outcome, forbid, require};
use crate::capacity::Allocation;
use crate::dma_heap::DmaBuf;
use crate::objects::{Context, Handle, Kind, Shared, get};
use crate::rules::{Effect, separate_memory, setting, strict};
use crate::schedule::Submission;
use crate::{identity, uncached};

pub struct Memory {
    pub context: Shared<Context>,
    pub flags: cl_mem_flags,
    /// A buffer is one row.
    pub extent: Extent,
    /// What kernels see.
    pub device: Place,
    /// Where maps must appear: the application's own memory, or an SVM pointer.
    pub host: Option<Place>,
    pub form: Form,
    allocation: Mutex<Allocation>,
    /// The middle cache line as the last kernel left it.
    pub line_after_kernel: Mutex<Vec<u8>>,
    /// Where maps that cost a copy appear.
    shadow: OnceLock<Place>,
    maps: Mutex<Vec<Mapping>>,
    /// The application's callbacks, and their arguments.
    pub destructors: Mutex<Vec<(Destructor, usize)>>,
}

pub type Destructor = extern "C" fn(Handle, Handle);

pub enum Form {
    Buffer,
    Image { format: cl_image_format, pixel: usize },
    Svm,
    ImportedHost,
    ImportedDmaBuf { buffer: DmaBuf, consistent: bool },
}

#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Read,
    Write,
}

struct Mapping {
    device: Place,
    host: Place,
    extent: Extent,
    flags: cl_map_flags,
}

impl Mapping {
    fn access(&self) -> Access {
        Access::of_map(self.flags)
    }
}

impl Access {
    fn of_map(flags: cl_map_flags) -> Self {
        if flags == CL_MAP_READ { Self::Read } else { Self::Write }
    }
}

impl Form {
    fn is_imported(&self) -> bool {
        matches!(self, Self::ImportedHost | Self::ImportedDmaBuf { .. })
    }
}

/// The names by which rules pick out a map with these flags, and its unmap.
pub fn map_names(flags: cl_map_flags) -> (&'static str, &'static str) {
    match flags {
        CL_MAP_READ => ("map-read", "unmap-read"),
        CL_MAP_WRITE_INVALIDATE_REGION => ("map-invalidate", "unmap-invalidate"),
        _ => ("map-write", "unmap-write"),
    }
}

/// The name by which rules pick out commands on a buffer with a host pointer.
pub fn flag_name(memory: Handle) -> &'static str {
    match get::<Memory>(memory).map_or(0, |memory| memory.flags & (CL_MEM_ALLOC_HOST_PTR | CL_MEM_USE_HOST_PTR)) {
        CL_MEM_ALLOC_HOST_PTR => "alloc-host-ptr",
        CL_MEM_USE_HOST_PTR => "use-host-ptr",
        _ => "",
    }
}

impl Kind for Memory {
    const INVALID: cl_int = CL_INVALID_MEM_OBJECT;
}

/// The host memory that live objects stand on.
static CLAIMS: Mutex<Vec<Range<usize>>> = Mutex::new(Vec::new());

pub fn overlap(a: &Range<usize>, b: &Range<usize>) -> bool {
    a.start < b.end && b.start < a.end
}

impl Memory {
    pub fn new(
        context: Shared<Context>,
        flags: cl_mem_flags,
        extent: Extent,
        (device, host): (Place, Option<Place>),
        form: Form,
    ) -> Outcome<Self> {
        let allocation =
            if form.is_imported() { Allocation::Imported } else { Allocation::new(extent.iter().product())? };
        if let Some(host) = &host {
            let mut claims = CLAIMS.lock().unwrap();
            let span = host.span(extent);
            let taken = claims.iter().any(|claim| overlap(claim, &span));
            forbid(strict() && taken, "two live buffers on one host pointer")?;
            // Whole pages are imported, and two unaligned imports may not share one.
            let pages = span.start / 4096 * 4096..span.end.next_multiple_of(4096);
            let shared = claims.iter().any(|claim| overlap(claim, &pages));
            let unaligned = matches!(form, Form::ImportedHost) && span.start != pages.start;
            forbid(unaligned && shared, "an unaligned import of a page in use")?;
            claims.push(span);
        }
        Ok(Self {
            context,
            flags,
            extent,
            device,
            host,
            form,
            allocation: Mutex::new(allocation),
            line_after_kernel: Mutex::default(),
            shadow: OnceLock::new(),
            maps: Mutex::default(),
            destructors: Mutex::default(),
        })
    }

    /// A buffer or image as `clCreateBuffer` and `clCreateImage` make it.
    pub unsafe fn create(
        call: &Call,
        context: Shared<Context>,
        flags: cl_mem_flags,
        extent: Extent,
        host: Place,
        form: Form,
    ) -> Outcome<Self> {
        let device_access = CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY;
        let host_access = CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS;
        let with_pointer = CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR;
        let backing = CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR;
        for exclusive in [device_access, host_access, with_pointer, backing] {
            require((flags & exclusive).count_ones() <= 1, CL_INVALID_VALUE)?;
        }
        let given = host.address != 0;
        require(given == (flags & with_pointer != 0), CL_INVALID_HOST_PTR)?;
        let size = extent.iter().product();
        require(size > 0, CL_INVALID_BUFFER_SIZE)?;
        let used = (flags & CL_MEM_USE_HOST_PTR != 0).then(|| host.clone());
        let keeps_copy = separate_memory() || setting(Effect::HostPtrCopies).is_some();
        let device = match &used {
            Some(host) if !keeps_copy && host.address % ALIGNMENT == 0 => host.clone(),
            _ => Place::allocate_on_device(size)?.pitched(0, 0, extent),
        };
        if given {
            transfer(&host, &device, extent, call.damage());
        }
        Self::new(context, flags, extent, (device, used), form)
    }

    pub fn size(&self) -> usize {
        self.extent.iter().product()
    }

    pub fn note_use(&self) -> Outcome {
        self.allocation.lock().unwrap().note_use(self.size())
    }

    pub fn is_mapped(&self, access: Access) -> bool {
        self.maps.lock().unwrap().iter().any(|m| m.access() == access)
    }

    pub fn map_count(&self) -> usize {
        self.maps.lock().unwrap().len()
    }

    /// Checks that a command other than a kernel may read or write a box of the device's memory.
    pub fn allow(&self, access: Access, place: &Place, extent: Extent) -> Outcome {
        require(!extent.contains(&0), CL_INVALID_VALUE)?;
        let span = place.span(extent);
        require(span.end <= self.device.span(self.extent).end, CL_INVALID_VALUE)?;
        let kernels_only = identity::current().import_version() < Some(make_version(1, 1, 0));
        forbid(self.form.is_imported() && kernels_only, "a transfer on imported memory")?;
        let clashes = |map: &Mapping| {
            overlap(&map.device.span(map.extent), &span) && (access == Access::Write || map.access() == Access::Write)
        };
        let mapped = self.maps.lock().unwrap().iter().any(clashes);
        forbid(strict() && mapped, "a command on a region that is mapped")?;
        self.note_use()
    }

    /// Checks a read, write or map against the host-access hints.
    pub fn allow_host(&self, access: Access) -> Outcome {
        let against = match access {
            Access::Read => CL_MEM_HOST_WRITE_ONLY,
            Access::Write => CL_MEM_HOST_READ_ONLY,
        };
        let hinted = self.flags & (against | CL_MEM_HOST_NO_ACCESS) != 0;
        forbid(hinted, "host access against the buffer's flags")
    }

    pub fn map(
        &self,
        call: &Call,
        submission: Submission,
        command_type: cl_command_type,
        flags: cl_map_flags,
        (origin, extent): (Extent, Extent),
    ) -> Outcome<Place> {
        let invalidate = flags & CL_MAP_WRITE_INVALIDATE_REGION != 0;
        let alone = flags == CL_MAP_WRITE_INVALIDATE_REGION;
        require(alone || !invalidate, CL_INVALID_VALUE)?;
        let access = Access::of_map(flags);
        self.allow_host(access)?;
        if flags & CL_MAP_READ != 0 {
            self.allow_host(Access::Read)?;
        }
        let device = self.device.clone().at(origin);
        self.allow(access, &device, extent)?;
        let host = self.map_place(origin, extent)?;
        let (from, to, damage) = (device.clone(), host.clone(), call.damage());
        // The application's own memory stays cached.
        let uncached = call.rule(Effect::Uncached).filter(|_| self.flags & CL_MEM_USE_HOST_PTR == 0);
        submission.submit(command_type, move || {
            // SAFETY: both places were checked to hold the extent.
            unsafe {
                if !invalidate {
                    transfer(&from, &to, extent, damage);
                } else if strict() {
                    to.poison(extent);
                }
                if let Some(rule) = uncached {
                    uncached::set_trap(&to.span(extent), Duration::from_nanos(rule.value()));
                }
            }
            Ok(())
        })?;
        self.maps.lock().unwrap().push(Mapping { device, host: host.clone(), extent, flags });
        Ok(host)
    }

    fn map_place(&self, origin: Extent, extent: Extent) -> Outcome<Place> {
        if let Some(host) = &self.host {
            Ok(host.clone().at(origin))
        } else if !separate_memory() {
            Ok(self.device.clone().at(origin))
        } else if let Form::Image { .. } = self.form {
            let pitch = (extent[0] + 1).next_multiple_of(64);
            Ok(Place::allocate(pitch * extent[1])?.pitched(pitch, 0, extent))
        } else if setting(Effect::MapsAllocate).is_some() {
            Ok(Place::malloc(extent[0]))
        } else if strict() {
            Place::allocate(extent[0])
        } else if let Some(shadow) = self.shadow.get() {
            Ok(shadow.clone().at(origin))
        } else {
            let pages = Place::allocate(self.size())?;
            Ok(self.shadow.get_or_init(|| pages).clone().at(origin))
        }
    }

    /// The name and size by which rules pick out the unmap of an address.
    pub fn describe_unmap(&self, address: usize) -> (&'static str, usize) {
        let maps = self.maps.lock().unwrap();
        let found = maps.iter().find(|map| map.host.address == address);
        found.map_or(("", 0), |map| (map_names(map.flags).1, map.extent.iter().product()))
    }

    pub fn unmap(
        &self,
        damage: Damage,
        submission: Submission,
        command_type: cl_command_type,
        address: usize,
    ) -> Outcome {
        let mut maps = self.maps.lock().unwrap();
        let index = maps.iter().position(|map| map.host.address == address);
        let map = maps.remove(index.ok_or(CL_INVALID_VALUE)?);
        drop(maps);
        submission.submit(command_type, move || {
            // SAFETY: both places were checked when they were mapped.
            unsafe {
                uncached::clear_trap(&map.host.span(map.extent));
                if map.access() == Access::Write {
                    transfer(&map.host, &map.device, map.extent, damage);
                }
            }
            Ok(())
        })
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        let mut claims = CLAIMS.lock().unwrap();
        let span = self.host.as_ref().map(|host| host.span(self.extent));
        if let Some(index) = claims.iter().position(|c| Some(c) == span.as_ref()) {
            claims.swap_remove(index);
        }
        // The object is gone, so its handle is of no use to them.
        for (destructor, argument) in self.destructors.get_mut().unwrap().drain(..).rev() {
            destructor(std::ptr::null_mut(), argument as Handle);
        }
    }
}
