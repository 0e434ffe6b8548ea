#!/usr/bin/env bats
# One command of gclife cc makes the same program and the same files as the compiler alone.
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/helpers.bash"

# both COMPILER ARGUMENT... runs the command in two copies of ./source, called plain and traced.
both() {
	local kind
	for kind in plain traced; do
		rm -rf work "$kind"
		cp -a source work
		if [ "$kind" = plain ]; then
			(cd work && eval "$1" '"${@:2}"' >../plain.said 2>&1)
		else
			(cd work && GCLIFE_CC=$1 gclife cc --trace "${@:2}" >../traced.said 2>&1)
		fi || fail "$* failed when $kind: $(cat "$kind.said")"
		mv work "$kind"
	done
	equal "$*: $(cd traced && find . | sort)" "$*: $(cd plain && find . | sort)"
}

has_notes() { contains "$(nm "$1")" gclife_note_offset; }

# The program ./a prints the same, has its notes, and gclife has nothing to add.
same_program() {
	both "$@" -o a -lgc
	equal "$*: $(traced/a) $(cat traced.said)" "$*: $(plain/a) $(cat plain.said)"
	has_notes traced/a
}

# is_untouched CAUSE COMPILER ARGUMENT...
is_untouched() {
	both "${@:2}" -o a -lgc
	equal "$(traced/a)" "$(plain/a)"
	equal "$(grep -c gclife: traced.said)" 1
	contains "$(cat traced.said)" "$1"
}

