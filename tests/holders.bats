#!/usr/bin/env bats
# The heap from the top down: gclife holders, diff --by holder, and the other holders in gclife why.
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/helpers.bash"

setup_file() {
	start_daemon "$BATS_FILE_TMPDIR"
	cd "$BATS_FILE_TMPDIR" || return
	gclife cc --trace -O1 "$programs/sharers.c" -o sharers -lgc
	gclife record -q -o small -- ./sharers 1000
	gclife record -q -o large -- ./sharers 3000
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	ln -s "$BATS_FILE_TMPDIR"/{small,large} .
}

# Each takes a filter, and then the command's arguments.
holders() { gclife holders --json "${@:2}" | jq -cr "$1"; }
why() { gclife why --json "${@:2}" | jq -cr "$1"; }
changes() { gclife diff --json "${@:2}" | jq -cr "$1"; }

tree='def tree: [.field, .name, .retained_bytes, (.children[] | tree)];'

@test "what two roots share is listed with both names, and why names both" {
	gclife cc --trace -O2 "$cases/holders/second_holder.c" -o program -lgc
	record_whole --heap ./program
	equal "$(holders '[.complete, [.holders[] | [.name, .kind, .objects, .retained_bytes]], [.shared[] | [.holders, .objects, .bytes]]]' trace)" \
		'[true,[["bus","global",10001,160008],["all_users","global",0,0]],[[["bus","all_users"],10000,2000000]]]'
	equal "$(why '[.paths[] | [.root, .objects, .other_holders]]' trace user)" '[["bus",10000,["all_users"]]]'
	contains "$(gclife why trace user)" 'Also held by: all_users'
	contains "$(gclife why trace | tr -s ' \n' ' ')" '2 MB 93% 10,000 bus + all_users 1. 10,000 objects'
	equal "$(changes '.rows[0] | [.kind, .holders, .after.retained_bytes, .change.retained_bytes > 1000000]' --by holder trace)" \
		'["shared",["bus","all_users"],2000000,true]'
}

@test "the tree has each field's retained bytes, and a frame that points into it takes none away" {
	equal "$(holders "$tree"'.holders[] | select(.name == "app") | tree' --snapshot 1 small)" \
		'[null,"app",12816,[null,"struct app",12816,[null,"struct user",10400],["recent","struct entry",1600],["users","struct user *",800]]]'
	equal "$(holders '.holders[] | select(.name == "app").also_reached_from[0] | [.name, .bytes]' --snapshot first small)" \
		'["stack of the main thread, in main",12816]'
	equal "$(holders '[.bytes, ([.holders[].retained_bytes, .shared[].bytes] | add)] | unique' small)" "[$(why .bytes small)]"
}

@test "a depth, a root, a type or a field opens the tree" {
	equal "$(holders '[.holders[].children[]] | length' --depth 1 small)" 0
	equal "$(holders "$tree"'[.holders[] | tree]' --depth 2 small app)" '[[null,"app",28816,[null,"struct app",28816]]]'
	equal "$(holders "$tree"'[.holders[] | tree]' small entry)" '[[null,"struct entry",17600]]'
	equal "$(holders '[.holders[] | [.field, .own_objects, .retained_bytes]]' small .payload)" '[["payload",50,1600]]'
	equal "$(holders '[[.holders[].name], [.shared[].holders]]' small cursor)" '[["cursor"],[["table","cursor"]]]'
	equal "$(holders '[(.holders | length), .holders_left_out > 0]' --top 1 small)" '[1,true]'
	contains "$(gclife holders --top 1 small)" ' more)'
}

@test "a second holder under the same root is named, and a pointer back to the owner is not" {
	equal "$(why '[.paths[] | [.root, .other_holders]]' --snapshot 2 small user)" '[["app",["app -> ... -> struct entry.user"]]]'
	equal "$(why '[.paths[].other_holders[]]' --snapshot 2 small 'struct app')" '[]'
	equal "$(why '[.paths[].other_holders[]]' --snapshot 1 small 'struct app')" '["stack of the main thread, in main"]'
}

@test "payloads are not shown as the holders of their owners, and bytes are never suspect" {
	equal "$(why '[.paths[] | [.root, [.steps[].objects], .suspect]]' small job)" '[["jobs",[1,50],false],["arena",[1,1],false]]'
	needs ecl
	record_whole --heap ecl --norc --shell "$cases/holders/ecl_closure.lisp"
	equal "$(why '.paths[0] | [.root, .via, .objects > 4000]' trace TICKET)" '["*AUDIT*",["CONS","TICKET"],true]'
}

@test "a structure that recurs through an array is folded at any depth, and payloads are not" {
	local rows='[.holders[0] | recurse(.children[]) | [.own_objects, .retained_bytes, .recursive]][1:]'
	equal "$(holders "$rows" small twigs)" '[[20,800,false],[20,640,true]]'
	equal "$(holders "$rows" --depth 2 small twigs)" '[[20,800,false]]'
	equal "$(holders "$rows" small jobs)" '[[1,2400,false],[50,2000,false],[50,1600,false]]'
}

@test "the variable that owns an array is preferred to a cursor in it" {
	needs nim
	cp "$cases/holders/sibling_closure.nim" .
	gclife nim --trace c --hints:off --opt:none -d:danger sibling_closure.nim
	record_whole --heap ./sibling_closure
	equal "$(why '.paths[0] | [.root, .objects, .other_holders]' trace 'seq[byte]')" '["handlers",300,["h"]]'
}

