//! Holds the renderer's folders to the direction of dependencies that `docs/architecture.md` draws.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Path, PathBuf},
};

use syn::{UseTree, visit::Visit};

/// Each top folder, with the others that it may import.
const LAYERS: [(&str, &[&str]); 8] = [
    ("api", &["frame", "features", "resident", "gpu", "scene", "types", "util"]),
    ("frame", &["features", "resident", "gpu", "scene", "types", "util"]),
    ("features", &["resident", "gpu", "scene", "types", "util"]),
    ("resident", &["gpu", "scene", "types", "util"]),
    ("gpu", &["types", "util"]),
    ("scene", &["types", "util"]),
    ("types", &[]),
    ("util", &[]),
];

type Name = Vec<String>;

/// The text of each file, by its path under `src`.
type Sources = BTreeMap<PathBuf, String>;

/// What one file mentions, outside its tests.
#[derive(Default)]
struct Mentions {
    paths: Vec<Name>,
    /// Those of its paths that come from a `use`, which other modules can reach through this one.
    imports: Vec<Name>,
    writes_the_scene: bool,
}

impl Mentions {
    fn add_tree(&mut self, mut path: Name, tree: &UseTree) {
        match tree {
            UseTree::Path(step) => {
                path.push(step.ident.to_string());
                return self.add_tree(path, &step.tree);
            }
            UseTree::Group(group) => return group.items.iter().for_each(|tree| self.add_tree(path.clone(), tree)),
            UseTree::Name(name) => path.push(name.ident.to_string()),
            UseTree::Rename(rename) => path.push(rename.ident.to_string()),
            UseTree::Glob(_) => {}
        }
        self.imports.push(path.clone());
        self.paths.push(path);
    }
}

impl Visit<'_> for Mentions {
    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        self.add_tree(Name::new(), &item.tree);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        if path.segments.len() > 1 {
            self.paths.push(path.segments.iter().map(|segment| segment.ident.to_string()).collect());
        }
        syn::visit::visit_path(self, path);
    }

    fn visit_type_reference(&mut self, reference: &syn::TypeReference) {
        let is_the_scene = matches!(&*reference.elem, syn::Type::Path(it) if it.path.is_ident("Scene"));
        self.writes_the_scene |= is_the_scene && reference.mutability.is_some();
        syn::visit::visit_type_reference(self, reference);
    }

    fn visit_item_mod(&mut self, item: &syn::ItemMod) {
        if item.ident != "tests" {
            syn::visit::visit_item_mod(self, item);
        }
    }
}

struct Crate {
    modules: BTreeMap<Name, Mentions>,
    folders: BTreeSet<Name>,
}

impl Crate {
    fn parse(sources: &Sources) -> Self {
        let name = |path: &Path| path.iter().map(|part| part.to_str().unwrap().to_owned()).collect::<Name>();
        let mut parsed = Self { modules: BTreeMap::new(), folders: BTreeSet::new() };
        for (path, text) in sources {
            let folder = name(path.parent().unwrap());
            let is_its_head = path.ends_with("mod.rs") || path.ends_with("lib.rs");
            let module = if is_its_head { folder.clone() } else { name(&path.with_extension("")) };
            parsed.modules.entry(module).or_default().visit_file(&syn::parse_file(text).unwrap());
            parsed.folders.insert(folder);
        }
        parsed
    }

    /// Where the item that a path names is defined, through any re-exports. `None` if that is outside the crate.
    fn resolve(&self, from: &[String], path: &[String]) -> Option<Name> {
        let (first, rest) = path.split_first()?;
        let inner = [from, std::slice::from_ref(first)].concat();
        if first == "crate" {
            self.resolve(&[], rest)
        } else if first == "super" {
            self.resolve(&from[..from.len() - 1], rest)
        } else if self.modules.contains_key(&inner) {
            if rest.is_empty() { Some(inner) } else { self.resolve(&inner, rest) }
        } else if let Some(import) =
            self.modules[from].imports.iter().find(|it| it.len() > 1 && it.last() == Some(first))
        {
            self.resolve(from, &[&import[..], rest].concat())
        } else {
            Some(from.to_vec())
        }
    }

    fn folder_of(&self, module: &[String]) -> String {
        if self.folders.contains(module) { module.join("/") } else { module[..module.len() - 1].join("/") }
    }

