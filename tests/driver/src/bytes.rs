//! Raw memory, and the one routine through which data moves and can be damaged.

use std::any::Any;
use std::fs::File;
use std::ops::Range;
use std::sync::Arc;

use memmap2::{MmapMut, MmapOptions, MmapRaw};
use opencl_sys::CL_MEM_OBJECT_ALLOCATION_FAILURE;

use crate::call::Outcome;
use crate::rules::{Effect, setting, strict};

/// Bytes in a row, rows and slices.
pub type Extent = [usize; 3];

const POISON: u8 = 0xDB;
pub const CACHE_LINE: usize = 64;
/// The alignment that kernels may count on, in bytes.
pub const ALIGNMENT: usize = 128;

/// A position in memory, which keeps that memory alive if it is the driver's.
#[derive(Clone)]
pub struct Place {
    pub address: usize,
    pub row_pitch: usize,
    pub slice_pitch: usize,
    _owner: Option<Arc<dyn Any + Send + Sync>>,
}

impl Place {
    /// Memory of the application's.
    pub fn host<T>(pointer: *const T) -> Self {
        Self { address: pointer as usize, row_pitch: 0, slice_pitch: 0, _owner: None }
    }

    pub fn owning(pages: MmapRaw) -> Self {
        let start = Self::host(pages.as_ptr());
        Self { _owner: Some(Arc::new(pages)), ..start }
    }

    /// New pages. They are unmapped with their last place, so a stale pointer to them crashes.
    pub fn allocate(size: usize) -> Outcome<Self> {
        Self::fresh(MmapMut::map_anon(size))
    }

    /// New pages for a buffer or an image, which `/proc/self/maps` shows under the device's file if there is one.
    pub fn allocate_on_device(size: usize) -> Outcome<Self> {
        let Some(rule) = setting(Effect::DeviceFile) else { return Self::allocate(size) };
        let path: std::path::PathBuf = rule.value();
        let open = || {
            path.parent().map(std::fs::create_dir_all).transpose()?;
            let file = File::options().read(true).append(true).create(true).open(&path)?;
            file.set_len(file.metadata()?.len().max(size as u64)).map(|()| file)
        };
        let file = open().expect("test driver: cannot make the device's file");
        // SAFETY: the file only grows, and nobody writes to it.
        Self::fresh(unsafe { MmapOptions::new().len(size).map_copy(&file) })
    }

    fn fresh(pages: std::io::Result<MmapMut>) -> Outcome<Self> {
        let mut pages = pages.or(Err(CL_MEM_OBJECT_ALLOCATION_FAILURE))?;
        if strict() {
            pages.fill(POISON);
        }
        Ok(Self::owning(pages.into()))
    }

    /// Untouched memory from `malloc`, which is freed with its last place.
    pub fn malloc(size: usize) -> Self {
        let mut block = Vec::<u8>::with_capacity(size + ALIGNMENT);
        let address = (block.as_mut_ptr() as usize).next_multiple_of(ALIGNMENT);
        Self { _owner: Some(Arc::new(block)), ..Self::host(address as *const u8) }
    }

    pub fn pointer<T>(&self) -> *mut T {
        self.address as *mut T
    }

    /// A pitch of zero means packed, as in OpenCL.
    pub fn pitched(mut self, row_pitch: usize, slice_pitch: usize, extent: Extent) -> Self {
        let or = |pitch, packed| if pitch == 0 { packed } else { pitch };
        self.row_pitch = or(row_pitch, extent[0]);
        self.slice_pitch = or(slice_pitch, self.row_pitch * extent[1]);
        self
    }

    pub fn at(mut self, origin: Extent) -> Self {
        self.address = self.address_of(origin);
        self
    }

    fn address_of(&self, [byte, row, slice]: Extent) -> usize {
        self.address + byte + row * self.row_pitch + slice * self.slice_pitch
    }

    /// The addresses from the first byte of a box to its last.
    pub fn span(&self, extent: Extent) -> Range<usize> {
        self.address..self.address_of(extent.map(|count| count - 1)) + 1
    }

    /// The cache line in the middle of a box, as far as it lies in one row.
    pub fn middle_line(&self, [bytes, rows, slices]: Extent) -> *mut [u8] {
        let start = bytes / 2 / CACHE_LINE * CACHE_LINE;
        let first = self.address_of([start, rows / 2, slices / 2]) as *mut u8;
        std::ptr::slice_from_raw_parts_mut(first, CACHE_LINE.min(bytes - start))
    }

    fn rows(&self, [_, rows, slices]: Extent) -> impl Iterator<Item = *mut u8> {
        (0..slices).flat_map(move |z| (0..rows).map(move |y| self.address_of([0, y, z]) as *mut u8))
    }

    pub unsafe fn has_zero_page(&self, extent: Extent) -> bool {
        let rows = self.rows(extent).map(|row| std::slice::from_raw_parts(row, extent[0]));
        rows.flat_map(|row| row.as_chunks().0).any(|page| *page == [0; 4096])
    }

    pub unsafe fn poison(&self, extent: Extent) {
        self.rows(extent).for_each(|row| row.write_bytes(POISON, extent[0]));
    }
}

#[derive(Clone, Copy, Default)]
pub struct Damage {
    pub lose: bool,
    pub drop_last_byte: bool,
    pub corrupt: bool,
    pub stale_line: bool,
}

pub unsafe fn transfer(from: &Place, to: &Place, extent: Extent, damage: Damage) {
    if damage.lose || from.address == to.address {
        return;
    }
    let last = (to.span(extent).end - 1) as *mut u8;
    let kept = damage.drop_last_byte.then(|| *last);
    let middle = to.middle_line(extent);
    let stale = damage.stale_line.then(|| (*middle).to_vec());
    for (source, target) in from.rows(extent).zip(to.rows(extent)) {
        target.copy_from(source, extent[0]);
    }
    if let Some(old) = kept {
        *last = old;
    }
    if let Some(old) = stale {
        (*middle).copy_from_slice(&old);
    }
    if damage.corrupt {
        *(to.address_of(extent.map(|count| count / 2)) as *mut u8) ^= 0x55;
    }
}

pub const fn line(size: usize) -> Extent {
    [size, 1, 1]
}
