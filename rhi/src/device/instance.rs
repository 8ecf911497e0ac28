//! The Vulkan instance, with its extensions and the validation layer.

use std::{any::Any, ffi::CStr, sync::Arc};

use ash::{ext, khr, vk};

use crate::{
    Error, Faults, HostHandles,
    device::{calls::Calls, lifecycle},
    diagnostics::validation::Messages,
    error::require,
    loader,
    present::surface,
};

const VALIDATION_LAYER: &CStr = c"VK_LAYER_KHRONOS_validation";

pub(crate) struct Instance {
    pub entry: ash::Entry,
    pub raw: ash::Instance,
    /// The extensions that are known to be enabled.
    pub extensions: Vec<&'static CStr>,
    pub messages: Arc<Messages>,
    /// The Vulkan version that the validation layer knows, if this crate enabled it.
    pub layer_version: Option<u32>,
    faults: Faults,
    messenger: Option<(ext::debug_utils::Instance, vk::DebugUtilsMessengerEXT)>,
    /// What keeps the host's instance and device alive, if they are borrowed.
    owner: Option<Arc<dyn Any + Send + Sync>>,
}

impl Instance {
    pub fn new(calls: &Calls, validate: bool) -> Result<Self, Error> {
        Self::of_loader(loader()?, calls, validate)
    }

    pub fn of_loader(entry: &ash::Entry, calls: &Calls, validate: bool) -> Result<Self, Error> {
        let layer_version = if validate { layer_version(entry, calls)? } else { None };
        let (raw, extensions) = create(entry, calls, validate).map_err(|error| match error {
            Error::Vulkan { result: vk::Result::ERROR_INCOMPATIBLE_DRIVER, .. } => {
                Error::NoDevice { requested: None, found: Vec::new() }
            }
            Error::Vulkan { result: vk::Result::ERROR_LAYER_NOT_PRESENT, .. } => Error::ValidationUnavailable,
            error => error,
        })?;
        let entry = entry.clone();
        let faults = calls.faults.clone();
        Self { entry, raw, extensions, messages: Arc::default(), layer_version, faults, messenger: None, owner: None }
            .with_messenger(calls, validate)
    }

    pub fn borrow(
        host: &HostHandles,
        owner: Arc<dyn Any + Send + Sync>,
        calls: &Calls,
        validate: bool,
    ) -> Result<Self, Error> {
        require!(host.debug_utils || !validate, "validating needs VK_EXT_debug_utils on the host's instance");
        let extensions = host.debug_utils.then_some(ext::debug_utils::NAME).into_iter().collect();
        Self {
            entry: host.entry.clone(),
            raw: host.instance.clone(),
            extensions,
            messages: Arc::default(),
            layer_version: None,
            faults: calls.faults.clone(),
            messenger: None,
            owner: Some(owner),
        }
        .with_messenger(calls, validate)
    }

    fn with_messenger(mut self, calls: &Calls, validate: bool) -> Result<Self, Error> {
        if validate {
            let _using = lifecycle::using(true);
            let debug = ext::debug_utils::Instance::new(&self.entry, &self.raw);
            // SAFETY: the extension is enabled, and `messages` is dropped after the messenger.
            let messenger = calls.make("vkCreateDebugUtilsMessengerEXT", || unsafe {
                debug.create_debug_utils_messenger(&self.messages.messenger(), None)
            })?;
            self.messenger = Some((debug, messenger));
        }
        Ok(self)
    }

    pub fn is_borrowed(&self) -> bool {
        self.owner.is_some()
    }

    pub fn validates(&self) -> bool {
        self.messenger.is_some()
    }

    /// Hold this around every call on the instance or its devices.
    pub fn using(&self) -> lifecycle::Using {
        lifecycle::using(self.validates())
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        let _lifecycle = lifecycle::changing();
        // SAFETY: a device holds its instance, so none is left.
        unsafe {
            if let Some((debug, messenger)) = &self.messenger {
                debug.destroy_debug_utils_messenger(*messenger, None);
            }
            if !self.is_borrowed() {
                self.raw.destroy_instance(None);
            }
        }
        self.faults.counters().keep_messages(self.messages.take());
    }
}

fn layer_version(entry: &ash::Entry, calls: &Calls) -> Result<Option<u32>, Error> {
    let _lifecycle = lifecycle::changing();
    // SAFETY: a query with no preconditions.
    let layers =
        calls.make("vkEnumerateInstanceLayerProperties", || unsafe { entry.enumerate_instance_layer_properties() })?;
    Ok(layers.iter().find(|layer| layer.layer_name_as_c_str() == Ok(VALIDATION_LAYER)).map(|layer| layer.spec_version))
}

