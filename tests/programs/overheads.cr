# Habits that burden the collector apart from live objects. The first argument names one, and a
# second argument applies the cure that gclife advises. With WAIT in the environment, the program
# prints a line once the habit shows, and then waits to be ended.
class Numbers
  {% if flag?(:samples) %}
    @@samples = uninitialized Float64[1_000_000]
  {% else %}
    @@samples = Slice(Float64).new(1_000_000)
  {% end %}

  def self.fill
    1_000_000.times { |i| @@samples.to_unsafe[i] = i + 0.5 }
  end
end

def churn(bytes)
  (bytes // 2000).times { Bytes.new(2000) }
end

def worker(reply)
  reply.receive? # worker waits
  Fiber.yield
end

def watch(changed)
  buffer = uninitialized UInt8[32768]
  buffer.to_slice.fill(1)
  changed.receive?                    # watcher waits
  LibC.write(-1, buffer.to_unsafe, 0) # keeps the optimiser from removing the buffer
end

def watch_with_bytes(changed)
  buffer = Bytes.new(32768, 1)
  changed.receive?
  buffer[0]
end

def wait_with_timeout(reply)
  select
  when reply.receive?
  when timeout(1.microsecond)
  end
end

cure = ARGV[1]?
ended = [] of Fiber
case ARGV[0]
when "workers"
  1200.times do
    reply = Channel(Nil).new
    fiber = spawn do # worker starts
      cure == "timeout" ? wait_with_timeout(reply) : worker(reply)
    end
    Fiber.yield
    reply.close if cure == "close"
    ended << fiber
    churn(20_000)
  end
when "tail"
  # In a release build this block leaves the stack by a tail call.
  never = Channel(Nil).new
  1200.times do
    spawn { never.receive? } # tail starts
    churn(20_000)
    Fiber.yield
  end
when "watchers"
  changed = Channel(Nil).new
  600.times do
    spawn { cure ? watch_with_bytes(changed) : watch(changed) } # watcher starts
  end
  sleep 10.milliseconds
  churn(cure ? 50_000_000 : 4_000_000)
when "burst"
  gate = Channel(Nil).new
  1200.times { ended << spawn { worker(gate) } }
  sleep 10.milliseconds
  GC.collect
  gate.close
  until ended.all?(&.dead?)
    Fiber.yield
  end
when "samples"
  Numbers.fill
  3.times { GC.collect }
when "disable"
  GC.disable # disables
  GC.enable if cure
  churn(24_000_000)
end
if ENV["WAIT"]?
  puts "ready"
  STDOUT.flush
  sleep
end
puts ended.size