    /// The folders that each imports. The root, which only names things and holds `error.rs`, is left out.
    fn imports(&self) -> BTreeMap<String, BTreeSet<String>> {
        let mut imports = BTreeMap::<_, BTreeSet<_>>::new();
        for (module, mentions) in &self.modules {
            let from = self.folder_of(module);
            let targets = mentions.paths.iter().filter_map(|path| self.resolve(module, path));
            let others = targets.map(|target| self.folder_of(&target)).filter(|to| *to != from && !to.is_empty());
            imports.entry(from.clone()).or_default().extend(others);
        }
        imports.remove("");
        imports
    }

    fn faults(&self) -> Vec<String> {
        let top = |folder: &str| folder.split('/').next().unwrap().to_owned();
        let imports = self.imports();
        let mut faults = Vec::new();
        for (from, targets) in &imports {
            let allowed = LAYERS.iter().find(|(layer, _)| *layer == top(from)).map_or(&[][..], |(_, allowed)| allowed);
            let upwards = targets.iter().filter(|to| top(to) != top(from) && !allowed.contains(&&*top(to)));
            faults.extend(upwards.map(|to| format!("{from} imports {to}")));

            let mut reached = BTreeSet::new();
            let mut waiting: Vec<_> = targets.iter().collect();
            while let Some(next) = waiting.pop() {
                if reached.insert(next) {
                    waiting.extend(&imports[next]);
                }
            }
            faults.extend(reached.contains(from).then(|| format!("{from} is in a cycle")));
        }
        for (module, mentions) in &self.modules {
            let layer = module.first().map_or("", String::as_str);
            let names_vulkan = mentions.paths.iter().flatten().any(|part| part == "dapple_rhi" || part == "rhi");
            faults.extend((layer == "scene" && names_vulkan).then(|| format!("{} knows Vulkan", module.join("/"))));
            let writes = mentions.writes_the_scene && layer != "api" && layer != "scene";
            faults.extend(writes.then(|| format!("{} can write the scene", module.join("/"))));
        }
        faults
    }
}

fn sources() -> Sources {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let files = walkdir::WalkDir::new(&root).into_iter().map(|entry| entry.unwrap().into_path());
    let read = |path: PathBuf| (path.strip_prefix(&root).unwrap().to_owned(), fs::read_to_string(path).unwrap());
    files.filter(|path| path.extension().is_some_and(|it| it == "rs")).map(read).collect()
}

#[test]
fn dependencies_run_one_way() {
    assert_eq!(Crate::parse(&sources()).faults(), [""; 0]);
}

#[test]
fn each_kind_of_wrong_import_is_found() {
    for (file, line, fault) in [
        ("gpu/mod.rs", "use crate::frame::DeviceState;", "gpu imports frame"),
        ("scene/mod.rs", "use crate::Pass;", "scene imports features/host"),
        ("types/view.rs", "fn f(_: crate::Renderer) {}", "types imports api"),
        ("features/visibility/cull.rs", "use super::super::shadows::ShadowPlan;", "features/shadows is in a cycle"),
        ("resident/textures/keys.rs", "use crate::resident::materials::flag;", "resident/textures is in a cycle"),
        ("scene/draws.rs", "use dapple_rhi::Device;", "scene/draws knows Vulkan"),
        ("resident/mod.rs", "fn f(_: &mut Scene) {}", "resident can write the scene"),
    ] {
        let mut sources = sources();
        sources.get_mut(Path::new(file)).unwrap().push_str(line);
        let faults = Crate::parse(&sources).faults();
        assert!(faults.iter().any(|found| found == fault), "{line} in {file} gave {faults:?}");
    }
}

#[test]
fn each_feature_with_shaders_has_them_in_a_folder_of_its_name() {
    let shaders = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shaders/glsl");
    let of_shaders = fs::read_dir(shaders).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let of_shaders: BTreeSet<_> = of_shaders.filter(|name| name != "common" && name != "resident").collect();
    let folders = Crate::parse(&sources()).folders;
    let features = folders.iter().filter(|folder| folder.len() == 2 && folder[0] == "features");
    assert_eq!(of_shaders, features.map(|folder| folder[1].clone()).filter(|name| name != "host").collect());
}
