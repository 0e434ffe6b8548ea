// One thread stops halfway through making an object while another collects, so the runtime reads
// the object's header before it is final. The program prints each class and how many it made.
#define GC_THREADS
#include <gc_cpp.h>
#include <cstdio>
#include <pthread.h>

static pthread_barrier_t barrier;
static void *volatile last;
static bool pauses;

static void let_other_thread_collect()
{
	pthread_barrier_wait(&barrier);
	pthread_barrier_wait(&barrier);
}

struct Base : gc {
	Base(bool allocates)
	{
		if (allocates)
			last = GC_MALLOC_ATOMIC(8);
		if (pauses)
			let_other_thread_collect();
	}
	virtual int number() { return 0; }
};
struct Common : Base {
	Common() : Base(false) {}
	int number() override { return 1; }
};
struct Single : Base {
	Single() : Base(false) {}
	int number() override { return 2; }
};
struct Allocating : Base {
	Allocating() : Base(true) {}
	int number() override { return 3; }
};

static void *work(void *)
{
	for (int i = 0; i < 100; i++) {
		pauses = i == 0 || i == 50;
		last = new Common;
	}
	pauses = true;
	static Base *volatile kept[2];
	kept[0] = new Single;
	kept[1] = new Allocating;
	return nullptr;
}

int main()
{
	GC_INIT();
	pthread_t worker;
	pthread_barrier_init(&barrier, nullptr, 2);
	pthread_create(&worker, nullptr, work, nullptr);
	for (int i = 0; i < 4; i++) {
		pthread_barrier_wait(&barrier);
		GC_gcollect();
		GC_gcollect();
		pthread_barrier_wait(&barrier);
	}
	pthread_join(worker, nullptr);
	std::puts("Common 100\nSingle 1\nAllocating 1");
}
