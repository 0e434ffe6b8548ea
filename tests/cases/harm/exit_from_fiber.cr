# Keeps 2,000 of 200,000 sessions, and then ends in the way that its argument names.
class Session
  def initialize(@id : Int32); end
end

KEPT = [] of Session
done = Channel(Nil).new
spawn do
  200_000.times { |i| session = Session.new(i); KEPT << session if i % 100 == 0 }
  done.send nil
end
done.receive
puts "kept #{KEPT.size}"
case ARGV[0]?
when "trap"
  Signal::TERM.trap { exit }
  Process.signal(Signal::TERM, Process.pid)
  sleep 5.seconds
when "fiber"
  spawn { exit }
  sleep 5.seconds
when "wait"
  spawn { Process.signal(Signal::INT, Process.pid) }
  sleep 5.seconds
when "switch" # until it is sent a signal
  ball = Channel(Int32).new
  spawn { loop { ball.send 1 } }
  File.touch "ready"
  loop { ball.receive }
end
