name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  checks:
    runs-on: ubuntu-24.04
    container: debian:12
    timeout-minutes: 90
    steps:
      - run: apt-get update && apt-get install --yes --no-install-recommends ca-certificates git
      - uses: actions/checkout@v6
      - uses: ./.github/actions/toolchain
      - run: .ci/run

  # The artefacts that need Debian, and the inputs of the other wheels.
  package:
    runs-on: ubuntu-24.04
    container: debian:12
    timeout-minutes: 60
    steps:
      - run: apt-get update && apt-get install --yes --no-install-recommends ca-certificates git
      - uses: actions/checkout@v6
      - uses: ./.github/actions/toolchain
      - run: |
          scripts/package certify sdist npm source crates notices
          scripts/gather-dependencies
          tar --create --gzip --dereference --file wheel-inputs.tar.gz \
            build/portable build/third_party dist/verikern_certify-*.whl
      - uses: actions/upload-artifact@v6
        with:
          name: dist-debian
          path: dist/
          if-no-files-found: error
      - uses: actions/upload-artifact@v6
        with:
          name: wheel-inputs
          path: wheel-inputs.tar.gz
          retention-days: 1

  wheels:
    needs: package
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v6
      - uses: actions/download-artifact@v7
        with:
          name: wheel-inputs
      - run: tar -xzf wheel-inputs.tar.gz
      # The manylinux image has an older GCC. cibuildwheel mounts the runner's files at /host.
      - if: runner.os == 'Linux'
        uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-root-path: ${{ runner.temp }}/micromamba
          environment-name: gcc
          create-args: gxx_impl_linux-64=16 sysroot_linux-64=2.28
          init-shell: none
      # Its options are in pyproject.toml.
      - run: pipx run cibuildwheel==4.4.0 --output-dir wheelhouse
        env:
          CIBW_ENVIRONMENT_LINUX: >-
            CC=/host${{ runner.temp }}/micromamba/envs/gcc/bin/x86_64-conda-linux-gnu-gcc
            CXX=/host${{ runner.temp }}/micromamba/envs/gcc/bin/x86_64-conda-linux-gnu-g++
      - uses: actions/upload-artifact@v6
        with:
          name: dist-${{ matrix.runner }}
          path: wheelhouse/*.whl
          if-no-files-found: error
