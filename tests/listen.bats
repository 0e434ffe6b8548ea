#!/usr/bin/env bats
# record --listen and attach --listen, with real clients on loopback.
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/helpers.bash"
# shellcheck source=tests/server.bash
. "$BATS_TEST_DIRNAME/server.bash"
# shellcheck source=tests/metrics.bash
. "$BATS_TEST_DIRNAME/metrics.bash"

setup_file() {
	start_daemon "$BATS_FILE_TMPDIR"
	build_metered
}

teardown() { end_started; }

listen() {
	serve gclife record -q -o trace --listen 0 "$@" -- 2>record.log
	address=$(address_in record.log)
}

attach() {
	in_background gclife attach -q -o trace --listen 0 "$@" "$server" 2>attach.log
	attached=$!
	address=$(address_in attach.log)
}

detach() {
	kill -TERM "$attached"
	wait "$attached"
}

@test "the metrics have the program's own counts, and promtool accepts them" {
	needs promtool
	listen
	[[ $address == 127.0.0.1:* ]]
	order s10
	shows 'allocated_objects_total{type="struct session"}' 10
	equal "$(caveats) $(grep -c ^gclife_live metrics)" 'partial:no_collection 0'
	order s290 r50000 M20 c1
	collections=$((REPLY - 1)) # libgc counts one that it runs as it starts
	shows collections_total "$collections"
	shows 'live_bytes{type="struct session"}' 300000
	equal "$(metric 'live_objects{type="struct session"}') $(metric 'allocated_bytes_total{type="struct request"}')" '300 10000000'
	between "$(metric 'live_objects{type="struct request"}')" 1 12
	equal "$(metric pause_seconds_count) $(metric 'pause_seconds_bucket{le="+Inf"}')" "$collections $collections"
	equal "$(caveats)|$(metric losses_total) $(metric processes)" '|0 1'
	wait_for exceeds 'resident_bytes{part="malloc"}' 20000000
	between "$(awk '/^gclife_resident/ { sum += $2 } END { print int(sum / 1024) }' metrics)" 20000 \
		"$(awk '/^VmHWM/ { print $2 + 2048 }' "/proc/$(pgrep -P "$server" -x server)/status")"
	is_accepted
	while read -r name; do grep -q "$name" "$root/man/gclife-metrics.7"; done < <(awk '/^# TYPE/ { print $3 }' metrics)
	order f3 # children that have ended stay in the counters, and add nothing that is alive
	shows 'allocated_objects_total{type="struct request"}' 50003
	shows processes 1
	equal "$(metric 'allocated_objects_total{type="struct request"}') $(metric 'live_bytes{type="struct session"}')" '50003 300000'
	end_server
	equal "$(query '[.complete, .total.born]')" '[true,50303]'
}

@test "the series are bounded, a type that grows gets one, and names stay text" {
	needs promtool
	listen
	long=$(printf 'é%.0s' {1..500})
	order 'n9 a"} 1|gclife_x{b="\x' 'n8 (other)' "n7 ${long}a" "n6 ${long}b" $'n5 bad\xff' m300 c1
	shows 'live_objects{type="(other)"}' 205
	equal "$(metric 'live_objects{type="a\"} 1\ngclife_x{b=\"\\x"}')" 9
	equal "$(grep -c '^gclife_live_bytes{' metrics) $(grep -c 'live_bytes{type="éé' metrics)" '101 2'
	between "$(grep -vc '^#' metrics)" 404 449
	equal "$(awk '/^gclife_live_objects/ { sum += $NF } END { print sum }' metrics)" 335
	is_accepted
	order s50 c1
	shows 'live_objects{type="struct session"}' 50
	equal "$(grep -c '^gclife_live_bytes{' metrics) $(metric 'live_objects{type="(other)"}')" '101 206'
	equal "$(metric 'allocated_objects_total{type="(other)"}')" 205
}

@test "go tool pprof opens the address, and has stacks and tags" {
	listen --stacks
	order 't1 shop' s30 't1 bank' s12 r5000 c1
	shows 'live_objects{type="struct session"}' 42
	contains "$(pprof -top -unit=B | tr -s ' ')" $'Type: inuse_space\n'
	equal "$(pprof -top -unit=B -tagfocus tag=shop | awk '/struct session/ { print $1 }')" 30000B
	contains "$(pprof -traces -tagfocus type=session | tr -s ' \n' ' ')" "metered.c:$(grep -n 'GC_NEW(struct session)' "$programs/metered.c" | cut -d: -f1) serve main"
	get /debug/pprof/allocs -o allocs.pb.gz
	equal "$(go tool pprof -top -unit=B allocs.pb.gz | awk '/struct request/ { print $1 }')" 1000000B
}

