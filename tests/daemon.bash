# shellcheck shell=bash
# A session daemon for the tests and the benchmarks. One that was there already is left alone.

# As root the daemon is the machine's; anyone else gets one of their own, under the given folder.
start_daemon() {
	export LTTNG_HOME=$1
	daemon_pid=
	lttng --no-sessiond list >/dev/null 2>&1 && return
	lttng-sessiond --daemonize --no-kernel --pidfile "$1/daemon.pid" 3>&-
	daemon_pid=$(cat "$1/daemon.pid")
	export daemon_pid
}

is_running() {
	[[ $(ps -o stat= -p "$1") == [^Z]* ]]
}

stop_daemon() {
	[ -n "$daemon_pid" ] || return 0
	kill "$daemon_pid"
	local patience=$((SECONDS + 10)) children
	while is_running "$daemon_pid"; do
		sleep 0.01
		((SECONDS >= patience)) || continue
		mapfile -t children < <(pgrep -P "$daemon_pid") # it waits for ever for a torn buffer
		kill -KILL "$daemon_pid" "${children[@]}" || true
	done
	daemon_pid=
}