/// Returns the instance, and its extensions.
fn create(entry: &ash::Entry, calls: &Calls, validate: bool) -> Result<(ash::Instance, Vec<&'static CStr>), Error> {
    let _lifecycle = lifecycle::changing();
    let list = |layer| {
        // SAFETY: a query with no preconditions.
        calls.make("vkEnumerateInstanceExtensionProperties", || unsafe {
            entry.enumerate_instance_extension_properties(layer)
        })
    };
    let mut offered = list(None)?;
    if validate {
        offered.extend(list(Some(VALIDATION_LAYER))?);
    }
    let (extensions, flags) = choose_extensions(|name| offers(&offered, name), validate);
    if validate && !extensions.contains(&ext::debug_utils::NAME) {
        return Err(Error::ValidationUnavailable);
    }

    let extension_names: Vec<_> = extensions.iter().map(|name| name.as_ptr()).collect();
    let layers = [VALIDATION_LAYER.as_ptr()];
    let application = vk::ApplicationInfo::default().engine_name(c"Dapple").api_version(vk::API_VERSION_1_3);
    let mut info = vk::InstanceCreateInfo::default()
        .flags(flags)
        .application_info(&application)
        .enabled_layer_names(if validate { &layers } else { &[] })
        .enabled_extension_names(&extension_names);

    // Without the second setting, current layers ignore what shaders do to images.
    let settings = [c"validate_sync", c"syncval_shader_accesses_heuristic"].map(switch_on);
    let mut layer_settings = vk::LayerSettingsCreateInfoEXT::default().settings(&settings);
    let mut validation_features = vk::ValidationFeaturesEXT::default()
        .enabled_validation_features(&[vk::ValidationFeatureEnableEXT::SYNCHRONIZATION_VALIDATION]);
    if validate && offers(&offered, ext::layer_settings::NAME) {
        // The extension is left off: Debian 12's loader refuses names newer than itself, and the layer does not mind.
        info = info.push_next(&mut layer_settings);
    } else if validate {
        info = info.push_next(&mut validation_features);
    }
    // SAFETY: everything that `info` points to outlives the call.
    let raw = calls.make("vkCreateInstance", || unsafe { entry.create_instance(&info, None) })?;
    Ok((raw, extensions))
}

fn switch_on(setting: &'static CStr) -> vk::LayerSettingEXT<'static> {
    static ON: vk::Bool32 = vk::TRUE;
    // ash's `values` counts bytes where Vulkan counts values.
    vk::LayerSettingEXT { value_count: 1, p_values: (&raw const ON).cast(), ..Default::default() }
        .layer_name(VALIDATION_LAYER)
        .setting_name(setting)
        .ty(vk::LayerSettingTypeEXT::BOOL32)
}

fn choose_extensions(offered: impl Fn(&CStr) -> bool, validate: bool) -> (Vec<&'static CStr>, vk::InstanceCreateFlags) {
    let mut extensions = vec![ext::debug_utils::NAME, khr::portability_enumeration::NAME];
    if validate && !offered(ext::layer_settings::NAME) {
        extensions.push(ext::validation_features::NAME);
    }
    if offered(khr::surface::NAME) {
        extensions.extend(surface::extensions());
    }
    extensions.retain(|name| offered(name));
    // The loader hides MoltenVK from those who do not ask.
    let flags = if extensions.contains(&khr::portability_enumeration::NAME) {
        vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR
    } else {
        vk::InstanceCreateFlags::empty()
    };
    (extensions, flags)
}

pub(crate) fn offers(extensions: &[vk::ExtensionProperties], name: &CStr) -> bool {
    extensions.iter().any(|extension| extension.extension_name_as_c_str() == Ok(name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn portability_is_asked_for_only_when_listed() {
        let portability = khr::portability_enumeration::NAME;
        let listed = choose_extensions(|name| name == portability, false);
        assert_eq!(listed, (vec![portability], vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR));
        assert_eq!(choose_extensions(|_| false, false), (vec![], vk::InstanceCreateFlags::empty()));
    }

    #[test]
    fn only_the_surfaces_on_offer_are_enabled() {
        let x11 = [khr::surface::NAME, khr::xcb_surface::NAME];
        assert_eq!(choose_extensions(|name| x11.contains(&name), false).0, x11);
        assert!(choose_extensions(|name| name == khr::xcb_surface::NAME, false).0.is_empty());
    }
}
