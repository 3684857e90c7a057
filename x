#!/usr/bin/env bash
# The project's one script. Run it with no argument for its commands.
set -euo pipefail
cd "$(dirname "$0")"

TARGET="${CARGO_TARGET_DIR:-target}"
[[ $TARGET == /* ]] || TARGET="$PWD/$TARGET"
readonly TARGET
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

has_library() { [ "$(uname)" != Linux ] || PATH="$PATH:/sbin:/usr/sbin" ldconfig -p | grep -F "$1" >/dev/null; }

has_loader() { [ -n "${VULKAN_SDK:-}" ] || has_library libvulkan.so.1; }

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

# What the tests of rgplay's window need.
need_desktop() {
    [ "$(uname)" = Linux ] || return 0
    need xvfb has Xvfb
    need xdotool has xdotool
    need libx11-xcb1 has_library libX11-xcb.so.1
    need libxcursor1 has_library libXcursor.so.1
    need libxi6 has_library libXi.so.6
    need libxkbcommon-x11-0 has_library libxkbcommon-x11.so.0
}

need_shader_tools() {
    export PATH="$PATH:$TARGET/tools/slangtorch/bin"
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

has_chromium() { [ -n "${CHROMIUM:-}" ] || has chromium || has chromium-browser || has google-chrome; }

# The programs that read what rgc writes, and the npm packages of each folder with a lock file.
need_readers() {
    local lock folder
    need chromium has_chromium
    need fonts-dejavu-core compgen -G '/usr/share/fonts/*/*' >/dev/null
    need graphviz has dot
    need cmake has cmake
    need ninja-build has ninja
    need make has make
    need bsdutils has script
    need nodejs has node
    need npm has npm
    install_missing
    while read -r lock; do
        folder=$(dirname "$lock")
        [ "$folder/node_modules/.package-lock.json" -nt "$lock" ] && continue
        say "Installing the npm packages of $folder"
        (cd "$folder" && npm ci --silent --ignore-scripts --no-audit --no-fund </dev/null)
    done < <(find compiler -name node_modules -prune -o -name package-lock.json -print)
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

need_test_tools() {
    need_vulkan 'lvp_icd*.json'
    need_desktop
    need_shader_tools
    need_readers
    export RGRAPH_DEVICE="${RGRAPH_DEVICE:-llvmpipe}"
}

run_tests() {
    need_test_tools
    say rustfmt
    cargo fmt --all --check
    say clippy
    cargo clippy --workspace --all-targets --features rgraph-tests/peers,rgraph-tests/fsr2 --locked -- -D warnings
    say rustdoc
    RUSTDOCFLAGS="-D warnings" cargo doc --workspace --no-deps --locked
    say "Building the tests"
    cargo test --workspace --locked --no-run
    say "rgc check"
    "$TARGET/debug/rgc" check graphs shaders/std --deny-warnings
    "$TARGET/debug/rgc" fmt --check graphs shaders/std runtime/example tests/bindings
    say "Tests, on the Vulkan device whose name holds \"$RGRAPH_DEVICE\""
    cargo test --workspace --locked --no-fail-fast "$@"
}

# The tests, on conda-forge's lavapipe and validation layer, which are newer than a distribution's.
test_latest() {
    local -r prefix="$TARGET/tools/vulkan"
    [ "$(uname)" = Linux ] || fail "this command is for Linux; elsewhere, ./x test uses the Vulkan SDK's layer"
    if [ ! -d "$prefix/layer" ]; then
        has micromamba || fail "install micromamba: https://mamba.readthedocs.io"
        say "Installing conda-forge's lavapipe and validation layer into $prefix"
        micromamba create -q -y -p "$prefix" -c conda-forge mesa-lavapipe vulkan-validation-layers
        # The layer needs a newer C++ library. The rest of that folder would upset other programs.
        mkdir "$prefix/layer"
        ln -s ../lib/{libVkLayer_khronos_validation.so,libstdc++.so.6,libgcc_s.so.1} "$prefix/layer"
    fi
    export VK_LAYER_PATH="$prefix/share/vulkan/explicit_layer.d" VK_DRIVER_FILES="$prefix/share/vulkan/icd.d"
    export LD_LIBRARY_PATH="$prefix/layer${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
    need_test_tools
    cargo test --workspace --locked --no-fail-fast "$@"
}

install_test() {
    need_vulkan 'lvp_icd*.json'
    need git has git
    install_missing
    export RGRAPH_DEVICE="${RGRAPH_DEVICE:-llvmpipe}"
    # shellcheck source=tests/install/run.sh
    . tests/install/run.sh
}

# Type-checks every crate and test for Windows. No C is compiled for it, and nothing is linked.
check_windows() {
    local -r triple=x86_64-pc-windows-msvc
    local version sysroot
    need g++ has c++
    install_missing
    if [ ! -d "$(rustc --print target-libdir --target $triple)" ]; then
        has micromamba || fail "run: rustup target add $triple"
        version=$(rustc --version | cut -d' ' -f2)
        sysroot="$TARGET/tools/$triple-$version"
        [ -d "$sysroot" ] || micromamba create -q -y --no-deps -p "$sysroot" -c conda-forge "rust-std-$triple=$version"
        export CARGO_ENCODED_RUSTFLAGS="--sysroot=$sysroot"
    fi
    env {CC,CXX,AR}"_$triple=$PWD/tests/install/no-compiler.sh" \
        cargo clippy --workspace --all-targets --locked --target $triple "$@" -- -D warnings
}

# fuzz TARGET SECONDS: libFuzzer, from seeds that the project's own files give.
fuzz() {
    local name=$1 seconds=$2 file host
    local folder="$TARGET/fuzz" corpus="$TARGET/fuzz/corpus/$1"
    local -r coverage="-Cpasses=sancov-module --cfg fuzzing $(printf -- '-Cllvm-args=-sanitizer-coverage-%s ' level=4 inline-8bit-counters pc-table trace-compares)"
    need g++ has c++
    need_shader_tools
    host=$(rustc --print host-tuple)
    mkdir -p "$corpus"
    case $name in
        source) find graphs tests/tests/language -name '*.rgraph' -exec cp {} "$corpus" \; ;;
        spirv)
            find graphs tests compiler -name '*.vert' -o -name '*.frag' -o -name '*.comp' -o -name '*.tesc' | while read -r file; do
                glslangValidator --quiet --target-env vulkan1.3 "$file" -o "$corpus/$(basename "$file").spv" >/dev/null || true
            done
            ;;
        bundle)
            cargo build --locked -p rgraph-cli
            find graphs tests/tests/language -name '*.rgraph' | while read -r file; do
                "$TARGET/debug/rgc" build "$file" -I tests/tests/language/shaders -o "$corpus/$(basename "$file")plan" &>/dev/null || true
            done
            ;;
        *) fail "the fuzz targets are source, spirv and bundle" ;;
    esac
    cp Cargo.lock tests/fuzz/
    RUSTFLAGS=$coverage cargo build --release --manifest-path tests/fuzz/Cargo.toml --target "$host" --target-dir "$folder"
    RGRAPH_FUZZ_TARGET=$name "$folder/$host/release/rgraph-fuzz" "$corpus" \
        -max_total_time="$seconds" -max_len=32768 -timeout=10 -artifact_prefix="$folder/$name-"
}

