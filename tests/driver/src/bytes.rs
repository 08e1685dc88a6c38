//! Raw memory, and the one routine through which data moves and can be damaged.

use std::sync::Arc;

use memmap2::{MmapMut, MmapRaw};
use opencl_sys::CL_MEM_OBJECT_ALLOCATION_FAILURE;

use crate::call::Outcome;
use crate::rules::strict;

/// Bytes in a row, rows and slices.
pub type Extent = [usize; 3];

const POISON: u8 = 0xDB;

/// A position in memory, which keeps that memory alive if it is the driver's.
#[derive(Clone)]
pub struct Place {
    pub address: usize,
    pub row_pitch: usize,
    pub slice_pitch: usize,
    _owner: Option<Arc<MmapRaw>>,
}

impl Place {
    /// Memory of the application's.
    pub fn host<T>(pointer: *const T) -> Self {
        Self { address: pointer as usize, row_pitch: 0, slice_pitch: 0, _owner: None }
    }

    pub fn owning(pages: MmapRaw) -> Self {
        let start = Self::host(pages.as_ptr());
        let _owner = Some(Arc::new(pages));
        Self { _owner, ..start }
    }

    /// New pages. They are unmapped with their last place, so a stale pointer to them crashes.
    pub fn allocate(size: usize) -> Outcome<Self> {
        let mut pages = MmapMut::map_anon(size).or(Err(CL_MEM_OBJECT_ALLOCATION_FAILURE))?;
        if strict() {
            pages.fill(POISON);
        }
        Ok(Self::owning(pages.into()))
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
    pub fn span(&self, extent: Extent) -> std::ops::Range<usize> {
        self.address..self.address_of(extent.map(|count| count - 1)) + 1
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
}

pub unsafe fn transfer(from: &Place, to: &Place, extent: Extent, damage: Damage) {
    if damage.lose || from.address == to.address {
        return;
    }
    let last = (to.span(extent).end - 1) as *mut u8;
    let kept = damage.drop_last_byte.then(|| *last);
    for (source, target) in from.rows(extent).zip(to.rows(extent)) {
        target.copy_from(source, extent[0]);
    }
    if let Some(old) = kept {
        *last = old;
    }
    if damage.corrupt {
        *(to.address_of(extent.map(|count| count / 2)) as *mut u8) ^= 0x55;
    }
}

pub const fn line(size: usize) -> Extent {
    [size, 1, 1]
}
