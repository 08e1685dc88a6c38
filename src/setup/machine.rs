//! The machine around the device.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Machine {
    pub board_model: Option<String>,
    pub cpu_model: Option<String>,
    pub kernel: Option<String>,
}
