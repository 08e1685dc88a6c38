//! What some series need of a device.

use super::{QueueMode, Series};
use crate::setup::Device;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::Display, strum::VariantArray)]
pub enum Feature {
    #[strum(to_string = "images")]
    Images,
    #[strum(to_string = "shared virtual memory")]
    SvmCoarse,
    #[strum(to_string = "fine-grained shared virtual memory")]
    SvmFine,
    #[strum(to_string = "cl_arm_import_memory_host")]
    ImportHost,
    #[strum(to_string = "cl_arm_import_memory_dma_buf")]
    ImportDmaBuf,
    #[strum(to_string = "cl_arm_import_memory_android_hardware_buffer")]
    ImportHardwareBuffer,
    #[strum(to_string = "out-of-order queues")]
    OutOfOrder,
    #[strum(to_string = "profiling queues")]
    Profiling,
}

impl Feature {
    pub fn is_in(self, device: &Device) -> bool {
        match self {
            Self::Images => device.largest_image.is_some(),
            Self::SvmCoarse => device.svm_coarse,
            Self::SvmFine => device.svm_fine,
            Self::ImportHost => device.imports_host,
            Self::ImportDmaBuf => device.imports_dma_buf,
            Self::ImportHardwareBuffer => device.imports_hardware_buffer,
            Self::OutOfOrder => device.out_of_order,
            Self::Profiling => device.profiling,
        }
    }
}

impl Series {
    pub fn needs(self) -> impl Iterator<Item = Feature> {
        let of_queue = match self.variant.options().queue {
            QueueMode::InOrder => None,
            QueueMode::OutOfOrder => Some(Feature::OutOfOrder),
            QueueMode::Profiling => Some(Feature::Profiling),
        };
        self.method.facts().needs.into_iter().chain(of_queue)
    }
}
