# shellcheck shell=bash
# What tests do to the running cluster.

need_seconds() { [[ $2 =~ ^[1-9][0-9]{0,2}$ ]] || die "$1 takes a time in seconds, from 1 to 999, not '$2'"; }

need_worker() {
  local workers
  workers=$(nodes --all --filter label=io.x-k8s.kind.role=worker | sort)
  [[ -n $workers ]] || die "this cluster has only its control plane; start one without --one-node"
  grep -qxF -- "$1" <<<"$workers" || die "'$1' is no worker; choose from: ${workers//$'\n'/ }"
}

# stop_host NODE pulls the plug: nothing on the node gets to say goodbye.
stop_host() {
  need_worker "$1"
  if node_runs "$1"; then docker kill "$1" >/dev/null; fi
}

start_host() {
  need_worker "$1"
  docker start "$1" >/dev/null
  source_connect
  # After a short stop the Node is still Ready, so only its kubelet's answer shows that it is back.
  await "the kubelet of $1" kube get --raw "/api/v1/nodes/$1/proxy/healthz"
  await "$1" kube wait "node/$1" --for=condition=Ready --timeout=5s
}

# The kubelet runs the API server while its manifest is there. The node puts that back even if we are interrupted.
restart_api() {
  need_seconds restart-api "$1"
  docker exec --interactive "$CONTROL_PLANE" bash -es "$1" <<'SCRIPT'
mv /etc/kubernetes/manifests/kube-apiserver.yaml /etc/kubernetes/
trap 'mv /etc/kubernetes/kube-apiserver.yaml /etc/kubernetes/manifests/' EXIT
while pid=$(pgrep --exact kube-apiserver); do
  ((SECONDS < 120)) || { echo "the API server did not end" >&2; exit 1; }
  kill -KILL "$pid" || true
  sleep 0.5
done
sleep "$1"
SCRIPT
  await "the API server" kube get --raw /readyz
}

# pod_address [NAMESPACE/]POD needs no namespace for a name that only one pod has.
pod_address() {
  local scope=(--all-namespaces) address
  if [[ $1 == */* ]]; then scope=(--namespace "${1%%/*}"); fi
  address=$(kube get pods "${scope[@]}" --field-selector "metadata.name=${1#*/}" \
    --output 'jsonpath={.items[*].status.podIP}')
  [[ $address =~ ^[0-9.]+$ ]] ||
    die "'$1' must be one running pod, but its addresses are '$address'; write NAMESPACE/POD"
  echo "$address"
}

# reject --insert|--delete PORT ADDRESS... answers with resets, so that open connections end at once too.
reject() {
  local action=$1 port=$2 address side port_side node rules=''
  for address in "${@:3}"; do
    for side in --source --destination; do
      for port_side in --sport --dport; do
        rules+="$action FORWARD $side $address --protocol tcp $port_side $port --jump REJECT --reject-with tcp-reset"$'\n'
      done
    done
  done
  for node in $(nodes); do
    printf '*filter\n%sCOMMIT\n' "$rules" | docker exec --interactive "$node" iptables-restore --wait --noflush
  done
}

cut_port() {
  local seconds=$1 pod
  port=$2 addresses=() # the trap outlives this function
  need_seconds cut "$seconds"
  if [[ ! $port =~ ^[1-9][0-9]{0,4}$ ]] || ((port > 65535)); then die "cut takes a TCP port, not '$port'"; fi
  for pod in "${@:3}"; do addresses+=("$(pod_address "$pod")"); done
  trap 'set +e; reject --delete "$port" "${addresses[@]}"' EXIT
  reject --insert "$port" "${addresses[@]}"
  sleep "$seconds"
}
