# The faults of resident.c in Crystal. A second argument asks for the cure that the finding gives.
lib LibC
  fun memset(at : Void*, byte : Int, size : SizeT) : Void*
  fun usleep(microseconds : UInt) : Int
end

lib LibGC
  fun expand_hp = GC_expand_hp(bytes : SizeT) : Int
end

CURES = ARGV.size > 1

def native(size)
  LibC.memset(LibC.malloc(size), 1, size)
end

class Request
  def initialize(number)
    context = native(32_000)
    @title = "request #{number}"
  ensure
    LibC.free(context) if CURES && context
  end
end

class Cipher
  @state : Void* = native(100_000)

  def close
    LibC.free(@state)
    @state = Pointer(Void).null
  end

  def finalize
    close
  end
end

@[NoInline]
def burst
  Array.new(640) { Bytes.new(50_000) }
end

# The padding keeps stale addresses of the data far below the frames that come later.
@[NoInline]
def drop_burst
  padding = uninitialized UInt8[65536]
  padding[0] = 1
  burst.size
end

@[NoInline]
def fill_stack
  buffer = uninitialized UInt8[32768]
  buffer.to_slice.fill(1)
  sleep
end

def idle
  puts
  gets
end

case ARGV[0]
when "leak"
  1000.times do |i|
    Request.new(i)
    LibC.usleep(2000) if i % 10 == 0
  end
when "wrappers"
  LibGC.expand_hp(4 << 20)
  200.times do
    cipher = Cipher.new # guilty of wrappers
    cipher.close if CURES
  end
when "descriptors"
  LibGC.expand_hp(8 << 20)
  200.times do
    File.open("/dev/null") { |file| file.fd }
    File.new("/dev/null") unless CURES # guilty of descriptors
  end
when "held"
  files = Array.new(200) { File.new("/dev/null") }
  puts files.size
when "garbage"
  drop_burst
  10.times { GC.collect } if CURES
  idle
when "kept"
  bodies = burst
  idle
  puts bodies.size
when "fibers"
  300.times { spawn fill_stack }
  Fiber.yield
  idle
end
