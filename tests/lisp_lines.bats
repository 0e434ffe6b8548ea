#!/usr/bin/env bats
# Sites, stacks and holders in the terms of a Lisp program that ECL runs.
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/helpers.bash"

# makers TYPE prints each site of the type, with its count.
makers() { gclife report --json --by site --focus "^$1\$" trace | jq -r '[.rows[] | "\(.name)=\(.born)"] | join(" ")'; }

# callers TYPE prints the functions of lines.lisp in the type's largest stack.
callers() {
	gclife report --json --by stack --focus "^$1\$" trace |
		jq -r '[.rows[0].frames[] | select(.file // "" | endswith("lines.lisp")).function] | join(" < ")'
}

path_to() { gclife why --json "$@" | jq -r '.paths[0] | [.root, (.steps[] | .fields[], .type)] | join(" ")'; }

# The counts follow from the loop in lines.lisp.
has_sites_and_holders() {
	equal "$(makers PARCEL) $(makers RECEIPT) $(makers ENTRY) $(makers NOTE) $(makers STAMP)" \
		'PACK=600 BILL=300 OPEN-ACCOUNT=200 QUEUE=600 (SETF LABEL)=600'
	[[ $(path_to trace ENTRY) == '*ACCOUNTS* SYMBOL CONS ACCOUNT '*' HISTORY CONS ENTRY' ]]
	[[ $(path_to trace NOTE) == 'closure of QUEUE '*' CONS NOTE' ]]
}

@test "an interpreted function is the site of its objects, and its callers are the stack" {
	needs ecl
	mkdir 'a folder'
	cp "$programs/lines.lisp" 'a folder'
	for mode in --heap '--heap --stacks'; do
		record_whole "$mode" ecl --norc --load 'a folder/lines.lisp' --eval '(main)' --eval '(quit)'
		has_sites_and_holders
	done
	equal "$(callers RECEIPT)" 'MAKE-RECEIPT < BILL < SERVE < MAIN'
	contains "$(query '.rows[].frames[].file' stack)" "$PWD/a folder/lines.lisp"
}

@test "so is a compiled one, in a stripped library and in a stripped program" {
	needs ecl
	cp "$programs/lines.lisp" .
	# The C compiler would inline the functions into each other.
	ecl --norc --eval "(require 'cmp)" --eval '(setq c:*user-cc-flags* "-O1 -fno-inline")' \
		--eval '(let ((object (compile-file "lines.lisp" :system-p t)))
			(c:build-fasl "lines.fas" :lisp-files (list object))
			(c:build-program "lines" :lisp-files (list object) :epilogue-code (quote (progn (main) (quit)))))' \
		--eval '(quit)' </dev/null >compiled
	strip lines lines.fas
	record_whole --heap ecl --norc --load lines.fas --eval '(main)' --eval '(quit)'
	has_sites_and_holders
	record_whole '--heap --stacks' ./lines
	has_sites_and_holders
	equal "$(callers PARCEL)" 'MAKE-PARCEL < PACK < SERVE < MAIN'
}

@test "code without a name goes by its top-level form, also in threads and after a stack overflow" {
	needs ecl
	cat >forms.lisp <<-'END'
		(defstruct a) (defstruct b) (defstruct c) (defstruct d)
		(dotimes (i 100) (make-a))
		;; A comment, #| and then |#
		#| a block #| in a block |#
		|# (dotimes (i 200) (make-a))
		(mapc #'mp:process-join
		  (loop repeat 3 collect (mp:process-run-function 'worker (lambda () (dotimes (i 500) (make-b))))))
		(defun deep (n) (1+ (deep n)))
		(defun after () (dotimes (i 50) (make-c)))
		(ext:set-limit 'ext:c-stack 1000000)
		(handler-case (deep 0) (ext:stack-overflow () (after)))
	END
	record_whole '' ecl --norc --shell forms.lisp
	equal "$(makers A) $(makers B) $(makers C)" "$PWD/forms.lisp:5=200 $PWD/forms.lisp:2=100 $PWD/forms.lisp:6=1500 AFTER=50"
}

@test "a closure and a dynamic binding are two leaks" {
	needs ecl
	sed s/6000/20000/ "$cases/holders/ecl_closure.lisp" >leaks.lisp
	record_whole --heap ecl --norc --shell leaks.lisp
	equal "$(query '[.findings[] | select(.kind == "growth") | [.name, .site, (.holder | sub(",.*"; ""))]] | sort')" \
		'[["JOB","RUN-JOB","closure of RUN-JOB"],["TICKET","MAIN","*AUDIT*"]]'
}

@test "a snapshot from outside has the same holders, also for a binding that another hides" {
	needs ecl
	cat "$programs/lines.lisp" - >waits.lisp <<-'END'
		(defstruct outer) (defstruct inner)
		(main)
		(let ((*pending* (loop repeat 70 collect (make-outer))))
		  (let ((*pending* (loop repeat 30 collect (make-inner))))
		    (format t "ready~%") (finish-output) (read-line *standard-input* nil)))
	END
	mkfifo input
	ecl --norc --shell waits.lisp <input >stdout 3>&- &
	local pid=$! writer
	exec {writer}>input
	wait_for grep -qs ready stdout
	gclife snapshot --quiet -o outside $pid
	exec {writer}>&-
	wait $pid
	[[ $(path_to outside ENTRY) == '*ACCOUNTS* SYMBOL CONS ACCOUNT '*' HISTORY CONS ENTRY' ]]
	[[ $(path_to outside NOTE) == 'closure of QUEUE '*' CONS NOTE' ]]
	equal "$(path_to outside OUTER), $(path_to outside INNER)" '*PENDING* CONS OUTER, *PENDING* CONS INNER'
	equal "$(gclife report --json outside | jq -c '[.rows[] | select(.name | test("^(OUTER|INNER|.unexplained.)$")) | [.name, .alive]] | sort | .[-2:]')" \
		'[["INNER",30],["OUTER",70]]'
}
