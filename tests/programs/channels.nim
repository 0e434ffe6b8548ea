import gclife

type
  Request = object
    envelope: Envelope
    rows: int
  Row = ref object
    next: Row

var requests: Channel[Request]

proc answer(rows: int): Row =
  for _ in 1 .. rows: result = Row(next: result)

proc work() {.thread.} =
  for _ in 1 .. 2:
    let request = requests.recv()
    noteReceive(request.envelope, "requests")
    discard answer(request.rows)
    probe(7, [request.rows], ["answered", currentTag()])

proc main() =
  var worker: Thread[void]
  var evaluated = 0
  requests.open()
  createThread(worker, work)
  echo setBreakpoints({bpCount, bpTime}, "channels:answer")
  for (path, rows) in [("/", 10), ("/search", 100)]:
    withTag("GET " & path):
      var request = Request(rows: rows)
      putToken(uint64(rows))
      noteSend(request.envelope, "requests")
      requests.send(request)
  joinThread(worker)
  probe((inc evaluated; "the tag is '" & currentTag() & "'"))
  echo listening(), " ", evaluated

main()
