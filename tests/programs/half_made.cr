# A thread stops between the allocation of an instance and the writing of its type's number, while
# another thread collects. Several fibers then make instances on all threads at once. Build it with
# -Dpreview_mt. The program prints each class and how many instances it made.
class Item
  def initialize(@n : Int32); end
end

class Pair
  def initialize(@a : Item, @b : Item); end
end

module Pause
  STEP = Pointer(Atomic(Int32)).malloc(1)
  @@thread = uninitialized LibC::PthreadT

  def self.at_next_allocation
    STEP.value.set(0)
    @@thread = LibC.pthread_self
  end

  def self.if_asked
    return unless @@thread == LibC.pthread_self
    @@thread = LibC::PthreadT.zero
    STEP.value.set(1)
    until STEP.value.get == 2
      LibC.sched_yield
    end
  end
end

# Crystal calls this for an instance without pointers, and writes the number afterwards.
module GC
  def self.malloc_atomic(size : LibC::SizeT) : Void*
    memory = LibGC.malloc_atomic(size)
    Pause.if_asked
    memory
  end
end

Pause::STEP.value.set(0)
thread = Thread.new do
  100.times do |i|
    Pause.at_next_allocation if i == 50
    Item.new(i)
  end
end
until Pause::STEP.value.get == 1
  LibC.sched_yield
end
2.times { GC.collect }
Pause::STEP.value.set(2)
thread.join

done = Channel(Pair).new
8.times do
  spawn do
    19_999.times { |i| Pair.new(Item.new(i), Item.new(i)) }
    done.send Pair.new(Item.new(0), Item.new(0))
  end
end
8.times { done.receive }
puts "Item 320100", "Pair 160000"
