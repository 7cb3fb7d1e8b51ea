# What tools/demo, tools/test and .ci/run share. Source it from the root of the repository.

build_dir=${RHIZOME_BUILD_DIR:-build-release}

# Installs those that are missing of the packages named, or else of tools/packages.txt.
install_packages() {
  if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian or Ubuntu, so install the equivalents of tools/packages.txt yourself." >&2
    return
  fi
  local package missing=() as_root=()
  for package in ${@:-$(grep -v '^#' tools/packages.txt)}; do
    [[ $package == oclgrind ]] && grep -qx VERSION_CODENAME=trixie /etc/os-release && continue # Debian 13 has none.
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0

  echo "Installing ${missing[*]}"
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

configure() {
  cmake -S . -B "$build_dir" -G Ninja --log-level=WARNING -DCMAKE_BUILD_TYPE=Release -DCMAKE_UNITY_BUILD=ON \
    -DCMAKE_CXX_COMPILER_LAUNCHER=ccache -DRHIZOME_MPI=ON -DRHIZOME_WERROR="${RHIZOME_WERROR:-OFF}"
}

# build TARGET...
build() {
  # Lets ccache keep files that use precompiled headers.
  export CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime
  cmake --build "$build_dir" --parallel "$(nproc)" --target "$@"
}
