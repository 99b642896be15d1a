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

PYTHON=${PYTHON:-python3}
# Debian's own Python comes without the means to make an environment.
"$PYTHON" -c 'import ensurepip' 2>/dev/null || DEBIAN_PACKAGES+=(python3-venv)
install_system_packages "${DEBIAN_PACKAGES[@]}" \
  libgl1 libegl1 libopengl0 libgl1-mesa-dri libglib2.0-0 libdbus-1-3 libfontconfig1 \
  fonts-dejavu-core libxkbcommon-x11-0 libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 libxcb-shape0

[ -x .venv/bin/uv ] || { "$PYTHON" -m venv .venv && .venv/bin/pip install --quiet uv; }
source .venv/bin/activate
# The environment holds copies of napari.yaml and sample_data/, so the package is always reinstalled.
uv pip install --quiet --reinstall-package napari-hic --editable ".[all]" "${PIP_ARGUMENTS[@]}"
