# shellcheck shell=bash
# shellcheck disable=SC2154 # run sets the variables
# What gclife record takes around a program that ends at once, in seconds and against the fewest lttng
# commands that record the same. GCTEST, the path of libgc's own test program, adds the rows for a
# program with millions of stacks.

gclife cc --trace -O2 "$tests/cases/trees.c" -o trees -lgc -pthread
cc -O2 "$tests/cases/trees.c" -o trees.plain -lgc -pthread

with_gclife() { gclife record -o trace -- ./trees 1 2>summary; }

with_lttng() {
	local session=gclife-bench-$BASHPID
	lttng create "$session" --output "$PWD/trace"
	lttng enable-channel -s "$session" -u --blocking-timeout inf --subbuf-size 256k --num-subbuf 8 records
	lttng enable-event -s "$session" -u -c records 'gclife:*' --exclude 'gclife:object_*,gclife:detach'
	lttng start "$session"
	LTTNG_UST_ALLOW_BLOCKING=1 ./trees 1
	lttng destroy "$session"
}

with_own_daemon() {
	start_daemon "$work"
	with_lttng
	stop_daemon
}

whole() {
	rm -rf trace
	elapsed "$@"
	read_trace
	agree "the objects recorded $1" "$(fact .total.born)" 3
}

seconds_added() { ratio "$rounds" 'whole with_gclife' 'echo 1000000'; }

bench_many_stacks() {
	[ -n "${GCTEST-}" ] || { echo 'gctest is left out: GCTEST names no program' && return; }
	rm -rf trace
	show 'gctest with --stacks, memory to record' \
		"$(($(resident gclife record --stacks -o trace -- "$GCTEST" 2>summary) / 1000))" MB 'at most' 325
	show 'gctest with --stacks, size of the trace' "$(du -s -B MB trace | tr -dc 0-9)" MB 'at most' 220
}

bench_many_stacks
recorded '' time -f %M -o traced.kb ./trees 1 >/dev/null
remark 'gclife record, memory added to a program that ends at once' \
	"$(($(cat traced.kb) - $(resident ./trees.plain 1)))" kB
remark 'gclife --version, against true' "$(ratio "$rounds" 'elapsed gclife --version' 'elapsed env true')" x
show 'gclife record, start and stop' "$(seconds_added)" s 'at most' 0.3
show 'gclife record, start and stop, against lttng' \
	"$(ratio "$rounds" 'whole with_gclife' 'whole with_lttng')" x 'at most' 1.5
if [ -n "$daemon_pid" ]; then
	stop_daemon
	show 'gclife record, start and stop, with its own daemon' "$(seconds_added)" s 'at most' 0.3
	show 'the same against lttng, where each starts and stops a daemon' \
		"$(ratio "$rounds" 'whole with_gclife' 'whole with_own_daemon')" x 'at most' 1.5
else
	echo 'starting a daemon is left out: one was running already'
fi
