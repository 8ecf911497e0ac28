# Set-up shared by the scripts in this folder. Source it; do not run it.
# shellcheck shell=bash

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cache=${XDG_CACHE_HOME:-$HOME/.cache}/dapple
missing_packages=()

# Standard output belongs to the command being run, so all set-up talks on standard error.
say() { printf '==> %s\n' "$*" >&2; }

fail() {
    printf 'error: %s\n' "$*" >&2
    exit 1
}

has() { command -v "$1" >/dev/null; }

# Runs cargo on this workspace, with its toolchain and configuration, wherever the caller is.
workspace_cargo() { (cd "$root" && cargo "$@"); }

need_cargo() {
    has cargo || PATH=${CARGO_HOME:-$HOME/.cargo}/bin:$PATH
    has cargo || fail "Rust is not installed; get it from https://rustup.rs"
}

# Whether a driver or layer manifest matches the pattern $1 in the loader's usual folders.
has_manifest() {
    local folder
    for folder in /usr/share /usr/local/share /etc "${XDG_DATA_HOME:-$HOME/.local/share}"; do
        compgen -G "$folder/vulkan/$1" >/dev/null && return
    done
    return 1
}

has_library() { [[ $(PATH=$PATH:/sbin:/usr/sbin ldconfig -p 2>/dev/null) == *"$1"* ]]; }

is_macos() { [[ $OSTYPE == darwin* ]]; }

want_formulae() {
    has brew || fail "install Homebrew, from https://brew.sh, for: $*"
    local formula
    for formula; do
        [[ -d $(brew --prefix)/opt/$formula ]] || missing_packages+=("$formula")
    done
}

# Each want_ function notes the packages that are missing; install_wanted installs them together.

# Rust needs a linker, and meshopt is C++.
want_compiler() {
    if is_macos; then
        xcode-select -p &>/dev/null || fail "install Apple's compilers with: xcode-select --install"
    else
        { has cc && has c++; } || missing_packages+=(g++)
    fi
}

want_vulkan() {
    # The Vulkan SDK has all of it, and its own script to set the paths.
    if is_macos && [[ -z ${VULKAN_SDK:-} ]]; then want_formulae molten-vk vulkan-loader; fi
    [[ $OSTYPE == linux* ]] || return 0
    has_library libvulkan.so.1 || missing_packages+=(libvulkan1)
    [[ -n ${VK_DRIVER_FILES:-}${VK_ICD_FILENAMES:-} ]] || has_manifest 'icd.d/*.json' ||
        missing_packages+=(mesa-vulkan-drivers)
}

want_validation() {
    if is_macos && [[ -z ${VULKAN_SDK:-} ]]; then
        want_formulae vulkan-validationlayers
        local prefix
        prefix=$(brew --prefix)
        export VK_LAYER_PATH=${VK_LAYER_PATH:-$prefix/opt/vulkan-validationlayers/share/vulkan/explicit_layer.d}
        export DYLD_FALLBACK_LIBRARY_PATH=${DYLD_FALLBACK_LIBRARY_PATH:-/usr/local/lib:/usr/lib}:$prefix/lib
    fi
    [[ $OSTYPE == linux* ]] || return 0
    [[ -n ${VK_LAYER_PATH:-} ]] || has_manifest 'explicit_layer.d/*khronos_validation*.json' ||
        missing_packages+=(vulkan-validationlayers)
}

want_spirv_cross() { has spirv-cross || missing_packages+=(spirv-cross); }

# What compiles the shaders' translations to Metal.
want_metal_compiler() {
    if is_macos; then
        xcrun -sdk macosx metal --version &>/dev/null || fail "install Xcode with its Metal toolchain, for: xcrun metal"
    else
        has clang || missing_packages+=(clang)
    fi
}

# What winit and the tests load to reach an X server, each as LIBRARY:PACKAGE.
want_x_libraries() {
    [[ $OSTYPE == linux* ]] || return 0
    local pair
    for pair in libX11.so.6:libx11-6 libX11-xcb.so.1:libx11-xcb1 libXcursor.so.1:libxcursor1 libXi.so.6:libxi6 \
        libxcb.so.1:libxcb1 libxkbcommon.so.0:libxkbcommon0 libxkbcommon-x11.so.0:libxkbcommon-x11-0; do
        has_library "${pair%:*}" || missing_packages+=("${pair#*:}")
    done
}

