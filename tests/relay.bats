#!/usr/bin/env bats
# Many machines, through a relay daemon on loopback.
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/helpers.bash"
# shellcheck source=tests/server.bash
. "$BATS_TEST_DIRNAME/server.bash"

setup_file() { build_server; }
teardown_file() { :; }
teardown() { end_started; }

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	export LTTNG_HOME=$BATS_FILE_TMPDIR
}

listens_thrice() { [ "$(ss -Htlnp | grep -c "pid=$relay,")" = 3 ] || ! is_running "$relay"; }

# It writes to ./trace. Where a port is taken it ends, and others are tried.
start_relay() {
	for port in $(shuf -i 20000-30000 -n 5); do
		in_background lttng-relayd -o "$PWD/trace" -C "tcp://127.0.0.1:$port" \
			-D "tcp://127.0.0.1:$((port + 1))" -L "tcp://127.0.0.1:$((port + 2))"
		relay=$! address=127.0.0.1:$port:$((port + 1))
		wait_for listens_thrice
		is_running "$relay" && return
	done
}

has_arrived() { [ "$(row 'struct session' .born 2>/dev/null)" = "$1" ]; }

@test "a recording streams to the relay, whole" {
	start_relay
	run -0 gclife record --relay "$address" -- "$BATS_FILE_TMPDIR/server" <<<$'s1000\nr50000'
	equal "$(query '[.complete, .total.born]')" '[true,51000]'
	contains "$output" "$(cd trace && echo ./*/* | sed 's/^..//; s/-[0-9]*-[0-9]*$//')"
	equal "$(ls -A)" trace
}

# on_hosts NAME:ORDERS... records the server on each of those hosts at once, and sends it to the relay.
on_hosts() {
	local apart=(unshare --uts --mount) hosts=() host
	[ "$(id -u)" = 0 ] || apart+=(--map-current-user --keep-caps)
	"${apart[@]}" true || skip 'this user may make no namespaces'
	start_relay
	for host; do
		tr , '\n' <<<"${host#*:}" >"${host%:*}.orders"
		# shellcheck disable=SC2016 # for the inner shell
		LTTNG_HOME=/nonexistent "${apart[@]}" sh -ec 'hostname "$0"; mount -t tmpfs tmpfs /run; mount -t tmpfs tmpfs /dev/shm; exec "$@"' \
			"${host%:*}" gclife record -q --heap --relay "$address" -- "$BATS_FILE_TMPDIR/server" <"${host%:*}.orders" 3>&- &
		hosts+=("$!")
	done
	wait "${hosts[@]}"
}

@test "one leak on several hosts is one finding, which names the hosts" {
	on_hosts "alpha:$(printf 's2000,r3000,c1,%.0s' {1..20})" "beta:$(printf 's5000,r3000,c1,%.0s' {1..20})" \
		"gamma:$(printf 'r3000,c1,%.0s' {1..20})"
	gclife report --json trace | jq '.findings | map(select(.kind == "growth"))' >found.json
	equal "$(jq -c 'map([.name, .host, .hosts])' found.json)" '[["struct session","beta",["alpha","beta"]]]'
	contains "$(jq -r '.[0].text' found.json)" '(server) on beta. The same is found on 1 more host: alpha.'
	contains "$(jq -r '.[0].command' found.json)" ' trace/beta '
	contains "$(eval "$(jq -r '.[0].command' found.json)")" sessions
	contains "$(gclife report --json trace/alpha | jq -r '.findings[0].text')" '(server) on alpha.'
}

@test "the traces of several hosts are merged, and can be split by host" {
	on_hosts alpha:s100 beta:s200
	equal "$(query '[.complete, .rows[0].born, ([.processes[].host] | sort)]')" '[true,300,["alpha","beta"]]'
	equal "$(query '[.rows[] | [.name, .born]]' host)" '[["beta",200],["alpha",100]]'
	echo nonsense >"$(find trace/alpha -name metadata)"
	equal "$(query '[.complete, .rows[].name]' host)" '[false,"beta"]'
}

@test "when the relay is cut off, the program goes on and both ends say so" {
	start_relay
	serve gclife record --relay "$address" -- 2>record.log
	order s100
	wait_for has_arrived 100
	kill -KILL "$relay"
	order r14000000 s1
	end_server
	contains "$(cat record.log)" 'the relay was cut off'
	equal "$(query '[.complete, .total.born]')" '[false,100]'
}

@test "a relay that stops answering holds up neither the program nor Ctrl-C" {
	start_relay
	start_daemon "$BATS_TEST_TMPDIR"
	serve gclife record --relay "$address" -- 2>record.log
	order s100
	wait_for has_arrived 100
	kill -STOP "$relay"
	order r100000
	exec 7>&-
	wait_for grep -q 'waiting for LTTng and the relay' record.log
	kill "$server"
	end_server
	kill -KILL "$relay"
	stop_daemon
	contains "$(cat record.log)" 'the trace is incomplete'
}

@test "a relay that is absent or misspelt is refused before the program starts" {
	start_relay
	kill "$relay"
	wait "$relay" || true
	run -2 gclife record --relay "$address" -- touch ran
	contains "$output" 'no lttng-relayd answers'
	for wrong in '' 127.0.0.1:1 127.0.0.1:1:65536 net://127.0.0.1 '127.0.0.1/..' ::1; do
		run -2 gclife record --relay "$wrong" -- touch ran
		contains "$output" 'give a host'
	done
	run -2 gclife record --relay "$address" -o here -- touch ran
	[ ! -e ran ]
}
