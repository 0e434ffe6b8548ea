# shellcheck shell=bash
# shellcheck disable=SC2154 # run sets the variables
# The cost of each language's case, with types and lines. VEXE adds the row for V.

cp "$tests"/cases/languages/* "$tests/programs/shop.nix" .

# [target=RATIO] measure NAME UNTRACED [TRACED]. A program that was not rebuilt can be traced without its types.
measure() {
	cost "$1" "${target:-1.25}" '' "${3:-$2}" "$2"
	[ $# = 3 ] || show "$1, against GCLIFE_TYPES=0" \
		"$(ratio "$rounds" "GCLIFE_LINES=0 traced '' $2" "GCLIFE_TYPES=0 traced '' $2")" x 'at most' 1.1
}

# Its clients wait for TCP's timers, so that a run would measure nothing else.
sed -i 's/^\( *\)client = HTTP::Client.new(.*/\1client = HTTP::Client.new(UNIXSocket.new("socket#{Process.pid}"))/
	s/^addr = .*/File.delete?(path = "socket#{Process.pid}"); server.bind_unix(path)/' svc.cr
crystal build svc.cr -o svc.plain
crystal build --release svc.cr -o svc.release
gclife crystal --trace build --release svc.cr
measure 'svc.cr as it is' './svc.plain 4000'
measure 'svc.cr, --trace --release' './svc.release 20000' './svc 20000'

sed -i 's/200000/2000000/' ast.cpp
c++ -O2 -g ast.cpp -o ast.plain -lgc -lgccpp
gclife c++ --trace -O2 ast.cpp -o ast -lgc -lgccpp
target=1.4 measure 'ast.cpp as it is' ./ast.plain
target=1.4 measure 'ast.cpp, --trace' ./ast.plain ./ast

cc -O2 -g "$tests/programs/queues.c" -o queues -lgc -pthread
for way in 'in_order 1' 'at_random 1' 'at_random 2'; do
	cost "queues.c $way" 1.4 '' "./queues $way 4000000" "./queues $way 4000000"
done

guile-3.0 leak.scm >/dev/null 2>&1 # compiles it
measure leak.scm 'guile-3.0 leak.scm'
show 'leak.scm, lines against types alone' \
	"$(ratio "$rounds" "traced '' guile-3.0 leak.scm" "GCLIFE_LINES=0 traced '' guile-3.0 leak.scm")" x 'at most' 1.1
measure leak.lisp 'ecl --norc --shell leak.lisp'
sed -i 's/20000/200000/' shop.nix
measure shop.nix 'nix-instantiate --eval --store dummy:// shop.nix'
for command in 'ecl --norc --shell leak.lisp' 'nix-instantiate --eval --store dummy:// shop.nix'; do
	show "${command##* }, lines against types alone" \
		"$(ratio "$rounds" "traced '' $command" "GCLIFE_LINES=0 traced '' $command")" x 'at most' 1.1
done

if [ -n "${VEXE-}" ]; then
	gclife v -g -gc boehm -cc gcc -o leak.plain leak.v
	gclife v --trace leak.v
	measure leak.v ./leak.plain ./leak
fi
