# Instances, buffers, and memory that only looks like an instance. It prints "ready", and waits for
# the end of its input.
class Session
  @tags = [] of String

  def initialize(@id : Int32, @user : String)
    @tags << "tag #{@id}"
  end
end

class Point
  def initialize(@x : Int32, @y : Int32)
  end
end

module Shop
  class Cart(T)
    @prices = Deque(T).new

    def initialize(price : T)
      @prices << price
    end
  end
end

abstract class Animal
  def initialize(@name : String)
  end
end

class Dog < Animal
end

# Its first field stays nil, so the word before the Point is 0.
class Marker
  @label : String?

  def initialize(@point : Point)
  end
end

class Frame
  def initialize(@pixels : Slice(Int32))
  end
end

module Store
  class_getter cache = {} of String => Session
  class_getter points = [] of Point
  class_getter markers = [] of Marker
  class_getter carts = [] of Shop::Cart(Float64)
  class_getter pets = [] of Animal
  class_getter rows = [] of Array(Int32)
  class_getter frames = [] of Frame
  class_getter counters = [] of Proc(Int32)
end

# The closure has the size and the kind of a Dog.
@[NoInline]
def counter(count : Int32, step : String)
  ->{ count += step.size }
end

@[NoInline]
def fill
  1000.times do |i|
    Store.cache["key #{i}"] = Session.new(i, "user #{i}")
    Store.points << Point.new(i, i) if i < 500
    Store.markers << Marker.new(Point.new(i, i)) if i < 200
    Store.carts << Shop::Cart.new(i.to_f) if i < 600
    Store.pets << Dog.new("dog #{i}") if i < 500
    Store.rows << [Point.crystal_instance_type_id, i, i] if i < 400
    Store.frames << Frame.new(Slice.new(3, i < 100 ? Point.crystal_instance_type_id : -i))
    Store.counters << counter(Dog.crystal_instance_type_id, "step #{i}") if i < 300
  end
end

# Only the stack of its fiber holds each Waiter.
class Waiter
  @words = StaticArray(Int64, 8).new(0)
end

never = Channel(Nil).new
50.times do
  spawn do
    waiter = Waiter.new
    never.receive
    puts waiter.inspect
  end
end
Fiber.yield

fill
GC.collect
puts "ready"
STDOUT.flush
STDIN.gets_to_end
exit Store.counters.sum(&.call) == 0 ? 1 : 0
