//! The formats of Vulkan 1.0, in the order of their values from 1 on.

pub(super) struct Row {
    pub name: &'static str,
    pub bytes: u8,
    pub block: [u8; 2],
    pub channels: u8,
}

const fn row(name: &'static str, bytes: u8, block: [u8; 2], channels: u8) -> Row {
    Row { name, bytes, block, channels }
}

pub(super) static FORMATS: [Row; 0] = [];