want_xvfb() { [[ $OSTYPE != linux* ]] || has Xvfb || missing_packages+=(xvfb); }

want_shaderc() {
    [[ -z ${SHADERC_LIB_DIR:-} ]] || return 0
    if is_macos; then
        want_formulae shaderc
        SHADERC_LIB_DIR=$(brew --prefix)/opt/shaderc/lib
        export SHADERC_LIB_DIR
        return
    fi
    [[ -n $(static_library shaderc_combined) ]] || missing_packages+=(libshaderc-dev)
    [[ -n $(static_library glslang) ]] || missing_packages+=(glslang-dev)
    [[ -n $(static_library SPIRV-Tools) ]] || missing_packages+=(spirv-tools)
}

# Debian keeps the part of Python that makes environments in a package of its own.
want_python() {
    if is_macos; then
        want_formulae python3
    else
        python3 -c 'import ensurepip' &>/dev/null || missing_packages+=(python3-venv)
    fi
}

install_wanted() {
    ((${#missing_packages[@]})) || return 0
    if is_macos; then
        has brew || fail "install Homebrew, from https://brew.sh, for: ${missing_packages[*]}"
        say "Installing with brew: ${missing_packages[*]}"
        brew install "${missing_packages[@]}" >&2
        missing_packages=()
        return
    fi
    has apt-get || fail "install your system's equivalents of these Debian packages: ${missing_packages[*]}"
    say "Installing with apt-get: ${missing_packages[*]}"
    apt_get update || say "Some package lists could not be updated; trying with those at hand"
    apt_get install -y --no-install-recommends "${missing_packages[@]}"
    missing_packages=()
}

apt_get() {
    local as_root=()
    if ((EUID != 0)); then
        has sudo || fail "there is no sudo; as root, run: apt-get install ${missing_packages[*]}"
        as_root=(sudo)
    fi
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq "$@" >&2
}

need_lint_tools() {
    local missing=()
    workspace_cargo fmt --version &>/dev/null || missing+=(rustfmt)
    workspace_cargo clippy --version &>/dev/null || missing+=(clippy)
    ((${#missing[@]})) || return 0
    has rustup || fail "install these Rust components: ${missing[*]}"
    say "Installing with rustup: ${missing[*]}"
    (cd "$root" && rustup component add "${missing[@]}" >&2)
}

need_python() {
    python3 -c 'import sys; sys.exit(sys.version_info < (3, 11))' || fail "python3 must be 3.11 or later"
}

# Pinned, since each release formats and warns a little differently. mypy reads the types of the last two.
python_tools=(ruff==0.17.8 mypy==2.5.0 numpy==2.4.6 pillow==13.0.0)
python_home=$cache/python

need_python_tools() {
    local stamp
    stamp="$(python3 -VV) ${python_tools[*]}"
    [[ $(cat "$python_home/installed" 2>/dev/null) != "$stamp" ]] || return 0
    need_python
    say "Installing with pip, into $python_home: ${python_tools[*]}"
    python3 -m venv --clear "$python_home"
    "$python_home/bin/pip" install -q --disable-pip-version-check "${python_tools[@]}" >&2
    echo "$stamp" >"$python_home/installed"
}

# Lints the folder $1.
lint_python() {
    local settings=$root/bench/peers/pyproject.toml
    (
        cd "$root/$1" || exit
        "$python_home/bin/ruff" format --config "$settings" --no-cache --check . &&
            "$python_home/bin/ruff" check --config "$settings" --no-cache . &&
            "$python_home/bin/mypy" --config-file "$settings" --no-warn-unused-configs \
                --cache-dir "$python_home/mypy-cache" .
    )
}

# Keeps the folder $1 holding the conda-forge packages that follow.
need_conda_packages() {
    local prefix=$1 wanted=("${@:2}")
    [[ $(cat "$prefix/installed" 2>/dev/null) != "${wanted[*]}" ]] || return 0
    say "Installing with micromamba, into $prefix: ${wanted[*]}"
    rm -rf "$prefix"
    micromamba create -q -y -p "$prefix" -c conda-forge "${wanted[@]}" >&2
    echo "${wanted[*]}" >"$prefix/installed"
}

script_tools_home=$cache/script-tools

need_script_tools() { need_conda_packages "$script_tools_home" actionlint=1.7.12 shellcheck=0.11.0; }

lint_scripts() {
    local tools=$script_tools_home/bin
    (
        cd "$root" || exit
        "$tools/shellcheck" -x ci/{common.sh,cross,dapple,install,notices,shaders,stubs/compiler,test} &&
            "$tools/actionlint" -shellcheck "$tools/shellcheck" .github/workflows/*.yml
    )
}

# Prints the path of the system's lib$1.a, if there is one.
static_library() {
    local path
    for path in /usr/lib/"$(uname -m)"-linux-*/"lib$1.a" "/usr/lib/lib$1.a"; do
        if [[ -f $path ]]; then
            echo "$path"
            return
        fi
    done
}

# Exports SHADERC_LIB_DIR. Debian 12's libshaderc.so has unresolved symbols and its libshaderc_combined.a combines
# nothing, while building shaderc takes twenty CPU-minutes; so merge the system's static libraries into a real one.
use_shaderc() {
    [[ -z ${SHADERC_LIB_DIR:-} ]] || return 0
    export SHADERC_LIB_DIR=$cache/shaderc
    local name path parts=()
    # Later releases of glslang fold some of these into the others.
    for name in shaderc_combined glslang MachineIndependent OSDependent OGLCompiler GenericCodeGen HLSL SPIRV \
        SPIRV-Tools-opt SPIRV-Tools; do
        path=$(static_library "$name")
        [[ -z $path ]] || parts+=("$path")
    done
    local stamp
    stamp=$(stat -Lc '%n %s %Y' "${parts[@]}")
    if [[ -f $SHADERC_LIB_DIR/libshaderc_combined.a && $(cat "$SHADERC_LIB_DIR/parts" 2>/dev/null) == "$stamp" ]]; then
        return
    fi
    say "Merging the system's shaderc libraries into $SHADERC_LIB_DIR"
    mkdir -p "$SHADERC_LIB_DIR"
    (
        # ar's scripts cannot quote a path.
        cd "$SHADERC_LIB_DIR" || exit
        printf '%s\n' "create partial-$$.a" "${parts[@]/#/addlib }" save end | ar -M
        mv "partial-$$.a" libshaderc_combined.a
        echo "$stamp" >parts
    )
}

# Points Vulkan at conda-forge's lavapipe and validation layer. Unlike Debian 12's, that driver has descriptor indexing.
use_newer_lavapipe() {
    local prefix=$cache/lavapipe
    local layers=$prefix/share/vulkan/explicit_layer.d layer=libVkLayer_khronos_validation.so
    if [[ ! -f $prefix/lib/libvulkan_lvp.so || ! -f $prefix/lib/$layer ]]; then
        say "Installing with micromamba, into $prefix: mesa-lavapipe vulkan-validation-layers libvulkan-loader"
        micromamba create -q -y -p "$prefix" -c conda-forge mesa-lavapipe vulkan-validation-layers libvulkan-loader >&2
    fi
    # The manifest gives a bare file name, for which the system's older layer would be loaded without a word.
    sed -i "s|\"$layer\"|\"../../../lib/$layer\"|" "$layers/VkLayer_khronos_validation.json"
    local drivers=("$prefix"/share/vulkan/icd.d/lvp_icd*.json)
    # Older loaders know only the second name.
    export VK_DRIVER_FILES=${drivers[0]} VK_ICD_FILENAMES=${drivers[0]} VK_LAYER_PATH=$layers
    # meshoptimizer loads the system's C++ library first, and on Debian 12 that is too old for the driver and the layer.
    export LD_PRELOAD=$prefix/lib/libstdc++.so.6
}
