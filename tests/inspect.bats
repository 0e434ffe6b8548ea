#!/usr/bin/env bats
# The code in common/inspect/ reads a process from outside, with nothing loaded into that process.
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/helpers.bash"

# The include path and the libraries are those of common/ and libc alone.
setup_file() {
	cc -D_GNU_SOURCE -I"$root" -I"$root/common" -o "$BATS_FILE_TMPDIR/inspector" "$programs/inspector.c" \
		"$root"/common/inspect/{,languages/}*.c
}
teardown_file() { true; }

# inspector_agrees NUMBER-OF-QUESTIONS COMMAND...
inspector_agrees() {
	"$BATS_FILE_TMPDIR/inspector" "${@:2}"
	equal "$(wc -l <expected)" "$1"
	diff expected found
}

@test "a C++ program's block headers, descriptors, debug headers, finalizers, symbols and classes" {
	g++ "$programs/inspected.cc" -o inspected -lgc
	inspector_agrees 18 ./inspected
}

@test "Guile's records, built-in types and variables" {
	cat >ask.scm <<-'EOF'
		(define kept '())
		(define (ask word object answer)
		  (set! kept (cons object kept))
		  (format #t "~a ~a ~a\n" word (object-address object) answer))
		(set-port-encoding! (current-output-port) "UTF-8")
		(ask 'type ((record-constructor (make-record-type '<café> '(a b))) 1 2) "Guile <café>")
		(ask 'type (cons 1 2) "Guile pair")
		(ask 'type (make-vector 33 0) "Guile vector")
		(ask 'type (make-hash-table) "Guile hash-table")
		(ask 'type (sqrt 2) "Guile flonum")
		(define module (make-module))
		(module-define! module '*orders* 1)
		(ask 'labels module (format #f "*orders*=~a" (object-address (module-variable module '*orders*))))
		(newline)
		(force-output)
		(read-char)
	EOF
	inspector_agrees 6 guile-3.0 --no-auto-compile ask.scm
}

@test "ECL's structures and special variables" {
	cat >ask.lisp <<-'EOF'
		(defstruct cart items)
		(defvar *carts* (list (make-cart) (make-hash-table)))
		(format t "type ~d ECL CART~%" (si:pointer (first *carts*)))
		(format t "type ~d ECL HASH-TABLE~%" (si:pointer (second *carts*)))
		(format t "labels ~d *CARTS*=~:*~d~%~%" (si:pointer '*carts*))
		(finish-output)
		(read-char)
	EOF
	inspector_agrees 3 ecl --norc --shell ask.lisp
}

@test "the runtime's copy of that code calls only the C library's functions for strings" {
	ld -r -o all.o "$GCLIFE_BUILD"/common/inspect/{,languages/}.libs/libgclife_la-*.o
	nm -uP all.o >needed
	contains "$(cat needed)" memmem
	run -1 grep -vE '^(_|mem|str(n?cmp|len|str) )' needed
}
