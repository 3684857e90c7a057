#!/usr/bin/env bash
# The project's one script. Run it with no argument for its commands.
set -euo pipefail
cd "$(dirname "$0")"

readonly TARGET="${CARGO_TARGET_DIR:-target}"
readonly SLANG_WHEEL=slangtorch==1.3.22

say() { printf '\n== %s\n' "$*" >&2; }
fail() { printf 'error: %s\n' "$*" >&2; exit 1; }
has() { command -v "$1" >/dev/null; }

# Whether a Vulkan manifest of this kind and name is where the loader looks.
has_manifest() {
    local kind=$1 name=$2 root
    for root in /usr/share /usr/local/share /etc /opt/homebrew/share "${XDG_DATA_HOME:-${HOME:-}/.local/share}" "${VULKAN_SDK:-}/share"; do
        compgen -G "$root/vulkan/$kind/$name" >/dev/null && return
    done
    return 1
}

has_loader() {
    [ -n "${VULKAN_SDK:-}" ] || [ "$(uname)" != Linux ] || PATH="$PATH:/sbin:/usr/sbin" ldconfig -p | grep 'libvulkan\.so\.1' >/dev/null
}

has_driver() { [ -n "${VK_DRIVER_FILES:-}${VK_ICD_FILENAMES:-}" ] || has_manifest icd.d "$1"; }

has_layer() {
    [ -n "${VK_LAYER_PATH:-}${VK_ADD_LAYER_PATH:-}" ] || has_manifest explicit_layer.d VkLayer_khronos_validation.json
}

missing=()

# need PACKAGE CHECK...: notes Debian's PACKAGE as missing unless CHECK succeeds.
need() {
    local package=$1
    shift
    "$@" || missing+=("$package")
}

install_missing() {
    [ ${#missing[@]} -gt 0 ] || return 0
    has apt-get || fail "install your system's equivalents of Debian's ${missing[*]}; the Vulkan SDK has the loader, the layer and the shader tools, and Mesa has a software driver"
    local as_root=()
    if [ "$(id -u)" != 0 ]; then
        has sudo || fail "as root, run: apt-get install ${missing[*]}"
        as_root=(sudo)
    fi
    say "Installing Debian's ${missing[*]}"
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${missing[@]}"
    missing=()
}

# need_vulkan DRIVER: a compiler, the loader, the layer, and a driver whose manifest matches.
need_vulkan() {
    has cargo || fail "install Rust 1.95 or later: https://rustup.rs"
    need g++ has c++
    need libvulkan1 has_loader
    need mesa-vulkan-drivers has_driver "$1"
    need vulkan-validationlayers has_layer
}

need_shader_tools() {
    export PATH="$PATH:$PWD/$TARGET/tools/slangtorch/bin"
    need glslang-tools has glslangValidator
    need glslc has glslc
    need spirv-tools has spirv-val
    has slangc || need python3-pip python3 -m pip --version >/dev/null
    install_missing
    if ! has slangc; then
        say "Installing slangc from the $SLANG_WHEEL wheel into $TARGET/tools"
        python3 -m pip install --quiet --no-deps --upgrade --target "$TARGET/tools" "$SLANG_WHEEL"
        chmod +x "$TARGET/tools/slangtorch/bin/slangc"
    fi
}

demo() {
    need_vulkan '*.json'
    install_missing
    say "Building rgc and rgplay"
    cargo build --release --locked -p rgraph-cli -p rgraph-player
    local bin="$TARGET/release" out="$TARGET/demo" name
    mkdir -p "$out"
    say "Linting and compiling the graphs"
    "$bin/rgc" check graphs/*.rgraph --deny-warnings
    for name in off temporal; do
        "$bin/rgc" build "graphs/$name.rgraph" -o "$out/$name.rgplan"
    done
    for name in off taa; do
        say "Rendering with --mode $name"
        "$bin/rgplay" --mode "$name" --size 960x540 --frames 32 --validate --out "$out/$name.png"
    done
    say "The pictures are $out/off.png and $out/taa.png"
}

run_tests() {
    need_vulkan 'lvp_icd*.json'
    need_shader_tools
    export RGRAPH_DEVICE="${RGRAPH_DEVICE:-llvmpipe}"
    say rustfmt
    cargo fmt --all --check
    say clippy
    cargo clippy --workspace --all-targets --locked -- -D warnings
    say "Building the tests"
    cargo test --workspace --locked --no-run
    say "rgc check"
    "$TARGET/debug/rgc" check graphs shaders/std --deny-warnings
    say "Tests, on the Vulkan device whose name holds \"$RGRAPH_DEVICE\""
    cargo test --workspace --locked --no-fail-fast "$@"
}

case "${1:-}" in
    demo) demo ;;
    test) run_tests "${@:2}" ;;
    *)
        cat >&2 <<'USAGE'
usage: ./x COMMAND

  demo           lint and compile the graphs, then render Off and TAA
  test [FILTER]  rustfmt, clippy, rgc check and all tests, on software Vulkan
USAGE
        exit 2
        ;;
esac
