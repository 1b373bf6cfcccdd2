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
    need_command cc gcc libc6-dev
}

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
