(defstruct user name age score role)
(defvar *users*
  (loop for i below 5000 collect (make-user :name (format nil "ann ~d" i) :age -3 :score 1.5d0 :role (list 'admin nil))))
