#!/bin/sh
# Prints a C file that holds the given files, for files.h.
# usage: embed.sh FOLDER NAME...
set -eu
cd "$1"
shift

echo '#include "web/files.h"'
number=0
for name; do
    number=$((number + 1))
    echo "static const unsigned char file_${number}[] = {"
    od -An -v -tu1 "$name" | sed 's/[0-9][0-9]*/&,/g'
    echo '};'
done
echo 'const struct mm_web_file mm_web_files[] = {'
number=0
for name; do
    number=$((number + 1))
    echo "    {\"$name\", file_$number, sizeof file_$number},"
done
echo '    {0},'
echo '};'
