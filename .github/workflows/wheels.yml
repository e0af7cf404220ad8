name: Wheels

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  native:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: pip install "cibuildwheel~=4.4"
      - name: Build from the root, where each package's link to sdk/ leads
        run: |
          cibuildwheel --config-file pyproject.toml --output-dir dist core
          export CIBW_CONFIG_SETTINGS=setup-args=-Disas=portable,avx2,avx512,neon
          for package in devkit ops/*/; do
            cibuildwheel --config-file pyproject.toml --output-dir dist "$package"
          done
      - name: Run every operator's example from the wheels
        shell: bash
        run: |
          pip install dist/*.whl
          python -c 'import ascops; print(*(op.name for op in ascops.operators()), sep="\n")' |
            xargs -n 1 ascops run
      - uses: actions/upload-artifact@v5
        with:
          name: wheels-${{ runner.arch }}
          path: dist/

  sources:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: pip install build
      - name: Build the metapackage, the gate and every sdist
        run: |
          python -m build --outdir dist .
          python -m build --outdir dist gate
          for package in core devkit ops/*/; do python -m build --sdist --outdir dist "$package"; done
      - uses: actions/upload-artifact@v5
        with:
          name: metapackage-and-sdists
          path: dist/
