# 1 "input.cc"
# 1 "/usr/include/gc/gc_cpp.h" 1 3
extern "C" void *GC_malloc(unsigned long);
struct gc {
	static void *operator new(unsigned long size) { return GC_malloc(size); }
	static void *operator new[](unsigned long size);
};
inline gc *in_a_system_header() { return new gc; }
# 2 "input.cc" 2
namespace lang {
struct Call : gc { Call(int = 0); };
template <class T> struct Box : gc { T value; };
}
enum Placement { GC };
auto in_a_name() -> decltype(new lang::Call);

void make(int count)
{
	new lang::Call(count);
	::new (GC) lang::Box<lang::Box<int>>{};
	new lang::Call[count];
	new lang::Call([] { return 1; }());
	new (GC) (lang::Call);
}
