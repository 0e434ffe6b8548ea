#!/usr/bin/env bats
# gclife cc in build systems. ./dev differential runs all combinations, on any project.
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/helpers.bash"

same_builds() {
	run -0 "$root/tests/differential" "$root/tests/project" "$@"
	equal "$(grep -c 'with status 0; [23] with notes$' <<<"$output") ${#lines[@]}" "$# $#"
}

# bats test_tags=long
@test "Autotools builds the same with and without --trace" { same_builds autotools:gcc autotools:clang:ccache:lto; }
@test "so does CMake" { same_builds cmake:gcc:ccache:lto cmake:clang:lto; }
# bats test_tags=long
@test "so does Meson" { same_builds meson:gcc:lto meson:clang:ccache; }

@test "the comparison notices another layout" {
	mkdir bin
	printf '#!/bin/sh\nexec %s "$@" -fpack-struct=1\n' "$(command -v gclife)" >bin/gclife
	chmod +x bin/gclife
	PATH=$PWD/bin:$PATH run -1 "$root/tests/differential" "$root/tests/project" meson:gcc
	contains "$output" 'diff -r plain/layouts traced/layouts'
}

# bats test_tags=long
@test "objects that come from ccache have their types, and are never the plain ones or another compiler's" {
	export CCACHE_DIR=$PWD/ccache
	for way in gcc:cc:0 clang:gclife-cc:0 gcc:gclife-cc:0 gcc:gclife-cc:3; do
		export GCLIFE_CC=${way%%:*}
		way=${way#*:}
		rm -rf out
		ccache --zero-stats
		PATH=$prefix/libexec/gclife:$PATH cmake -S "$root/tests/project" -B out -G Ninja \
			"-DCMAKE_C_COMPILER=${way%:*}" -DCMAKE_C_COMPILER_LAUNCHER=ccache -DCMAKE_DISABLE_PRECOMPILE_HEADERS=ON
		sleep 1 # ccache trusts no header that is newer
		ninja -C out
		equal "$(ccache --print-stats | awk '/^(direct|preprocessed)_cache_hit/ { hits += $2 } END { print hits }')" "${way#*:}"
	done
	record_whole '' out/program
	objects 'struct record' 1000 0 1000
	objects 'struct label' 500 0 0
}

@test "CMake finds an archiver for link-time optimisation, and a static libgc is traced" {
	for compiler in gcc clang; do
		rm -rf out
		LDFLAGS=$([ "$compiler" = gcc ] || echo -fuse-ld=lld) cmake -S "$cases/builds/cmake_lto" -B out -G Ninja \
			"-DCMAKE_C_COMPILER=$prefix/libexec/gclife/gclife-$compiler"
		run -0 ninja -C out
		[[ $output != *gclife:* ]]
		record_whole '' out/kvs
		equal "$(row 'struct entry' .born)" 200000
		record_counted '' out/kv
		equal "$(query '[.rows[] | [(.name | sub(".*/"; "")), .born]] | sort')" '[["kv.c:16",200000],["kv.c:9",800000],["struct entry",200000],["struct token",800000]]'
	done
}
