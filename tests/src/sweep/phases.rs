//! The phases of a renderer's life, and the frame that must follow each.

use dapple::{Artifact, Bundle, Event, Options, Raster, View, testing::Map};
use dapple_bench::{Dial, FlakyFile, Troupe};
use glam::{Affine3A, Vec3};

use super::paging;
use crate::{
    Bitmap, Error, Result,
    rig::{MOST_FRAMES, Rig},
    scenes::{booth, bundles, worm},
    stage::import,
};

/// Spreads the new model over a few frames.
pub(super) const UPLOAD_BYTES: u64 = 1500;

/// Where every dial of the troupe has something to show.
const DRIVEN: u8 = 5;

const SUBMITS: &str =
    "vkGetSemaphoreCounterValue vkResetCommandPool vkBeginCommandBuffer vkEndCommandBuffer vkQueueSubmit2";
const RESOURCES: &str = "vkCreateBuffer vkAllocateMemory vkBindBufferMemory vkCreateImage vkBindImageMemory \
                         vkCreateImageView vkGetPhysicalDeviceImageFormatProperties vkSetDebugUtilsObjectNameEXT";
const PIPELINES: &str = "vkCreateShaderModule vkCreatePipelineLayout vkCreateComputePipelines";
const DEVICE: &str = "vkEnumeratePhysicalDevices vkCreateDevice vkCreateSemaphore vkCreatePipelineCache \
                      vkCreateCommandPool vkAllocateCommandBuffers vkCreateDescriptorSetLayout";
const INSTANCE: &str = "vkEnumerateInstanceExtensionProperties vkCreateInstance vkCreateDebugUtilsMessengerEXT";
const FRAME: &str = "vkCreateGraphicsPipelines vkCreateDescriptorPool vkAllocateDescriptorSets vkCreateSampler \
                     vkCreateQueryPool vkGetPipelineCacheData";

pub(crate) struct Phase {
    pub(super) act: Act,
    /// What the next frame shows if the act fails, and if it succeeds.
    shows: [State; 2],
    /// Functions that the sweep must fail, so that a scene which no longer reaches them is noticed.
    pub(super) reaches: &'static [&'static str],
    /// Whether it makes further calls on a device that has not done it before.
    pub(super) differs_when_new: bool,
    /// Whether a loss is its error, where other phases recover and carry on.
    pub(super) reports_loss: bool,
    /// Whether its frame has so many pipelines that only the whole sweep loses the device at every site.
    pub(super) is_slow_to_recover: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Act {
    Open,
    /// Drops the renderer with a frame under way.
    Close,
    /// `prepare` starts from whatever an earlier point left. `act` hands on any events that it takes.
    Use {
        prepare: fn(&mut Rig, &Props) -> Result<()>,
        act: fn(&mut Rig, &Props, &mut Vec<Event>) -> Result<()>,
    },
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum State {
    Empty,
    Old,
    Moved,
    New,
    Reshaded,
    Driven,
    Crumpled,
}

pub(super) struct Props {
    pub old: Artifact,
    new: Artifact,
    large: Artifact,
    character: Artifact,
    crumpled: Artifact,
    /// The same, paged.
    pub paged: FlakyFile,
    /// Those under test.
    shaders: Bundle,
    changed_shaders: Bundle,
}

impl Props {
    pub fn new(shaders: Option<Bundle>) -> Result<Self> {
        let ([old, new], shaders) = (booth::old_and_new()?, shaders.unwrap_or_else(Bundle::built_in));
        let (large, character) = (import(booth::glb(1, 256))?, import(worm::glb())?);
        let crumpled = paging::crumpled_booth()?;
        let paged = FlakyFile::of(&crumpled)?;
        Ok(Self { old, new, large, character, crumpled, paged, shaders, changed_shaders: bundles::darker()? })
    }
}

/// The frame of each state, from a renderer that was simply given it and never had a fault.
#[derive(Debug)]
pub(crate) struct Expected(Vec<Bitmap>);

impl Expected {
    pub(super) fn new(options: &Options, props: &Props, whole: bool) -> Result<Self> {
        let mut rig = Rig::open(options, view(whole))?;
        let states =
            [State::Empty, State::Old, State::Moved, State::New, State::Reshaded, State::Driven, State::Crumpled];
        states.into_iter().map(|state| state.draw(&mut rig, props)).collect::<Result<_>>().map(Self)
    }

    pub(super) fn of(&self, state: State) -> Bitmap {
        self.0[state as usize].clone()
    }
}

impl State {
    fn draw(self, rig: &mut Rig, props: &Props) -> Result<Bitmap> {
        rig.show(match self {
            Self::New => &props.new,
            Self::Crumpled => &props.crumpled,
            _ => &props.old,
        })?;
        rig.renderer.replace_shaders(if self == Self::Reshaded {
            props.changed_shaders.clone()
        } else {
            props.shaders.clone()
        })?;
        match self {
            Self::Empty => rig.clear()?,
            Self::Moved => rig.place(moved())?,
            Self::Driven => {
                add_troupe(rig, props)?;
                Dial::ALL.into_iter().try_for_each(|dial| turn(rig, dial, DRIVEN))?;
            }
            _ => {}
        }
        rig.draw()
    }
}

impl Phase {
    const fn new(act: Act, shows: [State; 2], reaches: &'static [&'static str]) -> Self {
        Self { act, shows, reaches, differs_when_new: false, reports_loss: false, is_slow_to_recover: false }
    }

    /// Whether every run of it opens one, fault or no fault.
    pub(super) fn opens_a_device(&self) -> bool {
        self.reports_loss || matches!(self.act, Act::Open | Act::Close)
    }

    /// After a failure, after a success, and one that must differ from the second.
    pub(super) fn states(&self) -> [State; 3] {
        let [failed, succeeded] = self.shows;
        let other = if succeeded == State::Old { State::New } else { State::Old };
        [failed, succeeded, if failed == succeeded { other } else { failed }]
    }
}

