#!/usr/bin/env bats
# Programs that run for long: attach, dump, top, and the modes that bound a recording's cost.
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/helpers.bash"
# shellcheck source=tests/server.bash
. "$BATS_TEST_DIRNAME/server.bash"

setup_file() {
	start_daemon "$BATS_FILE_TMPDIR"
	build_server
}

teardown() {
	[ ! -S tmux.socket ] || terminal kill-server || true
	end_started
}

processors=$(getconf _NPROCESSORS_CONF)
# The least that --flight takes.
ring=$((processors * 1024))

attach() {
	rm -rf trace attach.log
	in_background gclife attach -q -o trace "$@" "$server" 2>attach.log
	await_attach
}

await_attach() {
	attached=$!
	wait_for grep -qs 'recording process' attach.log
}

detach() {
	kill "$attached"
	wait "$attached"
}

no_session_is_left() { ! lttng --mi xml list | grep gclife-; }

@test "attach records a process any number of times, and each trace is whole" {
	serve
	order s7
	older=7
	for round in '100' '200 --plain' '300 --discard'; do
		read -r count options <<<"$round"
		attach ${options:+"$options"}
		order "s$count" v50 d50 c2
		detach
		equal "$(query '[.complete, .total.born, .total.older, .collections >= 2]')" "[true,$((older + count + 50)),$older,true]"
		objects 'struct session' $((older + count)) 0 $((older + count))
		objects 'struct visitor' 50 0 0
		contains "$(query '.notes[]')" 'The older objects that its last snapshot found alive are counted'
		older=$((older + count + 9))
		order s9
	done
	end_server
	no_session_is_left
}

serve_with_slow_start() {
	cc -shared -fPIC -D_GNU_SOURCE "$programs/slow_start.c" -o slow_start.so
	in_background env LD_PRELOAD="$PWD/slow_start.so" "$@"
	server=$!
}

@test "a process that allocates while LTTng starts the session has its start and its sites in the trace" {
	build "$cases/truth/top_kept.c"
	serve_with_slow_start ./traced
	for options in '' --plain; do
		attach $options
		wait_for trace_shows 'any(.rows[]; .died > 0)'
		detach
		equal "$(query '[.complete, .problems, [.rows[].name | select(test("junk|lost"))]]')" '[true,[],["struct junk"]]'
	done
}

@test "once it is left, the process does no more work for gclife" {
	serve
	attach
	order s100
	detach
	order s1
	ticker=$(dirname "$(grep -l gclife-ticker /proc/"$server"/task/*/comm)")
	# The arguments of its system call: an address, FUTEX_WAIT, TICKS_ASLEEP and no timeout.
	sleeps_for_good() {
		local call
		read -r call <"$ticker/syscall"
		[[ $call =~ ^[0-9]+\ 0x[1-9a-f][0-9a-f]*\ 0x0\ 0x0\ 0x0\  ]]
	}
	wait_for sleeps_for_good
	before=$(grep ctxt_switches "$ticker/status")
	order r1000
	sleeps_for_good
	equal "$(grep ctxt_switches "$ticker/status")" "$before"
}

@test "attach takes one process, beside other recordings, and ends with it" {
	mkfifo idle
	in_background gclife record -q -o other -- cat idle
	wait_for sh -c 'lttng --mi xml list | grep -q "gclife-record.*<enabled>true"'
	serve
	attach
	echo s5 | "$BATS_FILE_TMPDIR/server"
	order s100
	detach
	equal "$(query '[.complete, .total.born]')" '[true,100]'
	attach
	order s200 v10 d10
	end_server
	wait "$attached"
	equal "$(query '[.complete, .total.born, .total.older]')" '[true,310,100]'
	objects 'struct visitor' 10 0 0
}

@test "attach starts a daemon for an ordinary user's process, which others cannot reach" {
	shared=$(mktemp -d)
	cp -a "$prefix" "$shared/prefix"
	as_user=()
	[ "$(id -u)" != 0 ] || as_user=(setpriv --reuid nobody --regid nogroup --clear-groups)
	[ "$(id -u)" != 0 ] || chown nobody "$shared"
	as_user+=(env -u LTTNG_HOME "PATH=$shared/prefix/bin:/usr/bin:/bin")
	cp "$programs/server.c" "$shared"
	(cd "$shared" && "${as_user[@]}" gclife cc --trace server.c -o server -lgc)
	BATS_FILE_TMPDIR=$shared serve "${as_user[@]}" "HOME=$shared"
	in_background "${as_user[@]}" HOME=/nonexistent gclife attach -q -o "$shared/trace" "$server" 2>attach.log
	await_attach
	order s100
	detach
	ln -s "$shared/trace" trace
	equal "$(query '[.complete, .total.born]')" '[true,100]'
	[ ! -e "$shared/.lttng/lttng-sessiond.pid" ]
	if [ "$(stat -c %u /proc/1)" != "$(stat -c %u "$shared")" ]; then
		run -2 "${as_user[@]}" gclife attach 1
		contains "$output" "another user's"
	fi
	rm -rf "$shared"
}

