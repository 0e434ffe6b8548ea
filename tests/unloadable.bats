#!/usr/bin/env bats
# Programs that cannot load gclife's runtime run as they would, and gclife says why it missed them.
# shellcheck disable=SC2016 # for inner shells
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/helpers.bash"

setup_file() {
	start_daemon "$BATS_FILE_TMPDIR"
	cd "$BATS_FILE_TMPDIR" || return
	echo 'int puts(const char *); int main(void) { puts("hello"); return 3; }' >hello.c
	cc "$programs/starts.c" -o starts
	echo 'void *GC_malloc(unsigned long); int main(void) { for (int i = 0; i < 7; i++) GC_malloc(8); }' |
		cc -x c - -o seven -lgc
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	cp "$BATS_FILE_TMPDIR"/{hello.c,starts,seven} .
	PATH=$PATH:$PWD
}

musl='uses a C library other than glibc, such as musl'
narrow='is a 32-bit program'
old="has a glibc of its own that is older than gclife's"

# The package gcc-multilib would give plain -m32, but it removes any cross compiler.
use_cc32() {
	[ -e /usr/lib32/crt1.o ] || skip 'this system has no 32-bit C library'
	cat >cc32 <<-'END'
		#!/bin/sh
		case " $* " in *' -c '* | *' -E '* | *' -S '* | *' -shared '*) exec cc -m32 -nostdlib "$@" ;; esac
		exec cc -m32 -nostdlib -no-pie /usr/lib32/crt1.o /usr/lib32/crti.o "$@" -L/usr/lib32 -lc /usr/lib32/crtn.o
	END
	chmod +x cc32
}

# As Nix does, cc-old links programs to a glibc in a folder of its own. That is a copy of the
# system's, less a version that the runtime needs, so its loader refuses the runtime as an old one does.
use_cc_old() {
	local loader
	loader=$(readelf -l starts | sed -n 's/.*interpreter: \(.*\)]/\1/p')
	mkdir glibc
	cp "$loader" glibc
	LC_ALL=C sed 's/GLIBC_2\.33\x00/GLIBC_2.3x\x00/' "$(cc -print-file-name=libc.so.6)" >glibc/libc.so.6
	printf '#!/bin/sh\nexec cc "$@" -Wl,--dynamic-linker=%s,-rpath,%s\n' "$PWD/glibc/${loader##*/}" "$PWD/glibc" >cc-old
	chmod +x cc-old
}

# with_libgc COMPILER builds ./direct, which needs a libgc.so.1, and ./indirect, whose library does.
# Debian has no libgc for these compilers, and gclife goes by the name, so the library is empty.
with_libgc() {
	mkdir -p lib
	: >empty.c
	"$1" -shared empty.c -Wl,-soname,libgc.so.1 -o lib/libgc.so.1
	"$1" -shared empty.c -Wl,--no-as-needed,-soname,libhost.so,-rpath,'$ORIGIN' lib/libgc.so.1 -o lib/libhost.so
	"$1" hello.c -Wl,--no-as-needed,-rpath,'$ORIGIN/lib' lib/libgc.so.1 -o direct
	"$1" hello.c -Wl,--no-as-needed,-rpath,'$ORIGIN/lib',-rpath-link,lib lib/libhost.so -o indirect
}

# runs_and_is_explained COMPILER CAUSE
runs_and_is_explained() {
	"$1" hello.c -o hello
	echo "#!$PWD/hello" >script
	chmod +x script
	for command in ./hello ./script; do
		record --hidden-pointers "$command"
		equal "$exit_status $(cat stdout)" '3 hello'
		[[ $(cat stderr) == 'gclife: nothing was traced: '*"/hello $2, so it cannot load gclife's runtime" ]] || fail "$(cat stderr)"
		[ ! -e trace ]
	done
	record_whole '' sh -c './seven; for way in execv execvp fexecve spawn spawnp system popen; do
		./starts $way ./hello; echo $?; done; ./script; env -i ./hello; true'
	equal "$(xargs <stdout) $(query .total.born)" "$(printf 'hello 3 %.0s' {1..7})hello hello 7"
	with_libgc "$1"
	for program in direct indirect; do
		record '' sh -c "./seven; ./$program"
		equal "$exit_status $(cat stdout stderr)" "3 hello"$'\n'"gclife: warning: ./$program $2, so it cannot load gclife's runtime"
		equal "$(query '[.complete, .total.born]')" '[false,7]'
		contains "$(query '.problems[0]')" "has libgc and could not load gclife's runtime, because it $2."
	done
}