# program 'DECLARATIONS' EXPRESSION writes source/a.c, which allocates and prints the number.
program() {
	printf '#include <gc.h>\n#include <stdio.h>\n%b\nint main(void)\n{\n' "$1"
	printf '\tprintf("%%d\\n", (int)(%s));\n\treturn !GC_NEW(long);\n}\n' "$2"
} >source/a.c

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	mkdir source
	cp "$cases"/builds/*.c source
}

@test "macros in pragmas" {
	same_program clang pragma_pack.c
	equal "$(traced/a)" 9
	same_program gcc pragma_pack.c
	printf '#define ONE(x) x\n#define TWO ONE(WIDTH)\n#pragma pack(TWO)\n' >source/pack.h
	program '#include <pack.h>\n#undef TWO\n#define TWO 8\nstruct s { char c; long l; };' 'sizeof(struct s) * TWO'
	same_program clang -isystem . -DWIDTH=2 -g -fsanitize=undefined -fsanitize-trap=all a.c
	equal "$(traced/a)" 80
	program '#define N 4\n#define PACK(n) _Pragma(#n)\nPACK(pack(N)) struct s { char c; long l; };\nint sum(int n) { int s = 0;\n#pragma unroll N\nwhile (n--) s += n;\nreturn s; }' 'sizeof(struct s) + sum(5)'
	same_program clang -O2 a.c
}

@test "other pragmas, and the compiler's own headers, keep their notes" {
	local -A linkers=([gcc]=bfd [clang]=lld)
	program '#ifdef __x86_64__\n#include <immintrin.h>\n#endif\n#pragma pack(2)\n#pragma weak absent\nint absent(void);\nstruct s { char c; long l; };' 'sizeof(struct s) + !absent'
	for compiler in gcc clang; do same_program "$compiler" -O2 -g -flto -fuse-ld="${linkers[$compiler]}" a.c; done
}

@test "a name that the compiler predefines and the source takes back" {
	program '#undef linux\n#undef unix\nenum { linux = 7, unix };' 'linux * unix'
	for compiler in gcc clang; do same_program "$compiler" a.c; done
}

@test "what preprocessed text cannot say is compiled untouched, with one warning" {
	program '#define P 2\n#pragma push_macro("P")\n#undef P\n#define P 1\n#pragma pop_macro("P")\n#pragma pack(P)\nstruct s { char c; long l; };' 'sizeof(struct s)'
	is_untouched 'a.c:1: a #pragma has another effect' clang a.c
	program '' '__builtin_COLUMN()'
	is_untouched __builtin_COLUMN clang a.c
	is_untouched 'with -fmodules' clang -fmodules "-fmodules-cache-path=$PWD/modules" wp_define.c
	is_untouched 'no usable text' gcc -Wp,-P wp_define.c
	is_untouched 'treats this file as C++' g++ wp_define.c
}

@test "a pragma that defines macros" {
	program '#pragma GCC optimize("O2")\n#ifdef __OPTIMIZE__\n#define FAST 1\n#else\n#define FAST 0\n#endif' FAST
	both gcc a.c -o a -lgc
	equal "$(plain/a) $(traced/a)" '1 1'
}

@test "each way to define a macro or force a header" {
	echo '#define LIMIT 5' >source/limit.h
	for compiler in gcc clang; do
		for way in '--define-macro LIMIT=5' --define-macro=LIMIT=5 '--include limit.h' '--imacros limit.h' \
			'-DLIMIT=4 --undefine-macro LIMIT -DLIMIT=5' '-Xpreprocessor -DLIMIT=5' -Wp,-DLIMIT=5 \
			'-Wp,-MMD,a.d,-DLIMIT=5' '-Wp,-DLIMIT=5,-MT,x -MD' '-DLIMIT=5 --language c'; do
			read -ra flags <<<"$way"
			same_program "$compiler" "${flags[@]}" wp_define.c
			[[ $compiler$way == clang-Wp,-MMD* ]] || equal "$way: $(traced/a)" "$way: 5"
		done
	done
}

@test "a forced or precompiled header that allocates" {
	printf '#pragma once\n#include <gc.h>\nstruct s { int i; };\nstatic inline void *make(void) { return GC_NEW(struct s); }\n' >source/all.h
	program '' '!make()'
	gcc -w -x c-header source/all.h -o source/all.h.gch
	same_program gcc -include all.h a.c
	rm source/all.h.gch
	clang -w -x c-header "$PWD/source/all.h" -o all.pch
	same_program clang -Xclang -include-pch -Xclang "$PWD/all.pch" -Xclang -include -Xclang "$PWD/source/all.h" a.c
}

@test "every option that takes the next word is known to" {
	{
		gcc --help=separate | awk '/^  -/ { sub(/[<=].*/, "", $1); print $1 }'
		clang --help | awk '/^  -[^ =]+ </ { print $1 }'
	} | sort -u >options
	between "$(wc -l <options)" 60 500
	# Of the others, gclife is unsure, since a source follows them.
	printf '#!/bin/sh\necho "$*" >>%s/runs\n' "$PWD" >compiler
	chmod +x compiler
	while read -r option; do
		: >runs
		GCLIFE_CC=./compiler gclife cc --trace -c "$option" value.c 2>/dev/null
		[ "$(wc -l <runs)" = 1 ] || echo "$option"
	done <options >misread
	# The driver makes these take the word only for its own tools.
	equal "$(grep -vE '^(-MM?D|--write-(user-)?dependencies)$' misread)" ''
}

@test "only the user's own command writes a dependency file, however that is asked for" {
	for way in 'gcc -MD' 'clang -MMD -MP' 'gcc -MD -MFa.d -MQ x' 'gcc --write-dependencies' \
		'clang --write-user-dependencies' 'gcc -Wp,-MD,a.d' 'clang -Wp,-MMD,a.d' 'clang -Wp,-MMD,x.d,-DX' \
		'gcc -Wp,-DX,-MMD,a.d' 'gcc -Wp,-MD -Wp,a.d' 'gcc -Xpreprocessor -MD -Xpreprocessor a.d' \
		'clang -Xclang -dependency-file -Xclang a.d -Xclang -MT -Xclang x' 'clang -MJ a.d' \
		'gcc -Wl,--dependency-file=a.d' 'clang -fuse-ld=lld -Xlinker --dependency-file -Xlinker a.d' \
		'gcc -Wa,--MD,a.d' 'gcc -MD:' 'gcc -DVARIABLE'; do
		read -ra words <<<"$way"
		[[ $way != *: ]] || words=("${way%:}")
		[[ $way != *VARIABLE ]] || export DEPENDENCIES_OUTPUT=a.d
		same_program "${words[@]}" wp_define.c
		names() { sed -E 's|/tmp/[^ ]*\.[os]\b||g; s|"-idirafter", "[^"]*", ||' "$1/a.d" | tr -d '\\\n ' | grep .; }
		equal "$way: $(names traced)" "$way: $(names plain)"
	done
}

