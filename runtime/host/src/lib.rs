//! A Vulkan device, submission and readback for rgraph programs that have no engine.
