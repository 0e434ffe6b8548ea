# A service whose handler leaves a closure behind for each request. The closure keeps the request's
# context, which the standard library made. The program is its own client, on loopback.
require "http"

class Bus
  class_getter listeners = [] of Proc(String, Nil)
end

server = HTTP::Server.new do |context|
  if context.request.path == "/watch"
    Bus.listeners << ->(message : String) { context.response.print message } # LEAK
  end
  context.response.print (1..120).join(" ") { |i| "line #{i}" }
end

port = server.bind_tcp("127.0.0.1", 0).port
spawn { server.listen }
client = HTTP::Client.new("127.0.0.1", port)
2400.times { |i| client.get(i % 2 == 0 ? "/watch" : "/hello") }
