# Sourced by the other scripts, from the root of the repository.
# shellcheck shell=bash

venv=${VERIKERN_VENV:-$PWD/build/venv}
# build/rust exists only if scripts/setup found no recent cargo.
export PATH=$venv/bin:$PWD/build/rust/bin:$PATH
# pip would pick the same compiler by another name, which ccache takes for another compiler.
export CXX=${CXX:-c++}
# Debian's eslint keeps its modules where only Debian's own Node looks.
export NODE_PATH=/usr/share/nodejs

# Prints the comment at the top of the calling script, and exits.
usage() {
  sed -n '2,${/^#/!q;s/^# //p}' "scripts/$(basename "$0")" >&2
  exit 2
}

# configure PRESET [CMAKE-OPTION...], unless the preset's build directory is configured already.
configure() {
  [[ -f build/$1/build.ninja ]] || cmake --preset "$@" --log-level=WARNING >&2
}

# build PRESET [TARGET...], with all output on standard error.
build() {
  configure "$1" && ninja -C "build/$1" "${@:2}" >&2
}

# Installs the package as a user would. The flags are the release preset's, so ccache has fast/.
install_python_package() {
  pip install --quiet --no-build-isolation --no-deps --force-reinstall . \
    --config-settings=build-dir=build/wheel --config-settings=cmake.define.VERIKERN_WARNINGS=ON
}
