# Builds every platform's files for a tag such as v0.2.0, and attaches them to a draft release.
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

jobs:
  package:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - run: scripts/package
        env:
          PYTHON: python
      - name: Score with the wheel
        run: |
          pip install --no-index dist/*.whl
          goldboard score gold/demo/practice gold/demo/sample-run.tsv
      - uses: actions/upload-artifact@v4
        with:
          name: dist-${{ matrix.os }}
          path: dist

  image:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Build the image, and save it for docker load
        run: |
          docker build --tag goldboard .
          docker run --rm goldboard --version
          mkdir dist
          docker save goldboard | gzip > dist/goldboard-image-x86_64.tar.gz
      - uses: actions/upload-artifact@v4
        with:
          name: dist-image
          path: dist

  release:
    if: github.ref_type == 'tag'
    needs: [package, image]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          path: built
      - name: Create a draft release
        run: |
          mkdir dist
          # Every platform has made the same source package, so one copy replaces another.
          for file in built/*/*; do cp "$file" dist; done
          (cd dist && sha256sum -- * > ../SHA256SUMS)
          gh release create "$GITHUB_REF_NAME" dist/* SHA256SUMS --draft --repo "$GITHUB_REPOSITORY" --notes "See CHANGELOG.md."
        env:
          GH_TOKEN: ${{ github.token }}
