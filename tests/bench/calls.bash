# shellcheck shell=bash
# shellcheck disable=SC2154 # run sets the variables
# The cost of breakpoints, beside uftrace's.

gclife nim --trace=objects,calls c --hints:off -d:release -o:documents "$tests/cases/documents.nim"
nim c --mm:boehm --hints:off -d:release -o:documents.plain "$tests/cases/documents.nim"
idle_cost 'documents.nim, objects and calls, all off' 1.05 ./documents ./documents.plain

# Every call is kept as a call, which both tools then see.
flags=(-O2 -fno-optimize-sibling-calls "$tests/bench/fib.c")
cc "${flags[@]}" -o calls.plain
cc -pg "${flags[@]}" -o calls.pg
gclife cc --trace=calls "${flags[@]}" -o calls
fibs=7049155

peer() {
	rm -rf uftrace.data
	elapsed uftrace record --no-libcall --no-event --no-sched ./calls.pg "$1"
}

# What fib(32) adds to a command, in microseconds; the command gets the number as its last argument.
growth() { echo $(($("$@" 32) - $("$@" 1))); }
added() { echo $(($(growth "$@") - $(growth elapsed ./calls.plain))); }

show 'a counted call, against one that uftrace records' \
	"$(ratio "$rounds" 'added traced "--count fib" ./calls' 'added peer')" x 'at most' 0.2
show 'every call of fib(32), time against uftrace' \
	"$(ratio "$rounds" 'growth traced "--calls fib" ./calls' 'growth peer')" x 'at most' 0.5
recorded '--calls fib' ./calls 32 >/dev/null
peer 32 >/dev/null
[ "$(gclife calls --json trace | jq '.rows[0].calls')" = $fibs ]
uftrace report -f call | grep -qE "^ *$fibs +fib"
show 'every call of fib(32), bytes against uftrace' \
	"$(jq -n "$(du -sb trace | cut -f 1) / $(du -sb uftrace.data | cut -f 1)")" x 'at most' 0.25
