# shellcheck shell=bash
# shellcheck disable=SC2154 # run sets the variables
# What a start, a fork and the recording of another program cost, against the plain build.

gclife cc --trace -O1 "$tests/cases/manners/fork_cost.c" -o traced -lgc
cc -O1 "$tests/cases/manners/fork_cost.c" -o plain -lgc

# The program's own figure, in milliseconds.
each_fork() { "$@" | awk '{ print $3 }'; }
starts() { for _ in $(seq 200); do "$1" 0 0; done; }

# The recording ends when its input does.
bench_beside_recording() {
	local other hold
	cc -O2 "$tests/cases/trees.c" -o trees.plain -lgc -pthread
	gclife cc --trace -O2 "$tests/cases/trees.c" -o trees -lgc -pthread
	exec {hold}> >(exec gclife record --quiet -o other -- sh -c './trees 4 >started; exec cat')
	other=$!
	until [ -e started ]; do
		kill -0 "$other"
		sleep 0.1
	done
	idle_cost 'trees.c 16 1, while another program is recorded' 1.02 './trees 16 1' './trees.plain 16 1'
	exec {hold}>&-
	wait "$other"
}

bench_beside_recording
show 'a fork, recorded' \
	"$(ratio "$rounds" "each_fork recorded '' ./traced 500 1000" 'each_fork ./plain 500 1000')" x 'at most' 2.5
for live in 1000 5000000; do
	remark "a fork and an exec, recorded, with $live live objects" \
		"$(ratio 5 "each_fork recorded '' ./traced 50 $live x" "each_fork ./plain 50 $live x")" x
done
show 'a start, with a daemon and no session' \
	"$(ratio 5 'elapsed starts ./traced' 'elapsed starts ./plain')" x 'at most' 1.5
if [ -n "$daemon_pid" ]; then
	stop_daemon
	show 'a fork, with no daemon' \
		"$(ratio "$rounds" 'each_fork ./traced 500 1000' 'each_fork ./plain 500 1000')" x 'at most' 1.5
	show 'a start, with no daemon' \
		"$(ratio "$rounds" 'elapsed starts ./traced' 'elapsed starts ./plain')" x 'at most' 1.5
else
	echo 'the figures without a daemon are left out: one was running already'
fi
