# Leaks 200 strings for each line of input, and answers with an empty line.
class Session
  def initialize(@id : String); end
end

SESSIONS = [] of Session
round = 0
loop do
  puts
  break unless gets
  200.times { |i| SESSIONS << Session.new("key-#{round}-#{i}") }
  round += 1
end
