#!/usr/bin/env bats
# A trace carries its own names. --symbols and debuginfod supply those that it lacks.
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/helpers.bash"
# shellcheck source=tests/server.bash
. "$BATS_TEST_DIRNAME/server.bash"
# shellcheck source=tests/outside.bash
. "$BATS_TEST_DIRNAME/outside.bash"

unset DEBUGINFOD_URLS
app="$BATS_TEST_TMPDIR/my äpp"

teardown() { end_started; }

# build_app 'COMPILER' [FLAG...] makes $app, with the sources, the program and its library.
build_app() {
	local compiler
	read -ra compiler <<<"$1"
	rm -rf "$app"
	cp -R "$programs/carried" "$app"
	chmod u+w "$app"
	(
		cd "$app" || exit
		"${compiler[@]}" -O1 -g -w -shared -fPIC store.c -o libstore.so -lgc "${@:2}"
		"${compiler[@]}" -O1 -g -w main.c -o main -L. -lstore "-Wl,-rpath,$app" -lgc "${@:2}"
	)
}

# Prints what the readers say of ./trace.
readings() {
	for by in type site stack; do gclife report --json --by $by trace || true; done
	gclife holders --json trace || true
	gclife why --json trace "$(gclife report --json trace | jq -r '.rows | max_by(.alive).name')" || true
	gclife export --format folded -o - trace || true
} 2>&1

# The readers must say the same from the program's files alone, as from the trace's names alone.
reads_the_same_without_files() {
	mv trace/names names
	readings >from-files
	mv names trace/names
	mv "$app" gone
	readings >from-names
	mv gone "$app"
	diff from-files from-names
}

has_names() {
	local name
	for name in "$@"; do contains "$(<from-names)" "$name"; done
	run -1 grep -E 'main\+0x|libstore.so\+0x|shown as numbers' from-names
}

# Replaces the program and its library with other builds, as a deployment does.
deploy_another() {
	cc -shared -fPIC -x c /dev/null -o other
	cp other "$app/new" && mv "$app/new" "$app/main"
	mv other "$app/libstore.so"
}

sites() { gclife report --json --by site "$@" | jq -r '[.rows[].name | sub(".*/"; "")] | sort | join(" ")'; }
all_sites='main.c:17 main.c:19 main.c:35 store.c:18'
has_all_sites() { [ "$(sites "$1" 2>/dev/null)" = "$all_sites" ]; }

@test "a recording reads the same without the program's files, however it was built and recorded" {
	for way in 'cc:--heap --stacks --hidden-pointers:' 'gclife cc --trace:--heap --stacks:' \
		'cc:--heap --plain:-Wl,--build-id=none'; do
		IFS=: read -r compiler options flag <<<"$way"
		build_app "$compiler" ${flag:+"$flag"}
		record_whole "$options" "$app/main"
		reads_the_same_without_files
		has_names main.c:17 store.c:18 '"recent"' '"shelf"'
		[[ $compiler = cc ]] || has_names next 'remember (main.c:17)'
		babeltrace2 trace >/dev/null
		babeltrace trace >/dev/null
	done
}

@test "the names are small, and have none of the program's data or source text" {
	build_app cc
	record_whole '--heap --stacks' "$app/main"
	zcat trace/names/* >text
	grep -q store_add text
	grep -q 'a secret' "$app/main"
	run -1 grep -aE 'a secret|GC_MALLOC|ELF' text
	between "$(cat trace/names/* | wc -c)" 100 8000
}

@test "a program that is removed or overwritten as soon as it has ended keeps its names" {
	build_app cc
	# shellcheck disable=SC2016 # for the inner shell
	record_whole '' sh -c '"$0/main"; cat /bin/sh >"$0/main"; rm "$0/libstore.so"' "$app"
	equal "$(sites trace)" "$all_sites"
}

@test "files that are replaced while the program runs, and a recorder that is killed" {
	build_app cc
	run_waiting gclife record -q --heap --rotate 64M -o trace -- "$app/main" wait
	deploy_another
	wait_for has_all_sites trace
	cp -R trace running
	exec 7>&-
	wait "$server"
	contains "$(gclife holders trace)" shelf
	equal "$(sites trace/ust/uid/*/*)" "$all_sites"

	build_app cc
	run_waiting gclife record -q -o killed -- "$app/main" wait
	wait_for has_all_sites killed
	kill -KILL "$server"
	exec 7>&-
	rm -r "$app"
	equal "$(sites killed), $(sites running)" "$all_sites, $all_sites"
	record '' true # this removes the killed recorder's session
}

@test "a dump has the names of a program whose files were replaced" {
	for options in '' --plain; do
		build_app cc
		run_waiting gclife record -q $options --flight $(($(getconf _NPROCESSORS_CONF) * 2))M -o "end$options" -- "$app/main" wait
		wait_for sh -c "ls -l /proc/$server/fd | grep -q gclife-held"
		deploy_another
		wait_for sh -c "rm -rf dumped; gclife dump -q -o dumped $server && gclife report --by site dumped | grep -q store.c"
		exec 7>&-
		wait "$server"
		equal "$(sites dumped), $(sites "end$options")" "$all_sites, $all_sites"
	done
}

