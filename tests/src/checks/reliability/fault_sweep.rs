//! A fault in any Vulkan call leaves the last accepted picture, no validation message and no leak.

use crate::{
    checks::{Case, ONCE},
    sweep::{phases::*, sweep},
};

pub const CASES: &[Case] = &[
    Case("start-up", ONCE, "A start that fails leaves nothing; one that is lost is made again.", |c| {
        sweep(c, &START_UP)
    }),
    Case("load", ONCE, "A model is loaded whole or not at all.", |c| sweep(c, &LOAD)),
    Case("admission", ONCE, "Making room under a budget can fail anywhere.", |c| sweep(c, &ADMISSION)),
    Case("first-frame", ONCE, "A view's first frame can fail anywhere.", |c| sweep(c, &FIRST_FRAME)),
    Case("later-frame", ONCE, "A frame that fails loses no edit.", |c| sweep(c, &LATER_FRAME)),
    Case("driving", ONCE, "A game's edit is made whole or not at all, and no frame loses it.", |c| sweep(c, &DRIVING)),
    Case("replacement", ONCE, "A model is replaced whole or not at all.", |c| sweep(c, &REPLACEMENT)),
    Case("streaming", ONCE, "So is one that is uploaded over several frames.", |c| sweep(c, &STREAMING)),
    Case("shaders", ONCE, "So are the shaders.", |c| sweep(c, &SHADERS)),
    Case("paged-load", ONCE, "A paged model and its first pages can fail anywhere, and so can its reads.", |c| {
        sweep(c, &PAGED_LOAD)
    }),
    Case("eviction", ONCE, "So can live frames that give pages back and read them again.", |c| sweep(c, &EVICTION)),
    Case("readback", ONCE, "A reading is right or is refused.", |c| sweep(c, &READBACK)),
    Case("recovery", ONCE, "A recovery that fails can be made again.", |c| sweep(c, &RECOVERY)),
    Case("shut-down", ONCE, "A fault while the renderer is dropped leaks nothing.", |c| sweep(c, &SHUT_DOWN)),
];
