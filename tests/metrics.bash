# shellcheck shell=bash
# shellcheck disable=SC2154 # helpers.bash sets the variables
# Reading what --listen serves. programs/metered.c takes the place of the server of server.bash.

build_metered() {
	gclife cc --trace -O2 -g -I"$prefix/include" "$programs/metered.c" -o "$BATS_FILE_TMPDIR/server" -lgc
}

# address_in LOG waits for gclife to say where it listens.
address_in() {
	wait_for grep -q 'serving http://' "$1"
	sed -n 's|.*serving http://\([^/]*\)/metrics.*|\1|p' "$1"
}

get() { curl -sS --fail-with-body --noproxy '*' --max-time 60 "http://$address$1" "${@:2}"; }

# metric SERIES reads ./metrics, which `shows` leaves.
metric() { series="gclife_$1 " awk 'index($0, ENVIRON["series"]) == 1 { print $NF }' metrics; }

has() { get /metrics >metrics && [ "$(metric "$1")" = "$2" ]; }

exceeds() { get /metrics >metrics && [ "0$(metric "$1")" -gt "$2" ]; }

# shows SERIES VALUE waits, because the records take a moment to arrive.
shows() { wait_for has "$@" || fail "$(grep -F "gclife_${1%%\{*}" metrics)"; }

is_accepted() {
	local said
	said=$(promtool check metrics <./metrics 2>&1) || fail "$said"
	equal "$said" ''
}

# The reasons for which ./metrics says that it is partial or estimated.
caveats() { sed -n 's/^gclife_\(partial\|estimated\){reason="\(.*\)"} 1$/\1:\2/p' metrics | grep -v undivided | xargs; }

pprof() { PPROF_TMPDIR=$PWD NO_PROXY='*' go tool pprof "$@" "http://$address/debug/pprof/heap" 2>pprof.log; }
