;; Two leaks: JOB in the closure of RUN-JOB, and TICKET in the binding of *AUDIT*. The binding stack
;; and the payloads come from the same allocator, but the payloads do not hold the tickets.
(defstruct job id payload)
(defstruct ticket id payload)
(let ((undo nil))                       ; LEAK 1: the closure of RUN-JOB
  (defun run-job (i) (push (make-job :id i :payload (make-array 100)) undo) i))
(defvar *audit* nil)
(defun main ()
  (let ((*audit* nil))                  ; LEAK 2: a dynamic binding
    (dotimes (i 6000) (run-job i) (push (make-ticket :id i :payload (make-array 100)) *audit*) (make-list 200))))
(main)
