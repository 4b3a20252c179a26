#!/bin/sh
# Prints C source that holds files as byte arrays, each followed by a zero byte.
# Usage: embed.sh SYMBOL=FILE...   defines SYMBOL[] and SYMBOL_size, which leaves the zero out.
set -eu
echo '#include <stddef.h>'
for pair; do
    symbol=${pair%%=*}
    file=${pair#*=}
    echo "const unsigned char ${symbol}[] = {"
    od -An -v -tu1 "$file" | sed 's/[0-9][0-9]*/&,/g'
    echo "0};"
    echo "const size_t ${symbol}_size = sizeof $symbol - 1;"
done
