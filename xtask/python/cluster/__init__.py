"""Fits on partitions, on real engines: `cargo xtask cluster`."""
