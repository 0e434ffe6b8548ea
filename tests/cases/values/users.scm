(use-modules (srfi srfi-9))
(define-record-type <user> (make-user name age score role) user? (name name) (age age) (score score) (role role))
(define users
  (map (lambda (i) (make-user (string-append "ann " (number->string i)) -3 (/ 3. 2) (list 'admin #t))) (iota 5000)))
