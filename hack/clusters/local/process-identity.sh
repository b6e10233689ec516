# shellcheck shell=bash

# process_identity PID prints the ID, start time and boot of a live process: together
# they tell it from every other process that has had the ID.
process_identity() {
  local stat fields
  read -r stat 2>/dev/null <"/proc/$1/stat" || return
  read -ra fields <<<"${stat##*) }"
  [[ ${fields[0]} != Z ]] && echo "$1 ${fields[19]} $(</proc/sys/kernel/random/boot_id)"
}

# recorded_pid FILE prints the ID of the process whose identity the file holds, if that very process still runs.
recorded_pid() {
  local recorded
  [[ -s $1 ]] || return
  recorded=$(<"$1")
  [[ $(process_identity "${recorded%% *}") == "$recorded" ]] && echo "${recorded%% *}"
}
