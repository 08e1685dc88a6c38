//! Where runs and plots lie.

use std::path::PathBuf;

/// The folder above `results/` and `plots/`.
#[derive(Clone, Debug)]
pub struct Out(pub PathBuf);

impl Out {
    pub fn results(&self) -> PathBuf {
        self.0.join("results")
    }

    pub fn plots(&self, name: &str) -> PathBuf {
        self.0.join("plots").join(name)
    }
}
