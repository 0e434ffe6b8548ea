# The prelude of `gclife crystal --trace`. Just before an instance or a buffer is allocated, this code
# tells gclife's runtime its type, because no stack frame shows the type once a constructor is inlined.

require "./gclife_shapes"

lib LibGclifeNote
  fun note_type = gclife_note_type(name : UInt8*) : Void
end

# Gives the thread's next allocation the type whose method calls this macro.
#
# Two files may each have a private type of the same name. So a private type, and a generic type with
# a private type among its arguments, gets a source mark that names the file. common/source_mark.h in
# gclife's source has the format. A type counts as private if the top level does not have it.
macro __gclife_note(type)
  {%
    file = nil
    parts = [@type.instance]
    parts.each do |part|
      inner = part.union? ? part.union_types : part.name.starts_with?("NamedTuple(") ? part.keys.map { |key| part[key] } : part.type_vars
      inner.each { |other| parts << other if other.is_a?(TypeNode) && !parts.includes?(other) }
      unless file || part.union? || part < ::Class
        path = part.name(generic_args: false).split("::")
        public = @top_level.constant(path[0].split("(")[0])
        if !public.is_a?(TypeNode) || (path.size == 1 && inner.empty? && !(part <= public))
          file = (part.class.methods + part.methods).map(&.filename).select(&.is_a?(StringLiteral))[0]
        end
      end
    end
    name = @type.instance.name
    mark = file && "0 0 0 #{file.id}"
  %}
  ::GclifeShapes.keep({{ type }}, {% if mark %} { {{ mark }}: nil } {% else %} nil {% end %})
  ::LibGclifeNote.note_type({{ mark ? "#{name}\u001f#{mark.id}" : name.stringify }}.to_unsafe)
end

# The compiler gives each class an `allocate` of its own, so each class needs its own replacement.
macro __gclife_note_instances
  # :nodoc:
  @[Primitive(:allocate)]
  def self.__gclife_allocate
  end

  # :nodoc:
  def self.allocate
    __gclife_note(self)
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

# The compiler creates these classes before it reads any file, so `inherited` never runs for them.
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
    __gclife_note(self)
    __gclife_malloc(size)
  end

  def realloc(size : UInt64) : self
    __gclife_note(typeof(self))
    __gclife_realloc(size)
  end
end
