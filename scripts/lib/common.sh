# shellcheck shell=bash
# Sourced by every script: moves to the checkout, and installs what a script lacks.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."

cache=${JOSTLE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/jostle}

say() { printf '== %s\n' "$*" >&2; }

fail() {
    say "$*"
    exit 1
}

has() { command -v "$1" >/dev/null; }

# choose "NAME..." ARGUMENT...: reads a script's arguments. The names among them, or all if there is none, go in
# `chosen`, and what follows `--` goes in `test_arguments`.
choose() {
    local known=$1
    shift
    chosen=()
    while (($#)) && [[ $1 != -- ]]; do
        [[ " $known " == *" $1 "* ]] || fail "there is no '$1': use one of $known"
        chosen+=("$1")
        shift
    done
    ((${#chosen[@]})) || read -ra chosen <<<"$known"
    # shellcheck disable=SC2034 # The scripts read it.
    test_arguments=("${@:2}")
}

# Calls the script's `run` with each chosen name. It goes on past a failure, and lists the outcomes at the end.
run_chosen() {
    local name status outcome outcomes=()
    for name in "${chosen[@]}"; do
        say "$name"
        # A subshell keeps each run's variables to itself. As a condition it would lose `set -e`.
        set +e
        (
            set -e
            run "$name"
        )
        status=$?
        set -e
        if ((status == 0)); then outcomes+=("$name: passed"); else outcomes+=("$name: FAILED"); fi
    done
    for outcome in "${outcomes[@]}"; do say "$outcome"; done
    [[ ${outcomes[*]} != *FAILED* ]]
}

as_root() {
    if ((EUID == 0)); then
        "$@"
    elif has sudo; then
        sudo "$@"
    else
        fail "there is no sudo: run this as root, then try again: $*"
    fi
}

# Installs those of the Debian packages that are missing.
need_packages() {
    has apt-get || fail "there is no apt-get: install your system's equivalent of $*"
    local package missing=()
    for package; do
        [[ $(dpkg-query -Wf '${db:Status-Status}\n' "$package" 2>/dev/null) == installed* ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    say "installing ${missing[*]}"
    local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=120)
    as_root "${apt[@]}" update || say "some package lists could not be updated"
    as_root "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >/dev/null
}

# need_command COMMAND PACKAGE...
need_command() { has "$1" || need_packages "${@:2}"; }

need_rust() {
    has cargo || fail "there is no cargo: install Rust 1.95 or later"
    [[ $OSTYPE != linux* ]] || need_command cc gcc libc6-dev
}

# add_target TARGET: fails if Rust lacks that standard library, and rustup can't add it.
add_target() { [[ -d $(rustc --print target-libdir --target "$1") ]] || rustup target add "$1"; }

# Puts a virtual environment with the Python package's tools and peers on the path.
need_python() {
    python3 -c 'import ensurepip' 2>/dev/null || need_packages python3-venv
    [[ -x $cache/python/bin/pip ]] || python3 -m venv "$cache/python"
    export PATH=$cache/python/bin:$PATH
    pip install --quiet --requirement python/requirements.txt
}

# need_conda NAME SPEC...: installs packages from conda-forge in $cache/NAME.
need_conda() {
    local prefix=$cache/$1 specs=${*:2}
    [[ $(cat "$prefix/.specs" 2>/dev/null) == "$specs" ]] && return
    has micromamba || fail "there is no micromamba, which is needed to install $specs"
    say "installing $specs from conda-forge in $prefix"
    micromamba create -qy -p "$prefix" --override-channels -c conda-forge "${@:2}" >/dev/null
    echo "$specs" >"$prefix/.specs"
}

# Hides every Vulkan driver but the one with this manifest.
only_vulkan() {
    [[ -f $1 ]] || fail "there is no Vulkan driver at $1"
    need_packages libvulkan1
    export WGPU_BACKEND=vulkan VK_DRIVER_FILES=$1 VK_ICD_FILENAMES=$1
}

# only_mesa DRIVER: one of Debian's.
only_mesa() {
    need_packages mesa-vulkan-drivers
    only_vulkan "$(dpkg -L mesa-vulkan-drivers | grep -m1 "$1_icd.*json$")"
}

only_mesa26() {
    need_conda mesa26 'mesa-lavapipe=26'
    only_vulkan "$cache/mesa26/share/vulkan/icd.d/lvp_icd.$(uname -m).json"
}

# Every script tests with the same packages and features, so that they share one build.
cargo_test() { cargo test --locked -p jostle -p jostle-scenes --all-features "$@"; }

# write_kernels FOLDER: writes every kernel there as WGSL and as HLSL.
write_kernels() { cargo_test -q --bench kernel_sources -- "$1"; }

# Prints the adapter that the GPU tests get, or fails and prints why there is none.
adapter() {
    local output
    if output=$(cargo_test -q --test adapter -- --nocapture 2>&1); then
        sed -n 's/.*adapter: //p' <<<"$output"
    else
        echo "$output"
        return 1
    fi
}

# suit_tests_to ADAPTER
suit_tests_to() {
    say "testing on $1"
    # Threads share one OpenGL context, and wgpu panics if one waits long for its turn.
    if [[ $1 == *", gl, "* ]]; then export RUST_TEST_THREADS=1; fi
}
