#!/usr/bin/env bats
# Snapshots of the heap, and gclife why.
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/helpers.bash"

setup_file() {
	start_daemon "$BATS_FILE_TMPDIR"
	gclife cc --trace -O2 "$programs/holders.c" -o "$BATS_FILE_TMPDIR/holders" -lgc -pthread
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	ln -s "$BATS_FILE_TMPDIR/holders" .
}

# why FILTER [ARGUMENT...]
why() { gclife why --json trace "${@:2}" | jq -cr "$1"; }

# A line for each path, such as `chain link .leaf leaf: 1`.
paths() {
	why '.paths[] | "\([.root, (.steps[] | "." + .fields[], .type | ltrimstr("struct "))] | join(" ")): \(.objects)\(if .suspect then " suspect" else "" end)"' "$@" | sort
}

scene() { record_whole --heap ./holders "$@"; }

# Each object that the report calls alive is on one path, from a root that has a name.
agrees_with_report() {
	equal "$(why '[.complete, .objects, .bytes, [.paths[] | select(.root_kind == "unknown").objects]]' --snapshot exit)" \
		"$(query '[true, .total.alive, .total.alive_bytes, []]')"
}

gives_known_answer() {
	record_whole --heap ./program
	equal "$(why '.paths[0] | [.root, .via, .objects, .bytes, .suspect, .root_retained_bytes, [.steps[].fields[]]]' 'struct session')" \
		'["registry",["struct table","struct bucket","struct session"],2000,400000,false,432512,["slots[]","session"]]'
	equal "$(why '.paths[0] | [.root, .via, .objects, .suspect, .cause.holder, .cause.field]' 'struct frame')" \
		'["statistics",["struct stats","struct frame"],500,true,"struct stats","checksum"]'
}

@test "retained.c gives its answer with either compiler, with and without -g" {
	for compiler in gcc clang; do
		for flags in -g '-fdata-sections -Wl,--gc-sections'; do
			# shellcheck disable=SC2086 # several words
			GCLIFE_CC=$compiler gclife cc --trace -O2 $flags "$cases/retained.c" -o program -lgc
			gives_known_answer
		done
	done
	contains "$(gclife why trace frame | tr -s ' \n' ' ')" '.checksum -> struct frame, and again from struct frame.next SUSPECT Suspect: checksum in struct stats is not a pointer'
	contains "$(why '.paths[0].cause.cure' frame)" 'allocate it with GC_malloc_atomic'
	equal "$(why '[.paths[].bytes] | . == (sort | reverse) and length >= 5')" true
	equal "$(why '[.type, .objects]' "$cases/retained.c:32")" "[\"$cases/retained.c:32\",2000]"
	contains "$(gclife why --top 1 trace)" 'more paths: 4,00'
}

starts_at_cache() {
	needs nim
	cp "$cases/documents.nim" .
	gclife nim --trace c --hints:off --opt:none -d:danger documents.nim
	record_whole --heap ./documents 100
	equal "$(why '.paths[0] | [.root, .via[-1], .objects, .suspect]' --snapshot exit JsonNode)" '["cache","JsonNode",1640,false]'
	equal "$(why '[.paths[0].steps[].fields[]]' JsonNode)" '["data","[].Field2"]'
	equal "$(why '[.paths[].steps[] | select(.type == "seq[JsonNode]").fields[]] | unique')" '["elems"]'
	agrees_with_report
}

@test "the debug information alone gives it too" {
	for compiler in gcc clang; do
		GCLIFE_CC=$compiler gclife cc --trace -O2 -g "$cases/retained.c" -o program -lgc
		objcopy --rename-section gclife_shapes=hidden program
		gives_known_answer
	done
}

@test "fields have their names however they are declared" {
	for compiler in gcc clang; do
		GCLIFE_CC=$compiler gclife cc --trace -O1 "$programs/declarations.c" -o program -lgc
		record_whole --heap ./program
		equal "$(paths item)" "$(sed -n 's,.*/\* \(.*: .*\) \*/,\1,p' "$programs/declarations.c" | sort)"
	done
}

@test "a local type without a tag costs the others no field names" {
	cat >program.c <<-'END'
		#include <gc.h>
		struct item { long number; };
		struct box { struct item *in_box; };
		union choice { struct box *chosen; };
		void *kept;
		int main(void) {
			struct { union { union choice *made; }; } local = {{GC_NEW(union choice)}};
			local.made->chosen = GC_NEW(struct box);
			local.made->chosen->in_box = GC_NEW(struct item);
			kept = local.made;
		}
	END
	gclife cc --trace program.c -o program -lgc
	record_whole --heap ./program
	equal "$(paths item)" 'kept union choice .chosen box .in_box item: 1'
}

@test "an array of elements without a size has its path" {
	cat >program.c <<-'END'
		#include <gc.h>
		struct empty {} *volatile kept;
		int main(int count, char **words) { kept = GC_MALLOC(count * sizeof(struct empty)); }
	END
	gclife cc --trace program.c -o program -lgc
	record_whole --heap ./program
	equal "$(paths empty)" 'kept empty: 1'
}

