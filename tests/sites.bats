#!/usr/bin/env bats
# The user's own line: through wrappers and libraries, however a program is built and started; and
# the options that choose among rows.
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/helpers.bash"

answers=$cases/answers
line_of() { grep -n -m 1 -F "$2" "$1" | cut -d : -f 1; }

# wrappers COMPILER... builds ./wrappers from two files.
wrappers() {
	cp "$programs/wrappers.c" .
	"$@" -DLIBRARY -c wrappers.c -o library.o
	"$@" wrappers.c library.o -o wrappers -lgc
}

# A line for each site, such as `66 3000 struct node`.
expected_sites() { grep -n -oP '/\* \K\d+ .*(?= \*/)' wrappers.c | tr : ' '; }
sites() { query '.rows[] | "\(.name | sub(".*wrappers.c:"; "")) \(.born) \(.types[0])"' site | sort -n; }

@test "a rebuilt program has its own lines and types through wrappers" {
	for compiler in 'gcc -O0' 'gcc -O2' 'gcc -O2 -flto' 'clang -O2'; do
		read -r compiler flags <<<"$compiler"
		# shellcheck disable=SC2086 # several words
		GCLIFE_CC=$compiler wrappers gclife cc --trace $flags
		for options in '' --stacks --plain; do
			record_counted "$options" ./wrappers
			equal "$(sites)" "$(expected_sites)"
		done
	done
	equal "$(row "wrappers.c:$(line_of wrappers.c 'take(sizeof')" '.inner[]' site)" "wrappers.c:$(line_of wrappers.c 'the inner place')"
	record_whole --heap ./wrappers
	equal "$(gclife why --json trace entry | jq -c '.paths[0] | [.root, .objects]')" '["kept",100]'
}

# bats test_tags=long
@test "so has one that is as it is, without stacks" {
	for compiler in 'gcc -O0' 'gcc -O2' 'gcc -O2 -flto' 'gcc -O2 -gsplit-dwarf' 'clang -O2'; do
		# shellcheck disable=SC2086 # several words
		wrappers $compiler -g
		for options in '' --stacks --plain; do
			record_counted "$options" ./wrappers
			equal "$(sites | cut -d ' ' -f 1,2)" "$(expected_sites | cut -d ' ' -f 1,2)"
		done
	done
}

@test "wrappers that were not rebuilt still give the caller's line" {
	cp "$programs/wrappers.c" .
	cc -O2 -g -DLIBRARY -shared -fPIC wrappers.c -o libwrap.so -lgc
	gclife cc --trace -O2 -g wrappers.c ./libwrap.so -o wrappers -lgc
	record_counted '' ./wrappers
	equal "$(sites | cut -d ' ' -f 1,2)" "$(expected_sites | cut -d ' ' -f 1,2)"
}

@test "in a stripped program, an exported wrapper is passed and the code around it is not" {
	cc -O0 -s -Wl,--export-dynamic-symbol=xmalloc "$programs/stripped_wrapper.c" -o stripped -lgc
	record_counted '' ./stripped
	equal "$(query '[.rows[].born] | sort' site)" '[100,200,300,400,500,600]'
}

