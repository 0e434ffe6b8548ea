#!/usr/bin/env bats
# gclife export --format heapsnapshot, read by memlab and by the parser of Chrome's DevTools.
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/helpers.bash"

# read_with READER [OPTION...] exports ./trace, and leaves what the reader found in ./seen.json.
read_with() {
	[ -n "${HEAP_READERS-}" ] || skip 'HEAP_READERS names no folder; ./dev test needs npm to install the readers'
	gclife export --format heapsnapshot -o out.heapsnapshot "${@:2}" trace 2>said
	NODE_PATH=$HEAP_READERS/node_modules HOME=$PWD TMPDIR=$PWD node "$root/tests/heap-readers/read.cjs" "$1" out.heapsnapshot >seen.json
}

seen() { jq -cr "$@" seen.json; }

@test "both readers find each object, field and root that the program made" {
	build "$cases/retained.c"
	record_whole --heap ./traced
	for reader in memlab devtools; do
		read_with "$reader" --snapshot exit
		equal "$(seen '.types | [."struct session", ."struct bucket", ."struct frame", ."struct table"]')" \
			'[[2000,400000],[2000,32000],[500,504000],[1,512]]'
		equal "$(seen '.edges | [."registry [] struct table", ."struct table slots[] struct bucket", ."struct bucket next struct bucket",
			."struct bucket session struct session", ."struct stats checksum (suspect) struct frame"]')" '[1,64,1936,2000,1]'
	done
	equal "$(seen '[.roots[] | select(.kind == "global") | [.name, .retained]] | sort')" '[["registry",432512],["statistics",504016]]'
	equal "$(cat said)" ''
}

@test "DevTools gives a real program's roots the retained sizes of gclife holders" {
	needs guile
	record_whole --heap guile -c '(define kept (map number->string (iota 5000)))'
	read_with devtools
	gclife holders --json --depth 1 trace >holders.json
	equal "$(seen '[.roots[] | select(.retained > 0) | .retained] | sort')" \
		"$(jq -c '[.holders[].retained_bytes | select(. > 0)] | sort' holders.json)"
	equal "$(seen '[.types[]] | transpose | map(add)')" "$(jq -c '[.objects, .bytes]' holders.json)"
}

@test "odd names stay text, and --snapshot and --pid choose the heap" {
	gclife cc --trace -I"$prefix/include" "$programs/names.c" -o names -lgc
	odd=('a", "nodes":[1]' $'two\nlines\\' 'größe 注文 🙂')
	# shellcheck disable=SC2016 # for the inner shell
	record_whole --heap sh -c './names 0 small; ./names 0 "$@"' sh "${odd[@]}"
	for reader in memlab devtools; do
		read_with "$reader"
		equal "$(seen '.types | keys')" "$(jq -cn '$ARGS.positional | sort' --args -- "${odd[@]}")"
	done
	contains "$(cat said)" '2 processes have such a snapshot'
	read_with memlab --snapshot first --pid "$(query '.processes[0].pid')"
	equal "$(seen .types)" '{"small":[10,160]}'
	cp out.heapsnapshot before
	run -2 gclife export --format heapsnapshot --snapshot 9 -o out.heapsnapshot trace
	contains "$output" 'no process took more than'
	run -2 gclife export --format csv --snapshot 1 -o out.heapsnapshot trace
	contains "$output" 'only for --format heapsnapshot'
	record_whole '' ./names 0 small
	run -2 gclife export --format heapsnapshot -o out.heapsnapshot trace
	contains "$output" 'record --heap'
	cmp before out.heapsnapshot
}

@test "an incomplete snapshot says so in every name, and on standard error" {
	build "$cases/retained.c"
	record_whole '--heap --sample 4096' ./traced
	read_with memlab
	contains "$(cat said)" 'gclife: INCOMPLETE: The snapshot'
	equal "$(seen '[.roots[].name, (.types | keys[]) | startswith("[INCOMPLETE] ")] | [length > 3, all]')" '[true,true]'
	contains "$(seen '.roots[] | select(.kind == "problem") | .name')" 'only for the objects that were sampled'
}

@test "the file is written as it is made" {
	cat >dense.c <<-'END'
		#include <gc.h>
		struct row { struct row *links[2000]; } *rows[2000];
		int main(void) {
			GC_INIT();
			for (int i = 0; i < 2000; i++) rows[i] = GC_NEW(struct row);
			for (int i = 0; i < 2000 * 2000; i++) rows[i / 2000]->links[i % 2000] = rows[i % 2000];
		}
	END
	build dense.c
	record_whole --heap ./traced
	command time -f %M -o reading gclife holders --snapshot exit --depth 1 trace >/dev/null
	bytes=$(command time -f %M -o writing gclife export --format heapsnapshot --snapshot exit -o - trace | wc -c)
	between "$bytes" 40000000 80000000
	(($(cat writing) - $(cat reading) < bytes / 1024 / 2))
}