# builds_what_loads COMPILER CAUSE
builds_what_loads() {
	"$1" hello.c -o plain
	GCLIFE_CC=$1 run -0 gclife cc --trace hello.c -o hello
	equal "$output" "gclife: warning: hello $2, so it cannot load gclife's runtime; it is built without the runtime, and cannot be traced"
	cmp plain hello
	echo 'void *GC_malloc(__SIZE_TYPE__ size) { static long cell; return &cell; }' >allocator.c
	echo 'void *GC_malloc(__SIZE_TYPE__); int main(void) { long *cell = GC_malloc(sizeof(long)); return *cell + 4; }' >user.c
	GCLIFE_CC=$1 gclife cc --trace=objects,calls -c user.c allocator.c
	GCLIFE_CC=$1 gclife cc --trace=objects,calls user.o allocator.o -o user
	run -4 ./user
}

@test "a musl program" {
	needs musl-gcc
	runs_and_is_explained musl-gcc "$musl"
	builds_what_loads musl-gcc "$musl"
	GCLIFE_CC=musl-gcc gclife cc --trace -shared -fPIC hello.c -o libhello.so
	run -0 readelf -d libhello.so
	[[ $output != *libgclife* ]]
}

@test "a 32-bit program" {
	use_cc32
	runs_and_is_explained ./cc32 "$narrow"
	builds_what_loads ./cc32 "$narrow"
}

@test "a program with an older glibc of its own, also when its loader is the command" {
	use_cc_old
	./cc-old hello.c -o hello
	LD_PRELOAD=$prefix/lib/libgclife.so.0 run -1 ./hello
	contains "$output" "version \`GLIBC_2.33' not found"
	runs_and_is_explained ./cc-old "$old"
	builds_what_loads ./cc-old "$old"
	record '' glibc/ld-* --library-path glibc ./direct
	equal "$exit_status $(cat stdout)" '3 hello'
	contains "$(cat stderr)" "./direct $old"
}

@test "a program with a glibc of its own that is new enough is traced" {
	use_cc_old
	cp "$(cc -print-file-name=libc.so.6)" glibc
	./cc-old "$cases/cycles.c" -o cycles -lgc
	record_whole '' sh -c './cycles'
	equal "$(query .total.born)" 100000
}

@test "the programs that a musl or static program starts run, and those on glibc are traced" {
	needs musl-gcc
	musl-gcc "$programs/starts.c" -o musl-starts
	musl-gcc -static "$programs/starts.c" -o static-starts
	musl-gcc hello.c -o hello
	record_whole '' ./musl-starts system './seven; ./musl-starts spawn ./seven; env -i ./musl-starts execv ./seven
		./static-starts execv ./seven; ./static-starts execv ./hello; ./hello; true'
	equal "$(xargs <stdout) $(query .total.born)" 'hello hello 28'
}

@test "where the runtime cannot be passed on, the report says that programs may be missing" {
	use_cc_old
	./cc-old "$programs/starts.c" -o old-starts
	record '' sh -c './seven; ./old-starts execv ./seven'
	equal "$exit_status $(query '[.complete, .total.born]')" '0 [false,7]'
	contains "$(query '.problems[0]')" 'could not follow any programs that it started'
	contains "$(cat stderr)" "./old-starts $old"
}

@test "such a program sees no variable that was cleared, and keeps the user's own preloads" {
	needs musl-gcc
	echo 'int puts(const char *); int main(int c, char **v, char **e) { while (*e) puts(*e++); }' >env.c
	musl-gcc env.c -o musl-env
	record '' env -i A=1 ./musl-env
	equal "$(cat stdout)" A=1
	use_cc_old
	./cc-old env.c -o old-env
	record '' sh -c './old-env; LD_PRELOAD=libc.so.6:$LD_PRELOAD ./old-env; true'
	equal "$(grep ^LD_PRELOAD stdout)" LD_PRELOAD=libc.so.6
}

@test "a static descendant that has libgc makes the report incomplete" {
	cc -static "$cases/cycles.c" -o static -lgc 2>/dev/null
	record '' sh -c './seven; ./static'
	equal "$(query '[.complete, .total.born]')" '[false,7]'
	contains "$(query '.problems[0]')" 'because it is linked statically'
}

@test "a program that is started where the runtime's file is missing prints no error" {
	unshare --mount true 2>/dev/null || skip 'this user may make no namespaces'
	record '' unshare --mount sh -c './seven; mount -t tmpfs tmpfs "$0"; ./seven' "$prefix/lib"
	equal "$exit_status $(cat stderr)$(query '[.complete, .total.born]')" '0 [false,7]'
	contains "$(query '.problems[0]')" "could not read the file of gclife's runtime"
}
