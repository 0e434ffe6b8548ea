## Probes, tags, messages, breakpoints and snapshots for a program that gclife traces; see gclife-trace(3).
##
## `gclife nim --trace` finds this module by itself. Without `--trace`, put it on the path or beside
## your sources: everything here then compiles to nothing, and evaluates no argument.

type
  Breakpoint* = enum
    bpCount, bpTime, bpTrace, bpMeta, bpDebug

when defined(gclife):
  {.pragma: api, header: "gclife-trace.h".}
  type
    Envelope* = object
      ## Carries the sender's tag and token. Make it a field of the message.
      words: array[36, uint64] # not imported, because Nim 1.6's channels would not copy it
    TagState {.api, importc: "struct gclife_tag_state", bycopy.} = object
    Probe {.api, importc: "struct gclife_probe", bycopy.} = object
      number: uint32
      integers: array[4, int64]
      strings: array[4, cstring]

  proc cListening(): cint {.api, importc: "gclife_listening".}
  proc cFire(probe: ptr Probe) {.api, importc: "gclife_fire".}
  proc cPrint(text: cstring) {.api, importc: "gclife_print".}
  proc cTag(): cstring {.api, importc: "(char *)gclife_tag".}
  proc cPutTag(text: cstring; before: ptr TagState) {.api, importc: "gclife_put_tag".}
  proc cSpreadTag(spreads: cint; before: ptr TagState) {.api, importc: "gclife_spread_tag".}
  proc cRestoreTag(state: ptr TagState) {.api, importc: "gclife_restore_tag".}
  proc cPutToken(label: uint64) {.api, importc: "gclife_put_token".}
  proc cSend(envelope: pointer; channel: cstring) {.api, importc: "gclife_send".}
  proc cReceive(envelope: pointer; channel: cstring) {.api, importc: "gclife_receive".}
  proc cSet(kinds: cuint; pattern: cstring): clong {.api, importc: "gclife_set".}
  proc cClear(kinds: cuint; pattern: cstring): clong {.api, importc: "gclife_clear".}

  proc cSnapshot(): cint {.header: "gclife-heap.h", importc: "gclife_snapshot".}

  proc fire(number: uint32; integers: openArray[int]; strings: openArray[string]) =
    var probe = Probe(number: number)
    for i in 0 ..< min(integers.len, 4): probe.integers[i] = integers[i]
    for i in 0 ..< min(strings.len, 4): probe.strings[i] = cstring(strings[i])
    cFire(addr probe)
else:
  type Envelope* = object

proc snapshot*(): bool {.discardable, inline.} =
  ## Collects, and writes a snapshot for `gclife why`. False if the program is not being recorded.
  when defined(gclife): cSnapshot() != 0 else: false

template listening*(): bool =
  ## Whether a session or a tracer takes probes.
  when defined(gclife): cListening() != 0 else: false

template probe*(number: uint32; integers: openArray[int] = [];
                strings: openArray[string] = []): untyped =
  ## Fires a probe with up to four integers and four strings, evaluated only if `listening()`.
  when defined(gclife):
    if listening(): fire(number, integers, strings)

template probe*(text: string): untyped =
  when defined(gclife):
    if listening():
      let kept = text
      cPrint(cstring(kept))

template currentTag*(): string =
  when defined(gclife): $cTag() else: ""

template putTag*(text: string): untyped =
  when defined(gclife):
    block:
      let kept = text
      cPutTag(cstring(kept), nil)

template spreadTag*(spreads: bool): untyped =
  ## Sets whether the tag travels with this thread's messages. By default it does.
  when defined(gclife): cSpreadTag(cint(spreads), nil)

template withTag*(text: string; body: untyped): untyped =
  ## Sets the tag while the body runs, and then restores the previous tag.
  block:
    when defined(gclife):
      var before: TagState
      let kept = text
      cPutTag(cstring(kept), addr before)
      try: body
      finally: cRestoreTag(addr before)
    else:
      body

template putToken*(label: uint64): untyped =
  ## Starts a sequential trace in this thread. The label 0 takes the thread out of its trace.
  when defined(gclife): cPutToken(label)

template noteSend*(envelope: var Envelope; channel: cstring): untyped =
  when defined(gclife): cSend(addr envelope, channel)

template noteReceive*(envelope: Envelope; channel: cstring): untyped =
  when defined(gclife):
    block:
      var copy = envelope
      cReceive(addr copy, channel)

template setBreakpoints*(kinds: set[Breakpoint]; pattern: cstring): int =
  ## Returns the number of functions that matched, or a negative error.
  when defined(gclife): int(cSet(cuint(cast[uint8](kinds)), pattern)) else: 0

template clearBreakpoints*(kinds: set[Breakpoint]; pattern: cstring): int =
  when defined(gclife): int(cClear(cuint(cast[uint8](kinds)), pattern)) else: 0
