# shellcheck shell=bash
# shellcheck disable=SC2034 # the variables are for the suites
bats_require_minimum_version 1.5.0
# shellcheck source=tests/daemon.bash
. "${BASH_SOURCE[0]%/*}/daemon.bash"

root=$(realpath "${BASH_SOURCE[0]%/*}/..")
cases=$root/tests/cases
programs=$root/tests/programs
prefix=${GCLIFE_STAGED_PREFIX:?run these tests with make check}
# Each kind of event with each death detector.
modes=('' '--deaths finalizer' '--plain' '--plain --deaths marks')
export XDG_CACHE_HOME=$BATS_RUN_TMPDIR/cache BATS_TEST_TIMEOUT=${BATS_TEST_TIMEOUT:-200}
unset CC GCLIFE_CC GCLIFE_DEATHS NIM MAKEFLAGS MAKELEVEL LD_LIBRARY_PATH DESTDIR
[ -z "${LIBGC-}" ] || export LD_LIBRARY_PATH=$LIBGC

setup_file() { start_daemon "$BATS_FILE_TMPDIR"; }
teardown_file() { stop_daemon; }
setup() { cd "$BATS_TEST_TMPDIR" || return; }

fail() {
	echo "$*" >&2
	return 1
}

# ./dev test installs each of these that the system's release has.
needs() {
	command -v "$1" >/dev/null || skip "this system has no $1"
}

use_nim2() {
	[ -n "${NIM2-}" ] || skip 'NIM2 names no compiler; ./dev test needs micromamba to install one'
	PATH=${NIM2%/*}:$PATH
}

equal() { [ "$1" = "$2" ] || fail "got:      $1"$'\n'"expected: $2"; }
contains() { [[ $1 == *"$2"* ]] || fail "'$2' is not in: $1"; }
between() { (($1 >= $2 && $1 <= $3)) || fail "$1 is not from $2 to $3"; }

# build SOURCE [FLAG...] makes ./traced and ./untraced.
build() {
	gclife cc --trace -O2 -g -w "$@" -o traced -lgc -pthread
	cc -O2 -g -w "$@" -o untraced -lgc -pthread
}

# record 'OPTIONS' COMMAND... leaves ./trace, the command's ./stdout and ./stderr, and its status.
record() {
	local options
	read -ra options <<<"$1"
	echo "recording with '$1'" >&2
	rm -rf trace report.json
	exit_status=0
	gclife record --quiet -o trace "${options[@]}" -- "${@:2}" >stdout 2>stderr || exit_status=$?
}

# The same for a command that must succeed and give a whole trace.
record_whole() {
	record "$@"
	equal "$exit_status: $(cat stderr)" '0: '
	gclife report --json trace >report.json
	equal "$(query '[.complete, .lost_events, .problems]')" '[true,0,[]]'
	equal "$(query 'all(.rows[]; .born == .died + .freed + .alive)')" true
}

# By type, it is kept from the recording: reading plain events is slow.
report() {
	if [ "$1" = type ] && [ -e report.json ]; then cat report.json; else gclife report --json --by "$1" trace; fi
}

# query FILTER [BY]
query() { report "${2:-type}" | jq -cr "$1"; }

# row NAME FILTER [BY]
row() { report "${3:-type}" | jq -cr --arg name "$1" ".rows[] | select(.name == \$name) | $2"; }

# objects TYPE BORN FREED ALIVE. The collector is conservative, so a few more may be alive.
objects() {
	equal "$1 $(row "$1" '[.born, .freed]')" "$1 [$2,$3]" &&
		between "$(row "$1" .alive)" "$4" $(($4 + 12))
}

# record_counted 'OPTIONS' COMMAND... checks the total against programs/count.c, in the same run.
record_counted() {
	[ -e count.so ] || cc -O2 -shared -fPIC "$programs/count.c" -o count.so
	rm -f count
	# shellcheck disable=SC2016 # for the inner shell
	COUNT_FILE=$PWD/count record_whole "$1" sh -c 'LD_PRELOAD=$0:$LD_PRELOAD exec "$@"' "$PWD/count.so" "${@:2}"
	equal "$(query .total.born)" "$(jq -s add count)"
}

# edit_metadata FOLDER SED-SCRIPT. As LTTng writes it, a name may be cut by the end of a packet.
edit_metadata() {
	local file
	while read -r file; do
		babeltrace2 -o ctf-metadata "${file%/*}" | sed "$2" >"$file.new"
		mv "$file.new" "$file"
	done < <(find "$1" -name metadata)
}

# The lines that begin with a prompt in a part of a manual page, as a reader sees them.
commands_in_manual() {
	mandoc -T ascii -O width=200 "$root/man/$1" | sed 's/.\x08//g' |
		awk -v part="$2" '/^(   )?[A-Z]/ { sub(/^ */, ""); inside = $0 == part } inside && sub(/^ *\$ /, "")'
}

# The same for a section of a Markdown page.
commands_in_page() {
	awk -v part="$2" '/^#+ / { sub(/^#+ /, ""); inside = $0 == part } inside && sub(/^\$ /, "")' "$root/$1"
}

# page_lists_keys PAGE JSON. The JSON must have keys, so that a command that failed does not pass.
page_lists_keys() {
	local key keys
	keys=$(jq -r '[paths | .[] | strings] | unique[]' <<<"$2")
	[ -n "$keys" ] || fail 'the JSON has no keys'
	for key in $keys; do
		grep -qE "Li $key( |\$)" "$root/man/$1" || fail "the page lacks $key"
	done
}

# Runs the commands on standard input, of which there must be some.
run_commands() {
	cat >commands.sh
	[ -s commands.sh ] || fail 'the document has no commands there'
	bash -eo pipefail commands.sh </dev/null 3>&-
}

# Runs the commands on standard input as a user who has no session daemon yet, in a folder with copies
# of the installation (prefix), misc and cycles.c (program.c). Their output goes to ./printed.
run_as_new_user() {
	local home status=0 as_user=()
	home=$(mktemp -d)
	cp -a "$prefix" "$home/prefix"
	cp -R "$root/misc" "$home"
	chmod -R u+w "$home/misc"
	cp "$cases/cycles.c" "$home/program.c"
	cat >"$home/commands"
	if [ "$(id -u)" = 0 ]; then
		chown -R nobody "$home"
		as_user=(setpriv --reuid nobody --regid nogroup --clear-groups)
	fi
	"${as_user[@]}" env -C "$home" -u LTTNG_HOME "HOME=$home" "PATH=$home/prefix/bin:/usr/bin:/bin" \
		bash -e commands </dev/null >printed 3>&- || status=$?
	daemon_pid=$(cat "$home/.lttng/lttng-sessiond.pid") stop_daemon
	rm -rf "$home"
	return "$status"
}

wait_for() {
	for _ in $(seq 600); do
		"$@" && return
		sleep 0.05
	done
	fail "gave up waiting for: $*"
}

# trace_shows FILTER, of a ./trace that may still be being written.
trace_shows() { [ "$(gclife report --json trace 2>/dev/null | jq "$1")" = true ]; }
