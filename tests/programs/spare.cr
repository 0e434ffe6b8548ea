# Containers that have let go of objects, but whose buffers still have their addresses. Whether the
# standard library clears a removed element depends on its release and on the optimiser, so this
# program also removes some without its help.
class Item
  @data = Bytes.new(100)
end

class Array(T)
  def forget(first, last)
    @buffer += first
    @offset_to_buffer += first
    @size -= first + last
  end
end

class Deque(T)
  def forget(first, last)
    @start += first
    @size -= first + last
  end
end

class Hash(K, V)
  def forget(index : Int32)
    (@entries + index).as(UInt32*).value = 0
    @size -= 1
    @deleted_count += 1
  end
end

module Store
  class_getter array = Array(Item).new(100) { Item.new }
  class_getter deque = Deque(Item).new(100) { Item.new }
  class_getter hash = Hash(Int32, Item).new
  class_getter emptied = Hash(Int32, Item).new
  class_getter rehashed = Hash(Int32, Item).new
  class_getter whole = Hash(String, Item).new
end

100.times do |i|
  Store.hash[i] = Item.new
  Store.emptied[i] = Item.new
  Store.rehashed[i] = Item.new
  Store.whole[i.to_s] = Item.new
end
Store.array.forget(10, 20)
Store.deque.forget(0, 40)
100.times do |i|
  Store.hash.forget(i) if i % 4 == 1
  Store.emptied.forget(i)
  Store.rehashed.forget(i) if i.even?
end
Store.rehashed.rehash
