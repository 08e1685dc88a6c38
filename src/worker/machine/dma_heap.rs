//! The DMA heaps, from which dma-bufs are allocated.

use std::{env, path::PathBuf};

use itertools::Itertools;
use rustix::fs::{Access, access};

use super::sysfs::Node;
use crate::setup::DmaHeaps;

const FOLDER: &str = "dev/dma_heap";

/// The heap that imports allocate from.
pub fn dma_heap_path() -> PathBuf {
    let named = env::var_os("CLBANDWIDTH_DMA_HEAP").filter(|path| !path.is_empty());
    named.map_or_else(|| Node::root().at(FOLDER).at("system").0, PathBuf::from)
}

pub fn describe(root: &Node) -> DmaHeaps {
    let heap = Node(dma_heap_path());
    DmaHeaps {
        present: root.at(FOLDER).children("").iter().map(Node::name).sorted().collect(),
        // Allocating needs no right to write.
        in_use: access(heap.path(), Access::READ_OK).is_ok().then(|| heap.name()),
    }
}
