//! Dapple's Vulkan layer: devices, owned resources, the memory ledger and passes.
