//! Puts a material's GLSL after each of the renderer's programs that it changes, and compiles them.

use std::{
    collections::{BTreeMap, HashSet},
    thread,
};

use super::{
    Hooks, MaterialError,
    parameters::{BLOCK, PREFIXES},
    words::{Word, global_names, words},
};
use crate::{Program, Variant, compile::compile_program, sources};

/// Each hook, and the function through which the renderer calls it.
const HOOKS: [(&str, &str); 4] = [
    ("displace", "void hook_displace(inout api_Vertex api_v) { user_displace(api_v); }"),
    ("discards", "bool hook_discards(api_Fragment api_f) { return user_discards(api_f); }"),
    ("surface", "void hook_surface(api_Fragment api_f, inout api_Surface api_s) { user_surface(api_f, api_s); }"),
    ("shade", "vec4 hook_shade(api_Fragment api_f, api_Surface api_s) { return user_shade(api_f, api_s); }"),
];
/// Helpers that have a meaning only in the transparent phase.
const FOR_SHADE_ALONE: [&str; 8] =
    ["lit", "sun_direction", "sun_light", "sky", "opaque_color", "opaque_depth", "linear_depth", "opaque_position"];

struct Source<'a> {
    name: String,
    text: &'a str,
    words: Vec<Word<'a>>,
}

pub(super) fn compile(name: &str, glsl: &str) -> Result<(Hooks, BTreeMap<String, Vec<u32>>), MaterialError> {
    // A `#line` directive cannot escape anything.
    let name = name.replace(|it: char| it.is_control() || it == '"', "?").replace('\\', "/");
    let text = glsl.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace(['\r', '\0'], "\n");
    let source = Source { name, words: words(&text), text: &text };
    let hooks = source.hooks()?;
    let modules: Vec<_> = hooks.modules().collect();
    let compile = |modules: &[(Program, Variant)]| -> Result<Vec<_>, MaterialError> {
        let one = |&(program, variant): &(Program, Variant)| {
            Ok((program.module_name(variant), source.compile(hooks, program, variant)?))
        };
        modules.iter().map(one).collect()
    };
    let share = modules.len().div_ceil(thread::available_parallelism().map_or(1, usize::from));
    let compiled = thread::scope(|scope| {
        let start = |modules| (modules, thread::Builder::new().spawn_scoped(scope, move || compile(modules)));
        let shares: Vec<_> = modules.chunks(share).map(start).collect();
        let finish = |(modules, started): (_, std::io::Result<thread::ScopedJoinHandle<_>>)| match started {
            Ok(thread) => thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            Err(_) => compile(modules),
        };
        shares.into_iter().map(finish).collect::<Result<Vec<_>, _>>()
    })?;
    Ok((hooks, compiled.into_iter().flatten().collect()))
}

