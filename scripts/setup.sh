# Sourced by view.sh and check.sh: makes .venv and installs what is missing, then activates it.
# The caller sets DEBIAN_PACKAGES and PIP_ARGUMENTS to what it needs beyond the viewer.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

install_system_packages() {
  command -v dpkg-query >/dev/null || return 0
  local package missing=()
  for package in "$@"; do
    dpkg-query -W -f='${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  echo "Installing ${missing[*]}"
  local as_root=(env DEBIAN_FRONTEND=noninteractive)
  [ "$(id -u)" = 0 ] || as_root=(sudo "${as_root[@]}")
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# Debian's own Python comes without the means to make an environment.
python3 -c 'import ensurepip' 2>/dev/null || DEBIAN_PACKAGES+=(python3-venv)
install_system_packages "${DEBIAN_PACKAGES[@]}" \
  libgl1 libegl1 libopengl0 libgl1-mesa-dri libglib2.0-0 libdbus-1-3 libfontconfig1 \
  fonts-dejavu-core libxkbcommon-x11-0 libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 libxcb-shape0

[ -x build/uv/bin/uv ] || { python3 -m venv build/uv && build/uv/bin/pip install --quiet uv; }

# Takes a folder, a version of Python, and what to install there beside the package.
install_environment() {
  local folder=$1 version=$2
  shift 2
  # uv finds that Python or fetches it. pyenv shows it only the version that it is asked for.
  [ -x "$folder/bin/python$version" ] ||
    PYENV_VERSION=$version build/uv/bin/uv venv --quiet --clear --python "$version" "$folder"
  # The environment holds copies of napari.yaml and sample_data/, so the package is always reinstalled.
  build/uv/bin/uv pip install --quiet --python "$folder" --reinstall-package napari-hic \
    --editable ".[all]" "$@"
}

install_environment .venv "$(<.python-version)" "${PIP_ARGUMENTS[@]}"
source .venv/bin/activate
