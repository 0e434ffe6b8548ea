# 20,000 Session objects are born. At the peak 2,000 are held through hub.subs, by the closure on
# the line marked LEAK in web.nim.
import std/asyncdispatch
import app/[store, web]
proc main() {.async.} =
  let hub = Hub()
  var total = 0
  for b in 0 ..< 200:
    var fs: seq[Future[int]]
    for k in 0 ..< 100: fs.add hub.handle(b * 100 + k)
    for v in await all(fs): total += v
  echo total
waitFor main()
