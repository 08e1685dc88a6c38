//! Ways to move data, a file for each. A method only enqueues: its job runs the clock, the kernels and the checks.

mod copy;
mod create;
mod fill;
mod image;
mod import;
mod import_dma_buf;
mod import_host;
mod kernel;
mod map;
mod map_parallel;
mod read_write;
mod rect;
mod route;
mod shape;
mod staged;
mod svm;

use route::{Bench, Reply, Source};
pub use route::{Holder, Mover, Route};

use crate::case::{Method, ProblemKind};

pub fn route<'a>(bench: &'a Bench) -> Reply<Box<dyn Route + 'a>> {
    Ok(match bench.series.method {
        Method::ReadWrite => Box::new(read_write::ReadWrite::new(bench)?),
        Method::Map => Box::new(map::Map::new(bench)?),
        Method::Copy => Box::new(copy::Copy::new(bench)?),
        Method::MapParallel => Box::new(map_parallel::MapParallel::new(bench)?),
        Method::Staged => Box::new(staged::Staged::new(bench)?),
        Method::Rect => Box::new(rect::Rect::new(bench)?),
        Method::ImageReadWrite => Box::new(image::ReadWrite::new(bench)?),
        Method::ImageMap => Box::new(image::Map::new(bench)?),
        Method::ImageCopy => Box::new(image::Copy::new(bench)?),
        Method::SvmCoarse | Method::SvmFine => Box::new(svm::Svm::new(bench)?),
        Method::ImportHost => Box::new(import_host::ImportHost::new(bench)?),
        Method::ImportDmaBuf => Box::new(import_dma_buf::ImportDmaBuf::new(bench)?),
        _ => return no_such_case(),
    })
}

/// Makes something new that holds the source's data.
pub fn hand_over<'a>(bench: &'a Bench, source: &mut Source) -> Reply<Box<dyn Holder + 'a>> {
    Ok(match bench.series.method {
        Method::Create => Box::new(create::hand_over(bench, source)?),
        Method::ImportHost => Box::new(import_host::hand_over(bench, source)?),
        _ => {
            let mut route = route(bench)?;
            route.upload(&bench.queue, source)?;
            Box::new(route)
        }
    })
}

pub fn mover<'a>(bench: &'a Bench) -> Reply<Mover<'a>> {
    match bench.series.method {
        Method::Copy => Ok(copy::mover(bench)),
        Method::Kernel => Ok(kernel::mover(bench)),
        Method::Fill => Ok(fill::mover(bench)),
        Method::ImageCopy => image::mover(bench),
        _ => no_such_case(),
    }
}

fn no_such_case<T>() -> Reply<T> {
    Err(ProblemKind::Unsupported.because("this method does not do this job"))
}
