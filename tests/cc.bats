#!/usr/bin/env bats
# gclife cc: a build that worked before still works, and says what it said.
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/helpers.bash"

check_library() {
	record_whole '' "$@"
	objects 'struct ours' 3000 1000 0
	objects 'struct theirs' 2000 1000 0
}

@test "gcc and clang, with separate compile and link, and each linker" {
	for tools in gcc:bfd clang:lld gcc:gold; do
		export GCLIFE_CC=${tools%:*}
		gclife cc --trace -O2 -c "$programs/library.c" "$programs/library_user.c"
		gclife cc --trace "-fuse-ld=${tools#*:}" library.o library_user.o -o program -lgc
		check_library ./program
	done
	contains "$(row 'struct ours' .name)$(query '.rows[].name' site)" 'library.h:'
}

@test "a shared library, with a version script that hides everything else" {
	echo '{ global: library_*; local: *; };' >hide.map
	gclife cc --trace -shared -fPIC "$programs/library.c" -Wl,--version-script=hide.map,-z,defs -o libmade.so -lgc
	gclife cc --trace "$programs/library_user.c" -L. -lmade "-Wl,-rpath,$PWD" -o program -lgc
	check_library ./program
}

@test "response files, nested and with CRLF, in a folder with spaces and accents" {
	mkdir 'mön dossier'
	cp "$programs"/library* 'mön dossier'
	printf '"mön dossier/library.c"\r\n@rest\r\n' >arguments
	printf '%s\n' "mön\\ dossier/library_user.c -o 'my program' -lgc" >rest
	gclife cc --trace @arguments
	check_library './my program'
	contains "$(query '.rows[].name' site)" 'mön dossier/library.c:6'
}

