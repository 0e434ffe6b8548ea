#!/usr/bin/env bats
# The runtime: exact counts, and a program that cannot tell.
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/helpers.bash"

@test "every allocator is followed, with and without GC_DEBUG" {
	for flag in -UGC_DEBUG -DGC_DEBUG; do
		build "$programs/allocators.c" "$flag"
		for mode in '' --plain; do
			record_whole "$mode" ./traced
			for type in plain atomic off_page off_page_atomic aligned posix kind generic special typed \
				typed_array gcj finalized large; do
				objects "struct $type" 500 0 1
			done
			objects 'struct small' 500 500 0
			objects 'struct fixed' 500 500 0
			objects 'struct fixed_atomic' 500 0 500
			equal "$(row 'struct batch' .born)" "$(cat stdout)"
			equal "$(query '[.rows[] | select(.name | test("allocators.c:")) | .bytes / 500]')" '[7,4]'
			equal "$(row 'struct typed_array' .bytes)" $((500 * 3 * 40))
		done
	done
}

@test "the runtime and the rewriter know every function of libgc's that allocates or frees" {
	nm -D --defined-only "$prefix/lib/libgclife.so" | grep -oE 'GC_\w+' | sort >hooked
	grep -oE 'GC_\w+' "$root/compiler_backend/rewrite/allocators.c" | sort -u >rewritten
	IFS=: read -ra folders <<<"${LIBGC-}:${NEWER_LIBGC-}"
	for library in "$(cc -print-file-name=libgc.so)" "${folders[@]/%//libgc.so.1}"; do
		[ "$library" != /libgc.so.1 ] || continue
		nm -D --defined-only "$library" | grep -oE ' T GC_\w*(alloc|dup|align|free)\w*' | cut -c 4- |
			grep -vE '_(get|set|incr|init|prepare)_|lock$|free_?(list|hblks)' | sort >exported
		between "$(wc -l <exported)" 35 70
		equal "$library $(comm -23 exported hooked)$(comm -23 exported rewritten | grep -v free)" "$library "
	done
}

@test "GC_realloc: a move is a free and a birth, and growth in place is neither" {
	build "$programs/resize.c"
	for mode in "${modes[@]}"; do
		record_whole "$mode" ./traced
		equal "$(query '.total | [.born, .freed, .alive, .bytes, .alive_bytes]')" "$(cat stdout)"
	done
}

check_graph() {
	local vertices reached buffers freed
	read -r vertices reached buffers freed <stdout
	equal "$(row 'struct vertex' .born)" "$vertices"
	# A stale word can hold a few dozen.
	between "$(row 'struct vertex' .alive)" "$reached" $((reached + reached / 20))
	equal "$(row 'struct cell' '[.born, .died >= 60000]')" '[80000,true]'
	objects 'struct buffer' "$buffers" "$freed" $((buffers - freed))
}

# bats test_tags=long
@test "a random graph with threads, frees and long lists agrees with the program's own count" {
	build "$programs/graph.c"
	seed=0
	for mode in "${modes[@]}" '--collect-every 256k' --stacks; do
		record_whole "$mode" ./traced $((seed += 10))
		check_graph
		record_whole "$mode" ./traced $((seed += 10)) incremental
		check_graph
	done
}

# bats test_tags=long
@test "the same with a newer libgc" {
	[ -n "${NEWER_LIBGC-}" ] || skip 'NEWER_LIBGC names no folder; ./dev test needs micromamba to make one'
	unset LD_LIBRARY_PATH
	build "$programs/graph.c" "-Wl,-rpath,$NEWER_LIBGC"
	contains "$(ldd traced)" "$NEWER_LIBGC/libgc.so.1"
	for mode in "${modes[@]}"; do
		record_counted "$mode" ./traced 7
		check_graph
	done
}

