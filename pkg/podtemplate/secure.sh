# shellcheck shell=bash disable=SC2154 # prepare.sh sources this, and sets the variables
# Points the engine at its users: links to files that change while it runs, or the seeds of its security index.

if [[ ! -d $home/$security_module && ! -d $root/home/$security_module ]]; then
  echo "the image has no $security_module; use an image that has it, or set spec.security.enabled to false" >&2
  exit 1
fi

if [[ -f $revision/links ]]; then
  while read -r name; do ln -sfn "shardwarden/$name" "$config/$name"; done <"$revision/links"
fi

seeds=$config/${security_module##*/}
for file in "$revision"/seed.* "$revision"/fallback.*; do
  name=${file##*/}
  if [[ -f $file && ($name == seed.* || ! -f $seeds/${name#*.}) ]]; then
    # OpenSearch 1.x keeps its stock roles inside the plugin.
    for stock in {"$home","$root/home"}/"$security_module/securityconfig/${name#*.}"; do
      if [[ $name == fallback.* && -f $stock ]]; then file=$stock; fi
    done
    mkdir -p "$seeds"
    cp -Lf "$file" "$seeds/${name#*.}"
  fi
done
if [[ -f $root/security/internal_users.yml ]]; then cp -Lf "$root/security/internal_users.yml" "$seeds"; fi

for file in "$revision"/file.*; do
  if [[ -f $file ]]; then cp -Lf "$file" "$config/${file##*/file.}"; fi
done
