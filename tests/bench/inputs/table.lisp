(let ((table (make-hash-table :test #'equal)))
  (dotimes (i 300000)
    (setf (gethash (format nil "key~a" (mod i 20000)) table) (list i (* i i)))))
