#!/usr/bin/env bats
# Snapshots from outside within attach, top and ctl, and their agreement with those from within.
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/helpers.bash"
# shellcheck source=tests/server.bash
. "$BATS_TEST_DIRNAME/server.bash"
# shellcheck source=tests/outside.bash
. "$BATS_TEST_DIRNAME/outside.bash"

setup_file() {
	start_daemon "$BATS_FILE_TMPDIR"
	build_server
}

teardown() { end_started; }

attach() {
	in_background gclife attach -q -o trace "$@" "$server" 2>attach.log
	attached=$!
	wait_for grep -qs 'recording process' attach.log
}

detach() { kill "$attached" && wait "$attached"; }

# held TYPE [OPTION...] prints the number of objects on the paths to a type, by their roots.
held() { gclife why --json "${@:2}" trace "$1" | jq -c '[.paths[] | [.root, .objects]] | group_by(.[0]) | map([.[0][0], (map(.[1]) | add)])'; }

@test "attach counts the objects that are older than the recording, and they have holders" {
	serve
	order s50000 v700
	attach
	order s3000 d200 r20000 c2
	gclife ctl "$server" snapshot
	equal "$(held 'struct session')" '[["sessions",53000]]'
	order s500
	detach
	equal "$(query '[.complete, (.processes | length)]')" '[true,1]'
	equal "$(row 'struct session' '[.born, .older, .alive, .alive_bytes, .peak_bytes]')" '[53500,50000,53500,428000,428000]'
	# A visitor may be the start of a request, so it has no name.
	# shellcheck disable=SC2016
	visitors='16-byte objects under `visitors`'
	equal "$(row "$visitors" '[.older, .alive]')" '[500,500]'
	equal "$(held "$visitors" --snapshot first)" '[["visitors",700]]'
	equal "$(row '(site not recorded)' .alive site)" "$(query .total.older)"
	equal "$(query '.heap_parts | length > 0 and all(.rounding == 0 and .older >= 800000)')" true
	run ! grep -w rounding < <(gclife report trace | grep -v 'older, or rounding')
	run -1 gclife check --max-alive-bytes 100kB trace
	gclife check --max-allocations 'struct session=3500' trace
	# The older sessions may be from that line too.
	run -2 gclife check --max-alive "$(query '.rows[] | select(.types == ["struct session"] and .older == 0).name' site)=4000" trace
}

@test "an idle process has its objects counted, as has one that ends during the recording" {
	serve
	order s1000
	run -0 gclife attach --for 0.01 -o idle "$server"
	contains "$output" 'no allocation was traced'
	contains "$output" '1,000 objects alive'
	attach
	order s20
	end_server
	wait "$attached"
	equal "$(query '[.complete, .total.alive, .total.older]')" '[true,1020,1000]'
}

@test "without a snapshot, no limit on what is alive passes" {
	serve
	order s1000
	attach --no-snapshot
	order s20 c1
	detach
	equal "$(query '[.total.born, .total.older]')" '[20,0]'
	run -2 gclife check --max-alive-bytes 1MB trace
	contains "$output" 'lacks the objects that are older'
	gclife check --max-allocations 20 trace
}

@test "a sampled process's new objects are not taken for older ones" {
	GCLIFE_SAMPLE=4096 serve
	order s1000
	attach
	order s100000
	detach
	equal "$(query .total.older)" 1000
	between "$(row 'struct session' .alive)" 70000 130000
}

@test "ctl's snapshot of an idle process has the sites, and can be read when ctl returns" {
	for options in '' --plain; do
		rm -rf trace
		serve gclife record -q -o trace ${options:+"$options"} --
		order s3000 v100 c1 r500 s77
		gclife ctl "$(pgrep -P "$server" -x server)" snapshot
		equal "$(held 'struct session')" '[["sessions",3077]]'
		order d100 s1 c1
		end_server
		equal "$(held 'struct visitor')" '[["visitors",100]]'
		equal "$(query '[.complete, .total.born, .total.older]')" '[true,3678,0]'
	done
}

@test "a snapshot of a busy process has the objects whose births reach the trace after it" {
	gclife cc --trace -O2 -w "$programs/outside_busy.c" -o busy -lgc -pthread
	run_waiting ./busy
	attach
	for _ in 1 2; do gclife ctl "$server" snapshot; done
	detach
	end_server
	for snapshot in 1 2 3 4; do
		gclife holders --json --snapshot $snapshot trace >holders.json
		equal "$(jq -c '[.complete, .problems]' holders.json)" '[true,[]]'
		between "$(jq '[.holders[].objects, .shared[].objects] | add' holders.json)" 20000 21500
	done
}

@test "top shows a process without the runtime, and leaves no file" {
	cc -O2 -g -w "$programs/server.c" -o plain -lgc
	mkdir scratch
	BATS_FILE_TMPDIR=$PWD && cp plain server && serve
	order s1000
	TMPDIR=$PWD/scratch in_background gclife top "$server" >frames
	wait_for grep -qE '^ *1,000 +8 kB +0 B +struct session, held by sessions$' frames
	order s500
	wait_for grep -qE '^ *1,500 +12 kB +\+4 kB +struct session, held by sessions$' frames
	end_server
	wait $!
	contains "$(grep ^Process frames | tail -n 1)" 'has ended'
	equal "$(ls -A scratch)" ''
}

@test "top counts each object of a recorded process once, as an older or as a new one" {
	serve gclife record -q -o trace --
	order s1000 c1
	in_background gclife top "$(pgrep -P "$server" -x server)" >frames
	wait_for grep -q '1,000 .*struct session, held by sessions' frames
	order s200 c1
	wait_for grep -q ' 200 .*struct session$' frames
	# The age of the snapshot falls when there is a new one.
	is_renewed() { sed -n '/ 200 .*struct session$/,$ s/.*found them \([0-9]*\) s ago.*/\1/p' frames | awk '$1 < last { fell = 1 } { last = $1 } END { exit !fell }'; }
	wait_for is_renewed
	end_server
	wait $!
	contains "$(sed -n '/has ended/,$p' frames | tr -s ' ')" '1,200 9.6 kB 9.6 kB'
}
