//! gpu-allocator, under the ledger.

use std::ptr::NonNull;

use ash::{prelude::VkResult, vk};
use gpu_allocator::{
    AllocationError, AllocationSizes, MemoryLocation,
    vulkan::{self, AllocationCreateDesc, AllocationScheme, Allocator, AllocatorCreateDesc},
};

use crate::{
    Category, Error, HeapReport,
    context::Context,
    ledger::{Charge, Ledger},
    lock,
    physical::Physical,
    retirement::{Object, Owned},
};

/// Modest, so that what is reserved stays close to what is live.
const BLOCK_BYTES: u64 = 16 << 20;
/// Anything this big gets its own memory, which goes back to the driver with it.
const DEDICATED_BYTES: u64 = BLOCK_BYTES / 2;

pub(crate) struct Memory {
    pub ledger: Ledger,
    /// Exists only while something is allocated, because it never gives up its last block.
    allocator: Option<Allocator>,
}

pub(crate) struct Allocation {
    pub charge: Charge,
    raw: vulkan::Allocation,
}

pub(crate) struct Request<'a> {
    pub name: &'a str,
    pub category: Category,
    pub location: MemoryLocation,
    pub requirements: vk::MemoryRequirements,
    /// The buffer or image, as it would be named for a dedicated allocation.
    pub resource: AllocationScheme,
}

/// Where to bind a resource.
pub(crate) struct Placement {
    pub memory: vk::DeviceMemory,
    pub offset: u64,
    pub mapped: Option<NonNull<u8>>,
}

impl Owned {
    /// Allocates memory that lives as long as `self`.
    pub fn allocate(&mut self, request: &Request) -> Result<Placement, Error> {
        let context = &self.context;
        let allocated = context.call("vkAllocateMemory", |_| lock(&context.memory).allocate(context, request));
        let allocation = allocated.map_err(|error| match error {
            Error::OutOfMemory { .. } => {
                Error::OutOfMemory { what: request.name.to_owned(), bytes: request.requirements.size }
            }
            error => error,
        })?;
        // SAFETY: the handle is only bound to, never freed or mapped.
        let memory = unsafe { allocation.raw.memory() };
        let mapped = allocation.raw.mapped_ptr().map(NonNull::cast);
        let placement = Placement { memory, offset: allocation.raw.offset(), mapped };
        self.keep(Object::Memory(Box::new(allocation)));
        Ok(placement)
    }
}

impl Memory {
    pub fn new(physical: &Physical) -> Self {
        let heaps = physical.memory.memory_heaps_as_slice().iter().map(|heap| HeapReport {
            device_local: heap.flags.contains(vk::MemoryHeapFlags::DEVICE_LOCAL),
            size: heap.size,
            ..HeapReport::default()
        });
        Self { ledger: Ledger::new(heaps.collect()), allocator: None }
    }

    fn allocate(&mut self, context: &Context, request: &Request) -> VkResult<Allocation> {
        let allocator = match &mut self.allocator {
            Some(allocator) => allocator,
            none => none.insert(new_allocator(context).map_err(to_vulkan)?),
        };
        let Request { name, category, location, requirements, resource } = *request;
        let dedicated = requirements.size >= DEDICATED_BYTES;
        let desc = AllocationCreateDesc {
            name,
            requirements,
            location,
            linear: matches!(resource, AllocationScheme::DedicatedBuffer(_)),
            allocation_scheme: if dedicated { resource } else { AllocationScheme::GpuAllocatorManaged },
        };
        let raw = allocator.allocate(&desc).map_err(to_vulkan)?;
        // The allocator does not say which type it took, but it takes the first that fits.
        let taken = context.physical.memory.memory_types_as_slice().iter().enumerate().find(|(index, memory_type)| {
            requirements.memory_type_bits >> index & 1 == 1 && memory_type.property_flags == raw.memory_properties()
        });
        let heap = taken.map_or(0, |(_, memory_type)| memory_type.heap_index as usize);
        let charge = Charge { category, heap, bytes: raw.size() };
        self.ledger.admit(charge);
        self.ledger.set_reserved(heap, allocator.capacity());
        Ok(Allocation { charge, raw })
    }

    pub fn free(&mut self, allocation: Allocation) {
        self.ledger.release(allocation.charge);
        // Freeing fails only for another allocator's allocation.
        if let Some(allocator) = &mut self.allocator
            && allocator.free(allocation.raw).is_ok()
        {
            self.ledger.set_reserved(allocation.charge.heap, allocator.capacity());
        }
        if self.ledger.report().by_heap.iter().all(|heap| heap.used == 0) {
            self.release_blocks();
        }
    }

    /// Gives every block back to the driver. Nothing may be allocated.
    pub fn release_blocks(&mut self) {
        self.allocator = None;
        self.ledger.clear_reserved();
    }
}

fn new_allocator(context: &Context) -> Result<Allocator, AllocationError> {
    Allocator::new(&AllocatorCreateDesc {
        instance: context.instance.raw.clone(),
        device: context.device().clone(),
        physical_device: context.physical.raw,
        debug_settings: Default::default(),
        buffer_device_address: true,
        allocation_sizes: AllocationSizes::new(BLOCK_BYTES, BLOCK_BYTES),
    })
}

/// The allocator keeps most Vulkan results only as text.
fn to_vulkan(error: AllocationError) -> vk::Result {
    let mentions = |result: &vk::Result| error.to_string().contains(&format!("{result:?}"));
    match error {
        AllocationError::OutOfMemory | AllocationError::FailedToMap(_) => vk::Result::ERROR_OUT_OF_DEVICE_MEMORY,
        _ => [vk::Result::ERROR_OUT_OF_HOST_MEMORY, vk::Result::ERROR_DEVICE_LOST]
            .into_iter()
            .find(mentions)
            .unwrap_or(vk::Result::ERROR_UNKNOWN),
    }
}
