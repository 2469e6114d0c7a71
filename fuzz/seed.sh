#!/usr/bin/env bash
# Writes the fuzzer's first inputs: each task's own files, its gold as a run in several packagings, and runs in other forms.
set -euo pipefail
cd "$(dirname "$0")"
mkdir -p corpus/readers

# seed TASK ROLE FILE_NAME [TIMES], with the file on standard input
seed() { { echo "$*" && cat; } >"corpus/readers/$1-$2-$3${4-}"; }

for settings in tasks/*/task.toml ../gold/demo/*/task.toml; do
  folder=$(dirname "$settings") task=$(basename "$folder")
  sed -En 's/^(gold|entities|texts|documents|codes) *= "(.*)"/\1 \2/p' "$settings" | while read -r role name; do
    seed "$task" "$role" "$name" <"$folder/$name"
    if [ "$role" = gold ]; then
      seed "$task" run "$name" <"$folder/$name"
      { sed '$s/^/«/' "$folder/$name" && printf '»'; } | seed "$task" run "$name" 1000
      gzip <"$folder/$name" | seed "$task" run "$name.gz"
      tar -C "$folder" -c "$name" | seed "$task" parts run.tar
      python3 -m zipfile --create corpus/run.zip "$folder/$name" && seed "$task" run run.zip <corpus/run.zip
      iconv -f UTF-8 -t UTF-16 "$folder/$name" | seed "$task" run "wide-$name"
    fi
  done
done
for run in runs/*/* ../gold/demo/runs/*/*.[12].*; do
  task=$(basename "$(dirname "$run")") name=$(basename "$run")
  if grep -qI « "$run"; then
    seed "$task" run "$name" 3 <"$run"
    seed "$task" run "$name" 20000 <"$run"
  else
    seed "$task" run "$name" <"$run"
  fi
done
seed doclens run run.json <../gold/demo/sample-doclens.json
