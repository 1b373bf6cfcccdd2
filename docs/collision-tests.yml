# Runs a crate's tests with the shaders on lavapipe, Mesa's software Vulkan driver, so it needs no
# GPU. Copy it into `.github/workflows` of any project that uses jostle. In the tests, use `Backend::gpu()` or
# `Backend::software()`: `Backend::auto()` prefers the CPU to a software adapter.
name: Collision tests

on:
  push:
  pull_request:

permissions:
  contents: read

jobs:
  lavapipe:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    env:
      WGPU_BACKEND: vulkan
      WGPU_ADAPTER_NAME: llvmpipe
    steps:
      - uses: actions/checkout@v4
      - name: Install the software driver
        run: |
          sudo apt-get update
          sudo apt-get install -y --no-install-recommends mesa-vulkan-drivers libvulkan1
      - name: Install Rust
        run: |
          rustup toolchain install stable --profile minimal
          rustup default stable
      - name: Test
        run: cargo test
