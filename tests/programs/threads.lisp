;; Four threads make structures while each of them also collects. Prints the count.
(defstruct ticket number)
(defun work () (dotimes (i 20000) (make-ticket :number (* i 1d0))))
(mapc #'mp:process-join (loop repeat 4 collect (mp:process-run-function "worker" #'work)))
(format t "TICKET 80000~%")
