# shellcheck shell=bash
# The provider for hack/cluster that needs neither Docker nor an image registry.
# The node itself is sandbox-node.sh.

# shellcheck source=hack/clusters/process-identity.sh
source "$HACK/clusters/process-identity.sh"

SANDBOX_IMAGES=(busybox opensearch-{2.19.1,3.4.0,3.5.0} elasticsearch-{8.19.4,9.1.4})
SANDBOX_LONG_IMAGES=(elasticsearch-{6.8.23,7.17.28})
# PROGRAM:PACKAGE, by Debian's names
SANDBOX_PACKAGES=(busybox:busybox-static conntrack:conntrack containerd:containerd ctr:containerd curl:curl
  gcc:gcc ip:iproute2 iptables:iptables nsenter:util-linux openssl:openssl sysctl:procps unzip:unzip)
SYSTEM_PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin

node_pid() { recorded_pid "$STATE/node.identity"; }

provider_running() { node_pid >/dev/null; }

node_stopped() { ! provider_running; }

install_system_packages() {
  local entry missing=()
  for entry in "${SANDBOX_PACKAGES[@]}"; do
    PATH=$SYSTEM_PATH have "${entry%:*}" || missing+=("${entry#*:}")
  done
  [[ -e /usr/include/stdio.h ]] || missing+=(libc6-dev)
  have mvn || missing+=(maven)
  ((${#missing[@]})) || return 0
  have apt-get || die "the sandbox needs these packages, by Debian's names: ${missing[*]}"
  say "installing ${missing[*]}"
  apt-get update -qq >&2
  DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends "${missing[@]}" >/dev/null
}

provider_prepare() {
  local lacking=() artifact
  [[ -d /sys/fs/cgroup/memory ]] || lacking+=("Linux with cgroup v1")
  [[ $EUID == 0 ]] || lacking+=("root")
  have micromamba || lacking+=("micromamba (https://mamba.readthedocs.io)")
  if ((${#lacking[@]})); then
    die "no cluster can start. Install and start Docker to use kind, or give the sandbox what it lacks:$(printf '\n  - %s' "${lacking[@]}")"
  fi
  install_system_packages
  for artifact in "${SANDBOX_IMAGES[@]}" cert-manager; do "$HACK/artifact" "$artifact" >/dev/null; done
}

provider_start() {
  local node_tools
  use_kubectl
  node_tools=$("$HACK/tools" node)
  # The node runs from copies, so the checkout may move or vanish.
  cp "$HACK"/clusters/{sandbox-node.sh,process-identity.sh,audit-policy.yaml} "$STATE"
  env -i -C "$STATE" PATH="$CONTROL_PLANE:$node_tools:$SYSTEM_PATH" CNI_PLUGINS="${node_tools%/bin}/lib/cni" \
    setsid --fork bash sandbox-node.sh </dev/null &>"$STATE/log/node.log" 9>&-
  await "the node's namespaces" test -e "$STATE/started" -o -e "$STATE/failed"
  [[ ! -e $STATE/failed ]] || die "the sandbox did not start; install Docker to use kind, or fix this: $(<"$STATE/log/node.log")"
}

load_images() {
  local image directory
  for image; do
    directory=$("$HACK/artifact" "$image")
    load_artifact "$directory"
  done
}

provider_install() {
  await "containerd" node_ctr version
  load_images "${SANDBOX_IMAGES[@]}"
  install_addon cert-manager
}

provider_install_long() { load_images "${SANDBOX_LONG_IMAGES[@]}"; }

node_ctr() { nsenter --target "$(node_pid)" --mount ctr --namespace k8s.io "$@"; }

provider_load() { node_ctr images import - <"$1" >/dev/null; }

provider_exec() { exec nsenter --target "$(node_pid)" --net -- "$@"; }

provider_iptables() { (PATH=$SYSTEM_PATH provider_exec iptables "$@"); }

# node_shell COMMAND runs where the IDs that the node recorded are valid.
node_shell() { nsenter --target "$(node_pid)" --pid --mount --wd bash -c "source ./process-identity.sh && $1"; }

# Elsewhere the other two end when they lose their leases. Here they hold none, and a controller manager
# that lived on would judge by its old cache and mark every pod unready.
provider_restart_api() {
  local daemon pid
  for daemon in kube-apiserver kube-controller-manager kube-scheduler; do
    pid=$(node_shell "recorded_pid $daemon.identity") ||
      die "the node has no record of a running $daemon; start afresh with: hack/cluster down && hack/cluster up"
    echo "$1" >"$STATE/$daemon.pause"
    node_shell "kill -KILL $pid"
  done
  sleep "$1"
}

remove_cgroup() { [[ ! -d $1 ]] || find "$1" -depth -type d -delete; }

provider_stop() {
  local pid cgroup
  if pid=$(node_pid); then
    kill -KILL "$pid" # first in its PID namespace, so the kernel ends all the others
    await "the node to stop" node_stopped
  fi
  [[ -e $STATE/cgroups ]] || return 0
  while read -r cgroup; do await "$cgroup to empty" remove_cgroup "$cgroup"; done <"$STATE/cgroups"
}
