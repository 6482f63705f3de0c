name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  lowest-versions:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.14"
      - uses: mamba-org/setup-micromamba@v3
      - run: bash .ci/run lowest

  test:
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.14"

      - if: runner.os == 'Linux'
        uses: mamba-org/setup-micromamba@v3
      - if: runner.os == 'Linux'
        run: bash .ci/run

      - if: runner.os != 'Linux'
        id: tools
        uses: mamba-org/setup-micromamba@v3
        with:
          environment-name: tools
          create-args: pmd=7.19.0
          init-shell: none
      - if: runner.os == 'macOS'
        run: brew install libomp # for XGBoost and LightGBM
      - if: runner.os != 'Linux'
        run: |
          python -m pip install --quiet --editable ".[test]"
          echo "$ANDROID_HOME/platform-tools" >>"$GITHUB_PATH"
      - if: runner.os != 'Linux'
        run: python -m pytest -n auto
        env:
          CRASHGUARD_PMD: ${{ steps.tools.outputs.environment-path }}/bin/${{ runner.os == 'Windows' && 'pmd.cmd' || 'pmd' }}
          PYTHONUTF8: "1" # for the tests' own reading of reports; the installed hook ignores it
