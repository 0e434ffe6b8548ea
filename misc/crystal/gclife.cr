# Snapshots and tags for a program that gclife traces; see gclife-crystal(1).
# Unless it is built with `gclife crystal --trace`, these do nothing.

{% if flag?(:gclife) %}
  lib LibGclife
    fun write_snapshot = gclife_write_snapshot : LibC::Int
    fun put_tag = gclife_put_tag(text : UInt8*, before : Void*) : Void
    fun tag = gclife_tag : UInt8*
  end
{% end %}

module Gclife
  # Collects, and writes a snapshot of the heap to the trace. False if it is not being recorded.
  def self.snapshot : Bool
    {% if flag?(:gclife) %}
      LibGclife.write_snapshot != 0
    {% else %}
      false
    {% end %}
  end

  # What this thread is working on. Its fibers share it.
  def self.tag : String
    {% if flag?(:gclife) %}
      String.new(LibGclife.tag)
    {% else %}
      ""
    {% end %}
  end

  def self.tag=(text : String) : Nil
    {% if flag?(:gclife) %}
      LibGclife.put_tag(text, nil)
    {% end %}
  end

  # Puts a tag for the block, and then restores the one before.
  def self.with_tag(text : String, & : -> T) : T forall T
    before = tag
    begin
      self.tag = text
      yield
    ensure
      self.tag = before
    end
  end
end
