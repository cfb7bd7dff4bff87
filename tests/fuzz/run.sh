#!/bin/sh
# run.sh FUZZER FOLDER FLAG...: runs each target in turn with libFuzzer's FLAGs.
# FOLDER/TARGET keeps its corpus, its log and any input that failed.
set -eu
fuzzer=$1 folder=$2
shift 2
targets=${FUZZ_TARGETS:-$(FUZZ_TARGET='' "$fuzzer")}
status=0
for target in $targets; do
    own=$folder/$target
    rm -rf "$own/seeds"
    mkdir -p "$own/seeds" "$own/corpus"
    if FUZZ_TARGET=$target FUZZ_SEEDS=$own "$fuzzer" -dict="$own/words" -artifact_prefix="$own/" \
        -max_len=4096 -timeout=60 -reload=0 "$@" "$own/corpus" "$own/seeds" >"$own/log" 2>&1; then
        echo "fuzz $target: $(grep DONE "$own/log" | tr -s '\t' ' ')"
    else
        grep -v '^#[0-9]*	' "$own/log" | tail -n 60
        echo "fuzz $target: FAILED; repeat it with FUZZ_TARGET=$target $fuzzer FILE"
        status=1
    fi
done
exit $status
