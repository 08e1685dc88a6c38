//! The options that narrow a suite or a stored run.

use std::{ffi::OsStr, marker::PhantomData};

use clap::{
    Arg, Args, Command,
    builder::{PossibleValue, TypedValueParser},
};

use crate::case::{Filter, Flag, Job, Method, Named, SizeRanges, Variant};

#[derive(Args, Debug)]
#[group(id = "filters")]
#[command(next_help_heading = "Cases")]
pub struct Filters {
    /// Only these jobs, with commas between them
    #[arg(long, env = "CLBANDWIDTH_JOB", value_delimiter = ',', value_parser = axis::<Job>())]
    job: Vec<Job>,
    /// Only these methods
    #[arg(long, env = "CLBANDWIDTH_METHOD", value_delimiter = ',', value_parser = axis::<Method>())]
    method: Vec<Method>,
    /// Only these flags
    #[arg(long, env = "CLBANDWIDTH_FLAG", value_delimiter = ',', value_parser = axis::<Flag>())]
    flag: Vec<Flag>,
    /// Only these variants
    #[arg(long, env = "CLBANDWIDTH_VARIANT", value_delimiter = ',', value_parser = axis::<Variant>())]
    variant: Vec<Variant>,
    /// Sizes and ranges, such as 4KiB..32MiB or 64,8.3MB,1080p:nv12,640x640x3:f32
    #[arg(long, env = "CLBANDWIDTH_SIZES", value_parser = |text: &str| text.parse::<SizeRanges>().map_err(|error| format!("{error:#}")))]
    sizes: Option<SizeRanges>,
}

impl Filters {
    pub fn filter(&self) -> Filter {
        Filter {
            jobs: self.job.clone(),
            methods: self.method.clone(),
            flags: self.flag.clone(),
            variants: self.variant.clone(),
            sizes: self.sizes.clone(),
        }
    }
}

/// Reads a value as [`Named::parse`] does, and lists the choices in `--help` and in completions.
pub fn axis<T: Named + Send + Sync + 'static>() -> impl TypedValueParser<Value = T> {
    AxisParser(PhantomData)
}

#[derive(Clone)]
struct AxisParser<T>(PhantomData<T>);

impl<T: Named + Send + Sync + 'static> TypedValueParser for AxisParser<T> {
    type Value = T;

    fn parse_ref(&self, command: &Command, option: Option<&Arg>, value: &OsStr) -> Result<T, clap::Error> {
        T::parse.parse_ref(command, option, value)
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        Some(Box::new(T::VARIANTS.iter().map(|value| PossibleValue::new(value.name()))))
    }
}
