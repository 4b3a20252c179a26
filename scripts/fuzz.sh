#!/bin/bash
# Builds the libFuzzer targets in tests/fuzz with ASan and UBSan, and runs each for a while.
# Usage: fuzz.sh SECONDS [TARGET]...   where each is capture, import, preset or budgets; the default is all.
# Corpora grow in build/fuzz. What a run finds is left there too; once it is mended, give it a
# test, and move the input to tests/fuzz/fixtures/TARGET, where later runs start from it.
set -eu
seconds=$1
shift
(($#)) || set -- capture import preset budgets
out=build/fuzz
profiler=modules/profiler
flags=(-std=c11 -g -O1 -D_GNU_SOURCE -DWEFT_WITH_{ZSTD,ZLIB,VIEWER} -I. "-I$profiler" "-I$profiler/include"
    -isystem /usr/include/lua5.4 "-fsanitize=address,undefined" -fno-sanitize-recover=undefined)

# Make's own rules rebuild only what has changed.
make -s build/gen/viewer_embedded.c
mapfile -t sources < <(find $profiler -regextype egrep -regex "$profiler/(examples|plugin|gpu|kit|compat|run)" -prune -o \
    -name '*.c' -not -name main.c -not -name 'run_command_*' -not -name '*_win32.c' -print)
sources+=(build/gen/viewer_embedded.c tests/profiler/support/exercise.c)
objects=("${sources[@]/%.c/.o}")
objects=("${objects[@]/#/$out/}")
make -s -j"${JOBS:-$(nproc)}" -f - "${objects[@]}" <<END
$out/%.o: %.c ; mkdir -p \$(@D) && clang ${flags[*]} -fsanitize=fuzzer-no-link -MMD -MP -c \$< -o \$@
-include ${objects[*]/%.o/.d}
END

for target; do
    case $target in
    capture) seeds=(tests/profiler/capture/fixtures) ;;
    import) seeds=(tests/cli/fixtures) ;;
    budgets) seeds=(assets/budgets) ;;
    preset) mapfile -t seeds < <(find assets -type d -name presets) ;;
    *)
        echo "fuzz.sh: unknown target '$target'" >&2
        exit 2
        ;;
    esac
    [[ -d tests/fuzz/fixtures/$target ]] && seeds+=("tests/fuzz/fixtures/$target")
    clang "${flags[@]}" -fsanitize=fuzzer "tests/fuzz/fuzz_$target.c" "${objects[@]}" \
        -llua5.4 -ljson-c -lz -lzstd -lm -o "$out/fuzz_$target"
    mkdir -p "$out/corpus/$target"
    echo "Fuzzing $target for $seconds s; the log is $out/$target.log"
    "$out/fuzz_$target" -max_total_time="$seconds" -max_len=8192 -timeout=20 -print_final_stats=1 \
        -artifact_prefix="$out/$target-" "$out/corpus/$target" "${seeds[@]}" 2>"$out/$target.log" || {
        tail -n 60 "$out/$target.log"
        exit 1
    }
    grep -E '^(Done|#[0-9]+.DONE)' "$out/$target.log"
done