@test "a table of fields that does not compile costs only their names" {
	cat "$cases/retained.c" - >program.c <<<'int retired __attribute__((unavailable));'
	equal "$(gclife cc --trace program.c -o program -lgc 2>&1)" ''
	record_whole --heap ./program
	equal "$(paths session)" 'registry table bucket session: 2000'
}

@test "in documents.nim the path to JsonNode starts at cache" { starts_at_cache; }

# bats test_tags=long
@test "the same with Nim 2" {
	[ -n "${NIM2-}" ] || skip 'NIM2 names no compiler'
	NIM=$NIM2 starts_at_cache
}

@test "the paths hold just the objects that are alive, in every mode" {
	gclife cc --trace -O2 "$programs/graph.c" -o graph -lgc -pthread
	record_whole --heap ./graph 1
	agrees_with_report
	equal "$(why '[.paths[] | select(.root == "roots").objects] | add' --snapshot exit vertex)" "$(cut -d ' ' -f 2 stdout)"
	for mode in "${modes[@]:1}"; do
		record_whole "--heap $mode" ./holders secret
		agrees_with_report
	done
}

follows_rules() {
	scene typed
	equal "$(paths leaf)" $'chain link .leaf leaf: 1\nopaque opaque .scanned leaf: 1'
	scene stacks
	equal "$(why '.paths[0] | [.root, .root_kind]' --snapshot 1 link)" '["stack of the main thread, in stacks","stack"]'
	[[ $(paths leaf) =~ ^stack\ of\ thread\ [0-9]+\ \(worker\),\ in\ [a-z_]+\ leaf:\ 1$ ]]
}

@test "pointer-free and typed objects are scanned as libgc scans them, and stacks are roots" {
	scene atomic
	equal "$(paths leaf)" 'chain link .leaf leaf: 1'
	follows_rules
}

@test "the same with a later libgc" {
	[ -n "${NEWER_LIBGC-}" ] || skip 'NEWER_LIBGC names no folder'
	LD_LIBRARY_PATH=$NEWER_LIBGC follows_rules
}

@test "an interior pointer holds an object only where libgc says so" {
	scene interior
	equal "$(paths leaf) $(why '.paths[0].steps[0].interior' leaf)" 'middle leaf: 1 true'
	export NO_INTERIOR_POINTERS=1
	scene interior
	equal "$(paths leaf)" 'chain link .leaf leaf: 1'
	scene displaced
	equal "$(paths leaf)" 'middle leaf: 1'
}

@test "uncollectable objects, added roots and finalizers' data are roots" {
	scene uncollectable
	equal "$(paths leaf)" 'uncollectable objects link .leaf leaf: 1'
	scene registered
	equal "$(paths leaf)" 'memory given to GC_add_roots leaf: 1'
	scene finalizer
	equal "$(paths leaf)" "libgc's own data leaf: 1"
}

@test "an object with two holders is retained by neither" {
	scene shared
	equal "$(why '[.paths[] | [.objects, .retained_bytes]]' link)" '[[1,16],[1,16]]'
	GC_ENABLE_INCREMENTAL=1 scene atomic
	equal "$(why '[.paths[].root_retained_bytes]' link)" '[132]'
}

@test "a number is suspect only where no pointer leads to the object" {
	scene numbers
	equal "$(paths leaf)" $'cookie leaf: 1 suspect\nmixed mixed .keys[].hash leaf: 1 suspect\nmixed mixed .link link .leaf leaf: 1'
	equal "$(why '[.paths[].cause.cure | strings | .[:15]] | sort' leaf)" '["Clear it when i","Clear the field"]'
}

@test "frames that point into a structure do not hide what holds it" {
	gclife cc --trace -O1 "$programs/in_flight.c" -o in_flight -lgc
	local stack='stack of the main thread, in'
	record_whole '' ./in_flight element
	equal "$(paths job)" "$stack inner job .server server .jobs job * .[] job: 999"$'\n'"$stack inner job: 1"
	record_whole '' ./in_flight head
	equal "$(paths session)" "$stack outer server .sessions session: 1000"
	record_whole '' ./in_flight same_frame
	equal "$(paths session)" "$stack inner server .sessions session: 1000"
	record_whole '' ./in_flight array
	equal "$(paths job)" "$stack inner server .jobs job * .[] job: 1000"
}

@test "a list of a million nodes needs no deep stack" {
	ulimit -s 2048
	scene list 1000000
	equal "$(why '[.paths[] | [.root, .via, .objects, .retained_bytes]]' link)" '[["chain",["struct link"],1000000,16000000]]'
}

# bats test_tags=long
@test "a tangle of types has a bounded number of paths, and every object is on one" {
	scene tangle 100000
	agrees_with_report
	equal "$(why '[(.paths | length < 1000), any(.paths[]; .via[1] == "..."), (.paths | map(.root) | unique)]' z)" '[true,true,["tree"]]'
}

