# shellcheck shell=bash
# shellcheck disable=SC2154 # helpers.bash sets the variables
# Recording calls, and asking about them.

build_calls() { gclife cc --trace=objects,calls -O2 -g -w "$@" -o traced -lgc -pthread; }

# shellcheck disable=SC2120 # the suites pass options
read_calls() { gclife calls --json "$@" trace >calls.json; }
ask() { jq -cr "$1" calls.json; }

# record_calls OPTION... -- COMMAND... must give a whole trace, which is then in calls.json.
record_calls() {
	echo "recording with $*" >&2
	rm -rf trace report.json
	gclife record --quiet -o trace "$@" >stdout 2>stderr
	equal "$(cat stderr)" ''
	read_calls
	equal "$(ask '[.complete, .problems]')" '[true,[]]'
}

# of FUNCTION FILTER
of() { jq -cr --arg name "$1" ".rows[] | select(.name == \$name) | $2" calls.json; }
counts() { ask '[.rows[] | "\(.name) \(.calls)"] | sort | join(", ")'; }

# Each path of the tree, such as main/risky 100, in order.
paths() {
	# shellcheck disable=SC2016 # for jq
	ask '[foreach .tree[] as $row ([]; .[:$row.depth] + [$row.name]; "\(join("/")) \($row.calls)")] | sort | join(", ")'
}