@test "a later profile has the stacks that are new since an earlier one" {
	listen --stacks
	order s30 c1
	shows 'live_objects{type="struct session"}' 30
	get /debug/pprof/heap -o earlier.pb.gz # another page than below, since a page is reused for a moment
	order r5000 c1
	shows 'allocated_objects_total{type="struct request"}' 5000
	get /debug/pprof/allocs -o later.pb.gz
	equal "$(zcat earlier.pb.gz | grep -ac 'struct request') $(zcat later.pb.gz | grep -ac 'struct request')" '0 1'
}

@test "estimates, and counts after a loss, are marked" {
	listen --sample 4k
	order s2000 c1
	wait_for exceeds 'live_bytes{type="struct session"}' 1600000
	equal "$(caveats)" estimated:sampled
	contains "$(pprof -top)" '100%  [ESTIMATES]'
	end_server
	rm -r trace
	listen --discard
	order s1 c1
	kill -STOP "$server"
	order c5000
	kill -CONT "$server"
	# The first record that finds room again tells of the loss.
	tells_of_loss() { order s1 c1 && has 'partial{reason="lost_records"}' 1; }
	wait_for tells_of_loss
	between "$(metric losses_total)" 1 1000000
	contains "$(pprof -top)" '100%  [INCOMPLETE]'
}

@test "the program inherits no socket, and clients that stall or send nonsense hold up nothing" {
	gclife record -q -o plain -- ls /proc/self/fd >expected 2>/dev/null
	gclife record -q -o listened --listen 0 -- ls /proc/self/fd 2>/dev/null | cmp expected -
	listen
	stalled=()
	for request in '' 'GET /metr' $'GET /metrics HTTP/1.1\r\nHost: a\r\n' $'\x01\xff\r\n\r\n' \
		$'GET /metrics HTTP/1.1\r\nHost: a\r\nContent-Length: 99999999999\r\n\r\n' "GET /$(printf 'a%.0s' {1..40000})"; do
		exec {client}<>"/dev/tcp/${address/://}"
		stalled+=("$client")
		(printf %s "$request" >&"$client") 2>/dev/null || true
	done
	order s100 r200000 c1
	shows 'live_objects{type="struct session"}' 100
	for pair in '404 /../etc/passwd' '404 /debug/pprof/profile' '400 /debug/pprof/heap?seconds=1' '405 /metrics -d x' '200 /metrics -I'; do
		# shellcheck disable=SC2086 # several words
		equal "$(get ${pair#* } --path-as-is -o /dev/null -w '%{http_code}' 2>/dev/null)" "${pair%% *}"
	done
	end_server
	equal "$(query '[.complete, .total.born]')" '[true,200100]'
	gclife record -q -o again --listen "$address" -- "$BATS_FILE_TMPDIR/server" </dev/null # the port is free at once
	for client in "${stalled[@]}"; do exec {client}>&-; done
}

@test "an address that is wrong or taken is refused before the program starts" {
	listen
	for wrong in "$address" '' http 65536 127.0.0.1 ::1:80 '127.0.0.1:1 ' -1; do
		run -2 gclife record -o refused --listen "$wrong" -- touch ran
		contains "$output" "--listen $wrong: "
	done
	run -2 gclife record -o refused --plain --listen 0 -- touch ran
	[ ! -e ran ] && [ ! -e refused ]
}

@test "attach serves the new objects and the older ones, and its trace stays whole" {
	needs promtool
	serve
	order s200 e2000
	attach
	shows 'live_objects{type="struct session"}' 200
	order 't1 shop' s100 t1 r20000 c1
	shows 'live_objects{type="struct session"}' 300
	order c40 s5 c1
	shows 'live_objects{type="struct session"}' 305
	equal "$(metric 'allocated_objects_total{type="struct session"}') $(caveats)" '105 estimated:older_objects'
	wait_for exceeds 'resident_bytes{part="heap"}' 2000000
	is_accepted
	equal "$(pprof -top -unit=B -tagfocus tag=shop | awk '/struct session/ { print $1 }')" 100000B
	detach
	equal "$(query '[.complete, .collections]') $(row 'struct session' .alive)" "[true,$(metric collections_total)] 305"
	equal "$(lttng list | grep -c "gclife-[a-z]*-$attached-")" 0
}

@test "attach without snapshots says that the older objects are missing, also with plain events" {
	serve
	order s200
	attach --no-snapshot --plain
	order s7 r100 c2
	shows 'live_objects{type="struct session"}' 7
	equal "$(caveats)" partial:older_objects
	detach
	equal "$(row 'struct session' .born)" 7
}
