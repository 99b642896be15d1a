#!/usr/bin/env bash
# Installs the wheel with the lowest versions that pyproject.toml allows, makes the install
# read-only, and runs smoke.py as a user without a home. It takes some minutes, and needs uv and
# the system packages of check.sh. Run as root, it becomes "nobody", who must be able to run $PYTHON.
set -euo pipefail
repository=$(cd "$(dirname "$0")/.." && pwd)
folder=$(mktemp -d)
trap 'chmod -R u+w "$folder"; rm -rf "$folder"' EXIT
install=$folder/install

uv build --quiet --wheel --out-dir "$folder" "$repository"
uv venv --quiet --python "${PYTHON:-3.13}" "$install"
cd "$folder"
# Only what is named here counts as direct, so the wheel alone would get the newest of everything.
# Files are copied, because links would make uv's own cache read-only too.
uv pip install --quiet --python "$install" --link-mode copy --resolution lowest-direct \
  --requirements "$repository/pyproject.toml" --extra all ./*.whl
cp "$repository/scripts/smoke.py" "$install"
mkdir work
chmod -R a+rX,a-w "$install"

as_user=()
if [ "$(id -u)" = 0 ]; then # Nothing is read-only to root.
  chmod a+x "$folder"
  chown nobody work
  as_user=(setpriv --reuid nobody --regid "$(id -g nobody)" --clear-groups)
fi
cd work
"${as_user[@]}" env -i HOME="$install/no-home" PATH="$install/bin:/usr/bin:/bin" LANG=C.UTF-8 \
  xvfb-run --auto-servernum --server-args="-screen 0 1366x768x24" python "$install/smoke.py"
