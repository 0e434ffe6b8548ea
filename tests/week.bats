#!/usr/bin/env bats
# A recording that is left on: summaries under --rotate and --flight, restarts, and a service's end.
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/helpers.bash"

bound=$(($(getconf _NPROCESSORS_CONF) * 1024)) # in kilobytes
service=$BATS_FILE_TMPDIR/service stacks=$BATS_FILE_TMPDIR/stacks

setup_file() {
	start_daemon "$BATS_FILE_TMPDIR"
	gclife cc --trace -O1 -g "$programs/long_service.c" -o "$service" -lgc
	gclife cc --trace -O1 -g "$cases/answers/many_stacks.c" -o "$stacks" -lgc
}

teardown() {
	[ -z "${started-}" ] || finish || true
}

# Each processor has its own share of the bound, so the recorder is kept on one of them.
pinned() { taskset -c "$(taskset -cp $$ | grep -oE '[0-9]+$')" "$@"; }

# bounded 'OPTIONS' ARGUMENT... records the service to ./trace, which may exist.
bounded() {
	local options
	read -ra options <<<"$1"
	pinned gclife record -q -o trace "${options[@]}" -- "$service" "${@:2}" >stdout
	gclife report --json trace >report.json
}

# start ROUNDS COMMAND... runs the command in the background, until the service has done the rounds.
start() {
	rm -f orders stdout
	mkfifo orders
	"${@:2}" <orders >stdout 3>&- &
	started=$!
	exec {orders}>orders
	wait_for grep -qx "ready $1" stdout
}

finish() {
	exec {orders}>&-
	wait "$started"
	started=
}

leaks() { query '[.findings[] | select(.kind == "growth") | [.name, .holder]]'; }
held() { gclife why --json "${@:2}" trace "$1" | jq .objects; }
disk() { du -sk trace | cut -f 1; }

has_whole_counts() {
	contains "$(query '.problems[0]')" 'were kept in full'
	equal "$(query '[.problems[1:], .total.born, .total.freed]')" "[[],$(tr -d '[' <stdout)"
	objects 'struct page' 20000 0 2000
	objects 'struct session' 2000 0 2000
}

@test "any window has the counts, the growth and the holders of the whole run" {
	for option in --rotate --flight; do
		rm -rf trace
		bounded "--heap $option ${bound}k" 20000 10
		has_whole_counts
		equal "$(leaks)" '[["struct session","sessions"]]'
		run -1 grep 'may be wrong' <(query '.findings[] | select(.kind == "growth")')
		between "$(held 'struct page' --snapshot exit)" 2000 2012
		equal "$(held 'struct session' --snapshot exit)" 2000
		equal "$(query '.total | [.born, .alive]' thread)" "$(query '.total | [.born, .alive]')"
		equal "$(gclife report --json --focus 'struct session' trace | jq .total.alive)" 2000
		between "$(disk)" 200 "$bound"
	done
	# The peak, the collections and the live bytes are those of the same run without a bound.
	windowed=$(query '[.total.peak_bytes, .collections]')
	record_whole '' "$service" 20000 10
	jq -e '[.[0], .[1]] | transpose | all(.[0] / .[1] | . > 0.9 and . < 1.1)' \
		<<<"[$windowed, $(query '[.total.peak_bytes, .collections]')]"
}

@test "without its summary, a window does not take a full cache for a leak" {
	bounded "--rotate $((bound / 2))k" 20000 0
	equal "$(leaks) $(row 'struct page' .born)" '[] 20000'
	summary=$(find trace -name '*.summary')
	truncate -s -1 "$summary"
	gclife report --json trace >report.json
	contains "$(query .problems)" "$summary cannot be read"
	contains "$(query .problems)" 'Objects born earlier are not counted'
	equal "$(leaks)" '[]'
}

@test "a trace that is still being rotated, or is dumped, has the leak and its holder" {
	start 20000 pinned gclife record -q --heap --rotate "${bound}k" -o trace -- "$service" 20000 10 wait
	wait_for trace_shows 'any(.rows[]; .name == "struct session" and .born == 2000) and
		any(.findings[]; .name == "struct session" and .holder == "sessions")'
	finish
	rm -r trace
	start 20000 pinned gclife record -q --heap --flight "${bound}k" -o last -- "$service" 20000 10 wait
	gclife dump -q -o trace "$(pgrep -P "$(pgrep -P "$started" gclife)" -x service)"
	equal "$(query '[.problems[] | select(test("were kept in full|is a dump") | not)]')" '[]'
	equal "$(leaks) $(held 'struct session' --snapshot 1)" '[["struct session","sessions"]] 2000'
}

# Prints the kilobytes of the recorder's own memory, after a program with that many stacks.
memory_after() {
	# shellcheck disable=SC2016 # for the inner shell
	gclife record -q --stacks -o "trace$1" -- sh -c '"$@"; grep RssAnon "/proc/$PPID/status"' sh "$stacks" "$1" | tr -dc 0-9
}

# A copy of each stack would take about 45 MB. Up to 13 MB of debug information may be loaded in one
# run and not in the other, since the recorder holds that only while it looks up a process's names.
@test "the recorder's memory does not grow with the stacks that a top may ask for" {
	[ -z "${GCLIFE_SANITIZED-}" ] || skip 'AddressSanitizer holds freed memory back'
	few=$(memory_after 1000)
	between "$(memory_after 60000)" 100 $((few + 20000))
}

