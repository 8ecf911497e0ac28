//! Descriptor sets of images and samplers, which never change once made.

use std::sync::Arc;

use ash::vk;

use crate::{
    Device, Error, Image, Sampler,
    device::{context::Context, physical::Physical},
    error::require,
    memory::retirement::{Object, Owned},
};

/// What a binding holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum BindingKind {
    /// GLSL's `texture2D`.
    SampledImage,
    /// GLSL's `sampler`.
    Sampler,
    /// GLSL's `image2D`, which sees level 0.
    StorageImage,
}

/// One binding of a set. Its number is its position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Binding {
    /// What it holds.
    pub kind: BindingKind,
    /// The length of its array.
    pub count: u32,
    /// A set may fill only the start of it, and the device's higher, update-after-bind limits apply. Needs
    /// [descriptor indexing](crate::Features::descriptor_indexing).
    pub partial: bool,
}

/// What a set puts in one binding.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Bound<'a> {
    /// For a sampled or a storage binding.
    Images(&'a [&'a Image]),
    /// For a sampler binding.
    Samplers(&'a [&'a Sampler]),
}

/// The shape of a set, seen by compute, vertex and fragment shaders. Clones share it.
#[derive(Clone)]
pub struct SetLayout {
    pub(crate) owned: Arc<Owned>,
    pub(crate) raw: vk::DescriptorSetLayout,
    pub(crate) bindings: Arc<[Binding]>,
}

/// A descriptor set, which keeps its images and samplers alive.
pub struct Set {
    pub(crate) owned: Owned,
    pub(crate) raw: vk::DescriptorSet,
    pub(crate) name: String,
    pub(crate) bindings: Arc<[Binding]>,
    pub(crate) newest_image: u64,
    _images: Vec<Image>,
    _layout_and_samplers: Vec<Arc<Owned>>,
}

impl Binding {
    /// A binding of one descriptor.
    pub const fn new(kind: BindingKind) -> Self {
        Self { kind, count: 1, partial: false }
    }

    /// Makes it an array of this length.
    pub const fn with_count(self, count: u32) -> Self {
        Self { count, ..self }
    }

    /// Sets whether it is [partial](Self::partial).
    pub const fn with_partial(self, partial: bool) -> Self {
        Self { partial, ..self }
    }

    fn descriptor_type(&self) -> vk::DescriptorType {
        match self.kind {
            BindingKind::SampledImage => vk::DescriptorType::SAMPLED_IMAGE,
            BindingKind::Sampler => vk::DescriptorType::SAMPLER,
            BindingKind::StorageImage => vk::DescriptorType::STORAGE_IMAGE,
        }
    }

    fn flags(&self) -> vk::DescriptorBindingFlags {
        use vk::DescriptorBindingFlags as Flags;
        match (self.partial, self.kind) {
            (false, _) => Flags::empty(),
            // Updating storage images after binding is a further feature.
            (true, BindingKind::StorageImage) => Flags::PARTIALLY_BOUND,
            (true, _) => Flags::PARTIALLY_BOUND | Flags::UPDATE_AFTER_BIND,
        }
    }
}

fn updates_after_bind(bindings: &[Binding]) -> bool {
    bindings.iter().any(|binding| binding.flags().contains(vk::DescriptorBindingFlags::UPDATE_AFTER_BIND))
}

/// Refuses more descriptors than one shader stage may see, or one set hold.
pub(crate) fn check_limits(physical: &Physical, sets: &[&[Binding]]) -> Result<(), Error> {
    for (set, most) in sets.iter().filter_map(|set| Some((set, physical.most_in_a_set?))) {
        let count: u64 = set.iter().map(|binding| u64::from(binding.count)).sum();
        require!(count <= most.into(), "{count} descriptors in a set are more than this device's {most}");
    }
    // Sets that can be updated after binding have higher limits.
    let plain = &physical.properties.limits;
    let lifted = &physical.properties12;
    let limits = [
        (
            BindingKind::SampledImage,
            plain.max_per_stage_descriptor_sampled_images,
            lifted.max_per_stage_descriptor_update_after_bind_sampled_images,
        ),
        (
            BindingKind::Sampler,
            plain.max_per_stage_descriptor_samplers,
            lifted.max_per_stage_descriptor_update_after_bind_samplers,
        ),
        (
            BindingKind::StorageImage,
            plain.max_per_stage_descriptor_storage_images,
            lifted.max_per_stage_descriptor_update_after_bind_storage_images,
        ),
    ];
    for (kind, plain_limit, lifted_limit) in limits {
        let count = |lifted: bool| -> u64 {
            let bindings = sets.iter().filter(|set| updates_after_bind(set) == lifted).copied().flatten();
            bindings.filter(|binding| binding.kind == kind).map(|binding| u64::from(binding.count)).sum()
        };
        let all = count(false) + count(true);
        for (count, limit) in [(count(false), plain_limit), (all, lifted_limit.max(plain_limit))] {
            require!(count <= limit.into(), "{count} {kind:?} descriptors are more than this device's {limit}");
        }
    }
    Ok(())
}