@test "an attach that was killed is cleared away by the next" {
	serve
	attach
	order s100
	run -2 gclife top "$server"
	contains "$output" 'being recorded already'
	kill -KILL "$attached"
	wait "$attached" || true
	mv trace first
	attach
	order s200
	detach
	equal "$(query '[.complete, .rows[0].name, .total.born, .total.older]')" '[true,"struct session",300,100]'
	no_session_is_left
}

@test "what cannot be attached to, dumped or watched gets the cause" {
	for pair in 'attach:needs the id' 'top 1 2:needs the id' 'attach x:not the id' 'top 4194304:no process' \
		"attach $$:'gclife snapshot $$' shows its heap" "top $$:does not use libgc" 'attach --for 0 1:number of seconds' 'attach --for nan 1:number of seconds' \
		'dump:no flight recorder' "dump $$:has no flight recorder" 'record --flight 1k true:at least' \
		'record --rotate 1k true:at least' 'record --flight 100000G true:/dev/shm' \
		'record --flight 1G --rotate 1G true:neither' 'top --buffer 1x 1:number of bytes'; do
		read -ra words <<<"${pair%%:*}"
		run -2 gclife "${words[@]}"
		contains "$output" "${pair#*:}"
	done
	equal "$(ls -A)" ''
}

# The recorder writes the visitors' births on one processor, and the other's buffer then overwrites their deaths.
# The arguments are a command that says whether ./trace shows what a filter asks for.
overwrite_the_start() {
	local pid=$server allowed
	allowed=$(taskset -cp "$pid" | sed 's/.* //')
	taskset -acp "${allowed%%[-,]*}" "$pid" >/dev/null
	order s1 v1000 c1
	wait_for "$@" '.total.born == 1001'
	taskset -acp "${allowed##*[-,]}" "$pid" >/dev/null
	order d1000 c2 r1000000 s123 c1
}

holds_only_the_end() {
	equal "$(query .complete)" false
	contains "$(query '.problems[0]')" 'Only the last'
	objects 'struct session' 124 0 124
	objects 'struct visitor' 1000 0 0
	objects 'struct request' 1000000 0 0
}

@test "a flight recorder's dump has the last records, with their names" {
	serve gclife record -q -o last --flight "${ring}k" --
	dump_shows() {
		rm -rf trace
		gclife dump -q -o trace "$(pgrep -P "$server" -x server)" && trace_shows "$1"
	}
	overwrite_the_start dump_shows
	equal "$(find last -type f)" last/gclife-runs
	order c1 # each collection writes what the one before found
	wait_for dump_shows 'any(.rows[]; .name == "struct session" and .born == 124) and
		any(.rows[]; .name == "struct request" and .alive <= 12)'
	holds_only_the_end
	between "$(cat trace/ust/uid/*/*/gclife-flight_* | wc -c)" 500000 $((ring * 1024))
	equal "$(babeltrace2 trace | grep -c 'gclife:site.*struct session')" 1
	end_server
	rm -r trace
	mv last trace
	holds_only_the_end
	equal "$(query '[.problems[1:], .total.born]')" '[[],1001124]'
	rm -r trace/ust/uid/*/*/kept
	equal "$(row 'struct visitor' .born)" ''
	between "$(row 'struct request' .born)" 100000 900000
	contains "$(query '.problems[1]' | tr -d ,)" "lacks $((1001124 - $(query .total.born))) of 1001124 births"
}

@test "a flight recorder that has overwritten nothing gives a whole trace" {
	serve
	attach --flight "${ring}k"
	order s100
	gclife dump -q -o early
	detach
	equal "$(query '[.complete, .total.born]')" '[true,100]'
}

@test "rotation bounds the disk, and keeps the names" {
	serve gclife record -q -o trace --rotate "$((ring / 2))k" --
	overwrite_the_start trace_shows
	end_server
	holds_only_the_end
	between "$(cat trace/ust/uid/*/*/gclife-rotated_* | wc -c)" 300000 $((ring * 512))
}

