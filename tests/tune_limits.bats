#!/usr/bin/env bats
# gclife tune predicts no heap below the live data, and approves no maximum that is too small.
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/helpers.bash"

option() { gclife tune --json --with "$1" trace | jq -r ".options[0].$2"; }

# Each maximum that tune approves is tried. It must approve the largest, and not the smallest.
try_maximums() {
	local peak verdicts=()
	peak=$(gclife tune --json trace | jq .observed.peak_heap_bytes)
	for percent in 30 60 80 95 105 150; do
		local setting=GC_MAXIMUM_HEAP_SIZE=$((peak * percent / 100))
		verdicts+=("$(option "$setting" runs_out_of_memory)")
		if [ "${verdicts[-1]}" = false ]; then
			env "$setting" "$@" | cmp - stdout
		else
			equal "$(gclife tune --json --with "$setting" trace | jq .recommended)" null
			contains "$(gclife tune --with "$setting" trace)" 'run out of memory'
		fi
	done
	equal "${verdicts[0]} ${verdicts[-1]}" 'true false'
}

@test "objects born after the last collection count as live" {
	set -o pipefail
	for holder in -DGLOBAL -DLOCAL; do
		build "$cases/truth/tune_below_live.c" "$holder"
		record_whole '' ./untraced
		for divisor in 1 2 6 12; do
			between "$(option "GC_FREE_SPACE_DIVISOR=$divisor" peak_heap_bytes)" $((34000 * 288)) 20000000
		done
		equal "$(option GC_MAXIMUM_HEAP_SIZE=8M runs_out_of_memory)" true
		run ! env GC_MAXIMUM_HEAP_SIZE=8M ./untraced
		try_maximums ./untraced
	done
}

@test "w3m runs within each maximum that is approved" {
	set -o pipefail
	seq 8000 | sed 's|.*|<p>& <a href="x">b</a><table><tr><td>1</table>|' >page.html
	export HOME=$PWD
	record_whole '' w3m -dump page.html
	try_maximums w3m -dump page.html
}
