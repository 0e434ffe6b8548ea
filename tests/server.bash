# shellcheck shell=bash
# shellcheck disable=SC2154 # helpers.bash sets the variables
# Driving programs/server.c, and ending whatever a test has left running.

started=()

build_server() { gclife cc --trace -O2 -w "$programs/server.c" -o "$BATS_FILE_TMPDIR/server" -lgc; }

# serve [COMMAND...] runs the server under the command, whose pid is then in $server.
serve() {
	rm -f orders answers
	mkfifo orders answers
	"$@" "$BATS_FILE_TMPDIR/server" <orders >answers 3>&- &
	server=$!
	started+=("$server")
	exec 7>orders 8<answers
	order c0
}

order() {
	for line; do
		echo "$line" >&7
		read -r -t 100 <&8
	done
}

end_server() {
	exec 7>&- 8<&-
	wait "$server"
}

# Its pid is then in $!.
in_background() {
	"$@" 3>&- 7>&- 8<&- &
	started+=("$!")
}

end_started() {
	exec 7>&- 8<&-
	for pid in "${started[@]}"; do
		[ "$(ps -o ppid= -p "$pid")" -eq $BASHPID ] 2>/dev/null || continue
		kill "$pid" && kill -CONT "$pid"
		wait "$pid"
	done
	true
}
