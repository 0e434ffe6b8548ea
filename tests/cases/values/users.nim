import tables
type User = ref object
  name: string
  age: int32
  score: float
  level: uint8
var users = initTable[string, User]()
for i in 1..1000:
  users["key " & $i] = User(name: "ann " & $i, age: -3, score: 1.5, level: 200)