@test "finalizers, their order, weak links, hooks and errno are as if untraced" {
	build "$programs/manners.c"
	while IFS=: read -r feature expected; do
		equal "$(./untraced "$feature" | paste -s)" "$expected"
		equal "$(./traced "$feature" | paste -s)" "$expected"
		for mode in '' '--deaths finalizer' --plain; do
			record_whole "$mode" ./traced "$feature" </dev/null
			equal "$(paste -s stdout)" "$expected"
		done
	done <<-'END'
		order:all ran, 0 out of order
		revival:all revived
		on_demand:0 waiting, 0 invoked
		weak_links:all cleared at once
		hook:1 1 2	2
		errors:errno changed 0 times
		quiet_exit:leaving
		replaced:1 1 1
	END
}

@test "objects that a finalizer revives are alive, and those that it makes are born" {
	build "$programs/manners.c"
	for mode in "${modes[@]}"; do
		record_whole "$mode" ./traced revival
		between "$(row 'struct link' .alive)" 3960 4000
		between "$(row long .born)" 1980 2000
	done
}

@test "alive means reachable, even if the program has turned the collector off" {
	build "$programs/manners.c"
	record_whole '' ./traced quiet_exit
	objects 'struct link' 2000 0 1000 # each of those is a finalizer cycle
	equal "$(query .collections)" 0
}

@test "the end of libgc's last mapping keeps nothing alive through a dead object" {
	build "$programs/mmap_hint.c"
	record_whole '' ./traced
	equal "$(row 'struct link' '[.born, .alive]') $(row 'struct cell' .died)" '[5000,0] 1'
}

@test "an address in a table that libgc has excluded from the roots does not abort the exit" {
	build "$programs/segment_end.c"
	record_whole '' ./traced
	equal "$(query .total.born)" 1
}

@test "a long list that was dropped is dead to its last cell" {
	cat >list.c <<-'END'
		#include <gc.h>
		#include <stdlib.h>
		struct cell { struct cell *next; };
		int main(int count, char **arguments) {
			GC_INIT();
			struct cell *head = NULL;
			for (int i = atoi(arguments[1]); i > 0; i--) {
				struct cell *cell = GC_NEW(struct cell);
				cell->next = head;
				head = cell;
			}
			return !head;
		}
	END
	build list.c
	for length in 10000 30000 100000 300000; do
		for mode in '' '--deaths finalizer'; do
			record_whole "$mode" ./traced "$length"
			objects 'struct cell' "$length" 0 0
		done
	done
}

@test "the last records are written however the program leaves" {
	build "$programs/endings.c"
	for way in return thread _exit; do
		LATE=1 record '' ./traced "$way"
		equal "$exit_status $(query .complete)" '7 true'
		objects 'struct item' 1000 0 10
		[ "$way" = _exit ] || objects 'struct late' 1 0 1
	done
}

@test "where no last collection is safe, the program still ends as it would, and the report says so" {
	build "$programs/endings.c"
	for way in other_stack in_collection unseen_hook locked freed_roots freed_callback deaf_thread; do
		record '' ./traced "$way"
		equal "$way $exit_status$(cat stderr) $(query .complete) $(row 'struct item' .born)" "$way 7 false 1000"
	done
}

@test "a process whose main thread leaves first ends with its last" {
	build "$programs/endings.c"
	run -7 ./traced pthread_exit
	record '' ./traced pthread_exit
	equal "$exit_status $(row 'struct item' .born)" '7 1000'
}

@test "forks while another thread collects, when a library started libgc before us" {
	echo 'void GC_init(void); __attribute__((constructor)) void early(void) { GC_init(); }' >early.c
	cc -shared -fPIC early.c -o libearly.so -lgc
	cc "$programs/fork_storm.c" -Wl,--no-as-needed -L. -learly "-Wl,-rpath,$PWD" -o storm -lgc
	record_whole '' timeout -s KILL 60 ./storm
	equal "$(query .total.born)" "$(cat stdout)"
}

@test "a pointer-free batch is not collected while it is being recorded" {
	cat >batch.c <<-'END'
		#include <gc.h>
		#include <gc/gc_inline.h>
		long *all[60000];
		int main(void) {
			long count = 0, wrong = 0;
			GC_INIT();
			for (void *batch, *next; count < 50000;)
				for (GC_generic_malloc_many(16, GC_I_PTRFREE, &batch); batch; batch = next, count++)
					next = GC_NEXT(batch), (all[count] = batch)[1] = count;
			while (count--) wrong += all[count][1] != count;
			return wrong != 0;
		}
	END
	build batch.c
	record_whole --plain ./traced
	equal "$(query '.total | .born == .alive')" true
}

