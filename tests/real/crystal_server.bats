#!/usr/bin/env bats
# Snapshots of Crystal's HTTP server while wrk keeps it busy.
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/../helpers.bash"
# shellcheck source=tests/server.bash
. "$BATS_TEST_DIRNAME/../server.bash"
# shellcheck source=tests/outside.bash
. "$BATS_TEST_DIRNAME/../outside.bash"

teardown() { end_started; }

alive() { query ".rows[] | select(.name == \"$1\").alive"; }

# The arguments are options for the compiler.
is_read_under_load() {
	needs crystal
	crystal build -Dwithout_openssl -Dwithout_zlib "$@" "$programs/http_service.cr" -o program 2>warnings
	run_waiting ./program
	local address load
	address=http://127.0.0.1:$(cat said)
	curl -s "$address/keep?[1-3000]" "$address/wait?[1-200]"
	wrk -t 1 -c 20 -d 600 --timeout 60 "$address/page" >load 3>&- &
	load=$!
	started+=("$load")
	for _ in {1..10}; do
		snapshot_whole "$server"
		equal "$(alive Visit) $(alive Waiter)" '3000 200'
		equal "$(query '[.rows[] | select(.name == "(unexplained)").alive] | add // 0')" 0
		contains "$(gclife why --json trace Visit | jq -r '.paths[0].root')" 'History::@@visits'
		contains "$(gclife why --json trace Waiter | jq -r '.paths[0] | tostring')" 'fiber'
	done
	kill -INT "$load"
	wait "$load"
	between "$(awk '/requests in/ { print $1 }' load)" 100 1000000000
	equal "$(grep -c 'errors\|Non-2xx' load)" 0
}

@test "a plain build" { is_read_under_load; }

@test "a static build" { is_read_under_load --static; }
