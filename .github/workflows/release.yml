# A tag such as v0.1.0 drafts a release with binaries for x86-64, aarch64 and armv7 Linux, and for Android.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          - { target: x86_64, runner: ubuntu-24.04, native: true }
          - { target: aarch64, runner: ubuntu-24.04-arm, native: true }
          - { target: armv7, runner: ubuntu-24.04, native: false }
          # Only the x86-64 runner has an NDK.
          - { target: android, runner: ubuntu-24.04, native: false }
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v7
      - run: rustup toolchain install stable --profile minimal && rustup default stable
      - name: Build
        run: |
          binary=$(scripts/build-release ${{ matrix.target }})
          echo "BINARY=$binary" >>"$GITHUB_ENV"
      - name: The tag names this version
        if: github.ref_type == 'tag' && matrix.native
        run: test "$("$BINARY" --version)" = "clbandwidth ${GITHUB_REF_NAME#v}"
      - name: The binary measures
        if: matrix.native
        run: |
          scripts/setup test
          "$BINARY" check
          "$BINARY" run --suite quick --rounds 2 --out "$RUNNER_TEMP"
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.target }}
          path: target/dist/*.tar.gz
          if-no-files-found: error

  draft:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum -- *.tar.gz >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes ./*.tar.gz SHA256SUMS
