#!/usr/bin/env bats
# Types, lines and holders in the languages that emit no C, and in V.
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/helpers.bash"

languages=$cases/languages

# The program has printed lines of a type and its own count.
agrees_with_program() {
	[ -s stdout ]
	while read -r line; do
		equal "${line% *} $(row "${line% *}" .born)" "$line"
	done <stdout
}

# The counting library would pass for the program's own code, so the types come from a second run.
record_both() {
	record_counted '' "${@:2}"
	record_whole "$@"
}

# The root, fields and types of the largest path to a type.
path_to() {
	gclife why --json trace "$@" | jq -r '.paths[0] | [.root, (.steps[] | .fields[], .type)] | join(" ")'
}

only_leak() { query '[.findings[] | select(.kind == "growth") | .name, (.holder | sub(",.*"; ""))] | join(" in ")'; }

@test "C++ with --trace: each new-expression has its type, under g++ and clang++" {
	for way in 'g++ -O2 -std=c++11' 'g++ -O0 -std=c++20' 'clang++ -O2 -std=c++17'; do
		run -0 env CXX="$way" gclife c++ --trace "$programs/classes.cc" -o classes -lgc -lgctba
		equal "$output" ''
		record_both --heap ./classes
		agrees_with_program
		equal "$(query '[.rows[] | select(.name | test("Box|double|Outside$")) | [(.name | gsub(" "; "")), .born]] | sort')" \
			'[["double[]",3000],["zoo::Box<std::pair<int,zoo::Plain*>,2>",3000]]'
		equal "$(path_to zoo::Derived)" 'zoo::keeper zoo::Keeper all zoo::Derived*[] [] zoo::Derived'
		equal "$(row "$programs/classes.cc:$(grep -n 'new zoo::Closing' "$programs/classes.cc" | cut -d : -f 1)" .born site)" 3000
	done
}

@test "C++ as it is: a class with a vtable by name, even within its base's constructor, and the rest by line" {
	for way in '-O2 -s' '-O0 -g'; do
		# shellcheck disable=SC2086 # a list of options
		g++ $way "$programs/classes.cc" -o classes -lgc -lgctba
		for mode in '' --plain; do
			record_whole "$mode" ./classes
			equal "$way $mode: $(query '[.rows[] | select(.name | test("^zoo::\\w+$")) | [.name, .born]] | sort')" \
				"$way $mode: [[\"zoo::Closing\",3000],[\"zoo::Derived\",3000]]"
		done
	done
	contains "$(query '.rows[].name')" 'main (classes.cc:'
	g++ -O2 -fno-rtti "$languages/ast.cpp" -o ast -lgc -lgctba
	record_whole '' ./ast
	equal "$(row lang::Call .born) $(row lang::Num .born)" '200000 400000'
}

@test "CMake takes gclife-c++, and ast.cpp's leak is one finding with its member" {
	cp "$languages/ast.cpp" .
	printf 'cmake_minimum_required(VERSION 3.13)\nproject(ast CXX)\nadd_executable(ast ast.cpp)\ntarget_link_libraries(ast gc gccpp)\n' >CMakeLists.txt
	cmake -B out -G Ninja -DCMAKE_BUILD_TYPE=Release "-DCMAKE_CXX_COMPILER=$prefix/libexec/gclife/gclife-c++"
	ninja -C out
	record_both --heap out/ast
	equal "$(row lang::Call .born) $(row lang::Entry .born) $(row lang::File .born)" '200000 2000 200'
	equal "$(path_to lang::Call)" 'lang::Interp::history lang::Entry*[] [] lang::Entry tree lang::Call'
	[[ $(only_leak) =~ ^lang::[A-Za-z]+\ in\ lang::Interp::history ]]
	equal "$(gclife report --json --focus '^lang::Num$' trace | jq -c '[.complete, .total.born]')" '[true,400000]'
}

@test "Crystal as it is: classes, buffers, lines and the class variable" {
	needs crystal
	crystal build "$programs/shop.cr"
	record_both --heap ./shop
	agrees_with_program
	equal "$(row 'Array(Float64) buffer' .born)" 5000
	between "$(row String .born)" 5000 20000
	equal "$(path_to 'Shop::Cart(Float64)')" \
		'Shop::Till::@@carts Array(Shop::Cart(Float64)) Array(Shop::Cart(Float64)) buffer Shop::Cart(Float64)'
	contains "$(query '.rows[] | select(.born == 20000).name' site)" 'shop.cr:13'
	run -1 gclife check --max-alive 'Shop::Cart(Float64)=4999' trace
}