impl Device {
    /// Makes a set layout.
    pub fn set_layout(&self, bindings: &[Binding]) -> Result<SetLayout, Error> {
        let context = &self.context;
        require!(!bindings.is_empty(), "a set layout needs a binding");
        for binding in bindings {
            require!(binding.count > 0, "{binding:?} is empty");
            require!(
                !binding.partial || self.info().features.descriptor_indexing,
                "{binding:?} needs descriptor indexing"
            );
        }
        check_limits(&context.physical, &[bindings])?;

        let stages = vk::ShaderStageFlags::COMPUTE | vk::ShaderStageFlags::VERTEX | vk::ShaderStageFlags::FRAGMENT;
        let describe = |(number, binding): (u32, &Binding)| {
            vk::DescriptorSetLayoutBinding::default()
                .binding(number)
                .descriptor_type(binding.descriptor_type())
                .descriptor_count(binding.count)
                .stage_flags(stages)
        };
        let described: Vec<_> = (0..).zip(bindings).map(describe).collect();
        let flags: Vec<_> = bindings.iter().map(Binding::flags).collect();
        let mut flags = vk::DescriptorSetLayoutBindingFlagsCreateInfo::default().binding_flags(&flags);
        let mut info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&described).push_next(&mut flags);
        if updates_after_bind(bindings) {
            info.flags = vk::DescriptorSetLayoutCreateFlags::UPDATE_AFTER_BIND_POOL;
        }
        // SAFETY: the counts and flags were checked against the device.
        let raw = context.call("vkCreateDescriptorSetLayout", |device| unsafe {
            device.create_descriptor_set_layout(&info, None)
        })?;
        let mut owned = Owned::new(context);
        owned.keep(Object::SetLayout(raw));
        Ok(SetLayout { owned: Arc::new(owned), raw, bindings: bindings.into() })
    }

    /// Makes a set, from one [`Bound`] for each binding of `layout`.
    pub fn set(&self, name: &str, layout: &SetLayout, contents: &[Bound]) -> Result<Set, Error> {
        let context = &self.context;
        layout.owned.check_device(context, "a set layout")?;
        let bindings = Arc::clone(&layout.bindings);
        require!(
            contents.len() == bindings.len(),
            "set \"{name}\" fills {} of {} bindings",
            contents.len(),
            bindings.len()
        );
        let mut owned = Owned::new(context);
        let raw = allocate(&mut owned, layout)?;
        context.name(raw, name)?;

        let mut images = Vec::new();
        let mut others = vec![Arc::clone(&layout.owned)];
        for ((number, binding), bound) in (0..).zip(&*bindings).zip(contents) {
            let descriptors = describe(context, name, binding, bound)?;
            match *bound {
                Bound::Images(bound) => images.extend(bound.iter().copied().cloned()),
                Bound::Samplers(bound) => others.extend(bound.iter().map(|sampler| Arc::clone(&sampler.owned))),
            }
            let write = vk::WriteDescriptorSet::default()
                .dst_set(raw)
                .dst_binding(number)
                .descriptor_type(binding.descriptor_type())
                .image_info(&descriptors);
            if !descriptors.is_empty() {
                // SAFETY: the set is new, and `describe` checked the kind, count, usage and device.
                unsafe { context.device().update_descriptor_sets(&[write], &[]) };
            }
        }
        let newest_image = images.iter().map(|image| image.0.serial).max().unwrap_or(0);
        Ok(Set {
            owned,
            raw,
            name: name.to_owned(),
            bindings,
            newest_image,
            _images: images,
            _layout_and_samplers: others,
        })
    }
}

/// Each set has a pool of its own: sets are few, and this way none fragments or outlives another.
fn allocate(owned: &mut Owned, layout: &SetLayout) -> Result<vk::DescriptorSet, Error> {
    let size =
        |binding: &Binding| vk::DescriptorPoolSize { ty: binding.descriptor_type(), descriptor_count: binding.count };
    let sizes: Vec<_> = layout.bindings.iter().map(size).collect();
    let mut info = vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes);
    if updates_after_bind(&layout.bindings) {
        info.flags = vk::DescriptorPoolCreateFlags::UPDATE_AFTER_BIND;
    }
    // SAFETY: a layout has at least one binding, and none is empty.
    let pool =
        owned.context.call("vkCreateDescriptorPool", |device| unsafe { device.create_descriptor_pool(&info, None) })?;
    owned.keep(Object::DescriptorPool(pool));
    let layouts = [layout.raw];
    let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool).set_layouts(&layouts);
    // SAFETY: the pool is new, and was sized for this layout.
    owned.context.call("vkAllocateDescriptorSets", |device| unsafe { Ok(device.allocate_descriptor_sets(&info)?[0]) })
}

fn describe(
    context: &Arc<Context>,
    set: &str,
    binding: &Binding,
    bound: &Bound,
) -> Result<Vec<vk::DescriptorImageInfo>, Error> {
    let image = |image: &Image, usage| {
        let image = &image.0;
        image.owned.check_device(context, &image.name)?;
        require!(image.usage.contains(usage), "set \"{set}\" needs \"{}\" to have {usage:?} usage", image.name);
        Ok(vk::DescriptorImageInfo::default().image_view(image.view).image_layout(vk::ImageLayout::GENERAL))
    };
    let sampler = |sampler: &&Sampler| {
        sampler.owned.check_device(context, "a sampler")?;
        Ok(vk::DescriptorImageInfo::default().sampler(sampler.raw))
    };
    let descriptors: Vec<_> = match (binding.kind, bound) {
        (BindingKind::SampledImage, Bound::Images(images)) => {
            images.iter().map(|each| image(each, vk::ImageUsageFlags::SAMPLED)).collect()
        }
        (BindingKind::StorageImage, Bound::Images(images)) => {
            images.iter().map(|each| image(each, vk::ImageUsageFlags::STORAGE)).collect()
        }
        (BindingKind::Sampler, Bound::Samplers(samplers)) => samplers.iter().map(sampler).collect(),
        _ => Err(Error::Misuse(format!("set \"{set}\" puts the wrong kind of thing in {binding:?}"))),
    }?;
    let given = descriptors.len();
    let length = binding.count as usize;
    require!(given == length || (binding.partial && given < length), "set \"{set}\" puts {given} in {binding:?}");
    Ok(descriptors)
}
