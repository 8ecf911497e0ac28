//! Every pipeline of one device. Each is compiled when it is first needed, unless that was begun earlier.

use std::sync::{Arc, Weak};

use dapple_rhi::{Device, Features, SetLayout};
use dapple_shaders::{Attachments, Program, SetKind, Stage, has_constant, shared::PAGING_CONSTANT};
use foldhash::{HashMap, HashSet};

use super::{
    background::{BackgroundCompiler, finish_all},
    compilation::{Compilation, Compiler, PipelineKey},
};
use crate::{Bundle, MaterialShader, Result};

pub(crate) struct Pipelines {
    compiler: Arc<Compiler>,
    bundle: Bundle,
    /// By the identity of their custom material's shader, so that those of one shader go together.
    by_material: HashMap<Option<u64>, HashMap<PipelineKey, Arc<Compilation>>>,
    /// What was begun in the background, and has not been seen to succeed.
    begun: Vec<Weak<Compilation>>,
    background: BackgroundCompiler,
    has_unsaved: bool,
    /// The `PAGING_` flags that frames are drawn with.
    paging: u32,
    /// Fewer flags that would do, and the pipelines that are being compiled for them.
    leaner: Option<(u32, Vec<Arc<Compilation>>)>,
    /// For each program, whether those flags change it.
    follows_paging: HashMap<Program, bool>,
}

impl Pipelines {
    pub fn new(device: &Device, bundle: &Bundle) -> Result<Self> {
        Ok(Self {
            compiler: Arc::new(Compiler::new(device)?),
            bundle: bundle.clone(),
            by_material: HashMap::default(),
            begun: Vec::new(),
            background: BackgroundCompiler::default(),
            has_unsaved: false,
            paging: 0,
            leaner: None,
            follows_paging: HashMap::default(),
        })
    }

    pub fn bundle(&self) -> &Bundle {
        &self.bundle
    }

    pub fn layout(&self, kind: SetKind) -> &SetLayout {
        self.compiler.layout(kind)
    }

    /// The layout of a custom material's own textures, which follow its program's sets.
    pub fn material_layout(&self) -> &SetLayout {
        &self.compiler.material_textures
    }

    pub fn paging(&self) -> u32 {
        self.paging
    }

    /// More flags hold at once. Fewer only save time, so they wait until their pipelines have been compiled on other threads.
    pub fn set_paging(&mut self, paging: u32) {
        if paging & !self.paging != 0 || paging == self.paging {
            (self.paging, self.leaner) = (paging, None);
            return;
        }
        if self.leaner.as_ref().is_none_or(|(wanted, _)| *wanted != paging) {
            let in_use = self.by_material.values().flat_map(HashMap::keys).filter(|key| key.paging == self.paging);
            let in_use: Vec<_> = in_use.cloned().collect();
            self.leaner = Some((paging, self.unfinished(in_use.clone(), paging)));
            self.begin_compile(in_use, paging);
        }
        if self.leaner.take_if(|(_, awaited)| awaited.iter().all(|it| it.is_finished())).is_some() {
            self.paging = paging;
        }
    }

    /// One that has failed is tried again, since memory may have been short.
    pub(super) fn get(&mut self, key: PipelineKey) -> Result<Arc<Compilation>> {
        let compilation = self.find_or_add(key, self.paging);
        self.has_unsaved |= !compilation.is_finished();
        compilation.finish()?;
        Ok(compilation)
    }

    /// Compiles whichever of these it lacks, side by side.
    pub fn compile(&mut self, keys: impl IntoIterator<Item = PipelineKey>) -> Result<()> {
        let unfinished = self.unfinished(keys, self.paging);
        if unfinished.is_empty() {
            return Ok(());
        }
        self.has_unsaved = true;
        finish_all(&unfinished)
    }

    /// The same on other threads, without waiting, for a scene with these `PAGING_` flags.
    pub fn begin_compile(&mut self, keys: impl IntoIterator<Item = PipelineKey>, paging: u32) {
        self.begun.retain(|begun| begun.upgrade().is_some_and(|it| !it.is_finished() || it.has_failed()));
        let begun: HashSet<_> = self.begun.iter().map(Weak::as_ptr).collect();
        let mut new = self.unfinished(keys, paging);
        new.retain(|compilation| !begun.contains(&Arc::as_ptr(compilation)));
        self.begun.extend(new.iter().map(Arc::downgrade));
        self.background.start(&self.compiler.device, &new);
    }

    pub fn pending(&self) -> usize {
        self.begun.iter().filter_map(Weak::upgrade).filter(|compilation| !compilation.is_finished()).count()
    }

