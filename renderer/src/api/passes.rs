//! The host's passes, and what frames keep for those that follow.

use super::reclaim::Claim;
use crate::{Error, Pass, PassId, Point, Renderer, Result, ViewId, features::host::HeldPass};

/// Passes and post effects.
impl Renderer {
    /// Builds a pass, and adds it after any others at that point of a view's frame. It goes when the view does.
    pub fn add_pass<P: Pass>(&mut self, view: ViewId, point: Point, pass: P) -> Result<PassId<P>> {
        self.view(view)?;
        let (id, mut link) = HeldPass::new(view, point, pass);
        self.with_room(Claim::Lasting, |gpu, _| gpu.passes.build(&mut link, &gpu.device, gpu.pipelines.bundle()))?;
        self.scene.passes.push(link);
        Ok(id)
    }

    /// A pass, to change.
    pub fn pass_mut<P: Pass>(&mut self, pass: PassId<P>) -> Result<&mut P> {
        self.scene.passes.get_mut(pass).ok_or(Error::Removed("pass"))
    }

    /// Removes a pass, and drops its resources.
    pub fn remove_pass<P: Pass>(&mut self, pass: PassId<P>) -> Result<P> {
        if let Some(gpu) = &mut self.link.gpu {
            gpu.passes.release(pass);
        }
        self.scene.passes.remove(pass).ok_or(Error::Removed("pass"))
    }

    /// Makes a view's next frame owe nothing to earlier ones, as a cut needs under [`View::taa`](crate::View::taa)
    /// or an [exposure that adapts](crate::AutoExposure::adapting).
    pub fn reset_history(&mut self, view: ViewId) -> Result<()> {
        self.views.get_mut(view).ok_or(Error::Removed("view"))?.eye = None;
        if let Some(history) = self.link.gpu.as_mut().and_then(|gpu| gpu.views.get_mut(view)?.history.as_mut()) {
            history.forget();
        }
        Ok(())
    }
}
