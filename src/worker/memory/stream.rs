//! Copying with streaming stores, which write whole cache lines without reading them first.

/// A cache line.
#[repr(C, align(64))]
struct Line([u8; 64]);

pub fn copy(from: &[u8], to: &mut [u8]) {
    // SAFETY: any bytes are a `Line`, and the other way round.
    let (head, lines, tail) = unsafe { to.align_to_mut::<Line>() };
    let (from_head, rest) = from.split_at(head.len());
    let (from_lines, from_tail) = rest.split_at(size_of_val(lines));
    head.copy_from_slice(from_head);
    copy_lines(from_lines.as_chunks().0, lines);
    tail.copy_from_slice(from_tail);
}

#[cfg(target_arch = "x86_64")]
fn copy_lines(from: &[[u8; 64]], to: &mut [Line]) {
    use std::arch::x86_64::{__m128i, _MM_HINT_T1, _mm_loadu_si128, _mm_prefetch, _mm_sfence, _mm_stream_si128};

    /// The processor's own prefetching stops at the end of each page.
    const AHEAD: usize = 2048;

    for (from, to) in from.iter().zip(to) {
        // SAFETY: every x86-64 has SSE, and a prefetch of any address is harmless.
        unsafe { _mm_prefetch::<_MM_HINT_T1>(from.as_ptr().wrapping_add(AHEAD).cast()) };
        let (from, to) = (from.as_ptr().cast::<__m128i>(), to.0.as_mut_ptr().cast::<__m128i>());
        for quarter in 0..4 {
            // SAFETY: every x86-64 has SSE2; both lines hold four vectors, and `to` is aligned.
            unsafe { _mm_stream_si128(to.add(quarter), _mm_loadu_si128(from.add(quarter))) };
        }
    }
    // SAFETY: as above. Streaming stores must be fenced before anything else touches their memory.
    unsafe { _mm_sfence() };
}

#[cfg(target_arch = "aarch64")]
fn copy_lines(from: &[[u8; 64]], to: &mut [Line]) {
    for (from, to) in from.iter().zip(to) {
        // SAFETY: it reads one line and writes one. Unlike x86's, these stores are ordered by the usual barriers.
        unsafe {
            std::arch::asm!(
                "ldp {a:q}, {b:q}, [{from}]",
                "ldp {c:q}, {d:q}, [{from}, 32]",
                "stnp {a:q}, {b:q}, [{to}]",
                "stnp {c:q}, {d:q}, [{to}, 32]",
                from = in(reg) from.as_ptr(),
                to = in(reg) to.0.as_mut_ptr(),
                a = out(vreg) _, b = out(vreg) _, c = out(vreg) _, d = out(vreg) _,
                options(nostack, preserves_flags),
            );
        }
    }
}

// 32-bit Arm has no streaming stores. Its cores stop filling the cache by themselves when whole lines are written.
#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
fn copy_lines(from: &[[u8; 64]], to: &mut [Line]) {
    // SAFETY: a `Line` is 64 bytes and nothing else.
    unsafe { to.align_to_mut::<[u8; 64]>() }.1.copy_from_slice(from);
}

#[cfg(test)]
mod tests {
    #[test]
    fn any_length_at_any_alignment_is_copied_and_nothing_more() {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..500 {
            let (length, from_skew, to_skew) = (random.usize(..500), random.usize(..64), random.usize(..64));
            let from: Vec<u8> = (0..from_skew + length).map(|_| random.u8(1..)).collect();
            let mut to = vec![0; 600];
            let mut expected = to.clone();
            expected[to_skew..][..length].copy_from_slice(&from[from_skew..]);
            super::copy(&from[from_skew..], &mut to[to_skew..][..length]);
            assert_eq!(to, expected);
        }
    }
}