@test "a program takes its own snapshots, which keep nothing alive" {
	equal "$(./holders growing)" $'0\n0'
	scene growing
	equal "$(cat stdout)" $'1\n1'
	equal "$(for n in 1 2; do why '[.objects, .snapshots[].at_exit]' --snapshot $n link; done)" $'[1000,false]\n[2000,false]'
	equal "$(why '[.objects, .snapshots[].at_exit]' --snapshot exit link) $(row 'struct link' .died)" '[0,true] 2000'
	run -2 gclife why --snapshot 4 trace
	contains "$output" 'no process took more than 3'
}

# ask WAY [OPTIONS] asks programs/waits.c for a snapshot, and leaves ctl's $status and $output.
ask() {
	[ -e waits ] || { gclife cc --trace -O2 "$programs/waits.c" -o waits -lgc -pthread && mkfifo input; }
	rm -f stdout
	record_whole "${2-}" ./waits "$1" <input 3>&- &
	local recorder=$! writer
	exec {writer}>input
	wait_for test -s stdout
	run gclife ctl "$(cat stdout)" snapshot
	exec {writer}>&-
	wait "$recorder"
}

@test "a program that allocates takes a snapshot when it is asked" {
	for mode in '' '--deaths finalizer'; do
		ask allocate "$mode"
		equal "$status $(paths link) $(why '.snapshots[].at_exit')" '0 chain link: 100 false'
	done
}

# bats test_tags=native
@test "one that waits notices nothing, and its snapshot is taken from outside" {
	for mode in '' --plain; do
		ask read "$mode"
		equal "$status $(tail -n 1 stdout)" '0 calm, 0 collections, 0 finalized'
		equal "$(paths link) $(why '.snapshots[].at_exit')" 'chain link: 100 false'
	done
}

# bats test_tags=native
@test "each process has its own snapshot" {
	record_whole --heap sh -c './holders list 10; ./holders list 5'
	equal "$(paths link)" 'chain link: 15'
	equal "$(paths --pid "$(why '.snapshots[1].pid')" link)" 'chain link: 5'
}

@test "the trace has nothing of the objects' contents" {
	scene secret
	equal "$(why .objects leaf)" 1000
	run -1 grep -ra swordfish trace
	grep -qra 'struct leaf' trace
}

@test "a snapshot that is damaged is never shown as whole, nor a sampled one as exact" {
	scene list 100000
	# Each edge of a list is three bytes: a new source, the next node, and a step to its neighbour.
	IFS=: read -r stream offset _ < <(LC_ALL=C grep -robaP '(\x01\x01[\x01\x02]){8}' trace)
	printf '\3' | dd of="$stream" bs=1 seek="$offset" conv=notrunc status=none
	equal "$(why '[.complete, any(.paths[]; .complete), any(.problems[]; contains("snapshot"))]' --snapshot exit)" '[false,false,true]'
	[[ $(gclife why trace link) == INCOMPLETE:* ]]
	record_whole '--heap --sample 1024' ./holders list 10000
	contains "$(why '.notes' link)" 'the figures are estimates'
}

@test "a program that is stripped or gone still has its paths" {
	strip -o stripped holders
	record_whole --heap ./stripped list 10
	[[ $(paths link) == 'stripped+0x'*' link: 10' ]]
	rm stripped
	notes='[.objects, ([.notes[] | select(test("stripped cannot be read"))] | length)]'
	equal "$(why "$notes" link)" '[10,0]'
	rm -r trace/names
	equal "$(why "$notes" link)" '[10,1]'
}

@test "without a snapshot, why says how to get one; and wrong usage gets its cause" {
	record_whole '' ./holders list 10
	run -2 gclife why trace 'struct link'
	contains "$output" 'gclife record --heap'
	scene list 10
	while IFS=: read -r arguments cause; do
		# shellcheck disable=SC2086 # several words
		run -2 gclife why $arguments
		contains "$output" "$cause"
	done <<-'E'
		:needs the folder
		trace struct link:in quotes
		trace lnik:Among those alive are 'struct link'
		absent link:No such file
		--top -1 trace:--top needs
		--pid 1 trace:of process 1
	E
}

@test "the manual's example, and its list of keys" {
	cp "$cases/retained.c" program.c
	contains "$(commands_in_manual gclife-why.1 EXAMPLES | run_commands)" registry
	page_lists_keys gclife-why.1 "$(why . session)"
}

# bats test_tags=native
@test "the guide's commands find the leak, and print what it shows" {
	{
		echo "trap 'jobs -pr | xargs -r kill 2>/dev/null || true' EXIT"
		sed -n 's/^\$ //p' "$root/docs/find-a-leak.md" | sed "s|/usr/local|$prefix|"
	} | run_commands >printed
	[ -s page.html ]
	for line in '4,000  struct session, held by remembered' '.user -> 4,000 16-byte objects' \
		'1. struct session keeps growing' "\$ gclife why before 'struct session'" '132 kB  remembered' \
		'4,000  96 kB    132 kB    -> struct session, and again from struct session.next' 'Passed.'; do
		contains "$(cat printed)" "$line"
		contains "$(cat "$root/docs/find-a-leak.md")" "$line"
	done
	run -1 gclife check --max-alive 'struct session=10' before
}
