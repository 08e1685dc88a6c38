//! Complete C programs, put together from the files beside this one.
//!
//! A program is `common.c`, a `source/` and an `upload/`, a `sink/` and a `download/`, what those need from
//! `support/`, and a `main/`. All files of one folder define the same functions, so any may be combined.

use anyhow::{Context, Result, ensure};
use itertools::Itertools;

use super::words::flag_constant;
use crate::{
    analysis::advice::is_pinned,
    case::{Flag, Job, Method, Series},
    setup::Tuning,
    units::Bytes,
};

const COMMON: &str = include_str!("common.c");
const ARENA: &str = include_str!("support/arena.c");
const THREADS: &str = include_str!("support/threads.c");
const SVM: &str = include_str!("support/svm.c");
const IMPORT: &str = include_str!("support/import.c");
const DMA_BUF: &str = include_str!("support/dma_buf.c");
const HARDWARE_BUFFER: &str = include_str!("support/hardware_buffer.c");

const INSTRUCTIONS: &str = "\
/* Written by clbandwidth. It checks its own data, and prints its times.
 *
 *     cc -O2 -pthread transfer.c -lOpenCL -o transfer
 *     ./transfer [PART-OF-THE-DEVICE'S-NAME [COUNT]]
 *
 * On a board with big and little cores, keep it on the big ones, as with `taskset -c 4-7`.
 * The calls to copy into your own program stand under \"The upload\" and \"The download\". */
";

pub struct Program {
    pub upload: Option<Transfer>,
    pub download: Option<Transfer>,
    /// Without one, each direction is timed alone and back to back, as a run times it.
    pub pace: Option<Pace>,
    pub tuning: Tuning,
}

pub struct Transfer {
    pub way: Way,
    /// One for each buffer of a frame.
    pub sizes: Vec<Bytes>,
}

#[derive(Clone, Copy)]
pub struct Pace {
    pub fps: f64,
    /// Of buffers.
    pub sets: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Way {
    pub method: Method,
    pub flag: Flag,
    pub data: Data,
    pub memory: Memory,
}

/// Where the caller's data lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Data {
    Array,
    InPlace,
    DmaBuf,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Memory {
    Kept,
    /// A buffer is created or imported for each frame.
    EachFrame,
    /// The host's side is a pinned array.
    Pinned,
}

impl Way {
    /// `None` unless a program can do just what the series' clock covers.
    pub fn of(series: Series) -> Option<Self> {
        let options = series.variant.options();
        let data = if options.in_place { Data::InPlace } else { Data::Array };
        let memory = match (options.fresh, is_pinned(series)) {
            (true, _) => Memory::EachFrame,
            (false, true) => Memory::Pinned,
            (false, false) => Memory::Kept,
        };
        let way = Self { method: series.method, flag: series.flag, data, memory };
        let has_a_recipe = options.whole_kernel && !options.scalar && way.files(series.job).is_some();
        has_a_recipe.then_some(way)
    }

    /// In the order in which they must stand.
    fn files(self, job: Job) -> Option<Vec<&'static str>> {
        macro_rules! both_ways {
            ($name:literal) => {
                [include_str!(concat!("upload/", $name)), include_str!(concat!("download/", $name))]
            };
        }
        let (host_support, host): (&[&str], _) = match self.data {
            Data::Array => (&[ARENA], [include_str!("source/array.c"), include_str!("sink/array.c")]),
            Data::InPlace => (&[], [include_str!("source/in_place.c"), include_str!("sink/in_place.c")]),
            Data::DmaBuf => (&[DMA_BUF], [include_str!("source/dma_buf.c"), include_str!("sink/dma_buf.c")]),
        };
        let (support, calls): (&[&str], _) = match (self.method, self.memory) {
            (Method::ReadWrite, Memory::Kept) => (&[], both_ways!("read_write.c")),
            (Method::ReadWrite, Memory::Pinned) => (&[], both_ways!("pinned.c")),
            (Method::Map, Memory::Kept) => (&[], both_ways!("map.c")),
            (Method::Copy, Memory::Kept) => (&[], both_ways!("copy.c")),
            (Method::Create, Memory::EachFrame) => (&[], both_ways!("create.c")),
            (Method::SvmCoarse, Memory::Kept) => (&[SVM], both_ways!("svm_coarse.c")),
            (Method::SvmFine, Memory::Kept) => (&[SVM], both_ways!("svm_fine.c")),
            (Method::ImportHost, Memory::Kept) => (&[IMPORT], both_ways!("import_host.c")),
            (Method::ImportHost, Memory::EachFrame) => (&[IMPORT], both_ways!("import_array.c")),
            (Method::ImportDmaBuf, Memory::Kept) if self.data == Data::DmaBuf => {
                (&[IMPORT], both_ways!("import_own_dma_buf.c"))
            }
            (Method::ImportDmaBuf, Memory::Kept | Memory::EachFrame) => {
                (&[IMPORT, DMA_BUF], both_ways!("import_dma_buf.c"))
            }
            (Method::ImportHardwareBuffer, Memory::Kept | Memory::EachFrame) => {
                (&[IMPORT, HARDWARE_BUFFER], both_ways!("import_hardware_buffer.c"))
            }
            (Method::MapParallel, Memory::Kept) => (&[THREADS], both_ways!("map_parallel.c")),
            (Method::Staged, Memory::Kept) => (&[THREADS], both_ways!("staged.c")),
            _ => return None,
        };
        let side = [Job::Upload, Job::Download].iter().position(|&direction| direction == job)?;
        Some([host_support, &[host[side]], support, &[calls[side]]].concat())
    }
}

impl Program {
    pub fn text(&self) -> Result<String> {
        let sizes = |transfer: &Option<Transfer>| transfer.iter().flat_map(|t| &t.sizes).map(|size| size.0).join(", ");
        Ok(self.parts(&sizes(&self.upload), &sizes(&self.download))?.concat())
    }

    /// The text in pieces, with these words for the sizes.
    pub fn parts(&self, upload_sizes: &str, download_sizes: &str) -> Result<Vec<String>> {
        ensure!(self.upload.is_some() || self.download.is_some(), "there is neither an upload nor a download");
        let mut settings = vec![format!("SETS {}", self.pace.map_or(1, |pace| pace.sets))];
        settings.extend(self.pace.map(|pace| format!("FPS {:?}", pace.fps)));
        let mut files = vec![COMMON];
        let directions = [(Job::Upload, &self.upload, upload_sizes), (Job::Download, &self.download, download_sizes)];
        for (job, transfer, sizes) in directions {
            let Some(Transfer { way, .. }) = transfer else { continue };
            files.extend(way.files(job).with_context(|| format!("there is no recipe to {job} by {}", way.method))?);
            let direction = job.to_string().to_uppercase();
            let flag = if way.flag == Flag::None { "0".into() } else { flag_constant(way.flag) };
            settings.extend([format!("{direction}_BYTES {sizes}"), format!("{direction}_FLAG {flag}")]);
            if job == Job::Upload && matches!(way.method, Method::ImportDmaBuf | Method::ImportHardwareBuffer) {
                settings.push(format!("IMPORTS_EACH_FRAME {}", u8::from(way.memory == Memory::EachFrame)));
            }
        }
        if files.contains(&THREADS) {
            let Tuning { threads, streaming_from, .. } = self.tuning;
            settings
                .extend([format!("THREADS {}", threads.max(1)), format!("STREAMING_FROM {}", streaming_from.0.max(1))]);
        }
        files.push(if self.pace.is_some() { include_str!("main/frames.c") } else { include_str!("main/transfers.c") });

        let head =
            format!("{INSTRUCTIONS}\n{}", settings.iter().map(|setting| format!("#define {setting}\n")).join(""));
        Ok([head].into_iter().chain(files.into_iter().unique().map(|file| format!("\n{file}"))).collect())
    }
}
