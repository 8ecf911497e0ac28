//! The shader that marks where shadow maps will be read. The maps themselves are drawn by those of `visibility`.

use crate::{
    Ref, declare,
    shared::{FrameConstants, View},
};

declare::programs! {
    MARK_RECEIVERS = "shadows/mark_receivers.comp" {};
}

declare::shared_limits! {
    /// Cascades of one sun.
    CASCADES = 4;
    /// The last part of a cascade, which blends into the next.
    CASCADE_BLEND_PERCENT = 10;

    /// The same for a shadow map's. Marking finer ones costs more than it saves.
    RECEIVER_TEXEL = 16;
}

declare::shared_constants! {}

declare::shared_structs! {
    /// `mark_receivers.comp`.
    struct MarkReceiversPass {
        frame: Ref<FrameConstants>,
        /// The same table as `FrameConstants::shadow_views`. The pass writes these views' pyramids.
        views: Ref<View>,
    }
}
