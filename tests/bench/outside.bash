# shellcheck shell=bash
# shellcheck disable=SC2154 # run sets the variables
# gclife snapshot against gcore, on a heap of 1 GB in 20 million objects.

cc -O2 -g "$tests/bench/large_heap.c" -o large_heap -lgc
coproc ./large_heap
subject=$COPROC_PID
read -r <&"${COPROC[0]}"

dump() { rm -f "core.$subject" && elapsed gcore "$subject" 2>/dev/null; }
snapshot() { rm -rf trace && "$@" gclife snapshot -o trace "$subject"; }
pause() { snapshot elapsed >/dev/null && read_trace && fact '.processes[0].heap.pause_ns / 1000'; }

# gcore keeps the process stopped for all of its time.
show "gclife snapshot's pause against gcore's" "$(ratio 3 pause dump)" x 'at most' 0.5
agree 'live objects' "$(fact .total.alive)" 20000001
show 'gclife snapshot against gcore' "$(ratio 3 'snapshot elapsed' dump)" x 'at most' 3
show "gclife snapshot's memory against the heap" \
	"$(jq -n "$(snapshot resident) * 1024 / $(fact '.processes[0].heap.heap_bytes')")" x 'at most' 1.5
kill "$subject"
