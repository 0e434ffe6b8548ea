#!/usr/bin/env bats
# Traces that are cut short, changed or incomplete. traces/2-sealed has four processes of 301 objects:
# one in each of the two packets, of 4,096 bytes, of its two streams.
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/helpers.bash"

# For make sanitize: babeltrace2 leaks what it was building when it meets damage.
export LSAN_OPTIONS=detect_leaks=0

setup_file() { :; }
teardown_file() { :; }

stored=$root/tests/traces/2-sealed
files=trace/ust/uid/0/64-bit

# fresh sealed|unsealed. The relay's traces, and those of a session of one's own, have no seal.
fresh() {
	rm -rf trace
	cp -r --no-preserve=mode "$stored" trace
	[ "$1" = sealed ] || rm "$files/.seal"
}

# poke FILE OFFSET BYTES
poke() { printf %b "$3" | dd "of=$files/$1" bs=1 "seek=$2" conv=notrunc status=none; }

# gives BORN CAUSE
gives() {
	gclife report --json trace >report.json
	equal "$(query '[.complete, .total.born]')" "[false,$1]"
	contains "$(query '.problems[]')" "$2"
}

is_refused() {
	run -2 gclife report trace
	contains "$output" "$1"
}

@test "a sound trace is whole, with its seal or without, and without its indexes" {
	for kind in sealed unsealed; do
		fresh "$kind"
		equal "$(query '[.complete, .total.born]')" '[true,1204]'
		rm -r "$files/index"
		equal "$(query '[.complete, .total.born]')" '[true,1204]'
	done
}

@test "a stream that is cut short or missing is named, and the rest is read" {
	for kind in sealed unsealed; do
		for pair in 8000:903 4100:903 4096:903 100:602 0:602; do
			fresh "$kind"
			truncate -s "${pair%:*}" "$files/gclife_1"
			gives "${pair#*:}" 'gclife_1 is cut short'
		done
		rm "$files/gclife_1"
		gives 602 'gclife_1 is missing'
		rm "$files/gclife_0"
		is_refused 'gclife_0 is missing'
	done
}

@test "a stream that cannot be decoded does not end the others" {
	fresh unsealed
	poke gclife_0 86 '\x77' # the class of its first event
	gives 602 'The trace is damaged'
	fresh unsealed
	rm -r "$files/index"
	poke gclife_0 $((4096 + 20)) '\x77' # the class of stream in its second packet
	gives 903 'gclife_0 could be read only in part'
}

@test "an event whose time lies beyond its packet" {
	fresh unsealed
	poke gclife_0 97 '\x02'
	gclife report --json trace >report.json
	contains "$(query '.problems[]')" 'The trace is damaged'
}

@test "metadata that is cut short or missing gets the cause" {
	for kind in sealed unsealed; do
		for size in 10000 4200 100 10 0; do
			fresh "$kind"
			truncate -s "$size" "$files/metadata"
			is_refused 'metadata is cut short'
		done
		rm "$files/metadata"
		is_refused metadata
	done
	fresh unsealed
	sed -i 's/typealias/typealibi/' "$files/metadata"
	is_refused 'cannot parse its metadata'
}

@test "a newer format is refused, with what would read it" {
	fresh unsealed
	poke gclife_1 $((4096 + 98)) '\x63'
	is_refused 'format version 99'
	run -2 gclife export --format html -o page.html trace
	[[ $(babeltrace2 --version) == *' 2.0.'* ]] || return 0
	fresh unsealed
	poke metadata 35 '\x02\x00'
	is_refused 'CTF 2, which needs babeltrace2 2.1'
}

@test "a length that the trace merely claims allocates nothing" {
	[ -n "${GCLIFE_SANITIZED-}" ] || ulimit -v 500000
	fresh unsealed
	poke gclife_0 508 '\x00\x00\x00\x02' # 33 million words in its first packed event
	gives 602 'The trace is damaged'
	fresh unsealed
	sed -i 's/_words\[ __words_length \]/_words[ 00000777777777 ]/' "$files/metadata"
	is_refused 'cannot be read'
}

@test "the seal shows a changed name, to every command and to the plugin" {
	fresh sealed
	sed -i 's/struct leaf/struct loaf/' "$files/gclife_0"
	gives 1204 'gclife_0 has changed'
	contains "$(gclife why trace)" INCOMPLETE
	contains "$(gclife export --format folded -o - trace)" INCOMPLETE
	contains "$(BABELTRACE_PLUGIN_PATH=$prefix/lib/babeltrace2/plugins babeltrace2 trace -c sink.gclife.report -p json=yes)" 'gclife_0 has changed'
	run -2 gclife check --max-alive 'struct leaf=1000' trace
	fresh sealed
	echo '[(' >"$files/.seal"
	gives 1204 'checksums, cannot be read'
}

@test "a flipped bit never gives a wrong total as whole, even without a seal" {
	figures='if .complete then [.collections, .pauses.total_ns, .total] | tostring else "incomplete" end'
	fresh unsealed
	right=$(query "$figures")
	RANDOM=1
	for _ in $(seq 100); do
		targets=(gclife_0:3400 gclife_1:3400 gclife_0:100 metadata:13000 index/gclife_0.idx:160)
		target=${targets[RANDOM % 5]}
		file=${target%:*} offset=$((RANDOM % ${target#*:})) bit=$((1 << RANDOM % 8))
		byte=$(od -An -tu1 -j "$offset" -N 1 "$files/$file")
		poke "$file" "$offset" "$(printf '\\x%x' $((byte ^ bit)))"
		gclife report --json trace >>reports 2>>refusals || equal "$file $offset $bit: $?" "$file $offset $bit: 2"
		poke "$file" "$offset" "$(printf '\\x%x' "$byte")"
	done
	equal "$(jq -r "$figures" reports | LC_ALL=C sort -u)" "$right"$'\n'incomplete
}

@test "there may be more streams than the usual limit on open files" {
	fresh sealed
	for host in $(seq 30); do cp -r "$stored/ust" "trace/$host"; done
	chmod -R u+w trace
	ulimit -Sn 40
	equal "$(query '[.problems[] | select(startswith("The trace is damaged"))]')" '[]'
}
