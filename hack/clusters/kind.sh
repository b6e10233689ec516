# shellcheck shell=bash
# The kind cluster, whichever source its images have.

KIND_CLUSTER=shardwarden
CONTROL_PLANE=$KIND_CLUSTER-control-plane
# shellcheck disable=SC2034 # used by the scripts beside this one
PUBLISHED_NODE_IMAGE=kindest/node:v$KUBERNETES_VERSION
# Every node sees the volumes that the driver mounts here. Elsewhere than on Linux, it is in Docker's virtual machine.
VOLUMES=$STATE/volumes
[[ $(uname -s) == Linux ]] || VOLUMES=/run/shardwarden-volumes

run_kind() {
  local bin
  bin=$("$HACK/tools" kind)
  KIND_EXPERIMENTAL_PROVIDER=docker "$bin/kind" "$@" --name "$KIND_CLUSTER"
}

# nodes [FILTER...] lists the running nodes, or with --all every one.
nodes() { docker ps --filter "label=io.x-k8s.kind.cluster=$KIND_CLUSTER" --format '{{.Names}}' "$@"; }

node_runs() { [[ $(docker inspect --format '{{.State.Running}}' "$1" 2>/dev/null) == true ]]; }

# kind_config ZONE... has a worker for each zone. Without any, the control plane runs the pods.
kind_config() {
  local zone volumes="{hostPath: '$VOLUMES', containerPath: /var/lib/volume-driver, propagation: Bidirectional}"
  cat <<YAML
apiVersion: kind.x-k8s.io/v1alpha4
kind: Cluster
nodes:
  - role: control-plane
    extraMounts:
      - {hostPath: audit-policy.yaml, containerPath: /etc/kubernetes/audit/policy.yaml, readOnly: true}
      - {hostPath: log, containerPath: /var/log/audit}
      - $volumes
    kubeadmConfigPatches:
      - |
        kind: ClusterConfiguration
        etcd: {local: {dataDir: /tmp/etcd}} # in memory, so that a busy disk cannot stall the API server
        apiServer:
          extraArgs:
            audit-policy-file: /etc/kubernetes/audit/policy.yaml
            audit-log-path: /var/log/audit/audit.log
            enable-admission-plugins: NodeRestriction,OwnerReferencesPermissionEnforcement
          extraVolumes:
            - {name: audit-policy, hostPath: /etc/kubernetes/audit, mountPath: /etc/kubernetes/audit, readOnly: true}
            - {name: audit-log, hostPath: /var/log/audit, mountPath: /var/log/audit}
        controllerManager:
          extraArgs: {kube-api-qps: "200", kube-api-burst: "400"}
YAML
  (($#)) || echo "    labels: {topology.kubernetes.io/zone: a}"
  for zone; do echo "  - {role: worker, labels: {topology.kubernetes.io/zone: $zone}, extraMounts: [$volumes]}"; done
  source_kind_config
}

create_kind_cluster() { # create_kind_cluster ZONE...
  cp "$HACK/clusters/audit-policy.yaml" "$STATE"
  touch "$SHARDWARDEN_AUDIT_LOG" # the API server would create it for root alone
  mkdir -p "$STATE/volumes"
  kind_config "$@" >"$STATE/kind.yaml"
  # The configuration's paths are relative to the state directory.
  (cd "$STATE" && run_kind create cluster --config kind.yaml --image "$NODE_IMAGE" --retain)
  if can_enter_nodes; then
    kubectl config set-cluster "kind-$KIND_CLUSTER" --server https://127.0.0.1:6443 >/dev/null
    touch "$STATE/entered"
  fi
  source_connect
  kube delete storageclass standard >/dev/null # kind's own can neither fill up nor grow
}

# Only a process in a node's network namespace reaches pods and Services without routes on this machine.
# That takes a Docker engine on this very machine, and a sudo that will not ask for a password later.
can_enter_nodes() {
  [[ $(uname -s) == Linux && $(docker info --format '{{.Name}}') == "$(uname -n)" ]] &&
    { ((EUID == 0)) || sudo --non-interactive --reset-timestamp true 2>/dev/null; }
}

# exec_in_cluster COMMAND... replaces this shell with a command that reaches the API server.
exec_in_cluster() {
  local network
  [[ -e $STATE/entered ]] || exec "$@"
  network=$(source_network_of "$CONTROL_PLANE")
  if ((EUID == 0)); then exec nsenter "--net=$network" -- "$@"; fi
  exec sudo --preserve-env nsenter "--net=$network" -- \
    setpriv --reuid "$EUID" --regid "$(id -g)" --init-groups env "PATH=$PATH" "HOME=$HOME" "$@"
}