@test "lifetimes bracket the truth, in time and in collections" {
	build "$programs/lifetimes.c"
	for mode in "${modes[@]}"; do
		record_whole "$mode" ./traced
		between "$(row 'struct lasting' '.collections_survived[] | select(.from == 2) | .count')" 988 1000
		equal "$(row 'struct lasting' '[.lifetime_at_least_ns[].from] | min >= 2e8')" true
		equal "$(row 'struct brief' '[.collections_survived[] | [.from, .count]]')" '[[0,3]]'
		# A birth after a sleep of 100 ms must not be dated before it. The program prints the
		# longest time that it took from waking to the end of the collection, by its own clock.
		equal "$(row 'struct brief' "[.lifetime_at_most_ns[].from] | min < $(cat stdout) + 5e7")" true
	done
}

@test "the collections reported are the ones that libgc logs, and tracing adds none" {
	build "$cases/trees.c"
	logged() { grep -c '^--> Marking for collection' "$1"; }
	GC_PRINT_STATS=1 ./untraced 14 1 2>untraced.log
	GC_PRINT_STATS=1 record '' ./traced 14 1
	# libgc's first, before anything is allocated, and gclife's last are not the program's.
	equal "$(query .collections)" $(($(logged stderr) - 2))
	own=$(($(logged untraced.log) - 1))
	between "$own" 40 1000
	between "$(query .collections)" $((own - own / 20)) $((own + own / 20))
	equal "$(query '.pauses | .total_ns >= .longest_ns and .longest_ns >= .median_ns and .median_ns > 0')" true
}

@test "--collect-every forces collections" {
	build "$cases/cycles.c"
	record_whole '--collect-every 8k' ./traced
	between "$(query .collections)" 97 110
}

@test "with no session, no finalizer is registered" {
	build "$cases/cycles.c"
	most_finalizers() { grep -oE '[0-9]+ finalization entries' stderr | sort -n | tail -n 1 | cut -d ' ' -f 1; }
	export GC_PRINT_STATS=1 GCLIFE_DEATHS=finalizer
	./traced 2>stderr
	equal "$(most_finalizers)" 0
	record '' ./traced
	between "$(most_finalizers)" 200 100000
}

@test "the runtime needs and exports only what it says" {
	needed() { readelf -d "$1" | sed -n 's/.*NEEDED.*\[\(lib[a-z_-]*\)\..*/\1/p' | sort | paste -s; }
	equal "$(needed "$prefix/lib/libgclife.so")" $'libc\tlibm'
	equal "$(needed "$prefix/lib/gclife/lttng-provider.so" | tr '\t' '\n' | grep -vE '^lib(c|gcc_s|lttng-ust.*)$' || true)" ''
	nm -D --defined-only "$prefix/lib/libgclife.so" | cut -c 20- | LC_ALL=C sort >exported
	equal "$(grep -vE '^((GC_[a-z_]*@|gclife_[a-z_]*@@)?GCLIFE_1|__wrap_GC_[a-z_]*)$' exported | paste -sd ' ')" "$(
		xargs <<-'END'
			_Exit __cyg_profile_func_enter __cyg_profile_func_exit __register_atfork __sysv_signal _exit bsd_signal close
			close_range closefrom daemon dlclose dlsym dup2 dup3 execl execle execlp execv execve execveat execvp
			execvpe fexecve fork popen posix_spawn posix_spawnp prctl pthread_create sigaction sigaltstack siginterrupt signal sigset
			ssignal syscall system sysv_signal wordexp
		END
	)"
	sed -n 's/^\(gclife_[a-z_]*\)@.*/\1/p' exported >ours
	between "$(wc -l <ours)" 2 100
	while read -r name; do
		grep -qw "$name" "$prefix"/include/gclife*.h || equal "$name" 'a name in an installed header'
	done <ours
}
