# There is one leak, held by Registry::@@all. TABLE has more of the same type, but never grows.
TABLE = (0...20_000).to_h { |i| {"k#{i}", "v"} } # built once, never grows

class Registry
  class_getter all = [] of Hash(String, String)
end

TABLE.size
3000.times do |i|
  Registry.all << {"id" => "x"} # the leak
  200.times { |j| Array(Int64).new(20, j.to_i64) }
end
