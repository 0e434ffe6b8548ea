#!/usr/bin/env bats
# Calls go one way, as the symbols of the objects and the variables of a running process show.
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/helpers.bash"

runtime_layers='base libgc trace languages objects stacks snapshots checks calls control lifecycle api hooks'

# calls_within FOLDER [TEST-OF-FIND...] leaves ./calls.
calls_within() {
	local sources
	mapfile -t sources < <(cd "$root" && find "$@" -name '*.c')
	"$root/tests/calls-between" "$GCLIFE_BUILD" "${sources[@]}" >calls
	[ -s calls ]
}

# against_the_order 'FOLDER...' prints each line of ./calls that does not go to the same folder or an earlier one.
against_the_order() {
	awk -v order="$1" 'BEGIN { for (n = split(order, names); n; n--) rank[names[n]] = n }
		{ split($1, user, "/"); split($2, used, "/") }
		!rank[user[2]] || rank[user[2]] < rank[used[2]]' calls
}

runtime_calls() { calls_within clib ! -path '*/lttng/*' ! -path '*/unscanned/*'; }

@test "the runtime has no cycle of calls, and each layer calls only those before it" {
	runtime_calls
	tsort calls >/dev/null
	equal "$(against_the_order "$runtime_layers")" ''
	contains "$(cat calls)" 'clib/hooks/allocate.c clib/lifecycle/birth.c'
	echo 'clib/lifecycle/birth.c clib/hooks/allocate.c' >>calls
	run -1 tsort calls
	equal "$(against_the_order "$runtime_layers")" 'clib/lifecycle/birth.c clib/hooks/allocate.c'
}

# Prints "FILE FILE VARIABLE" for each variable of the first file that holds a function of the second.
stored_functions() {
	gclife cc --trace=objects,calls "$programs/stored_functions.c" -o stored -lgc
	record_whole '--heap --stacks --hidden-pointers' ./stored
	nm -nSl --defined-only "$prefix/lib/libgclife.so" | awk 'NF == 5' >symbols
	while read -r place value; do
		awk -v place="$place" -v value="$value" '
			{ sub(/:[0-9]+$/, "", $5); sub(/.*\/clib\//, "clib/", $5) }
			$1 "" <= place "" && $3 ~ /^[bBdD]$/ { variable = $4; owner = $5; start = $1; size = $2 }
			$1 "" == value "" { provider = $5 }
			END { if (variable && provider) print owner, provider, variable, start, size }' symbols |
			while read -r owner provider variable start size; do
				((0x$place >= 0x$start + 0x$size)) || echo "$owner $provider $variable"
			done
	done <stdout | grep '^clib/.* clib/' | sort -u
}

@test "only the listener for libgc's collections leads from a lower layer to a higher one" {
	readelf -S "$prefix/lib/libgclife.so" | grep -q debug_info || skip 'this build has no -g'
	stored_functions >stored.list
	runtime_calls
	grep -v ' listener$' stored.list | cut -d ' ' -f 1,2 >>calls
	tsort calls >/dev/null
	cp stored.list calls
	equal "$(against_the_order "$runtime_layers" | cut -d ' ' -f 1,3 | sort -u)" 'clib/objects/collection.c listener'
}

@test "the tools have no cycle of calls either, and their folders call only those before them" {
	for folder in clib/trace/lttng common recorder cli; do
		calls_within "$folder"
		tsort calls >/dev/null
	done
	calls_within compiler_backend
	tsort calls >/dev/null
	equal "$(against_the_order 'emit parse rewrite hosts driver')" ''
	calls_within analysis
	tsort calls >/dev/null
	equal "$(against_the_order 'text model languages symbols names reader heap report calls tune findings compare export load plugin')" ''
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
	equal "$(users_of 'stdout|stderr|(__)?printf(_chk)?|puts|g_print(err)?|exit' analysis compiler_backend recorder format common clib -path '*/lttng' -prune -o)" \
		'analysis/plugin/sink clib/lifecycle/last_thread'
}
