# shellcheck shell=bash
# The source for hack/cluster that needs neither Docker nor a registry. It starts a Docker engine of its own
# (local/docker-engine.sh), builds the node image (local/node) and all other images, and serves those to the nodes.

# shellcheck source=hack/clusters/local/process-identity.sh
source "$HACK/clusters/local/process-identity.sh"

LOCAL_IMAGES=(kubernetes busybox opensearch-{2.19.1,3.4.0,3.5.0} elasticsearch-8.19.4)
LOCAL_LONG_IMAGES=(opensearch-1.3.14 elasticsearch-{6.2.4,6.8.23,7.17.28,9.1.4} full-elasticsearch-6.8.23 exporter)
# local/node/containerd.toml names the gateway, which is where the images are served.
NODE_SUBNET=172.18.0.0/16

engine_pid() { recorded_pid "$STATE/engine.identity"; }

engine_stopped() { ! engine_pid; }

source_prepare() {
  local lacking=() program artifact directory archive
  [[ -d /sys/fs/cgroup/memory ]] || lacking+=("Linux with cgroup v1")
  [[ $EUID == 0 ]] || lacking+=("root")
  for program in apt-get curl gcc micromamba mvn nsenter perl unzip; do have "$program" || lacking+=("$program"); done
  if ((${#lacking[@]})); then
    die "no cluster can start. Start Docker where a registry answers, or give local images what they lack:$(
      printf '\n  - %s' "${lacking[@]}"
    )"
  fi
  for artifact in node cert-manager; do "$HACK/artifact" "$artifact" >/dev/null; done
  "$HACK/tools" kind >/dev/null
  mkdir -p "$STATE/images"
  for artifact in "${LOCAL_IMAGES[@]}" ${1:+"${LOCAL_LONG_IMAGES[@]}"}; do
    directory=$("$HACK/artifact" "$artifact")
    for archive in "$directory"/*.tar; do ln -sf "$archive" "$STATE/images/$artifact-${archive##*/}"; done
  done
}

source_use() {
  export DOCKER_HOST=unix://$STATE/docker.sock DOCKER_CONFIG=$STATE/docker-config PATH=$STATE/bin:$PATH
  unset DOCKER_CONTEXT
}

source_start() {
  local debian builder node
  debian=$("$HACK/tools" debian)
  builder=$("$HACK/artifact" image-builder)
  node=$("$HACK/artifact" node)
  # The engine runs from copies, so the checkout may move or vanish.
  cp "$HACK"/clusters/local/{docker-engine.sh,process-identity.sh,runc,node/private-settings} "$STATE"
  mkdir "$STATE/bin"
  cp "$debian/docker" "$builder/image-builder" "$STATE/bin"
  source_use
  env -i -C "$STATE" PATH=/usr/sbin:/usr/bin:/sbin:/bin \
    setsid --fork bash docker-engine.sh "${debian%/bin}/root" </dev/null &>"$STATE/log/docker.log" 9>&-
  await "the Docker engine" test -S "$STATE/docker.sock" -o -e "$STATE/engine-ended"
  [[ ! -e $STATE/engine-ended ]] || die "the Docker engine did not start: $(tail "$STATE/log/docker.log")"
  await "the Docker engine" docker info
  docker network create --subnet "$NODE_SUBNET" kind >/dev/null
  NODE_IMAGE=shardwarden.test/node:v$KUBERNETES_VERSION
  docker import --change 'ENTRYPOINT ["/usr/local/bin/entrypoint"]' "$node/root.tar" "$NODE_IMAGE" >/dev/null
}

source_kind_config() { cat "$HACK/clusters/local/kind.yaml"; }

# The engine has a PID namespace of its own, so its IDs mean something only in its /proc.
source_network_of() { echo "/proc/$(engine_pid)/root/proc/$(docker inspect --format '{{.State.Pid}}' "$1")/ns/net"; }

source_connect() {
  local node subnet routes=''
  for node in $(nodes); do
    await "the pod subnet of $node" kube wait "node/$node" --for=jsonpath='{.spec.podCIDR}' --timeout=5s
    subnet=$(kube get "node/$node" --output jsonpath='{.spec.podCIDR}')
    routes+="$node $subnet $(docker inspect --format '{{.NetworkSettings.Networks.kind.IPAddress}}' "$node")"$'\n'
  done
  for node in $(nodes); do printf %s "$routes" | docker exec --interactive "$node" connect-pods; done
}

source_install() {
  kube apply --server-side --force-conflicts --filename "$HACK/clusters/local/coredns.yaml" >/dev/null
  install_addon cert-manager
}

remove_cgroup() { [[ ! -d $1 ]] || find "$1" -depth -type d -delete; }

source_stop() {
  local pid cgroup
  if pid=$(engine_pid); then
    kill -KILL "$pid" # first in its PID namespace, so the kernel ends all the others
    await "the Docker engine to stop" engine_stopped
  fi
  [[ -e $STATE/cgroups ]] || return 0
  while read -r cgroup; do await "$cgroup to empty" remove_cgroup "$cgroup"; done <"$STATE/cgroups"
}
