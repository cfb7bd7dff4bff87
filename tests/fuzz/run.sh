#!/bin/sh
# run.sh FUZZER FOLDER FLAG...: runs each target with libFuzzer's FLAGs, one to a core.
# FOLDER/TARGET keeps its corpus, its log and any input that failed.
set -eu
fuzzer=$1 folder=$2

if [ -z "${ONE_TARGET-}" ]; then
    targets=${FUZZ_TARGETS:-$(FUZZ_TARGET='' "$fuzzer")}
    # shellcheck disable=SC2086 # one line for each target
    printf '%s\n' $targets | xargs -P "$(nproc)" -I {} env ONE_TARGET={} "$0" "$@"
    exit
fi

shift 2
target=$ONE_TARGET own=$folder/$ONE_TARGET
rm -rf "$own/seeds"
mkdir -p "$own/seeds" "$own/corpus"
if FUZZ_TARGET=$target FUZZ_SEEDS=$own "$fuzzer" -dict="$own/words" -artifact_prefix="$own/" \
    -max_len=4096 -timeout=60 -reload=0 "$@" "$own/corpus" "$own/seeds" >"$own/log" 2>&1; then
    echo "fuzz $target: $(grep DONE "$own/log" | tr -s '\t' ' ')"
else
    # In one piece, so that another target's line cannot fall inside it.
    printf '%s\n%s\n' "$(grep -v '^#[0-9]*	' "$own/log" | tail -n 60)" \
        "fuzz $target: FAILED; repeat it with FUZZ_TARGET=$target $fuzzer FILE"
    exit 1
fi
