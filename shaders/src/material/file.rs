//! The compiled file: a magic number, the version of the renderer's shaders, the digest of the source, the hooks, each
//! module's length and words, and a SHA-256 of all that.

use std::collections::BTreeMap;

use sha2::{Digest, Sha256};

use super::Hooks;

pub(super) const MAGIC: &[u8; 8] = b"DAPLMAT1";

type Modules = BTreeMap<String, Vec<u32>>;
pub(super) type SourceDigest = [u8; 32];

/// The same whichever line endings a checkout gave the file.
#[cfg(feature = "glsl")]
pub(super) fn source_digest(glsl: &str) -> SourceDigest {
    Sha256::digest(glsl.trim_start_matches('\u{feff}').replace("\r\n", "\n")).into()
}

/// Of the programs that materials are compiled into, so that their layouts can stay private.
fn version() -> [u8; 32] {
    let fingerprints = include_str!("../../spirv/fingerprints.txt");
    let mut digest = Sha256::new();
    for (program, variant) in Hooks::every_one() {
        let ending = format!(" {}", program.module_name(variant));
        digest.update(fingerprints.lines().find(|line| line.ends_with(&ending)).unwrap_or_default());
    }
    digest.finalize().into()
}

fn flags(hooks: &mut Hooks) -> [&mut bool; 8] {
    [
        &mut hooks.displaces,
        &mut hooks.discards,
        &mut hooks.has_surface,
        &mut hooks.shades,
        &mut hooks.reads_time,
        &mut hooks.reads_textures,
        &mut hooks.reads_opaque_color,
        &mut hooks.reads_instance_data,
    ]
}

pub(super) fn encode(source: SourceDigest, mut hooks: Hooks, modules: &Modules) -> Vec<u8> {
    let mut bytes = [&MAGIC[..], &version(), &source, &flags(&mut hooks).map(|flag| u8::from(*flag))].concat();
    for spirv in hooks.modules().filter_map(|(program, variant)| modules.get(&program.module_name(variant))) {
        bytes.extend([spirv.len() as u32].iter().chain(spirv).flat_map(|word| word.to_le_bytes()));
    }
    let checksum = Sha256::digest(&bytes);
    bytes.extend(checksum);
    bytes
}

pub(super) fn identity(hooks: Hooks, modules: &Modules) -> u64 {
    encode(SourceDigest::default(), hooks, modules).last_chunk().map_or(0, |&checksum| u64::from_le_bytes(checksum))
}

pub(super) fn decode(bytes: &[u8]) -> Result<(SourceDigest, Hooks, Modules), String> {
    if !bytes.starts_with(MAGIC) {
        return Err("it is not a compiled material; make one with dapple-material, or turn on the glsl feature".into());
    }
    let damaged = || "it is damaged or cut short; compile it again".to_owned();
    let (body, checksum) = bytes.split_last_chunk::<32>().ok_or_else(damaged)?;
    if Sha256::digest(body)[..] != checksum[..] {
        return Err(damaged());
    }
    let (made_for, body) = body.get(MAGIC.len()..).and_then(<[u8]>::split_first_chunk::<32>).ok_or_else(damaged)?;
    if *made_for != version() {
        return Err(
            "it was compiled for another version of Dapple; compile it again with this one's dapple-material".into()
        );
    }
    let (&source, body) = body.split_first_chunk().ok_or_else(damaged)?;
    let (stored, body) = body.split_first_chunk::<8>().ok_or_else(damaged)?;
    let mut hooks = Hooks::default();
    flags(&mut hooks).into_iter().zip(stored).for_each(|(flag, &byte)| *flag = byte != 0);

    let mut words = body.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word));
    let mut modules = Modules::new();
    for (program, variant) in hooks.modules() {
        let length =
            words.next().map(|length| length as usize).filter(|&length| length <= words.len()).ok_or_else(damaged)?;
        modules.insert(program.module_name(variant), words.by_ref().take(length).collect());
    }
    Ok((source, hooks, modules))
}
