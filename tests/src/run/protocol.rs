//! What a parent and its child say to each other: a line of JSON at a time, on the child's standard input and output.

use std::collections::BTreeMap;

use dapple::{Bundle, BundleError, rhi::DeviceOptions};
use dapple_shaders::internal::BundleModules;
use serde::{Deserialize, Serialize};

use crate::{
    Context, Effort,
    report::{Gallery, Record},
};

/// Comes before each reply, since drivers and layers print to standard output too.
pub(super) const REPLY_MARK: &str = "\u{1}dapple\u{1}";

/// The parent's first line.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Briefing {
    device: usize,
    validate: bool,
    baseline: bool,
    full_barriers: bool,
    effort: Effort,
    /// The modules that are not the built-in ones. Sent whole, so that what is run is what was hashed.
    modules: BTreeMap<String, Vec<u32>>,
}

impl Briefing {
    /// For a context like this one, on the device of that index.
    pub fn of(context: &Context, device: usize) -> Self {
        let (built_in, mut modules) = (Bundle::built_in(), BTreeMap::new());
        if let Some(shaders) = &context.shaders {
            let changed = shaders.module_names().filter(|name| shaders.module(name) != built_in.module(name));
            modules.extend(changed.filter_map(|name| Some((name.into(), shaders.module(name)?.to_vec()))));
        }
        let DeviceOptions { validate, baseline, full_barriers, .. } = context.device;
        Self { device, validate, baseline, full_barriers, effort: context.effort, modules }
    }

    pub fn into_context(self) -> Result<Context, BundleError> {
        let mut device = DeviceOptions::default();
        device.device = Some(self.device.to_string());
        device.validate = self.validate;
        device.baseline = self.baseline;
        device.full_barriers = self.full_barriers;
        let mut context = Context::as_asked(device);
        context.effort = self.effort;
        for (name, spirv) in self.modules {
            context.shaders = Some(context.shaders.take().unwrap_or_else(Bundle::built_in).with_module(&name, spirv)?);
        }
        Ok(context)
    }
}

/// Each of its later lines.
#[derive(Serialize, Deserialize)]
pub(super) enum Request {
    /// Answered with [`Checked`].
    Check(String),
    /// Answered with a [`Release`](crate::release::Release), after which the worker ends.
    Release,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Checked {
    pub record: Record,
    /// The pictures that this worker has not sent before.
    pub pictures: Gallery,
}
