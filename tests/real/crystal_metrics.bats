#!/usr/bin/env bats
# Metrics and profiles of Crystal's HTTP server while wrk keeps it busy.
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/../helpers.bash"
# shellcheck source=tests/server.bash
. "$BATS_TEST_DIRNAME/../server.bash"
# shellcheck source=tests/metrics.bash
. "$BATS_TEST_DIRNAME/../metrics.bash"

setup_file() {
	start_daemon "$BATS_FILE_TMPDIR"
	cd "$BATS_FILE_TMPDIR" || return
	command -v crystal >/dev/null || return 0
	gclife crystal --trace build -Dwithout_openssl -Dwithout_zlib "$programs/http_service.cr" -o service 2>warnings
}

teardown() { end_started; }

start_service() {
	needs crystal
	needs promtool
	in_background "$@" "$BATS_FILE_TMPDIR/service" >said 2>gclife.log
	server=$!
	wait_for grep -q . said
	service=http://127.0.0.1:$(head -1 said)
}

# The service has kept $1 visits already.
is_served_under_load() {
	in_background wrk -t 1 -c 20 -d 600 --timeout 60 "$service/page" >load
	local load=$! round
	for round in 1 2 3; do
		curl -s "$service/keep?[1-1000]"
		shows 'live_objects{type="Visit"}' $(($1 + round * 1000))
		is_accepted
		equal "$(metric 'allocated_objects_total{type="Visit"}') $(metric losses_total)" "$((round * 1000)) 0"
	done
	equal "$(pprof -top -sample_index=inuse_objects | awk '$NF == "Visit" { print $1 }')" $(($1 + 3000))
	kill -INT "$load"
	wait "$load"
	between "$(awk '/requests in/ { print $1 }' load)" 100 1000000000
	equal "$(grep -c 'errors\|Non-2xx' load)" 0
}

@test "record --listen" {
	start_service gclife record -q -o trace --listen 0 --
	address=$(address_in gclife.log)
	is_served_under_load 0
	equal "$(caveats)" ''
	kill "$server"
	wait "$server" || true
	equal "$(query .complete) $(row Visit .alive)" 'true 3000'
}

@test "attach --listen" {
	start_service
	curl -s "$service/keep?[1-500]"
	in_background gclife attach -q -o trace --listen 0 "$server" 2>attach.log
	attached=$!
	address=$(address_in attach.log)
	is_served_under_load 500
	equal "$(caveats)" estimated:older_objects
	kill "$attached"
	wait "$attached"
	equal "$(query .complete) $(row Visit .alive)" 'true 3500'
}
