name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    name: Lint, types, tests, scores and counts
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
          cache: pip
          cache-dependency-path: ci/constraints.txt
      - uses: actions/cache@v4
        with:
          path: ${{ runner.temp }}/data
          key: data-${{ hashFiles('solvers_pkg/data/sources.csv', 'tests/vi/*.py') }}
          restore-keys: data-
      - run: make test
        env:
          # The reference values need the small named sets.
          VIGW_DATA: ${{ runner.temp }}/data
          VIGW_FETCH: "1"

  regress:
    name: Time against the base commit
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
          cache: pip
          cache-dependency-path: ci/constraints.txt
      - run: make regress BASE="$BASE"
        env:
          BASE: ${{ github.event.pull_request.base.sha }}
