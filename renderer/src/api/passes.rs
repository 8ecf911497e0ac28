//! The host's passes, and what frames keep for those that follow.

use super::reclaim::Claim;
use crate::{Error, Pass, PassId, Point, Renderer, Result, ViewId, features::host::HeldPass};

/// Passes and post effects.
impl Renderer {
    /// Builds a pass, and adds it after any others at that point of a view's frame. It goes when the view does.
    pub fn add_pass<P: Pass>(&mut self, view: ViewId, point: Point, pass: P) -> Result<PassId<P>> {
        self.view(view)?;
        let (id, mut held) = HeldPass::new(view, point, pass);
        self.with_memory(Claim::Lasting, |state, _| state.features.host.build(&state.gpu, &mut held))?;
        self.world.views[view].passes.push(held);
        Ok(id)
    }

    /// A pass, to change.
    pub fn pass_mut<P: Pass>(&mut self, pass: PassId<P>) -> Result<&mut P> {
        self.world.views.get_mut(pass.view()).and_then(|held| held.passes.get_mut(pass)).ok_or(Error::Removed("pass"))
    }

    /// Removes a pass, and drops its resources.
    pub fn remove_pass<P: Pass>(&mut self, pass: PassId<P>) -> Result<P> {
        if let Some(state) = self.device.state_mut() {
            state.features.host.release(pass);
        }
        self.world.views.get_mut(pass.view()).and_then(|held| held.passes.remove(pass)).ok_or(Error::Removed("pass"))
    }

    /// Makes a view's next frame owe nothing to earlier ones, as a cut needs under [`View::taa`](crate::View::taa),
    /// [`View::motion`](crate::View::motion) or an [exposure that adapts](crate::AutoExposure::adapting).
    pub fn reset_history(&mut self, view: ViewId) -> Result<()> {
        self.world.view_mut(view)?.eye = None;
        if let Some(held) = self.device.state_mut().and_then(|state| state.views.get_mut(view)) {
            held.features.forget_frames();
        }
        Ok(())
    }
}
