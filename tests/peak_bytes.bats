#!/usr/bin/env bats
# What each row had live at the peak, in the report, the gate and the comparison.
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/helpers.bash"

setup_file() {
	start_daemon "$BATS_FILE_TMPDIR"
	gclife cc --trace -O2 -g "$programs/batch.c" -o "$BATS_FILE_TMPDIR/batch" -lgc -pthread
}

batch=$BATS_FILE_TMPDIR/batch
peaks() { gclife report --json --sort peak_bytes "$@" | jq -c '[.rows[].peak_bytes]'; }

@test "each row has what it had live when the process had most" {
	record_whole '' "$batch" 40000
	equal "$(peaks trace)" "[$(cat stdout),4000,0]"
	equal "$(query '[.total.peak_bytes, .peak.may_be_missed]')" '[5124000,false]'
	equal "$(peaks --by thread trace) $(peaks --by tag trace)" '[3844000,1280000] [5124000]'
	equal "$(peaks --focus summary trace)" '[0]'
	run -0 gclife report trace
	contains "$output" 'Peak: 5.12 MB live after'
	[[ $output =~ 5.12\ MB\ +struct\ row ]]
	mv trace first
	record_whole '' "$batch" 10000
	equal "$(peaks first trace)" '[6400000,8000,0]'
}

@test "check limits the peak of the total and of a type" {
	record_whole '' "$batch" 40000
	run -0 gclife check --max-peak-bytes 5124000 --max-peak-bytes row=5120000 --max-peak-bytes summary=0 trace
	run -1 gclife check --max-peak-bytes 5123999 trace
	run -1 gclife check --max-peak-bytes row=5119999 trace
	contains "$output" '5,120,000 bytes live at the peak'
}

@test "a peak that no collection saw is not passed in silence, and --heap measures it" {
	export GC_INITIAL_HEAP_SIZE=100M
	record_whole '' "$batch" 160000 quietly
	equal "$(query '.peak | [.may_be_missed, .at_most_bytes]')" '[true,20534000]'
	contains "$(gclife report trace | tr -s ' \n' ' ')" 'the true peak may be as high as 20.5 MB'
	run -2 gclife check --max-peak-bytes 10M trace
	contains "$output" 'Record with --heap'
	run -0 gclife check --max-peak-bytes 21M --max-peak-bytes setting=4000 trace
	record_whole --heap "$batch" 160000 quietly
	between "$(row 'struct row' .peak_bytes)" $((20480000 * 3 / 4)) 20480000
	between "$(query '[.rows[].peak_bytes] | add' thread)" $(($(query .total.peak_bytes) - 1)) $(($(query .total.peak_bytes) + 1))
	run -1 gclife check --max-peak-bytes 10M trace
}

@test "diff leads with the peak, the heap and the collector, and ranks by the largest change" {
	record_whole '' "$batch" 40000
	mv trace before
	record_whole '' "$batch" 4000
	run -0 gclife diff before trace
	[[ $output =~ 5.12\ MB\ +516\ kB\ +-4.61\ MB\ +-89.9%\ +live\ at\ the\ peak.*largest\ heap.*collector\'s\ time.*total ]]
	equal "$(gclife diff --json before trace | jq -c '[.before.peak_bytes, .after.gc_ns > 0, (.rows[0] | .name, .change.peak_bytes)]')" \
		'[5124000,true,"struct row",-4608000]'
}

@test "diff pairs the lines that only moved, and puts a large loss before a small change in what is alive" {
	for side in BEFORE AFTER; do
		gclife cc --trace "-D$side" "$cases/holders/diff_shift.c" -o "program$side" -lgc
		gclife record --quiet -o "$side" -- "./program$side"
	done
	sides() { gclife diff --json "$@" | jq -c '[.sites[] | [.before.bytes, .after.bytes]] | [.[0]] + (.[1:] | sort)'; }
	equal "$(sides BEFORE AFTER)" '[[9000000,0],[100000,100000],[200000,200000],[300000,300000]]'
	equal "$(sides AFTER BEFORE)" '[[0,9000000],[100000,100000],[200000,200000],[300000,300000]]'
}