pub(crate) const START_UP: Phase =
    Phase::new(Act::Open, [State::Old; 2], &[INSTANCE, "vkEnumerateDeviceExtensionProperties", DEVICE]);

pub(crate) const LOAD: Phase = Phase {
    differs_when_new: true,
    ..Phase::new(
        Act::Use { prepare: empty, act: |rig, props, _| rig.show(&props.old) },
        [State::Empty, State::Old],
        &[RESOURCES, PIPELINES, SUBMITS],
    )
};

/// Admission polls and waits only when it needs the room of what is retiring.
pub(crate) const ADMISSION: Phase = Phase::new(
    Act::Use {
        prepare: crowded,
        act: |rig, props, _| {
            let model = rig.renderer.begin_add_model("newcomer", props.new.clone())?;
            Ok(rig.renderer.remove_model(model)?)
        },
    },
    [State::Old; 2],
    &["vkGetSemaphoreCounterValue", RESOURCES],
);

pub(crate) const FIRST_FRAME: Phase = Phase {
    differs_when_new: true,
    ..Phase::new(
        Act::Use { prepare: undrawn, act: |rig, _, _| rig.render() },
        [State::Old; 2],
        &[RESOURCES, PIPELINES, FRAME, SUBMITS],
    )
};

/// An edit is accepted when it is made, so a frame that fails must not lose it, or keep the shadows from before it.
pub(crate) const LATER_FRAME: Phase = Phase::new(
    Act::Use { prepare: drawn, act: |rig, _, _| rig.place(moved()).and_then(|()| rig.render()) },
    [State::Moved; 2],
    &[SUBMITS],
);

/// Every call that a game drives a scene with, and the frame that follows them.
pub(crate) const DRIVING: Phase = Phase {
    is_slow_to_recover: true,
    ..Phase::new(Act::Use { prepare: with_troupe, act: drive }, [State::Driven; 2], &[RESOURCES, SUBMITS])
};

pub(crate) const REPLACEMENT: Phase = Phase::new(
    Act::Use { prepare: drawn, act: |rig, props, _| rig.replace(&props.new) },
    [State::Old, State::New],
    &[RESOURCES, SUBMITS],
);

pub(crate) const STREAMING: Phase =
    Phase::new(Act::Use { prepare: drawn, act: stream }, [State::Old, State::New], &[RESOURCES, SUBMITS]);

/// The picture that must follow is that of the whole model.
pub(crate) const PAGED_LOAD: Phase = Phase {
    is_slow_to_recover: true,
    ..Phase::new(Act::Use { prepare: empty, act: paging::load }, [State::Empty, State::Crumpled], &[RESOURCES, SUBMITS])
};

pub(crate) const EVICTION: Phase = Phase {
    is_slow_to_recover: true,
    ..Phase::new(
        Act::Use { prepare: paging::drawn, act: paging::evict_and_return },
        [State::Crumpled; 2],
        &["vkCreateBuffer vkCreateImage", SUBMITS],
    )
};

pub(crate) const SHADERS: Phase = Phase::new(
    Act::Use {
        prepare: |rig, props| {
            rig.renderer.replace_shaders(props.shaders.clone())?;
            drawn(rig, props)
        },
        act: |rig, props, _| Ok(rig.renderer.replace_shaders(props.changed_shaders.clone())?),
    },
    [State::Old, State::Reshaded],
    &[PIPELINES],
);

pub(crate) const READBACK: Phase = Phase::new(
    Act::Use { prepare: drawn, act: read_all },
    [State::Old; 2],
    &["vkWaitSemaphores vkGetQueryPoolResults", SUBMITS],
);

pub(crate) const RECOVERY: Phase = Phase {
    reports_loss: true,
    ..Phase::new(
        Act::Use { prepare: lost, act: |rig, _, _| Ok(rig.renderer.recover()?) },
        [State::Old; 2],
        &[DEVICE, RESOURCES, PIPELINES, SUBMITS],
    )
};

