;; Writes an XML document, and parses it again.
(use-modules (sxml simple))

(define (item number)
  `(item (@ (id ,(number->string number))) ,(format #f "text ~a" number)))

(define text
  (with-output-to-string (lambda () (sxml->xml `(items ,@(map item (iota 20000)))))))

(display (length (cadr (xml->sxml text))))
