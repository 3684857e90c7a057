//! Replays rgraph plans on a borrowed Vulkan device.
