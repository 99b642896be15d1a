# The checks on hosted runners. This file passes actionlint, but it has not been run.
name: Checks

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  checks:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    env:
      # The real maps may not be redistributed, so the tests that read them skip here.
      NAPARI_HIC_WITHOUT_SHARED: "1"
      PYTHONUTF8: "1"
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version-file: .python-version

      - name: Lint, types, the site and all tests
        if: runner.os == 'Linux'
        run: bash scripts/check.sh

      # The window's tests need OpenGL and a large screen, and some of the programs that other tests
      # compare with do not build on Windows. So these two systems try the package as users get it.
      - name: Install the package
        if: runner.os != 'Linux'
        run: python -m pip install ".[all,cluster]" pytest pytest-qt hypothesis
      - name: Run the command, and every example of the manual and the reference
        if: runner.os != 'Linux'
        run: |
          napari-hic tads sample_data/simulated.mcool --output "$RUNNER_TEMP/tads"
          python -m pytest tests/test_docs.py tests/test_reference.py
