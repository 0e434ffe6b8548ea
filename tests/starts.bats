#!/usr/bin/env bats
# What keeps a recording's start, its end and its stacks cheap.
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/helpers.bash"

# Prints the turns of each stack, such as "lrrl", and its bytes.
turns() {
	gclife export --format folded -o - trace |
		awk -F ';' '/descend/ { way = ""; for (i = 1; i <= NF; i++) way = way ($i ~ /^left/ ? "l" : $i ~ /^right/ ? "r" : $i ~ /^in_thread/ ? "t" : "")
			sub(/.* /, ""); bytes[way] += $0 } END { for (way in bytes) print way, bytes[way] }' | LC_ALL=C sort
}

@test "thousands of stacks are packed, and each keeps its own frames and its own objects" {
	printf '%s\n' {,t}{l,r}{l,r}{l,r}{l,r}{l,r}{l,r}{l,r}{l,r}{l,r}{l,r}{l,r}{l,r} |
		awk '{ skip = /^t/; size = 16; for (i = 1; i <= 3; i++) size += substr($0, skip + i, 1) == "r" ? 8 * 2 ^ i : 0
			print $0, size * (2 - skip) }' | LC_ALL=C sort >expected
	build "$programs/many_stacks.c" -O0
	gclife record -o trace --stacks -- ./traced 2>summary
	contains "$(cat summary)" '12,288 objects born (885 kB)'
	run -1 grep INCOMPLETE summary
	diff expected <(turns)
	babeltrace2 --plugin-path "$prefix/lib/babeltrace2/plugins" trace -c filter.gclife.expand >events
	between "$(grep -c 'gclife:stack:' events)" 4096 4200
	equal "$(grep -c 'gclife:object_instance.*many_stacks.c:28' events)" 12288
	record_whole --stacks ./untraced
	diff expected <(turns)
}

@test "the summary of a recording is whole when an interpreter's types share packed stacks" {
	needs guile
	gclife record -o trace --stacks -- guile -c '(use-modules (system base compile))' 2>summary
	babeltrace2 trace/ust | grep -q gclife:stacked_sites
	run -1 grep INCOMPLETE summary
	equal "$(gclife report trace | grep 'objects born')" "$(grep 'objects born' summary)"
}

@test "a stack that is too deep to remember keeps its innermost frames, down to the last level" {
	gclife cc --trace -O0 -g "$programs/deep_stacks.c" -o traced -lgc
	record_whole --stacks ./traced
	for name in first second; do
		equal "$(report stack | jq -c --arg name "$name" '[.rows[] | [.born, ([.frames[] | select(.function == $name)] | length)]
			| select(.[1] > 0)] | [(map(.[0]) | add), (map(select(.[1] < 127)) | sort) == [range(1; 127) | [3, .]]]')" '[9000,true]'
	done
}

@test "a session daemon that gclife starts has short waits, and still ends in order" {
	run_as_new_user <<'END'
gclife cc --trace program.c -o program -lgc
gclife record --quiet -o trace -- sh -c './program >/dev/null; daemon=$(cat .lttng/lttng-sessiond.pid)
	echo $daemon $(pgrep -P $daemon) >pids; cat /proc/$(pgrep -P $daemon lttng-consumerd)/maps /proc/self/maps >maps'
for pid in $(cat pids); do ps -o stat= -p $pid | grep -v Z || true; done
find .lttng ! -type d -printf "%f\n"
grep -c 'r-xp.*/short-waits.so' maps
gclife report --json trace | jq .complete
END
	equal "$(xargs <printed)" 'gclife-recordings 1 true'
}

@test "gclife itself does not load the HTTP server's libraries" {
	contains "$(ldd "$prefix/lib/gclife/http.so")" libmicrohttpd
	run -1 grep -E 'microhttpd|gnutls' <(ldd "$prefix/bin/gclife")
}
