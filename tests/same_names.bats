#!/usr/bin/env bats
# Files, types, functions and variables that share a name are kept apart, and no others are.
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/helpers.bash"

# Two files named util.c. Each has its own struct item, `cache` and remember(), and both use the
# struct shared of one header. net makes 900 items of 48 bytes, and disk 50 of 1,008.
write_project() {
	mkdir -p net disk include
	echo 'struct shared { int n; }; void net_work(void), disk_work(void);' >include/shared.h
	for part in net:40:900 disk:1000:50; do
		IFS=: read -r folder bytes count <<<"$part"
		cat >"$folder/util.c" <<-E
			#include <gc.h>
			#include "../include/shared.h"
			struct item { struct item *next; char bytes[$bytes]; };
			static struct item *volatile cache;
			static void remember(void) { struct item *i = GC_NEW(struct item); i->next = cache; cache = i; }
			void ${folder}_work(void) { for (int i = 0; i < $count; i++) remember();
				GC_NEW(struct shared)->n = 1; }
		E
	done
	cat >main.c <<-'E'
		#include <gc.h>
		#include "include/shared.h"
		int main(void) { GC_INIT(); for (int i = 0; i < 2; i++) (i ? net_work : disk_work)(); }
	E
}

# make_recursively COMPILER... compiles each file in its own folder, and links ./program.
make_recursively() {
	for folder in net disk; do (cd "$folder" && "$@" -c util.c); done
	"$@" main.c net/util.o disk/util.o -o program -lgc
}

# born PATTERN [BY]
born() { report "${2:-type}" | jq -r --arg name "$1" '[.rows[] | select(.name | test($name)) | "\(.name)=\(.born)"] | sort | join(", ")'; }
roots() { gclife why --json trace "$@" | jq -r '[.paths[] | select(.objects > 20) | "\(.root)=\(.objects)"] | sort | join(", ")'; }

@test "two files, types and static variables of one name, however they are compiled" {
	write_project
	for way in 'make_recursively gclife cc --trace -g' 'make_recursively gclife cc --trace -O2' \
		'make_recursively env CC=clang gclife cc --trace -g -O2' \
		'gclife cc --trace main.c net/util.c disk/util.c -o program -lgc'; do
		$way
		record_whole --heap ./program
		equal "$(born '^struct|:struct')" 'disk/util.c:struct item=50, net/util.c:struct item=900, struct shared=2'
		equal "$(born :5 site)" 'disk/util.c:5=50, net/util.c:5=900'
		equal "$(row net/util.c:5 '[.bytes, .types]' site)" '[43200,["net/util.c:struct item"]]'
		equal "$(roots 'struct item')" 'disk/util.c:cache=50, net/util.c:cache=900'
		equal "$(roots 'disk/util.c:struct item')" disk/util.c:cache=50
		contains "$(gclife why trace 'net/util.c:struct item')" 'struct item.next'
	done
}

@test "check, --focus and export take a name with its prefix or without" {
	write_project
	make_recursively gclife cc --trace -g
	record_whole '' ./program
	for limit in 'struct item' item util.c:5; do
		run -1 gclife check --allow-absent --max-allocations "$limit=949" trace
		contains "$output" '950 objects born'
	done
	gclife check --max-allocations 'disk/util.c:struct item=50' --max-allocations net/util.c:5=900 trace
	run -2 gclife check --allow-absent --max-allocations 'dusk/util.c:struct item=1' trace
	equal "$(gclife report --json --focus 'disk/util.c:struct item' trace | jq .total.born)" 50
	contains "$(gclife export --format folded -o - trace)" 'net/util.c:remember;net/util.c:5;net/util.c:struct item 43200'
	contains "$(gclife export --format csv -o - trace)" '"disk/util.c:struct item",50,'
	# A limit with a prefix still holds when the other type is gone, and the name has none.
	sed -i 's/i = 0; i < 2/i = 1; i < 2/' main.c
	make_recursively gclife cc --trace -g
	record_whole '' ./program
	equal "$(born item)" 'struct item=900'
	run -1 gclife check --allow-absent --max-allocations 'net/util.c:struct item=899' trace
}

