# Each constructor counts, and the counts are printed as the report has them.
{% if flag?(:gclife) %}
  require "gclife"
{% end %}

MADE = Hash(String, Int32).new(0)

module Shop
  class Cart(T)
    @prices : Array(T)

    def initialize(price : T)
      @prices = [price, price]
      MADE[{{ @type.stringify }}] += 1
    end
  end

  # It is as large as a closure over one number, which must not pass for it.
  class Ticket
    def initialize(@number : Int32)
      MADE["Shop::Ticket"] += 1
    end

    def self.new(number : Int64) : Ticket
      Till.later = ->{ number }
      new(number.to_i32)
    end
  end

  class Till
    class_property later : Proc(Int64) = ->{ 0_i64 }
    class_property last : Ticket?
    class_getter carts : Array(Cart(Float64)) = [] of Cart(Float64)
  end
end

5000.times do |i|
  Shop::Till.carts << Shop::Cart.new(i * 0.5)
  Shop::Cart.new("item #{i}")
  Shop::Till.last = Shop::Ticket.new(i.to_i64 << 20 >> 10)
end
{% if flag?(:gclife) %}
  Gclife.with_tag("closing") { 10.times { Shop::Till.last = Shop::Ticket.new(1) } }
  Gclife.snapshot
{% end %}
MADE.each { |name, count| puts "#{name} #{count}" }
