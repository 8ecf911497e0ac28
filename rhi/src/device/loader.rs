//! Finding the Vulkan library.

use std::{
    env,
    path::{Path, PathBuf},
    sync::OnceLock,
};

use crate::Error;

/// The Vulkan loader, which on macOS is also looked for in the app bundle, the SDK and Homebrew.
///
/// It stays loaded for the life of the process, so that no thread unloads it under another.
pub fn loader() -> Result<&'static ash::Entry, Error> {
    static ENTRY: OnceLock<Result<ash::Entry, Error>> = OnceLock::new();
    ENTRY.get_or_init(load).as_ref().map_err(Error::clone)
}

fn load() -> Result<ash::Entry, Error> {
    // SAFETY: the system's Vulkan library is trusted, and is never unloaded.
    let mut reason = match unsafe { ash::Entry::load() } {
        Ok(entry) => return Ok(entry),
        Err(error) => error.to_string(),
    };
    if cfg!(target_os = "macos") {
        let sdk = env::var_os("VULKAN_SDK").map(PathBuf::from);
        for path in macos_libraries(env::current_exe().ok().as_deref(), sdk.as_deref()) {
            // SAFETY: as above.
            match unsafe { ash::Entry::load_from(&path) } {
                Ok(entry) => return Ok(entry),
                Err(_) => reason += &format!("; nor {}", path.display()),
            }
        }
    }
    Err(Error::NoLoader { reason })
}

/// Where macOS keeps Vulkan off the default search path. Any loader comes before bare MoltenVK, which has no layers.
fn macos_libraries(executable: Option<&Path>, sdk: Option<&Path>) -> Vec<PathBuf> {
    let bundle = executable.and_then(Path::parent).and_then(Path::parent).map(|contents| contents.join("Frameworks"));
    let homebrew = ["/opt/homebrew/lib", "/usr/local/lib"].map(PathBuf::from);
    let folders: Vec<_> = bundle.into_iter().chain(sdk.map(|sdk| sdk.join("lib"))).chain(homebrew).collect();
    let everywhere = |name| folders.iter().map(move |folder| folder.join(name));
    everywhere("libvulkan.1.dylib").chain(everywhere("libMoltenVK.dylib")).chain(["libMoltenVK.dylib".into()]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn macos_search_tries_every_loader_before_moltenvk() {
        let found = macos_libraries(Some(Path::new("/Game.app/Contents/MacOS/game")), Some(Path::new("/sdk")));
        let first = [
            "/Game.app/Contents/Frameworks/libvulkan.1.dylib",
            "/sdk/lib/libvulkan.1.dylib",
            "/opt/homebrew/lib/libvulkan.1.dylib",
            "/usr/local/lib/libvulkan.1.dylib",
            "/Game.app/Contents/Frameworks/libMoltenVK.dylib",
        ];
        assert_eq!(found[..5], first.map(PathBuf::from));
        assert_eq!(macos_libraries(None, None).last(), Some(&PathBuf::from("libMoltenVK.dylib")));
    }
}
