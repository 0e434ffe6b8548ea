# References, seqs, strings, variants and closures. It prints "ready", and waits for the end of its input.
import json, tables

type
  Animal = ref object of RootObj
    name: string
  Dog = ref object of Animal
    tricks: seq[string]
  Cat = ref object of Animal
    lives: int
  Session = ref object
    user: string
    scores: seq[int]
  Box[T] = ref object
    value: T

var
  cache = initTable[string, Session]()
  pets: seq[Animal]
  boxes: seq[Box[int]]
  documents: seq[JsonNode]
  counters: seq[proc(): int]

proc counter(start: int): proc(): int =
  var count = start
  result = proc(): int = (inc count; count)

proc fill() =
  for i in 0 ..< 900:
    cache["key " & $i] = Session(user: "user " & $i, scores: @[i, i])
    if i mod 3 == 0:
      pets.add Dog(name: "dog " & $i, tricks: @["trick " & $i])
    else:
      pets.add Cat(name: "cat " & $i)
    boxes.add Box[int](value: i)
    documents.add parseJson("""{"list": [1, 2.5, "three"]}""")
    counters.add counter(i)

fill()
GC_fullCollect()
echo "ready"
stdout.flushFile
discard stdin.readAll
