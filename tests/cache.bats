#!/usr/bin/env bats
# What a reader keeps so that the next question can skip the replay of births and deaths.
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/helpers.bash"

export LSAN_OPTIONS=detect_leaks=0 # babeltrace2 leaks what it was building when it meets damage
replayed=$BATS_FILE_TMPDIR/replayed rich=$BATS_FILE_TMPDIR/rich
files=trace/ust/uid/0/64-bit

setup_file() {
	start_daemon "$BATS_FILE_TMPDIR"
	gclife cc --trace -O1 -g "$programs/replayed.c" -o "$replayed" -lgc -pthread
	gclife record -q --heap --stacks -o "$rich" -- "$replayed" 4000 2>/dev/null
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	export XDG_CACHE_HOME=$PWD/caches GCLIFE_CACHE=always
	kept=$XDG_CACHE_HOME/gclife/replays
}

# ask QUESTION prints the answer and the status. In a question, @ stands for ./trace.
ask() {
	local words status=0
	read -ra words <<<"${1//@/trace}"
	gclife "${words[@]}" 2>&1 || status=$?
	echo "status $status"
}

# A reader that plays a kept file only renews its time. One that replays the trace makes a new file.
# The extra link keeps a new file from getting the same inode.
mark_kept() {
	rm -rf marked
	touch -d 2001-01-01 "$kept"/*
	cp -al "$kept" marked
}

# Prints what the readers have done since mark_kept.
fate() {
	local file fates=
	for file in "$kept"/*; do
		if [ ! "$file" -ef "marked/${file##*/}" ]; then
			fates+=recorded
		elif [ "$file" -nt "$replayed" ]; then
			fates+=played
		fi
	done
	echo "${fates:-untouched}"
}

# answers FATE QUESTION... checks that each answer is the same as without a cache.
answers() {
	local question
	for question in "${@:2}"; do
		GCLIFE_CACHE=never ask "$question" >expected
		mark_kept
		ask "$question" >got
		cmp expected got || fail "the answers to '$question' differ"
		equal "$question: $(fate)" "$question: $1"
	done
}

# Reads ./trace for the first time, and checks the main questions.
plays_alike() {
	rm -rf "$kept"
	ask 'report --json --by site @' >first
	answers played "$@" 'report --json --by site @'
	cmp first got
}

copy_of() {
	rm -rf trace
	cp -r --no-preserve=mode "$1" trace
}

@test "every question has the same answer from what the first one kept" {
	copy_of "$rich"
	plays_alike 'report @' 'report --json --by '{thread,process,host}' @' 'why --json @' 'holders --json @' \
		'check --max-alive node=1 @' 'diff --json @ @' 'diff --by holder @ @' 'tune --json @'
	# These need each stack's own site, which the others have merged.
	answers recorded 'report --json --by stack @'
	answers played 'report --sort peak_bytes --hide work @' 'export -o - --format '{csv,folded,perfetto,heapsnapshot}' @' \
		'report --json --by stack @' 'report --json @'
	contains "$(cat got)" '"complete": true'
	answers recorded 'report --json --by tag @'
	answers played 'report --json --by tag @'
	contains "$(cat got)" second
}

@test "a question that changes the replay, or needs each object, does not use the cache" {
	copy_of "$rich"
	ask 'report @' >/dev/null
	answers untouched 'report --json --focus make_cycle @' 'report --json --process replayed @' \
		'export -o - --format '{html,pprof}' @'
}

