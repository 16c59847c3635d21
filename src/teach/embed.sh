#!/bin/sh
# Prints the C file that defines embedded_files; see embedded.h.
# Usage: embed.sh DIRECTORY PATH...    with each PATH relative to DIRECTORY
set -eu

directory=$1
shift

echo '/* Written by embed.sh. */'
echo '#include "teach/embedded.h"'
echo
echo '#include <stddef.h>'

# Bytes rather than a string: C11 promises only 4095 characters in a literal.
index=0
for path do
    bytes=$(od -An -v -tu1 "$directory/$path")
    printf '\nstatic const unsigned char file_%d[] = {\n' "$index"
    printf '%s\n' "$bytes" | sed 's/[0-9][0-9]*/&,/g'
    echo '    0};'
    index=$((index + 1))
done

printf '\nconst struct embedded_file embedded_files[] = {\n'
index=0
for path do
    printf '    {"%s", (const char *)file_%d},\n' "$path" "$index"
    index=$((index + 1))
done
echo '    {NULL, NULL},'
echo '};'