# bats test_tags=long
@test "Crystal with --trace and --release, through shards: inlined constructors, instance variables, tags and snapshots" {
	needs crystal
	printf '#!/bin/sh\nshift\nexec crystal build "$@" "%s"\n' "$programs/shop.cr" >shards
	chmod +x shards
	SHARDS=./shards run -0 gclife shards --trace build --release
	equal "$output" ''
	symbols=$(nm shop)
	contains "$symbols" Shop::Till::carts
	equal "$(grep -F '*Shop::Till::' <<<"$symbols")" '' # its methods are inlined, which --debug prevents
	record_both '' ./shop
	agrees_with_program
	equal "$(row 'Array(Float64) buffer' .born) $(row closing .born tag)" '5000 10'
	equal "$(query '[.rows[].name | select(test("boehm.cr"))]' site)" '[]' # the inlined allocator is no site
	equal "$(path_to 'Array(Float64)')" \
		'Shop::Till::@@carts Array(Shop::Cart(Float64)) @buffer Array(Shop::Cart(Float64)) buffer [] Shop::Cart(Float64) @prices Array(Float64)'
}

# bats test_tags=long
@test "Crystal with --trace names each kind of instance variable, and changes no size" {
	needs crystal
	crystal build "$programs/members.cr" -o plain
	for option in --release --no-debug; do
		gclife crystal --trace build "$option" "$programs/members.cr"
		record_whole '' ./members
		equal "$(<stdout)" "$(./plain)"
		gclife why --json --top 1000 trace | jq '[.paths[] | select(.steps[-1].type | endswith("Item"))]' >paths
		equal "$(jq -r '.[] | select(.root == "Holder::@@only") | [.steps[-1].type, .steps[].fields[]] | join(" ")' paths | sort)" \
			"$(sed -n 's/^#   //p' "$programs/members.cr")"
		equal "$(jq -r '.[] | select(.suspect).steps[-1].type' paths)" HiddenItem
		equal "$(path_to ConstantItem)" 'CONSTANT Array(ConstantItem) @buffer Array(ConstantItem) buffer [] ConstantItem'
		contains "$(path_to LocalItem)" 'stack of the main thread'
	done
}

# bats test_tags=long
@test "a Crystal server's leak is one finding, with its line and its class variable" {
	needs crystal
	gclife crystal --trace build "$languages/svc.cr"
	record_whole --heap ./svc 1600
	equal "$(only_leak) $(row Session .alive) $(row Item .born)" 'Session in Store::@@cache 1600 9600'
	contains "$(query '.findings[0].site')" "svc.cr:$(grep -n '# LEAK$' "$languages/svc.cr" | cut -d : -f 1)"
	equal "$(path_to Order)" \
		'Store::@@cache Hash(String, Session) @entries Hash(String, Session) buffer [].@value Session @order Order'
}

