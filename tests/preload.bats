#!/usr/bin/env bats
# Programs that were built without gclife.
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/helpers.bash"

# same_output COMMAND...
same_output() {
	"$@" >expected
	for mode in '' '--deaths finalizer --stacks'; do
		record_counted "$mode" "$@"
		equal "$(cat stdout)" "$(cat expected)"
		between "$(query .total.born)" 20000 2000000
		between "$(query .total.died)" 10000 2000000
	done
}

@test "rows are named by the caller's function and line" {
	cc -g "$cases/cycles.c" -o plain -lgc
	for mode in "${modes[@]}"; do
		record_counted "$mode" ./plain
		record_whole "$mode" ./plain
		objects 'main (cycles.c:11)' 50000 0 100
	done
	equal "$(row "$cases/cycles.c:12" .born site)" 50000
	strip plain
	equal "$(row "$cases/cycles.c:12" .born site)" 50000
	rm -r trace/names
	contains "$(query '.rows[0].name' site)" 'plain+0x'
}

@test "instrumented code and a library that is not count each object once" {
	cc -g -shared -fPIC "$programs/library.c" -o libmade.so -lgc
	gclife cc --trace "$programs/library_user.c" -L. -lmade "-Wl,-rpath,$PWD" -o program -lgc
	for mode in "${modes[@]}"; do
		record_whole "$mode" ./program
		objects 'struct ours' 3000 1000 0
		objects 'library_make (library.c:6)' 2000 1000 0
		equal "$(query .total.born)" 5000
	done
}

@test "libgc that arrives with a plugin, and plugins that take each other's place" {
	cc "$programs/plugins.c" -o plugins
	gclife cc --trace -shared -fPIC "$programs/library.c" -o first.so -lgc
	gclife cc --trace -shared -fPIC -Dtheirs=others "$programs/library.c" -o second.so -lgc
	record_whole '' ./plugins ./first.so ./second.so ./first.so
	rm first.so second.so report.json
	equal "$(row 'struct theirs' .born) $(row 'struct others' .born)" '200 100'
}

@test "a profiler that wraps dlopen() and GC_malloc() gets no dlopen() while it starts" {
	cat >profiler.c <<-'END'
		#define _GNU_SOURCE
		#include <dlfcn.h>
		#include <stdlib.h>
		static void *(*allocate)(size_t), *(*open_library)(const char *, int);
		void *dlopen(const char *path, int flags) { if (!allocate) abort(); return open_library(path, flags); }
		void *GC_malloc(size_t size) { return allocate(size); }
		__attribute__((constructor)) static void start(void) {
			open_library = dlsym(RTLD_NEXT, "dlopen");
			allocate = dlsym(RTLD_NEXT, "GC_malloc");
		}
	END
	cc -shared -fPIC profiler.c -o profiler.so -Wl,-z,initfirst
	echo '#include <gc.h>
	int main(void) { GC_INIT(); for (int i = 0; i < 100; i++) GC_NEW(long); }' >longs.c
	build longs.c
	LD_PRELOAD=./profiler.so ./traced
	record_whole '' env LD_PRELOAD=./profiler.so ./traced
	equal "$(query .total.born)" 100
}

@test "a program without libgc gets no thread of LTTng's" {
	record '' sh -c 'ls /proc/$$/task | wc -l'
	equal "$(cat stdout)" 1
}

@test "w3m" {
	seq 2000 | sed 's|.*|<p>&</p>|' >page.html
	HOME=$PWD same_output w3m -dump page.html
}

@test "a Crystal program" {
	needs crystal
	echo 'done = Channel(Int32).new; spawn { done.send (1..30000).map(&.to_s).size }; puts done.receive' >fibers.cr
	crystal build fibers.cr
	same_output ./fibers
}

@test "ECL" {
	same_output ecl --norc --eval '(progn (print (length (loop for i below 100000 collect i))) (quit))'
}

@test "Guile, with batches and kinds of its own" {
	same_output guile-3.0 -c '(display (apply + (map (lambda (n) (length (iota n))) (iota 500))))'
}

@test "Nix, with batches" {
	same_output nix-instantiate --eval --store dummy:// -E "builtins.foldl' (a: b: a + b) 0 (builtins.genList (x: x) 50000)"
	# Where the evaluator is part of the stripped executable, its functions have no names.
	[[ $(ldd "$(command -v nix-instantiate)") == *libnixexpr* ]] && frame=nix::EvalState:: || frame='< nix+0x'
	contains "$(query '.rows[].name' stack)" "$frame"
}

@test "a program that cannot be traced is told why" {
	cc -static "$cases/cycles.c" -o static -lgc 2>/dev/null
	cc "$cases/cycles.c" -o own -Wl,-Bstatic -lgc -Wl,-Bdynamic
	echo 'int main(void) { return 0; }' | cc -static -x c - -o bare
	strip own
	for pair in './bare:is linked statically' './static:has libgc linked in' './own:has libgc linked in' 'true:does not link libgc'; do
		record '' "${pair%%:*}"
		contains "$exit_status $(cat stderr)" "0 gclife: nothing was traced: ${pair/:/ }"
		[ ! -e trace ]
	done
	record '' ./own
	contains "$(cat stderr)" 'rebuild it, without -static, with: gclife cc --trace'
}

@test "a libgc that is too old is named, and the program runs as it would" {
	[ -n "${OLDER_LIBGC-}" ] || skip 'OLDER_LIBGC names no folder; ./dev test needs micromamba to install one'
	export LD_LIBRARY_PATH=$OLDER_LIBGC
	for case in own_finalizers forks short_threads; do
		build "$cases/$case.c"
		for way in :untraced --plain:traced '--heap --stacks --flight 8M:traced'; do
			record "${way%:*}" "./${way#*:}"
			equal "$exit_status $(cat stdout stderr)" "0 $(./untraced)"
			equal "$(query '[.complete, .problems[0]]')" \
				"[false,\"${way#*:} uses libgc 8.0.6, and gclife needs 8.2 or later, so none of its objects are counted.\"]"
		done
	done
	run -0 gclife record -o other -- ./traced
	contains "$output" 'uses libgc 8.0.6'
}

@test "a setgid program is told why" {
	[ "$(id -u)" = 0 ] || skip 'only root can give a file to another group'
	cc "$cases/cycles.c" -o privileged -lgc
	chgrp nogroup privileged
	chmod g+s privileged
	record '' ./privileged
	contains "$(cat stderr)" 'is setuid or setgid'
}
