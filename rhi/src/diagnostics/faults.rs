//! Failures on request, to prove that callers survive them.

use std::{
    collections::VecDeque,
    fmt,
    panic::Location,
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use ash::{prelude::VkResult, vk};

use crate::{Outstanding, diagnostics::outstanding::Counters, lock};

/// How a call is made to fail.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Fault {
    /// This call fails, and later ones work.
    OutOfMemory,
    /// This call fails, and so does every later one on its device.
    DeviceLost,
}

/// What a window's surface is made to report.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SurfaceFault {
    /// The call works, but the swapchain should be replaced.
    Suboptimal,
    /// The call fails, and the swapchain must be replaced.
    OutOfDate,
    /// The call fails, and the surface must be replaced too.
    Lost,
}

impl SurfaceFault {
    /// As ash reports it: `true` is suboptimal.
    pub(crate) fn result(self) -> VkResult<bool> {
        match self {
            Self::Suboptimal => Ok(true),
            Self::OutOfDate => Err(vk::Result::ERROR_OUT_OF_DATE_KHR),
            Self::Lost => Err(vk::Result::ERROR_SURFACE_LOST_KHR),
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) enum SurfaceCall {
    Acquire,
    Present,
}

/// A place that makes a fallible Vulkan call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct CallSite {
    /// The Vulkan function. `vkAllocateMemory` stands for the whole of an allocation, its mapping included.
    pub call: &'static str,
    /// Where it is called.
    pub location: &'static Location<'static>,
}

impl fmt::Display for CallSite {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} at {}", self.call, self.location)
    }
}

/// Makes Vulkan calls fail, on every instance and device that was opened with it. Clones share it.
///
/// Calls are counted across threads, in the order that they happen. A device that is already lost makes no calls, so
/// nothing on it is counted or recorded.
#[derive(Clone, Debug, Default)]
pub struct Faults(Arc<Shared>);

#[derive(Debug, Default)]
struct Shared {
    /// Whether calls need to look at the plan, so that they usually take no lock.
    active: AtomicBool,
    plan: Mutex<Plan>,
    counters: Counters,
}

#[derive(Debug, Default)]
struct Plan {
    armed: Vec<Armed>,
    fired: Vec<CallSite>,
    recording: bool,
    recorded: Vec<CallSite>,
    vanished_openings: u32,
    prolonged_wait: Option<Duration>,
    /// A queue for each kind of [`SurfaceCall`].
    surface_faults: [VecDeque<SurfaceFault>; 2],
    only_srgb: bool,
}

#[derive(Debug)]
struct Armed {
    site: Option<CallSite>,
    skip: u64,
    fault: Fault,
}

impl Faults {
    /// Lets `skip` calls through, and fails the next without running it. Several faults may be armed; if two fall on
    /// one call, the later takes the next.
    pub fn fail_call(&self, skip: u64, fault: Fault) {
        self.edit(|plan| plan.armed.push(Armed { site: None, skip, fault }));
    }

    /// As [`fail_call`](Self::fail_call), counting only the calls at `site`.
    #[doc(hidden)]
    pub fn fail_at(&self, site: CallSite, skip: u64, fault: Fault) {
        self.edit(|plan| plan.armed.push(Armed { site: Some(site), skip, fault }));
    }

    /// Cancels what has not happened yet, and returns the calls that were failed since it was last called.
    #[doc(hidden)]
    pub fn disarm(&self) -> Vec<CallSite> {
        self.edit(|plan| {
            plan.armed.clear();
            plan.vanished_openings = 0;
            plan.prolonged_wait = None;
            plan.surface_faults = Default::default();
            plan.only_srgb = false;
            std::mem::take(&mut plan.fired)
        })
    }

    /// Starts or stops listing every call.
    #[doc(hidden)]
    pub fn record(&self, on: bool) {
        self.edit(|plan| plan.recording = on);
    }

    /// Takes the calls listed so far, in order.
    #[doc(hidden)]
    pub fn take_recorded(&self) -> Vec<CallSite> {
        self.edit(|plan| std::mem::take(&mut plan.recorded))
    }

    /// Has the next `openings` on an existing instance, by a [`Successor`](crate::Successor), find its device gone.
    pub fn vanish_device(&self, openings: u32) {
        self.edit(|plan| plan.vanished_openings = openings);
    }

    /// Has the next wait go on for `time` after the device is idle, for a value that nothing signals. That is harmless
    /// anywhere, but a Mesa driver with a shorter `MESA_VK_MAX_TIMEOUT` takes it for a hang, and really loses the
    /// device.
    #[doc(hidden)]
    pub fn prolong_wait(&self, time: Duration) {
        self.edit(|plan| plan.prolonged_wait = Some(time));
    }

    /// Has the next acquire of a window's image report `fault`. Several are reported in turn.
    pub fn fail_acquire(&self, fault: SurfaceFault) {
        self.edit(|plan| plan.surface_faults[SurfaceCall::Acquire as usize].push_back(fault));
    }

    /// Has the next present report `fault`. Several are reported in turn.
    pub fn fail_present(&self, fault: SurfaceFault) {
        self.edit(|plan| plan.surface_faults[SurfaceCall::Present as usize].push_back(fault));
    }

    /// Has windows offer only sRGB formats, as some do, to swapchains made before the next [`disarm`](Self::disarm).
    pub fn offer_only_srgb(&self) {
        self.edit(|plan| plan.only_srgb = true);
    }

    /// What the devices still hold. Once they and their resources are dropped, anything here is a leak.
    #[doc(hidden)]
    pub fn outstanding(&self) -> Outstanding {
        self.0.counters.read()
    }

    pub(crate) fn counters(&self) -> &Counters {
        &self.0.counters
    }

    pub(crate) fn take_vanishing(&self) -> bool {
        self.edit(|plan| {
            let vanishes = plan.vanished_openings > 0;
            plan.vanished_openings -= u32::from(vanishes);
            vanishes
        })
    }

    pub(crate) fn take_prolonged_wait(&self) -> Option<Duration> {
        self.edit(|plan| plan.prolonged_wait.take())
    }

    pub(crate) fn take_surface_fault(&self, call: SurfaceCall) -> Option<SurfaceFault> {
        self.edit(|plan| plan.surface_faults[call as usize].pop_front())
    }

    pub(crate) fn offers_only_srgb(&self) -> bool {
        self.edit(|plan| plan.only_srgb)
    }

    /// Counts a call, and says how it must fail.
    pub(crate) fn intercept(&self, site: CallSite) -> Option<Fault> {
        if !self.0.active.load(Ordering::Relaxed) {
            return None;
        }
        self.edit(|plan| {
            if plan.recording {
                plan.recorded.push(site);
            }
            let counts = |armed: &Armed| armed.site.is_none_or(|wanted| wanted == site);
            let due = plan.armed.iter().position(|armed| counts(armed) && armed.skip == 0);
            for armed in plan.armed.iter_mut().filter(|armed| counts(armed)) {
                armed.skip = armed.skip.saturating_sub(1);
            }
            let fault = plan.armed.remove(due?).fault;
            plan.fired.push(site);
            Some(fault)
        })
    }

    fn edit<T>(&self, change: impl FnOnce(&mut Plan) -> T) -> T {
        let mut plan = lock(&self.0.plan);
        let result = change(&mut plan);
        self.0.active.store(plan.recording || !plan.armed.is_empty(), Ordering::Relaxed);
        result
    }
}
