# Each kind of instance variable holds an object of a class of its own, which nothing else holds.
# These are the fields on the way to each:
#   AddedItem @added
#   AliasedItem @tree @buffer []
#   CapturedItem @block
#   DerivedItem @late @figure
#   EitherItem @either
#   ForeignItem @pair.@data
#   HiddenItem @address
#   IncludedItem @late @part
#   InheritedItem @inherited
#   KeyedItem @keyed @buffer []
#   MixedItem @mixed
#   NestedItem @outer.@inner.@item
#   NilableItem @nilable
#   PackedItem @tight.@item
#   PrivateItem @secret @größe
#   ShiftedItem @queue @buffer []
#   SlicedItem @slice.@pointer []
#   SlottedItem @slots[]
#   TupledItem @tuple
#   ValueItem @table @entries [].@value
{% for name in %w(Inherited Added Nilable Either Mixed Nested Packed Foreign Tupled Keyed Slotted
                 Captured Sliced Included Derived Aliased Private Value Shifted Hidden Constant Local) %}
  class {{ name.id }}Item
    @number = 1
  end
{% end %}

lib LibPlain
  type Handle = Void*

  struct Pair
    count : Int32
    data : Void*
  end

  union Choice
    count : Int64
    data : Void*
  end
end

enum Colour : UInt8
  Red
end

record Inner, flag : Bool, item : NestedItem
record Outer, count : Int16, inner : Inner

@[Packed]
record Tight, first : UInt8, odd : UInt32, even : UInt16, last : UInt8, item : PackedItem

module Part
end

record SmallPart, number : Int32 do
  include Part
end

record WidePart(T), padding : T, item : IncludedItem do
  include Part
end

abstract struct Figure
end

record Dot < Figure
record Line(T) < Figure, padding : T, item : DerivedItem

# Its size is known only once the compiler has seen each WidePart and each Line.
class Late
  property part : Part = SmallPart.new(1)
  property figure : Figure = Dot.new
  @after = [] of Int32
end

alias Tree = AliasedItem | Array(Tree)

private class Secret
  @größe = PrivateItem.new
end

class Base
  @byte = 1_u8
  @inherited = InheritedItem.new
end

class Holder < Base
  @nothing : Nil = nil
  @colour = Colour::Red
  @wide = 1_i128
  @kind : Base.class = Base
  @symbol = :symbol
  @handle : LibPlain::Handle = Pointer(Void).null.as(LibPlain::Handle)
  @choice = LibPlain::Choice.new
  @none = [] of NoReturn
  @nils = [nil]
  @added = AddedItem.new
  @nilable : NilableItem? = NilableItem.new
  @either : EitherItem | String = EitherItem.new
  @mixed : MixedItem | Int64 | Nil = MixedItem.new
  @outer = Outer.new(1, Inner.new(true, NestedItem.new))
  @tight = Tight.new(1, 2, 3, 4, PackedItem.new)
  @pair = LibPlain::Pair.new(data: ForeignItem.new.as(Void*))
  @tuple = {1, TupledItem.new}
  @keyed = [{"a \"$0\\ ${1}\n\#{b}; é": KeyedItem.new}]
  @slots : StaticArray(SlottedItem?, 3) = StaticArray(SlottedItem?, 3).new { |i| SlottedItem.new if i == 2 }
  @block : Proc(CapturedItem) = Holder.capture(CapturedItem.new)
  @slice : Slice(SlicedItem) = Slice.new(1) { SlicedItem.new }
  @tree : Tree = [AliasedItem.new] of Tree
  @secret = Secret.new
  @table = {1 => ValueItem.new}
  @address : UInt64 = HiddenItem.new.object_id
  getter queue = [nil, ShiftedItem.new]
  getter late = Late.new

  def self.capture(item)
    ->{ item }
  end

  class_property only : Base = Base.allocate
end

CONSTANT = [ConstantItem.new]

Holder.only = holder = Holder.new
holder.queue.shift
holder.late.part = WidePart.new({1_i64, 2_i64, 3_i64, 4_i64}, IncludedItem.new)
holder.late.figure = Line.new({1_i64, 2_i64, 3_i64}, DerivedItem.new)
puts instance_sizeof(Late), offsetof(Late, @after), instance_sizeof(Holder), CONSTANT.size

@[NoInline]
def hold_on_stack
  local = [LocalItem.new]
  {% if flag?(:gclife) %}
    Gclife.snapshot
  {% end %}
  puts local.to_s.empty?
end

{% if flag?(:gclife) %}
  require "gclife"
{% end %}
hold_on_stack
puts Holder.only.class, CONSTANT.to_s.empty?
