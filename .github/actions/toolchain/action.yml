name: Toolchain
description: Installs GCC 16, CMake 4.4 and micromamba in a Debian 12 container
runs:
  using: composite
  steps:
    - uses: mamba-org/setup-micromamba@v2
      with:
        micromamba-binary-path: /usr/local/bin/micromamba
        init-shell: none
    - run: .github/actions/toolchain/install
      shell: bash
