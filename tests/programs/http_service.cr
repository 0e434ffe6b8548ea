# An HTTP server on loopback. It prints its port and an empty line, and then serves until it is ended.
require "http/server"

class Visit
  def initialize(@path : String)
  end
end

class Waiter
  @words = StaticArray(Int64, 8).new(0)
end

module History
  class_getter visits = [] of Visit
end

# Only the stack of its fiber holds each Waiter.
@[NoInline]
def wait_with(waiter : Waiter, channel : Channel(Nil)) : Nil
  channel.receive
  puts waiter.inspect
end

never = Channel(Nil).new
server = HTTP::Server.new do |context|
  case path = context.request.path
  when "/keep" then History.visits << Visit.new(path)
  when "/wait" then spawn { wait_with(Waiter.new, never) }
  else              context.response.print Array.new(20) { |i| "#{path} #{i}" }.join
  end
end
puts server.bind_tcp("127.0.0.1", 0).port, ""
STDOUT.flush
server.listen
