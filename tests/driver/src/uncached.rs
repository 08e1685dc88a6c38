//! A model of an uncached mapping, on which a loop of narrow accesses is far slower than wide ones.
//!
//! A process cannot make its memory uncached. So one page in the middle of the mapping is protected, and the
//! instruction that faults on it is taken as a sample of the loop that walks the mapping. If it uses an integer
//! register, the thread pays for each four bytes of the mapping. Vector and string instructions pay nothing.

use std::collections::BTreeMap;
use std::ops::Range;
use std::ptr::null_mut;
use std::sync::Mutex;
use std::time::Duration;

use libc::{c_int, c_void, siginfo_t, ucontext_t};

use crate::spinner;

/// The protected pages, each with what a narrow loop over its mapping costs.
static TRAPS: Mutex<BTreeMap<usize, Duration>> = Mutex::new(BTreeMap::new());

/// The page to sample. It holds neither end of the mapping, since a look at those is no loop.
fn middle_page(mapping: &Range<usize>) -> Option<usize> {
    let page = mapping.start.midpoint(mapping.end) / page_size() * page_size();
    (mapping.start < page && page + page_size() < mapping.end).then_some(page)
}

pub unsafe fn set_trap(mapping: &Range<usize>, per_word: Duration) {
    let Some(page) = middle_page(mapping) else { return };
    // Set each time, since PoCL's compiler installs a handler of its own.
    let mut action: libc::sigaction = std::mem::zeroed();
    (action.sa_sigaction, action.sa_flags) = (on_fault as *const () as usize, libc::SA_SIGINFO);
    libc::sigaction(libc::SIGSEGV, &action, null_mut());
    TRAPS.lock().unwrap().insert(page, per_word * (mapping.len() / 4) as u32);
    libc::mprotect(page as *mut c_void, page_size(), libc::PROT_NONE);
}

pub unsafe fn clear_trap(mapping: &Range<usize>) {
    if let Some(page) = middle_page(mapping) {
        unprotect(page);
    }
}

unsafe fn unprotect(page: usize) -> Option<Duration> {
    let mut traps = TRAPS.lock().unwrap();
    let cost = traps.remove(&page)?;
    libc::mprotect(page as *mut c_void, page_size(), libc::PROT_READ | libc::PROT_WRITE);
    Some(cost)
}

/// It may take the lock, because no code that holds the lock touches a mapping.
unsafe extern "C" fn on_fault(_: c_int, info: &siginfo_t, context: &ucontext_t) {
    let page = info.si_addr() as usize / page_size() * page_size();
    match unprotect(page) {
        Some(cost) if is_narrow(context) => spinner::burn(cost),
        Some(_) => {}
        // Another thread has just cleared this trap.
        None if is_writable(page) => {}
        None => drop(libc::signal(libc::SIGSEGV, libc::SIG_DFL)),
    }
}

unsafe fn is_writable(page: usize) -> bool {
    libc::madvise(page as *mut c_void, page_size(), libc::MADV_POPULATE_WRITE) == 0
}

#[cfg(target_arch = "x86_64")]
unsafe fn is_narrow(context: &ucontext_t) -> bool {
    let mut code = context.uc_mcontext.gregs[libc::REG_RIP as usize] as *const u8;
    // Prefixes: REX, operand size, and repeat.
    while matches!(*code, 0x40..=0x4F | 0x66 | 0xF2 | 0xF3) {
        code = code.add(1);
    }
    match *code {
        // EVEX, VEX, and the string moves and stores.
        0x62 | 0xC4 | 0xC5 | 0xA4 | 0xA5 | 0xAA | 0xAB => false,
        // The two-byte opcodes are SSE, but for `imul`, `movzx` and `movsx`.
        0x0F => matches!(*code.add(1), 0xAF | 0xB6 | 0xB7 | 0xBE | 0xBF),
        _ => true,
    }
}

#[cfg(target_arch = "aarch64")]
unsafe fn is_narrow(context: &ucontext_t) -> bool {
    // Bit 26 of a load or store is set where it uses a vector register.
    *(context.uc_mcontext.pc as *const u32) & 1 << 26 == 0
}

#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
unsafe fn is_narrow(_: &ucontext_t) -> bool {
    panic!("test driver: `uncached` needs x86-64 or AArch64")
}

fn page_size() -> usize {
    // SAFETY: `sysconf` takes no pointers.
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) as usize }
}
