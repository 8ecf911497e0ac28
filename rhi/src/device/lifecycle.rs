//! Keeps Vulkan calls apart from the making and destroying of instances and devices, across the process.
//!
//! Workaround: Debian 12's validation layer (1.3.239) crashes on a null function when one thread makes any call while
//! another opens or closes a different device, as parallel tests do. Only validated devices pay for the lock.
//! It must be taken before the memory lock, and a thread that holds it in either way may take [`using`] again.

use std::{
    cell::Cell,
    sync::{PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard},
};

static LIFECYCLE: RwLock<()> = RwLock::new(());

thread_local! {
    static HELD: Cell<bool> = const { Cell::new(false) };
}

pub(crate) struct Held<Guard>(Guard);

pub(crate) type Using = Option<Held<RwLockReadGuard<'static, ()>>>;

/// Hold this to make, list or destroy instances and devices.
pub(crate) fn changing() -> Held<RwLockWriteGuard<'static, ()>> {
    HELD.set(true);
    Held(LIFECYCLE.write().unwrap_or_else(PoisonError::into_inner))
}

/// Hold this around any other call that may pass through the layer.
pub(crate) fn using(validated: bool) -> Using {
    (validated && !HELD.replace(true)).then(|| Held(LIFECYCLE.read().unwrap_or_else(PoisonError::into_inner)))
}

impl<Guard> Drop for Held<Guard> {
    fn drop(&mut self) {
        HELD.set(false);
    }
}
