# Builds the release archives for a tag, and attaches them to a draft release.
# This workflow is linted with actionlint, but is untested: it has never run.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  # So that the programs for Windows need no runtime DLL.
  CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -Ctarget-feature=+crt-static

jobs:
  players:
    strategy:
      matrix:
        include:
          # Debian 12 has the compilers for the browser, and a C library old enough for most players.
          - { os: ubuntu-latest, container: "rust:1.95-bookworm", targets: linux web }
          - { os: windows-latest, targets: windows }
          - { os: macos-latest, targets: macos }
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.container }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - run: scripts/build-players ${{ matrix.targets }}
      # An artifact loses its files' permissions, and a tar file keeps them.
      - run: tar -cf "players-$RUNNER_OS.tar" -C target/release orogen-players
      - uses: actions/upload-artifact@v4
        with:
          name: players-${{ runner.os }}
          path: players-*.tar

  archives:
    needs: players
    strategy:
      matrix:
        include:
          - { os: ubuntu-latest, container: "rust:1.95-bookworm" }
          - { os: windows-latest }
          - { os: macos-latest }
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.container }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - if: runner.os == 'Linux'
        run: scripts/setup
      - uses: actions/download-artifact@v4
        with:
          pattern: players-*
          merge-multiple: true
      - run: |
          mkdir -p target/release
          for players in players-*.tar; do tar -xf "$players" -C target/release; done
          scripts/make-archive
      - uses: actions/upload-artifact@v4
        with:
          name: archive-${{ runner.os }}
          path: target/archives/*

  publish:
    needs: archives
    if: github.ref_type == 'tag'
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          pattern: archive-*
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" --draft --title "Orogen $GITHUB_REF_NAME" ./orogen-*
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
