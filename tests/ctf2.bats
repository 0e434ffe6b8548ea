#!/usr/bin/env bats
# Traces in CTF 2, which LTTng writes from 2.15 on and babeltrace2 reads from 2.1 on. The one in ctf-2/
# is of cases/cycles.c.
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/helpers.bash"
# shellcheck source=tests/server.bash
. "$BATS_TEST_DIRNAME/server.bash"

export BABELTRACE_PLUGIN_PATH=$prefix/lib/babeltrace2/plugins LSAN_OPTIONS=detect_leaks=0
files=trace/ust/uid/0/64-bit

teardown() { end_started; }

reads_ctf_2() { pkg-config --atleast-version=2.1 babeltrace2; }
needs_reader() { reads_ctf_2 || skip 'this babeltrace2 is older than 2.1'; }

needs_writer() {
	pkg-config --atleast-version=2.15 lttng-ctl || skip 'this LTTng is older than 2.15'
	needs_reader
}

fresh() {
	rm -rf trace report.json
	cp -r --no-preserve=mode "$root/tests/ctf-2" trace
}

format() { if grep -q '"preamble"' "$(find "$1" -path '*/ust/*' -name metadata)"; then echo 2; else echo 1; fi; }

@test "the stored trace is read, or refused with what would read it" {
	fresh
	if reads_ctf_2; then
		equal "$(query .complete)" true
		objects 'struct pet' 50000 0 100
		equal "$(babeltrace2 trace -c sink.gclife.report -p json=yes | jq .total.born)" 100000
		equal "$(babeltrace2 trace -c filter.gclife.expand | grep -c object_instance)" 100000
	else
		for command in report why 'export --format csv -o -'; do
			read -ra words <<<"$command"
			run -2 gclife "${words[@]}" trace
			contains "$output" 'it is in CTF 2, which needs babeltrace2 2.1 or later'
		done
	fi
}

@test "damage is named" {
	needs_reader
	stream=$(find "$root/tests/ctf-2" -name 'gclife_?' -printf '%s %f\n' | sort -n | sed -n '$s/.* //p')
	fresh
	sed -i 's/struct pet/struct pat/' "$files/$stream"
	contains "$(query '[.complete, .problems[]]')" "$stream has changed"
	for size in 10000 100 0; do
		fresh
		truncate -s "$size" "$files/metadata"
		run -2 gclife report trace
		contains "$output" 'metadata is cut short'
	done
	fresh
	rm "$files/.seal"
	sed -i 's/"event-record-class"/"event-record-glass"/' "$files/metadata"
	run -2 gclife report trace
	contains "$output" 'cannot parse its metadata'
	fresh
	rm "$files/.seal"
	truncate -s 100 "$files/$stream"
	run gclife report trace
	contains "$output" "$stream is cut short"
}

@test "record writes CTF 1.8 unless it is asked, and CTF 2 in each mode if it is" {
	needs_writer
	build "$cases/cycles.c"
	record_whole '' ./traced
	equal "$(format trace)" 1
	export LTTNG_SESSIOND_DEFAULT_TRACE_FORMAT=ctf-2
	for mode in "${modes[@]}" '--heap --stacks --context vtid' --discard '--flight 64M' '--rotate 64M'; do
		record_whole "$mode" ./traced
		equal "$(format trace)" 2
		objects 'struct pet' 50000 0 100
	done
}

@test "so does attach" {
	needs_writer
	build_server
	serve env
	LTTNG_SESSIOND_DEFAULT_TRACE_FORMAT=ctf-2 in_background gclife attach -q -o trace "$server" 2>attach.log
	attached=$!
	wait_for grep -qs 'recording process' attach.log
	order s100
	end_server
	wait "$attached"
	equal "$(format trace) $(query .complete)" '2 true'
}
