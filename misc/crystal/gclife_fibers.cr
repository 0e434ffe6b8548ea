# Makes a tag follow its fiber. The runtime keeps one tag for each thread, so a fiber takes its tag
# off the thread when it is suspended, and puts it on whichever thread resumes it. A new fiber
# therefore starts without a tag. The text waits on the fiber's stack, so that no object grows.

lib LibGclifeFibers
  fun put_tag = gclife_put_tag(text : UInt8*, before : Void*) : Void
  fun tag = gclife_tag : UInt8*
end

class Fiber
  # :nodoc:
  # Every scheduler switches fibers through this method.
  @[NoInline]
  def self.swapcontext(current_context, new_context) : Nil
    # The buffer is cleared, or libgc would take what is left there for pointers.
    saved = StaticArray(UInt8, 256).new(0_u8)
    tag = LibGclifeFibers.tag
    unless tag.value == 0
      saved.to_unsafe.copy_from(tag, LibC.strlen(tag))
      LibGclifeFibers.put_tag("", nil)
    end
    previous_def
    LibGclifeFibers.put_tag(saved, nil) unless saved[0] == 0
  end
end
