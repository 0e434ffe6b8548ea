;; Each constructor counts, and the counts are printed as the report has them.
(defclass cart () ((items :initarg :items)))
(defstruct ticket number)
(defvar *carts* nil)
(defvar *tickets* 0)
(dotimes (i 7000)
  (make-ticket :number (incf *tickets*))
  (when (evenp i) (push (make-instance 'cart :items (vector i)) *carts*)))
;; CLOS makes one more instance, as the prototype of the class.
(format t "TICKET ~a~%CART ~a~%" *tickets* (1+ (length *carts*)))