impl Source<'_> {
    /// Where a function of this name is declared, or with `outermost` false, called.
    fn find(&self, function: &str, outermost: bool) -> Option<&Word<'_>> {
        let is_it =
            |pair: &&[Word]| pair[0].text == function && pair[1].text == "(" && pair[0].is_outermost >= outermost;
        self.words.windows(2).find(is_it).map(|pair| &pair[0])
    }

    fn hooks(&self) -> Result<Hooks, MaterialError> {
        let [displaces, discards, has_surface, shades] = HOOKS.map(|(hook, _)| self.find(hook, true).is_some());
        if !(displaces || discards || has_surface || shades) {
            let problem = "a material must define at least one of displace, discards, surface and shade";
            return Err(MaterialError::Compile(format!("{}:1: error: {problem}", self.name)));
        }
        let calls = |function| self.find(function, false).is_some();
        Ok(Hooks {
            displaces,
            discards,
            has_surface,
            shades,
            reads_time: calls("scene_time"),
            reads_textures: calls("read_texture") || calls("read_texture_level"),
            reads_opaque_color: calls("opaque_color"),
            reads_instance_data: calls("instance_data"),
        })
    }

    fn compile(&self, hooks: Hooks, program: Program, variant: Variant) -> Result<Vec<u32>, MaterialError> {
        let flags = [
            ("DISPLACES", hooks.displaces),
            ("DISCARDS", hooks.discards),
            ("HAS_SURFACE", hooks.has_surface),
            ("SHADES", hooks.shades),
        ];
        let mut defines: String =
            flags.iter().map(|(name, on)| format!("#define {name} {}\n", u8::from(*on))).collect();
        defines += &format!("#define MATERIAL_SET {}\n", program.sets().len());
        let ours = sources::assemble_built_in(program, variant, &defines)
            .map_err(|it| MaterialError::Compile(it.to_string()))?;
        let theirs = self.renamed(&ours);
        let mut text = format!("{ours}#line 1 \"{}\"\n{theirs}\n", self.name);
        for (word, call) in HOOKS.iter().filter_map(|(hook, call)| Some((self.find(hook, true)?, call))) {
            // A hook with the wrong signature is then reported on its own line.
            text += &format!("#line {} \"{}\"\n{call}\n", word.line, self.name);
        }
        compile_program(program, &text).map_err(|error| MaterialError::Compile(self.tidy(&error.to_string())))
    }

    /// The offset just past the semicolon of `struct Parameters { .. };`.
    fn end_of_parameters(&self) -> Option<usize> {
        let is_start = |pair: &[Word]| (pair[0].text, pair[1].text) == ("struct", "Parameters") && pair[0].is_outermost;
        let mut rest = self.words[self.words.windows(2).position(is_start)?..].iter();
        rest.find(|word| word.text == ";" && word.is_outermost).map(|word| word.start + 1)
    }

    /// The same lines, with names that suit what `ours` declares.
    fn renamed(&self, ours: &str) -> String {
        let our_words = words(ours);
        // The last is a member of a block without a name.
        let taken: HashSet<_> = global_names(&our_words).chain(HOOKS.map(|(hook, _)| hook)).chain(["pass"]).collect();
        let (mut renamed, mut copied, end_of_parameters) = (String::new(), 0, self.end_of_parameters());
        for (index, word) in self.words.iter().enumerate() {
            renamed += &self.text[copied..word.start];
            copied = word.start + word.text.len();
            let is_version = word.text == "#" && self.words.get(index + 1).is_some_and(|next| next.text == "version");
            match word.text {
                _ if is_version => renamed += "//",
                "parameters" if end_of_parameters.is_some() => renamed += &format!("{BLOCK}(own_parameters).api_value"),
                name if taken.contains(&*format!("api_{name}")) => renamed += &format!("api_{name}"),
                name if taken.contains(name) || PREFIXES.iter().any(|it| name.starts_with(it)) => {
                    renamed += &format!("user_{name}")
                }
                other => renamed += other,
            }
            if Some(copied) == end_of_parameters {
                let layout = "layout(buffer_reference, scalar, buffer_reference_align = 16)";
                renamed += &format!(" {layout} readonly buffer {BLOCK} {{ Parameters api_value; }};");
                // A variable of that type keeps it in the module, for reflection.
                renamed += &format!(" {BLOCK} hook_kept;");
            }
        }
        renamed + &self.text[copied..]
    }

    /// The compiler's messages, in the material's own names.
    fn tidy(&self, messages: &str) -> String {
        let is_missing =
            |helper: &&str| messages.contains("No function definition") && messages.contains(&format!("api_{helper}("));
        if let Some(word) = FOR_SHADE_ALONE.into_iter().find(is_missing).and_then(|helper| self.find(helper, false)) {
            return format!("{}:{}: error: only `shade` may call '{}'", self.name, word.line, word.text);
        }
        let own =
            messages.lines().filter(|line| line.starts_with(&self.name) && !line.contains("compilation terminated"));
        let own: Vec<_> = own.map(|line| line.replace("'api_", "'").replace("'user_", "'")).collect();
        if own.is_empty() { format!("{}:1: error: {}", self.name, messages.trim()) } else { own.join("\n") }
    }
}