@test "a source with a BOM and CRLF, one named by -x, and one on standard input" {
	{ printf '\357\273\277' && sed 's/$/\r/' "$cases/cycles.c"; } >windows.c
	cp windows.c text.txt
	gclife cc --trace windows.c -o first -lgc
	gclife cc --trace -x c text.txt -o second -lgc
	gclife cc --trace -x c - -o third -lgc <windows.c
	for program in first:windows.c second:text.txt 'third:<stdin>'; do
		record_whole '' "./${program%:*}"
		equal "$(row "${program#*:}:11" '[.born, .types]' site)" '[50000,["struct owner"]]'
	done
}

@test "diagnostics, dependency files and the exit status are the compiler's own" {
	cat >warns.c <<-'END'
		#include <gc.h>
		int f(int unused) { int *p = GC_MALLOC(sizeof *p); char c = p; return c + BROKEN; }
	END
	for compiler in gcc clang; do
		for broken in -DBROKEN=1 -UBROKEN; do
			flags=(-Wall -Wextra -MD -MP -c warns.c "$broken")
			run "$compiler" "${flags[@]}"
			expected="$status $output $(cat warns.d || true)"
			contains "$output" 'warns.c:2:'
			rm -f warns.d
			GCLIFE_CC=$compiler run gclife cc --trace "${flags[@]}"
			equal "$status $output $(cat warns.d || true)" "$expected"
		done
	done
}

@test "debug information names the same files and lines" {
	cp "$cases/cycles.c" .
	facts() {
		readelf --debug-dump=info "$1" | grep -m 2 -E 'DW_AT_(name|comp_dir)' | sed 's/.*: //'
		readelf --debug-dump=decodedline "$1" | awk '$1 ~ /cycles.c$/ && $2 + 0 { print $2 }' | sort -nu
	}
	for compiler in gcc clang; do
		"$compiler" -g -c cycles.c -o plain.o
		GCLIFE_CC=$compiler gclife cc --trace -g -c cycles.c
		contains "$(nm cycles.o)" gclife_note
		equal "$(facts cycles.o)" "$(facts plain.o)"
	done
}

@test "options that bear on preprocessing change nothing" {
	printf '#include <gc.h>\nint puts(const char *);\nint main(void) { return puts("\351") < 0 || !GC_NEW(long); }\n' >odd.c
	for option in -P -fdirectives-only -Dline=3 -fsanitize=address -flto; do
		run -0 gclife cc --trace -finput-charset=latin1 "$option" odd.c -o odd -lgc
		record_whole '' ./odd
		equal "$output$(cat stdout) $(row odd.c:3 '.types[]' site)" 'é long'
	done
}

@test "the program's own run path comes first, and auxiliary files keep their names" {
	cp "$cases/cycles.c" .
	gclife cc --trace --coverage cycles.c -Wl,-rpath,/own -o cycles -lgc
	contains "$(readelf -d cycles)" '[/own:'
	./cycles
	equal "$(echo ./*.gc*)" './cycles.gcda ./cycles.gcno'
}

@test "a source that is a pipe is compiled untouched" {
	run -0 gclife cc --trace -x c <(cat "$cases/cycles.c") -o program -lgc
	contains "$output" 'read only once'
	./program
}

@test "strict C89 with every warning as an error" {
	printf '#include <gc.h>\nint main(void) { GC_INIT(); return !GC_NEW(long); }\n' >old.c
	for compiler in gcc clang; do
		GCLIFE_CC=$compiler run -0 gclife cc --trace -std=c89 -pedantic-errors -Wall -Wextra -Werror old.c -o old -lgc
		equal "$output" ''
		record_whole '' ./old
		objects long 1 0 0
	done
}

@test "an allocation within another's argument keeps its own site" {
	cat >nested.c <<-'END'
		#include <gc.h>
		static size_t size(void) { return GC_NEW(short) ? 8 : 0; }
		int main(void) { GC_INIT(); return !GC_REALLOC(GC_NEW(int), 100 * sizeof(long) + size()); }
	END
	build nested.c
	record_whole '' ./traced
	equal "$(query '[.rows[] | [.name, .bytes]]')" '[["long",808],["int",4],["short",2]]'
}

@test "C that cannot be followed is compiled untouched, with a warning that names the place" {
	cat >clash.c <<-'END'
		#include <gc.h>
		int main(void) {
		int gclife_size_at = 0;
		return !GC_NEW(long) + gclife_size_at; }
	END
	run -0 gclife cc --trace clash.c -o clash -lgc
	contains "$output" 'gclife: warning: clash.c:4'
	record_whole '' ./clash
	equal "$(query .total.born)" 1
}

@test "traced objects link and run without gclife" {
	gclife cc --trace -c "$programs/library.c" "$programs/library_user.c"
	cc library.o library_user.o -o program -lgc
	run -1 grep gclife <<<"$(ldd program)"
	./program
}

@test "objects keep their types whichever driver and linker makes the executable" {
	echo 'extern "C" void library_main(); int main() { library_main(); }' >main.cpp
	g++ -c main.cpp
	for way in gcc:-fPIE:-pie gcc:-fno-pie:-no-pie clang:-fPIE:-pie clang:-fno-pie:-no-pie gcc:-flto:-no-pie; do
		IFS=: read -r compiler code link <<<"$way"
		GCLIFE_CC="$compiler $code" gclife cc --trace=objects,calls -O2 -w -Dmain=library_main -c "$programs/library.c" "$programs/library_user.c"
		for linker in bfd gold lld; do
			[ "$code $linker" != '-flto lld' ] || continue # lld has no plugin for gcc
			g++ "-fuse-ld=$linker" "$link" main.o library.o library_user.o -o program -lgc
			./program
			record_whole '--count library_main' ./program
			objects 'struct ours' 3000 1000 0
			objects 'struct theirs' 2000 1000 0
			equal "$(gclife calls --json trace | jq -c '[.rows[].calls]')" '[1]'
		done
	done
}

@test "a static libgc is traced however it came in, and the program does as it did" {
	mkdir only_archive
	cp "$(cc -print-file-name=libgc.a)" only_archive
	cp only_archive/libgc.a renamed.a
	ld -r --whole-archive renamed.a -o one_object.o # so that no call within libgc is wrapped
	for way in '-Wl,-Bstatic -lgc -Wl,-Bdynamic' '-l:libgc.a -fuse-ld=lld' '-l:libgc.a -flto -fuse-ld=gold' '-Lonly_archive -lgc -no-pie' \
		'renamed.a -s -Wl,--gc-sections' '-Xlinker -dn -l gc -Xlinker -dy' one_object.o; do
		read -ra flags <<<"$way"
		run -0 gclife cc --trace "$cases/own_finalizers.c" -o program "${flags[@]}"
		equal "$way: $output" "$way: "
		[[ $(ldd program) != *libgc.so* ]]
		record_whole '' ./program
		equal "$(cat stdout) $(./program)" 'ok ok ok ok ok ok'
		gclife cc --trace -O2 -w "$cases/cycles.c" -o program "${flags[@]}"
		record_whole '' ./program
		equal "$way: $(query '[.total.born, .total.alive < 230]')" "$way: [100000,true]"
	done
}

@test "with a static libgc, counts, threads and snapshots are those of the shared one" {
	ld -r --whole-archive "$(cc -print-file-name=libgc.a)" -o one_object.o
	for library in -lgc -l:libgc.a one_object.o; do
		gclife cc --trace -O2 -w "$cases/trees.c" -o trees "$library" -pthread
		record_whole '' ./trees 10 3
		query '[.rows[].born] | sort' thread >"threads$library"
		gclife cc --trace -O2 -w "$cases/retained.c" -o retained "$library"
		[ "$library" = -lgc ] || strings retained | grep -qx last_addr # or it is a root now and then
		record_whole --heap ./retained
		gclife why --json trace 'struct session' | jq -c '[.complete, (.paths[0] | .root, .via, .objects)]' >"why$library"
		equal "$(cat "threads$library" "why$library")" "$(cat threads-lgc why-lgc)"
	done
	equal "$(jq length threads-lgc) $(jq -c '.[1, 3]' why-lgc | xargs)" '3 registry 2000'
}

@test "a program that is wholly static builds, with a warning" {
	for option in -static --static; do
		run -0 gclife cc --trace "$cases/own_finalizers.c" -o program "$option" -lgc
		contains "$output" "with $option, program cannot load gclife's runtime"
		equal "$(./program)" 'ok ok ok'
	done
}

@test "a link that only seems to take a static libgc is traced, without a warning" {
	for way in '-Wl,-Bstatic,-lm,-Bdynamic -lgc' '-Wl,--push-state,-Bstatic -lm -Wl,--pop-state -lgc' \
		"-lgc $(cc -print-file-name=libgc.a)"; do
		read -ra flags <<<"$way"
		run -0 gclife cc --trace "$cases/cycles.c" -o program "${flags[@]}"
		equal "$output" ''
		contains "$(ldd program)" libgclife
	done
}

@test "without --trace, and for commands that make no code, the compiler runs untouched" {
	gclife cc -c "$cases/cycles.c" -o ours.o
	cc -c "$cases/cycles.c" -o theirs.o
	cmp ours.o theirs.o
	equal "$(gclife cc --trace -E "$cases/cycles.c")" "$(cc -E "$cases/cycles.c")"
	equal "$(gclife cc --trace --version)" "$(cc --version)"
	run -2 gclife cc --trace=everything -c "$cases/cycles.c"
}

# bats test_tags=long
@test "as CC in an autotools build with libtool" {
	cp "$programs"/library* .
	cat >configure.ac <<-'END'
		AC_INIT([sample], [1])
		AM_INIT_AUTOMAKE([foreign])
		LT_INIT([disable-static])
		AC_SEARCH_LIBS([GC_malloc], [gc])
		AC_CONFIG_FILES([Makefile])
		AC_OUTPUT
	END
	cat >Makefile.am <<-'END'
		lib_LTLIBRARIES = libmade.la
		libmade_la_SOURCES = library.c
		bin_PROGRAMS = program
		program_SOURCES = library_user.c
		program_LDADD = libmade.la
	END
	autoreconf --install
	run -0 ./configure CC='gclife cc --trace'
	contains "$output" 'GC_malloc... -lgc'
	make
	contains "$(cat .deps/library.Plo)" library.h
	check_library ./program
}

@test "nothing is left in the temporary folder" {
	mkdir tmp
	TMPDIR=$PWD/tmp gclife cc --trace "$cases/cycles.c" -o program -lgc
	TMPDIR=$PWD/tmp record_whole '' ./program
	equal "$(ls -A tmp)" ''
}
