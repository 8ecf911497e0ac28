//! The passes of the transparent phase.

use dapple_shaders::{
    Mut, Program,
    shared::{
        COMPOSE_AFTER_SPRITES, COMPOSE_BEFORE_SPRITES, COMPOSE_WHOLE, ComposeFragmentsPass, FragmentLayers,
        FragmentStore, NONE, PlanRoundsPass, ShadeFragmentsPass, SortPass,
    },
};

use super::{TransparencyPlan, pool::Index, rounds::Turn, shading};
use crate::{
    Result,
    features::{Frame, visibility::VisibilityPlan},
    gpu::{Buffer, Commands, Linked, Links},
};

/// From the arguments of a dispatch to the last of the three.
const DEPTH_ARGUMENT: u64 = 8;

/// What it takes to draw something among one round's fragments.
pub(crate) struct RoundLayers<'a> {
    pub layers: Linked<FragmentLayers>,
    /// Where a word is that is 1 if the round is used, and otherwise 0.
    pub is_used: (&'a Buffer, u64),
}

/// Draws among the fragments, once they have dimmed the view's colour and before their own light is added.
pub(crate) type Between<'a> = &'a dyn Fn(&mut Commands, &RoundLayers) -> Result<()>;

impl TransparencyPlan<'_> {
    /// Has the fragments rasterised, and shares them out among the rounds if they overflow.
    pub fn gather(&self, commands: &mut Commands, frame: &Frame, visibility: &VisibilityPlan) -> Result<()> {
        let (store, rounds) = (self.store(None), &self.rounds);
        visibility.gather_fragments(commands, frame, &store, (&rounds.buffer, rounds.planning() + DEPTH_ARGUMENT))?;
        let mut pass = commands.pass("transparent overflow");
        let push = PlanRoundsPass {
            store: pass.write_linked(&store),
            totals: visibility.counters.write_fragments(&mut pass),
            rounds: pass.write(&rounds.buffer),
            round_count: rounds.count,
            sides: rounds.sides,
        };
        pass.indirect(&rounds.buffer);
        pass.compute().dispatch_indirect(Program::PLAN_ROUNDS, &[], &push, &rounds.buffer, rounds.planning())
    }

    /// Sorts the first round, which has every fragment unless they overflow.
    pub fn sort(&self, commands: &mut Commands, frame: &Frame, visibility: &VisibilityPlan) -> Result<()> {
        self.fill_and_sort(commands, frame, visibility, Turn::default())
    }

    /// For what is drawn in the pixels that have no fragments.
    pub fn outside(&self) -> Linked<FragmentLayers> {
        self.layers(Turn { round: NONE, side: 0 })
    }

    /// Lays every fragment over the view's colour. `picked` gets the id and depth of the one that each pixel picks.
    pub fn record(
        &self,
        commands: &mut Commands,
        frame: &Frame,
        visibility: &VisibilityPlan,
        picked: Option<&Buffer>,
        between: Option<Between>,
    ) -> Result<()> {
        self.backdrop.capture_opaque(commands, frame)?;
        for side in self.rounds.sides() {
            self.backdrop.make_refraction_mips(commands, frame)?;
            for turn in (0..self.rounds.count).map(|round| Turn { round, side }) {
                if turn != Turn::default() {
                    self.fill_and_sort(commands, frame, visibility, turn)?;
                }
                self.shade(commands, frame, turn)?;
                let Some(between) = between else {
                    self.compose(commands, frame, turn, picked, COMPOSE_WHOLE)?;
                    continue;
                };
                self.compose(commands, frame, turn, picked, COMPOSE_BEFORE_SPRITES)?;
                let is_used = (&self.rounds.buffer, self.rounds.tiles(turn) + DEPTH_ARGUMENT);
                between(commands, &RoundLayers { layers: self.layers(turn), is_used })?;
                self.compose(commands, frame, turn, picked, COMPOSE_AFTER_SPRITES)?;
            }
        }
        Ok(())
    }

    fn fill_and_sort(
        &self,
        commands: &mut Commands,
        frame: &Frame,
        visibility: &VisibilityPlan,
        turn: Turn,
    ) -> Result<()> {
        let (store, rounds) = (self.store(Some(turn)), &self.rounds);
        visibility.refill_fragments(commands, frame, &store)?;
        let mut pass = commands.pass(turn.name("sort fragments"));
        let push = SortPass {
            frame: pass.read_linked(&frame.constants),
            store: pass.write_linked(&store),
            layers: pass.write_linked(&self.layers(turn)),
            totals: visibility.counters.read_fragments(&mut pass),
            sorted: pass.write(&rounds.buffer).after(rounds.sorted(turn)),
            sorted_behind: pass.read(&rounds.buffer).after(rounds.sorted(Turn { side: 0, ..turn })),
        };
        pass.indirect(&rounds.buffer);
        pass.compute().dispatch_indirect(Program::SORT_FRAGMENTS, &[], &push, &rounds.buffer, rounds.tiles(turn))
    }

    fn shade(&self, commands: &mut Commands, frame: &Frame, turn: Turn) -> Result<()> {
        let (rounds, list) = (&self.rounds.buffer, self.rounds.sorted(turn));
        let mut pass = commands.pass(turn.name("shade fragments"));
        let common = ShadeFragmentsPass {
            background: frame.view.premultiplied_background().into(),
            frame: pass.read_linked(&frame.constants),
            layers: pass.write_linked(&self.layers(turn)),
            sorted: pass.read(rounds).after(list),
            refraction: pass.read(&self.backdrop.refraction),
            bin: NONE,
            padding: 0,
        };
        pass.read_image(&self.backdrop.opaque);
        pass.indirect(rounds);
        let mut pass = pass.compute();
        let materials = &frame.resident.materials;
        for &(index, bin) in &self.bins {
            pass.dispatch_indirect(
                shading(frame.view, frame.lighting(), bin.lobes, self.has_lines, materials.custom.shader(bin.custom)),
                &materials.sets(bin.table, &[&self.backdrop.sampling], bin.custom)?,
                &ShadeFragmentsPass { bin: if self.bins.len() > 1 { index } else { NONE }, ..common },
                rounds,
                list,
            )?;
        }
        Ok(())
    }

    fn compose(
        &self,
        commands: &mut Commands,
        frame: &Frame,
        turn: Turn,
        picked: Option<&Buffer>,
        step: u32,
    ) -> Result<()> {
        let rounds = &self.rounds;
        let mut pass = commands.pass(turn.name("compose fragments"));
        let push = ComposeFragmentsPass {
            background: frame.view.premultiplied_background().into(),
            frame: pass.read_linked(&frame.constants),
            layers: pass.write_linked(&self.layers(turn)),
            picked: picked.map(|buffer| pass.write(buffer)).unwrap_or_default(),
            followed: self.followed.as_ref().map(|buffer| pass.write(buffer)).unwrap_or_default(),
            step,
            has_sky: frame.view.shows_sky().into(),
        };
        pass.write_image(&frame.targets.color);
        pass.indirect(&rounds.buffer);
        let sets = [&frame.targets.set];
        pass.compute().dispatch_indirect(Program::COMPOSE_FRAGMENTS, &sets, &push, &rounds.buffer, rounds.tiles(turn))
    }

    /// For one turn's fragments, or for all.
    fn store(&self, turn: Option<Turn>) -> Linked<FragmentStore> {
        let mut links = Links::default();
        let lists: u64 = links.address(&self.index.lists);
        let taken = turn.map_or(lists, |turn| links.address::<u64>(&self.rounds.buffer) + self.rounds.taken(turn));
        let store = FragmentStore {
            heads: (lists + self.index.heads_offset).into(),
            tiles: (lists + Index::TILES_OFFSET).into(),
            taken: taken.into(),
            pool: links.address(&self.pool.gathered),
            capacity: self.pool.capacity,
            round: turn.map_or(NONE, |turn| turn.round),
        };
        links.with(store)
    }

    fn layers(&self, Turn { round, side }: Turn) -> Linked<FragmentLayers> {
        let mut links = Links::default();
        let layers = FragmentLayers {
            pixels: links.address(&self.index.pixels),
            tiles: links.address::<Mut<_>>(&self.index.lists).after(Index::TILES_OFFSET),
            pool: links.address(&self.pool.sorted),
            shaded: links.address(&self.pool.gathered),
            round,
            side,
        };
        links.with(layers)
    }
}
