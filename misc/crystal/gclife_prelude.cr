# The prelude of `gclife crystal --trace`. Just before an instance or a buffer is allocated, it tells
# gclife's runtime the type, which no frame shows once the constructor is inlined.

require "./gclife_shapes"

lib LibGclifeNote
  fun note_type = gclife_note_type(name : UInt8*) : Void
end

# The compiler gives each class an `allocate` of its own, so each needs its own replacement.
macro __gclife_note_instances
  # :nodoc:
  @[Primitive(:allocate)]
  def self.__gclife_allocate
  end

  # :nodoc:
  def self.allocate
    ::GclifeShapes.keep(self)
    LibGclifeNote.note_type(\{{ @type.instance.name.stringify }}.to_unsafe)
    __gclife_allocate
  end
end

class Reference
  macro inherited
    __gclife_note_instances
  end
end

# This is the standard prelude; see prelude/prelude.cr.
require "below/../../prelude"
require "./gclife_fibers"

# The compiler knows these classes before it reads any file.
class Array(T)
  __gclife_note_instances
end

class Hash(K, V)
  __gclife_note_instances
end

class Exception
  __gclife_note_instances
end

class Regex
  __gclife_note_instances
end

struct Pointer(T)
  # :nodoc:
  @[Primitive(:pointer_malloc)]
  def self.__gclife_malloc(size : UInt64)
  end

  # :nodoc:
  @[Primitive(:pointer_realloc)]
  def __gclife_realloc(size : UInt64) : self
  end

  def self.malloc(size : UInt64)
    ::GclifeShapes.keep(self)
    LibGclifeNote.note_type({{ @type.instance.name.stringify }}.to_unsafe)
    __gclife_malloc(size)
  end

  def realloc(size : UInt64) : self
    ::GclifeShapes.keep(typeof(self))
    LibGclifeNote.note_type({{ @type.name.stringify }}.to_unsafe)
    __gclife_realloc(size)
  end
end
