# Fibers that each work under their own tag, and are suspended in the middle of that work.
require "gclife"

class Work
  @n = 0_i64
end

class Untagged
  @n = 0_i64
end

FIBERS = 8
done = Channel(Nil).new
{% if Fiber.has_constant?(:ExecutionContext) %}
  Fiber::ExecutionContext.default.resize(4) # Its fibers move from thread to thread.
{% end %}
Gclife.tag = "main"
FIBERS.times do |i|
  spawn do
    Untagged.new
    Gclife.with_tag("request #{i}") do
      100.times do
        (i + 1).times { Work.new }
        Gclife.with_tag("inner") { Fiber.yield }
        sleep 0.seconds
      end
    end
    Untagged.new
    done.send nil
  end
end
FIBERS.times { done.receive }
Work.new
puts Gclife.tag, instance_sizeof(Fiber), instance_sizeof(Thread)
