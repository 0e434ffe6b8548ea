#!/usr/bin/env bats
# libgclife-emit, as a compiler author uses it.
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/helpers.bash"

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	read -ra flags < <(PKG_CONFIG_PATH=$prefix/lib/pkgconfig pkg-config "--define-variable=prefix=$prefix" --cflags --libs gclife-emit)
	cc -Wall -Werror "$prefix/share/doc/gclife/examples/generator.c" "${flags[@]}" -o generator
}

@test "the example generator traces its programs, whatever their names hold" {
	names=('Plain' 'say "hi"' "back\\slash\\" 'what??/' 'end */ comment' 'größe 木' '%s%n' $'bell\a\e[31m')
	for name in "${names[@]}"; do printf 'make 30 %s\r\nkeep 12 %s\n\n' "$name" "$name"; done >'odd "source".txt'
	./generator --trace 'odd "source".txt' program
	cc -trigraphs -Wall -Wextra -Werror -fsyntax-only "-I$prefix/include" program.c
	for mode in '' --plain; do
		record_whole "$mode" ./program
		for name in "${names[@]}"; do objects "$name" 42 0 12; done
		equal "$(row 'odd "source".txt:2' .born site)" 12
	done
	contains "$(gclife report trace)" 'bell\u0007\u001b[31m'
}

# A bound below the heap gives a recommendation however long the collections took.
@test "tune offers a setting for its programs, but no call in C" {
	printf 'keep 200000 Kept\nmake 5000000 Dropped\n' >source
	./generator --trace source program
	record_whole '' ./program
	equal "$(gclife tune --json --max-heap 5M trace | jq -c '.recommended | [(.settings | length), .call]')" '[1,null]'
}

@test "without --trace its programs have nothing of gclife's" {
	echo 'make 1 Thing' >source
	./generator source program
	./program
	run -1 grep gclife program program.c
}

@test "the library exports what its header declares" {
	equal "$(nm -D --defined-only "$prefix/lib/libgclife-emit.so" | cut -c 20- | sort)" \
		"$(grep -o 'gclife_emit_[a-z_]*' "$prefix/include/gclife-emit.h" | sort -u)"
}
