# Snapshots and tags for a program that gclife traces; see gclife-crystal(1).
# Unless the program is built with `gclife crystal --trace`, these methods do nothing.

{% if flag?(:gclife) %}
  lib LibGclife
    fun write_snapshot = gclife_write_snapshot : LibC::Int
    fun put_tag = gclife_put_tag(text : UInt8*, before : Void*) : Void
    fun tag = gclife_tag : UInt8*
  end
{% end %}

module Gclife
  # Collects, and writes a snapshot of the heap to the trace. False if the program is not being recorded.
  def self.snapshot : Bool
    {% if flag?(:gclife) %}
      LibGclife.write_snapshot != 0
    {% else %}
      false
    {% end %}
  end

  # What this fiber is working on. A new fiber starts without a tag, as a new thread does.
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

  # Sets the tag while the block runs, and then restores the previous tag.
  def self.with_tag(text : String, & : -> T) : T forall T
    {% if flag?(:gclife) %}
      # The previous tag is kept on the stack, so that tagging makes no objects of its own.
      before = StaticArray(UInt8, 256).new(0_u8)
      before.to_unsafe.copy_from(LibGclife.tag, LibC.strlen(LibGclife.tag))
      begin
        self.tag = text
        yield
      ensure
        LibGclife.put_tag(before, nil)
      end
    {% else %}
      yield
    {% end %}
  end
end
