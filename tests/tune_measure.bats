#!/usr/bin/env bats
# gclife tune --measure. The choice by time is tested on fixed figures, in unit/measurement_test.c.
# shellcheck disable=SC2016 # the inner shells expand their own variables
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/helpers.bash"

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	mkdir tmp
	export TMPDIR=$PWD/tmp
	echo '#include <gc.h>
		int main(void) { GC_INIT(); for (int i = 0; i < 3000; i++) if (!GC_MALLOC(1000)) return 1; }' |
		cc -x c - -o 'small é' -lgc
}

# one_setting [OPTION...] -- COMMAND... runs the command eight times: twice with a log, and for three rounds.
one_setting() { gclife tune --measure --runs 3 --with GC_INITIAL_HEAP_SIZE=8M "$@"; }
# in_shell SCRIPT: the same for a script, which is followed by a program that uses libgc.
in_shell() { one_setting --json -- sh -c "$1"'; exec "./small é"'; }
result() { jq -cr "$1" result.json; }

@test "the figures are those of the untraced program, and the choice keeps within --max-heap" {
	[ -z "${GCLIFE_SANITIZED-}" ] || skip 'the memory of a sanitized gclife is a floor under each peak'
	cc -O1 -DYIELDS "$programs/heap_habits.c" -o habits -lgc
	gclife tune --measure --json --runs 3 --max-heap 20M -- ./habits >result.json
	equal "$(result '[.complete, .runs, .observed.collections, (.options | length > 1), .recommended.peak_heap_bytes <= 20 * 1048576]')" '[true,3,0,true,true]'
	equal "$(result 'all(.observed, .options[] | .elapsed_ns, .cpu_ns, .peak_rss_bytes; 0 < .least and .least <= .median and .median <= .most)')" true
	equal "$(result '.notes | map(select(contains("without a replay")))')" '[]'
	setting=GC_INITIAL_HEAP_SIZE=$(result .recommended.settings.GC_INITIAL_HEAP_SIZE)
	env "$setting" time -f %M -o resident ./habits >counted
	equal "$(result '.recommended | "\(.collections) \(.peak_heap_bytes)"')" "$(cat counted)"
	between "$(result '.recommended.peak_rss_bytes.median / 1024 | floor')" $(($(cat resident) * 9 / 10)) $(($(cat resident) * 11 / 10))
	page_lists_keys gclife-tune.1 "$(jq 'del(.. | .settings?[]?)' result.json)"
	equal "$(ls tmp)" ''
}

@test "a program that cannot be recorded is measured all the same" {
	cc -O1 -static "$programs/heap_habits.c" -o habits -lgc -pthread 2>/dev/null
	gclife tune --measure --runs 3 -- ./habits >text
	contains "$(cat text)" 'without a replay'
	contains "$(cat text)" GC_INITIAL_HEAP_SIZE=
	equal "$(awk '/as usual/ { print $10 }' text)" "$(./habits | cut -d ' ' -f 1)"
}

@test "each run gets the same input, and its output stays out of the report" {
	seq 100000 >numbers
	for feed in 'cat numbers |' '<numbers'; do
		rm -f sums
		eval "$feed" 'in_shell "cksum >>sums; seq 50000; seq 50000 >&2"' >result.json 2>errors
		equal "$(uniq -c sums | xargs)" "8 $(cksum <numbers)"
		equal "$(result '[.complete, .options[0].output_differs]') $(cat errors)" '[true,false] '
	done
	yes | in_shell 'head -n 1 >>lines; echo "${GC_INITIAL_HEAP_SIZE-}"' >result.json
	equal "$(uniq -c lines | xargs) $(result '.options[0].output_differs')" '8 y true'
	# Nobody ever writes to this pipe or closes it.
	mkfifo silent
	in_shell : <>silent >result.json
	equal "$(result .complete)" true
}

@test "a program that fails is not measured, and gives its message and its status" {
	run -3 --separate-stderr in_shell 'echo >>runs; echo no such thing >&2; exit 3'
	# shellcheck disable=SC2154 # `run` sets it
	equal "$output$stderr $(wc -l <runs)" $'no such thing\ngclife: sh exited with status 3, so there is nothing to measure 1'
	run -139 in_shell 'kill -SEGV $$'
	contains "$output" 'was killed by SIGSEGV'
	run -1 in_shell '[ "${GC_INITIAL_HEAP_SIZE-}" ] || mkdir once || exit'
	contains "$output" 'a command that can be repeated'
	run -127 one_setting -- ./absent
	run -2 one_setting -- true
	contains "$output" 'does not use libgc'
	run -2 gclife tune --measure
	run -2 gclife tune --measure --runs 1 -- true
	run -2 gclife tune --runs 5 trace
	equal "$(ls tmp)" ''
}

@test "a setting that makes the program fail, or that it overrides, is not recommended" {
	cc -O1 "$programs/heap_habits.c" -o habits -lgc
	gclife tune --measure --json --runs 3 --max-heap 1M --with GC_MAXIMUM_HEAP_SIZE=1M -- sh -c './habits; :' >result.json
	equal "$(result '[.options[0].failure, .options[0].cpu_ns, .recommended]')" '["ran out of memory",null,null]'
	in_shell '[ -z "${GC_INITIAL_HEAP_SIZE-}" ] || exit 4' >result.json
	equal "$(result '[.options[0].failure, .recommended]')" '["exited with status 4",null]'
	run -0 one_setting -- env GC_INITIAL_HEAP_SIZE=16M './small é'
	contains "$output" 'GC_INITIAL_HEAP_SIZE=8M (no effect)'
	contains "$output" 'No change is worth making.'
}

@test "an interrupted measurement ends the program, and says that it is incomplete" {
	status=0
	in_shell 'echo >>runs; [ "$(wc -l <runs)" != 5 ] || { kill -TERM $PPID; exec sleep 100; }' >result.json || status=$?
	equal "$status $(wc -l <runs) $(result '[.complete, .runs, .recommended, .problems[0]]')" \
		'143 5 [false,1,null,"The measurement was interrupted after 1 of its 3 rounds."]'
	equal "$(ls tmp)" ''
}
