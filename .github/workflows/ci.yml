# This workflow has not yet been run. It has only been checked with actionlint.
name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

env:
  # Pinned, since each release of clippy warns of new things.
  RUSTUP_TOOLCHAIN: 1.95.0

defaults:
  run:
    # PowerShell would pass a step in which any command but the last had failed.
    shell: bash

jobs:
  linux:
    name: Linux, ${{ matrix.script }}
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    strategy:
      fail-fast: false
      matrix:
        script: [ci/test, ci/install]
    steps:
      - uses: actions/checkout@v5
        with:
          # cargo cannot install from a shallow clone.
          fetch-depth: 0
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy,rustfmt
      # With it, ci/test adds the newer lavapipe, and lints the scripts, this file and the other systems' code.
      - uses: mamba-org/setup-micromamba@v2
        if: matrix.script == 'ci/test'
      - run: ${{ matrix.script }}

  # These runners have no usable Vulkan device. Nor have they shaderc, so the examples and `glsl` are left out.
  without-device:
    name: ${{ matrix.os }}, without a device
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        os: [macos-15, windows-2025]
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy
      - run: cargo build --locked
      - run: cargo clippy --locked --all-targets -- -D warnings
      - run: cargo test --locked --no-fail-fast -p dapple-compiler -p dapple-fixtures -p dapple-pages
      - run: cargo test --locked -p dapple --lib
      - name: Compile the shaders' translations with Apple's compiler
        if: runner.os == 'macOS'
        run: |
          xcrun -sdk macosx metal --version || xcodebuild -downloadComponent MetalToolchain
          cargo test --locked -p dapple-shaders --features spirv-cross --test metal --test moltenvk
