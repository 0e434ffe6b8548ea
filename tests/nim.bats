#!/usr/bin/env bats
# gclife nim, with the system's Nim and with the Nim 2 that NIM2 names.
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/helpers.bash"

setup() {
	needs nim
	cd "$BATS_TEST_TMPDIR" || return
}

compile() { gclife nim --trace c --hints:off "$@"; }

check_kinds() {
	cp "$cases/kinds.nim" .
	compile kinds.nim
	for mode in "${modes[@]}"; do
		record_whole "$mode" ./kinds
		equal "$(cat stdout)" ok
		objects Node 1000 0 1000
		objects 'Box[int]' 3000 0 1
		objects 'Box[float]' 5000 0 1
		objects Refused 70 0 0
		equal "$(row Handle .born) $(row kinds.nim:22 .born site)" '900 3000'
	done
}

check_places() {
	cp "$programs/places.nim" .
	for flags in -d:debug -d:release '-d:release --debugger:native --exceptions:goto --cc:clang'; do
		read -ra flags <<<"$flags"
		compile --threads:on "${flags[@]}" places.nim
		record_counted '' ./places
		equal "$(query '[.rows[] | select(.name | test("^places.nim:(2[2-7]|3[15])$")) | [.name[11:], .types[0], .born]] | sort | .[]' site)" \
			'["22","Item",1]
["23","seq[int]",1]
["24","string",1]
["25","Pair[string, seq[float]]",1]
["26",null,1]
["27",null,1]
["31","ref int",1]
["35","Item",1500]'
		equal "$(row ValueError .born) $(row 'ref object at places.nim:13' .born)" '1 1'
	done
}

check_documents() {
	cp "$cases/documents.nim" .
	compile -d:release documents.nim
	"${NIM:-nim}" c --hints:off -d:release --mm:boehm -o:untraced documents.nim
	cc -O2 -shared -fPIC "$programs/count.c" -o count.so
	COUNT_FILE=untraced.count LD_PRELOAD=$PWD/count.so ./untraced 100 >expected
	for mode in "${modes[@]}" --stacks; do
		record_whole "$mode" ./documents 100
		equal "$(cat stdout) $(query .total.born)" "$(cat expected untraced.count | paste -sd ' ')"
	done
	contains "$(query '.rows[].name' stack)" 'parseJson < '
	record_counted '' ./documents
	between "$(query .total.born)" 6000000 6060000
	equal "$(query '[.rows[] | select(.name | startswith("documents.nim:") | not).born] | add < 100' site)" true
	# 300 documents of 164 nodes are cached. The other nodes are gone within a collection or two.
	between "$(row JsonNode .alive)" 49200 49600
	equal "$(row JsonNode '([.alive_collections_survived[] | select(.from >= 16).count] | add) > .alive * 0.7')" true
	equal "$(row JsonNode '([.collections_survived[] | select(.from < 2).count] | add) > .died * 0.95')" true
	record_whole '' ./untraced 100
	equal "$(query .total.born)" "$(cat untraced.count)"
}

check_switching() {
	echo 'echo @[1, 2].len' >small.nim
	for _ in 1 2; do
		gclife nim c -r --hints:off --mm:boehm --nimcache:cache small.nim
		run -1 grep -c gclife small
		compile -r --nimcache:cache small.nim
		contains "$(nm small)" gclife_note
	done
}

@test "The system's Nim: each kind of object" { check_kinds; }
@test "Nim 2: each kind of object" { use_nim2 && check_kinds; }
@test "The system's Nim: sites are Nim lines" { check_places; }
@test "Nim 2: sites are Nim lines" { use_nim2 && check_places; }
# bats test_tags=long
@test "The system's Nim: documents, rebuilt and not" { check_documents; }
@test "Nim 2: documents, rebuilt and not" { use_nim2 && check_documents; }
@test "The system's Nim: turning --trace on and off links nothing stale" { check_switching; }
@test "Nim 2: turning --trace on and off links nothing stale" { use_nim2 && check_switching; }

@test "another build of gclife compiles everything again" {
	echo 'echo 1' >small.nim
	compile --nimcache:cache small.nim
	cp -a "$prefix" upgraded
	echo >>upgraded/bin/gclife
	upgraded/bin/gclife nim --trace c --hints:off --nimcache:cache small.nim
	equal "$(find cache -name '@msmall.nim.c.o' | wc -l)" 2
}

@test "a project in a folder with spaces and accents, with C of its own" {
	mkdir 'mön projet' && cd 'mön projet'
	cp "$programs"/library.[ch] .
	cat >mixed.nim <<-'END'
		{.compile: "library.c".}
		proc make(): pointer {.importc: "library_make".}
		for i in 1 .. 50: discard make()
		echo newSeq[float](3).len
	END
	compile --nimcache:'my cache' mixed.nim
	record_whole '' ./mixed
	equal "$(row 'struct theirs' .born) $(row 'seq[float]' .born)" '50 1'
}

@test "another memory manager or backend is refused" {
	run -2 gclife nim --trace c --mm:orc program.nim
	contains "$output" 'leave out --mm:orc'
	run -2 gclife nim --trace cpp program.nim
}

@test "a command that makes no C gets none of gclife's options" {
	echo 'echo paramCount(), " ", defined(gclife)' >script.nims
	for command in 'e script.nims one' script.nims --version; do
		read -ra words <<<"$command"
		equal "$(gclife nim --trace --hints:off "${words[@]}" 2>&1)" "$(nim --hints:off "${words[@]}" 2>&1)"
	done
	echo 'task greet, "": echo defined(gclife)' >config.nims
	run -0 gclife nim --trace --hints:off greet
	equal "$output" "gclife: warning: 'nim greet' is not a command that compiles to C, so it runs without tracing"$'\nfalse'
}

check_configured_memory() {
	mkdir src
	echo 'type T = ref object
for i in 1 .. 70: discard T()
echo defined(boehmgc), defined(js)' >src/small.nim
	echo --mm:orc >nim.cfg
	compile src/small.nim
	record_whole '' src/small
	equal "$(cat stdout) $(row T .born)" 'truefalse 70'
	rm nim.cfg src/small
	echo 'switch("gc", "arc")' >src/config.nims
	equal "$(gclife nim --trace r --hints:off src/small 2>/dev/null) $(ls src)" $'truefalse config.nims\nsmall.nim'
}

@test "The system's Nim: a memory manager in a configuration file gives way" { check_configured_memory; }
@test "Nim 2: a memory manager in a configuration file gives way" { use_nim2 && check_configured_memory; }