    /// Waits for all that was begun, and returns the first failure among it.
    pub fn finish(&mut self) -> Result<()> {
        let begun: Vec<_> = self.begun.iter().filter_map(Weak::upgrade).collect();
        self.begun.clear();
        self.has_unsaved |= !begun.is_empty();
        finish_all(&begun)
    }

    /// Drops the pipelines of a custom material's shader.
    pub fn retire(&mut self, shader: &MaterialShader) {
        self.by_material.remove(&Some(shader.identity()));
    }

    /// Saves the pipeline cache if it has grown. A lost device cannot be asked for it, and recovery needs it most.
    pub fn save_new(&mut self) {
        if std::mem::take(&mut self.has_unsaved) {
            self.compiler.device.save_pipeline_cache();
        }
    }

    /// Remakes every pipeline whose shader has changed, and then swaps them all. A changed shader that is not in use
    /// yet is tried too, so that the driver refuses it now and not in some later frame.
    pub fn replace(&mut self, bundle: &Bundle) -> Result<()> {
        let variant = self.compiler.variant;
        let has_changed = |program| bundle.spirv(program, variant) != self.bundle.spirv(program, variant);
        let mut remade = Vec::new();
        for program in pipeline_programs(self.features()).filter(|&program| stages(program).any(has_changed)) {
            let keys = in_use_or_plain(program, self.by_material.values().flat_map(HashMap::keys));
            remade.extend(keys.into_iter().map(|key| Compilation::new(&self.compiler, bundle, key)));
        }
        finish_all(&remade)?;
        self.has_unsaved |= !remade.is_empty();
        for compilation in remade {
            let of_its_material = self.by_material.entry(compilation.key.material_identity()).or_default();
            of_its_material.insert(compilation.key.clone(), compilation);
        }
        self.bundle = bundle.clone();
        self.follows_paging.clear();
        self.leaner = None;
        Ok(())
    }

    /// Compiles the pipelines that a custom material's new shader will need where `old` is in use, and one for each of
    /// its other programs.
    pub fn try_material(&mut self, old: &MaterialShader, new: &MaterialShader) -> Result<()> {
        let is_its_own = |program| new.spirv(program, self.compiler.variant).is_some();
        let of_old = || self.by_material.get(&Some(old.identity())).into_iter().flat_map(HashMap::keys);
        let programs = pipeline_programs(self.features()).filter(|&program| stages(program).any(is_its_own));
        let keys = programs.flat_map(|program| in_use_or_plain(program, of_old()));
        let keys: Vec<_> = keys.map(|key| key.with_material(Some(new))).collect();
        self.compile(keys)
    }

    fn features(&self) -> Features {
        self.compiler.device.info().features
    }

    fn find_or_add(&mut self, mut key: PipelineKey, paging: u32) -> Arc<Compilation> {
        let (program, variant) = (key.program, self.compiler.variant);
        let has_it = || stages(program).any(|stage| has_constant(self.bundle.spirv(stage, variant), PAGING_CONSTANT));
        key.paging = if paging != 0 && *self.follows_paging.entry(program).or_insert_with(has_it) { paging } else { 0 };
        let of_its_material = self.by_material.entry(key.material_identity()).or_default();
        if let Some(found) = of_its_material.get(&key).filter(|found| !found.has_failed()) {
            return found.clone();
        }
        let added = Compilation::new(&self.compiler, &self.bundle, key.clone());
        of_its_material.insert(key, added.clone());
        added
    }

    fn unfinished(&mut self, keys: impl IntoIterator<Item = PipelineKey>, paging: u32) -> Vec<Arc<Compilation>> {
        let mut seen = HashSet::default();
        let compilations = keys.into_iter().map(|key| self.find_or_add(key, paging));
        compilations.filter(|it| !it.is_finished() && seen.insert(Arc::as_ptr(it))).collect()
    }
}

/// The programs that stand for one of the renderer's own pipelines, on a device with these features.
fn pipeline_programs(features: Features) -> impl Iterator<Item = Program> {
    Program::all().filter(move |program| match program.stage() {
        Stage::Fragment => false,
        Stage::Vertex { attachments: Attachments::Ids, .. } => features.float_blending,
        _ => !program.is_for_a_pass(),
    })
}

fn stages(program: Program) -> impl Iterator<Item = Program> {
    let fragment = match program.stage() {
        Stage::Vertex { fragment, .. } => Some(fragment),
        _ => None,
    };
    std::iter::once(program).chain(fragment)
}

/// Those of `keys` that have this program, or else one with no constants.
fn in_use_or_plain<'a>(program: Program, keys: impl Iterator<Item = &'a PipelineKey>) -> Vec<PipelineKey> {
    let in_use: Vec<_> = keys.filter(|key| key.program == program).cloned().collect();
    if in_use.is_empty() { vec![program.into()] } else { in_use }
}