bench() {
    need_vulkan '*.json'
    need glslc has glslc
    install_missing
    if [ "${1:-}" = upscale ]; then
        exec cargo run --release --locked -p rgraph-tests --features fsr2 --bin bench-upscale -- "${@:2}"
    fi
    cargo build --release --locked --workspace --features rgraph-tests/peers --bin bench --bin rgc --bin rgplay
    "$TARGET/release/bench" "$@"
}

evidence() {
    need_vulkan '*.json'
    install_missing
    RGRAPH_REVISION=$(git describe --always --dirty 2>/dev/null || echo unknown) \
        cargo run --release --locked -p rgraph-quality --bin evidence -- "$@"
}

soak() {
    need_vulkan '*.json'
    install_missing
    cargo run --release --locked -p rgraph-quality --bin soak -- "$@"
}

case "${1:-}" in
    demo) demo ;;
    test) run_tests "${@:2}" ;;
    test-latest) test_latest "${@:2}" ;;
    install-test) install_test ;;
    check-windows) check_windows "${@:2}" ;;
    fuzz) fuzz "${2:-}" "${3:-600}" ;;
    bench) bench "${@:2}" ;;
    evidence) evidence "${@:2}" ;;
    soak) soak "${@:2}" ;;
    *)
        cat >&2 <<'USAGE'
usage: ./x COMMAND

  demo           lint and compile the graphs, then render Off and TAA
  test [FILTER]  rustfmt, clippy, rustdoc, rgc check and all tests, on software Vulkan
  test-latest [--release] [FILTER]
                 the tests, on conda-forge's newer lavapipe and validation layer
  install-test   package the workspace, install it, and embed a graph in another crate
  check-windows  clippy on every crate and test, for x86_64-pc-windows-msvc
  fuzz source|spirv|bundle [SECONDS]
                 libFuzzer on the graph compiler, the SPIR-V reader or the bundle reader
  bench [NAME…]  measure against the peers and the targets; --help lists the names
  bench upscale [--scene FILE.gltf] [--json]
                 picture, GPU time and memory of the upscaler against FSR 2; see --help
  evidence [SCENE…]
                 captures, quality, time and memory of Off, TAA and Upscale; see --help
  soak           100,000 frames of random changes: memory must stay flat; see --help
USAGE
        exit 2
        ;;
esac
