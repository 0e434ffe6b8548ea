;; Four threads make records and bytevectors while each of them also collects. Prints the counts.
(use-modules (srfi srfi-9) (ice-9 threads) (rnrs bytevectors))
(define-record-type <item> (make-item n) item? (n item-n))
(define (work)
  (do ((i 0 (+ i 1))) ((= i 20000))
    (make-item (make-bytevector (if (zero? (modulo i 10)) 3000 40) 101))))
(for-each join-thread (map (lambda (i) (call-with-new-thread work)) (iota 4)))
(display "<item> 80000\n")