@test "with --discard the program goes on while nothing is read, and the loss is counted" {
	[ -n "$daemon_pid" ] || skip 'the session daemon is not ours to pause'
	serve gclife record -q -o trace --discard --
	order s1
	consumer=$(pgrep -P "$daemon_pid" lttng-consumerd)
	kill -STOP "$consumer"
	order r14000000 v77 || stalled=yes
	kill -CONT "$consumer"
	end_server
	equal "${stalled-}$(query '[.complete, .lost_events > 0]')" '[false,true]'
	contains "$(query '.problems[]' | tr -d ,)" "lacks $((14000078 - $(query .total.born))) of 14000078 births"
	equal "$(query '[.rows[].name | select(test("lost"))]')" '[]'
}

@test "traces are private, whatever the umask" {
	umask 0
	mkdir recorded
	gclife record -q -o recorded -- "$BATS_FILE_TMPDIR/server" <<<s1
	serve
	attach --flight "${ring}k"
	order s1 c2
	gclife dump -q -o dumped
	detach
	equal "$(find recorded trace/ust dumped -name metadata | wc -l)" 3
	equal "$(find recorded trace dumped ! -perm /077 -prune -o -type f -print)" ''
}

@test "a recording in another namespace of pids is not taken for an orphan" {
	apart=(unshare --pid --fork --mount-proc)
	"${apart[@]}" true || skip 'this user may make no namespaces'
	serve gclife record -q -o trace --
	order s100
	"${apart[@]}" gclife record -q -o other -- true
	order s100
	end_server
	equal "$(query '[.complete, .total.born]')" '[true,200]'
}

terminal() { tmux -S tmux.socket -f /dev/null "$@" 3>&- 7>&- 8<&-; }
shows() { terminal capture-pane -p | grep -qE "$1"; }

@test "top shows live types, rates and pauses in a terminal, and keeps up while the program idles" {
	serve
	order s7
	terminal new-session -d -x 90 -y 20 "stty -g >before; gclife top $server; echo status \$?; stty -g >after; cat"
	wait_for shows 'allocated nothing'
	order s1200 v300
	wait_for shows '^ *1,200 +9\.6 kB +[0-9.]+ k?B +[1-9][0-9,]* +0 +[1-9][0-9.]* k?B +struct session$'
	order d300 c3
	wait_for shows '^ *[0-9] .* struct visitor$'
	shows '^Pauses: last [0-9.]+ [num]?s, longest'
	shows '^ *7 +56 B +56 B .* \(older objects\)$'
	shows '^ *7 +56 B +0 B +struct session, held by sessions$'
	wait_for shows '^ *1,200 +9\.6 kB +9\.6 kB +0 +0 +0 B +struct session$'
	terminal resize-window -x 90 -y 9
	order r10
	wait_for shows '\(2 more\)'
	shows "^Process $server,"
	run ! shows INCOMPLETE
	terminal send-keys q
	wait_for test -s after
	shows '^status 0'
	run ! shows 'struct'
	cmp before after
	no_session_is_left
	order s1
}

@test "top counts exactly, across its readings, until the process ends" {
	serve
	in_background gclife top "$server" >frames
	wait_for test -s frames
	for _ in $(seq 20); do
		order r20000 s500
		sleep 0.05
	done
	end_server
	wait $!
	last=$(sed -n '/has ended/,$p' frames)
	[[ $last =~ $'\n'\ *10,000\ +80\ kB\ [^$'\n']*struct\ session && $last != *INCOMPLETE* ]] || fail "$last"
}

@test "top watches a program that is being recorded and was not rebuilt, and the trace stays whole" {
	cat >slow.c <<-'END'
		#include <gc.h>
		#include <stdio.h>
		#include <unistd.h>
		void *volatile last;
		int main(void) {
			GC_INIT();
			last = GC_MALLOC(8);
			fprintf(fopen("pid.new", "w"), "%d", getpid()), fflush(0), rename("pid.new", "pid");
			long made = 1;
			for (; access("stop", F_OK); usleep(1000), made++) last = GC_MALLOC(32);
			printf("%ld", made);
		}
	END
	cc -g slow.c -o slow -lgc
	gclife record -q -o trace -- ./slow >made 3>&- &
	recorder=$!
	wait_for test -s pid
	gclife top "$(cat pid)" >frames 3>&- &
	top=$!
	wait_for grep -q 'main (slow.c:10)' frames || true
	touch stop
	wait "$recorder"
	wait "$top"
	contains "$(cat frames)" 'main (slow.c:10)'
	equal "$(query '[.complete, .total.born]')" "[true,$(cat made)]"
}
