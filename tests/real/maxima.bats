#!/usr/bin/env bats
# Maxima on ECL, which Debian ships as a stripped executable.
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/../helpers.bash"

maxima=(maxima-sage --very-quiet -b work.mac)

setup() {
	needs maxima-sage
	cd "$BATS_TEST_TMPDIR" || return
	export HOME=$PWD
	cat >work.mac <<-'END'
		display2d:false$
		p: expand((x+y+z+w+1)^6)$
		q: ratsimp(diff(p,x,2)*(x+y))$
		print("terms", length(p), length(q))$
	END
}

streams() { gclife report --json --by "$1" --focus '^STREAM$' trace; }

@test "the function that makes most streams is named with its callers, and agrees with a count of its calls" {
	cat >count.lisp <<-'END'
		(in-package :maxima)
		(defvar *calls* 0)
		(let ((original #'print-invert-case))
		  (defun print-invert-case (object) (incf *calls*) (funcall original object)))
	END
	echo 'print("calls", ?\*calls\*)$' >>work.mac
	record_whole --stacks "${maxima[@]}" --preload-lisp count.lisp
	local calls
	calls=$(awk '$1 == "calls" { print $2 }' stdout)
	between "$calls" 10000 10000000
	equal "$(streams site | jq -r '.rows[0].name')" PRINT-INVERT-CASE
	streams stack >stacks
	# Maxima prints a few more names after the count has been read.
	between "$(jq '[.rows[] | select(.name | contains("(commac.lisp) < PRINT-INVERT-CASE (count.lisp)")).born] | add' stacks)" \
		"$calls" $((calls + 100))
	contains "$(jq -r '.rows[0].name' stacks)" 'ALPHALESSP (clmacs.lisp) < GREAT (simp.lisp)'
}

@test "the holders are Maxima's variables, and diff shows the saving of a cache in that function" {
	"${maxima[@]}" >expected
	record_whole --heap "${maxima[@]}"
	cmp expected stdout
	contains "$(gclife holders --json --depth 1 trace | jq -r '.holders[:6][].name')" '*INFO-TABLES*'
	mv trace before
	cat >cache.lisp <<-'END'
		(in-package :maxima)
		(let ((original #'print-invert-case) (known (make-hash-table :test 'eq)))
		  (defun print-invert-case (object)
		    (if (symbolp object)
		        (or (gethash object known) (setf (gethash object known) (funcall original object)))
		        (funcall original object))))
	END
	record_whole '' "${maxima[@]}" --preload-lisp cache.lisp
	equal "$(grep ^terms stdout)" "$(grep ^terms expected)"
	equal "$(gclife diff --json --by site before trace |
		jq '.rows[] | select(.name == "PRINT-INVERT-CASE") | .after.bytes * 10 < .before.bytes')" true
}

# A few kilobytes that stale words keep can tip libgc from growing the heap to collecting, and every
# later decision then differs. So the collections are added up over heaps that begin at several sizes.
@test "a recording keeps the number of collections within 5%" {
	local size untraced=0 traced=0
	collections() { GC_INITIAL_HEAP_SIZE=${size}k GC_PRINT_STATS=1 "$@" 2>&1 </dev/null 3>&- | grep -c 'World-stopped marking'; }
	for size in {400..1100..100}; do
		rm -rf trace
		untraced=$((untraced + $(collections "${maxima[@]}")))
		# gclife adds one collection at the exit.
		traced=$((traced + $(collections gclife record --quiet -o trace -- "${maxima[@]}") - 1))
	done
	between "$untraced" 100 1000
	between "$traced" $((untraced * 95 / 100)) $((untraced * 105 / 100))
}
