//! How much memory may be used, so that what does not fit is `no-memory` and not a killed process.

use std::{cell::Cell, fs, path::Path, rc::Rc};

use procfs_core::{
    FromRead, Meminfo, ProcessCGroup, ProcessCGroups,
    process::{LimitValue, Limits, Status},
};

use crate::{case::ProblemKind, protocol::Reply, units::Bytes};

pub struct Budget {
    /// Names the limit in messages.
    name: &'static str,
    limit: Bytes,
    used: Rc<Cell<Bytes>>,
}

/// A share of a budget, given back on drop.
pub struct Claim {
    size: Bytes,
    used: Rc<Cell<Bytes>>,
}

impl Budget {
    pub fn new(name: &'static str, limit: Bytes) -> Self {
        Self { name, limit, used: Rc::default() }
    }

    pub fn limit(&self) -> Bytes {
        self.limit
    }

    pub fn used(&self) -> Bytes {
        self.used.get()
    }

    pub fn claim(&self, bytes: usize) -> Reply<Claim> {
        let size = Bytes(bytes as u64);
        let total = self.used.get() + size;
        if total > self.limit {
            return Err(ProblemKind::NoMemory.because(format!("needs more than the {} of {}", self.limit, self.name)));
        }
        self.used.set(total);
        Ok(Claim { size, used: self.used.clone() })
    }
}

impl Claim {
    pub fn size(&self) -> usize {
        self.size.0 as usize
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        self.used.set(self.used.get() - self.size);
    }
}

/// What this process could still take without swapping or being killed: the least that the machine, its
/// control groups and its `ulimit`s leave.
pub fn free_memory() -> Option<Bytes> {
    let machine = Meminfo::from_file("/proc/meminfo").ok().map(|info| info.mem_available.unwrap_or(info.mem_free));
    let groups = ProcessCGroups::from_file("/proc/self/cgroup").map(|groups| groups.0).unwrap_or_default();
    let in_groups = groups.iter().filter_map(|group| left_in_group("/sys/fs/cgroup".as_ref(), group));
    in_groups.chain(machine).chain(left_by_ulimits()).min().map(Bytes)
}

fn left_by_ulimits() -> Option<u64> {
    let (limits, status) = (Limits::from_file("/proc/self/limits").ok()?, Status::from_file("/proc/self/status").ok()?);
    let left = |limit, used_kib: Option<u64>| match limit {
        LimitValue::Value(most) => Some(most.saturating_sub(used_kib? << 10)),
        LimitValue::Unlimited => None,
    };
    let data = left(limits.max_data_size.soft_limit, status.vmdata);
    data.into_iter().chain(left(limits.max_address_space.soft_limit, status.vmsize)).min()
}

/// The least that is left in a group or above it. Inactive file pages count as free, since the kernel drops them first.
fn left_in_group(mount: &Path, group: &ProcessCGroup) -> Option<u64> {
    let (root, limit, usage, cache) = match group.hierarchy {
        0 => (mount.to_owned(), "memory.max", "memory.current", "inactive_file "),
        _ if group.controllers.iter().any(|name| name == "memory") => {
            (mount.join("memory"), "memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file ")
        }
        _ => return None,
    };
    let left = |folder: &Path| {
        let number = |file: &str, key: &str| {
            let text = fs::read_to_string(root.join(folder).join(file)).ok()?;
            text.lines().find_map(|line| line.strip_prefix(key)?.parse::<u64>().ok())
        };
        let used = number(usage, "")?.saturating_sub(number("memory.stat", cache).unwrap_or(0));
        Some(number(limit, "")?.saturating_sub(used))
    };
    Path::new(group.pathname.trim_start_matches('/')).ancestors().filter_map(left).min()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tightest_enclosing_group_sets_what_is_left() {
        let mount = tempfile::tempdir().unwrap();
        for (folder, max, current) in [("", "max", "9000"), ("outer", "1000", "700"), ("outer/inner", "5000", "600")] {
            let folder = mount.path().join(folder);
            fs::create_dir_all(&folder).unwrap();
            for (file, text) in
                [("memory.max", max), ("memory.current", current), ("memory.stat", "anon 1\ninactive_file 100")]
            {
                fs::write(folder.join(file), format!("{text}\n")).unwrap();
            }
        }
        let groups = ProcessCGroups::from_read(&b"0::/outer/inner\n"[..]).unwrap();
        assert_eq!(left_in_group(mount.path(), &groups.0[0]), Some(400));
    }
}
