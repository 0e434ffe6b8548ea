;; Runs $ROUNDS rounds in the main thread and in each of $THREADS others, and prints the number of
;; collections. A line that ends in "MAKES TYPE COUNT" makes that many objects of the type in each
;; round. One that ends in "DEEP TYPE COUNT" makes them $DEPTH times.
(use-modules (srfi srfi-1) (srfi srfi-9) (ice-9 match) (ice-9 threads))
(define-record-type <point> (make-point x y) point? (x point-x) (y point-y))
(define kept #f)
;; The first use of an imported variable takes a few pairs, so the counted lines use these.
(define map (@ (srfi srfi-1) map))
(define fold (@ (srfi srfi-1) fold))
(define make-bytevector (@ (rnrs bytevectors) make-bytevector))
(define next 1+)
(define previous 1-)
(define kons cons)
(define five (iota 5))

(define (pairs i)
  (set! kept (cons i i))                      ; MAKES pair 1
  (set! kept (cons i (cons i (cons i '()))))  ; MAKES pair 3
  #t)
(define (points i)
  (set! kept (make-point i i))                ; MAKES <point> 1
  #t)
(define (numbers i)
  (set! kept (* 1.5 (+ i 2)))                 ; MAKES flonum 1
  #t)
(define (strings i)
  (set! kept (make-string 3 #\a))             ; MAKES string 1
  #t)
(define (large i)
  (set! kept (make-bytevector 999))           ; MAKES bytevector 1
  #t)
(define (in-library i)
  (set! kept (map next five))                 ; MAKES pair 5
  (set! kept (fold kons '() five))            ; MAKES pair 5
  #t)
(define (called-back k)
  (set! kept (cons k k))                      ; MAKES pair 5
  k)
(define (calls-back i)
  (set! kept (map called-back five))          ; MAKES pair 5
  #t)
(define* (optional i #:optional (j 0))
  (set! kept (make-point i j))                ; MAKES <point> 1
  #t)

(define steps (list pairs points numbers strings large in-library calls-back optional))
(define (run rounds)
  (do ((i 0 (+ i 1))) ((= i rounds))
    (for-each (lambda (step) (step i)) steps))
  #t)

;; `map` recurses once for each element, and the callback's frame lies deep among its frames.
(define (deep-inner long)
  (set! kept (map previous long))             ; DEEP pair 1
  #t)
(define (deep long)
  (set! kept (map (lambda (k) (when (= k 200) (deep-inner long)) k) long)) ; DEEP pair 1
  #t)

(match (map (compose string->number getenv) '("ROUNDS" "THREADS" "DEPTH"))
  ((rounds threads depth)
   (for-each join-thread (map (lambda (_) (call-with-new-thread (lambda () (run rounds)))) (iota threads)))
   (run rounds)
   (deep (iota depth))
   (display (assq-ref (gc-stats) 'gc-times))))
