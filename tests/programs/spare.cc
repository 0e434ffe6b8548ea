// Containers that have let go of objects. Each variable's comment says what its spare capacity keeps.
#include <deque>
#include <gc/gc_allocator.h>
#include <gc/gc_cpp.h>
#include <gclife-heap.h>
#include <map>
#include <optional>
#include <unistd.h>
#include <vector>

struct Item : gc {
	long number;
};

struct Pair {
	long key;
	Item *item;
};

template <class T> using Vector = std::vector<T, gc_allocator<T>>;
using Deque = std::deque<Item *, gc_allocator<Item *>>;

struct Owner : gc {
	Vector<Pair> pairs;
};

Vector<Item *> popped;  // 60 of 100
Vector<Item *> cleared; // 50 of 50
Vector<Item *> nulled;  // none of 10
Owner *owner;           // 25 of 30
Deque queue;            // 15 of 40
Deque untouched;        // none of 40

// These keep their elements in bytes, which are no numbers.
std::map<int, Item *, std::less<int>, gc_allocator<std::pair<const int, Item *>>> by_key;
alignas(Item *) unsigned char storage[sizeof(Item *)];
std::optional<Item *> maybe;

template <class Container> static void fill(Container &container, int count)
{
	while (count--)
		container.push_back(new Item);
}

static __attribute__((noinline)) void prepare()
{
	fill(popped, 100);
	popped.resize(40);
	fill(cleared, 50);
	cleared.clear();
	fill(nulled, 20);
	for (; nulled.size() > 10; nulled.pop_back())
		*(Item *volatile *)&nulled.back() = nullptr;
	owner = new Owner;
	for (long i = 0; i < 30; i++)
		owner->pairs.push_back({i, new Item});
	owner->pairs.resize(5);
	fill(queue, 40);
	for (int i = 0; i < 15; i++)
		i < 10 ? queue.pop_front() : queue.pop_back();
	fill(untouched, 40);
	for (int i = 0; i < 7; i++)
		by_key[i] = new Item;
	new (static_cast<void *>(storage)) Item *(new Item);
	maybe = new Item;
}

// With an argument it waits for the end of its input, so that it can be read from outside.
int main(int count, char **)
{
	GC_INIT();
	prepare();
	Deque::iterator start = untouched.begin(); // its words look like an empty vector's
	asm volatile("" : : "r"(&start) : "memory");
	gclife_snapshot();
	if (count > 1 && write(1, "ready\n", 6) > 0)
		(void)!read(0, &count, 1);
	asm volatile("" : : "r"(&start) : "memory");
}
