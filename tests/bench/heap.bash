# shellcheck shell=bash
# shellcheck disable=SC2154 # run sets the variables
# The pause of a snapshot, and the time and memory of gclife why, and the memory that --heap takes.

gclife cc --trace -O2 "$tests/programs/holders.c" -o holders -lgc -pthread

pause_us() { gclife why --json --top 1 --snapshot exit "$1" | jq '.snapshots[0].pause_ns / 1000'; }

# A snapshot's pause in microseconds, over a full collection's of the same heap without gclife.
pause_in_collections() {
	recorded --heap ./holders "$@" >/dev/null
	echo "$(pause_us trace) $(TIME_COLLECTION=1 ./holders "$@")"
}

measure() {
	local name=$1 scene=$2 pauses
	recorded --heap ./holders "$scene" 500000
	rm -rf small && mv trace small
	pauses=$(for _ in 1 2 3 4 5; do pause_in_collections "$scene" 5000000; done)
	median() { jq -Rn "[inputs | split(\" \") | map(tonumber) | $1] | sort | .[2]" <<<"$pauses"; }
	show "Snapshot's pause in full collections, $name" "$(median '.[0] / .[1]')" x 'at most' 5
	show "gclife why in snapshot pauses, $name" "$(ratio 3 'elapsed gclife why trace' "median '.[0]'")" x 'at most' 10
	show "gclife why, memory for each object, $name" \
		"$(jq -n "$(env time -f %M gclife why trace 2>&1 >/dev/null) * 1024 / 5000000")" B 'at most' 100
	show "gclife why, ten times the objects, $name" "$(ratio 3 'elapsed gclife why trace' 'elapsed gclife why small')" x 'at most' 12
}

measure 'a list' list
measure 'a table' table
measure 'a tangle' tangle

# The most that the program, or a copy of it, had resident. A link takes 32 bytes of the heap.
resident_kb() { recorded "$1" time -o resident -f %M ./holders list 64000000 >/dev/null && cat resident; }
show 'Memory with --heap against without, on a heap of 2 GB' "$(jq -n "$(resident_kb --heap) / $(resident_kb '')")" x 'at most' 1.1
