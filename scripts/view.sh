#!/usr/bin/env bash
# Opens the viewer on the simulated sample, installing what it needs first.
DEBIAN_PACKAGES=()
PIP_ARGUMENTS=()
source "$(dirname "$0")/setup.sh"
exec napari-hic --sample
