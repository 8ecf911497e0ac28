//! Collects the validation layer's messages, so that they become errors.

use std::{ffi::c_void, sync::Mutex};

use ash::vk;

use crate::{Error, lock};

/// One mistake in a loop can repeat without end, and the first messages are the useful ones.
pub(crate) const MOST_MESSAGES: usize = 32;

/// Older layers advise against every copy in the `GENERAL` layout, which is valid and is this crate's design.
const LAYOUT_ADVICE: &str = "_OPTIMAL instead of GENERAL";

/// With NVIDIA's driver 580, the layer reports a look-up of a video function that this crate never asks for.
const FOREIGN_LOOKUP: &str = "WARNING-vkGetDeviceProcAddr-device";

/// A window can be resized between the question of its size and the making of its swapchain, which no caller can
/// prevent.
const RESIZE_RACE: [&str; 2] =
    ["VUID-VkSwapchainCreateInfoKHR-imageExtent-01274", "VUID-VkSwapchainCreateInfoKHR-pNext-07781"];

#[derive(Default)]
pub(crate) struct Messages(Mutex<Vec<String>>);

impl Messages {
    /// Describes a messenger that writes here. `self` must not move or drop while that messenger exists.
    pub fn messenger(&self) -> vk::DebugUtilsMessengerCreateInfoEXT<'static> {
        use vk::{DebugUtilsMessageSeverityFlagsEXT as Severity, DebugUtilsMessageTypeFlagsEXT as Type};
        vk::DebugUtilsMessengerCreateInfoEXT::default()
            .message_severity(Severity::ERROR | Severity::WARNING)
            // GENERAL is the loader talking about drivers that we do not use.
            .message_type(Type::VALIDATION | Type::PERFORMANCE)
            .pfn_user_callback(Some(collect))
            .user_data(std::ptr::from_ref(self).cast_mut().cast())
    }

    pub fn take(&self) -> Result<(), Error> {
        let messages = std::mem::take(&mut *lock(&self.0));
        if messages.is_empty() { Ok(()) } else { Err(Error::Validation { messages }) }
    }
}

unsafe extern "system" fn collect(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    kind: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    messages: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: the layer's data is valid during the call, and `messages` outlives its messenger.
    let (id, text, messages) =
        unsafe { ((*data).message_id_name_as_c_str(), (*data).message_as_c_str(), &*messages.cast::<Messages>()) };
    let [id, text] = [id, text].map(|part| part.unwrap_or_default().to_string_lossy());
    let is_advice = kind == vk::DebugUtilsMessageTypeFlagsEXT::PERFORMANCE && text.contains(LAYOUT_ADVICE);
    let mut messages = lock(&messages.0);
    if !is_advice && id != FOREIGN_LOOKUP && !RESIZE_RACE.contains(&&*id) && messages.len() < MOST_MESSAGES {
        // Only older layers repeat the rule's name in the text.
        messages.push(if text.contains(&*id) { text.into_owned() } else { format!("{id}: {text}") });
    }
    vk::FALSE
}
