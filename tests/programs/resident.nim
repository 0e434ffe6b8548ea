# The faults of resident.c in Nim. A second argument asks for the cure that the finding gives.
import os

proc malloc(size: csize_t): pointer {.importc, header: "<stdlib.h>".}
proc free(memory: pointer) {.importc, header: "<stdlib.h>".}
proc expandHeap(size: csize_t): cint {.importc: "GC_expand_hp", dynlib: "libgc.so.1".}

type
  Request = ref object
    context: pointer
  Cipher = ref object
    state: pointer
  Log = ref object
    file: File

let cures = paramCount() > 1

proc native(size: int): pointer =
  result = malloc(csize_t(size))
  zeroMem(result, size)

proc close(cipher: Cipher) =
  free(cipher.state)
  cipher.state = nil

proc close(log: Log) =
  close(log.file)
  log.file = nil

proc serve() =
  let request = Request(context: native(32_000))
  defer:
    if cures: free(request.context)

proc encrypt() =
  var cipher: Cipher
  new(cipher, close) # guilty of wrappers
  cipher.state = native(100_000)
  defer:
    if cures: close(cipher)

proc note() =
  var log: Log
  new(log, close) # guilty of descriptors
  log.file = open("/dev/null")
  defer:
    if cures: close(log)

proc fill() {.noinline.} =
  var bodies: seq[string]
  for i in 1 .. 640: bodies.add newString(50_000)

# The padding keeps stale addresses of the data far below the frames that come later.
proc burst() {.noinline.} =
  var padding {.volatile.}: array[65536, byte]
  fill()

case paramStr(1)
of "leak":
  for i in 1 .. 1000:
    serve()
    if i mod 10 == 0: sleep(2)
of "wrappers":
  discard expandHeap(4 shl 20)
  for i in 1 .. 200: encrypt()
of "descriptors":
  discard expandHeap(4 shl 20)
  for i in 1 .. 200: note()
of "garbage":
  burst()
  if cures:
    for i in 1 .. 10: GC_fullCollect()
  echo ""
  flushFile(stdout)
  discard stdin.endOfFile
