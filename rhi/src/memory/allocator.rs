//! gpu-allocator, under the ledger.

use std::{iter, ptr::NonNull};

use ash::{prelude::VkResult, vk};
use gpu_allocator::{
    AllocationError, AllocationSizes, MemoryLocation,
    vulkan::{self, AllocationCreateDesc, AllocationScheme, Allocator, AllocatorCreateDesc},
};

use crate::{
    Category, Error, HeapReport,
    device::{context::Context, physical::Physical},
    lock,
    memory::{
        ledger::{Charge, Ledger},
        retirement::{Object, Owned},
    },
};

/// Modest, so that what is reserved stays close to what is live.
const BLOCK_BYTES: u64 = 16 << 20;
/// The least that the allocator allows.
const SMALL_BLOCK_BYTES: u64 = 4 << 20;
/// A block is at most this fraction of the budget, so that its free room adds little to it.
const BLOCKS_IN_BUDGET: u64 = 16;
/// Past this, small resources share blocks whatever that wastes, since drivers may allow only 4,096 allocations.
const MOST_UNSHARED: usize = 1024;

pub(crate) struct Memory {
    pub ledger: Ledger,
    /// Exists only while something is allocated, because it never gives up its last block.
    allocator: Option<Allocator>,
    allocations: usize,
    /// How many of those have memory of their own.
    unshared: usize,
    /// The bytes of windows' images, which the driver allocates for itself, in each heap.
    driver_owned: [u64; vk::MAX_MEMORY_HEAPS],
}

pub(crate) struct Allocation {
    pub charge: Charge,
    raw: vulkan::Allocation,
}

pub(crate) struct AllocationRequest<'a> {
    pub name: &'a str,
    pub category: Category,
    pub asset: Option<u64>,
    pub location: MemoryLocation,
    pub requirements: vk::MemoryRequirements,
    /// The buffer or image, as it would be named for a dedicated allocation.
    pub resource: AllocationScheme,
}

/// Where to bind a resource.
pub(crate) struct MemoryBinding {
    pub memory: vk::DeviceMemory,
    pub offset: u64,
    pub mapped: Option<NonNull<u8>>,
}

impl Owned {
    /// Allocates memory that lives as long as `self`.
    #[track_caller]
    pub fn allocate(&mut self, request: &AllocationRequest) -> Result<MemoryBinding, Error> {
        let context = &self.context;
        let admission = lock(&context.admission);
        let heaps = heaps_for(&context.physical, request);
        let mut heaps = &heaps[..];
        let allocated = loop {
            let heap = context.admit_to_one(request.name, request.requirements.size, heaps)?;
            match context.call("vkAllocateMemory", |_| lock(&context.memory).allocate(context, request, heap)) {
                // Other programs may have filled the carve-out, and a small resource needs a whole block.
                Err(Error::OutOfMemory { .. }) if heaps.last() != Some(&heap) => heaps = &heaps[1..],
                allocated => break allocated,
            }
        };
        drop(admission);
        let allocation = allocated.map_err(|error| match error {
            Error::OutOfMemory { .. } => {
                Error::OutOfMemory { what: request.name.to_owned(), bytes: request.requirements.size }
            }
            error => error,
        })?;
        // SAFETY: the handle is only bound to, never freed or mapped.
        let memory = unsafe { allocation.raw.memory() };
        let mapped = allocation.raw.mapped_ptr().map(NonNull::cast);
        let placement = MemoryBinding { memory, offset: allocation.raw.offset(), mapped };
        *lock(&self.asset) = request.asset;
        self.keep(Object::Memory(Box::new(allocation)));
        Ok(placement)
    }
}

impl Memory {
    pub fn new(physical: &Physical, budget: Option<u64>) -> Self {
        let heaps = physical.memory.memory_heaps_as_slice().iter().map(|heap| HeapReport {
            device_local: heap.flags.contains(vk::MemoryHeapFlags::DEVICE_LOCAL),
            size: heap.size,
            ..HeapReport::default()
        });
        Self {
            ledger: Ledger::new(heaps.collect(), budget),
            allocator: None,
            allocations: 0,
            unshared: 0,
            driver_owned: [0; vk::MAX_MEMORY_HEAPS],
        }
    }

    /// Counts memory that the driver holds for us.
    pub fn enter_driver_owned(&mut self, charge: Charge) {
        self.driver_owned[charge.heap] += charge.bytes;
        self.ledger.enter(charge);
        self.ledger.set_reserved(charge.heap, self.ledger.totals().reserved + charge.bytes);
    }

    pub fn release_driver_owned(&mut self, charge: Charge) {
        self.driver_owned[charge.heap] -= charge.bytes;
        self.ledger.retire(charge);
        self.ledger.release(charge);
        self.ledger.set_reserved(charge.heap, self.ledger.totals().reserved - charge.bytes);
    }

