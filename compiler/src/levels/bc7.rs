//! Encodes a BC7 block.

use basisu::fastenc::bc7f::{fast_pack_bc7_auto_rgba, flags};

use crate::{Role, blocks::Block};

pub(super) fn encode(texels: &Block<u8>, _role: Role) -> [u8; 16] {
    let mut block = [0; 16];
    fast_pack_bc7_auto_rgba(&mut block, texels, flags::DEFAULT_PARTIALLY_ANALYTICAL);
    block
}
