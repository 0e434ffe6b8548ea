((@ (system base compile) compile-file) (%search-load-path "ice-9/ftw.scm") #:output-file "ftw.go")
