# A tag such as v0.1.0 drafts a release with binaries for x86-64 and aarch64 Linux.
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
          - { architecture: x86_64, runner: ubuntu-24.04 }
          - { architecture: aarch64, runner: ubuntu-24.04-arm }
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v4
      - name: Build for glibc 2.17
        run: |
          binary=$(scripts/build-release ${{ matrix.architecture }})
          echo "BINARY=$binary" >>"$GITHUB_ENV"
      - name: The tag names this version
        if: github.ref_type == 'tag'
        run: test "$("$BINARY" --version)" = "clbandwidth ${GITHUB_REF_NAME#v}"
      - name: The binary measures
        run: |
          scripts/setup test
          "$BINARY" check
          "$BINARY" run --suite quick --rounds 2 --out "$RUNNER_TEMP"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.architecture }}
          path: target/dist/*.tar.gz
          if-no-files-found: error

  draft:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum -- *.tar.gz >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes ./*.tar.gz SHA256SUMS