@test "reports about the compilation are the user's own, and are printed once" {
	same_program gcc -save-temps -fstack-usage -fdump-tree-original -aux-info a.X -H -Wl,--print-memory-usage wp_define.c
	for file in plain/*.{i,s,su,original,X}; do cmp "$file" "traced/${file#*/}"; done
	same_program clang -save-temps -fstack-usage -gsplit-dwarf -g wp_define.c
	for file in plain/*.{i,su}; do cmp "$file" "traced/${file#*/}"; done
}

@test "two traced builds are the same to the byte" {
	for way in 'gcc -g3' 'clang -g' 'clang -flto=thin' 'gcc -fsanitize=address' 'clang -fsanitize=address'; do
		for object in first.o second.o; do
			GCLIFE_CC=$way gclife cc --trace -c source/pragma_pack.c -o "$object"
		done
		cmp first.o second.o
	done
}

@test "other headers beside gclife's are not found" {
	cp -a "$prefix" installed
	touch installed/include/stranger.h
	program '#include <gclife-heap.h>\n#if __has_include(<stranger.h>)\n#define FOUND 1\n#else\n#define FOUND 0\n#endif' FOUND
	installed/bin/gclife cc --trace source/a.c -o a -lgc
	equal "$(./a)" 0
}

@test "the program finds the libraries that it would have, and none beside gclife's" {
	cp -a "$prefix" installed
	mkdir own
	for pair in own:1 installed/lib:2; do
		echo "int which(void) { return ${pair#*:}; }" | cc -shared -x c - -o "${pair%:*}/libwhich.so"
	done
	program 'int which(void);' 'which()'
	LD_RUN_PATH=$PWD/own installed/bin/gclife cc --trace source/a.c -o a -Lown -lwhich -lgc
	equal "$(./a)" 1
	installed/bin/gclife cc --trace source/a.c -o a -Lown -lwhich -lgc
	contains "$(ldd a)" 'libwhich.so => not found'
}

@test "a link without the standard libraries gets no runtime" {
	echo 'void _start(void) { for (;;); }' >source/bare.c
	both gcc -nostdlib bare.c -o a
	cmp plain/a traced/a
}

@test "a pipe is read or written once" {
	run -0 gclife cc --trace source/wp_define.c -include <(echo '#define LIMIT 5') -o a -lgc
	contains "$output" 'can be read only once'
	equal "$(./a)" 5
	equal "$(gclife cc --trace -S source/wp_define.c -o - 2>/dev/null)" "$(cc -S source/wp_define.c -o -)"
	echo 'extern int given;' >given.h
	printf '.data\n.globl given\ngiven: .long 5\n.section .note.GNU-stack,""\n' |
		gclife cc --trace -DLIMIT=given -include given.h source/wp_define.c -x assembler - -o a -lgc
	equal "$(./a)" 5
	has_notes a
}

@test "a preprocessed file gets a warning, but not in a configure script's tests" {
	gcc -E source/wp_define.c -o source/text.i
	is_untouched 'text.i is preprocessed' gcc text.i
	cp source/text.i conftest.i
	run -0 gclife cc --trace -c conftest.i
	equal "$output" ''
}

@test "a name with other letters than English ones" {
	sed 's/ö/\\u00f6/' source/odd_names.c >source/escaped.c
	for way in gcc:odd_names.c clang:odd_names.c gcc:escaped.c; do
		GCLIFE_CC=${way%:*} gclife cc --trace -g -O2 "source/${way#*:}" -o a -lgc
		record_whole --heap ./a
		objects 'struct größe' 100 0 100
		contains "$(LC_ALL=C.UTF-8 gclife why trace 'struct größe')" kept
	done
}
