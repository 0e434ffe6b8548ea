type Box[T] = ref object
  value: T

proc fib(n: int): int = (if n < 2: n else: fib(n - 1) + fib(n - 2))
proc boxed[T](value: T): Box[T] = Box[T](value: value)
proc `[]`(box: Box[int]; index: int): int = box.value + index
proc giveUp(why: string) = raise newException(ValueError, why)
proc risky() = giveUp("no")

proc main() =
  var sum = fib(15)
  for i in 1 .. 100:
    try: risky()
    except ValueError: sum += boxed(i)[1]
  echo sum, " ", boxed(0.5).value

main()
