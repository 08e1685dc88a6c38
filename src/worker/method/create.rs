//! The flag itself hands the data over, at `clCreateBuffer`.

use cl3::ext::CL_MEM_READ_WRITE;

use super::route::*;
use crate::worker::bench::flag_bits;

pub fn hand_over(bench: &Bench, source: &mut Source) -> Reply<Buffer> {
    let flags = CL_MEM_READ_WRITE | flag_bits(bench.series.flag);
    // SAFETY: the job releases the buffer before it touches the source again.
    unsafe { bench.buffer_over(flags, bench.size, source.array().as_mut_ptr().cast()) }
}

impl Holder for Buffer {
    fn held(&self) -> Data {
        self.data()
    }
}
