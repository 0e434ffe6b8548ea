#!/usr/bin/env bats
# The babeltrace2 plugin, as installed.
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/helpers.bash"

export BABELTRACE_PLUGIN_PATH=$prefix/lib/babeltrace2/plugins
stored=$root/tests/traces

expanded() { babeltrace2 "$@" -c filter.gclife.expand; }
convert() { rm -rf converted && expanded trace -o ctf -w converted; }
figures() { gclife report --json --by "$2" "$1" | jq -c '[.complete, .collections, (.rows[] | {name, born, died, freed, alive, bytes, alive_bytes, collections_survived})]'; }

# The objects' events, without what differs between two runs.
payloads() { grep gclife:object_ | sed -E 's/.*(gclife:\w+).*\{ (object_class)/\1 \2/; s/, (thread = |process = ).*//' | sort; }

@test "a packed trace prints as the plain trace of the same program does" {
	expanded "$stored/1-packed" >packed
	equal "$(payloads <packed)" "$(babeltrace2 "$stored/1-plain" | payloads)"
	equal "$(payloads <packed | wc -l)" 552
	run -1 grep -E 'gclife:(packed|caveat)' packed
	equal "$(expanded "$stored/1-plain")" "$(babeltrace2 "$stored/1-plain")"
}

@test "a trace of threads, converted to CTF, is in order and has the same report" {
	build "$cases/trees.c"
	record_whole '' ./traced 8 4
	convert
	for by in site thread; do equal "$(figures converted "$by")" "$(figures trace "$by")"; done
	babeltrace2 --clock-seconds converted/expanded >events
	cut -d ' ' -f 1 events | LC_ALL=C sort -c
	equal "$(grep -c object_instance events)" "$(cat stdout)"
}

@test "so has one of a preloaded program that frees and resizes, and one of several processes" {
	for program in "$programs/resize.c" "$cases/forks.c"; do
		build "$program"
		record_whole '' ./untraced
		convert
		equal "$(figures converted site)" "$(figures trace site)"
	done
}

@test "the sink prints the report, and takes its options" {
	ln -s "$stored/1-packed" trace
	equal "$(babeltrace2 trace -c sink.gclife.report)" "$(gclife report trace)"
	equal "$(babeltrace2 trace -c sink.gclife.report -p by=site,top=1)" "$(gclife report --by site --top 1 trace)"
	equal "$(babeltrace2 trace -c sink.gclife.report -p json=yes)" "$(gclife report --json trace)"
	for pair in 'by=colour:choose type' 'by=stack:no call stacks' "top=-1:'top' is not" "rows=1:'rows' is not"; do
		run -1 babeltrace2 trace -c sink.gclife.report -p "${pair%%:*}"
		contains "$(tr -s ' \n' ' ' <<<"$output")" "${pair#*:}"
	done
	run -1 sh -c 'babeltrace2 trace -c sink.gclife.report >/dev/full'
}

@test "both say that a trace is incomplete or sampled" {
	build "$cases/cycles.c"
	record '--sample 4096' ./traced
	edit_metadata trace 's/gclife:process_end/others:process_end/'
	for word in INCOMPLETE ESTIMATES; do
		contains "$(expanded trace | grep gclife:caveat)" "text = \"$word: "
		contains "$(babeltrace2 trace -c sink.gclife.report)" "$word: "
	done
}

@test "the Python example counts either kind of trace, and is well typed" {
	example=$prefix/share/doc/gclife/examples/lifetimes.py
	for kind in packed plain; do
		equal "$(/usr/bin/python3 "$example" "$stored/1-$kind" | cut -d , -f 1,2)" \
			"$(jq -r 'sort[] | "\(.[0]): \(.[1]) born, \(.[2] + .[3]) gone"' "$stored/1.expected")"
	done
	/usr/bin/python3 -m mypy --strict --cache-dir=/dev/null "$example"
}

@test "the manual's examples" {
	ln -s "$stored/1-packed" trace
	run -0 run_commands < <(commands_in_manual babeltrace2-plugin-gclife.7 EXAMPLES | sed "s|/usr/local|$prefix|")
	contains "$output" 'object_class = "struct leaf"'
	contains "$output" 'sample.c:18  struct leaf'
}