pub(crate) const SHUT_DOWN: Phase = Phase::new(Act::Close, [State::Old; 2], &["vkWaitSemaphores"]);

/// The second rasteriser and occlusion culling add calls but no call sites, and double the cost of a new device.
pub(super) fn view(whole: bool) -> View {
    let mut view = booth::view();
    if whole {
        (view.raster, view.cull) = (Raster::SplitAt(24), true);
    }
    view
}

fn moved() -> Affine3A {
    Affine3A::from_translation(Vec3::new(0.3, -0.2, 0.1))
}

fn empty(rig: &mut Rig, _: &Props) -> Result<()> {
    rig.clear()?;
    Ok(rig.renderer.wait()?)
}

fn undrawn(rig: &mut Rig, props: &Props) -> Result<()> {
    rig.renew_view()?;
    rig.show(&props.old)?;
    Ok(rig.renderer.wait()?)
}

/// Each submit ends before the next, or the number of spare staging buffers would depend on the device's pace.
fn drawn(rig: &mut Rig, props: &Props) -> Result<()> {
    rig.renderer.wait()?;
    rig.show(&props.old)?;
    rig.renderer.wait()?;
    rig.render()?;
    Ok(rig.renderer.wait()?)
}

fn add_troupe(rig: &mut Rig, props: &Props) -> Result<()> {
    let place = Affine3A::from_translation(Vec3::new(0.0, -0.5, 1.0)) * Affine3A::from_rotation_x(0.5);
    rig.troupe =
        Some(Troupe::new(&mut rig.renderer, &props.character, place * Affine3A::from_scale(Vec3::splat(0.7)))?);
    Ok(())
}

fn with_troupe(rig: &mut Rig, props: &Props) -> Result<()> {
    drawn(rig, props)?;
    add_troupe(rig, props)?;
    rig.render()?;
    Ok(rig.renderer.wait()?)
}

fn turn(rig: &mut Rig, dial: Dial, to: u8) -> Result<()> {
    Ok(rig.troupe.as_mut().ok_or(Error::Missing("troupe"))?.turn(&mut rig.renderer, dial, to)?)
}

/// A call that is refused must leave the picture that turning its dial back gives. It is then made again.
fn drive(rig: &mut Rig, _: &Props, _: &mut Vec<Event>) -> Result<()> {
    for dial in Dial::ALL {
        match turn(rig, dial, DRIVEN) {
            Err(error) if error.is_out_of_memory() => {
                let left = rig.draw()?;
                turn(rig, dial, 0)?;
                if left != rig.draw()? {
                    return Err(Error::Wrong("a call that was refused changed the picture"));
                }
                turn(rig, dial, DRIVEN)?;
            }
            result => result?,
        }
    }
    rig.render()
}

fn crowded(rig: &mut Rig, props: &Props) -> Result<()> {
    rig.renderer.set_budget(None);
    drawn(rig, props)?;
    let leaver = rig.renderer.add_model(props.large.clone())?;
    rig.renderer.remove_model(leaver)?;
    let ledger = rig.renderer.ledger();
    rig.renderer.set_budget(Some(ledger.live + ledger.retiring + ledger.staging));
    Ok(())
}

fn lost(rig: &mut Rig, props: &Props) -> Result<()> {
    if rig.model().is_err() {
        rig.show(&props.old)?;
    }
    rig.renderer.lose_device();
    Ok(())
}

/// The result is the upload's. A frame that runs out of memory meanwhile does not end it.
fn stream(rig: &mut Rig, props: &Props, events: &mut Vec<Event>) -> Result<()> {
    rig.begin_replace(&props.new)?;
    for _ in 0..MOST_FRAMES {
        rig.render().or_else(|error| if error.is_out_of_memory() { Ok(()) } else { Err(error) })?;
        let mut end = None;
        for event in rig.renderer.take_events() {
            match event {
                Event::ModelReady(_) => end = Some(Ok(())),
                Event::ModelRejected { error, .. } => end = Some(Err(error.into())),
                other => events.push(other),
            }
        }
        if let Some(end) = end {
            return end;
        }
    }
    Err(Error::Wrong("the upload never ended"))
}

/// Whichever reading the fault falls in, all must agree with a second one.
fn read_all(rig: &mut Rig, _: &Props, _: &mut Vec<Event>) -> Result<()> {
    let material = rig.renderer.model_materials(rig.model()?)?[0];
    let mut read = || -> Result<_> {
        let (picture, view, it) = (rig.read()?, rig.view, &mut rig.renderer);
        let smallest_level = dapple::testing::read_levels(it, material, Map::BaseColor)?.pop().map(Bitmap::from);
        let (linear, depth) = (it.read_linear(view)?.pixels, it.read_depth(view)?.pixels);
        Ok((picture, smallest_level, linear, depth, it.read_statistics(view)?.camera_triangles))
    };
    if read()? == read()? { Ok(rig.renderer.wait()?) } else { Err(Error::Wrong("two readings of one frame differ")) }
}
