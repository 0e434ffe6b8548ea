#!/usr/bin/env bats
# The fate of each object in the trace, against libgc's long weak links.
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/helpers.bash"

export BABELTRACE_PLUGIN_PATH=$prefix/lib/babeltrace2/plugins

# As the program's lines: thread, rank, and the last collection before the death, "freed" or "alive".
# Then 1 if it was resized in place.
fates_in_trace() {
	babeltrace2 trace -c filter.gclife.expand | awk '
		function field(name) {
			match($0, " " name " = [0-9]+")
			return substr($0, RSTART + length(name) + 4, RLENGTH - length(name) - 4)
		}
		/gclife:collection/ { collection = field("census") + 0 ? "census" : field("number") }
		/gclife:object_instance/ { thread[field("object_id")] = field("thread") }
		/gclife:object_resize/ { resized[field("object_id")] = 1 }
		/gclife:object_destroy/ { fate[field("object_id")] = /"freed"/ ? "freed" : collection }
		END { for (id = 1; id in thread; id++) print thread[id], rank[thread[id]]++, id in fate ? fate[id] : "alive", id in resized }'
}

# Prints the objects whose two fates do not fit. A long link outlasts a finalizer, so with that
# detector it is cleared a collection or more after the death; with the mark check, at the same.
# The mark check always has the objects that were resized.
misfits() {
	awk -v detector="$1" '
		NR == FNR { traced[$1, $2] = $3; by_marks[$1, $2] = detector == "marks" || $4; next }
		{ fate = traced[$1, $2]; delete traced[$1, $2] }
		$3 == "freed" && fate == "freed" || $3 == "reached" && fate == "alive" { next }
		$3 == "unreached" && (fate == "alive" || fate == "census") { next }
		by_marks[$1, $2] && $3 + 0 && fate == $3 { next }
		!by_marks[$1, $2] && fate + 0 && ($3 == "unreached" || fate + 0 < $3 + 0) { next }
		{ print $0, "is traced as", fate }
		END { for (object in traced) print object, "was never made" }' <(fates_in_trace) stdout | head
}

check_fates() {
	equal "$(wc -l <stdout) $(query '[.processes[].deaths] | unique[]')" "20000 $1"
	between "$(grep -c ' [0-9]*$' stdout)" 10000 20000
	between "$(grep -c freed stdout)" 1000 10000
	equal "$(misfits "$1")" ''
}

@test "every death in a random graph with threads, frees and reallocs, under both detectors" {
	build "$programs/witness.c"
	seed=0
	for detector in marks finalizer; do
		for kind in '' --plain; do
			record_whole "$kind --deaths $detector" ./traced $((seed += 10))
			check_fates $detector
			record_whole "$kind --deaths $detector" ./traced $((seed += 10)) incremental
			check_fates $detector
		done
	done
	sed -i '0,/ [0-9]*$/ s// reached/' stdout
	contains "$(misfits finalizer)" 'reached is traced as'
}
