name: Tests

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

concurrency:
  group: tests-${{ github.event.pull_request.number || github.sha }}
  cancel-in-progress: true

jobs:
  plan:
    runs-on: ubuntu-24.04
    outputs:
      environments: ${{ steps.plan.outputs.environments }}
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: pip install ./core ./gate tox
      - id: plan
        name: Choose the affected environments, or all of them on main
        env:
          BASE: ${{ github.event.pull_request.base.sha }}
        shell: bash
        run: |
          if [ -n "$BASE" ]; then
            list=$(ascops affected --base "$BASE" --head HEAD --json)
          else
            list=$(tox list -d --no-desc | jq --raw-input . | jq --slurp --compact-output .)
          fi
          echo "environments=$list" >> "$GITHUB_OUTPUT"

  tox:
    needs: plan
    if: needs.plan.outputs.environments != '[]'
    strategy:
      fail-fast: false
      matrix:
        environment: ${{ fromJSON(needs.plan.outputs.environments) }}
        runner: [ubuntu-24.04, ubuntu-24.04-arm]  # Every kernel test runs on NEON too.
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    env:
      NAME: ${{ matrix.environment }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: pip install tox
      - run: tox -e "$NAME"
      - name: Measure a module's line coverage
        if: hashFiles(format('{0}/pyproject.toml', env.NAME), format('ops/{0}/pyproject.toml', env.NAME)) != ''
        run: tox -e coverage -- "$NAME"
      - uses: actions/upload-artifact@v5
        with:
          name: coverage-${{ matrix.environment }}-${{ runner.arch }}
          path: build/coverage/*/*.lcov
          if-no-files-found: ignore

  sanitize:
    needs: plan
    # Every change to a package's code needs `api`.
    if: contains(fromJSON(needs.plan.outputs.environments), 'api')
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: pip install tox
      - run: tox -e sanitize,sanitize-checker

  # The one check to require, since the matrix differs from change to change.
  tests-passed:
    needs: [plan, tox, sanitize]
    if: always()
    runs-on: ubuntu-24.04
    steps:
      - if: contains(needs.*.result, 'failure') || contains(needs.*.result, 'cancelled')
        run: exit 1
