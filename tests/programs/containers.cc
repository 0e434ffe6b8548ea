// Objects in the standard containers. It prints "ready", and waits for the end of its input.
#include <cstdio>
#include <deque>
#include <gc/gc_allocator.h>
#include <gc/gc_cpp.h>
#include <list>
#include <map>
#include <unordered_map>
#include <vector>

namespace farm
{
struct Animal : gc {
	virtual int legs() const = 0;
};

struct Collar {
	long number[3];
};

struct Dog : Animal {
	Collar *collar = new (GC) Collar();
	int legs() const override { return 4; }
};

struct Hen : Animal {
	int legs() const override { return 2; }
};

template <int N> struct Crop {
	long weights[N];
};

template <class T> using Vector = std::vector<T, gc_allocator<T>>;

struct Farm {
	std::list<Crop<4> *, gc_allocator<Crop<4> *>> queue;
	Vector<Animal *> animals;
	Vector<Hen> coop;
	std::map<long, Crop<5> *, std::less<long>, gc_allocator<std::pair<const long, Crop<5> *>>> fields;
	std::unordered_map<int, Crop<6> *, std::hash<int>, std::equal_to<int>,
	                   gc_allocator<std::pair<const int, Crop<6> *>>>
	        barns;
	std::deque<Crop<7> *, gc_allocator<Crop<7> *>> carts;
};

Farm *farm;
} // namespace farm

static __attribute__((noinline)) void fill(farm::Farm &all)
{
	for (int i = 0; i < 600; i++) {
		all.animals.push_back(i % 3 ? new farm::Dog : static_cast<farm::Animal *>(new farm::Hen));
		all.coop.emplace_back();
		all.queue.push_back(new (GC) farm::Crop<4>());
		all.fields[i] = new (GC) farm::Crop<5>();
		all.barns[i] = new (GC) farm::Crop<6>();
		all.carts.push_back(new (GC) farm::Crop<7>());
	}
}

int main()
{
	GC_INIT();
	fill(*(farm::farm = new (GC) farm::Farm));
	GC_gcollect();
	puts("ready");
	fflush(stdout);
	while (getchar() != EOF)
		continue;
}
