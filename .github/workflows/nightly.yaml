name: Nightly

on:
  schedule: [{cron: "17 2 * * *"}]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  # Each part has a cluster of its own, so that its images fit the runner's disk.
  long:
    name: long scenarios, ${{ matrix.part }}
    runs-on: ubuntu-24.04
    timeout-minutes: 270 # beyond the limit of the tests, which then say where they hang
    strategy:
      fail-fast: false
      matrix:
        include:
          - {part: Elasticsearch, run: Elasticsearch}
          - {part: A to E, run: "^Test[A-E]", skip: "^Test.*Elasticsearch"}
          - {part: F to R, run: "^Test[F-R]", skip: "^Test.*Elasticsearch"}
          - {part: S to Z, run: "^Test[S-Z]", skip: "^Test.*Elasticsearch"}
    env:
      SHARDWARDEN_IMAGES: published
      RUN: ${{ matrix.run }}
      SKIP: ${{ matrix.skip }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
          fetch-depth: 0 # the baseline release is built from history
      - uses: ./.github/actions/set-up
        with:
          free-disk: "true"
      - run: make e2e LONG=1
      - name: Show the cluster's pods and events
        if: failure()
        run: hack/cluster run kubectl get pods,events --all-namespaces --output wide

  oldest-kubernetes:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
          fetch-depth: 0
      - uses: ./.github/actions/set-up
      - run: make test LONG=1
