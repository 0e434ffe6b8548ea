# Puts the layout of each type that is allocated into the section gclife_shapes, from which
# `gclife why` names instance variables. common/shape_table.h in gclife's source has the format.
# Debug information has the same facts, but Crystal optimises no method when it is asked for them.
#
# The tables are directives for the assembler, in methods that never run.
#
# `offsetof` and `sizeof(Type)` must not be used here. They fix a layout while the compiler is still
# finding the types that a module or an abstract struct can hold, and the program's own `sizeof`
# would then be too small. `pointerof` and `sizeof(typeof(...))` wait until code is generated.

# :nodoc:
module GclifeShapes
  # Makes the compiler generate `describe` for a type, without running it. The optimiser cannot tell
  # that the condition is always false.
  macro keep(type, mark)
    %wanted = 0
    asm("" : "=r"(%wanted) : "0"(0))
    ::GclifeShapes.describe({{ type }}, {{ mark }}) if %wanted != 0
  end

  # Writes one table with one record: a class, a struct, or an element of a Pointer's buffer.
  # `mark` is nil, or a named tuple whose key is the type's source mark. That is how a text that one
  # macro has computed reaches another at compile time.
  @[NoInline]
  def self.describe(type : T.class, mark : M) : Nil forall T, M
    {% begin %}
      {%
        number, pointer, array, record, elsewhere, field, named, numbered = 1, 2, 3, 4, 5, 6, 8, 9
        one, many = 0, 1
        signed, unsigned, floating = 1, 2, 3
        is_buffer = T < ::Pointer

        # Offsets are those of an object at this address, so that they are constants.
        start = 4096
        address = "#{start}_u64".id
        object = T < ::Reference ? "::Pointer(::Void).new(#{address}).as(T)" : "::Pointer(T).new(#{address}).value"

        # A member has a name, a type, an expression of that type, and an expression for its address.
        members = [] of Nil
        if is_buffer
          members << {"", T.type_vars[0], "T.new(#{address}).value", address}
        else
          T.instance_vars.each do |variable|
            value = "#{object.id}.@#{variable.name}"
            members << {"@#{variable.name}", variable.type, value, "pointerof(#{value.id}).address"}
          end
        end

        texts = ["", T.name.stringify, M == ::Nil ? "" : M.keys[0].stringify]
        label = ".Lgclife${:uid}_".id
        operands = [] of Nil
        structs = [] of Nil
        record_size = "0"

        # A row has a kind, name, owner, offset, size and shape. The record is row 1, and is filled in last.
        rows = [{0, 0, 0, 0, 0, 0}, nil]
        members.each do |member|
          name, held, value, place = member
          if held.is_a?(TypeNode) && !%w(Nil Void NoReturn).includes?(held.name.stringify)
            offset = "${#{operands.size}:c} - #{start}"
            size = "${#{operands.size + 1}:c}"
            operands << place
            operands << "sizeof(typeof(#{value.id}))"
            record_size = "#{offset.id} + #{size.id}"
            texts << name
            rows << {field, texts.size - 1, 1, offset, size, rows.size + 1}

            is_pointer = !held.union? && held < ::Pointer
            if is_pointer
              rows << {pointer, 0, 0, 0, 0, rows.size + 1}
              held = held.type_vars[0]
            end

            choices = held.union_types.reject { |choice| choice == ::Nil }
            if !choices.empty? && choices.all? { |choice| choice <= ::Reference }
              rows << {pointer, 0, 0, 0, 0, rows.size + 1}
              texts << (choices.size == 1 ? choices[0].name.stringify : "")
              rows << {elsewhere, texts.size - 1, 0, 0, 0, 0}
            elsif held.union? || held.abstract? || held.module?
              rows << {0, 0, 0, 0, 0, 0}
            elsif [::Int, ::Float, ::Enum, ::Bool, ::Char, ::Symbol].any? { |plain| held <= plain }
              form = held <= ::Float ? floating : held <= ::Int::Unsigned || held <= ::Bool ? unsigned : signed
              rows << {number, 0, 0, form, 0, 0}
            elsif held < ::StaticArray
              rows << {array, 0, 0, 0, 8, 0}
            elsif held < ::Struct && !held.instance_vars.empty?
              texts << held.name.stringify
              rows << {elsewhere, texts.size - 1, 0, 0, 0, 0}
              structs << value unless is_pointer
            else
              rows << {0, 0, 0, 0, 0, 0}
            end
          end
        end
        rows[1] = {record, is_buffer ? 0 : 1, 0, 0, record_size, 0}

        # A struct is never an object, and a buffer of numbers may be raw memory with anything in it.
        unless T < ::Struct || (is_buffer && rows.size == 4 && rows[3][0] == number)
          rows << {named, 1, "#{label}2 - #{label}0".id, is_buffer ? many : one, 0, 1}
        end

        # The id lets `gclife snapshot` name instances. From Crystal 1.16 on it is not a constant.
        if T < ::Reference && compare_versions(::Crystal::VERSION, "1.16.0-dev") < 0
          rows << {numbered, 1, 0, "${#{operands.size}:c}", "${#{operands.size + 1}:c}", 0}
          operands << "T.crystal_instance_type_id"
          operands << "instance_sizeof(typeof(#{object.id}))"
        end

        lines = [".pushsection gclife_shapes, \"a\", %progbits", ".balign 4"]
        lines << ".long 0x67636c31, #{rows.size}, #{label}end - #{label}0"
        rows.each do |row|
          lines << ".long #{row[0]}, #{label}#{row[1]} - #{label}0, #{row[2]}, #{row[3].id}, #{row[4].id}, #{row[5]}"
        end
        # The keys of a named tuple bring any character into a type's name.
        texts.each_with_index do |text, index|
          { {"\\", "\\134"}, {"\"", "\\042"}, {"$", "\\044"}, {"\n", "\\012"} }.each do |escape|
            text = text.split(escape[0]).join(escape[1])
          end
          lines << "#{label}#{index}: .asciz \"#{text.id}\""
        end
        lines << ".balign 4" << "#{label}end:" << ".popsection"

        # Crystal gives LLVM only as many bytes as there are characters, so spaces make up the rest.
        lines << texts.join("").gsub(/[[:ascii:]]/, "").chars.map { "   " }.join("")
      %}
      {% unless operands.empty? %}
        asm({{ lines.join("\n") }} :: {{ operands.map { |operand| "\"i\"(#{operand.id})".id }.splat }} :: "volatile")
      {% end %}
      {% for value in structs %}
        describe(typeof({{ value.id }}), nil)
      {% end %}
    {% end %}
  end
end
