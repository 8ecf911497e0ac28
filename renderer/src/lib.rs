//! A Vulkan-native, compute-driven glTF renderer.
