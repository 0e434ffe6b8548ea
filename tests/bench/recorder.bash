# shellcheck shell=bash
# shellcheck disable=SC2154 # run sets the variables
# What gclife record takes around a program that ends at once, against the fewest lttng commands
# that record the same.

gclife cc --trace -O2 "$tests/cases/trees.c" -o trees -lgc -pthread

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

show 'gclife record, start and stop, against lttng' \
	"$(ratio "$rounds" 'whole with_gclife' 'whole with_lttng')" x 'at most' 1.5
if [ -n "$daemon_pid" ]; then
	stop_daemon
	show 'the same, where each starts and stops a daemon' \
		"$(ratio "$rounds" 'whole with_gclife' 'whole with_own_daemon')" x 'at most' 1.5
else
	echo 'starting a daemon is left out: one was running already'
fi
