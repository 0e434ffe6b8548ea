#!/usr/bin/env bats
# A recording that traces nothing gives the cause and leaves nothing, and nor does one that is killed.
# shellcheck disable=SC2016 # for inner shells
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/helpers.bash"
# shellcheck source=tests/server.bash
. "$BATS_TEST_DIRNAME/server.bash"

setup_file() {
	start_daemon "$BATS_FILE_TMPDIR"
	build_server
}

teardown() { end_started; }

# explains CAUSE COMMAND...
explains() {
	record '' "${@:2}"
	equal "$(grep ^gclife: stderr)" "gclife: nothing was traced: $1"
	[ ! -e trace ]
}

@test "record gives the one cause for which nothing was traced" {
	unloaded='before it or any program that it started had loaded libgc'
	echo 'syntax error' >broken.c
	explains "gclife failed with status 1 $unloaded" gclife cc --trace broken.c
	explains "sh was ended by signal 15 (Terminated) $unloaded" sh -c 'kill $$'
	explains 'gclife does not link libgc, and no program that it started was seen to load it' gclife --version
	cp "$BATS_FILE_TMPDIR/server" .
	explains './server loaded libgc, but allocated nothing through it' sh -c './server </dev/null; false'
	cc "$cases/cycles.c" -o own -l:libgc.a -pthread
	explains 'sh started a program that has libgc linked in statically, which takes a build with --trace' sh -c './own; true'
}

@test "a Nim package whose test does not compile is not told to rebuild" {
	needs nimble
	mkdir tests .nimble
	echo '[]' >.nimble/packages_official.json # or nimble would download it
	printf '%s\n' version=\"0.1.0\" author=\"a\" description=\"a\" license=\"MIT\" >np.nimble
	echo 'syntax error here(' >tests/t1.nim
	HOME=$PWD explains 'gclife failed with status 1 before it or any program that it started had loaded libgc' \
		gclife nimble --trace test
}

@test "no folder is left, though another program uses LTTng meanwhile" {
	serve
	order s1
	grep -q lttng-provider "/proc/$server/maps"
	run -127 gclife record -o new/trace -- ./typo
	run -0 gclife record -o new/trace -- true
	contains "$output" 'nothing was traced: true does not link libgc'
	run -0 gclife attach --no-snapshot -o new/trace --for 0.01 "$server"
	contains "$output" "nothing was traced: process $server allocated nothing"
	[ ! -e new ]
}

@test "attach names what keeps a process from the daemon" {
	unshare --mount true 2>/dev/null || skip 'this user may make no namespaces'
	serve unshare --mount sh -c 'mount -t tmpfs tmpfs /run/lttng; mount -t tmpfs tmpfs /dev/shm; exec "$0"'
	order s1
	run -0 gclife attach -o trace --for 0.01 "$server"
	contains "$output" "no allocation was traced: process $server does not share /run/lttng"
	contains "$output" 'a snapshot with'
}

@test "the next recording clears up after a recorder that was killed, and only after that" {
	shared=$(mktemp -d)
	cp -a "$prefix" "$shared/prefix"
	mkdir -p "$shared/tmp/gclife-master"
	as_user=()
	if [ "$(id -u)" = 0 ]; then
		chown -R nobody "$shared"
		as_user=(setpriv --reuid nobody --regid nogroup --clear-groups)
	fi
	# A user without a home has a session daemon in each recorder's folder.
	recorder=("${as_user[@]}" env -C "$shared" -u LTTNG_HOME HOME=/nonexistent "TMPDIR=$shared/tmp" "$shared/prefix/bin/gclife" record)
	mkfifo input
	in_background "${recorder[@]}" -o first -- sh -c 'echo ready; exec cat <&5' 5<>input >ready
	wait_for test -s ready
	daemon=$(cat "$shared"/tmp/gclife-*/.lttng/lttng-sessiond.pid)
	"${recorder[@]}" -- true 3>&-
	equal "$(find "$shared/tmp" -mindepth 1 -maxdepth 1 | wc -l)" 2
	is_running "$daemon"
	program=$(pgrep -P $! -x cat)
	kill -KILL $! "$program"
	wait $! || true
	"${recorder[@]}" -- true 3>&-
	equal "$(ls "$shared/tmp")" gclife-master
	run ! is_running "$daemon"
	rm -rf "$shared"
}
