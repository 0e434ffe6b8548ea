#!/usr/bin/env bats
# Calls go one way, as the symbols of the objects show.
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/helpers.bash"

# It has no use for a daemon.
setup_file() { true; }
teardown_file() { true; }

# calls_within FOLDER [TEST-OF-FIND...] leaves ./calls.
calls_within() {
	local sources
	mapfile -t sources < <(cd "$root" && find "$@" -name '*.c')
	"$root/tests/calls-between" "$GCLIFE_BUILD" "${sources[@]}" >calls
	[ -s calls ]
}

against_the_order() {
	awk 'BEGIN { for (n = split("base libgc trace languages objects stacks snapshots checks calls control lifecycle hooks", names); n; n--) rank[names[n]] = n }
		{ split($1, user, "/"); split($2, used, "/") }
		!rank[user[2]] || rank[user[2]] < rank[used[2]]' calls
}

@test "the runtime has no cycle of calls, and each layer calls only those before it" {
	calls_within clib ! -path '*/lttng/*' ! -path '*/unscanned/*'
	tsort calls >/dev/null
	equal "$(against_the_order)" ''
	contains "$(cat calls)" 'clib/hooks/allocate.c clib/lifecycle/birth.c'
	echo 'clib/lifecycle/birth.c clib/hooks/allocate.c' >>calls
	run -1 tsort calls
	equal "$(against_the_order)" 'clib/lifecycle/birth.c clib/hooks/allocate.c'
}

@test "nor have the LTTng module, the analysis, the backend and the command" {
	for folder in clib/trace/lttng analysis compiler_backend recorder cli; do
		calls_within "$folder"
		tsort calls >/dev/null
	done
}

@test "the plugin knows no host" {
	run -1 grep -r '"host.h"' "$root/analysis"
}

# users_of PATTERN FOLDER... prints the objects there that need such a symbol.
users_of() {
	(cd "$GCLIFE_BUILD" && find "${@:2}" -name '*.o' -exec nm -AuP {} +) | grep -E ": ($1) " |
		sed -E 's/(\.libs\/)?[^/]*-([a-z_]*)\.o:.*/\2/' | sort -u | xargs
}

@test "the folders use only what the architecture allows them" {
	equal "$(users_of '(g|bt|json)_\w+' clib)" ''
	equal "$(users_of 'lttng_\w*ust\w+' clib | xargs -n 1 dirname | sort -u)" clib/trace/lttng
	equal "$(users_of 'bt_\w+' analysis | xargs -n 1 dirname | sort -u | xargs)" 'analysis/plugin analysis/reader'
	equal "$(users_of 'stdout|stderr|(__)?printf(_chk)?|puts|g_print(err)?|exit' analysis compiler_backend common clib -path '*/lttng' -prune -o)" \
		'analysis/plugin/sink clib/lifecycle/last_thread'
}