@test "a summary that has no room for every stack keeps its lines, and the bound" {
	pinned gclife record -q --stacks --rotate "$((bound / 2))k" -o trace -- "$stacks" "$((bound * 10))"
	equal "$(query '[.rows[] | [(.name | sub(".*/"; "")), .born]]' site)" "[[\"many_stacks.c:24\",$((bound * 10))]]"
	between "$(disk)" 100 "$((bound / 2))"
}

@test "a restart records again within the one bound, and removes only gclife's own files" {
	bounded "--heap --rotate ${bound}k" 20000 10
	mkdir outside trace/run-3
	own=(trace/notes trace/run-3/metadata.txt "$(dirname "$(find trace -name metadata)")/.notes" outside/file)
	touch "${own[@]}"
	ln -s "$PWD/outside" trace/snapshots
	bounded "--heap --rotate ${bound}k" 20000 10
	equal "$(query '[.problems[1:], (.rows[] | select(.name == "struct session") | .alive)]')" '[[],4000]'
	for _ in 1 2 3 4 5 6 7 8; do
		pinned gclife record -q --heap --rotate "${bound}k" -o trace -- "$service" 3000 10 >stdout
		between "$(disk)" 200 "$bound"
	done
	equal "$(gclife report --json trace/run-11 | jq -c '[.total.born, .total.freed]')" "$(cat stdout)"
	run -1 grep damaged <(gclife report trace)
	ls "${own[@]}" trace/snapshots
}

@test "a folder is used again only if a bounded recording has left it, and has ended" {
	gclife record -q -o trace -- "$service" 1 0
	run -2 gclife record --rotate "${bound}k" -o trace -- "$service" 1 0
	contains "$output" 'is not empty'
	start 1 gclife record -q --rotate "${bound}k" -o busy -- "$service" 1 0 wait
	run -2 gclife record --rotate "${bound}k" -o busy -- "$service" 1 0
	contains "$output" 'another gclife is recording'
	finish
	run -2 gclife record -o busy -- "$service" 1 0
	gclife record -q --rotate "${bound}k" -o unused -- true
	[ ! -e unused ]
}

@test "SIGTERM to every process at once keeps the totals and the snapshots, and ends them all" {
	{
		echo "cat >service.c <<'END'" && cat "$programs/long_service.c" && echo END
		cat <<-'END'
			gclife cc --trace service.c -o service -lgc
			mkfifo orders
			gclife record -q --heap -o trace -- ./service 3000 10 wait <>orders >stdout &
			recorder=$!
			until grep -q ready stdout; do sleep 0.05; done
			tree() { echo "$1"; for child in $(pgrep -P "$1"); do tree "$child"; done; }
			daemon=$(cat .lttng/lttng-sessiond.pid)
			kill $(tree "$daemon")
			sleep 0.5 # a daemon that obeyed would be gone by now
			kill $(tree "$recorder")
			wait "$recorder" || echo "$?"
			gclife report --json trace | jq .complete
			gclife why --json --snapshot exit trace 'struct session' | jq .objects
			ps -o stat= -p "$daemon" | grep -v Z || echo gone
		END
	} | run_as_new_user
	equal "$(xargs <printed)" '143 true 300 gone'
}

@test "the daemon of a recorder that was killed still ends at SIGTERM" {
	run_as_new_user <<-'END'
		mkfifo orders
		gclife record -q -o trace -- sh -c 'echo $$; exec cat' <>orders >stdout &
		until [ -s stdout ]; do sleep 0.05; done
		kill -KILL $! "$(cat stdout)"
		daemon=$(cat .lttng/lttng-sessiond.pid)
		kill "$daemon"
		while ps -o stat= -p "$daemon" | grep -qv Z; do sleep 0.05; done
		gclife record -q -o again -- true 2>/dev/null # it removes what the first has left
		echo gone
	END
	equal "$(cat printed)" gone
}

@test "why and holders are scaled like the report, which says what sampling hides" {
	record_whole '--heap --sample 2k' "$service" 10000 1
	alive=$(row 'struct session' .alive) bytes=$(row 'struct session' .alive_bytes)
	between "$alive" 8000 12000
	between "$(held 'struct session' --snapshot exit)" $((alive - 1)) $((alive + 1))
	retained=$(gclife holders --json --snapshot exit trace | jq '.holders[] | select(.name == "sessions") | .retained_bytes')
	between "$retained" $((bytes * 999 / 1000)) $((bytes * 1001 / 1000))
	contains "$(query .notes)" 'too small to be seen until it has gained about 32.8 kB'
}

@test "after attach, a cache that replaces its older objects is no leak, and a leak beside it is one" {
	for option in --quiet --no-snapshot; do
		rm -rf trace
		start 3000 env GC_FREE_SPACE_DIVISOR=12 "$service" 3000 4 wait
		gclife attach -q "$option" -o trace "$started" 2>attached 3>&- {orders}>&- &
		attach=$!
		wait_for grep -q 'recording process' attached
		echo 1900 >&"$orders"
		wait_for grep -qx 'ready 4900' stdout
		kill -TERM "$attach"
		wait "$attach"
		finish
		equal "$(query '[.findings[] | select(.kind == "growth") | .name]')" '["struct session"]'
	done
}

@test "systemd accepts the unit on the page about production" {
	needs systemd-analyze
	sed -n '/^\[Unit\]/,/^WantedBy/p' "$root/docs/faults.md" >shop.service
	grep -q '^ExecStart=.* gclife record' shop.service
	run -0 systemd-analyze verify --man=no "$PWD/shop.service"
	run -1 grep shop.service <<<"$output"
	sed -i 's/^Restart=.*/Restart=sometimes/' shop.service
	contains "$(systemd-analyze verify --man=no "$PWD/shop.service" 2>&1)" shop.service
}
