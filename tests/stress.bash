# shellcheck shell=bash
# The differential test: programs/stress.c keeps its own tally, and the report must agree with it.
# It works in the current folder, and needs a session daemon.

stress_build() {
	gclife cc --trace -O1 -g "$1/stress.c" -o stress -lgc -pthread
	cc -O1 -shared -fPIC -DPLUGIN "$1/stress.c" -o stress.so -lgc
}

# stress_run SEED prints what differs, if anything. Any twenty seeds in a row have each mode of libgc
# with each way of recording. Each of the three threads that are busy at the end may have 256 words
# of vector registers, with stale addresses of its own objects, on its stack.
stress_run() {
	local collectors=(GC_MARKERS=1 GC_ENABLE_INCREMENTAL=1 GC_MARKERS=3 NO_INTERIOR_POINTERS=1)
	local ways=('' '--deaths finalizer' --plain '--plain --deaths marks' '--context vtid')
	local variables=("${collectors[$1 % 4]}") way=${ways[$1 % 5]}
	[[ $way != *finalizer && $way != --plain ]] || (($1 % 3 == 0)) || variables+=(QUIET_FINALIZERS=1)
	rm -rf trace
	# shellcheck disable=SC2086 # several words
	(ulimit -c 0 && env "${variables[@]}" timeout 60 gclife record --quiet -o trace $way -- ./stress "$1" >tally) || true
	gclife report --json trace | jq -r --rawfile tally tally --arg seed "seed $1, ${variables[*]} $way" '
		($tally | split("\n") | map(select(. != "") | split(" ") | map(tonumber)) | transpose | map(add)) as [$born, $freed, $bytes, $least, $most]
		| (.rows | map(select(.name == "struct noise").alive) | add // 0) as $noise
		| (.rows | map(select(.name != "struct noise") | [.born, .freed, .bytes, .alive]) | transpose | map(add)) as $got
		| select((.complete and $got[:3] == [$born, $freed, $bytes] and $got[3] >= $least and $got[3] <= $most and $noise < 3 * 256) | not)
		| "\($seed): born, freed, bytes and alive are \($got), not \([$born, $freed, $bytes]) and \($least) to \($most); noise \($noise); \(.problems)"' ||
		echo "seed $1: no report"
	[ -s tally ] || echo "seed $1: no tally"
}