@test "C++ has the user's lines, past operator new and the containers" {
	for compiler in 'g++ -O2' 'g++ -O0' 'clang++ -O2'; do
		$compiler -g "$cases/languages/ast.cpp" -o ast -lgc -lgccpp
		record_counted --heap ./ast
		equal "$(query '[.rows[].name | select(contains("ast.cpp:") | not)]' site)" '[]'
		equal "$(query ".rows[] | select(.name | endswith(\":$(line_of "$cases/languages/ast.cpp" 'new Call')\")).born" site)" 200000
		equal "$(query '[.findings[] | select(.kind == "growth").holder[:21]]')" '["lang::Interp::history"]'
	done
}

@test "Crystal has the user's lines, and a parked fiber's stack is a root with a name" {
	needs crystal
	cp "$answers/fiber.cr" .
	CRYSTAL_CACHE_DIR=$PWD/cache crystal build fiber.cr
	record_whole --heap ./fiber
	job=$(line_of fiber.cr Job.new)
	between "$(row "$PWD/fiber.cr:$job" .alive site)" 10001 10020
	equal "$(gclife why --json trace "fiber.cr:$job" | jq -c '.paths[0] | [.root, .root_kind]')" '["stack of a fiber, pushed by GC.push_stack","stack"]'
}

@test "inlined frames outlast link-time optimisation, split DWARF and a start through ld.so" {
	cp "$answers/frames.c" .
	expected=$(for pair in inner:ALLOC middle:MIDDLE outer:OUTER main:MAIN; do echo "${pair%:*} $(line_of frames.c "/* ${pair#*:} */")"; done)
	for compiler in gcc 'gcc -flto' 'gcc -gsplit-dwarf' 'clang -gsplit-dwarf'; do
		$compiler -g -O2 frames.c -o frames -lgc
		record_whole --stacks "$(readelf -l frames | grep -oP 'interpreter: \K[^]]*')" ./frames
		equal "$(query '(.rows[].frames[:4][] | "\(.function) \(.line)"), .notes[]' stack)" "$expected"
	done
}

@test "a library that was loaded by a relative path is found from any folder" {
	gcc -g -O2 -DPLUGIN -shared -fPIC "$answers/moved_dir.c" -o libplug.so -lgc
	gcc -g -O2 "$answers/moved_dir.c" -o program -lgc
	record_whole --heap ./program ./libplug.so
	trace=$PWD/trace
	cd /
	equal "$(gclife why --json "$trace" | jq -c '[.notes, (.paths[] | .root, .via[0][:11], .objects)]')" '[[],"plugin_kept","plugin_work",100]'
}

@test "a stack that ends in generated code is marked as cut" {
	[ "$(uname -m)" = x86_64 ] || skip 'the generated code is for x86-64'
	gcc -g -O2 "$answers/jit_frame.c" -o program -lgc
	record_whole --stacks ./program
	equal "$(query '[.rows[] | .born, .truncated, .name[-5:]]' stack)" '[1000,true,"< ..."]'
	contains "$(gclife report --by stack trace)" '[cut: '
}

@test "names of gigabytes are short and distinct in every view" {
	{
		echo '#include <gc.h>'
		echo 'template <class A, class B> struct P {}; struct T0 {}; struct U0 {}; void *volatile last;'
		for i in $(seq 30); do echo "using T$i = P<T$((i - 1)), T$((i - 1))>;"; done
		echo 'template <class A, class B> __attribute__((noipa)) void make(A *, B *) { last = GC_MALLOC(16); last = 0; }'
		echo 'int main() { GC_INIT(); make((T30 *)0, (T0 *)0); make((T30 *)0, (U0 *)0); make((T9 *)0, (T0 *)0); make((T9 *)0, (U0 *)0); }'
	} >deep.cpp
	g++ -O1 deep.cpp -o deep -lgc
	record_whole '--stacks --heap' ./deep
	equal "$(query '[.rows[].name | [.[:16], length <= 1000]] | [length, unique]')" '[4,[["void make<P<P<P<",true]]]'
	between "$(gclife report --json --by stack trace | wc -c)" 5000 60000
	between "$(gclife export --format folded -o - trace | wc -c)" 2000 20000
}

# bats test_tags=long
@test "100,000 stacks take under 300 MB in any view" {
	gclife cc --trace -g -O1 "$answers/many_stacks.c" -o program -lgc
	record --stacks ./program 100000
	peak() {
		env time -f %M -o peak.kb gclife "$@" trace >view
		between "$(cat peak.kb)" 1000 292000
	}
	peak export --format csv --by stack -o -
	equal "$(wc -l <view)" 100001
	peak report --json --by stack
	equal "$(grep -c '"truncated": false' view)" 100000
	for view in 'report --by stack --top 0' 'export -o out --format '{html,pprof,folded}; do
		# shellcheck disable=SC2086 # several words
		peak $view
	done
}

view() { gclife report --json "${@:2}" trace | jq -cr "$1"; }

@test "--sort and --focus work with every grouping" {
	wrappers gclife cc --trace -O0 -g
	record_whole '--stacks' ./wrappers
	for by in type site stack thread process host tag; do
		for measure in bytes alive_bytes born alive; do
			equal "$(view "[.rows[].$measure] | . == (sort | reverse)" --by "$by" --sort "$measure")" true
		done
		for pair in '^node_alloc$:3000' 'struct entry:3000' '^take$:1000' 'xstrdup|nearby:2000'; do
			equal "$by $(view '[.total.born, ([.rows[].born] | add)] | unique[]' --by "$by" --focus "${pair%:*}")" "$by ${pair#*:}"
		done
	done
	equal "$(view '.rows[0].name' --sort born) $(view '.rows[0].name' --sort bytes)" 'struct node struct entry'
	contains "$(gclife report --focus take --focus nearby trace)" "Only the objects that match --focus 'take|nearby' are counted"
	contains "$(view '.notes[]' --focus nowhere)" 'matches no type, site, function or file'
	for bad in '--focus (' '--hide *x' '--sort size'; do
		run -2 gclife report "${bad% *}" "${bad#* }" trace
		contains "$output" "${bad% *}"
	done
}

@test "--hide and --allocator move objects and lose none, in diff and export too" {
	wrappers gclife cc --trace -O0 -g
	record_whole --stacks ./wrappers
	for option in --hide --allocator; do
		equal "$(view '[.total.born, any(.rows[].frames[]; .function == "node_alloc")]' --by stack "$option" node_alloc)" '[9000,false]'
		equal "$(view '[.rows[] | .function, .born] | unique' --by site "$option" node_alloc)" '[1000,"main"]'
	done
	equal "$(view '[.total.born, .rows[].name]' --hide .)" '[9000,"(hidden)"]'
	equal "$(gclife diff --json --focus node_alloc trace trace | jq .total.after.born)" 3000
	equal "$(gclife export --format folded --measure born --focus node_alloc --hide 'xmalloc|libc|_start' -o - trace 2>/dev/null | sed 's/wrappers.c:[0-9]*/SITE/')" \
		'main;node_alloc;SITE;struct node 3000'
	equal "$(gclife export --format csv --sort born -o - trace | sed -n '2s/,.*//p')" '"struct node"'
	record_whole '' ./wrappers
	contains "$(view '.notes[]' --by site --allocator node_alloc)" 'Record with --stacks'
}
