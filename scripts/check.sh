#!/usr/bin/env bash
# Runs lint, types, the site's build and tests without a screen, installing what they need first.
# Arguments go to pytest.
DEBIAN_PACKAGES=(xvfb xauth gcc python3-dev) # cooltools, a reference in the tests, is built from source.
PIP_ARGUMENTS=(--group dev)
source "$(dirname "$0")/setup.sh"
# Two test processes share the cores, and each imports many libraries, several times over.
export OMP_NUM_THREADS=1 LP_NUM_THREADS=1
unset PYTHONDONTWRITEBYTECODE
ruff check .
ruff format --check .
# The kernels compile once, beside types and the site, rather than once in each test process.
python -m tests.compile_kernels &
compiling=$!
mypy && sphinx-build --quiet --fail-on-warning --fresh-env docs build/site || { kill $compiling; exit 1; }
wait $compiling
on_screen() { xvfb-run --auto-servernum --server-args="-screen 0 1920x1080x24" "$@"; }
# The reader of bigWig files has no wheels for newer Pythons, where its tests skip.
install_environment build/python-3.13 3.13 hypothesis pybigwig pytest pytest-qt
on_screen build/python-3.13/bin/pytest -m pybigtools $(grep -rl --include="*.py" mark.pybigtools tests)
on_screen pytest --numprocesses=logical --dist=worksteal --durations=5 "$@"