@test "diff says under which holder the heap grew, in one trace and between two" {
	local rows='[.rows[] | select(.change.retained_bytes | fabs > 999) | [.name, .change.retained_bytes]]'
	equal "$(changes "$rows" --by holder small)" '[["app",16000],["dropped",-3000]]'
	equal "$(changes "$rows" --snapshots 2,first small)" '[["dropped",3000],["app",-16000]]'
	equal "$(changes "$rows" --by holder small large)" '[["app",32000]]'
	equal "$(changes '.rows[0].children[0].children[0] | [.field, .change.objects]' --snapshots 1,2 small large)" '["recent",3000]'
	equal "$(changes '.rows[] | select(.kind == "shared") | [.before.name, .name, .change.retained_bytes]' --by holder small)" \
		'["table","table + cursor",0]'
	equal "$(changes '.rows[0] | [.name, .change.alive, .change.alive_bytes]' --by type --snapshots 1,2 small)" '["struct entry",1000,16000]'
	contains "$(gclife diff --by holder small | tr -s ' ')" '17.6 kB +16 kB 1,100 +1,000 .recent -> 1,100 struct entry'
	equal "$(changes '.rows == .sites' --by site small large)" true
}

# A line for each root and container, such as `popped std::vector: 60`.
spare() { why '[.paths[] | select(.spare_capacity or .suspect) | "\(.root) \(.spare_capacity.container): \(.objects)"] | sort[]' "$@"; }

# bats test_tags=native
@test "C++: spare capacity is said to be so, and a map's element is a pointer" {
	gclife c++ --trace -std=c++17 -g "$programs/spare.cc" -o spare -lgc -lgccpp
	record_whole '' ./spare
	equal "$(spare trace Item)" $'cleared std::vector: 50\nowner std::vector: 25\npopped std::vector: 60\nqueue std::deque: 15'
	equal "$(why '.paths[] | select(.root == "by_key") | [.objects, .steps[-1].fields]' trace Item)" '[7,["second"]]'
	contains "$(gclife why --top 1 trace Item)" 'Spare capacity: These were removed from a std::vector'
	contains "$(gclife holders trace popped)" '[] -> 60 Item (in spare capacity)'
	mkfifo input
	./spare wait <input >ready 3>&- &
	local program=$! writer
	exec {writer}>input
	wait_for test -s ready
	run gclife snapshot -o outside "$program"
	exec {writer}>&-
	wait "$program"
	equal "$status $(spare outside Item | grep -e ^popped -e ^queue)" $'0 popped std::vector: 60\nqueue std::deque: 15'
}

@test "Crystal: spare capacity and deleted entries are said to be so, and rehash is a cure" {
	needs crystal
	gclife crystal --trace build "$programs/spare.cr" -o spare
	record_whole --heap ./spare
	equal "$(spare trace Item)" $'Store::@@array Array: 30\nStore::@@deque Deque: 40\nStore::@@emptied Hash: 100\nStore::@@hash Hash: 25'
	equal "$(why '.paths[] | select(.root == "Store::@@rehashed").objects' trace Item)" 50
}

@test "a constructor in a braced initialiser is not put at the closing brace" {
	cat >program.cpp <<-'END'
		#include <gc/gc_allocator.h>
		#include <gc/gc_cpp.h>
		#include <string>
		using gstr = std::basic_string<char, std::char_traits<char>, gc_allocator<char>>;
		struct Entry { long id; gstr text; } *volatile kept;
		__attribute__((noinline)) long run(long i) {
		  if (i % 2 == 0) kept = new (GC) Entry{i, gstr(60, 'x')};
		  return i + 1;
		}
		int main() { for (long i = 0; i < 10;) i = run(i); }
	END
	for level in -O0 -O2; do
		gclife c++ --trace -g "$level" program.cpp -o program -lgc -lgccpp
		record_whole '' ./program
		equal "$(query '[.rows[] | [(.name | sub(".*/"; "")), .born]]' site)" '[["program.cpp:7",10]]'
	done
}

@test "wrong usage gets its cause" {
	while IFS=: read -r arguments cause; do
		# shellcheck disable=SC2086 # several words
		run -2 gclife $arguments
		contains "$output" "$cause"
	done <<-'E'
		holders:needs the folder
		holders small struct app:in quotes
		holders small nobody:called 'nobody'
		holders --depth -1 small:--depth needs
		holders --snapshot last small:takes first, peak, exit
		diff --by owner small large:choose type, site or holder
		diff --snapshots 1 small:two snapshots with a comma
		diff --snapshots 1,3 small:no process took more than 2
		diff --by holder --sort born small:--sort does not apply
		diff small:two traces
	E
}

@test "the manual's example, and the lists of keys" {
	cp "$cases/retained.c" program.c
	contains "$(commands_in_manual gclife-holders.1 EXAMPLES | run_commands)" '-> struct table'
	page_lists_keys gclife-holders.1 "$(holders 'del(.snapshots[])' small)"
	page_lists_keys gclife-diff.1 "$(changes 'del(.before.snapshots[], .after.snapshots[])' --by holder small)"
	page_lists_keys gclife-why.1 "$(why . --snapshot 1 small user)"
}
