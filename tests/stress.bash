# shellcheck shell=bash
# The differential test: programs/stress.c keeps its own tally, and the report must agree with it.
# It works in the current folder, and needs a session daemon.

stress_build() {
	local library=(-g -shared -fPIC)
	cc -O1 -shared -fPIC -DPLUGIN "$1/stress.c" -o stress.so -lgc
	cc "${library[@]}" "$1/slow_dlclose.c" -o libslow_dlclose.so
	cc -O2 -g -c -DFLAVOUR=plain "$1/stress_hops.c" -o plain.o
	for plugin in a b; do
		cc -O1 "${library[@]}" -DFLAVOUR=plain_$plugin "$1/stress_hops.c" -o plain_$plugin.so -lgc
		gclife cc --trace -O0 "${library[@]}" -DFLAVOUR=rebuilt_$plugin "$1/stress_hops.c" -o rebuilt_$plugin.so -lgc
	done
	gclife cc --trace -O1 -g -DFLAVOUR=rebuilt "$1"/stress{,_routes,_hops}.c plain.o -o stress \
		-L. -Wl,--no-as-needed -lslow_dlclose "-Wl,-rpath,$PWD" -lgc -pthread
}

# stress_run SEED prints what differs, if anything. Any twenty seeds in a row have each mode of libgc
# with each way of recording. Two seeds in seven record stacks, and the others have their sites checked.
stress_run() {
	local collectors=(GC_MARKERS=1 GC_ENABLE_INCREMENTAL=1 GC_MARKERS=3 NO_INTERIOR_POINTERS=1)
	local ways=('' '--deaths finalizer' --plain '--plain --deaths marks' '--context vtid')
	local variables=("${collectors[$1 % 4]}") way=${ways[$1 % 5]} by=type
	[[ $way != *finalizer && $way != --plain ]] || (($1 % 3 == 0)) || variables+=(QUIET_FINALIZERS=1)
	(($1 % 7 > 1)) || way+=' --stacks' by=stack
	rm -rf trace
	# shellcheck disable=SC2086 # several words
	(ulimit -c 0 && env "${variables[@]}" timeout 60 gclife record --quiet -o trace $way -- ./stress "$1" >tally) || true
	if [ ! -s tally ]; then
		echo "seed $1: no tally"
		return
	fi
	gclife report --json --by "$by" trace |
		jq -r --rawfile tally tally --arg by "$by" --arg seed "seed $1, ${variables[*]} $way" -f "${BASH_SOURCE[0]%/*}/stress.jq" ||
		echo "seed $1: no report"
}

# stress_compare SEED prints each type for which a snapshot from outside differs from the one that the
# program has just taken from within, by more than a few objects that old words on a stack may keep.
stress_compare() {
	local collectors=(GC_MARKERS=1 GC_ENABLE_INCREMENTAL=1 GC_MARKERS=3 NO_INTERIOR_POINTERS=1) recorder pid
	rm -rf trace
	(ulimit -c 0 && exec env "${collectors[$1 % 4]}" STOP_AFTER_SNAPSHOT=1 gclife record --quiet -o trace -- ./stress "$1" >tally) &
	recorder=$!
	until pid=$(pgrep -P "$recorder" -r T -x stress); do
		kill -0 "$recorder" || { echo "seed $1: the program did not stop" && return; }
		sleep 0.05
	done
	gclife ctl "$pid" snapshot || echo "seed $1: no snapshot from outside"
	kill -CONT "$pid"
	wait "$recorder" || true
	for snapshot in 1 2; do
		gclife why --json --pid "$pid" --snapshot $snapshot trace
	done | jq -rs --arg seed "$1" 'map([.paths[] | {type: .via[-1], objects}] | group_by(.type) |
		map({key: .[0].type, value: (map(.objects) | add)}) | from_entries) as [$within, $outside] |
		if ($within | length) == 0 then "seed \($seed): no objects" else ($within + $outside | keys[]) as $type |
		select(($within[$type] // 0) - ($outside[$type] // 0) | fabs > 4) |
		"seed \($seed): \($type): \($within[$type]) from within, \($outside[$type]) from outside" end' ||
		echo "seed $1: no snapshots"
}