@test "builds in two folders are the same objects, and pair in diff" {
	for folder in first second; do
		mkdir "$folder" && cd "$folder" && write_project
		make_recursively gclife cc --trace -I"$PWD/include"
		cp net/util.o plain.o
		make_recursively gclife cc --trace -g "-ffile-prefix-map=$PWD=."
		cp net/util.o mapped.o
		# One of the two files now lies in the project's own folder, whose name must not be shown.
		sed 's|\.\./||' disk/util.c >util.c
		gclife cc --trace -g -c util.c && (cd net && gclife cc --trace -g -c util.c)
		gclife cc --trace main.c util.o net/util.o -o program -lgc
		record_whole '' ./program
		cd ..
	done
	cmp {first,second}/plain.o
	cmp {first,second}/mapped.o
	equal "$(gclife diff --json {first,second}/trace | jq -r '[(.rows, .sites)[] | select(.after.born > 2) | "\(.before.name)>\(.after.name)"] | sort | .[]')" \
		"$(printf '%s\n' ./util.c:{5'>./util.c:5','struct item>./util.c:struct item'} net/util.c:{5'>net/util.c:5','struct item>net/util.c:struct item'})"
}

@test "diff pairs files of one name after one of them is edited, with -g or without" {
	for flag in -g -O0; do
		write_project
		echo '/* No other test has a copy of this version. */' >>net/util.c
		make_recursively gclife cc --trace "$flag"
		record_whole '' ./program
		rm -rf before && mv trace before
		sed -i '1i /* This line moves the others. */
			s/900/800/' net/util.c
		make_recursively gclife cc --trace "$flag"
		record_whole '' ./program
		equal "$(gclife diff --json before trace | jq -c '[.rows, .sites | map([.before.born, .after.born] | select(max > 2)) | sort]')" \
			'[[[50,50],[900,800]],[[50,50],[900,800]]]'
		contains "$(gclife report before)" 'disk/util.c:struct item'
	done
}

@test "without -g and without the sources, the names still differ" {
	write_project
	echo '/* No other test has a copy of this file. */' | tee -a net/util.c >>disk/util.c
	make_recursively gclife cc --trace
	record_whole '' ./program
	rm -r net disk
	grep -q '"net/util.c:struct item"' report.json
	gclife report --json trace | cmp - report.json
	rm -r trace/names
	equal "$(gclife report --json trace | jq -c '[.rows[] | select(.name | test("^util.c#[0-9a-f]{8}:struct item$")).born] | sort')" '[50,900]'
}

@test "without a rebuild, in rows, stacks, roots and calls" {
	write_project
	make_recursively cc -g -finstrument-functions
	record_whole '--heap --stacks --count *' ./program
	equal "$(born remember)" 'remember (disk/util.c:5)=50, remember (net/util.c:5)=900'
	contains "$(born remember stack)" 'remember (net/util.c:5) < net_work (util.c:6) < main (main.c:3)'
	contains "$(gclife export --format folded -o - trace)" ';main;disk_work;disk/util.c:remember;'
	equal "$(roots)" 'disk/util.c:cache=50, net/util.c:cache=900'
	equal "$(gclife calls --json trace | jq -c '[.rows[] | select(.name == "remember") | [.label, .calls]] | sort')" \
		'[["disk/util.c:remember/0",50],["net/util.c:remember/0",900]]'
	make_recursively cc -g -gsplit-dwarf
	record_whole --stacks ./program
	contains "$(gclife export --format folded -o - trace)" 'disk/util.c:remember;'
	mapped() { cc -g "-ffile-prefix-map=$PWD=." "$@"; }
	make_recursively mapped
	record_whole '' ./program
	equal "$(born '^util' site)" 'util.c#1:5=900, util.c#1:7=1, util.c#2:5=50, util.c#2:7=1'
	make_recursively cc
	record_whole --heap ./program
	equal "$(born remember)" 'util.c#1:remember=900, util.c#2:remember=50'
	equal "$(roots)" 'util.c#1:cache=900, util.c#2:cache=50'
}

