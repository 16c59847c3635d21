#!/bin/sh
# Builds the libFuzzer targets under ASan and UBSan, and runs them one after another.
#
#     run.sh SRCDIR WORKDIR SECONDS [TARGET...]
#
# Run it in a build directory, which holds config.h and embedded.c. A target is the NAME of a
# tests/fuzz/fuzz_NAME.c; the default is all of them. WORKDIR/NAME keeps the corpus, the log, and
# any input that failed, which WORKDIR/NAME/fuzzer runs again if given its path.
set -eu

if [ $# -lt 3 ]; then
    echo "usage: $0 SRCDIR WORKDIR SECONDS [TARGET...]" >&2
    exit 2
fi
top=$(cd "$1" && pwd)
work=$2
seconds=$3
shift 3
fuzz=$top/tests/fuzz
clang=${CLANG:-clang}

if [ $# -eq 0 ]; then
    for file in "$fuzz"/fuzz_*.c; do
        set -- "$@" "$(basename "$file" .c)"
    done
fi

compile() {
    "$clang" -std=c11 -O1 -g -ffp-contract=off -fsanitize=address,undefined \
        -fno-sanitize-recover=all -include config.h -I. -I"$top/src" -I"$top/tests" "$@"
}

# An object is kept while it is newer than its source and every header that the source includes.
# shellcheck disable=SC2016 # the inner shell expands them
is_fresh() {
    [ -f "$1" ] && [ -f "$1.d" ] &&
        newer=$(sed 's/^[^ ]*://; s/\\$//' "$1.d" |
            xargs sh -c 'find "$@" -newer "$0"' "$1" 2>/dev/null) && [ -z "$newer" ]
}

mkdir -p "$work/objects"
: >"$work/objects.list"
{ find "$top/src" -name '*.c' ! -name main.c && echo embedded.c; } | while read -r source; do
    object=$work/objects/$(echo "${source#"$top"/}" | tr / _).o
    is_fresh "$object" || compile -fsanitize=fuzzer-no-link -MMD -MF "$object.d" \
        -c "$source" -o "$object"
    echo "\"$object\"" >>"$work/objects.list"
done

status=0
for target; do
    name=${target#fuzz_}
    folder=$work/$name
    mkdir -p "$folder/corpus"
    compile -fsanitize=fuzzer "$fuzz/fuzz_$name.c" "@$work/objects.list" -o "$folder/fuzzer" \
        -lreadline -lgsl -lgslcblas -lcsv -ljansson -lz -lm -pthread
    echo "fuzzing $name for $seconds seconds"
    if "$folder/fuzzer" -max_total_time="$seconds" -max_len=1024 -timeout=20 \
        -dict="$fuzz/words.dict" -artifact_prefix="$folder/" \
        "$folder/corpus" "$fuzz/seeds/$name" >"$folder/log" 2>&1; then
        tail -n 1 "$folder/log"
    else
        grep -v '^#[0-9]' "$folder/log" | tail -n 80
        status=1
    fi
done
exit $status
