#!/usr/bin/env bats
# The documents say what the program does.
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/helpers.bash"

@test "each command has a page, which lists the options of its --help" {
	commands=$(gclife --help | sed -n 's/^  \([a-z][^ ]*\) .*/\1/p')
	contains "$commands" report
	for command in $commands; do
		contains "$(cat "$root/man/gclife.1")" "Xr gclife-$command 1"
		[ -e "$prefix/share/man/man1/gclife-$command.1" ]
	done
	commands=$(gclife --help | sed -n '/^Record/,/^$/ s/^  \([a-z]*\) .*/\1/p')
	contains "$commands" report
	for command in $commands; do
		equal "$(grep '^\.It' "$root/man/gclife-$command.1" | grep -o 'Fl -[a-z-]*' | sed 's/Fl /-/' | sort)" \
			"$(gclife "$command" --help | grep -oE -e '--[a-z][a-z-]*' | grep -v -e --help | sort)"
	done
}

@test "the report's page lists every key of its JSON" {
	for by in site stack; do
		page_lists_keys gclife-report.1 "$(gclife report --json --by "$by" "$root/tests/traces/1-plain")"
	done
}

@test "the page on calls lists every key of its JSON" {
	for option in --by=thread --events; do
		page_lists_keys gclife-calls.1 "$(gclife calls --json "$option" "$root/tests/traces/2-packed")"
	done
}

completions() {
	# shellcheck source=misc/completion/gclife
	. "$prefix/share/bash-completion/completions/gclife"
	COMP_WORDS=(gclife "$@") COMP_CWORD=$#
	_gclife gclife
	echo "${COMPREPLY[*]}"
}

@test "the shell completes commands, options and their values" {
	equal "$(completions re); $(completions record --s); $(completions report --by s)" 'record report; --sample --stacks; site stack'
}

@test "the shell completes every command of --help" {
	contains "$(completions '')" report
	equal "$(completions '')" "$(gclife --help | awk '/^  / { print $1 }' | xargs)"
}

@test "the values that --help lists are those that the shell completes and the page has" {
	checked=0
	for command in $(gclife --help | sed -n '/^Record/,/^$/ s/^  \([a-z]*\) .*/\1/p'); do
		while read -r option text; do
			values=$(sed -E "s/ \(the default\)|'|,//g; s/ or( by)?//; s/.*(by|Write|count) //" <<<"$text")
			equal "$(completions "$command" "${option%=*}" '')" "$values"
			for value in $values; do grep -qw "$value" "$root/man/gclife-$command.1"; done
			checked=$((checked + 1))
		done < <(gclife "$command" --help | grep -E '=(WHAT|HOW|FORMAT) ')
	done
	equal "$checked" 11
}

# The template records every traced program that its daemon sees, so this has a daemon of its own.
@test "the README's commands" {
	commands_in_page README.md Use | run_as_new_user
	equal "$(grep -c 'gclife:object_instance.*"struct row"' printed) $(grep -c gclife:object_destroy printed)" '1110 1110'
	grep -qE '^1,110 +1,110 .* struct row$' printed
}

# bats test_tags=long
@test "the commands for the languages, and for programs that cannot be rebuilt" {
	needs nim
	needs crystal
	cp "$cases/languages/ast.cpp" program.cpp
	cp "$programs/shop.cr" program.cr
	cp "$cases/languages/leak.scm" program.scm
	cp "$cases/cycles.c" program.c
	cp "$cases/kinds.nim" program.nim
	echo '<p>Hello' >page.html
	for pair in 'C:struct pet' 'C++:lang::Interp::history' 'Crystal:@@carts' 'Guile, ECL and Nix:*seen*' \
		'Nim:Box[float]' 'Programs that cannot be rebuilt:stack 1'; do
		rm -rf trace
		contains "$(commands_in_page docs/hosts.md "${pair%%:*}" | HOME=$PWD run_commands)" "${pair#*:}"
	done
}

@test "the architecture page lists each symbol of the C library that the runtime interposes" {
	symbols=$(nm -D --defined-only "$prefix/lib/libgclife.so" | cut -c 20- | grep -v -e GCLIFE_1 -e __wrap_GC_)
	contains "$symbols" sigaction
	for symbol in $symbols; do
		grep -qF "\`$symbol\`" "$root/docs/architecture.md" || fail "the page lacks $symbol"
	done
}
