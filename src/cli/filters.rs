//! The options that narrow a suite.

use clap::Args;

use crate::case::{Flag, Job, Method, Named, Selection, Sizes, Suite, Variant};

#[derive(Args, Debug)]
#[group(id = "filters")]
#[command(next_help_heading = "Cases")]
pub struct Filters {
    /// Only these jobs, such as upload,download
    #[arg(long, env = "CLBANDWIDTH_JOB", value_delimiter = ',', value_parser = Job::parse)]
    job: Vec<Job>,
    /// Only these methods, such as read-write,map
    #[arg(long, env = "CLBANDWIDTH_METHOD", value_delimiter = ',', value_parser = Method::parse)]
    method: Vec<Method>,
    /// Only these flags, such as none,alloc-host-ptr
    #[arg(long, env = "CLBANDWIDTH_FLAG", value_delimiter = ',', value_parser = Flag::parse)]
    flag: Vec<Flag>,
    /// Only these variants, such as end-to-end,in-place
    #[arg(long, env = "CLBANDWIDTH_VARIANT", value_delimiter = ',', value_parser = Variant::parse)]
    variant: Vec<Variant>,
    /// Sizes and doubling ranges, such as 4KiB..32MiB or 64,8.3MB,1920x1080:nv12
    #[arg(long, env = "CLBANDWIDTH_SIZES", value_parser = |text: &str| text.parse::<Sizes>().map_err(|error| format!("{error:#}")))]
    sizes: Option<Sizes>,
}

impl Filters {
    pub fn selection(&self, suite: Suite) -> Selection {
        Selection {
            suite,
            jobs: self.job.clone(),
            methods: self.method.clone(),
            flags: self.flag.clone(),
            variants: self.variant.clone(),
            sizes: self.sizes.clone(),
        }
    }
}
