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
  make:
    name: make ${{ matrix.target }}
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        target: [lint, check-compat, test, test-race, check-dist, e2e]
    env:
      SHARDWARDEN_IMAGES: published
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
          fetch-depth: 0 # the baseline release is built from history
      - uses: ./.github/actions/set-up
        with:
          free-disk: ${{ matrix.target == 'e2e' }}
      - run: make ${{ matrix.target }}
      - name: Show the cluster's pods and events
        if: failure() && matrix.target == 'e2e'
        run: hack/cluster run kubectl get pods,events --all-namespaces --output wide
