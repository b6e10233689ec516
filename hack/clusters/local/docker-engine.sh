#!/usr/bin/env bash
# Runs a Docker engine from the Debian tree in $1, in the cluster's state directory. It has its own network, mount, PID,
# host-name and cgroup namespaces, with no route out.
set -euo pipefail
# shellcheck source=hack/clusters/local/process-identity.sh
source ./process-identity.sh

# The engine's cgroups lie below the caller's, so the caller's limits still hold.
enter_cgroups() {
  local memberships name controller path directory file
  memberships=$(</proc/self/cgroup)
  name=shardwarden-$(cksum <<<"$PWD" | cut -d' ' -f1)
  while IFS=: read -r _ controller path; do
    directory=/sys/fs/cgroup/${controller#name=}
    [[ -n $controller && -d $directory ]] || continue
    directory=$directory${path%/}/$name
    echo "$directory" >>cgroups
    mkdir -p "$directory"
    if [[ $controller == cpuset ]]; then
      for file in cpuset.cpus cpuset.mems; do cat "$directory/../$file" >"$directory/$file"; done
    fi
    echo $$ >"$directory/cgroup.procs"
  done <<<"$memberships"
}

# Runs while /proc is still the machine's, which shows the ID that the machine knows us by.
record_identity() {
  local pid
  read -r pid _ </proc/self/stat
  process_identity "$pid" >engine.identity
}

# The engine writes to fixed paths. It gets a root of its own, so that none of that reaches the machine's directories.
make_root() {
  mkdir root root-changes root-work
  mount -t overlay -o "lowerdir=$1,upperdir=root-changes,workdir=root-work" overlay root
  mkdir -p "root$PWD" root/lib/modules root/machine
  mount --bind . "root$PWD"
  mount --rbind /dev root/dev
  mount -t tmpfs tmpfs root/run
  install runc private-settings root/usr/local/bin
}

mount_kernel_views() {
  local controller options directory
  mount -t proc proc root/proc
  mount -t sysfs -o ro sysfs root/sys
  mount -t tmpfs tmpfs root/sys/fs/cgroup
  while IFS=: read -r _ controller _; do
    [[ -n $controller ]] || continue
    options=$controller directory=root/sys/fs/cgroup/${controller#name=}
    if [[ $controller == name=* ]]; then options=none,$controller; fi
    mkdir "$directory"
    mount -t cgroup -o "$options" cgroup "$directory"
  done </proc/self/cgroup
  chroot root /usr/local/bin/private-settings
}

run_docker() {
  local state=$PWD
  cd root
  pivot_root . machine
  umount --lazy /machine
  mount --make-rshared /
  ip link set lo up
  # As the first process it would have to reap the others' children.
  PATH=/usr/local/bin:$PATH exec tini -- dockerd --host "unix://$state/docker.sock" --data-root "$state/docker" --group 0 \
    --oom-score-adjust 0 --default-ulimit "nofile=$(ulimit -Hn)" --dns 127.0.0.1
}

if [[ $$ != 1 ]]; then
  trap 'touch engine-ended' EXIT
  enter_cgroups
  unshare --net --mount --uts --ipc --cgroup --pid --fork bash "$0" "$@"
  exit
fi

record_identity
mount -t proc proc /proc
make_root "$1"
mount_kernel_views
# It reads the cache, so it keeps the machine's root.
unshare --mount bin/image-builder serve :5000 images &>log/registry.log &
# Until it has its own mount namespace, pivot_root would change its root too.
while [[ /proc/$!/ns/mnt -ef /proc/$$/ns/mnt ]]; do sleep 0.05; done
run_docker
