//! Charging memory to the caller's assets.

use std::sync::Arc;

use crate::{Device, Image, device::context::Context, lock};

/// Keeps an asset's name and state in the ledger while more may be charged to it, even if it has no bytes.
pub(crate) struct Account {
    context: Arc<Context>,
    id: u64,
}

impl Device {
    /// A clone whose buffers and images are charged to an asset, in [`by_asset`](crate::LedgerReport::by_asset).
    #[doc(hidden)]
    pub fn for_asset(&self, id: u64, name: &str) -> Device {
        lock(&self.context.memory).ledger.open_account(id, name);
        let account = Account { context: Arc::clone(&self.context), id };
        Device { context: Arc::clone(&self.context), account: Some(Arc::new(account)) }
    }

    /// Says whether an asset's bytes, present and future, are a candidate's. Assets start as accepted.
    #[doc(hidden)]
    pub fn set_candidate(&self, id: u64, candidate: bool) {
        lock(&self.context.memory).ledger.set_candidate(id, candidate);
    }

    /// Moves the charge for one of this device's images to this clone's asset, as when another that shared it has gone.
    #[doc(hidden)]
    pub fn take_charge_of(&self, image: &Image) {
        if Arc::ptr_eq(&self.context, &image.0.owned.context) {
            image.0.owned.charge_to(self.asset());
        }
    }

    pub(crate) fn asset(&self) -> Option<u64> {
        self.account.as_ref().map(|account| account.id)
    }
}

impl Drop for Account {
    fn drop(&mut self) {
        lock(&self.context.memory).ledger.close_account(self.id);
    }
}