@test "Guile: records, classes and built-in types, and the module's variable" {
	for mode in --heap '--heap --plain' '--heap --stacks'; do
		LC_ALL=C.UTF-8 record_both "$mode" guile-3.0 --no-auto-compile "$programs/shop.scm" 3000
		agrees_with_program
		equal "$(path_to '<cart>')" '*carts* variable pair <cart>'
	done
	local vectors
	vectors=$(row vector .born)
	equal "$(row '(unused in a batch)' .born)" ''
	GCLIFE_LINES=0 record_whole '' guile-3.0 --no-auto-compile "$programs/shop.scm" 3000
	agrees_with_program
	between "$(row '(unused in a batch)' .born)" 1 5000
	record_whole '' guile-3.0 --no-auto-compile "$programs/shop.scm" 0
	(($(row vector .born) + 3000 <= vectors))
	record_whole --heap guile-3.0 --no-auto-compile "$languages/leak.scm"
	equal "$(only_leak) $(row '<order>' .born)" '<order> in *seen* 100000'
	equal "$(query '[.rows[] | select(.name | test("libguile")).born] | add < 5000')" true
	record_whole '' guile-3.0 -c '(use-modules (system base compile)) (define last #f)
		((compile (quote (lambda () (do ((i 0 (+ i 1))) ((= i 300000)) (set! last (make-vector 33 i))))) #:env (current-module)))'
	between "$(row vector .born)" 300000 400000 # also those of its machine code, which is in no module
	GCLIFE_TYPES=0 record_whole '' guile-3.0 -c 1
	equal "$(row pair .born)" ''
}

@test "Guile 2.2, which LilyPond has" {
	command -v guile-2.2 >/dev/null || skip 'this release of Debian has no Guile 2.2'
	LC_ALL=C.UTF-8 record_both --heap guile-2.2 --no-auto-compile "$programs/shop.scm" 3000
	agrees_with_program
	equal "$(path_to '<cart>')" '*carts* variable pair <cart>'
}

@test "C++: an object that another thread is still constructing keeps its class" {
	for option in -frtti -fno-rtti; do
		g++ -g "$option" "$programs/half_made.cc" -o half_made -lgc -lgctba -pthread
		record_whole '' ./half_made
		equal "$(row Base .born)" ''
		# Without RTTI, a place keeps its line if a base's constructor allocates and is seen there.
		[ "$option" = -frtti ] || sed -i /Allocating/d stdout
		agrees_with_program
	done
}

@test "Crystal: an instance whose thread has yet to write its type keeps its class" {
	needs crystal
	crystal build -Dpreview_mt "$programs/half_made.cr" 2>warnings
	record_whole '' ./half_made
	agrees_with_program
}

@test "Guile: an object that is half written at a collection gets its true type" {
	cc -g -shared -fPIC "$programs/half_made_guile.c" -Wl,-soname,libguile-3.0.so.1 -o libguile-3.0.so.1 -lgc
	cc ./libguile-3.0.so.1 "-Wl,-rpath,$PWD" -o half_made
	record_whole '' ./half_made
	agrees_with_program
	equal "$(row pair .born)" ''
}

@test "Guile and ECL with threads" {
	record_whole '' guile-3.0 --no-auto-compile "$programs/threads.scm"
	agrees_with_program
	between "$(row bytevector .born)" 80000 80100
	record_whole '' ecl --norc --shell "$programs/threads.lisp"
	agrees_with_program
}

@test "Guile: the entries of weak tables have their own type, and pass for nothing else" {
	counts() { query '[.rows[] | {(.name): .born}] | add'; }
	cc -O2 -D_GNU_SOURCE -shared -fPIC "$programs/count_typed.c" -o count_typed.so
	for guile in guile-3.0 guile-2.2; do
		command -v $guile >/dev/null || continue
		record_whole '' $guile --no-auto-compile "$programs/weak.scm" 00100
		counts >before
		# shellcheck disable=SC2016 # for the inner shell
		record_whole --heap sh -c 'LD_PRELOAD=$PWD/count_typed.so:$LD_PRELOAD exec "$@"' - $guile --no-auto-compile "$programs/weak.scm" 10100
		counts >after
		equal "$(<stdout) $(row 'weak-table entry' .born)" "30300 $(<typed)"
		equal "$guile $(jq -sc '. as [$before, $after] | ["weak-vector", "bignum", "bytevector", "string buffer"]
			| map($after[.] - ($before[.] // 0))' before after)" "$guile [10000,20000,0,0]"
		equal "$(gclife why --json --top 0 trace '<meta>' | jq -c '[.paths[].steps[-2].type] | unique')" '["weak-table entry"]'
	done
}

@test "ECL: structures, instances and built-in types, and the special variable" {
	record_both --heap ecl --norc --shell "$programs/shop.lisp"
	agrees_with_program
	equal "$(path_to CART)" '*CARTS* SYMBOL CONS CART'
	record_whole --heap ecl --norc --shell "$languages/leak.lisp"
	equal "$(only_leak) $(row ORDER .born)" 'ORDER in *SEEN* 50000'
}

@test "Nix agrees with its own statistics, and its paths name attributes" {
	GC_INITIAL_HEAP_SIZE=4M NIX_SHOW_STATS=1 NIX_SHOW_STATS_PATH=stats \
		record_both --heap nix-instantiate --eval --store dummy:// "$programs/shop.nix"
	equal "$(row value .born) $(row 'attribute set' .born)" "$(jq -r '"\(.values.number) \(.sets.number)"' stats)"
	# The outermost environment is made before 2.8 zeroes its counter, and has no parent to be known by later.
	between "$(row environment .born)" $(($(jq .envs.number stats) - 1)) $(($(jq .envs.number stats) + 1))
	between "$(row list .born)" 20000 20005
	[[ $(path_to 'attribute set') == *' attribute set lines value list value attribute set' ]]
}

@test "a release of a language that is not known gets a note, and buffers that look like objects get no type" {
	cat >fake.c <<-'END'
		#include <gc.h>
		#include <stdint.h>
		void *volatile last;
		void fill(void) {
			for (uintptr_t i = 0; i < 20000; i++) {
				uintptr_t *words = GC_MALLOC(40);
				words[0] = (uintptr_t[]){0x1001, 0xdead0001, (uintptr_t)last + 1, 0x90d, -7}[i % 5];
				last = words;
			}
		}
	END
	echo 'void fill(void); int main(void) { fill(); }' >main.c
	for release in 2.0 3.0; do
		cc -g -shared -fPIC fake.c "-Wl,-soname,libguile-$release.so.1" -o "libguile-$release.so.1" -lgc
		cc main.c "./libguile-$release.so.1" "-Wl,-rpath,$PWD" -o main
		record_whole '' ./main
		equal "$(query '[.rows[] | [.name, .born]]')" '[["fill (fake.c:6)",20000]]'
		equal "$(query '.notes | any(test("release of Guile"))')" "$([ $release = 2.0 ] && echo true || echo false)"
	done
}

@test "a buffer that looks like an object may lead to a block that libgc has just unmapped" {
	cat >fake.c <<-'END'
		#include <gc.h>
		#include <stdint.h>
		#include <sys/mman.h>
		void fill(void) {
			char *block = GC_MALLOC(1 << 16);
			GC_disable();
			mprotect(block, 1 << 16, PROT_NONE);
			for (int i = 0; i < 20000; i++)
				*(char *volatile *)GC_MALLOC(40) = block + 1;
			mprotect(block, 1 << 16, PROT_READ | PROT_WRITE);
			GC_enable();
		}
	END
	cc -g -shared -fPIC fake.c -Wl,-soname,libguile-3.0.so.1 -o libguile-3.0.so.1 -lgc
	cc -x c - -x none ./libguile-3.0.so.1 "-Wl,-rpath,$PWD" -o main <<<'void fill(void); int main(void) { fill(); }'
	record_whole '' ./main
	equal "$(row 'fill (fake.c:9)' .born)" 20000
}

@test "a guard page in a pointer-free object is never read, in any language" {
	cc -g "$programs/guard_pages.c" -o C -lgc
	c++ -g -x c++ "$programs/guard_pages.c" -o C++ -Wl,--no-as-needed -lstdc++ -lgc
	cc -g -shared -fPIC "$programs/guard_pages.c" -Wl,-soname,libguile-3.0.so.1 -o libguile-3.0.so.1 -lgc
	cc ./libguile-3.0.so.1 "-Wl,-rpath,$PWD" -o Guile
	for program in C C++ Guile; do
		for mode in '' --heap --hidden-pointers; do
			record_whole "$mode" "./$program"
			equal "$program: $(query '[.rows[] | select(.name | test("guard_pages.c:25")) | .born, .alive]')" "$program: [30,30]"
			[ "$mode" != --heap ] || equal "$(gclife why --json trace | jq -r '.paths[0].root')" stacks
		done
	done
}

@test "nor is one of Crystal's" {
	cat >guard.cr <<-'END'
		stacks = Array.new(30) do
		  stack = GC.malloc_atomic(1 << 16)
		  raise "mprotect" unless LibC.mprotect(stack, 4096, LibC::PROT_NONE) == 0
		  Array.new(10000) { |i| i.to_s }
		  stack
		end
		GC.collect
		puts stacks.size
	END
	crystal build guard.cr
	record_whole '' ./guard
	equal "$(cat stdout)" 30
}

@test "records have their types where the kernel refuses to read a program's memory" {
	record_whole '' strace -f -o calls -e trace=process_vm_readv -e inject=process_vm_readv:error=ENOSYS \
		guile-3.0 --no-auto-compile "$languages/leak.scm"
	grep -q INJECTED calls
	equal "$(row '<order>' .born)" 100000
}

@test "V's C: structures, arrays, maps and strings, at the lines of the .v file, and no code for debugging" {
	touch shop.v
	run -0 env VEXE="$root/tests/v/v" gclife v --trace shop.v
	equal "$output" ''
	record_whole --heap ./shop
	equal "$(cat stdout) $(query '[.rows[] | [.name, .born]] | sort')" '1000 [["Box[int]",9000],["Session",10000],["array",10],["map",1],["string",10000]]'
	equal "$(query '[.rows[] | [(.name | ltrimstr("/home/me/")), .born]] | sort' site)" '[["shop.v:12",10],["shop.v:13",9000],["shop.v:18",1],["shop.v:7",20000]]'
	equal "$(path_to string)" 'kept data array Session user.str string'
	VEXE="$root/tests/v/v" gclife v --trace -g shop.v
	record_whole '' ./shop
	equal "$(row /home/me/shop.v:16 .born site) $(row /home/me/shop.v:18 .born site)" '1 1'
}

@test "a host that gives no breakpoints refuses --trace=calls" {
	run -2 env VEXE="$root/tests/v/v" gclife v --trace=objects,calls shop.v
	contains "$output" 'get no breakpoints'
	[ ! -e shop ]
}

@test "a real V" {
	[ -n "${VEXE-}" ] || skip 'VEXE names no V compiler, and Debian has none'
	gclife v --trace -o leak "$languages/leak.v"
	record_whole --heap ./leak
	equal "$(cat stdout) $(row Session .born) $(row Store .born)" '10000 100000 1'
	contains "$(query '.findings[0].site')" leak.v:12
	gclife v --trace -o maps "$programs/maps.v"
	record_whole '' ./maps
	equal "$(<stdout) $(query '[.rows[] | select(.born >= 1000).name | sub(".*/"; "")] | sort' site)" '1000 ["maps.v:11","maps.v:9"]'
}
