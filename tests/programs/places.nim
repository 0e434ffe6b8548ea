## One allocation a line, of each sort. A test lists the lines and the types.
when NimMajor >= 2: import std/typedthreads

type
  Item = ref object
    number: int
  Pair[A, B] = ref object
    first: A
    second: B

proc counter(start: int): proc(): int =
  var count = start
  result = proc(): int =
    inc count
    count

proc refuse(n: int) =
  if n > 0: raise (ref ValueError)()

proc work(n: int): int =
  echo "working"
  var item = Item(number: n)
  let numbers = newSeq[int](n)
  var text = newString(n)
  let pair = Pair[string, seq[float]]()
  var raw = alloc0(10)
  raw = realloc(raw, 400)
  dealloc raw
  try: refuse(n)
  except ValueError: discard
  let after = new int
  result = item.number + numbers.len + text.len + pair.first.len + after[] + counter(n)()

proc inThread() {.thread.} =
  for i in 1 .. 500: discard Item(number: i)

echo work(3)
var threads: array[3, Thread[void]]
for thread in threads.mitems: createThread(thread, inThread)
joinThreads threads
