#!/usr/bin/env bats
# gclife snapshot: which objects it finds alive, on which builds, and what it says when it cannot.
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/helpers.bash"
# shellcheck source=tests/server.bash
. "$BATS_TEST_DIRNAME/server.bash"
# shellcheck source=tests/outside.bash
. "$BATS_TEST_DIRNAME/outside.bash"

# No daemon runs, since the command must work without LTTng.
setup_file() { build_roots "$BATS_FILE_TMPDIR/roots"; }
teardown_file() { true; }
teardown() { end_started; }

roots=$BATS_FILE_TMPDIR/roots

build_roots() { cc -O2 -g -w -D_GNU_SOURCE "$programs/outside_roots.c" -o "$1" "${@:2}" -lgc -pthread; }

# A core file has no names of threads, so both stacks are counted together.
forget_thread_names() { sed -i '/(register)/d; s/^800 .*/1700 stack of thread/' said; }

# The kernel writes a core file where its pattern says, which a test must not change.
kernel_core_of() {
	[[ $(cat /proc/sys/kernel/core_pattern) != [/\|]* ]] || skip 'this kernel sends core files elsewhere'
	prlimit --pid "$1" --core=unlimited
	kill -ABRT "$1"
	wait "$1" || true
	mv core* kernel.dump
}

# refuses TEXT ARGUMENT...
refuses() {
	run -2 gclife snapshot -o refused "${@:2}"
	contains "$output" "$1"
	[ ! -e refused ]
}

@test "every kind of root keeps its objects, and garbage and free lists are not counted" {
	for interior in '' off; do
		run_waiting "$roots" "$interior"
		snapshot_whole "$server"
		has_expected_holders
		between "$(query '.processes[0].heap.garbage')" $((5000 * 48)) 4000000
		end_server
	done
}

