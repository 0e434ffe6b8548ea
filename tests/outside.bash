# shellcheck shell=bash
# shellcheck disable=SC2154 # helpers.bash and server.bash set the variables
# Running a program that prints some lines and an empty one, and then waits, and taking its snapshot.

# run_waiting COMMAND... leaves the lines in ./said, and the pid in $server.
run_waiting() {
	local line
	rm -f orders answers
	mkfifo orders answers
	"$@" <orders >answers 3>&- &
	server=$!
	started+=("$server")
	exec 7>orders 8<answers
	while read -r -t 100 line <&8 && [ -n "$line" ]; do echo "$line"; done >said
}

# ask ORDER prints the line that the program answers with.
ask() {
	local line
	echo "$1" >&7
	read -r -t 100 line <&8
	echo "$line"
}

# snapshot_whole ARGUMENT... leaves ./trace and ./report.json.
snapshot_whole() {
	rm -rf trace
	gclife snapshot --quiet -o trace "$@" 3>&- 7>&- 8<&-
	gclife report --json trace >report.json
	equal "$(query '[.complete, .problems]')" '[true,[]]'
}

# Compares ./trace with the holders in ./said. An old word in a register can keep a few more objects.
has_expected_holders() {
	local objects holder sum=0
	gclife holders --json --depth 1 trace >holders.json
	[ -s said ]
	while read -r objects holder; do
		equal "$holder: $(jq --arg name "$holder" '[.holders[] | select(.name == $name or
			(.name | startswith("stack") and contains($name))).objects] | add' holders.json)" "$holder: $objects"
		sum=$((sum + objects))
	done <said
	between "$(query .total.alive)" "$sum" $((sum + 4))
}