@test "sampled, unfinished, rotated and old traces have the same answers" {
	record '--sample 4k --deaths finalizer' "$replayed" 4000
	plays_alike 'report --hide work @' # without stacks, one file serves both kinds of question
	record --heap "$replayed" 4000 killed
	plays_alike 'report --json --by thread @' 'report @'
	contains "$(cat got)" '"complete": false'
	rm -r trace
	taskset -c "$(taskset -cp $$ | grep -oE '[0-9]+$')" gclife record -q --heap -o trace \
		--rotate "$(($(getconf _NPROCESSORS_CONF) * 512))k" -- "$replayed" 60000 2>/dev/null
	plays_alike 'why --json @'
	contains "$(cat got)" 'were kept in full'
	find trace -name '*.summary' -delete
	answers recorded 'report --json @'
	for old in "$root"/tests/traces/*-packed; do
		copy_of "$old"
		plays_alike
	done
}

@test "a trace that has changed in any way is replayed again" {
	copy_of "$root/tests/traces/2-sealed"
	rm "$files/.seal"
	plays_alike
	# The first packed event gets other records, while the file keeps its size and its time.
	touch -r "$files/gclife_0" time
	printf '\x07\x01\x00\x03\x05' | dd of="$files/gclife_0" bs=1 seek=512 conv=notrunc status=none
	touch -r time "$files/gclife_0"
	answers recorded 'report --json --by site @'
	run -1 cmp first got
	answers played 'report --json @'
	truncate -s 4096 "$files/gclife_1"
	answers recorded 'report --json @'
	answers played 'report --json @'
	contains "$(cat got)" 'is cut short'
	copy_of "$root/tests/traces/2-sealed" # it grows back
	answers recorded 'report --json @'
	copy_of "$rich"
	answers recorded 'report --json @'
}

@test "a kept file that is damaged, or that another build wrote, is replaced" {
	copy_of "$root/tests/traces/2-sealed"
	ask 'report @' >/dev/null
	for size in 0 3 -1 +1; do
		truncate -s "$size" "$kept"/*
		answers recorded 'report --json @'
	done
	printf damage | dd of="$(echo "$kept"/*)" bs=1 seek=900 conv=notrunc status=none
	answers recorded 'report --json @'
	mkdir bin
	cp "$prefix/bin/gclife" bin
	ln -s "$prefix"/{lib,libexec,share} .
	PATH=$PWD/bin:$PATH answers recorded 'report --json @'
}

@test "several readers at once have the same answer" {
	copy_of "$rich"
	GCLIFE_CACHE=never ask 'report --json @' >expected
	readers=()
	for i in 1 2 3 4; do
		ask 'report --json @' >"got$i" 3>&- &
		readers+=($!)
	done
	wait "${readers[@]}"
	for i in 1 2 3 4; do cmp expected "got$i"; done
	answers played 'report --json @'
}

@test "the cache is private and bounded, has no texts, and leaves the trace alone" {
	copy_of "$rich"
	before=$(find trace -printf '%p %s %C@\n')
	umask 0
	ask 'report --by tag @' >/dev/null
	equal "$(stat -c %a caches caches/gclife "$kept" "$kept"/* | xargs)" '700 700 700 600'
	equal "$(find trace -printf '%p %s %C@\n')" "$before"
	run -1 grep -aE 'second|replayed|struct' "$kept"/*
	touch -d 2002-01-01 "$kept"/old{1..40}
	truncate -s 256M "$kept/large"
	touch -d 2001-01-01 "$kept/large"
	ask 'report @' >/dev/null
	equal "$(find "$kept" -type f | wc -l) $(find "$kept" -type f -newer "$replayed" | wc -l)" '32 2'
	rm "$kept"/*
	truncate -s 256M "$kept/large"
	ask 'report @' >/dev/null
	[ ! -e "$kept/large" ]
}

@test "a reader that cannot keep anything says nothing of it" {
	copy_of "$root/tests/traces/2-sealed"
	expected=$(GCLIFE_CACHE=never ask 'report @')
	touch file
	equal "$(XDG_CACHE_HOME=$PWD/file ask 'report @')" "$expected"
	equal "$(unset XDG_CACHE_HOME HOME && ask 'report @')" "$expected"
	equal "$(ulimit -f 1 && ask 'report @')" "$expected"
	# Root can write anywhere, but leaves the home of another user alone.
	mkdir -m 555 home
	[ "$(id -u)" != 0 ] || chown nobody home
	equal "$(HOME=$PWD/home XDG_CACHE_HOME='' ask 'report @')" "$expected"
	equal "$(find . -name gclife)" ''
}

@test "by default, only a trace with many objects gets a cache" {
	unset GCLIFE_CACHE
	gclife report "$rich" >/dev/null
	[ ! -e caches ]
	record '' "$replayed" 100000
	plays_alike
}

# If this fails, decide whether analysis/model/checkpoint.c must transfer the new member, or whether
# analysis/reader/cache.c must heed the new interest. Then correct the count.
@test "the structures that the replay uses have no members that the cache does not know of" {
	counts=$(cc -fpreprocessed -E -P -w "$root/analysis/model/model.h" | awk '
		/^}/ && name { print name, count; name = "" }
		name { gsub(/\([^()]*\)/, ""); count += gsub(/[;,]/, "") }
		/^struct (thread|tag|process|interests|model) \{/ { name = $2; count = 0 }')
	equal "$(xargs <<<"$counts")" 'thread 3 tag 2 process 70 interests 13 model 31'
}