    fn allocate(&mut self, context: &Context, request: &AllocationRequest, heap: usize) -> VkResult<Allocation> {
        let largest_block = self.ledger.totals().budget.map_or(u64::MAX, |budget| budget / BLOCKS_IN_BUDGET);
        let block = if largest_block >= BLOCK_BYTES { BLOCK_BYTES } else { SMALL_BLOCK_BYTES };
        let allocator = match &mut self.allocator {
            Some(allocator) => allocator,
            none => none.insert(new_allocator(context, block).map_err(to_vulkan)?),
        };
        let AllocationRequest { name, category, asset, mut location, mut requirements, resource } = *request;
        if location == MemoryLocation::GpuOnly && !self.ledger.totals().by_heap[heap].device_local {
            location = MemoryLocation::Unknown;
            requirements.memory_type_bits &= types_in(&context.physical, heap);
        }
        // Resources come in many of one size, such as the cube maps of lights.
        let packs_badly = block.checked_rem(requirements.size).is_some_and(|left_over| left_over > block / 8);
        let is_better_unshared = packs_badly || largest_block < block;
        // Memory of its own goes back to the driver with the resource, and has no free room.
        let dedicated = requirements.size >= block / 2 || (is_better_unshared && self.unshared < MOST_UNSHARED);
        let desc = AllocationCreateDesc {
            name,
            requirements,
            location,
            linear: matches!(resource, AllocationScheme::DedicatedBuffer(_)),
            allocation_scheme: if dedicated { resource } else { AllocationScheme::GpuAllocatorManaged },
        };
        let raw = allocator.allocate(&desc).map_err(to_vulkan)?;
        // An asset's bytes are live ones.
        let asset = asset.filter(|_| category != Category::Staging);
        let charge = Charge { category, asset, heap, bytes: raw.size() };
        self.ledger.enter(charge);
        self.allocations += 1;
        self.unshared += usize::from(raw.is_dedicated());
        context.counters().bytes.add(charge.bytes);
        self.ledger.set_reserved(heap, allocator.capacity() + self.driver_owned.iter().sum::<u64>());
        Ok(Allocation { charge, raw })
    }

    pub fn free(&mut self, allocation: Allocation) {
        self.ledger.release(allocation.charge);
        self.allocations -= 1;
        self.unshared -= usize::from(allocation.raw.is_dedicated());
        // Freeing fails only for another allocator's allocation.
        if let Some(allocator) = &mut self.allocator
            && allocator.free(allocation.raw).is_ok()
        {
            self.ledger
                .set_reserved(allocation.charge.heap, allocator.capacity() + self.driver_owned.iter().sum::<u64>());
        }
        if self.allocations == 0 {
            self.release_blocks();
        }
    }

    /// Gives every block back to the driver. Nothing may be allocated.
    pub fn release_blocks(&mut self) {
        self.allocator = None;
        self.ledger.clear_reserved();
        for (heap, &bytes) in self.driver_owned.iter().enumerate().filter(|(_, bytes)| **bytes > 0) {
            self.ledger.set_reserved(heap, self.ledger.totals().reserved + bytes);
        }
    }
}

/// A bit for each memory type.
fn types_in(physical: &Physical, heap: usize) -> u32 {
    let types = physical.memory.memory_types_as_slice().iter().enumerate();
    types.map(|(index, memory_type)| u32::from(memory_type.heap_index as usize == heap) << index).sum()
}

/// The heap that the allocator would use, and then the host's, if the resource can fall back to it.
fn heaps_for(physical: &Physical, request: &AllocationRequest) -> Vec<usize> {
    let preferred = preferred_heap(physical, request);
    let suits = |&heap: &usize| {
        request.location == MemoryLocation::GpuOnly
            && request.requirements.memory_type_bits & types_in(physical, heap) != 0
    };
    iter::once(preferred).chain(physical.resource_heaps.iter().copied().skip(1).filter(suits)).collect()
}

/// The allocator does not say which heap it will use: it takes the first type that fits.
fn preferred_heap(physical: &Physical, request: &AllocationRequest) -> usize {
    use vk::MemoryPropertyFlags as Flags;
    let mappable = Flags::HOST_VISIBLE | Flags::HOST_COHERENT;
    let choices = match request.location {
        MemoryLocation::GpuToCpu => [mappable | Flags::HOST_CACHED, mappable],
        _ => [Flags::DEVICE_LOCAL; 2],
    };
    let first_with = |flags| {
        physical.memory.memory_types_as_slice().iter().enumerate().find(|(index, memory_type)| {
            request.requirements.memory_type_bits >> index & 1 == 1 && memory_type.property_flags.contains(flags)
        })
    };
    choices.into_iter().find_map(first_with).map_or(0, |(_, taken)| taken.heap_index as usize)
}

fn new_allocator(context: &Context, block: u64) -> Result<Allocator, AllocationError> {
    Allocator::new(&AllocatorCreateDesc {
        instance: context.instance.raw.clone(),
        device: context.device().clone(),
        physical_device: context.physical.raw,
        debug_settings: Default::default(),
        buffer_device_address: true,
        allocation_sizes: AllocationSizes::new(block, block),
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
