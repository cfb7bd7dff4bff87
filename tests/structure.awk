# Reads docs/architecture.md and then C files. Prints each include that goes against the order of
# the document's table of folders, and each type whose name two headers define.
function complain(message) {
    print FILENAME ":" FNR ": " message
    failed = 1
}

NR == FNR {
    if (match($0, /^\| `src\/[a-z]+`/))
        rank[substr($0, 8, RLENGTH - 8)] = FNR
    next
}

FNR == 1 {
    split(FILENAME, path, "/")
    folder = path[2]
    if (!(folder in rank))
        complain("src/" folder " is not in the table of docs/architecture.md")
}

/^#include "/ {
    split($2, path, "[\"/]")
    if (path[2] == "..")
        complain("name the header from src/")
    else if (path[2] in rank && folder in rank && rank[path[2]] > rank[folder])
        complain("src/" folder " may not include from src/" path[2] ": see docs/architecture.md")
}

FILENAME ~ /\.h$/ && /^(struct|union|enum) [a-z0-9_]+ [{]/ {
    if ($2 in home)
        complain($2 " is also defined in " home[$2])
    home[$2] = FILENAME
}

END { exit failed }
