#!/usr/bin/env bats
# The advice in a finding is in the language of the program.
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/helpers.bash"

# advises KIND TEXT checks the first finding of that kind.
advises() { contains "$(query "first(.findings[] | select(.kind == \"$1\")).text")" "$2"; }
# GC_ref is Nim's own, and the environment variables serve any language.
names_no_c_function() {
	equal "$(query '.findings[].text' | grep -oE 'GC_\w+' | grep -vE '^GC_(ref|INITIAL_|FREE_SPACE_|MAXIMUM_)' || true)" ''
}

@test "C is told libgc's functions, and C++ its allocators" {
	echo '#include <gc.h>
	int main(void) { GC_INIT(); for (int i = 0; i < 8; i++) if (!GC_MALLOC(1 << 20)) return 1; }' >large.c
	cc large.c -o large -lgc
	record_whole '' ./large
	advises large_blocks 'or use GC_malloc_ignore_off_page.'
	echo '#include <gc/gc_allocator.h>
	#include <vector>
	int main() { GC_INIT(); for (int i = 0; i < 8; i++) std::vector<long, gc_allocator<long>>(200000); }' >large.cpp
	c++ large.cpp -o large -lgc
	record_whole '' ./large
	advises large_blocks gc_allocator_ignore_off_page
}

@test "a plain Nim build is recognised by its file, and gets neutral advice once that and its names are gone" {
	needs nim
	cat >habits.nim <<-'END'
		type Node = ref object
		  next: Node
		proc close(node: Node) = discard
		proc work() =
		  for i in 1 .. 100:
		    var node: Node
		    new(node, close)
		    node.next = node
		  for i in 1 .. 8: discard newSeq[int](200_000)
		work()
	END
	nim c --hints:off --mm:boehm --nimcache:cache habits.nim
	GC_LOG_FILE=warnings record_whole '' ./habits
	advises large_blocks newSeqOfCap
	advises finalizer_cycle 'give the finalizer to a separate object'
	names_no_c_function
	rm habits
	gclife report --json trace >report.json
	advises large_blocks newSeqOfCap
	rm -r trace/names
	gclife report --json trace >report.json
	advises large_blocks 'split the data into smaller pieces'
	names_no_c_function
}

@test "Crystal is told of WeakRef and of capacity" {
	needs crystal
	cat >habits.cr <<-'END'
		class Node
		  property peer : Node?
		  def finalize; end
		end
		100.times do
		  a, b = Node.new, Node.new
		  a.peer, b.peer = b, a
		end
		8.times { Array(Int64).new(200_000, 0) }
	END
	crystal build habits.cr
	record '' ./habits # a newer Crystal prints libgc's warnings of the cycles
	gclife report --json trace >report.json
	equal "$exit_status $(query .complete)" '0 true'
	advises large_blocks 'Reuse one Array or IO::Memory'
	advises finalizer_cycle 'Make that reference a WeakRef'
	names_no_c_function
}

@test "Guile is told of vector-fill!" {
	needs guile-3.0
	record_whole '' guile-3.0 -c '(do ((i 0 (+ i 1))) ((= i 8)) (make-vector 200000 0))'
	advises large_blocks 'vector-fill!'
	names_no_c_function
}

@test "ECL is told of fill pointers" {
	needs ecl
	record_whole '' ecl --norc --eval '(progn (dotimes (i 16) (make-array 200000)) (ext:quit 0))'
	advises large_blocks ':fill-pointer'
	names_no_c_function
}

@test "Nix is told to build a list at once" {
	needs nix-instantiate
	record_whole '' nix-instantiate --store dummy:// --eval -E \
		"let part = builtins.genList (x: x) 2000; in builtins.length (builtins.foldl' (all: _: all ++ part) [] (builtins.genList (x: x) 40))"
	advises large_blocks builtins.concatLists
	names_no_c_function
}
