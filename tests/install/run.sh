# Packages the workspace, and uses the packages as a stranger would. `./x install-test` sources this.
# shellcheck shell=bash

# The crates that are linked into a program that uses only rgraph-runtime, ours included.
readonly MAX_RUNTIME_CRATES=25

readonly KEPT="$TARGET/install-test"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export CARGO_TARGET_DIR="$KEPT/build" CARGO_BUILD_BUILD_DIR="$KEPT/build"
export CARGO_PROFILE_DEV_DEBUG=false CARGO_INCREMENTAL=0
readonly PATCH=(--config "$scratch/packages.toml")

# Cargo takes a registry's crate for unchanged while its version is, so an earlier run's must go.
forget_earlier_packages() {
    rm -rf "$KEPT"/build/package "$KEPT"/build/debug/.fingerprint/rgraph-* \
        "${CARGO_HOME:-$HOME/.cargo}"/registry/{src,cache}/-*/rgraph-*
}

# Unpacks each package, and lets it stand in for the one on crates.io.
unpack() {
    local package folder
    echo '[patch.crates-io]' >"$scratch/packages.toml"
    for package in "$KEPT"/build/package/*.crate; do
        folder=$scratch/crates/$(basename "${package%-*}")
        mkdir -p "$folder"
        tar -xzf "$package" -C "$folder" --strip-components=1
        echo "$(basename "$folder") = { path = '$folder' }" >>"$scratch/packages.toml"
    done
}

is_png() { [ "$(head -c 4 "$1" | tail -c 3)" = PNG ] || fail "$1 is no picture"; }

# use_programs ROOT: the main jobs of ROOT/bin/rgc and rgplay, in an empty folder.
use_programs() (
    PATH="$1/bin:$PATH"
    cd "$(mktemp -d "$scratch/empty.XXXX")" || exit
    rgc new .
    printf 'use "std/temporal.rgraph"\nuse "std/mips.rgraph"\n' >library.rgraph
    rgc check . --deny-warnings
    rgc fmt --check .
    rgc build frame.rgraph
    rgc run frame.rgplan --extent output=64x36 --frames 2 --validate --output color=frame.png
    is_png frame.png
    rgc plan frame.rgraph --format html -o plan.html
    rgc explain unbound >/dev/null
    rgplay --mode taa --size 96x54 --frames 2 --validate --out scene.png
    is_png scene.png
)

# manifest NAME LINE…: a crate's Cargo.toml, with these lines under [dependencies].
manifest() {
    printf '%s\n' '[package]' "name = '$1'" "version = '0.0.0'" "edition = '2024'" '[dependencies]' "${@:2}" >Cargo.toml
}

embed() (
    cp -R tests/install/outside "$scratch"
    cd "$scratch/outside" || exit
    manifest outside 'rgraph-runtime = "*"' 'rgraph-host = "*"' '[build-dependencies]' 'rgraph-compiler = "*"'
    [ "$(cargo "${PATCH[@]}" run -q)" = 7 ] || fail "the embedded graph gives a wrong result"
    cargo "${PATCH[@]}" build -v --color never 2>log
    grep -q 'Fresh outside' log || fail "the crate is built again though nothing changed"
    echo 'const VALUE = 9u;' >shaders/value.wgsl
    [ "$(cargo "${PATCH[@]}" run -q)" = 9 ] || fail "a change of an included shader is not built"
)

runtime_alone() (
    mkdir -p "$scratch/alone/src"
    cd "$scratch/alone" || exit
    manifest alone 'rgraph-runtime = "*"'
    echo 'fn main() { assert!(rgraph_runtime::load(&[]).is_err()) }' >src/main.rs
    CC=false CXX=false cargo "${PATCH[@]}" run -q || fail "the runtime does not build without a C compiler"
    crates() { cargo "${PATCH[@]}" tree -q -p rgraph-runtime --prefix none -e "$1" | cut -d' ' -f1 | sort -u; }
    if crates normal,build | grep -E '^(rgraph-(compiler|spirv|shaders)|naga|pest|miette|spirv-reflect)$'; then
        fail "the runtime depends on the compiler"
    fi
    crates normal,no-proc-macro | tee linked | xargs echo "Linked:"
    [ "$(wc -l <linked)" -le $MAX_RUNTIME_CRATES ] || fail "the runtime links more than $MAX_RUNTIME_CRATES crates"
)

# A repository of the working tree, so that what is not committed yet is tested too.
snapshot() {
    rm -rf "$KEPT/repository"
    git init -q "$KEPT/repository"
    git --git-dir "$KEPT/repository/.git" --work-tree . add --all
    git -C "$KEPT/repository" -c user.name=x -c user.email=x@example.com -c commit.gpgsign=false commit -qm Snapshot
}

say "Packaging, and building each package"
forget_earlier_packages
cargo package --workspace --locked --allow-dirty
unpack

say "Installing from the packages"
for name in rgraph-cli rgraph-player; do
    cargo install "${PATCH[@]}" --debug --path "$scratch/crates/$name" --root "$scratch/from-packages"
done
say "Embedding a graph in a crate outside the workspace"
embed
say "Depending on the runtime alone"
runtime_alone
say "Using the programs from the packages, with their sources gone"
rm -rf "$scratch/crates"
use_programs "$scratch/from-packages"

say "Installing from a git URL"
snapshot
cargo install --debug --locked --git "file://$(cd "$KEPT/repository" && pwd)" --root "$scratch/from-git" rgraph-cli rgraph-player
use_programs "$scratch/from-git"
say "Every way of installing works"