@test "static functions of one name, file name and line, with --trace=calls" {
	write_project
	make_recursively gclife cc --trace=calls
	record '--count remember' ./program
	equal "$(gclife calls --json trace | jq -c '[.rows[] | [.label, .calls]] | sort')" \
		'[["disk/util.c:remember/0",50],["net/util.c:remember/0",900]]'
}

@test "one name in two shared libraries" {
	write_project
	for folder in net disk; do (cd "$folder" && cc -shared -fPIC util.c -o "../lib$folder.so" -lgc); done
	cc main.c -o program -L. -lnet -ldisk -lgc "-Wl,-rpath,$PWD"
	record_whole --heap ./program
	equal "$(born remember)" 'libdisk.so:remember=50, libnet.so:remember=900'
	equal "$(roots)" 'libdisk.so:cache=50, libnet.so:cache=900'
}

@test "types and static variables that are local to two functions" {
	cat >local.c <<-'E'
		#include <gc.h>
		#define GROW(n) static struct node *volatile kept; \
			for (int i = 0; i < n; i++) { struct node *p = GC_NEW(struct node); p->next = kept; kept = p; }
		void few(void) { struct node { struct node *next; }; GROW(30) }
		void many(void) { struct node { struct node *next; long n; }; GROW(700) }
		int main(void) { few(); many(); }
	E
	for compiler in gcc clang; do
		CC=$compiler gclife cc --trace -g local.c -o program -lgc
		record_whole --heap ./program
		equal "$(born node)" 'local.c:4:struct node=30, local.c:5:struct node=700'
		equal "$(roots)" 'few:kept=30, many:kept=700'
	done
}

@test "classes in the anonymous namespaces of two C++ files" {
	for part in net:900 disk:50; do
		cat >"${part%:*}.cpp" <<-E
			#include <gc/gc_cpp.h>
			namespace { struct Item : gc { Item *next; virtual void f() {} }; Item *volatile cache; }
			void ${part%:*}() { for (int i = 0; i < ${part#*:}; i++) { Item *p = new Item; p->next = cache; cache = p; } }
		E
	done
	echo 'void net(), disk(); int main() { net(); disk(); }' >main.cpp
	for compiler in 'gclife c++ --trace -O2' 'c++ -g -O2'; do
		$compiler main.cpp net.cpp disk.cpp -o program -lgc -lgccpp
		record_whole --heap ./program
		equal "$(born Item | sed 's/:[({]anonymous[^:]*::/ /g')" 'disk.cpp Item=50, net.cpp Item=900'
		equal "$(roots)" 'disk.cpp:(anonymous namespace)::cache=50, net.cpp:(anonymous namespace)::cache=900'
	done
}

@test "private types of two Nim modules" {
	echo 'type Shared* = ref object' >common.nim
	for part in net:900 disk:50; do
		cat >"${part%:*}work.nim" <<-E
			import common
			type Item = ref object
			  next: Item
			var cache: Item
			proc ${part%:*}*(): Shared =
			  for i in 1 .. ${part#*:}: cache = Item(next: cache)
			  Shared()
		E
	done
	printf '%s\n' 'import network, diskwork' 'discard net()' 'discard disk()' >program.nim
	gclife nim --trace c --hints:off program.nim
	for events in '' --plain; do
		record_whole "--heap $events" ./program
		equal "$(born 'Item|Shared')" 'Shared=2, diskwork.nim:Item=50, network.nim:Item=900'
	done
	equal "$(roots Item)" 'diskwork.nim:cache=50, network.nim:cache=900'
}
