#!/usr/bin/env bats
# gclife report, on stored traces and on input that is none.
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/helpers.bash"

stored=$root/tests/traces

@test "a trace of each format version opens whole" {
	latest=$(sed -n 's/.*WIRE_VERSION = \([0-9]*\).*/\1/p' "$root/format/wire.h")
	between "$latest" 3 99
	for version in $(seq "$latest"); do
		for kind in packed plain; do
			rm -f trace
			ln -s "$stored/$version-$kind" trace
			contains "$(babeltrace2 trace/ | grep -m 1 process_start)" "version = $version,"
			equal "$(query '[.complete, .processes[0].events]')" "[true,\"$kind\"]"
			equal "$(query '[.rows[] | [.name, .born, .died, .freed, .alive, .bytes, .alive_bytes]]')" "$(cat "$stored/$version.expected")"
		done
	done
}

# It is of misc/examples/sessions.c, built with -g and run with --stay.
@test "a stored snapshot from outside opens whole, with its names" {
	ln -s "$stored/6-outside" trace
	equal "$(query .complete) $(row 'struct session' '[.alive, .alive_bytes]')" 'true [4000,96000]'
	equal "$(gclife holders --json trace | jq -c '.holders[0] | [.name, .objects]')" '["remembered",8000]'
}

@test "the text has the counts, both distributions, the pauses and the chart" {
	run -0 gclife report "$stored/1-packed"
	[[ $output =~ 200\ +150\ +0\ +50\ +6\.4\ kB\ +1\.6\ kB\ +1\.6\ kB\ +struct\ leaf ]]
	for part in 'Lifetime, as shares' 'Collections survived' 'Pauses: ' 'Live bytes over time' '#'; do
		contains "$output" "$part"
	done
	contains "$(gclife report --top 1 "$stored/1-packed")" '(2 more; --top 0 shows all)'
}

@test "every grouping adds up to the same totals" {
	ln -s "$stored/1-packed" trace
	for by in type site thread process; do
		equal "$(query '[.rows[].born] | add' "$by") $(query '[.rows[].alive_bytes] | add' "$by")" \
			"$(query '"\(.total.born) \(.total.alive_bytes)"')"
	done
}

@test "several traces are merged, and one that is named twice counts once" {
	born() { gclife report --json "$@" | jq -c '[.complete, .total.born]'; }
	equal "$(born "$stored/1-packed" "$stored/1-plain" "$stored/1-packed/")" '[true,602]'
	cp -r "$stored/1-packed" copy
	contains "$(born "$stored/1-packed" copy)" false
}

@test "what is no trace gets the cause and status 2" {
	mkdir empty other garbage
	touch file other/notes
	echo nonsense >garbage/metadata
	for pair in 'absent:No such file' 'file:a trace is a folder' 'empty:the folder is empty' \
		"other:no CTF file named 'metadata'" 'garbage:cannot be read'; do
		run -2 gclife report "${pair%%:*}"
		contains "$output" "${pair#*:}"
	done
	run -2 gclife report
	run -2 gclife report --by colour "$stored/1-packed"
}

@test "a trace of another provider's gets the cause and status 2" {
	cp -r "$stored/1-packed" trace
	chmod -R u+w trace
	edit_metadata trace 's/gclife:/others:/'
	run -2 gclife report trace
	contains "$output" "no events of gclife's"
}

@test "a trace that was cut short is never shown as whole" {
	cp -r "$stored/1-plain" trace
	chmod -R u+w trace
	find trace -name 'gclife_*' -size +8k -exec truncate -s 8000 {} +
	run gclife report --json trace
	[ "$status" = 2 ] || equal "$(jq .complete <<<"$output")" false
}

@test "output that cannot be written is an error" {
	run -2 sh -c "gclife report '$stored/1-packed' >/dev/full"
}

@test "a trace that takes long to read has a progress bar on a terminal, and none elsewhere" {
	build "$cases/trees.c"
	record '--plain --deaths marks' ./traced 8 1
	# Each reading of this clock is STEP microseconds after the last, however fast the machine is.
	echo 'long g_get_monotonic_time(void) { static long now; return now += STEP; }' >clock.c
	cc -shared -fPIC -DSTEP=1000000 clock.c -o slow.so
	cc -shared -fPIC -DSTEP=1 clock.c -o quick.so
	export ASAN_OPTIONS=${ASAN_OPTIONS-}:verify_asan_link_order=0
	run -0 script -qec 'LD_PRELOAD=./slow.so gclife report trace' /dev/null
	contains "$output" 'Reading the trace ['
	run -0 script -qec 'LD_PRELOAD=./quick.so gclife report trace' /dev/null
	[[ $output == *'objects born'* && $output != *Reading* ]]
	run -0 env LD_PRELOAD=./slow.so gclife report trace
	[[ $output == *'objects born'* && $output != *Reading* ]]
}
