/*
 * Two handlers reach one allocation through a frame whose size varies. That leaves the other
 * handler's return addresses in the stack, where they were when it last ran. For each sort of frame
 * and each handler, the program prints how many objects were made.
 */
#include <alloca.h>
#include <gc.h>
#include <stdio.h>
#include <stdlib.h>

#define FRAME __attribute__((noinline))
#define USE(pointer) __asm__ volatile("" : : "r"(pointer) : "memory")

typedef void formatter(size_t room);

FRAME void make(void)
{
	USE(GC_malloc(32));
}

/* It gives the frame pointer's register another use, and so must save it. */
FRAME void clobber(void)
{
#if defined __x86_64__ && defined __OPTIMIZE__
	__asm__ volatile("xor %%ebp, %%ebp" : : : "rbp");
#endif
	make();
	USE(0);
}

FRAME void with_array(size_t room)
{
	char text[room];
	make();
	USE(text);
}

FRAME void with_alloca(size_t room)
{
	char *text = alloca(room);
	clobber();
	USE(text);
}

FRAME void with_alignment(__attribute__((unused)) size_t room)
{
	_Alignas(512) char text[16];
	make();
	USE(text);
}

FRAME void with_both(size_t room)
{
	_Alignas(64) char aligned[16];
	char text[room];
	USE(aligned);
	clobber();
	USE(text);
}

FRAME void on_get(formatter *format, size_t room)
{
	format(room);
	USE(0);
}

FRAME void on_put(formatter *format, size_t room)
{
	char name[256];
	format(room);
	USE(name);
}

int main(void)
{
	static formatter *volatile const formatters[] = {with_alignment, with_alloca, with_array,
	                                                 with_both};
	static const char *const names[] = {"alignment", "alloca", "array", "both"};
	static void (*volatile const handlers[])(formatter *, size_t) = {on_get, on_put};
	unsigned seed = 1;
	GC_INIT();
	for (int sort = 0; sort < 4; sort++) {
		long calls[2] = {0};
		for (int i = 0; i < 20000; i++) {
			const int which = rand_r(&seed) / 16 % 2;
			calls[which]++;
			handlers[which](formatters[sort], (size_t)(1 + rand_r(&seed) / 16 % 512));
		}
		printf("%ld with_%s on_get main\n%ld with_%s on_put main\n", calls[0], names[sort],
		       calls[1], names[sort]);
	}
}