@test "the same on every other build and release of libgc" {
	local folders
	IFS=: read -ra folders <<<"${LIBGCS-}${OLDER_LIBGC:+:$OLDER_LIBGC}${NEWER_LIBGC:+:$NEWER_LIBGC}"
	[ ${#folders[@]} != 0 ] || skip 'LIBGCS, OLDER_LIBGC and NEWER_LIBGC name no libgc; ./dev test sets them'
	for folder in "${folders[@]}"; do
		# The program needs threads, and the second build takes all that malloc gives for objects.
		[[ $folder && $folder != */no-threads && $folder != */own-malloc ]] || continue
		echo "with $folder"
		for interior in '' off; do
			LD_LIBRARY_PATH=$folder run_waiting "$roots" "$interior"
			grep -q "$(realpath "$folder")/libgc" "/proc/$server/maps"
			snapshot_whole "$server"
			has_expected_holders
			end_server
		done
	done
}

@test "a static program, and the same without symbols" {
	build_roots static -static
	run_waiting ./static
	snapshot_whole "$server"
	has_expected_holders
	alive=$(query .total.alive)
	end_server
	strip static
	run_waiting ./static
	run -0 gclife snapshot -o stripped "$server"
	contains "$output" 'held by static+0x'
	between "$(gclife report --json stripped | jq .total.alive)" $((alive - 4)) $((alive + 4))
}

@test "in a static program, the end of libgc's latest mapping takes no object from a variable" {
	cc -O2 -static -x c - -o sections -lgc 2>/dev/null <<-'END'
		#include <gc.h>
		#include <stdio.h>
		void *volatile kept[8];
		int main(void) {
			GC_INIT();
			for (int i = 0; i < 8; i++) kept[i] = GC_MALLOC_ATOMIC((4 << 20) - 1);
			puts("");
			fflush(stdout);
			return getchar() != EOF;
		}
	END
	run_waiting ./sections
	snapshot_whole "$server"
	equal "$(gclife holders --json --depth 1 trace | jq -c '[.holders[] | [.name, .objects]]')" '[["kept",8]]'
}

@test "a program on musl" {
	needs musl-gcc
	source=$GCLIFE_BUILD/libgcs/source
	[ -d "$source" ] || skip "this needs the source of Debian's libgc, which ./dev test gets"
	musl-gcc -O1 -w -c -DGC_THREADS -DALL_INTERIOR_POINTERS -DGC_BUILTIN_ATOMIC -DNO_GETCONTEXT -DTHREAD_LOCAL_ALLOC \
		-DGC_ATOMIC_UNCOLLECTABLE -DHAVE_DL_ITERATE_PHDR -I "$source/include" "$source/extra/gc.c"
	mkdir include
	ln -s "$source/include" include/gc
	for linking in -static -fPIE; do
		musl-gcc -O2 -g -w -D_GNU_SOURCE -I include "$linking" "$programs/outside_roots.c" gc.o -o musl
		run_waiting ./musl
		sed -i 's/, in keep_in_frame//' said # musl has no tables for unwinding
		snapshot_whole "$server"
		has_expected_holders
		end_server
	done
}

@test "what only a callback holds is unexplained, and has a row of its own" {
	for linking in -static -fPIE; do
		build_roots pushes -DPUSHES "$linking"
		run_waiting ./pushes
		snapshot_whole "$server"
		# The excluded array and the removed root are other memory too, so their lists may be among these.
		between "$(row '(unexplained)' .alive)" 1100 1800
		equal "$(gclife holders --json trace | jq '.holders[] | select(.name == "an unknown root").objects')" \
			"$(row '(unexplained)' .alive)"
		end_server
	done
}

@test "gcore's core file and the kernel's have what the process had" {
	run_waiting "$roots"
	forget_thread_names
	gcore -o dump "$server" >/dev/null
	mv "dump.$server" 'café core'
	snapshot_whole 'café core'
	has_expected_holders
	kernel_core_of "$server"
	snapshot_whole kernel.dump
	has_expected_holders
}

@test "a process in a container, whose files are gone when its trace is read" {
	unshare --mount --pid --fork true 2>/dev/null || skip 'this user cannot make namespaces'
	mkdir inside
	# shellcheck disable=SC2016 # for the inner shell
	run_waiting unshare --mount-proc --pid --fork sh -c 'mount -t tmpfs none inside && cp "$0" inside && exec inside/roots' "$roots"
	snapshot_whole "$(pgrep -P "$server")"
	end_server
	equal "$(ls inside)" ''
	has_expected_holders
}

@test "a program that was replaced while it ran" {
	cp "$roots" old
	run_waiting ./old
	rm old
	cp /bin/true old
	snapshot_whole "$server"
	end_server
	has_expected_holders
}

@test "the trace has no contents, only its owner can read it, and every reader takes it" {
	run_waiting "$roots"
	mkdir -m 755 trace
	(umask 0 && gclife snapshot -o trace "$server" >printed)
	contains "$(cat printed)" 'struct node, held by'
	run -1 grep -r 'secret of' trace
	equal "$(find trace -mindepth 1 -maxdepth 1 -perm /077)" ''
	babeltrace2 trace | grep -c 'gclife:survey'
	contains "$(gclife why trace)" by_global
	contains "$(gclife report trace)" 'a snapshot with'
	gclife snapshot --quiet -o again "$server"
	equal "$(gclife diff --json --by holder trace again | jq '.rows | length > 5')" true
	for format in html pprof folded csv heapsnapshot; do
		gclife export --format "$format" -o "out.$format" trace
		[ -s "out.$format" ]
	done
}

@test "a gate passes on a snapshot only for what a snapshot knows" {
	run_waiting "$roots"
	snapshot_whole "$server"
	gclife check --max-alive-bytes 10MB trace
	run -1 gclife check --max-alive-bytes 10kB trace
	run -2 gclife check --max-bytes 1G trace
	contains "$output" 'a snapshot has only the live objects'
	# Most of the nodes lie behind a void pointer, so they have no name.
	run -2 gclife check --allow-absent --max-alive "struct node=$(($(row 'struct node' .alive) + 10))" trace
	contains "$output" 'whose type or site a snapshot cannot tell'
}

@test "a process that cannot be read gets an error with the cure" {
	refuses 'no process has the id' 4194303
	refuses 'needs the id of one process'
	run_waiting sh -c 'echo && read -r line'
	refuses 'does not use libgc' "$server"
	refuses '--exe is for a core file' --exe "$roots" "$server"
	end_server || true
	run_waiting env LD_PRELOAD=libgc.so.1 sh -c 'echo && read -r line'
	refuses 'has not yet started libgc' "$server"
	end_server || true
	run_waiting strace -f -o /dev/null "$roots"
	refuses "is being traced by process $server" "$(pgrep -P "$server")"
}

@test "another user's process is refused, and one's own is read without root" {
	[ "$(id -u)" = 0 ] || skip 'only root can be two users'
	[ "$(cat /proc/sys/kernel/yama/ptrace_scope 2>/dev/null || echo 0)" = 0 ] || skip 'Yama forbids it here'
	home=$(mktemp -d)
	cp -a "$prefix" "$home/prefix"
	cp "$roots" "$home"
	chown -R nobody "$home"
	as_nobody=(setpriv --reuid nobody --regid nogroup --clear-groups env -C "$home")
	run_waiting "$roots"
	run -2 "${as_nobody[@]}" prefix/bin/gclife snapshot "$server"
	refusal=$output
	end_server
	run_waiting "${as_nobody[@]}" ./roots
	run "${as_nobody[@]}" prefix/bin/gclife snapshot "$server"
	rm -rf "$home"
	contains "$refusal" "it is another user's. Run gclife as that user, or with sudo"
	contains "$status $output" '0 roots (process'
}

@test "a core file that cannot be read gets an error with the cure" {
	cp "$roots" program
	run_waiting ./program
	forget_thread_names
	gcore -o dump "$server" >/dev/null
	mv "dump.$server" whole
	end_server
	head -c $(($(stat -c %s whole) / 2)) whole >half
	refuses 'is cut short' half
	gzip -1 <half >packed
	refuses 'unpack it first' packed
	refuses 'not a core file' program
	refuses 'No such file' absent
	refuses 'not a regular file' .
	refuses 'is not the executable that whole came from' --exe /bin/true whole
	mv program moved
	refuses 'Name the program that whole came from with --exe' whole
	build_roots program -O0
	refuses 'Name that very build' whole
	snapshot_whole --exe moved whole
	has_expected_holders
}

@test "a libgc whose tables are not where they should be is refused" {
	cat >moved.c <<-'END'
		#include <gc.h>
		#include <stdio.h>
		#include <string.h>
		extern char GC_arrays[];
		int main(void) {
			GC_INIT();
			memset(GC_arrays + SIZE - 2048 * 8 - 2048 * 16, 0, 1024);
			memset(GC_arrays + SIZE - 2048 * 8 - 512 * 16, 0, 1024);
			puts(""), fflush(stdout), getchar();
		}
	END
	size=$(nm -DS "$(cc -print-file-name=libgc.so)" | awk '$4 == "GC_arrays" { print $2 }')
	cc -w -fPIC -DSIZE=0x"$size" moved.c -o moved -lgc
	LD_LIBRARY_PATH='' run_waiting ./moved
	refuses 'has an unknown layout: gclife cannot find its table of roots' "$server"
}

# SNAPSHOT_SEEDS='1 5000' makes this a long run, which is best done under `make sanitize`.
@test "a damaged heap or core file never crashes or hangs the reader" {
	cc -O2 "$programs/damage_words.c" -o damage_words
	build_roots static -static -DPUSHES
	GC_MARKERS=1 run_waiting prlimit --stack=262144 ./static
	gcore -o dump "$server" >/dev/null
	read_whole=0 doubted=0
	# shellcheck disable=SC2086 # it is two numbers
	for seed in $(seq ${SNAPSHOT_SEEDS:-1 60}); do
		./damage_words "$seed" <"dump.$server" >damaged
		rm -rf trace
		run timeout 60 gclife snapshot -o trace damaged
		[[ $status == [02] ]] || fail "seed $seed gave the status $status: $output"
		[[ $output != *CRITICAL* ]] || fail "seed $seed: $output"
		if [[ $status == 0 && $output != *INCOMPLETE* ]]; then read_whole=1; else doubted=1; fi
	done
	equal "$read_whole $doubted" '1 1'
}
