#!/bin/sh
# Builds the libFuzzer targets under ASan and UBSan, and runs them one after another.
#
#     run.sh SRCDIR WORKDIR SECONDS SEED [TARGET...]
#
# Run it in a build directory, which holds config.h and embedded.c. A target is the NAME of a
# tests/fuzz/fuzz_NAME.c; the default is all of them. WORKDIR/NAME keeps the corpus, the log, and
# any input that failed, which WORKDIR/NAME/fuzzer runs again if given its path.
# A SEED of 0 is a new one each time.
set -eu

if [ $# -lt 4 ]; then
    echo "usage: $0 SRCDIR WORKDIR SECONDS SEED [TARGET...]" >&2
    exit 2
fi
top=$(cd "$1" && pwd)
work=$2
seconds=$3
seed=$4
shift 4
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

object_of() {
    echo "$work/objects/$(echo "${1#"$top"/}" | tr / _).o"
}

# Compiles every n-th source from the k-th on, where n is the number of cores: K.
compile_share() {
    awk -v n="$cores" -v k="$1" 'NR % n == k % n' "$work/sources.list" | while read -r source; do
        object=$(object_of "$source")
        is_fresh "$object" || compile -fsanitize=fuzzer-no-link -MMD -MF "$object.d" \
            -c "$source" -o "$object"
    done
}

# All targets link the same objects.
mkdir -p "$work/objects"
{ find "$top/src" -name '*.c' ! -name main.c && echo embedded.c; } | sort >"$work/sources.list"
while read -r source; do
    echo "\"$(object_of "$source")\""
done <"$work/sources.list" >"$work/objects.list"
cores=$(getconf _NPROCESSORS_ONLN)
compilers=
for share in $(seq "$cores"); do
    compile_share "$share" &
    compilers="$compilers $!"
done
status=0
for compiler in $compilers; do
    wait "$compiler" || status=1
done
[ $status = 0 ] || exit 1

for target; do
    name=${target#fuzz_}
    folder=$work/$name
    mkdir -p "$folder/corpus"
    compile -fsanitize=fuzzer "$fuzz/fuzz_$name.c" "@$work/objects.list" -o "$folder/fuzzer" \
        -lreadline -lgsl -lgslcblas -lcsv -ljson-c -lpcre2-8 -lutf8proc -llua5.4 -lz -lm -pthread
    echo "fuzzing $name for $seconds seconds"
    if "$folder/fuzzer" -max_total_time="$seconds" -seed="$seed" -max_len=1024 -timeout=20 \
        -dict="$fuzz/words.dict" -artifact_prefix="$folder/" \
        "$folder/corpus" "$fuzz/seeds/$name" >"$folder/log" 2>&1; then
        tail -n 1 "$folder/log"
    else
        grep -v '^#[0-9]' "$folder/log" | tail -n 80
        status=1
    fi
done
exit $status
