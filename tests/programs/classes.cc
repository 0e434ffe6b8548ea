// Objects of many sorts of class. Each constructor counts, and the counts are printed as the report has them.
#include <cstdio>
#include <gc/gc_allocator.h>
#include <gc/gc_cpp.h>
#include <list>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

static std::map<std::string, long> made;

namespace zoo {
struct Plain : gc {
	long a, b;
	Plain() { made["zoo::Plain"]++; }
};
struct Bare {
	void *inner;
	explicit Bare(void *inner) : inner(inner) { made["zoo::Bare"]++; }
};
struct Base : gc {
	void *buffers[2];
	// While this runs, and while the destructor does, the object has this class's vtable.
	Base() { for (void *&buffer : buffers) buffer = GC_MALLOC(40); }
	virtual ~Base() { buffers[0] = GC_MALLOC(40); }
};
struct Derived : Base {
	Derived() { made["zoo::Derived"]++; }
};
struct Closing : gc_cleanup {
	Closing() { made["zoo::Closing"]++; }
};
template <class T, int N> struct Box : gc {
	T items[N];
};
struct Thrower : gc {
	Thrower() { made["zoo::Thrower"]++; throw std::runtime_error("no"); }
};
// It is not libgc's, and its constructor asks libgc for as many bytes as it has itself.
struct Outside {
	void *a, *b, *c;
	Outside() : a(GC_MALLOC(24)) {}
};
struct Keeper : gc {
	std::vector<Derived *, gc_allocator<Derived *>> all;
};
Keeper *keeper;
} // namespace zoo

template <class T, class... Arguments> static T *make(Arguments... arguments)
{
	return ::new (GC) T(arguments...);
}

void *volatile sink;

int main()
{
	GC_INIT();
	zoo::keeper = new zoo::Keeper;
	for (int i = 0; i < 3000; i++) {
		sink = new (GC) zoo::Bare(new zoo::Plain());
		sink = make<zoo::Bare>(nullptr);
		sink = new (GC) zoo::Bare{[] { return new zoo::Plain; }()};
		sink = new ::zoo::Box<std::pair<int, ::zoo::Plain *>, (3 > 2) + 1>;
		sink = new (PointerFreeGC) double[i % 7 + 1];
		sink = new zoo::Closing;
		zoo::Derived *derived = new zoo::Derived;
		if (i % 3)
			delete derived;
		else
			zoo::keeper->all.push_back(derived);
		zoo::Outside *outside = new zoo::Outside;
		sink = outside->a;
		delete outside;
		try {
			sink = new zoo::Thrower;
		} catch (const std::exception &) {
		}
	}
	for (const auto &pair : made)
		printf("%s %ld\n", pair.first.c_str(), pair.second);
}
