//! Sorts sprites from the furthest to the nearest, on the device, by a merge sort.
//!
//! One pass sorts blocks in shared memory, and each further pass merges neighbouring runs. No two keys are equal, since
//! each ends in its sprite's index, so there is one right order and no atomic is needed to find it.

use dapple_rhi::Category;
use dapple_shaders::{
    Program,
    limits::{SORT_BLOCK, SORT_THREADS},
    shared::{SpriteMergePass, SpriteRun, SpriteSortPass},
};

use crate::{
    Result,
    features::{Frame, Prepare},
    gpu::{Buffer, Commands, Linked},
};

/// A distance and an index.
const KEY_BYTES: u64 = 8;

pub(super) struct SpriteOrder {
    /// Where the keys end up.
    pub sorted: Buffer,
    /// Merges go to and fro between the two.
    spare: Buffer,
}

impl SpriteOrder {
    /// With room for this many sprites.
    pub fn new(cx: &mut Prepare, count: u32) -> Result<Self> {
        let bytes = KEY_BYTES * u64::from(count);
        cx.pipelines.extend([Program::SPRITE_SORT.into(), Program::SPRITE_MERGE.into()]);
        Ok(Self {
            sorted: cx.scratch("sprite order", Category::WorkLists, bytes)?,
            spare: cx.scratch("sprite merges", Category::WorkLists, bytes)?,
        })
    }

    /// Sorts a run of `count` sprites, whose keys start at `first`.
    pub fn record(
        &self,
        commands: &mut Commands,
        frame: &Frame,
        run: &Linked<SpriteRun>,
        first: usize,
        count: u32,
    ) -> Result<()> {
        let blocks = count.div_ceil(SORT_BLOCK);
        let merges = blocks.next_power_of_two().ilog2();
        let target = |merges_left: u32| if merges_left.is_multiple_of(2) { &self.sorted } else { &self.spare };

        let mut pass = commands.pass("sort sprites");
        let push = SpriteSortPass {
            frame: pass.read_linked(&frame.constants),
            run: pass.read_linked(run),
            keys: pass.write(target(merges)).at(first),
        };
        pass.dispatch(Program::SPRITE_SORT, &[], &push, [blocks, 1, 1])?;

        for merge in 0..merges {
            let mut pass = commands.pass("merge sprites");
            let push = SpriteMergePass {
                from: pass.read(target(merges - merge)).at(first),
                to: pass.write(target(merges - merge - 1)).at(first),
                count,
                width: SORT_BLOCK << merge,
            };
            pass.dispatch(Program::SPRITE_MERGE, &[], &push, [count.div_ceil(SORT_THREADS), 1, 1])?;
        }
        Ok(())
    }
}
