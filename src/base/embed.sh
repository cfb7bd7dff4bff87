#!/bin/sh
# Prints a C file that holds the given files, as an array of embedded.h's.
# usage: embed.sh ARRAY FOLDER NAME...
set -eu
array=$1
cd "$2"
shift 2

echo '#include "base/embedded.h"'
number=0
for name; do
    number=$((number + 1))
    echo "static const unsigned char file_${number}[] = {"
    od -An -v -tu1 "$name" | sed 's/[0-9][0-9]*/&,/g'
    echo '};'
done
echo "const struct mm_embedded_file ${array}[] = {"
number=0
for name; do
    number=$((number + 1))
    echo "    {\"$name\", file_$number, sizeof file_$number},"
done
echo '    {0},'
echo '};'
