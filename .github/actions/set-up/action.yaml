name: Set up
description: Installs what the Makefile's targets need.
inputs:
  free-disk:
    description: Whether to make room for the engines' images, which each of three workers pulls.
    default: "false"
runs:
  using: composite
  steps:
    - if: inputs.free-disk == 'true'
      shell: bash
      run: |
        sudo rm -rf /usr/local/lib/android /usr/share/dotnet /usr/local/.ghcup /opt/hostedtoolcache/CodeQL
        docker image prune --all --force
    - uses: actions/setup-go@v5
      with:
        go-version: "1.26"
        cache-dependency-path: "**/go.sum"
    # hack/tools installs prebuilt programs with it.
    - uses: mamba-org/setup-micromamba@v2
      with:
        init-shell: none