@test "a snapshot has its names, and no copy of a file" {
	for compiler in cc 'gclife cc --trace'; do
		build_app "$compiler"
		run_waiting "$app/main" wait
		snapshot_whole "$server"
		end_server
		reads_the_same_without_files
		has_names 'struct entry' '"recent"' '"shelf"' next
		equal "$(grep -rlaP '\x7fELF' trace)" ''
	done
}

@test "findings name their variables and lines without the program's files" {
	mkdir "$app"
	cc -g -DSAMPLES "$programs/overheads.c" -o "$app/main" -lgc -pthread
	for way in static:large_roots threads:stacks disable:collection_disabled; do
		record_whole '' "$app/main" "${way%:*}"
		contains "$(query '.findings[].kind')" "${way#*:}"
		mv trace/names names
		gclife report --json trace >from-files
		mv names trace/names
		mv "$app" gone
		gclife report --json trace | diff from-files -
		mv gone "$app"
	done
}

@test "attach to a Crystal program gives the user's lines and String, which outlast the program" {
	needs crystal
	build_app cc
	(cd "$app" && gclife crystal --trace build keys.cr)
	run_waiting "$app/keys"
	in_background gclife attach -q -o trace "$server" 2>attach.log
	attached=$!
	wait_for grep -qs 'recording process' attach.log
	for _ in 1 2 3; do ask more; done
	kill "$attached"
	wait "$attached"
	[ ! -e "/dev/shm/gclife-questions-$server" ]
	reads_the_same_without_files
	has_names SESSIONS Session
	gclife report --json --by site --focus '^String$' trace >strings.json
	between "$(jq '[.rows[] | select(.name | endswith("keys.cr:11")).born] | add' strings.json)" 600 1200
}

@test "damaged names are not believed" {
	build_app cc
	record_whole '' "$app/main"
	rm -r "$app"
	file=$(echo trace/names/*)
	zcat "$file" | sed 's/store_add/store_odd/' | gzip >changed
	mv changed "$file"
	contains "$(query '.notes[]' site)" 'is damaged, so some names may be missing'
	run -1 grep store_odd <(report site)
}

# Leaves a trace of the stripped program, and its debug files under other names in ./symbols.
record_stripped() {
	build_app cc
	mkdir -p symbols/deep
	cp "$app/main" symbols/whole
	objcopy --only-keep-debug "$app/libstore.so" symbols/deep/part.debug
	strip "$app/main" "$app/libstore.so"
	record_whole '--heap --stacks' "$app/main"
}

@test "one note names the stripped files, and --symbols finds their symbols by build id" {
	record_stripped
	equal "$(query '[.notes[] | select(contains("--symbols"))] | length' site)" 1
	contains "$(query '.notes[]' site)" 'main has no symbols'
	equal "$(sites --symbols symbols trace)" "$all_sites"
	rm -r "$app" trace/names
	equal "$(sites --symbols symbols trace)" "$all_sites"
	contains "$(gclife holders --symbols symbols trace)" shelf
	equal "$(gclife report --json --symbols symbols trace | jq -c .notes)" '[]'
	contains "$(query '.notes[]' site)" 'cannot be read any more, and '

	mkdir other
	build_app cc -O2
	cp "$app/main" "$app/libstore.so" other
	contains "$(sites --symbols other trace)" main+0x
	run -2 gclife report --symbols missing trace
	contains "$output" '--symbols missing: No such file'
}

# bats test_tags=long
@test "readers download symbols from a debuginfod server, and a recording never asks it" {
	needs debuginfod
	record_stripped
	# The server cannot be told where to listen, so it gets a network that has only loopback.
	unshare -n true || skip 'this user cannot make a network namespace'
	cat >inside <<-'END'
		ip link set lo up
		debuginfod -vv -d :memory: -p 8002 -t 0 -g 0 -F symbols 2>server.log &
		trap "kill $!; wait" EXIT
		export DEBUGINFOD_URLS=http://127.0.0.1:8002 DEBUGINFOD_CACHE_PATH=$PWD/cache
		for _ in $(seq 300); do
			[ "$(grep -c 'recorded buildid' server.log)" -lt 2 ] || break
			sleep 0.1
		done
		gclife record --stacks -o again -- sh -c 'echo "$DEBUGINFOD_URLS"; "$0"' "$1/main" >inherited 2>/dev/null
		grep -c ' GET /buildid' server.log >asked
		gclife report --json --by site trace >downloaded.json 2>progress
	END
	env -u http_proxy -u HTTP_PROXY -u all_proxy -u ALL_PROXY unshare -n bash inside "$app" 3>&-
	equal "$(<inherited) $(<asked)" 'http://127.0.0.1:8002 0'
	equal "$(jq -r '[.rows[].name | sub(".*/"; "")] | sort | join(" ")' downloaded.json)" "$all_sites"
	grep -q ' GET /buildid' server.log
	contains "$(<progress)" 'downloading symbols for main'
}
