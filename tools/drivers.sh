# Sets up other OpenCL drivers in the build folder, and leaves the system's as they are. Source it after common.sh.

# install_from_conda FOLDER PACKAGE
install_from_conda() {
  if ! command -v micromamba >/dev/null; then
    echo "This driver comes from conda-forge, so it needs micromamba." >&2
    exit 2
  fi
  micromamba create -y -q -p "$1" -c conda-forge "$2"
}

# Unpacks Debian 13's Mesa and all the libraries that it needs. APT takes the folder for an empty system.
unpack_rusticl() {
  local folder=$1 package
  local apt=(apt-get -qq -o Dir::State="$folder/apt" -o Dir::State::status=/dev/null -o Dir::Cache="$folder/apt"
    -o Dir::Etc::SourceList="$folder/apt/sources.list" -o Dir::Etc::SourceParts=/dev/null
    -o Debug::NoLocking=true -o APT::Sandbox::User="$(id -un)")
  mkdir -p "$folder"/apt/{lists,archives}/partial
  echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] http://deb.debian.org/debian trixie main" \
    >"$folder/apt/sources.list"
  "${apt[@]}" update
  "${apt[@]}" install -y --download-only --no-install-recommends mesa-opencl-icd
  for package in "$folder"/apt/archives/*.deb; do dpkg-deb --extract "$package" "$folder"; done
  rm -r "$folder/apt" "$folder/etc/OpenCL/vendors/mesa.icd" # That is Mesa's older driver, Clover.
}

# Mesa reads libclc from a fixed path, and needs Debian 13's C library, which works only with its own loader. So the
# command gets a view of /usr/lib that has both.
wrap_for_rusticl() {
  local folder=$1 loader=x86_64-linux-gnu/ld-linux-x86-64.so.2 view=(--dev-bind / / --tmpfs /usr/lib) entry
  for entry in /usr/lib/* "$folder/usr/lib/clc"; do view+=(--ro-bind-try "$entry" "/usr/lib/${entry##*/}"); done
  on_driver=(bwrap "${view[@]}" --ro-bind "$folder/usr/lib/$loader" "/usr/lib/$loader"
    --setenv LD_LIBRARY_PATH "$folder/usr/lib/x86_64-linux-gnu"
    "${on_driver[@]}" RUSTICL_ENABLE=llvmpipe RUSTICL_FEATURES=fp64)
  # The tests' `thread_local` variables would fill the stacks of its threads.
  on_driver+=(RUST_MIN_STACK=$((64 << 20)))
  # With eight lanes, LLVM 19's x86 back end crashes on some kernels.
  on_driver+=(LP_NATIVE_VECTOR_WIDTH=128)
}

# set_up_driver NAME: sets `on_driver` to the words that run a command with only that driver.
set_up_driver() {
  local folder
  folder=$(realpath -m "$build_dir/drivers/$1")
  on_driver=(env OCL_ICD_VENDORS="$folder/etc/OpenCL/vendors")
  case $1 in
    pocl) [[ -e $folder/complete ]] || install_from_conda "$folder" 'pocl-cpu>=7' ;;
    intel)
      [[ -e $folder/complete ]] || install_from_conda "$folder" intel-opencl-rt
      # A process has one copy of each library, and this build needs newer ones than Debian 12's.
      on_driver+=(LD_PRELOAD="$folder/lib/libstdc++.so.6:$folder/lib/libtbb.so.12")
      ;;
    rusticl)
      install_packages bubblewrap debian-archive-keyring
      [[ -e $folder/complete ]] || unpack_rusticl "$folder"
      wrap_for_rusticl "$folder"
      ;;
    *)
      echo "There is no driver \"$1\". The choices are pocl, intel and rusticl." >&2
      exit 2
      ;;
  esac
  touch "$folder/complete"
}
