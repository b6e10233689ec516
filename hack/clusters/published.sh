# shellcheck shell=bash
# The source for hack/cluster that uses this machine's Docker, kind's node image and the vendors' images.

CERT_MANAGER_RELEASE=https://github.com/cert-manager/cert-manager/releases/download/v1.21.3/cert-manager.yaml

source_prepare() {
  docker_answers || die "published images need a running Docker daemon; install and start Docker"
  "$HACK/tools" kind >/dev/null
  # The cluster's network namespace may lack this machine's resolver.
  [[ -s $STATE/cert-manager.yaml ]] || curl -fsSL --output "$STATE/cert-manager.yaml" "$CERT_MANAGER_RELEASE"
}

# shellcheck disable=SC2034 # kind.sh reads it
source_start() {
  NODE_IMAGE=$PUBLISHED_NODE_IMAGE
  # kind makes one network for all its clusters, and never removes it.
  docker network inspect kind &>/dev/null || touch "$STATE/made-network"
}

source_use() { :; }

source_kind_config() { :; }

source_connect() { :; } # kind's own network plugin does that

source_network_of() { echo "/proc/$(docker inspect --format '{{.State.Pid}}' "$1")/ns/net"; }

source_install() {
  local deployment role=node-role.kubernetes.io/control-plane
  kube apply --server-side --filename "$STATE/cert-manager.yaml" >/dev/null
  for deployment in cert-manager/cert-manager{,-cainjector,-webhook} kube-system/coredns; do
    kube patch deployment --namespace "${deployment%/*}" "${deployment#*/}" \
      --patch "spec: {template: {spec: {nodeSelector: {$role: ''}, tolerations: [{key: $role, effect: NoSchedule}]}}}" >/dev/null
  done
}

source_stop() {
  docker_answers || die "start Docker, so that the kind cluster can be deleted; if it is gone, remove $STATE"
  run_kind delete cluster
  if [[ -e $STATE/made-network && -z $(docker ps --all --quiet --filter network=kind) ]]; then
    docker network rm --force kind >/dev/null
  fi
  # The volumes' mounts have propagated to this machine, and outlive the nodes. They belong to root.
  if docker image inspect "$PUBLISHED_NODE_IMAGE" &>/dev/null; then
    # shellcheck disable=SC2016 # the container's shell expands it
    docker run --rm --privileged --volume "$VOLUMES:/volumes:rshared" --entrypoint bash "$PUBLISHED_NODE_IMAGE" \
      -c 'shopt -s nullglob; for volume in /volumes/*; do umount --lazy "$volume"; rm -rf "$volume"; done'
  fi
}
