//! Buffers, and the only ways to learn their addresses.

#![allow(clippy::disallowed_methods)]

use std::{ops::Deref, sync::Arc};

use dapple_rhi::{Category, Device};

use crate::Result;

/// A buffer that frames write. Clones share it, so that a frame's plan can hold what its passes will use.
#[derive(Clone)]
pub(crate) struct Buffer(Arc<dapple_rhi::Buffer>);

impl Buffer {
    pub fn new(device: &Device, name: &str, category: Category, bytes: u64) -> Result<Self> {
        Ok(Self(Arc::new(device.buffer(name, category, bytes)?)))
    }
}

impl Deref for Buffer {
    type Target = dapple_rhi::Buffer;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

/// A buffer that is filled once, by submits of its own. A later submit sees all that earlier ones did, so no frame
/// needs a barrier for it, and its address is free to all.
pub(crate) struct StaticBuffer(Buffer);

impl StaticBuffer {
    pub fn new(device: &Device, name: &str, category: Category, bytes: u64) -> Result<Self> {
        Buffer::new(device, name, category, bytes).map(Self)
    }

    pub fn address(&self) -> u64 {
        self.0.address()
    }

    /// For the submits that fill it, and for a frame that changes it and then puts a barrier before all its readers.
    pub fn to_fill(&self) -> &Buffer {
        &self.0
    }
}

/// The buffers whose addresses have gone into some value.
#[derive(Clone, Default)]
pub(crate) struct Links(Vec<Buffer>);

/// A value that holds addresses. It is handed over only together with the buffers that they lead to.
#[derive(Clone, Default)]
pub(crate) struct Linked<T> {
    value: T,
    links: Links,
}

impl Links {
    pub fn address<A: From<u64>>(&mut self, buffer: &Buffer) -> A {
        self.add(buffer);
        buffer.address().into()
    }

    /// Opens a value, so that its addresses can go into this one.
    pub fn include<'a, T>(&mut self, linked: &'a Linked<T>) -> &'a T {
        self.0.extend_from_slice(&linked.links.0);
        &linked.value
    }

    pub fn with<T>(self, value: T) -> Linked<T> {
        Linked { value, links: self }
    }

    /// The address of a buffer that holds these addresses.
    pub fn stored_in<A: From<u64>>(mut self, buffer: &Buffer) -> Linked<A> {
        let address = self.address(buffer);
        self.with(address)
    }

    fn add(&mut self, buffer: &Buffer) {
        // Nothing can be read from the stand-in for empty buffers, and unrelated passes share it.
        if buffer.size() > 0 && !self.0.iter().any(|held| Arc::ptr_eq(&held.0, &buffer.0)) {
            self.0.push(buffer.clone());
        }
    }

    pub(super) fn buffers(&self) -> impl Iterator<Item = &dapple_rhi::Buffer> {
        self.0.iter().map(|buffer| &**buffer)
    }
}
